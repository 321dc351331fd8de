"""A job keeps only the texels that it samples, and gives the bytes that whole textures give."""
import functools
import random
import struct
import zlib

from gltf import Document, wall
from harness import BLUE, CUBE, DEVICE, RED, SANITIZED, WALL, png
from jobs import JobTest

REPEAT, CLAMP, MIRROR = 10497, 33071, 33648
# With so little memory even these tests' small textures wait for the grid.
TIGHT = ["--memory", "1M"]
COLLADA = """<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<library_images><image id="image"><init_from>%s</init_from></image></library_images>
<library_effects><effect id="effect"><profile_COMMON>
<newparam sid="surface"><surface type="2D"><init_from>image</init_from></surface></newparam>
<newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
<technique sid="common"><lambert><diffuse><texture texture="sampler" texcoord="UV"/></diffuse></lambert>
</technique></profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#effect"/></material></library_materials>
<library_geometries><geometry id="wall"><mesh>
<source id="p"><float_array id="pa" count="12">0 0 0 1 0 0 1 1 0 0 1 0</float_array><technique_common>
<accessor source="#pa" count="4" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<source id="t"><float_array id="ta" count="8">0 0 %d 0 %d 1 0 1</float_array><technique_common>
<accessor source="#ta" count="4" stride="2"><param name="S" type="float"/><param name="T" type="float"/>
</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="2" material="m"><input semantic="VERTEX" source="#v" offset="0"/>
<input semantic="TEXCOORD" source="#t" offset="0"/><p>0 1 2 0 2 3</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene"><node><instance_geometry url="#wall"><bind_material>
<technique_common><instance_material symbol="m" target="#paint"/></technique_common></bind_material>
</instance_geometry></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>
"""


def packed_png(width, rows, channels):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", width, len(rows), 8, {3: 2, 4: 6}[channels], 0, 0, 0)
    packer = zlib.compressobj(1)
    pixels = b"".join(packer.compress(b"\0" + row) for row in rows) + packer.flush()
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (b"IHDR" + header, b"IDAT" + pixels, b"IEND")))


@functools.lru_cache(maxsize=None)
def noise(width, height, channels=3):
    """An image of random texels, so that reading a wrong one shows."""
    source = random.Random(width)
    return packed_png(width, [source.randbytes(width * channels) for _ in range(height)], channels)


