"""A scene that is loaded once."""

import os
import pickle

import numpy as np
import pytest
import trimesh

import voxelizer
from support import COLLADA, CORNERS, CUBE, FACES, IMAGE, LIGHTHOUSE, ROOT, SQUARE, write, write_obj
from voxelizer import ArgumentError, Scene, voxelize


def test_it_gives_what_its_file_does_after_that_is_gone():
    path = write("a.glb", LIGHTHOUSE.read_bytes())
    scene = Scene(path, ids="object")
    path.unlink()
    for angles in np.random.default_rng(1).uniform(0, 360, (3, 3)):
        keywords = {"rotate": angles, "cube": True, "up": "z", "channels": "metallic"}
        assert (
            voxelize(scene, 20, **keywords)
            == scene.voxelize(20, **keywords)
            == voxelize(LIGHTHOUSE, 20, ids="object", **keywords)
        )
    assert voxelizer.voxelize_to_file(scene, "a.svoz", 20).voxels == len(scene.voxelize(20))


def test_it_has_its_own_copy_of_arrays():
    vertices = CORNERS.copy()
    scene = Scene((vertices, FACES), colors=vertices)
    vertices[:] = 0
    assert (
        scene.voxelize(4)
        == pickle.loads(pickle.dumps(scene)).voxelize(4)
        == voxelize(CUBE, 4, colors=CORNERS)
    )


def test_it_describes_itself():
    scene = Scene(ROOT / "tests/golden/puppet-v1.vxb")
    name, seconds = next(iter(scene.animations.items()))
    assert Scene(ROOT / "tests/golden/puppet-v1.vxb", animation=name, time=seconds / 2).voxelize(
        16
    ) != scene.voxelize(16)
    named = Scene(write("a.obj", "o crate\n" + write_obj("cube.obj").read_text()), units="cm")
    assert "crate" in named.objects
    assert (named.triangle_count, named.bounds.tolist(), named.metres_per_unit) == (
        12,
        [[0] * 3, [1] * 3],
        0.01,
    )
    assert repr(Scene(CORNERS)) == "<Scene of 8 points>"


def test_up_is_never_applied_twice():
    path = write("z_up.dae", COLLADA)
    assert Scene(path, up="z").voxelize(8) == voxelize(path, 8, up="z") == voxelize(path, 8)
    assert Scene(path, up="z").voxelize(8, up="y") == voxelize(path, 8, up="y")
    for scene in (Scene(path), Scene(write_obj("cube.obj"), add=path)):
        with pytest.raises(ArgumentError, match=r"give up to Scene\(\)"):
            scene.voxelize(8, up="z")


@pytest.mark.parametrize(
    "keywords", [{"opaque": True}, {"ids": "object"}, {"time": 0}, {"colors": [0, 0, 0]}]
)
def test_what_describes_the_model_is_not_dropped_silently(keywords):
    with pytest.raises(ArgumentError, match="Scene"):
        Scene(CUBE).voxelize(4, **keywords)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Scene(write_obj("a.obj"), add=iter([write_obj("b.obj")]), ids="file", up="z"),
        lambda: Scene.from_bytes(LIGHTHOUSE.read_bytes(), "a.glb", opaque=True),
        lambda: Scene(SQUARE, uvs=SQUARE[0][:, :2], image=IMAGE, ids=[4, 5], units="mm"),
        lambda: Scene(CORNERS, colors=CORNERS),
        lambda: Scene(trimesh.load(LIGHTHOUSE), ids="object"),
    ],
)
def test_it_pickles_for_another_folder(make):
    scene = make()
    os.chdir("/")
    again = pickle.loads(pickle.dumps(scene)).voxelize(10)
    assert again == scene.voxelize(10)
    assert again.id_names == scene.voxelize(10).id_names


def test_it_bakes():
    Scene(CUBE, colors=CORNERS).save("a.vxb")
    assert voxelize("a.vxb", 6) == voxelize(CUBE, 6, colors=CORNERS)
    with pytest.raises(ArgumentError, match="cannot keep up"):
        Scene(CUBE, up="z").save("a.vxb")
