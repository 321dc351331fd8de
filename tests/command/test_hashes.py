"""Fresh output has the hashes in hashes.txt, whatever the instruction set, the threads and the memory cap.

After a change that is meant to alter the output, print a new table and review which lines differ:

    VOXELIZER_BIN=build/bin /usr/bin/python3 -B tests/command/test_hashes.py > tests/command/hashes.txt

Compressed data is hashed after decompression, so the release of zstd or zlib does not matter. A .vdb is
left out, since its layout follows its compression. A GPU's colours depend on its driver, so there only the
cells and the ids are checked.
"""
import gzip
import hashlib
import json
import shutil
import struct
import subprocess
import tempfile
import unittest
import zipfile
import zlib
from pathlib import Path

from harness import BIN, DEVICE, FORMATS
from hashed_models import write_models
from svoz import Svoz

TABLE = Path(__file__).with_name("hashes.txt")
HASHED_FORMATS = [extension for extension in FORMATS if extension != ".vdb"]
SHAPES = ["", "--thin", "--solid", "--solid=centres", "--solid=enclosed"]
SHAPE_KEYS = {"surface": {}, "thin": {"thin": True}, "solid": {"solid": True},
              "centres": {"solid": "centres"}, "enclosed": {"solid": "enclosed"}}
ID_FORMATS = ["svoz", "npz", "ply", "glb"]
# These tell of the run, of compressed sizes or of the wording of messages, and not of the voxels.
UNPINNED_KEYS = {"seconds", "device", "bytes", "warnings"}


def without_unpinned(value):
    if isinstance(value, dict):
        return {key: without_unpinned(each) for key, each in value.items() if key not in UNPINNED_KEYS}
    return [without_unpinned(each) for each in value] if isinstance(value, list) else value


def members(path, but=()):
    with zipfile.ZipFile(path) as arrays:
        return b"".join(arrays.read(name) for name in arrays.namelist() if name not in but)


def vti_content(data):
    xml, _, rest = data.partition(b'<AppendedData encoding="raw">\n_')
    blocks = struct.unpack_from("<Q", rest)[0]
    at = 8 * (3 + blocks)
    for length in struct.unpack_from(f"<{blocks}Q", rest, 24):
        xml += zlib.decompress(rest[at:at + length])
        at += length
    return xml


def content(path):
    """A file's bytes, with whatever is compressed in it decompressed."""
    data = path.read_bytes()
    if path.suffix == ".svoz":
        return Svoz.parse(data).pack(compress=bytes)
    if path.suffix == ".npz":
        return members(path)
    if path.suffix == ".vti":
        return vti_content(data)
    if path.suffix == ".schem":
        return gzip.decompress(data)
    if path.suffix == ".nrrd":
        header, _, body = data.partition(b"\n\n")
        return header + gzip.decompress(body)
    return data


def cells_and_ids(path):
    return members(path, but=("colors.npy", "alpha.npy"))


class Runner:
    """Runs jobs in a folder, and collects a (name, hash) pair for each. Jobs of one name must agree."""

    def __init__(self, folder, device):
        self.folder, self.device, self.hashes = folder, device, []

    def call(self, *arguments, statuses=(0,)):
        done = subprocess.run([BIN.resolve() / "voxelizer", *arguments], cwd=self.folder, capture_output=True)
        assert done.returncode in statuses, f"{' '.join(arguments)}: {done.stderr.decode()}"
        return done.stdout

    def record(self, name, data):
        self.hashes.append((" ".join(name.split()), hashlib.sha256(data).hexdigest()[:16]))

    def voxelize(self, line, running="", read=content):
        """The line is MODEL HEIGHT OUT and options. The `running` options must not change the result."""
        self.call(*line.split(), *running.split(), "--device", self.device)
        self.record(line, read(self.folder / line.split()[2]))

    def convert(self, line, running=""):
        self.call("convert", *line.split(), *running.split())
        self.record(f"convert {line}", content(self.folder / line.split()[1]))

    def report(self, line):
        statuses = (0, 1) if line.startswith("compare") else (0,)
        printed = json.loads(self.call(*line.split(), "--json", statuses=statuses))
        self.record(line, json.dumps(without_unpinned(printed)).encode())

    def batch(self, destination, running="", read=content, **keys):
        shutil.rmtree(self.folder / destination, ignore_errors=True)
        job = {"source": "objects.glb", "destination": destination, "device": self.device, **keys}
        (self.folder / "job.json").write_text(json.dumps(job))
        self.call("batch", "job.json", *running.split())
        files = sorted(path for path in (self.folder / destination).rglob("*")
                       if path.is_file() and ".voxelizer" not in path.parts)
        self.record(f"batch {destination}",
                    b"".join(str(path.relative_to(self.folder)).encode() + read(path) for path in files))


