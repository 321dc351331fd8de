"""Our own container: its size, its streaming, and what its reader refuses."""
import copy
import itertools
import math
import random
import resource

from harness import DEMO_MODEL, GOLDEN, SANITIZED, CommandTest, read_svo
from svoz import Svoz, morton, section


def ball(rings=100):
    points = [f"v {math.sin(a) * math.cos(b)} {math.cos(a)} {math.sin(a) * math.sin(b)}\n"
              for a in (math.pi * i / rings for i in range(rings + 1))
              for b in (math.pi * j / rings for j in range(2 * rings + 1))]
    row = 2 * rings + 1
    return "".join(points) + "".join(f"f {i} {i + 1} {i + row + 1} {i + row}\n"
                                     for i in range(1, rings * row) if i % row)


def varint(number):
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


class Container(CommandTest):
    def parsed(self, *job):
        self.call(*job[:2], "in.svoz", *job[2:])
        return Svoz.parse((self.folder / "in.svoz").read_bytes())

    def with_random_ids(self, chance, lists_zeros):
        """Writes a solid whose ids change anywhere, also within large leaves, and returns its cells."""
        file = self.parsed(self.write("ball.obj", ball(12)), 24, "--solid")
        self.assertIn("LEAF", file.segments[0])
        file.origin = [0, 0, 0]
        numbers = sorted(map(morton, file.cells()))
        cuts = sorted({0, len(numbers), *chance.sample(range(len(numbers)), 400)})
        runs, end = b"", 0
        for first, after in itertools.pairwise(cuts):
            own = chance.randrange(4) if 0 < first and after < len(numbers) else 0
            if own or lists_zeros:
                start, last = numbers[first], numbers[after - 1]
                runs += varint(start - end) + varint(last - start) + varint(own)
                end = last + 1
        file.segments[0]["OBJS"] = runs
        file.more_directory = section("NAME", b"\1\0\0\0a\0\2\0\0\0b\0\3\0\0\0c\0")
        self.write("ids.svoz", file.pack())
        return file.cells()

    def converted_ids(self, *options):
        self.call("convert", "ids.svoz", "out.svoz", *options)
        cells = Svoz.parse((self.folder / "out.svoz").read_bytes()).cells()
        return {cell: own for cell, (_, own) in cells.items()}

    def test_a_voxel_outside_every_run_keeps_the_id_0(self):
        cells = self.with_random_ids(random.Random(1), lists_zeros=False)
        self.assertTrue(self.converted_ids() == {cell: own for cell, (_, own) in cells.items()})

    def test_a_coarse_cell_gets_the_least_id_of_its_voxels(self):
        cells = self.with_random_ids(random.Random(2), lists_zeros=True)
        for level in range(1, 6):
            found = {}
            for cell, (_, own) in cells.items():
                found.setdefault(tuple(place >> 5 - level for place in cell), set()).add(own)
            least = {cell: min(ids - {0}, default=0) for cell, ids in found.items()}
            self.assertTrue(self.converted_ids("--level", level) == least, f"level {level}")

    def test_the_golden_file_of_version_1_opens_whole(self):
        golden = GOLDEN / "lighthouse-v1.svoz"
        facts = self.report("info", golden)
        file = Svoz.parse(golden.read_bytes())
        self.assertEqual((facts["size"], facts["voxels"], facts["warnings"]), ([30, 24, 30], 3319, []))
        self.assertEqual((facts["origin"], facts["voxel_size"]),
                         ([-16, -1.2999999523162842, -16], 1.0708333154519398))
        self.assertIn("LEAF", file.segments[0])
        self.call("convert", golden, "out.svo")
        cells = read_svo(self.folder / "out.svo", 4)
        self.assertEqual(len(cells), 3319)
        self.assertTrue(all(cells[corner] == colour for corner, _, colour in file.leaves(0)))

    def test_a_curved_surface_takes_under_a_bit_and_a_half_a_voxel_and_its_segments_decode_alone(self):
        self.write("ball.obj", ball())
        file = self.parsed("ball.obj", 400)
        self.assertLess(8 * (self.folder / "in.svoz").stat().st_size, 1.5 * file.voxels)
        self.assertEqual(len(file.segments), 3)
        radii = [math.dist(corner, [199.5] * 3) for corner, _, _ in file.leaves(2)]
        self.assertTrue(len(radii) > 100000 and 199 < min(radii) and max(radii) < 201)

    def test_a_file_larger_than_memory_is_streamed(self):
        def limit_memory():
            if not SANITIZED:
                resource.setrlimit(resource.RLIMIT_DATA, (48 << 20, 48 << 20))

        tight = {"preexec_fn": limit_memory}
        self.write("ball.obj", ball())
        self.call("ball.obj", 1500, "big.svoz", "--device", "cpu", "--threads", 2, **tight)
        self.assertGreater(4 * self.report("info", "big.svoz")["nodes"], 100 << 20)
        self.assertIn("1500x1500x1500", self.call("info", "big.svoz", **tight)[0])
        self.call("convert", "big.svoz", "copy.svoz", "--threads", 2, **tight)
        self.call("compare", "big.svoz", "copy.svoz", **tight)
        self.call("convert", "big.svoz", "big.svo", **tight)
        self.call("convert", "big.svoz", "half.svoz", "--level", 10, "--threads", 2, **tight)
        self.call("convert", "big.svo", "half.svo", "--level", 10)
        self.call("compare", "half.svo", "half.svoz")

    def test_sections_of_a_later_release_are_left_out_with_a_warning(self):
        plain = self.parsed(DEMO_MODEL, 20)
        in_segment, in_directory = copy.deepcopy(plain), copy.deepcopy(plain)
        in_segment.segments[0]["HEAT"] = b"12345"
        in_directory.more_directory = section("NOTE", b"stairs")
        for file in (in_segment, in_directory):
            (warning,) = self.report("compare", "in.svoz", self.write("later.svoz", file.pack()))["warnings"]
            self.assertIn("later.svoz has data that this release does not know", warning)

    def test_faults_behind_good_checksums_are_named(self):
        def streams(**changes):
            return {"segments": [{**good.segments[0], **changes}]}

        good = self.parsed(DEMO_MODEL, 24, "--solid")
        own = good.segments[0]
        for changes, words in [
            ({"size": [29, 24, 30]}, "a voxel at x = 29, outside its size"),
            ({"size": [0, 24, 30]}, "a side of its size is 0"),
            ({"voxel_size": math.nan}, "voxel size"),
            ({"voxel_size": -1}, "voxel size"),
            ({"origin": [math.inf, 0, 0]}, "origin"),
            ({"voxels": 0}, "totals"),
            ({"voxels": good.voxels + 1}, "do not add up"),
            ({"blocks": [1, good.blocks[1] - 1, *good.blocks[2:]]}, "do not add up"),
            ({"blocks": [1 << 60] * 16}, "totals"),
            ({"first_cells": [64]}, "not where the index says"),
            ({"first_cells": [0, 0], "segments": [own, own]}, "overlaps"),
            ({"first_cells": [], "segments": []}, "index"),
            (streams(RANK=own["RANK"][:-9]), "more blocks than it has"),
            (streams(RANK=own["RANK"] + b"\0"), "belong to no block"),
            (streams(RANK=b"\0" + own["RANK"][1:]), "stands for no mask"),
            (streams(LEAF=b"\xff" * len(own["LEAF"])), "marked as a leaf"),
            (streams(LEAF=own["LEAF"][:1]), "outnumber"),
            (streams(STPG=own["STPG"][:-1]), "colours are more or fewer than its leaves"),
            (streams(STPA=b"\x80" + own["STPA"][1:]), "which no leaf can have"),
            (streams(DIFF=bytes(2 << 20)), "1 byte to 1 MiB"),
        ]:
            with self.subTest(words):
                self.write("bad.svoz", Svoz(**{**vars(good), **changes}).pack())
                for command in (["info", "bad.svoz"], ["convert", "bad.svoz", "out.svo"]):
                    self.assert_refused(command, 1, f"error: bad.svoz is not a valid .svoz file: .*{words}")

    def test_random_faults_behind_good_checksums_are_refused_or_read_as_the_page_says(self):
        good = self.parsed(DEMO_MODEL, 10, "--solid")
        chance = random.Random(1)
        outcomes = set()
        for _ in range(60):
            file = copy.deepcopy(good)
            tag = chance.choice(list(file.segments[0]))
            data = file.segments[0][tag] = bytearray(file.segments[0][tag])
            data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
            with self.start("convert", self.write("bad.svoz", file.pack()), "out.svo") as process:
                errors = process.communicate()[1]
            outcomes.add(process.returncode)
            if process.returncode == 0:
                cells = read_svo(self.folder / "out.svo", 4)
                self.assertTrue(all(cells[corner] == colour for corner, _, colour in file.leaves(0)))
            else:
                self.assertRegex(errors, "^voxelizer: error: .*not a valid .svoz file")
        self.assertEqual(outcomes, {0, 1})
