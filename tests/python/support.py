"""Small models, and the installed command."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
LIGHTHOUSE = ROOT / "models/lighthouse.glb"
COMMAND = Path(sysconfig.get_path("scripts")) / "voxelizer"

# The faces at low x, high x, low y, high y, low z and high z, with two triangles each.
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
FACES = np.array([triangle for a, b, c, d in QUADS for triangle in [(a, b, c), (a, c, d)]])
CORNERS = np.array(list(np.ndindex(2, 2, 2)), float)
CUBE = CORNERS, FACES
# A square in the plane z = 0, whose UVs are its x and y.
SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float), np.array([[0, 1, 2], [0, 2, 3]])
RED, GREEN, BLUE, WHITE, GREY = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255], [200, 200, 200]
IMAGE = np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8).repeat(4, axis=0).repeat(4, axis=1)

COLLADA = """<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><up_axis>Z_UP</up_axis></asset><library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="a" count="9">0 0 0 1 0 0 0 0 2</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="s">
<node id="n"><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def box(low, high):
    return CORNERS * np.subtract(high, low) + low, FACES


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_obj(path, mesh=CUBE):
    vertices = "".join(f"v {x} {y} {z}\n" for x, y, z in mesh[0].tolist())
    return write(path, vertices + "".join(f"f {a} {b} {c}\n" for a, b, c in (mesh[1] + 1).tolist()))


def command(*words):
    return subprocess.run([COMMAND, *map(str, words)], check=True, capture_output=True, text=True).stdout


def run_script(code):
    """Runs it in a new interpreter, which must end cleanly and print no error."""
    script = write("script.py", f"import sys\nsys.path.insert(0, {str(Path(__file__).parent)!r})\n{code}")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def box_distances(volume, low, high):
    """The true signed distance from each cell's centre to the box."""
    centres = volume.origin + (np.moveaxis(np.indices(volume.size), 0, -1) + 0.5) * volume.voxel_size
    beyond = np.maximum(low - centres, centres - high)
    return np.linalg.norm(beyond.clip(0), axis=-1) + beyond.max(axis=-1).clip(None, 0)
