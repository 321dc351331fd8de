"""Keywords are the command's options."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import voxelizer
from support import CUBE, IMAGE, LIGHTHOUSE, ROOT, command, write, write_obj
from voxelizer import ArgumentError, Volume, _keywords, _options, voxelize

PUPPET = ROOT / "tests/golden/puppet-v1.vxb"
CASES = [
    ("--fit longest --thin", {"fit": "longest", "thin": True}),
    ("--cube --pad 2 --solid", {"cube": True, "pad": np.int8(2), "solid": np.True_}),
    ("--solid=centres --color mean", {"solid": "centers", "color": "mean", "cube": False, "pad": None}),
    ("--solid=enclosed --colour dominant", {"solid": "enclosed", "colour": "dominant"}),
    ("--bounds -1,0,-1,1,300cm,1", {"bounds": [(-1, 0, -1), (1, "300cm", 1)]}),
    (
        "--up z --mirror x,z --rotate 10,20,30",
        {"up": "z", "mirror": ["x", "z"], "rotate": np.array([10, 20, 30])},
    ),
    (
        "--with normal,emission --opaque --units ft",
        {"channels": ("normal", "emission"), "opaque": True, "units": "ft"},
    ),
    ("--with metallic,roughness,coverage", {"with_": "metallic,roughness,coverage"}),
    ("--with distance", {"channels": ["distance"]}),
    ("--with distance --band 1.5", {"channels": "distance", "band": 1.5}),
    ("--add cube.obj --ids file", {"add": Path("cube.obj"), "ids": "file"}),
    (
        "--add cube.obj --only *.glb --skip cube* --ids material",
        {"add": ["cube.obj"], "only": "*.glb", "skip": ["cube*"], "ids": "material"},
    ),
    (
        "--texture-dir . --allow-dir . --threads 1 --memory 16M",
        {"texture_dir": ".", "allow_dir": ["."], "threads": 1, "memory": "16M"},
    ),
    ("--device gpu", {"device": "gpu", "memory": 1 << 30}),
]


@pytest.mark.parametrize(("flags", "keywords"), CASES)
def test_keywords_give_the_commands_bytes(flags, keywords):
    write_obj("cube.obj")
    command(LIGHTHOUSE, 24, "theirs.npz", *flags.split())
    theirs = Path("theirs.npz").read_bytes()
    assert voxelize(LIGHTHOUSE, 24, **keywords).to_bytes(".npz") == theirs
    report = voxelizer.voxelize_to_file(LIGHTHOUSE, "ours.npz", 24, **keywords)
    assert Path("ours.npz").read_bytes() == theirs
    assert (report.bytes, report.size) == (len(theirs), tuple(np.load("ours.npz")["size"]))


def test_voxel_size_and_poses_give_the_commands_voxels():
    command(LIGHTHOUSE, "a.svoz", "--voxel-size", "50cm")
    assert (
        voxelize(LIGHTHOUSE, voxel_size="50cm")
        == voxelize(LIGHTHOUSE, voxel_size=0.5)
        == voxelizer.load("a.svoz")
    )
    command(PUPPET, 16, "a.svoz", "--animation", 0, "--time", 0.5)
    assert voxelize(PUPPET, 16, animation=0, time=0.5) == voxelizer.load("a.svoz") != voxelize(PUPPET, 16)


@pytest.mark.parametrize(
    ("name", "flags", "keywords"),
    [
        ("a.svo", "--dag", {"dag": True}),
        ("a.vox", "--palette p.png", {"palette": "p.png"}),
        ("a.schem", "--blocks b.txt --dither", {"blocks": Path("b.txt"), "dither": True}),
        ("a.npy", "--with normal", {"channels": "normal"}),
    ],
)
@pytest.mark.filterwarnings("ignore::voxelizer.VoxelizerWarning")
def test_saving_gives_the_commands_bytes(name, flags, keywords):
    Image.fromarray(IMAGE).save("p.png")
    write("b.txt", "stone\nred_wool\n")
    volume = voxelize(LIGHTHOUSE, 24, channels="normal")
    volume.save("in.svoz")
    command("convert", "in.svoz", name, *flags.split())
    assert Path(name).read_bytes() == volume.to_bytes(name, **keywords) != volume.to_bytes(name)


def test_operations_run_in_the_order_of_their_keywords():
    voxelize(LIGHTHOUSE, 24).save("in.svoz")
    command(
        "convert",
        "in.svoz",
        "a.svoz",
        "--dilate",
        2,
        "--fill",
        "--erode",
        1,
        "--largest",
        "--hollow",
        "--crop",
        "1,0,2,20,20,20",
        "--level",
        4,
    )
    operations = {
        "dilate": 2,
        "fill": True,
        "erode": 1,
        "largest": True,
        "hollow": True,
        "crop": (1, 0, 2, 20, 20, 20),
    }
    chained = (
        voxelizer.load("in.svoz").dilate(2).fill().erode(1).largest().hollow().crop([[1, 0, 2], [20, 20, 20]])
    )
    assert voxelizer.load("in.svoz", level=4, **operations) == chained.coarsen(4) == voxelizer.load("a.svoz")


@pytest.mark.parametrize(
    ("subcommand", "functions"),
    [
        ("", [voxelizer.voxelize_to_file]),
        ("", [voxelize, Volume.save]),
        ("convert", [voxelizer.load, Volume.save]),
        ("combine", [Volume.save]),
        ("batch", [voxelizer.batch]),
    ],
)
def test_every_option_of_the_command_is_a_keyword(subcommand, functions):
    flags = set(re.findall(r"^  --([a-z-]+)", command(*subcommand.split(), "--help"), re.MULTILINE))
    wanted = {
        "channels" if flag == "with" else flag.replace("-", "_") for flag in flags - {"json", "version"}
    }
    assert len(wanted) > 4
    assert wanted <= {name for function in functions for name in inspect.signature(function).parameters}


@pytest.mark.parametrize(
    ("keywords", "typed"),
    [
        (_options.VOXELIZE, _keywords.VoxelizeOptions),
        (_options.VOXELIZE_TO_FILE, _keywords.VoxelizeToFileOptions),
        (_options.SCENE, _keywords.SceneArguments),
        (_options.LOAD, _keywords.LoadOptions),
        (_options.SAVE, _keywords.SaveOptions),
        (_options.EDIT, _keywords.Resources),
        (_options.BATCH, _keywords.BatchOptions),
    ],
)
def test_every_keyword_has_a_type_and_is_in_the_manual(keywords, typed):
    spellings = {word for option in keywords.options for word in option.spellings()}
    assert spellings == set(typed.__annotations__) - {"colors", "normals", "uvs", "image"}
    manual = (ROOT / "docs/python.md").read_text()
    assert [word for word in spellings if f"`{word}`" not in manual] == []


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"height": None}, ArgumentError, "either height or voxel_size"),
        ({"voxel_size": 1}, ArgumentError, "either height or voxel_size"),
        ({"height": 0}, ArgumentError, "from 1 to 65536, not 0"),
        ({"height": 2**32 + 4}, ArgumentError, "from 1 to 65536"),
        ({"height": 10**400}, ArgumentError, "from 1 to 65536"),
        ({"height": 4.5}, ArgumentError, "whole number"),
        ({"height": "4"}, TypeError, "height must be a whole number"),
        ({"height": True}, TypeError, "height"),
        ({"height": None, "voxel_size": -1}, ArgumentError, "positive"),
        ({"height": None, "voxel_size": "1 parsec"}, ArgumentError, "voxel_size"),
        ({"height": None, "voxel_size": 1e-9}, voxelizer.LimitError, r"voxelizer\.batch\(\)"),
        ({"height": None, "voxel_size": 1, "cube": True}, ArgumentError, "cannot be combined"),
        ({"cube": True, "fit": "height"}, ArgumentError, "longest side"),
        ({"cube": True, "pad": 2}, ArgumentError, "pad leaves nothing"),
        ({"cube": "no"}, TypeError, "True or False"),
        ({"solid": "yes"}, ArgumentError, "one of True, False, 'centres', 'enclosed', not 'yes'"),
        ({"channels": ["normal", "depth"]}, ArgumentError, "any of 'normal'"),
        ({"bounds": [0, 0, 0, 1, 1]}, ArgumentError, "six numbers"),
        ({"bounds": [0, 0, 0, 1, 1, -1]}, ArgumentError, "minimum below"),
        ({"rotate": [0, np.nan, 0]}, ArgumentError, "three angles"),
        ({"band": np.nan, "channels": "distance"}, ArgumentError, "band"),
        ({"memory": "1K"}, ArgumentError, "at least 1M"),
        ({"device": "tpu"}, ArgumentError, "tpu"),
        ({"device": "gpu:77"}, voxelizer.DeviceError, r"voxelizer\.devices\(\)"),
        ({"up": "y\0z"}, ArgumentError, "null"),
        ({"color": "mean", "colour": "seen"}, TypeError, "two spellings"),
        ({"soild": True}, TypeError, "is 'solid' meant"),
        ({"dag": True}, TypeError, r"Volume\.save\(\)"),
        ({"progress": 1}, TypeError, "progress"),
    ],
)
def test_wrong_options_raise(keywords, error, words):
    with pytest.raises(error, match=words):
        voxelize(CUBE, **{"height": 4, **keywords})
