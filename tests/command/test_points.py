"""Point clouds: which cells their points fill, with what colour, and with which options."""
import collections
import json
import math
import random
import struct
import zipfile
from fractions import Fraction

from harness import DEMO_MODEL, FORMATS, GREY, SANITIZED, CommandTest, needs_gl, read_svo
from jobs import boxes
from samples_points import POINTS, cloud_ply, las, text


def linear(byte):
    return byte / 255 / 12.92 if byte <= 10 else ((byte / 255 + 0.055) / 1.055) ** 2.4


def srgb(light):
    return 255 * (12.92 * light if light <= 0.0031308 else 1.055 * light ** (1 / 2.4) - 0.055)


def by_cell(points, origin, voxel_size, size):
    groups = collections.defaultdict(list)
    for point in points:
        places = [(Fraction(point[axis]) - Fraction(origin[axis])) / Fraction(voxel_size)
                  for axis in range(3)]
        groups[tuple(min(max(math.floor(place), 0), side - 1) for place,
                     side in zip(places, size))].append(point)
    return groups


def random_points(count, seed=1):
    chance = random.Random(seed)
    return [(chance.gauss(0, 2), chance.gauss(5, 1), chance.uniform(-3, 1), *chance.randbytes(3))
            for _ in range(count)]


class CloudTest(CommandTest):
    def voxels(self, name, content, *options):
        """At a voxel size of 1, unless the options give a height or another."""
        self.write(name, content)
        if options and isinstance(options[0], int):
            arguments = [options[0], "out.svo", *options[1:]]
        else:
            arguments = ["out.svo", *([] if "--voxel-size" in options else ["--voxel-size", 1]), *options]
        self.facts = self.report(name, *arguments)
        return read_svo(self.folder / "out.svo")

    def rows(self, name, content, layout, *options):
        """The values that our own .ply has for each voxel, by its centre."""
        self.call(self.write(name, content), "out.ply", "--voxel-size", 1, *options)
        body = (self.folder / "out.ply").read_bytes().split(b"end_header\n")[1]
        return {row[:3]: row[3:] for row in struct.iter_unpack("<3f" + layout, body)}


