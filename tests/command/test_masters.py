"""Several jobs in one destination, and the master tileset.json over them."""
import shutil

from jobs import JobTest, boxes

TILES = {"format": "tiles", "voxelSize": 0.5, "tileSize": 8}


class Masters(JobTest):
    def setUp(self):
        super().setUp()
        for number, name in enumerate(("in/a.obj", "in/b.obj", "more/c d.obj")):
            self.write(name, boxes(("box", (4 * number, 0, 0), (4 * number + 2, 2, 2))))

    def run_named(self, name, status=0, **keys):
        """Returns the sources in the master."""
        self.write_job(**{**TILES, **keys}).rename(self.folder / name)
        self.errors = self.call("batch", name, status=status)[1]
        return [child["content"]["uri"].removesuffix(".tiles/tileset.json")
                for child in self.tiles()[0].facts["children"]]

    def test_each_job_keeps_the_others_sources_whichever_runs_last(self):
        self.run_named("first.json")
        self.assertEqual(self.run_named("second.json", source="more"), ["a", "b", "c%20d"])
        master = self.results()["tileset.json"]
        facts = self.report("info", "out/tileset.json")
        self.assertEqual((facts["size"], facts["voxels"]), ([20, 4, 4], 3 * 56))
        shutil.rmtree(self.folder / "more")
        (self.folder / "out/tileset.json").unlink()
        self.run_named("first.json")
        self.assertEqual(self.results()["tileset.json"], master)

    def test_jobs_may_share_a_source_or_a_job_file(self):
        self.run_named("first.json", pattern="a.*")
        self.assertEqual(self.run_named("second.json", exclude="a.*"), ["a", "b"])
        self.assertEqual(self.run_named("second.json", source="more"), ["a", "b", "c%20d"])

    def test_jobs_may_run_at_once(self):
        for name, pattern in (("first.json", "a.*"), ("second.json", "b.*")):
            self.write_job(**TILES, pattern=pattern).rename(self.folder / name)
        for job in [self.start("batch", name) for name in ("first.json", "second.json")]:
            self.assertEqual((job.communicate()[1], job.returncode), ("", 0))
        self.assertEqual(len(self.tiles()[0].facts["children"]), 2)

    def test_what_has_gone_failed_been_excluded_or_been_renamed_is_left_out(self):
        self.run_named("second.json", source="more")
        self.run_named("first.json")
        self.assertEqual(self.run_named("first.json", exclude="a.obj"), ["b", "c%20d"])
        self.call("bake", "in/b.obj", "in/b.vxb")
        self.assertEqual(self.run_named("first.json"), ["a", "b.obj", "b.vxb", "c%20d"])
        (self.folder / "in/b.vxb").unlink()
        self.write("in/a.obj", "")
        self.assertEqual(self.run_named("first.json", status=1), ["b", "c%20d"])
        shutil.rmtree(self.folder / "out/c d.tiles")
        self.assertEqual(self.run_named("first.json", status=1), ["b"])

    def test_another_jobs_result_of_the_same_name_is_kept(self):
        self.write("more/a.obj", boxes(("box", (0, 0, 0), (9, 9, 9))))
        self.run_named("first.json")
        before = self.results()["a.tiles/L0/0-0.svoz"]
        self.assertEqual(self.run_named("second.json", source="more", status=1), ["a", "b", "c%20d"])
        self.assertRegex(self.errors, "out/a.tiles would be replaced, but another job made it .*in/a.obj")
        self.assertEqual(self.results()["a.tiles/L0/0-0.svoz"], before)
        self.run_named("second.json", source="more", forceUpdate=True)
        self.assertNotEqual(self.results()["a.tiles/L0/0-0.svoz"], before)

    def test_a_master_has_a_grid_only_if_its_tilesets_fit_one(self):
        self.run_named("first.json")
        self.run_named("second.json", source="more", voxelSize=0.25)
        facts = self.report("info", "out/tileset.json")
        self.assertEqual((facts["size"], facts["voxel_size"], self.errors), ([40, 8, 8], 0.25, ""))
        for keys in ({"voxelSize": 0.3}, {"content": "glb"}):
            self.assertEqual(len(self.run_named("second.json", source="more", **keys)), 3)
            self.assertIn("unlike voxel sizes or content", self.errors)
            self.assertEqual(self.report("info", "out/tileset.json")["size"], [0, 0, 0])
