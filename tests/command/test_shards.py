"""Shards, and runs that are killed: both must give the files of one run."""
import os
import random
import shutil
import signal
import subprocess
import time

from harness import BIN, DEMO_MODEL
from jobs import JobTest, ball, boxes

TILES = {"format": "tiles", "voxelSize": 0.125, "tileSize": 16, "batchedFileSize": 4000, "subtreeSize": 40}
FILES = {"format": "binvox", "height": 20}


class Shards(JobTest):
    def setUp(self):
        super().setUp()
        self.write("in/large.obj", "o large\n" + ball((1, 2, 3), 9))
        self.write("keep.txt", "large\nsmall\n")

    def add_small_sources(self, count):
        for number in range(count):
            self.write(f"in/{number % 2}/{number}.obj", "o small\n" + ball(
                (20 + number, 0, 0), 1 + number / 30, 6))

    def one_run(self, status=0, **keys):
        self.run_job(**keys, status=status, threads=1)
        results = self.results()
        shutil.rmtree(self.folder / "out")
        return results

    def test_three_shards_and_finishing_give_the_files_of_one_run(self):
        self.add_small_sources(4)
        for keys in (FILES, {**TILES, "keepList": "keep.txt"},
                     {**TILES, "voxelSize": 0.5, "content": "glb", "batchedFileSize": None}):
            with self.subTest(keys):
                expected = self.one_run(**keys)
                self.write_job(**keys, statistics=True)
                for shard in [
                        self.start("batch", "job.json", "--shard", f"{number}/3") for number in range(3)
                ]:
                    self.assertEqual((shard.communicate()[1], shard.returncode), ("", 0))
                self.assertFalse([name for name in self.results() if name.endswith(".json")])
                self.assertIn("5 complete, 0 missing", self.call("batch", "job.json", "--finish")[0])
                self.assert_same_results(self.results(), expected)
                self.assertTrue((self.folder / "out/statistics.json").exists())
                self.assertEqual(self.run_job(**keys)["skipped"], 5)
                shutil.rmtree(self.folder / "out")

    def test_solids_in_shards(self):
        walls = [("large", [end * (a == axis)
                            for a in range(3)], [end + 0.1 if a == axis else 24.1 for a in range(3)])
                 for axis in range(3) for end in (0, 24)]
        for solid, model in [(True, ball((1, 2, 3), 9, holes=12)), ("enclosed", boxes(*walls))]:
            self.write("in/large.obj", model)
            keys = {**TILES, "solid": solid, "levels": 1, "tileSize": 32, "batchedFileSize": 300}
            expected = self.one_run(**keys)
            voxels = [self.run_job("--shard", f"{number}/4", **keys)["voxels"] for number in range(4)]
            self.assertEqual(self.run_job("--finish", **keys)["voxels"], sum(voxels))
            self.assert_same_results(self.results(), expected)
            self.assertGreater(min(voxels), 0)
        self.assertEqual(sum(voxels), 193 ** 3)

    def test_shards_split_one_source_evenly_and_finishing_names_what_is_missing(self):
        self.run_job("--finish", **TILES, status=1)
        self.assertIn("out/large.tiles is missing", self.errors)
        voxels = [self.run_job("--shard", f"{number}/3", **TILES)["voxels"] for number in (0, 2)]
        self.assertEqual(self.run_job("--finish", **TILES, status=1)["missing"], 1)
        self.assertRegex(self.errors, r"out/large.tiles/L0/\d+-\*.svoz is missing")
        self.assertFalse([name for name in self.results() if name.endswith(".json")])
        voxels.append(self.run_job("--shard", "1/3", **TILES)["voxels"])
        self.assertLess(max(voxels), 1.5 * min(voxels))
        (self.folder / "out/large.tiles/L0/1-0.svoz").unlink()
        self.run_job("--finish", **TILES, status=1)
        self.assertIn("L0/1-0.svoz is missing", self.errors)
        self.run_job("--shard", "0/3", **TILES)
        self.assertEqual(self.run_job("--finish", **TILES)["voxels"], sum(voxels))
        self.run_job("--finish", **{**TILES, "thin": True}, status=1)
        self.assertIn("other settings", self.errors)

    def test_two_copies_of_one_shard_may_overlap(self):
        expected = self.one_run(**TILES)
        for shard in [self.start("batch", "job.json", "--shard", f"{number}/2") for number in (0, 0, 1)]:
            self.assertEqual((shard.communicate()[1], shard.returncode), ("", 0))
        self.run_job("--finish", **TILES)
        self.assert_same_results(self.results(), expected)

    def test_a_bad_source_and_more_shards_than_work(self):
        self.write("in/bad.obj", "")
        keys = {**TILES, "voxelSize": 2}
        expected = self.one_run(**keys, status=1)
        for number in range(5):
            with self.start("batch", "job.json", "--shard", f"{number}/5") as shard:
                shard.communicate()
        report = self.run_job("--finish", **keys, status=1)
        self.assertEqual((report["written"], report["failed"], report["missing"]), (1, 1, 0))
        self.assertIn("bad.obj: the file is empty", self.errors)
        self.assert_same_results(self.results(), expected)

    def test_a_run_that_is_killed_at_random_moments_resumes(self):
        self.add_small_sources(12)
        draw = random.Random(1)
        for keys in (FILES, TILES):
            expected = self.one_run(**keys)
            self.write_job(**keys)
            for _ in range(6):
                goal = len(self.results()) + draw.randrange(1, len(expected) // 6 + 2)
                with self.start("batch", "job.json") as process:
                    while process.poll() is None and sum(
                            len(names) for folder, _, names in os.walk(self.folder / "out")
                            if ".vox" not in folder) < goal:
                        time.sleep(0.0002)
                    process.send_signal(draw.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM]))
                    process.communicate()
                for name, data in self.results().items():
                    self.assertTrue(data == expected[name], name)
            self.run_job(**keys)
            self.assert_same_results(self.results(), expected)
            shutil.rmtree(self.folder / "out")

    def test_the_script_for_gnu_parallel(self):
        expected = self.one_run(**TILES)
        self.write_job(**TILES).rename(self.folder / "it's a job.json")
        subprocess.run([
            DEMO_MODEL.parents[1] / "examples/cluster/parallel.sh", "it's a job.json", "3", "--jobs", "2"
        ], cwd=self.folder, check=True, stdout=subprocess.DEVNULL,
                       env={**os.environ, "HOME": str(self.folder), "PATH": f"{BIN}:{os.environ['PATH']}"})
        self.assert_same_results(self.results(), expected)
