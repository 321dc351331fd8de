"""Coverage, distance, the band and ids in the formats that are read back, without any outside reader."""
import copy
import json
import math
import random
import struct
import zipfile

from harness import DEMO_MODEL, GOLDEN, CommandTest
from shaded import shaded
from svoz import FIELDS, TAGS, Svoz, section


def with_fields(distance=lambda cell: math.dist(cell, (9, 14, 9)) / 7 - 1):
    """The golden lighthouse, with made-up values."""
    file = Svoz.parse((GOLDEN / "lighthouse-v1.svoz").read_bytes())
    file.add_channel("coverage", lambda cell: min(1, (1 + cell[0] * cell[2] % 17) / 11))
    file.add_channel("distance", distance)
    file.more_directory += section("BAND", struct.pack("<d", 2.5))
    return file


class StoredFields(CommandTest):
    def parsed(self, name):
        return Svoz.parse((self.folder / name).read_bytes())

    def assert_same(self, found, wanted):
        self.assertEqual((found.size, found.origin, found.voxel_size, found.channels()),
                         (wanted.size, wanted.origin, wanted.voxel_size, wanted.channels()))
        self.assertTrue(found.cells() == wanted.cells())
        for name in wanted.channels():
            self.assertTrue(found.values(name) == wanted.values(name), name)

    def test_the_golden_file_opens_whole(self):
        golden = GOLDEN / "fields-v1.svoz"
        self.call("convert", golden, "out.svoz")
        for file in (Svoz.parse(golden.read_bytes()), self.parsed("out.svoz")):
            self.assert_same(file, with_fields())
            self.assertEqual(file.band(), 2.5)
        self.assertIn("channels   colour, coverage, distance\nband       2.5 cells\n",
                      self.call("info", golden)[0])

    def test_every_channel_comes_back_from_a_npz(self):
        chance = random.Random(1)

        def any_normal(_):
            vector = [chance.gauss(0, 1) for _ in "xyz"]
            return tuple(round(127 * part / math.hypot(*vector)) for part in vector)

        noisy = with_fields(lambda _: chance.uniform(-1, 1) * 10 ** chance.randint(-30, 30))
        file = shaded(self.write("fields.svoz", noisy.pack()), normal=any_normal)
        self.assertEqual(file.channels(), list(TAGS))
        self.call("convert", self.write("in.svoz", file.pack()), "out.npz")
        self.assertEqual(self.report("convert", "out.npz", "back.svoz")["warnings"], [])
        self.assert_same(self.parsed("back.svoz"), file)
        self.assertEqual(self.parsed("back.svoz").band(), 2.5)

    def test_a_job_to_a_dense_array_reads_back_as_the_same_voxels(self):
        glazed = self.write_glazed()
        for options in ([], ["--solid"], ["--with", "coverage"], ["--with", "distance", "--band", 3],
                        ["--ids", "material", "--solid"], ["--with", "roughness"]):
            with self.subTest(options):
                for name in ("out.svoz", "out.nrrd"):
                    self.call(glazed, 66, name, *options)
                facts = [self.report("info", name) for name in ("out.svoz", "out.nrrd")]
                for key in ("size", "origin", "voxels", "voxel_size", "channels", "ids", "band"):
                    self.assertEqual(facts[0].get(key), facts[1].get(key), key)
                found = json.loads(self.call("compare", "out.svoz", "out.nrrd", "--json", status=1)[0])
                self.assertEqual((found["only_a"], found["only_b"]), (0, 0))
                self.assertFalse(any(each["changed"] for each in found["channel_differences"].values()))

    def test_our_own_npy_says_which_channel_it_holds(self):
        self.write("sheet.obj", "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0.1\nf 1 2 3\n")  # distances from 0 to 1
        for options, channel in ((["--with", "distance"], "distance"), (["--with", "roughness"], "roughness"),
                                 (["--with", "normal"], "normal"), (["--ids", "file"], "id")):
            self.call("sheet.obj", 9, "out.npy", *options)
            self.assertEqual(self.report("info", "out.npy")["channels"], ["colour", channel])
            self.call("convert", "out.npy", "again.npy")
            self.assertEqual((self.folder / "again.npy").read_bytes(), (self.folder / "out.npy").read_bytes())

    def test_a_band_in_a_dense_array_is_what_a_job_with_that_band_writes(self):
        for grid in ([], ["--pad", 0], ["--bounds", "0.2,0.2,-0.3,0.9,1.4,0.5"]):
            job = [self.write_glazed(), 140, "--with", "distance", "--band", 2, *grid]
            self.call(*job[:2], "band.svoz", *job[2:])
            for extension in ("npy", "nrrd"):
                with self.subTest(extension, grid=grid):
                    self.call(*job[:2], f"a.{extension}", *job[2:])
                    self.call("convert", "band.svoz", f"b.{extension}", "--memory", "1M")
                    self.assertTrue(len({(self.folder / f"{n}.{extension}").read_bytes() for n in "ab"}) == 1)

    def test_convert_chooses_the_channel_of_a_dense_array(self):
        golden = GOLDEN / "fields-v1.svoz"
        self.assertEqual(len(self.report("convert", golden, "out.nrrd")["warnings"]), 2)
        for word, channels in [("occupancy", []), ("coverage", ["coverage"]), ("distance", ["distance"])]:
            notes = self.report("convert", golden, "out.nrrd", "--with", word)["warnings"]
            self.assertEqual(["cells that are inside" in text for text in notes], [True] * (not channels))
            self.assertEqual(self.report("info", "out.nrrd")["channels"], ["colour", *channels])
        for name, channels, words in [("out.npy", "coverage,distance", "only one channel"),
                                      ("out.vox", "distance", "holds no distances"),
                                      ("out.npz", "id", "--with asks for .*ids, and there are none")]:
            self.assert_refused(["convert", golden, name, "--with", channels], 2, words)

    def test_a_npz_is_compressed(self):
        voxels = self.report(DEMO_MODEL, 128, "out.npz", "--solid")["voxels"]
        self.assertLess((self.folder / "out.npz").stat().st_size, 4 * voxels)
        with zipfile.ZipFile(self.folder / "out.npz") as archive:
            self.assertEqual(len(archive.read("coords.npy")), 128 + 12 * voxels)

    def test_compare_measures_distances_in_their_own_unit(self):
        a, b = with_fields(lambda _: 0.25), with_fields(lambda cell: 0.25 if cell[0] < 16 else -0.5)
        files = [self.write("a.svoz", a.pack()), self.write("b.svoz", b.pack())]
        found = json.loads(self.call("compare", *files, "--json", status=1)[0])["channel_differences"]
        changed = sum(value < 0 for value in b.values("distance").values())
        self.assertEqual([(found[name]["changed"], found[name]["max"]) for name in FIELDS],
                         [(0, 0), (changed, 0.75)])
        self.assertAlmostEqual(found["distance"]["mean"], 0.75 * changed / a.voxels)

    def test_faults_behind_good_checksums_are_named(self):
        good = with_fields()
        cut = copy.deepcopy(good)
        cut.segments[0][FIELDS["distance"][-1]] += b"\0"
        twice = copy.deepcopy(good)
        twice.more_directory += section("BAND", struct.pack("<d", 1))
        excess = Svoz.parse((GOLDEN / "lighthouse-v1.svoz").read_bytes())
        excess.add_channel("coverage", lambda _: 1.5)
        for file, words in [(cut, "distances are more or fewer"), (twice, "band comes twice"),
                            (with_fields(lambda _: math.inf), "distance inf"), (excess, "coverage 1.5")]:
            self.assert_refused(["convert", self.write("bad.svoz", file.pack()), "out.npz"], 1,
                                f"bad.svoz is not a valid .svoz file: .*{words}")
