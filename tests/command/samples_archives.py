"""Samples of zipped downloads, for samples.py."""
import zipfile

from archives import zipped
from harness import CUBE, QUARTERS, WALL


def samples():
    wall = {"wall/wall.obj": WALL, "wall/wall.mtl": "newmtl paint\nmap_Kd C:\\art\\a.png\n"}
    return {"zip/wall.zip": zipped({**wall, "a/a.png": QUARTERS, "b/A.png": QUARTERS}, zipfile.ZIP_STORED),
            "zip/nested.zip": zipped({"source/cube.zip": zipped({"cube.obj": CUBE}), "__MACOSX/._a.obj": ""})}
