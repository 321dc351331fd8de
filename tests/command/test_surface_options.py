"""--colour and --with, as the command, job files and tilesets take them and pass them on."""
import os
import shutil

from harness import CUBE, DEVICE, GOLDEN
from jobs import JobTest
from sparse import ALL_CHANNELS, read_npy, read_npz

# Red faces, each with a blue back.
TWO_SIDED = ("mtllib two.mtl\nusemtl front\n" + CUBE + "usemtl back\n"
             + "".join(f"f {' '.join(line.split()[:0:-1])}\n" for line in CUBE.splitlines()[8:]))
TWO_MATERIALS = "newmtl front\nKd 1 0 0\nPm 1\nPr 0.2\nnewmtl back\nKd 0 0 1\n"


class SurfaceOptions(JobTest):
    def setUp(self):
        super().setUp()
        self.write("in/two.obj", TWO_SIDED)
        self.write("in/two.mtl", TWO_MATERIALS)

    def made(self, name, *options):
        self.call("in/two.obj", 6, name, "--device", DEVICE, *options)
        return (self.folder / name).read_bytes()

    def test_seen_is_the_default_and_either_spelling_picks_a_mode(self):
        self.assertEqual(self.made("a.svo"), self.made("a.svo", "--colour", "seen"))
        self.assertNotEqual(self.made("a.svo"), self.made("a.svo", "--colour", "mean"))
        self.assertEqual(self.made("a.svo", "--color=MEAN"), self.made("a.svo", "--colour", "mean"))

    def test_a_mode_leaves_a_format_without_colour_alone(self):
        self.assertEqual(self.made("a.binvox", "--colour", "dominant"), self.made("a.binvox"))

    def test_repeats_add_up(self):
        whole = self.made("a.npz", "--with", "normal,roughness,emission")
        self.assertEqual(self.made("a.npz", "--with", "emission,normal", "--with=roughness,normal"), whole)
        self.assertEqual(read_npz(self.folder / "a.npz").keys() & {"normals", "metallic", "roughness"},
                         {"normals", "roughness"})

    def test_a_wrong_word_gets_the_right_ones(self):
        for value in "normals", "normal,", "", "normal,colour":
            self.assert_refused(["cube.obj", 4, "a.npz", "--with", value], 2,
                                f"normal, metallic, .* or distance.* not '{value}'")
        self.assert_refused(["cube.obj", 4, "a.npz", "--color", "red"], 2, "seen, mean or dominant, not")

    def test_an_output_that_cannot_hold_a_channel_is_refused_before_the_model_is_read(self):
        for name in "out.svo", "a.vox", "a.binvox", "a.schem", "a.glb":
            self.assert_refused(["absent.obj", 4, name, "--with", "normal"], 2, r"holds no normals.* \.npz")
        self.assert_refused(["absent.obj", 4, "a.npy", "--with", "normal,metallic"], 2, "only one channel")

    def test_a_dense_array_has_the_values_of_the_sparse_one(self):
        for colour in "seen", "mean":
            self.made("a.npz", "--with", "roughness", "--colour", colour)
            sparse = read_npz(self.folder / "a.npz")
            dense = read_npy(self.made("a.npy", "--with", "roughness", "--colour", colour))
            self.assertEqual([dense[x][6 * y + z] for x, y, z in sparse["coords"]], sparse["roughness"])
            self.assertEqual(set(sparse["roughness"]) == {51}, colour == "seen")

    def test_a_job_writes_what_the_command_does(self):
        for extension, keys, options in [
            ("npz", {"with": ["metallic", "normal"]}, ["--with", "normal,metallic"]),
            ("npz", {"with": "normal,emission", "color": "mean"}, ["--with=emission,normal", "--color=mean"]),
            ("npy", {"with": "normal"}, ["--with", "normal"]),
            ("svoz", {"with": [], "colour": "dominant"}, ["--colour", "dominant"]),
        ]:
            with self.subTest(keys):
                self.run_job(format=extension, height=6, **keys)
                self.assertEqual(self.results()[f"two.{extension}"], self.made(f"a.{extension}", *options))

    def test_a_wrong_job_is_refused(self):
        for keys, words in [
            ({"with": ["normal", "shine"]}, '"with" must be "normal", "metallic", .* or "distance"'),
            ({"with": True}, '"with" must be'),
            ({"colour": ["mean"]}, '"colour" must be "seen", "mean" or "dominant"'),
            ({"colour": "mean", "color": "seen"}, "are the same key"),
            ({"with": "normal", "format": "vox"}, r'"with": a \.vox file holds no normals.* \.svoz'),
            ({"with": "normal", "format": "tiles", "content": "glb"}, 'set "content" to "svoz"'),
        ]:
            with self.subTest(keys):
                self.assert_job_refused(words, voxelSize=0.25, **keys)

    def test_only_another_meaning_puts_a_result_out_of_date(self):
        for keys, written in [({}, 1), ({"colour": "seen", "with": []}, 0), ({"colour": "mean"}, 1),
                              ({"color": "mean"}, 0), ({"with": "normal,metallic"}, 1),
                              ({"with": ["metallic", "normal"]}, 0), ({"with": "normal"}, 1)]:
            self.assertEqual(self.run_job(height=4, **keys)["written"], written, keys)

    def test_each_pack_of_a_tileset_has_the_channels_of_a_single_run(self):
        for solid in [], ["--solid"]:
            self.run_job(format="tiles", voxelSize=0.05, tileSize=8, solid=bool(solid),
                         **{"with": ALL_CHANNELS})
            for level, size in enumerate([0.05, 0.1]):
                self.call("in/two.obj", "a.npz", "--voxel-size", size, "--with", ALL_CHANNELS, *solid)
                (pack,) = self.folder.glob(f"out/two.tiles/L{level}/*.svoz")
                self.call("convert", pack, "b.npz")
                single, tiled = (read_npz(self.folder / name) for name in ("a.npz", "b.npz"))
                for name in "coords", "colors", "normals", "metallic", "roughness", "emission":
                    self.assertTrue(tiled[name] == single[name], (solid, level, name))

    def test_a_tileset_lists_its_channels_and_a_master_those_of_all(self):
        self.run_job(format="tiles", voxelSize=0.5, **{"with": "emission,normal"})
        self.run_job(source="cube.obj", format="tiles", voxelSize=0.25)
        for folder, channels in [("two.tiles", ["normal", "emission"]), ("cube.tiles", []),
                                 (".", ["normal", "emission"])]:
            self.assertEqual(self.report("info", f"out/{folder}/tileset.json")["with"], channels)
        self.assertRegex(self.call("info", "out/tileset.json")[0], "with +normal, emission")


class BeforeColourModes(JobTest):
    """A destination whose results have the plain mean, with records that say nothing of a mode."""

    def restore(self):
        os.utime(self.write("in/castle.obj", (GOLDEN / "job-v1/castle.obj").read_bytes()), (1000, 1000))
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        shutil.copytree(GOLDEN / "destination-v2", self.folder / "out")

    def test_its_results_are_out_of_date(self):
        for keys in {"format": "vox", "height": 5}, {"format": "tiles", "voxelSize": 0.7}:
            self.restore()
            self.assertEqual(self.run_job(**keys)["written"], 1)
            self.assertEqual(self.run_job(**keys)["written"], 0)

    def test_its_results_are_replaced_by_different_ones(self):
        self.restore()
        earlier = self.results()
        self.assertEqual(self.run_job(format="tiles", voxelSize=0.7, **{"with": "normal"})["written"], 1)
        self.assertNotEqual(*(files["castle.tiles/L0/0-0.svoz"] for files in (earlier, self.results())))
