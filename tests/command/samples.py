"""Makes a small file of each kind that we parse, to be cut short, fuzzed, or read while memory runs out.

usage: samples.py FOLDER. Each subfolder has one parser's files, and what they refer to lies in FOLDER.
Each samples_*.py adds those that its samples() gives.
"""
import gzip
import importlib
import json
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

from gltf import wall
from harness import BIN, CUBE, GOLDEN, QUARTERS, RED, WALL, png
from jobs import ball, site
from shaded import shaded
from svoz import Svoz
from test_baked import puppet
from test_imports import (AXES, BINVOX, DOT, PALETTE, RUNS, chunk, dictionary, group, shape, transform, vox,
                          words)
from test_models import stl
from test_ply import CORNERS, FORMATS, RGB, SQUARE, XYZ, square

HOUSE = """# A little of everything.
mtllib ../materials/paints.mtl
o house
v 0 0 0 1 0 0
v 2.5 0 0 1
v 2,5 2e0 0 0.2 0.4 0.6
v 1 .5 0
v 0 2 \\
  0
v 1 1 -3 255 128 0
vt 0 0
vt 1 0 0
vt 0.5 2
vn 0 0 1
usemtl paint
f 1/1/1 2/2/1 3/3/1 4/1/1 5/2/1
g roof
s 1
usemtl glass
f -1//1 -2//1 -4//1
l 1 2
#MRGB ff102030ff405060
"""
PAINTS = """newmtl paint
Kd 0.8 0.2 0.1
map_Kd -s 2 2 1 -o 0.5 0 -clamp on -mm 0 1 "../materials/art\\Quarters.png"
map_d -imfchan m ../materials/holes.png

newmtl glass # a comment
Kd 0.5
d -halo 0.4
Tr 0.2
"""
OFF = "COFF\n4 2 0\n0 0 0 1 0 0\n1 0 0 0 1 0\n1 1 0 0 0 1\n0 1 1 1 1 1\n3 0 1 2\n4 0 1 2 3 255 0 0\n"
JOB = {"source": "../in", "destination": "../out"}


