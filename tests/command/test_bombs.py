"""Small files that declare, or unpack to, something enormous."""
import gzip
import json
import resource
import struct
import zlib

import zstandard

from gltf import wall
from harness import GOLDEN, WALL, CommandTest, parent, svo
from svoz import Svoz
from test_imports import group, model, shape, transform, vox

CAP_MIB, CAP_SECONDS = 512, 10  # filling that much with voxels takes up to 5 s on a busy machine


def cap():
    """A run that outlasts its processor time dies of a signal, which no test expects."""
    resource.setrlimit(resource.RLIMIT_AS, (CAP_MIB << 20, CAP_MIB << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))


def zeros(mib, start=b""):
    """Zeros as raw deflate, whose blocks can be repeated once they are flushed."""
    packer = zlib.compressobj(9, wbits=-15)
    first = packer.compress(start) + packer.flush(zlib.Z_FULL_FLUSH)
    return first + (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)) * mib + packer.flush()


def blank_png(side, mib):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    chunks = (header, b"IDAT\x78\xda" + zeros(mib) + bytes(4), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body)) for body in chunks)


class Bombs(CommandTest):
    def assert_defused(self, name, content, words, *arguments):
        self.assertLess(self.write(name, content).stat().st_size, 5 << 20)
        arguments = arguments or [name, 8, "out.svo"]
        self.assert_refused([*arguments, "--threads", 2], 1, f"error: .*{words}", preexec_fn=cap)

    def assert_voxels_defused(self, name, content, words, output="out.svo"):
        self.assert_defused(name, content, words, "convert", name, output)

    def test_counts_in_a_models_header(self):
        self.assert_defused("a.off", "OFF\n2000000000 2000000000 0\n0 0 0\n", "counts that fit the file")
        self.assert_defused("a.stl", bytes(80) + b"\xff\xff\xff\x7f" + bytes(50), "truncated")
        header = "ply\nformat {} 1.0\nelement vertex 2000000000\nproperty float x\nproperty float y\n" \
                 "property float z\nelement face 1\nproperty list uint int vertex_index\nend_header\n0 0 0\n"
        for form in ("ascii", "binary_little_endian"):
            self.assert_defused("a.ply", header.format(form), "truncated")

    def test_gltf_accessors_without_data(self):
        made = wall()
        made["accessors"][0] = {"componentType": 5126, "type": "VEC3", "count": 2000000000}
        del made.attributes["TEXCOORD_0"]
        self.assert_defused("a.glb", made.binary(), "far more values")
        made = wall()
        made["accessors"][2] = {"componentType": 5125, "type": "SCALAR", "count": 2100000000}
        self.assert_defused("a.glb", made.binary(), "accessor without data")

    def test_instances_of_instances(self):
        made = wall()
        made.primitive["indices"] = made.accessor([0, 1, 2] * 30000, "B")
        places = {"attributes": {"TRANSLATION": made.accessor([(0, 0, 0)] * 20000)}}
        made["nodes"] = [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": places}}] * 2000
        made["scenes"] = [{"nodes": list(range(2000))}]
        self.assert_defused("a.glb", made.binary(), "more than 1,000,000,000")
        nodes = "".join(f'<node id="n{i}">' + f'<instance_node url="#n{i + 1}"/>' * 2 + "</node>"
                        for i in range(60))
        self.assert_defused("a.dae", f"""<COLLADA version="1.4.1"><library_nodes>{nodes}<node id="n60"/>
            </library_nodes><library_visual_scenes><visual_scene id="s"><node><instance_node url="#n0"/>
            </node></visual_scene></library_visual_scenes><scene><instance_visual_scene url="#s"/></scene>
            </COLLADA>""", "Assimp ran out of memory")

    def test_images(self):
        self.write("a.obj", WALL)
        self.write("wall.mtl", "newmtl paint\nmap_Kd a.png\n")
        job = ["a.obj", 8, "out.svo"]
        self.assert_defused("a.png", blank_png(32768, 1025), "limit of 32,768 a side", *job)
        self.assert_defused("a.png", blank_png(16384, 257), "memory", "bake", "a.obj", "out.vxb")
        self.call(*job, preexec_fn=cap)  # a job keeps only the texels that it needs
        self.write("a.png", blank_png(4, 2000))
        self.assertRegex(self.call(*job, preexec_fn=cap)[1], "left out.*far more data than its pixels need")
        self.assert_defused("a.png", blank_png(16384, 257), "limit of 16,777,216 pixels",
                            "cube.obj", 8, "out.vox", "--palette", "a.png")

    def test_packed_baked_scenes(self):
        header = (GOLDEN / "puppet-v1.vxb").read_bytes()[:368]
        for length, words in [(len(header), "damaged"), (1 << 60, "truncated"), (2000 << 20, "memory")]:
            packed = zeros(2000, header[:16] + struct.pack("<Q", length) + header[24:])
            self.assert_defused("a.vxb.gz", gzip.compress(b"")[:10] + packed, words)

    def test_octrees(self):
        self.assert_voxels_defused("a.svo", svo((8, 8, 8))[:20] + b"\xe0\xff\xff\xff", "truncated")
        shared = svo((65536,) * 3, *([parent(level + 1)] * 8 for level in range(15)), [0x7F0000FF])
        for extension in (".svo", ".svoz", ".vox", ".npy", ".npz", ".vdb", ".ply", ".glb"):
            self.assert_voxels_defused("a.svo", shared, "limit", f"out{extension}")
        file = Svoz.parse((GOLDEN / "lighthouse-v1.svoz").read_bytes())
        frame = zstandard.compress(bytes(1 << 28))
        self.assert_voxels_defused("a.svoz", file.pack(lambda _: frame), "not a valid")
        file.size, file.blocks = [65536] * 3, [8 ** level for level in range(9)] + [1 << 24] * 7
        self.assert_voxels_defused("a.svoz", file.pack(), "4 GiB limit")

    def test_other_tools_voxel_files(self):
        self.assert_voxels_defused("a.binvox", b"#binvox 1\ndim 4096 4096 4096\ndata\n\1\xff", "truncated")
        block = model((40, 40, 40), *((x, y, z, 1) for x in range(40) for y in range(40) for z in range(40)))
        for depth, words in [(13, "memory"), (14, "limit of 536 million"), (60, "limit of 536 million")]:
            graph = [transform(0, 1)]
            for level in range(depth):
                own = 1 + 3 * level
                step = " ".join(str((40 << level // 3 % 5) * (axis == level % 3)) for axis in range(3))
                graph += [group(own, own + 1, own + 2), transform(own + 1, own + 3),
                          transform(own + 2, own + 3, _t=step)]
            self.assert_voxels_defused("a.vox", vox(block, *graph, shape(1 + 3 * depth)), words)

    def test_jobs_and_tilesets(self):
        job = {"source": "cube.obj", "destination": ".", "format": "tiles", "voxelSize": 1e-7}
        (self.folder / ".voxelizer").mkdir()
        for keys, words in [({}, "limit of 16,777,216 tiles"),
                            ({"skipPattern": "{a,b}" * 200}, "limit of 4,096"),
                            ({"format": "npy", "voxelSize": 2e-5}, "limit of 64 GiB")]:
            self.assert_defused("a.json", json.dumps({**job, **keys}), words, "batch", "a.json", "--quiet")
        self.assert_defused("a.json", "[" * 1000000, "depth", "batch", "a.json")
        box = {"boundingVolume": {"box": [0] * 12}, "geometricError": 1}
        twice = {**box, "children": [{**box, "content": {"uri": "a.json"}}] * 2}
        self.assert_defused("a.json", json.dumps({"extras": {"voxelizer": {"version": 1}}, "root": twice}),
                            "linked to twice", "info", "a.json")