@functools.lru_cache(maxsize=None)
def halves(side):
    """Red and blue, with one green texel in the top left corner."""
    row = bytes(RED) * (side // 2) + bytes(BLUE) * (side // 2)
    return packed_png(side, [b"\0\xff\0" + row[3:]] + [row] * (side - 1), 3)


def odd_triangles(seed=1, count=120):
    """Corners and UVs: constant UVs, tiny islands, magnified ones and slivers, many on the image's edges."""
    source = random.Random(seed)
    for _ in range(count):
        place = [source.random() for _ in range(3)]
        size = source.choice([0.003, 0.05, 0.3])
        corners = [tuple(start + size * source.uniform(-1, 1) for start in place) for _ in range(3)]
        if source.random() < 0.2:
            corners[2] = tuple((a + b) / 2 + 1e-5 for a, b in zip(*corners[:2]))
        middle = [source.choice([0, 1, -3, 0.5, source.uniform(-2, 3), source.random()]) for _ in range(2)]
        spans = [source.choice([0, 0.002, 0.02])] * 2 if source.random() < 0.8 else [0.001, 0.1]
        source.shuffle(spans)
        yield corners, [tuple(start + span * source.uniform(-1, 1) for start, span in zip(middle, spans))
                        for _ in range(3)]


def odd_glb(image, wraps, seed=1, **material):
    made = Document()
    corners, uvs = zip(*odd_triangles(seed))
    made.attributes["POSITION"] = made.accessor(sum(corners, []))
    made.attributes["TEXCOORD_0"] = made.accessor(sum(uvs, []))
    return made.paint(image, sampler={"wrapS": wraps[0], "wrapT": wraps[1]}, **material).binary()


def odd_obj(seed=1):
    """Inside a closed cube, whose every face shows a few texels."""
    text = "mtllib odd.mtl\nusemtl paint\no cube\n"
    text += "vt 0.999 0.999\nvt 1.002 0.999\nvt 1.002 1.002\nvt 1 1.003\n"
    for kind, *values in map(str.split, CUBE.splitlines()):
        text += " ".join([kind] + [f"{value}/{k + 1}" if kind == "f" else value
                                   for k, value in enumerate(values)]) + "\n"
    for number, (corners, uvs) in enumerate(odd_triangles(seed)):
        text += f"o part{number}\n" + "".join("v %r %r %r\n" % corner for corner in corners)
        text += "".join("vt %r %r\n" % uv for uv in uvs) + "f -3/-3 -2/-2 -1/-1\n"
    return text


class LargeTextures(JobTest):
    def result(self, model, *arguments, name="out.svo"):
        self.errors = self.call(model, *arguments, name, "--device", DEVICE)[1]
        return (self.folder / name).read_bytes()

    def assert_as_baked(self, model, *jobs):
        self.call("bake", model, "whole.vxb")
        for job in jobs:
            with self.subTest(job):
                self.assertTrue(self.result(model, *job, *TIGHT) == self.result("whole.vxb", *job))

    def write_odd(self, statements):
        self.write("in/opaque.png", noise(1501, 1100))
        self.write("in/holes.png", noise(1280, 1025, 4))
        self.write("in/odd.mtl", f"newmtl paint\n{statements}\n")
        return self.write("in/odd.obj", odd_obj())

    def test_odd_triangles_get_their_own_texels_with_any_wrapping(self):
        for seed, wraps in enumerate([(REPEAT, REPEAT), (CLAMP, MIRROR), (MIRROR, REPEAT), (REPEAT, CLAMP)]):
            for image, mode in [(noise(1501, 1100), "OPAQUE"), (noise(1280, 1025, 4), "BLEND")]:
                self.assert_as_baked(self.write("odd.glb", odd_glb(image, wraps, seed, alphaMode=mode)),
                                     [9], [70, "--threads", 1])

    def test_every_shape_and_mask_gives_what_whole_textures_do(self):
        cut = ["--bounds", "0.3,0.3,0.3,0.6,0.6,0.6"]
        jobs = [[40], [40, "--thin"], [40, "--opaque"], [40, "--solid"], [24, "--solid=centres"], [24, *cut],
                [16, "--solid", *cut], [16, "--solid=enclosed", *cut], [30, "--up", "z", "--cube"]]
        for statements in ["map_Kd opaque.png", "map_Kd holes.png", "map_Kd opaque.png\nmap_d holes.png",
                           "map_Kd holes.png\nmap_d -s 2 2 opaque.png", "map_d holes.png"]:
            with self.subTest(statements):
                self.assert_as_baked(self.write_odd(statements), *jobs)

    def test_an_output_without_colour_keeps_its_cut_outs(self):
        self.call("bake", self.write_odd("map_Kd holes.png"), "whole.vxb")
        self.assertTrue(self.result("in/odd.obj", 40, *TIGHT, name="a.binvox") ==
                        self.result("whole.vxb", 40, name="b.binvox"))

    def test_batches_and_tilesets_give_what_whole_textures_do(self):
        (self.folder / "baked").mkdir()
        self.call("bake", self.write_odd("map_Kd holes.png"), "baked/odd.vxb")
        for number, keys in enumerate([{"format": "svo", "height": 30}, {"voxelSize": 0.03, "solid": True},
                                       {"format": "tiles", "voxelSize": 0.02, "tileSize": 16},
                                       {"format": "tiles", "voxelSize": 0.02, "tileSize": 16,
                                        "levelCulling": [0, 0.1, 0.3]}]):
            with self.subTest(keys):
                self.run_job(*TIGHT, destination=f"a{number}", **keys)
                self.run_job(source="baked", destination=f"b{number}", **keys)
                found, expected = ([data for name, data in sorted(self.results(f"{side}{number}").items())
                                    if ".svo" in name] for side in "ab")
                self.assertTrue(expected and found == expected)

    def test_an_image_that_turns_out_broken_leaves_the_next_colour(self):
        broken = noise(1501, 1100)[:-100000]
        self.write("broken.png", broken)
        self.write("wall.mtl", "newmtl paint\nKd 1 0 0\nmap_Kd broken.png\n")
        self.write("wall.obj", WALL.replace("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0", "\n".join(
            f"v {corner} 0 0 0 1" for corner in ["0 0", "1 0", "1 1", "0 1"])))
        self.write("wall.glb", wall().paint(broken, [0, 0, 1, 1]).binary())
        self.write("wall.dae", COLLADA % ("broken.png", 1, 1))
        self.assertEqual(set(self.cells("wall.obj", 4, *TIGHT).values()), {BLUE})
        for model in ["wall.obj", "wall.glb", "wall.dae"]:
            with self.subTest(model):
                self.assert_as_baked(model, [4])
                self.result(model, 4, *TIGHT)
                self.assertEqual(self.errors.count("is left out"), 1, self.errors)

    def test_a_broken_mask_does_not_hide_a_broken_colour(self):
        self.write("mask.png", noise(1501, 1100)[:-100000])
        self.write("paint.png", noise(64, 64)[:-1000])
        self.write("wall.mtl", "newmtl paint\nKd 1 0 0\nmap_Kd paint.png\nmap_d mask.png\n")
        self.result(self.write("wall.obj", WALL), 4, *TIGHT)
        self.assertEqual(self.errors.count("is left out"), 2, self.errors)

    def test_a_small_job_takes_little_memory_in_any_format(self):
        self.write("big.png", halves(8192))
        self.write("wall.mtl", "newmtl paint\nmap_Kd big.png\n")
        self.write("wall.obj", WALL)
        self.write("wall.glb", wall().paint(halves(8192)).binary())
        self.write("wall.dae", COLLADA % ("big.png", 1, 1))
        self.write("small.png", png([[RED, BLUE]]))
        self.write("small.dae", COLLADA % ("small.png", 1, 1))
        self.peak_and_hash(4, model="small.dae")  # a driver compiles its shaders
        idle = self.peak_and_hash(4, model="small.dae")[0]
        for model in ["wall.obj", "wall.glb", "wall.dae"]:
            with self.subTest(model):
                self.assertLess(self.peak_and_hash(4, model=model)[0] - idle, 96 if SANITIZED else 24)
                self.assertEqual([colour[:3] for colour in self.row(model, 4)], [RED, RED, BLUE, BLUE])

    def test_one_texel_of_a_huge_texture_is_exact_and_cheap(self):
        self.write("big.png", halves(8192))
        self.write("wall.mtl", "newmtl paint\nmap_Kd big.png\n")
        self.write("wall.obj", WALL.replace("vt 0 0", "vt 0.00005 0.99995").replace("/2", "/1")
                   .replace("/3", "/1").replace("/4", "/1"))
        self.assertEqual(set(self.cells("wall.obj", 4).values()), {(0, 255, 0)})
        idle = self.peak_and_hash(4)[0]
        self.assertLess(self.peak_and_hash(4, model="wall.obj")[0] - idle, 96 if SANITIZED else 24)

    def test_a_source_whose_textures_exceed_its_share_runs_alone(self):
        self.write("in/big.png", halves(4096))
        for name in "ab":
            self.write(f"in/{name}.gltf", wall().paint("big.png").text())
        self.run_job("--memory", "128M", "--threads", 2, format="svoz", height=1800, device="cpu")
        self.assertNotIn("--memory", self.errors)
        self.assertEqual(sorted(self.results()), ["a.svoz", "b.svoz"])

    def test_needing_more_than_the_cap_is_a_warning(self):
        self.write("wall.glb", wall().paint(noise(2000, 1200)).binary())
        self.result("wall.glb", 8, *TIGHT)
        self.assertNotIn("--memory", self.errors)
        capped = self.result("wall.glb", 900, *TIGHT)
        self.assertRegex(self.errors, r"warning: .* textures take 13 MiB, which is more than --memory")
        self.assertTrue(capped == self.result("wall.glb", 900))
        self.assertNotIn("--memory", self.errors)
