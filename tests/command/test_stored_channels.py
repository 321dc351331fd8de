"""Normals, metallic, roughness and emission in a .svoz: converting, coarsening, comparing, and faults."""
import copy
import json
import math
import random

from harness import DEMO_MODEL, GOLDEN, CommandTest
from shaded import shaded
from svoz import CHANNELS, Svoz, section


def light(byte):
    return byte / 255 / 12.92 if byte <= 10 else ((byte / 255 + 0.055) / 1.055) ** 2.4


class StoredChannels(CommandTest):
    def setUp(self):
        super().setUp()
        self.plain = GOLDEN / "lighthouse-v1.svoz"  # a solid, which has large leaves
        self.file = shaded(self.plain)
        self.write("in.svoz", self.file.pack())

    def converted(self, name, *options):
        self.assertEqual(self.report("convert", name, "out.svoz", *options)["warnings"], [])
        return Svoz.parse((self.folder / "out.svoz").read_bytes())

    def assert_same_values(self, found, wanted):
        self.assertEqual(found.channels(), wanted.channels())
        for name in wanted.channels():
            self.assertTrue(list(found.leaf_values(name)) == list(wanted.leaf_values(name)), name)

    def test_converting_keeps_every_value_and_any_choice_of_channels(self):
        found = self.converted("in.svoz")
        self.assert_same_values(found, self.file)
        self.assertTrue(found.cells() == self.file.cells())
        codes = found.segments[0]["NSTP"]
        self.assertTrue(0 < codes.count(255) < len(codes) / 2)
        for name in CHANNELS:
            file = shaded(self.plain, **{other: None for other in CHANNELS if other != name})
            self.assert_same_values(self.converted(self.write("one.svoz", file.pack())), file)
            self.assertEqual(self.report("info", "out.svoz")["channels"], ["colour", name])

    def test_every_step_of_a_normal_is_kept(self):
        chance = random.Random(1)
        for reach in (3, 127):
            file = shaded(self.plain, normal=lambda _: tuple(chance.randint(-reach, reach) for _ in "xyz"))
            self.assert_same_values(self.converted(self.write("any.svoz", file.pack())), file)

    def test_channels_of_one_value_take_next_to_no_room_even_if_it_is_0(self):
        file = shaded(self.plain, normal=lambda _: (0, 0, 0), metallic=lambda _: 0, roughness=lambda _: 255,
                      emission=lambda _: (0, 0, 0))
        self.assert_same_values(self.converted(self.write("even.svoz", file.pack())), file)
        self.assertLess((self.folder / "out.svoz").stat().st_size, self.plain.stat().st_size + 400)

    def test_a_file_without_them_has_no_further_section(self):
        found = self.converted(self.plain)
        self.assertEqual(vars(found), vars(Svoz.parse(self.plain.read_bytes())))

    def test_the_golden_file_opens_whole(self):
        golden = GOLDEN / "channels-v1.svoz"
        self.assert_same_values(Svoz.parse(golden.read_bytes()), self.file)
        self.assert_same_values(self.converted(golden), self.file)
        self.assertIn("channels   colour, normal, metallic, roughness, emission\n",
                      self.call("info", golden)[0])

    def test_other_formats_warn_of_what_they_leave_out(self):
        for name in ("out.vox", "out.npy"):
            warnings = self.report("convert", "in.svoz", name)["warnings"]
            lost = [text for text in warnings if text.endswith("use one of .svoz .npz .vdb .ply")]
            self.assertEqual(len(lost), 4, warnings)

    def test_a_dense_array_is_refused_by_the_bytes_of_its_channel(self):
        self.assert_refused(["cube.obj", 2000, "out.npy", "--with", "normal"], 1,
                            "2000x2000x2000, at 12 bytes a cell, would exceed the limit of 64 GiB")

    def test_a_coarse_cell_has_the_mean_of_its_voxels(self):
        fine = {name: self.file.values(name) for name in CHANNELS}
        for level in (4, 2):
            coarse = self.converted("in.svoz", "--level", level)
            for name in CHANNELS:
                groups = {}
                for cell, value in fine[name].items():
                    groups.setdefault(tuple(along >> 5 - level for along in cell), []).append(value)
                found = coarse.values(name)
                self.assertEqual(found.keys(), groups.keys())
                for cell, values in groups.items():
                    self.check_mean(name, found[cell], values)

    def check_mean(self, name, found, values):
        if name == "normal":
            total = [sum(parts) for parts in zip(*values)]
            self.assertLess(math.dist(found, [127 * part / math.hypot(*total) for part in total]), 1)
        elif name == "emission":
            for byte, parts in zip(found, zip(*values)):
                mean = sum(map(light, parts)) / len(values)
                self.assertTrue(light(byte - 0.51) <= mean <= light(byte + 0.51))
        else:
            self.assertAlmostEqual(found, sum(values) / len(values), delta=0.501)

    def test_compare_measures_each_channel_that_both_have(self):
        def left_and_right(left, right):
            return lambda cell: left if cell[0] < 16 else right

        a = shaded(self.plain, normal=left_and_right((127, 0, 0), (0, 127, 0)), emission=lambda _: (9, 9, 9),
                   metallic=None)
        b = shaded(self.plain, normal=left_and_right((90, 90, 0), (0, 127, 0)), emission=lambda _: (9, 3, 12))
        output = self.call("compare", self.write("a.svoz", a.pack()), self.write("b.svoz", b.pack()),
                           "--json", status=1)[0]
        found = json.loads(output)
        left = sum(cell[0] < 16 for cell in a.values("normal"))
        self.assertEqual((found["changed"], found["max_colour_difference"], found["channels_a"]),
                         (a.voxels, 0, ["colour", "normal", "roughness", "emission"]))
        normal = found["channel_differences"].pop("normal")
        self.assertEqual((normal["changed"], round(normal["max"], 9)), (left, 45))
        self.assertAlmostEqual(normal["mean"], 45 * left / a.voxels)
        self.assertEqual(found["channel_differences"],
                         {"roughness": {"changed": 0, "mean": 0, "max": 0},
                          "emission": {"changed": a.voxels, "mean": 3, "max": 6}})
        text = self.call("compare", "a.svoz", "b.svoz", status=1)[0]
        self.assertIn("emission   differs in 3,319, by 3 on average and 6 at most, of 255\n", text)
        self.assertNotIn("alpha", text)

    def test_compare_says_what_it_did_not_compare(self):
        self.assertIn("also same  normal, metallic, roughness, emission\n",
                      self.call("compare", "in.svoz", GOLDEN / "channels-v1.svoz")[0])
        self.assertIn("not compared: normal, metallic, roughness, emission\n",
                      self.call("compare", self.plain, "in.svoz")[0])

    def test_a_ply_with_channels_counts_as_ours(self):
        self.call("convert", "in.svoz", "out.ply")
        self.assertIn(b"property float nx\n", (self.folder / "out.ply").read_bytes())
        self.call(DEMO_MODEL, 4, "out.ply")

    def test_faults_behind_good_checksums_are_named(self):
        own, directory = self.file.segments[0], self.file.more_directory
        for streams, more_directory, words in [
            ({"NDIF": own["NDIF"][:-1]}, directory, "normals are more or fewer"),
            ({"NBIG": own["NBIG"][:-1]}, directory, "normals are more or fewer"),
            ({"NBIG": own["NBIG"] + b"\0"}, directory, "normals are more or fewer"),
            ({"NSTP": b"\xd8" + own["NSTP"][1:]}, directory, "normals are more or fewer"),
            ({"NBIG": b"\x80" + own["NBIG"][1:]}, directory, "x, y or z is -128"),
            ({"NBIG": bytes(4 << 20)}, directory, "1 byte to 3 MiB"),
            ({"MSTP": own["MSTP"] + b"\0"}, directory, "metallic values are more or fewer"),
            ({"RDIF": None, "RSTP": None}, directory, "roughness values are more or fewer"),
            ({"ESTB": None}, directory, "emission colours are more or fewer"),
            ({}, directory[:-8], "emission colours, which the directory does not list"),
            ({}, directory + section("NORM", b""), "NORM comes twice"),
            ({}, directory[:-8] + section("EMIT", b"1"), "EMIT comes twice, or is not empty"),
        ]:
            with self.subTest(words):
                file = copy.copy(self.file)
                file.segments = [{tag: data for tag, data in {**own, **streams}.items() if data}]
                file.more_directory = more_directory
                self.assert_refused(["convert", self.write("bad.svoz", file.pack()), "out.npz"], 1,
                                    f"bad.svoz is not a valid .svoz file: .*{words}")