def cells(run):
    for shape in SHAPES:
        run.voxelize(f"objects.glb 50 cells.npz {shape}", read=cells_and_ids)
    for line in ("lighthouse.glb 70 cells.npz --opaque", "open.glb 20 cells.npz --solid",
                 "nested.glb 70 cells.npz --solid --bounds -2,-0.5,-0.3,0.6,0.9,2"):
        run.voxelize(line, read=cells_and_ids)
    for shape in ("surface", "solid"):
        run.batch(f"cells-{shape}", read=cells_and_ids, format="npz", height=45, keepList="keep.txt",
                  **SHAPE_KEYS[shape])


def models_and_shapes(run):
    for model in ("lighthouse", "plain", "vertex-colours", "textured", "cut-out", "translucent", "open",
                  "nested"):
        for shape in SHAPES:
            run.voxelize(f"{model}.glb 70 out.svo {shape}")
        run.voxelize(f"{model}.glb 19 out.svoz")
    for shape in SHAPES:
        run.voxelize(f"nested.glb 90 out.svoz {shape} --bounds -2,-0.5,-0.3,0.6,0.9,2")
    for model in ("lighthouse.glb 150", "cut-out.glb 30", "translucent.glb 30"):
        for mode in ("seen", "mean", "dominant"):
            for running in ("", "--threads 1 --memory 1M"):
                run.voxelize(f"{model} out.svoz --colour {mode} --with normal,roughness", running)
    run.voxelize("cut-out.glb 40 out.svo --opaque")
    run.voxelize("nested.glb 70 out.svo --thin --solid")
    run.voxelize("textured.glb 70 out.svoz --fit longest --cube --up z")


def sizes(run):
    for height in (1, 2, 3, 8, 63, 64, 65, 129):
        run.voxelize(f"textured.glb {height} out.svo")
        run.voxelize(f"nested.glb {height} out.svoz --solid")
    run.voxelize("plain.glb 500 out.svoz --solid")  # has leaves that fill whole chunks
    run.voxelize("lighthouse.glb 400 out.svoz")  # has several segments


def formats(run):
    for extension in HASHED_FORMATS:
        run.voxelize(f"lighthouse.glb 80 out{extension}")
        run.voxelize(f"translucent.glb 30 out{extension} --solid")
        run.voxelize(f"plain.glb 70 out{extension} --solid")
    for saving in ("out.svo --dag", "out.vox --palette palette.png", "out.schem --dither",
                   "out.schem --blocks blocks.csv", "out.schem --blocks blocks.csv --dither"):
        run.voxelize(f"objects.glb 48 {saving} --solid")
    run.voxelize("cut-out.glb 270 out.vox")  # has several of MagicaVoxel's models


def conversions(run):
    run.voxelize("objects.glb 50 dag.svo --solid --dag")
    run.convert("dag.svo out.svoz")
    run.convert("dag.svo out.svo --level 5")
    for readable in ("svo", "svoz", "vox", "binvox"):
        run.voxelize(f"objects.glb 50 solid.{readable} --solid")
        run.voxelize(f"translucent.glb 100 surface.{readable}")
        for extension in HASHED_FORMATS if readable == "svoz" else (".svo", ".svoz", ".npz"):
            run.convert(f"solid.{readable} out{extension}")
            run.convert(f"surface.{readable} out{extension} --level 6")
        for level in (1, 4, 6):
            run.convert(f"solid.{readable} out.svoz --level {level}")
        run.convert(f"surface.{readable} out.svo --level 7 --dag")
        run.report(f"info solid.{readable}")
        run.report(f"compare solid.svo solid.{readable}")
    run.voxelize("objects.glb 50 thin.svoz --thin")
    for line in ("info dag.svo", "info objects.glb", "info lighthouse.glb", "compare dag.svo solid.svoz",
                 "compare thin.svoz solid.svo", "compare solid.vox thin.svoz",
                 "compare surface.svo thin.svoz"):
        run.report(line)


def threads_and_memory(run):
    for running in ("--threads 1", "--threads 3", "--threads 8 --memory 64M", "--threads 2 --memory 32M"):
        run.voxelize("lighthouse.glb 150 any.svo", running)
        run.voxelize("objects.glb 100 any.svoz --solid=enclosed", running)
        run.convert("any.svoz out.vox --level 7", running)
        run.batch("any", running, format="svoz", height=70, solid=True, keepList="keep.txt")


