"""A job writes nothing outside its destination."""
import shutil

from harness import CUBE, EARLIER
from jobs import JobTest

TILES = {"format": "tiles", "voxelSize": 0.1, "tileSize": 8, "subtreeSize": 2, "statistics": True}


class Confinement(JobTest):
    def setUp(self):
        super().setUp()
        self.write("in/a/cube.obj", CUBE)

    def outside(self):
        return {path: path.is_file() and (path.read_bytes(), path.stat().st_ino)
                for path in (self.folder / "outside").rglob("*")}

    def test_statistics_stay_in_the_destination(self):
        for name in ("../x.json", "a/../../x.json", str(self.folder / "x.json")):
            self.assert_job_refused("within the destination", height=4, statistics=name)

    def test_no_file_or_folder_of_a_result_may_be_a_link(self):
        for keys in ({"height": 4, "statistics": "logs/report.json"}, TILES):
            self.run_job(**keys)
            (self.folder / "out").rename(self.folder / "whole")
            names = [path.relative_to(self.folder / "whole") for path in (self.folder / "whole").rglob("*")]
            self.assertGreaterEqual(len(names), 6)
            for name in names:
                with self.subTest(name):
                    self.assert_link_is_not_followed(name, keys)
            shutil.rmtree(self.folder / "whole")

    def assert_link_is_not_followed(self, name, keys):
        for copy in ("out", "outside"):
            shutil.rmtree(self.folder / copy, ignore_errors=True)
            shutil.copytree(self.folder / "whole", self.folder / copy)
        for path in (self.folder / "outside").rglob("*.*"):
            if path.is_file():
                path.write_bytes(EARLIER)
        link = self.folder / "out" / name
        (shutil.rmtree if link.is_dir() else type(link).unlink)(link)
        link.symlink_to(self.folder / "outside" / name)
        before = self.outside()
        self.write_job(**keys, forceUpdate=True)
        with self.start("batch", "job.json") as process:
            errors = process.communicate()[1]
        self.assertEqual(self.outside(), before)
        # What a run removes before it writes it anew is no longer a link by then.
        self.assertEqual(process.returncode, link.is_symlink(), errors)
        self.assertEqual(f"out/{name} is a link" in errors, link.is_symlink(), errors)
        shutil.rmtree(self.folder / "out")

    def test_the_destination_itself_may_be_a_link(self):
        (self.folder / "outside").mkdir()
        (self.folder / "out").symlink_to("outside")
        self.assertEqual(self.run_job(**TILES)["written"], 1)
        self.assertTrue((self.folder / "outside/tileset.json").exists())