def models():
    strips = ("tristrips", ["list int int vertex_indices"], [([0, 1, 3, -1, 1, 2, 3],)])
    mapped = ("face", CORNERS + ["list uchar float texcoord", "int texnumber"],
              [([0, 1, 2, 3], [0, 0, 1, 0, 1, 1, 0, 1], 0)])
    coloured = ("vertex", XYZ + RGB, [(*corner, *RED) for corner in SQUARE])
    text, little, big = FORMATS
    crowd = wall().paint(QUARTERS, reference={"extensions": {"KHR_texture_transform": {"rotation": 1}}})
    places = crowd.accessor([(0, 0, 0), (0, 0, 2)])
    crowd["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}}
    crowd["accessors"][0]["sparse"] = {
        "count": 1, "indices": {"bufferView": crowd.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": crowd.view(struct.pack("<3f", 1, 2, 1))}}
    return {
        "materials/art/quarters.png": QUARTERS, "materials/holes.png": png([[(*RED, 255), (*RED, 0)]]),
        "materials/paints.mtl": PAINTS, "mtl/paints.mtl": PAINTS,
        "painted.obj": HOUSE.replace("../materials/paints.mtl", "mtl/input.mtl"),
        "pictured.obj": WALL.replace("wall.mtl", "pictured.mtl"),
        "pictured.mtl": "newmtl paint\nmap_Kd image/input.png\n",
        "obj/house.obj": HOUSE, "obj/cube.obj": CUBE.encode("utf-16"),
        "obj/wall.obj": WALL.replace("wall.mtl", "../materials/paints.mtl"),
        "ply/plain.ply": square(little, faces=("face", CORNERS, [([0, 1, 2],), ([0, 2, 3],)] * 2)),
        "ply/text.ply": square(text, coloured), "ply/strips.ply": square(big, faces=strips),
        "ply/mapped.ply": square(little, faces=mapped,
                                 comments=["comment TextureFile ../materials/holes.png"]),
        "off/faces.off": OFF,
        "stl/plain.stl": stl(b"solid", 0, 0), "stl/coloured.stl": stl(b"COLOR=\1\2\3\4", 31, 0x8000),
        "gltf/puppet.glb": puppet().binary(), "gltf/crowd.gltf": crowd.text(), "gltf/site.glb": site()}


def foreign_voxel_files():
    glass = chunk("MATL", words(1) + dictionary({"_type": "_glass", "_alpha": 0.5}))
    hidden = chunk("LAYR", words(1) + dictionary({"_hidden": 1}) + words(-1))
    graph = [transform(0, 1), group(1, 2, 4, 5), transform(2, 3, _t="5 -3 2", _r=17), shape(3),
             transform(4, 3, layer=1), transform(5, 6, attributes={"_name": "dot"}), shape(6, 1)]
    return {"vox/plain.vox": vox(AXES), "binvox/runs.binvox": BINVOX + RUNS,
            "vox/graph.vox": vox(AXES, DOT, *graph, hidden, PALETTE, glass, version=200)}


def jobs():
    tiles = {**json.loads((GOLDEN / "job-v1/job.json").read_text()), **JOB, "keepList": "../keep/names.txt"}
    files = {**JOB, "pattern": ["{a,castle}.*", "**/b?ll.[m-p]bj"], "format": "schem", "height": 6,
             "fit": "longest", "solid": "enclosed", "up": "z", "blocks": "../blocks/list.txt", "dither": True,
             "statistics": "logs/a.json", "bounds": [-1, -1, -1, 3, 3, 3]}
    posed = {**JOB, "format": ".vox", "height": 5, "cube": True, "thin": True,
             "palette": "../materials/holes.png", "pattern": "*.vxb", "animation": "bend", "time": 0.5}
    kept = {"source": "in/castle.obj", "destination": "kept", "format": "tiles", "voxelSize": 0.5,
            "forceUpdate": True,
            "tileSize": 8, "subtreeSize": 4, "keepList": "keep/names.txt"}
    return {
        "in/castle.obj": (GOLDEN / "job-v1/castle.obj").read_text(), "in/ball.obj": ball((1, 1, 1), 1, 5, 1),
        "in/puppet.vxb": (GOLDEN / "puppet-v1.vxb").read_bytes(),
        "job/tiles.json": json.dumps(tiles), "job/files.json": json.dumps(files).encode("utf-16"),
        "job/posed.json": json.dumps(posed), "kept.json": json.dumps(kept),
        "listed.json": json.dumps({**kept, "format": "npz", "destination": "out", "tileSize": None,
                                   "subtreeSize": None, "keepList": "keep/input.txt"}),
        "keep/names.txt": 'tower\r\n\r\n "wall" \n',
        "blocks/list.txt": "block,r,g,b\n# a comment\nstone\noak_log[axis=y];1;2;3\ncreate:brass #d4a84b\n"}


def stored_frame(data):
    """A zstd frame that holds the bytes as they are, so that changing one leaves it valid."""
    return struct.pack("<IBI", 0xFD2FB528, 0xA0, len(data)) + struct.pack("<I", len(data) << 3 | 1)[:3] + data


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def run(*commands):
    for command in commands:
        subprocess.run([BIN / "voxelizer", *command.split(), "--quiet"], check=True)


def make_own_files():
    for name in ("svo", "svoz", "vxb", "record"):
        os.mkdir(name)
    run("obj/house.obj 5 svo/house.svo", "obj/cube.obj 8 svo/shared.svo --solid --dag",
        "obj/house.obj 5 svoz/house.svoz", "in/castle.obj 12 svoz/solid.svoz --solid",
        "obj/cube.obj 130 svoz/chunks.svoz --solid --bounds 0,0,0,0.01,1,0.5",
        "obj/house.obj 4 vox/house.vox",
        "in/ball.obj 5 binvox/ball.binvox", "bake obj/house.obj vxb/house.vxb", "batch kept.json")
    baked = (GOLDEN / "puppet-v1.vxb").read_bytes()
    for name in ("twist-v2.vxb", "lamp-v3.vxb"):
        shutil.copy(GOLDEN / name, "vxb")
    write({"vxb/puppet.vxb": baked, "vxb/puppet.vxb.gz": gzip.compress(baked, mtime=0),
           "svoz/pack.svoz": Path("kept/castle.tiles/L1/1-0.svoz").read_bytes()})
    write({"svoz/channels.svoz": shaded(Path("svoz/house.svoz")).pack()})
    run("convert svoz/channels.svoz svoz/channels.svoz",
        "obj/cube.obj 2 svoz/field-channels.svoz --with distance,coverage --band 1",
        "obj/house.obj 3 npz/house.npz --with normal,distance --band 1 --ids material",
        "obj/house.obj 3 npy/normals.npy --with normal", "obj/house.obj 4 nrrd/ids.nrrd --ids material",
        "obj/cube.obj 2 nrrd/distance.nrrd --with distance --band 1")
    write({f"svoz/stored-{path.name}": Svoz.parse(path.read_bytes()).pack(stored_frame)
           for path in Path("svoz").iterdir()})
    shutil.copytree("kept/castle.tiles", "tileset")
    write({"tileset/master.json": Path("kept/tileset.json").read_text().replace("castle.tiles/", "")})
    # A record's sample starts with the number of the one that it replaces.
    write({f"record/{number}": bytes([number]) + path.read_bytes()
           for number, path in enumerate(sorted(Path("kept/.voxelizer").iterdir()))})


def make_samples(folder):
    shutil.rmtree(folder, ignore_errors=True)
    os.makedirs(folder)
    os.chdir(folder)
    write({**models(), **foreign_voxel_files(), **jobs()})
    for module in sorted(Path(__file__).parent.glob("samples_*.py")):
        write(importlib.import_module(module.stem).samples())
    make_own_files()


if __name__ == "__main__":
    make_samples(sys.argv[1])
