"""The installed wheel: its files, its command, its structs, and the manual's code."""

import ctypes
import importlib.metadata
import inspect
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

import voxelizer
from support import COLLADA, COMMAND, IMAGE, LIGHTHOUSE, RED, ROOT, command, run_script, write, write_obj
from voxelizer import _channels, _errors, _session, _structs

PACKAGE = Path(voxelizer.__file__).parent
# What every system has.
OF_THE_SYSTEM = re.compile(r"(ld-linux.*|lib(c|m|dl|pthread|rt|z|gcc_s|stdc\+\+))\.so")


def test_it_is_one_typed_wheel_that_needs_numpy_alone():
    distribution = importlib.metadata.distribution("voxelizer")
    assert re.search(r"Tag: py3-none-manylinux_2_3[0-5]_", distribution.read_text("WHEEL"))
    assert [re.match(r"\w+", needed)[0] for needed in distribution.requires] == ["numpy"]
    assert (
        command("--version")
        == f"voxelizer {voxelizer.__version__}\n"
        == f"voxelizer {distribution.version}\n"
    )
    assert (PACKAGE / "py.typed").exists()
    assert "Copyright" in distribution.read_text("licenses/libraries/libjansson4.txt")
    modules = run_script(
        "import numpy\nold = set(sys.modules)\nimport voxelizer\n"
        "print(*{name.split('.')[0] for name in set(sys.modules) - old} - sys.stdlib_module_names)"
    )
    assert set(modules.split()) - {"numpy"} == {"voxelizer"}


def test_it_carries_its_libraries():
    files = sorted((PACKAGE / "_lib").iterdir())
    assert len(files) > 10
    for file in files:
        listing = subprocess.run(["ldd", file], capture_output=True, text=True, check=True).stdout
        for name, path in re.findall(r"(\S+) => (\S+)", listing):
            assert "voxelizer.libs" in path or OF_THE_SYSTEM.match(name), f"{file.name} needs {name}"


@pytest.mark.parametrize("format", ["png", "jpg", "webp", "tiff"])
def test_it_and_its_command_find_them(format):
    Image.fromarray(IMAGE).resize((2048, 2048), Image.NEAREST).save(f"a.{format}")
    write("a.mtl", f"newmtl a\nmap_Kd a.{format}\n")
    write("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.75\nf 1/1 2/1 3/1\n")
    command("a.obj", 4, "a.npz", "--add", write("a.dae", COLLADA), "--only", "a.obj")
    volume = voxelizer.voxelize("a.obj", 4, add="a.dae", only="a.obj")
    assert volume == voxelizer.load("a.npz")
    assert volume.colors[0].tolist() == pytest.approx(RED, abs=6)


def test_its_command_has_the_programs_exit_status():
    done = subprocess.run([COMMAND, "--no-such-option"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("voxelizer: error: unknown option")


def test_everything_public_has_a_docstring():
    public = [getattr(voxelizer, name) for name in voxelizer.__all__ if name != "Progress"]
    members = [
        member
        for kind in (voxelizer.Volume, voxelizer.Scene)
        for name, member in inspect.getmembers(kind)
        if name[0] != "_"
    ]
    assert [item for item in public + members if not item.__doc__] == []
    assert "voxel_size" in voxelizer.voxelize.__doc__


def test_the_structs_and_constants_are_the_compilers():
    facts = {
        f"VXL_{name}": value
        for name, value in vars(_structs).items()
        if name.isupper() and isinstance(value, int)
    }
    facts |= {f"VXL_STAGE_{name.upper()}": number for number, name in enumerate(_session._STAGES)}
    facts |= {f"VXL_CHANNEL_{channel.name.upper()}": channel.number for channel in _channels.CHANNELS[2:]}
    statuses = ["ARGUMENT", "FILE", "DATA", "EMPTY", "LIMIT", "MEMORY", "DEVICE", "INCOMPLETE"]
    facts |= {f"VXL_ERROR_{name}": number for name, number in zip(statuses, _errors.ERRORS, strict=True)}
    for name, struct in vars(_structs).items():
        if isinstance(struct, type) and issubclass(struct, ctypes.Structure) and hasattr(struct, "_fields_"):
            own = "vxl" + re.sub("[A-Z]", lambda letter: "_" + letter[0].lower(), name)
            facts[f"sizeof({own})"] = ctypes.sizeof(struct)
            for field, kind in struct._fields_:
                facts[f"offsetof({own}, {field})"] = getattr(struct, field).offset
                facts[f"sizeof((({own} *)0)->{field})"] = ctypes.sizeof(kind)
    assert len(facts) > 300
    code = '#include "native.h"\n' + "".join(
        f'_Static_assert({fact} == {value}, "{fact}");\n' for fact, value in facts.items()
    )
    folders = [f"-I{ROOT / folder}" for folder in ("python/native", "common", "voxelizer/include")]
    done = subprocess.run(
        ["cc", "-fsyntax-only", *folders, write("facts.c", code)], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_code_runs(page):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    assert blocks
    write_obj("models/cube.obj")
    shutil.copy(LIGHTHOUSE, "models")
    run_script("import os\nos.environ['TQDM_DISABLE'] = '1'\n" + "\n".join(blocks))