def ids(run):
    for shape, keys in SHAPE_KEYS.items():
        for extension in ID_FORMATS:
            run.batch(f"{shape}-{extension}", format=extension, height=90 if extension == "svoz" else 45,
                      keepList="keep.txt", **keys)
        for level in (2, 5, 7):
            run.convert(f"{shape}-svoz/objects.svoz out.svoz --level {level}")
        run.report(f"info {shape}-svoz/objects.svoz")
    for extension in ID_FORMATS:
        run.convert(f"thin-svoz/objects.svoz out.{extension}")
        run.convert(f"enclosed-svoz/objects.svoz out.{extension} --level 6")
    run.report("compare solid-svoz/objects.svoz centres-svoz/objects.svoz")
    run.batch("segments", format="svoz", height=260, solid=True, keepList="keep.txt")
    run.convert("segments/objects.svoz out.svoz --level 8")
    run.batch("runs", source="slabs.glb", format="svoz", voxelSize=1, solid="centres", keepList="keep.txt")
    run.convert("runs/slabs.svoz out.svoz")
    run.convert("runs/slabs.svoz out.svoz --level 6")
    run.batch("aligned", format="svoz", voxelSize=0.125, solid=True, keepList="keep.txt")
    run.batch("cut", format="svoz", height=60, solid=True, keepList="keep.txt", bounds=[1, 0.2, 1, 4, 2, 3])


def fields(run):
    for running in ("", "--threads 1 --memory 1M"):
        for line in ("lighthouse.glb 70 out.svoz --with distance,coverage,normal",
                     "objects.glb 50 out.svoz --with distance --ids object --rotate 0,90,0",
                     "open.glb 30 out.npy --with distance",
                     "nested.glb 40 out.npy --with coverage --solid=enclosed"):
            run.voxelize(line, running)


def tilesets(run):
    # Where a pack ends depends on compressed sizes, unless packs are as large or as small as they can be.
    packs = {"format": "tiles", "batchedFileSize": "1G"}
    for shape, keys in SHAPE_KEYS.items():
        run.batch(f"tiles-{shape}", **packs, voxelSize=0.07, tileSize=16, keepList="keep.txt", **keys)
    run.batch("tiles-8", **packs, voxelSize=0.11, tileSize=8, subtreeSize=20, colorizeLevels=True)
    run.batch("tiles-64", **packs, voxelSize=0.04, tileSize=64, solid=True, colorizeLevels=True,
              keepList="keep.txt")
    run.batch("tiles-128", **packs, voxelSize=0.03, levels=3, levelCulling=[0, 1.2], keepList="keep.txt")
    run.batch("tiles-small-packs", format="tiles", batchedFileSize=1, voxelSize=0.1, tileSize=16)
    meshes = {"format": "tiles", "content": "glb"}
    run.batch("tiles-glb-16", **meshes, voxelSize=0.13, tileSize=16, solid=True, keepList="keep.txt")
    run.batch("tiles-glb-128", **meshes, source="plain.glb", voxelSize=0.02, colorizeLevels=True)
    run.report("info tiles-8/tileset.json")
    for tiles in ("tiles-solid", "tiles-64"):
        pack = f"{tiles}/objects.tiles/L0/0-0.svoz"
        run.report(f"info {pack}#1")
        run.convert(f"{pack}#1 out.npz")
        run.convert(f"{pack} out.svoz")
        run.convert(f"{pack} out.svoz --level 4")


GROUPS = [cells, models_and_shapes, sizes, formats, conversions, threads_and_memory, ids, fields, tilesets]


def fresh_hashes(device, groups):
    with tempfile.TemporaryDirectory() as folder:
        run = Runner(Path(folder), device)
        write_models(run.folder)
        for group in groups:
            group(run)
        return run.hashes


class Hashes(unittest.TestCase):
    def test_fresh_output_has_the_stored_hashes(self):
        on_gpu = DEVICE.startswith("gpu")
        stored = dict(reversed(line.split(" ", 1)) for line in TABLE.read_text().splitlines())
        fresh = fresh_hashes(DEVICE, [cells] if on_gpu else GROUPS)
        changed = [name for name, digest in fresh if stored.get(name) != digest]
        self.assertEqual(len(changed), 0, f"of {len(fresh)} results, these changed:\n" + "\n".join(changed))
        if not on_gpu:
            self.assertEqual(stored.keys(), dict(fresh).keys())


if __name__ == "__main__":
    for name, digest in dict(fresh_hashes("cpu", GROUPS)).items():
        print(digest, name)