class Cells(CloudTest):
    def test_each_voxel_has_the_mean_light_of_its_points(self):
        points = random_points(6000)
        for options in [(3,), (70, "--fit", "longest"), (20, "--cube"), ("--voxel-size", 0.37),
                        (9, "--pad", 2), (5000,)]:
            with self.subTest(options):
                found = self.voxels("a.ply", cloud_ply(points, kind="double"), *options)
                pad = 2 if "--pad" in options else 0
                inner = [start + pad * self.facts["voxel_size"] for start in self.facts["origin"]]
                groups = by_cell(points, inner, self.facts["voxel_size"],
                                 [side - 2 * pad for side in self.facts["size"]])
                self.assertEqual(set(found), {tuple(at + pad for at in cell) for cell in groups})
                self.assertEqual((self.facts["points"], self.facts["voxels"]), (6000, len(groups)))
                worst = max(abs(found[tuple(at + pad for at in cell)][part]
                                - srgb(sum(linear(point[3 + part]) for point in own) / len(own)))
                            for cell, own in groups.items() for part in range(3))
                self.assertLess(worst, 0.55)

    def test_every_byte_of_a_colour_comes_back(self):
        points = [(x, 0, 0, x, 255 - x, x) for x in range(256)] * 40
        self.assertEqual(self.voxels("a.xyz", text(points)), {point[:3]: point[3:] for point in points})

    def test_order_threads_and_memory_change_no_byte(self):
        chance = random.Random(2)
        record = struct.Struct("<3h3B3b")
        records = [chance.randbytes(record.size) for _ in range(500_000)]
        names = [f"short {axis}" for axis in "xyz"] + ["uchar red", "uchar green", "uchar blue"]
        header = text([["property", name] for name in names + [f"char n{axis}" for axis in "xyz"]],
                      heading="ply\nformat binary_little_endian 1.0\nelement vertex 500000\n")
        header += "end_header\n"
        self.write("a.ply", header.encode() + b"".join(records))
        self.write("b.ply", header.encode() + b"".join(reversed(records)))
        for options in [(12, "a.svoz", "--with", "normal"), (200, "a.svoz", "--with", "normal"),
                        (200, "a.svo"),
                        (200, "a.binvox")]:
            results = set()
            for model, *limits in [("a.ply", "--threads", 1), ("b.ply", "--threads", 5),
                                   ("a.ply", "--memory", "1M")]:
                self.call(model, *options, *limits)
                results.add((self.folder / options[1]).read_bytes())
            self.assertEqual(len(results), 1, options)

    def test_survey_coordinates_keep_their_millimetres(self):
        chance = random.Random(3)
        cells = {(0, 0, 0)} | {tuple(chance.randrange(1000) for _ in range(3)) for _ in range(2000)}
        rows = [(f"654321.{x:03}", f"5412345.{y:03}", f"17.{z:03}") for x, y, z in cells]
        shifted = las([tuple(map(float, row)) for row in rows], 0, shift=(654000, 5412000, 0))
        for name, content in [("a.xyz", text(rows)), ("a.las", shifted)]:
            self.assertEqual(set(self.voxels(name, content, "--voxel-size", 0.001, "--up", "y")), cells)

    def test_a_point_on_the_far_border_is_in_the_last_cell(self):
        line = text((at, at, at) for at in range(5))
        self.assertEqual(self.voxels("a.xyz", line, 4), {(at,) * 3: GREY for at in range(4)})
        cut = self.voxels("a.xyz", "1 1 1\n3 1 3\n3.01 2 2\n0.99 2 2\n", 2, "--bounds", "1,1,1,3,3,3")
        self.assertEqual(set(cut), {(0, 0, 0), (1, 0, 1)})

    def test_a_voxel_size_keeps_each_point_in_its_cell_of_the_lattice(self):
        self.assertEqual(set(self.voxels("a.xyz", "-0.0001 0 0\n0 0 0\n2 0 0\n")),
                         {(0, 0, 0), (1, 0, 0), (3, 0, 0)})
        self.assertEqual(self.voxels("a.xyz", "7 8 9\n"), {(0, 0, 0): GREY})
        self.assertEqual(self.facts["origin"], [7, 8, 9])

    def test_turning_equals_turned_points(self):
        points = random_points(500)
        cosine, sine = math.cos(math.radians(30)), math.sin(math.radians(30))
        for options, turn in [(("--up", "z"), lambda x, y, z: (x, z, -y)),
                              (("--mirror", "x"), lambda x, y, z: (-x, y, z)),
                              (("--rotate", "0,0,30"),
                               lambda x, y, z: (cosine * x - sine * y, sine * x + cosine * y, z))]:
            turned = text((*turn(*point[:3]), *point[3:]) for point in points)
            self.assertEqual(self.voxels("a.xyz", text(points), 16, *options),
                             self.voxels("b.xyz", turned, 16))

    def test_normals_are_means_of_unit_vectors_in_the_grids_axes(self):
        rows = "x y z nx ny nz\n0.2 -0.2 0 5 0 0\n0.7 -0.7 0 0 0 1\n0.5 -0.5 0 0 0 0\n1.5 -0.5 0 nan 0 0\n"
        found = self.rows("a.xyz", rows, "3f3x", "--with", "normal", "--up", "z")
        self.assertEqual({place: tuple(round(part, 2) for part in normal) for place, normal in found.items()},
                         {(0.5, 0.5, 0.5): (0.71, 0.71, 0), (1.5, 0.5, 0.5): (0, 0, 0)})

    def test_scans_share_a_grid_and_are_labelled_by_file(self):
        self.write("b.xyz", "1 0 0 0 0 255\n2 0 0 0 0 255\n")
        first = "0 0 0\n1 0 0\n"
        self.assertEqual(self.rows("a.xyz", first, "3xI", "--add", "b.xyz", "--ids", "file"),
                         {(0.5, 0.5, 0.5): (1,), (1.5, 0.5, 0.5): (1,), (2.5, 0.5, 0.5): (2,)})
        self.assertEqual(self.voxels("a.xyz", first, "--add", "b.xyz"),
                         {(0, 0, 0): GREY, (1, 0, 0): (146, 146, 230), (2, 0, 0): (0, 0, 255)})

    def test_our_own_ply_comes_back_as_the_same_cells(self):
        self.call(DEMO_MODEL, 40, "a.svo")
        facts = self.report(DEMO_MODEL, 40, "a.ply")
        cloud = (self.folder / "a.ply").read_bytes()
        for options in [("--voxel-size", facts["voxel_size"]), (max(facts["size"]), "--fit", "longest")]:
            self.assertEqual(self.voxels("b.ply", cloud, *options), read_svo(self.folder / "a.svo"))

    def test_so_does_a_wide_one_with_its_height(self):
        self.write("slab.obj", boxes(("slab", (0.3, 0.1, 0.7), (9.4, 1.2, 3.3))))
        for height in (1, 7):
            facts = self.report("slab.obj", height, "a.ply", "--solid")
            found = self.voxels("b.ply", (self.folder / "a.ply").read_bytes(), height)
            self.assertEqual((self.facts["size"], len(found)), (facts["size"], facts["voxels"]))
            self.assertLess(math.dist(self.facts["origin"], facts["origin"]), 1e-5)

    def test_a_few_points_far_from_the_rest_are_pointed_out(self):
        chance = random.Random(6)
        scan = [(500_000 + at / 3000, 4_000_000 + chance.randrange(9), chance.randrange(4))
                for at in range(30_001)]
        for points, wanted in [
                ([(0, 0, 0)] + scan, ["1 stray point lies"]),
                (scan[:20_000] + [(0, 0, 0), (0, 0, 9e6)] + scan[20_000:], ["2 stray points lie"]),
                (scan, []), (scan + [(500_040, 4_000_000, 0)], []),
                (scan + [point[:3] for point in random_points(9000)], [])]:
            self.voxels("a.ply", cloud_ply(points, kind="double"), 64, "--fit", "longest")
            self.assertEqual([warning.split(" far ")[0] for warning in self.facts["warnings"]], wanted)
            for warning in self.facts["warnings"]:
                self.assertRegex(warning, "--bounds 500000,4000000,0,500010,4000008,3$")

    def test_so_does_one_whose_centres_lie_on_the_new_cells_boundaries(self):
        size = ("--voxel-size", 0.1)
        self.call("cube.obj", "a.ply", *size, "--bounds", "-0.05,-0.05,-0.05,1.05,1.05,1.05", "--solid")
        self.assertEqual(len(self.voxels("b.ply", (self.folder / "a.ply").read_bytes(), *size)), 11 ** 3)


