"""A batch replaces or removes only what it wrote, and calls only that up to date."""
import json
import os
import shutil
import signal
import struct
import time
import zlib
from pathlib import Path

from harness import CUBE, GOLDEN
from jobs import JobTest, ball

FILES = {"format": "vox", "height": 6, "statistics": True}
TILES = {"format": "tiles", "voxelSize": 0.2, "tileSize": 8, "subtreeSize": 5, "statistics": True}
MESHES = {**TILES, "content": "glb", "voxelSize": 0.4}
MINE = b"the user's own"


def changed(keys):
    return {**keys, "thin": True, **({"height": 7} if "height" in keys else {"voxelSize": 0.35})}


class BatchFiles(JobTest):
    def setUp(self):
        super().setUp()
        self.write("in/a.obj", ball((0, 0, 0), 2))
        self.write("in/b.obj", CUBE)
        self.out = self.folder / "out"

    def start_over(self):
        shutil.rmtree(self.out, ignore_errors=True)

    def one_run(self, keys):
        self.start_over()
        self.run_job(**keys)
        return self.results()

    def each_kind_of_file(self):
        """Yields the job, one of its files, and all its results, with those in place."""
        for keys, names in [(FILES, ["a.vox", "statistics.json"]), (MESHES, ["a.tiles/L0/0-1.glb"]),
                            (TILES, ["a.tiles/L0/0-0.svoz", "a.tiles/subtree-0.json", "a.tiles/tileset.json",
                                     "tileset.json"])]:
            for name in names:
                yield keys, name, self.one_run(keys)

    def assert_kept_until_forced(self, keys, name, words, expected):
        before = (self.out / name).read_bytes()
        for _ in range(2):
            report = self.run_job(**keys, status=1)
            self.assertRegex(self.errors, f"out/{name} would be replaced .* {words}.*forceUpdate")
            self.assertEqual((self.out / name).read_bytes(), before)
            self.assertEqual(report["failed"], name.startswith("a."))
        self.run_job(**keys, forceUpdate=True)
        self.assert_same_results(self.results(), expected)

    def test_a_file_that_no_batch_wrote_is_kept(self):
        for keys, name, expected in self.each_kind_of_file():
            for content in (MINE, b"", b'{"asset":{"version":"1.1"},"root":{}}\n'):
                with self.subTest(name=name, content=content):
                    self.start_over()
                    self.write(f"out/{name}", content)
                    self.assert_kept_until_forced(keys, name, "no batch wrote it", expected)

    def test_a_result_with_other_bytes_of_the_same_length_and_time_is_kept(self):
        for keys, name, expected in self.each_kind_of_file():
            with self.subTest(name):
                path = self.out / name
                facts, data = path.stat(), bytearray(path.read_bytes())
                data[data.rindex(b"1") if name.endswith(".json") else len(data) // 2] ^= 2
                path.write_bytes(data)
                os.utime(path, ns=(facts.st_atime_ns, facts.st_mtime_ns))
                self.assert_kept_until_forced(keys, name, "has changed", expected)

    def test_a_change_anywhere_in_a_large_result_is_seen(self):
        keys = {"format": "npy", "height": 220, "pattern": "b.obj", "threads": 2}
        size = len(self.one_run(keys)["b.npy"])
        with open(self.out / "b.npy", "r+b", buffering=0) as file:
            for place in (size // 3, size // 2, size - 1):
                byte = os.pread(file.fileno(), 1, place)
                os.pwrite(file.fileno(), b"x", place)
                self.assertEqual(self.run_job("--finish", **keys, status=1)["missing"], 1)
                os.pwrite(file.fileno(), byte, place)
                self.assertEqual(self.run_job(**keys)["skipped"], 1)

    def bytes_read_by(self, **keys):
        """A process counts what its children read, once they have ended."""
        def so_far():
            return int(Path("/proc/self/io").read_text().split()[1])

        before = so_far()
        self.assertEqual(self.run_job(**keys)["skipped"], 1)
        return so_far() - before

    def test_a_large_result_is_read_again_only_once_it_has_been_written_to(self):
        keys = {"format": "npy", "height": 300, "pattern": "b.obj", "device": "cpu"}
        size = len(self.one_run(keys)["b.npy"])
        time.sleep(0.05)  # past the tick of the file system's clock in which it was written
        self.assertGreater(self.bytes_read_by(**keys), size)
        self.assertLess(self.bytes_read_by(**keys), size / 2)
        facts = (self.out / "b.npy").stat()
        with open(self.out / "b.npy", "r+b") as file:
            os.pwrite(file.fileno(), b"x", size // 2)
        os.utime(self.out / "b.npy", ns=(facts.st_atime_ns, facts.st_mtime_ns))
        self.assertEqual(self.run_job(**keys, status=1)["failed"], 1)

    def test_the_checksum_of_what_is_written_is_the_files_in_every_format(self):
        for name in ("svo", "svoz", "vox", "binvox", "npy", "npz", "ply", "glb", "vdb", "schem"):
            with self.subTest(name):
                keys = {"format": name, "height": 150, "pattern": "a.obj"}
                data = self.one_run(keys)[f"a.{name}"]
                records = b"".join(path.read_bytes() for path in (self.out / ".voxelizer").iterdir())
                self.assertTrue(struct.pack("<qII", len(data), 2, zlib.crc32(data)) in records)

    def test_a_model_that_takes_the_name_of_a_result_is_a_source(self):
        self.run_job(format="ply", height=4, destination="in")
        (self.folder / "in/b.obj").unlink()
        keys = {**FILES, "destination": "in"}
        self.assertEqual([source["output"] for source in self.run_job(**keys)["sources"]], ["a.vox"])
        self.write("in/b.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
                   "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
                   "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")
        self.assertEqual([source["output"] for source in self.run_job(**keys)["sources"]], ["a.vox", "b.vox"])

    def test_the_users_file_beside_its_model_is_kept_by_shards_too(self):
        keys = {**FILES, "destination": "in"}
        mine = self.write("in/a.vox", MINE)
        self.run_job("--shard", "0/2", **keys, status=1)
        self.run_job("--shard", "1/2", **keys)
        report = self.run_job("--finish", **keys, status=1)
        self.assertIn("in/a.vox would be replaced", self.errors)
        self.assertEqual((report["written"], report["failed"], mine.read_bytes()), (1, 1, MINE))

    def test_without_records_a_file_that_holds_the_right_bytes_is_taken_over(self):
        for keys in (FILES, TILES, MESHES):
            expected = self.one_run(changed(keys))
            self.one_run(keys)
            shutil.rmtree(self.out / ".voxelizer")
            self.assertEqual(self.run_job(**keys)["written"], 2)
            self.run_job(**changed(keys))
            self.assert_same_results(self.results(), expected)

    def test_a_copy_of_the_destination_is_up_to_date(self):
        self.one_run(TILES)
        shutil.copytree(self.out, self.folder / "copy", copy_function=shutil.copy)
        self.assertEqual(self.run_job(**TILES, destination="copy")["skipped"], 2)

    def test_sweeping_spares_what_is_not_an_unchanged_result(self):
        coarse = {**MESHES, "voxelSize": 2}
        expected = self.one_run(coarse)
        self.one_run(TILES)
        mine = {f"a.tiles/{name}": MINE for name in ("L1/1-0.svoz", "L0/7-7.glb", "subtree-9.json")}
        for name in mine:
            self.write(f"out/{name}", MINE)
        self.run_job(**coarse)
        self.assert_same_results(self.results(), {**expected, **mine})

    def test_after_a_power_cut_results_that_never_reached_the_disk_are_made_again(self):
        for keys in (FILES, TILES):
            for zeros, has_lost_records in ((0, False), (1, False), (0, True)):
                with self.subTest(keys=keys, zeros=zeros, has_lost_records=has_lost_records):
                    expected = self.one_run(keys)
                    for path in self.out.rglob("*"):
                        if path.is_file() and (has_lost_records or path.parent.name != ".voxelizer"):
                            facts = path.stat()
                            path.write_bytes(bytes(zeros * facts.st_size))
                            os.utime(path, ns=(facts.st_atime_ns, facts.st_mtime_ns))
                    self.assertEqual(self.run_job(**keys)["written"], 2)
                    self.assert_same_results(self.results(), expected)

    def test_after_a_power_cut_results_that_reached_the_disk_in_part_are_made_again(self):
        large = {**TILES, "voxelSize": 0.04, "subtreeSize": 200}
        for keys, name in (({"format": "svo", "height": 64}, "a.svo"), (large, "a.tiles/L0/0-0.svoz"),
                           (large, "a.tiles/subtree-0.json")):
            expected = self.one_run(keys)
            path, whole = self.out / name, expected[name]
            self.assertGreater(len(whole), 4096)
            for part in (whole[:4096], bytes(4096) + whole[4096:]):
                with self.subTest(name=name, length=len(part)):
                    facts = path.stat()
                    path.write_bytes(part)
                    os.utime(path, (time.time() + 5,) * 2)  # as if it had been edited
                    self.run_job(**keys, status=1)
                    os.utime(path, ns=(facts.st_atime_ns, facts.st_mtime_ns))
                    self.run_job(**keys)
                    self.assert_same_results(self.results(), expected)

    def test_a_record_that_is_ahead_of_its_result_still_knows_the_earlier_one(self):
        earlier = self.one_run(FILES)["a.vox"]
        self.run_job(**changed(FILES))
        self.write("out/a.vox", earlier)
        self.assertEqual(self.run_job(**changed(FILES))["written"], 1)

    def test_a_killed_run_may_be_followed_by_one_with_other_settings(self):
        expected = self.one_run(MESHES)
        for files in (3, 30, 60, 10):
            self.write_job(**{**MESHES, "voxelSize": 0.03 + files / 1e4}, threads=1)
            goal = len(list(self.out.rglob("*.glb"))) + files
            with self.start("batch", "job.json") as process:
                while process.poll() is None and len(list(self.out.rglob("*.glb"))) < goal:
                    time.sleep(0.0002)
                process.send_signal(signal.SIGKILL)
                self.assertEqual(process.communicate()[1], "")
        self.run_job(**MESHES)
        self.assert_same_results(self.results(), expected)


class FirstRelease(JobTest):
    """A destination as release 1.0 left it, with its records."""
    KEYS = [{"format": "vox", "height": 5}, {"format": "tiles", "voxelSize": 0.7, "statistics": True}]

    def setUp(self):
        super().setUp()
        self.write("in/castle.obj", (GOLDEN / "job-v1/castle.obj").read_bytes())
        shutil.copytree(GOLDEN / "destination-v1", self.folder / "out")
        for path in (self.folder / "out").rglob("*"):
            os.utime(path, (1000, 1000 + (path.parent.name == ".voxelizer")))

    def test_its_results_are_replaced_and_its_records_removed(self):
        for destination in ("out", "fresh"):
            for keys in self.KEYS:
                self.assertEqual(self.run_job(**keys, destination=destination)["written"], 1)
        self.assert_same_results(self.results(), self.results("fresh"))
        self.assertEqual(*(set(os.listdir(self.folder / name / ".voxelizer")) for name in ("out", "fresh")))

    def test_its_results_are_not_up_to_date(self):
        self.run_job("--finish", format="vox", height=4, status=1)
        self.assertIn("castle.vox is out of date: an earlier release made it", self.errors)
        self.assertEqual(self.run_job(format="vox", height=4)["written"], 1)

    def test_those_that_were_edited_since_are_kept(self):
        for name in ("castle.vox", "castle.tiles/L0/0-0.svoz"):
            self.write(f"out/{name}", self.results()[name][::-1])
        master = json.loads(self.results()["tileset.json"])
        master["root"]["transform"] = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 5, 5, 1]
        self.write("out/tileset.json", json.dumps(master, separators=(",", ":")) + "\n")
        before = self.results()
        for keys in self.KEYS:
            self.run_job(**keys, status=1)
            self.assertIn("would be replaced", self.errors)
        self.write("in/cube.obj", CUBE)
        self.run_job(**self.KEYS[1], pattern="cube.obj", status=1)
        for name in ("castle.vox", "castle.tiles/L0/0-0.svoz", "tileset.json"):
            self.assertEqual(self.results()[name], before[name])

    def test_a_second_job_keeps_its_tileset_in_the_master(self):
        self.run_job(source="cube.obj", format="tiles", voxelSize=0.5)
        self.assertEqual([child["content"]["uri"] for child in self.tiles()[0].facts["children"]],
                         ["castle.tiles/tileset.json", "cube.tiles/tileset.json"])
        self.assertEqual(self.report("info", "out/tileset.json")["voxels"],
                         self.report("info", GOLDEN / "destination-v1/tileset.json")["voxels"] + 8)