class Jobs(CloudTest):
    def test_every_format_gets_the_voxels(self):
        self.write("a.xyz", text(POINTS))
        for extension in FORMATS:
            self.assertEqual(self.report("a.xyz", 8, "out" + extension)["voxels"], 4, extension)
        self.assertIn("4 voxels from 4 points", self.call("a.xyz", 8, "out.svo")[0])

    def test_memory_stays_below_the_clouds_size(self):
        names = [f"property short {axis}" for axis in "xyz"] + [f"property uchar {part}" for part in "rgb"]
        header = ["ply", "format binary_little_endian 1.0", "element vertex 4000000", *names, "end_header\n"]
        self.write("a.ply", "\n".join(header).encode() + random.Random(5).randbytes(9 * 4_000_000))
        peaks = [self.peak_and_hash(128, "--memory", "8M", model=model)[0]
                 for model in (self.write("a.xyz", text(POINTS)), "a.ply")]
        self.assertLess(peaks[1] - peaks[0], 300 if SANITIZED else 16, "MiB, for 34 of points")

    @needs_gl
    def test_the_cpu_does_the_work_whatever_the_device(self):
        output, errors = self.call(self.write("a.xyz", text(POINTS)), 8, "out.svo", "--device", "gpu")
        self.assertIn(" on CPU", output)
        self.assertIn("note: points are voxelized on the CPU", errors)

    def test_info_counts_the_points(self):
        facts = self.report("info", self.write("a.xyz", text(POINTS) + "nan 9 9 0 0 0\n"))
        self.assertEqual((facts["points"], facts["bounds"]),
                         (4, {"min": [-1.5, 0.25, -0.75], "max": [2.5, 3.5, 2.5]}))
        self.assertRegex(facts["warnings"][0], "not finite are skipped: 1 of 5")

    def test_a_zip_may_hold_a_cloud(self):
        with zipfile.ZipFile(self.folder / "a.zip", "w") as archive:
            archive.writestr("readme.txt", "A scan.")
            archive.writestr("scan.xyz", text(POINTS))
        self.assertEqual(self.cells("a.zip", 8), self.voxels("a.xyz", text(POINTS), 8))
        with zipfile.ZipFile(self.folder / "a.zip", "a") as archive:
            archive.write(self.folder / "cube.obj", "cube.obj")
        self.assertEqual(self.cells("a.zip", 8), self.cells("cube.obj", 8))

    def batch(self, **keys):
        self.call("batch", self.write("job.json", json.dumps({"source": "in", "destination": "out", **keys})))

    def test_a_batch_takes_scans_but_other_text_only_by_its_pattern(self):
        for name, content in [("a.las", las(POINTS)), ("b.xyz", text(POINTS)), ("c.csv", text(POINTS, ",")),
                              ("notes.txt", "Scanned in May.")]:
            self.write("in/" + name, content)
        self.batch(format="svo", height=8)
        self.assertEqual({path.name for path in self.folder.glob("out/*.svo")}, {"a.svo", "b.svo"})
        self.batch(format="svo", height=8, pattern="*.csv")
        self.assertEqual(read_svo(self.folder / "out/c.svo"), self.voxels("a.xyz", text(POINTS), 8))

    def test_a_tileset_has_each_cell_once_on_every_level(self):
        chance = random.Random(4)
        points = [(chance.randrange(-40, 70_000), chance.randrange(9), chance.randrange(-5, 5))
                  for _ in range(60)]
        points += [(65_536 - 64 + x, 8, 0) for x in range(-3, 70)] + [(-64, 0, 0), (70_016, 8, 4)]
        self.write("in/a.xyz", text(points))
        self.batch(format="tiles", voxelSize=1, tileSize=32, levels=3, subtreeSize=16,
                   statistics="facts.json")
        levels = json.loads((self.folder / "out/facts.json").read_text())["sources"][0]["levels"]
        self.assertEqual([level["voxels"] for level in levels],
                         [len({tuple(at >> level for at in point) for point in points})
                          for level in range(3)])

    def test_what_points_do_not_have_is_refused_by_name(self):
        self.write("a.xyz", text(POINTS))
        for options, words in [(["--solid"], "a.xyz is a point cloud, and --solid .* dilate .* fill"),
                               (["--thin"], "--thin is only for meshes"),
                               (["--with", "distance"], "distance is only for meshes"),
                               (["--with", "coverage"], "coverage is only for meshes"),
                               (["--with", "roughness"], "points have no material"),
                               (["--with", "normal"], "points of a.xyz have no normals"),
                               (["--colour", "dominant"], "dominant colour is only for meshes"),
                               (["--add", "cube.obj"], "with a mesh .* combine union")]:
            with self.subTest(options):
                self.assert_refused(["a.xyz", 8, "a.svoz", *options], 2, words)
        self.assert_refused(["bake", "a.xyz", "a.vxb"], 2, "baking is only for meshes")
        self.assert_refused(["a.xyz", 8, "out.svo", "--bounds", "7,7,7,9,9,9"], 1,
                            "a.xyz: no point lies within")
        self.assert_refused([self.write("b.xyz", "1 2 3\n" * 2), 8, "out.svo"], 1, "one place.*--voxel-size")
