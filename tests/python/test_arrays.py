"""Meshes and points from arrays."""

import array
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import voxelizer
from support import BLUE, CORNERS, CUBE, FACES, GREEN, GREY, IMAGE, RED, SQUARE, WHITE, box, write_obj
from voxelizer import ArgumentError, voxelize

TYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "g", ">f4", ">f8", ">i4", ">u4"]


def unaligned(values):
    copy = np.zeros(values.nbytes + 1, np.uint8)[1:].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


LAYOUTS = [
    np.asfortranarray,
    unaligned,
    np.ndarray.tolist,
    memoryview,
    lambda values: np.hstack([values, values])[:, : values.shape[1]],
    lambda values: values.repeat(2, axis=1)[:, ::2],
    lambda values: values[::-1].copy()[::-1],
    lambda values: values[:, ::-1].copy()[:, ::-1],
]


def test_a_cube_comes_back_as_a_cube():
    assert voxelize(CUBE, 8, solid=True).dense().all()
    surface = voxelize(CUBE, 8)
    assert len(surface) == 8**3 - 6**3
    assert not surface.dense()[1:-1, 1:-1, 1:-1].any()
    assert (surface.colors == GREY).all()
    assert surface == voxelize(write_obj("cube.obj"), 8)


@pytest.mark.parametrize("dtype", TYPES)
def test_any_type_gives_the_same(dtype):
    vertices, _ = box([1, 2, 3], [4, 9, 5])
    assert voxelize((vertices.astype(dtype), FACES.astype(dtype)), 9) == voxelize((vertices, FACES), 9)
    assert voxelize(vertices.astype(dtype), 9) == voxelize(vertices, 9)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("types", [("f8", "i8", "u1"), ("f4", "i4", "i8")])
def test_any_layout_gives_the_same(layout, types):
    arrays = [box([1, 2, 3], [4, 9, 5])[0], FACES, CORNERS * 255]
    vertices, faces, colors = (
        layout(values.astype(dtype)) for values, dtype in zip(arrays, types, strict=True)
    )
    assert voxelize((vertices, faces), 9, colors=colors) == voxelize(arrays[:2], 9, colors=CORNERS)
    assert voxelize(vertices, 9, colors=colors) == voxelize(arrays[0], 9, colors=CORNERS)


def test_buffers_and_objects_with_an_array_method_serve():
    class Tensor:
        def __array__(self, dtype=None, copy=None):
            return CORNERS

    faces = memoryview(array.array("i", FACES.flatten())).cast("B").cast("i", (12, 3))
    assert voxelize((Tensor(), faces), 4) == voxelize(CUBE, 4)


def test_arrays_that_c_can_read_are_not_copied():
    points = np.random.default_rng(1).random((300_000, 4), np.float32)[:, :3]
    faces = (np.arange(900_000, dtype=np.int32) % 3).reshape(-1, 3)
    tracemalloc.start()
    try:
        voxelize(points, 8), voxelize((points, faces), 2)
        assert tracemalloc.get_traced_memory()[1] < 300_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "colors",
    [
        [10, 128, 250],
        np.array([10, 128, 250]) / 255,
        np.uint16([10, 128, 250]) * 257,
        np.uint16([10, 128, 250]),
    ],
)
def test_colours_are_srgb_in_any_type(colors):
    for source in (CUBE, CORNERS):
        assert (voxelize(source, 4, colors=colors).colors == [10, 128, 250]).all()
        assert (voxelize(source, 4, colors=np.tile(colors, (8, 1))).colors == [10, 128, 250]).all()


def test_colours_of_faces_and_of_corners():
    sides = np.array([RED, GREEN, BLUE, WHITE, GREY, [0, 0, 0]])
    by_face = voxelize(CUBE, 5, colors=sides.repeat(2, axis=0))
    middles = [[0, 2, 2], [4, 2, 2], [2, 0, 2], [2, 4, 2], [2, 2, 0], [2, 2, 4]]
    assert (by_face.lookup(middles, "color") == sides).all()
    assert voxelize(CUBE, 5, colors=CORNERS[FACES]) == voxelize(CUBE, 5, colors=CORNERS)


def test_alpha_makes_voxels_translucent_unless_opaque():
    assert set(voxelize(CUBE, 4, colors=[255, 0, 0, 102])["alpha"]) == {102}
    assert set(voxelize(CUBE, 4, colors=[255, 0, 0, 102], opaque=True)["alpha"]) == {255}


@pytest.mark.parametrize(
    "image",
    [
        IMAGE,
        IMAGE / 255,
        np.asfortranarray(IMAGE),
        Image.fromarray(IMAGE),
        Image.fromarray(IMAGE).convert("P"),
    ],
)
def test_uvs_start_at_the_bottom_left(image):
    for uvs in (SQUARE[0][:, :2], SQUARE[0][SQUARE[1], :2]):
        volume = voxelize(SQUARE, 8, uvs=uvs, image=image)
        assert volume.lookup([[1, 6, 0], [6, 6, 0], [1, 1, 0], [6, 1, 0]], "color").tolist() == [
            RED,
            GREEN,
            BLUE,
            WHITE,
        ]


def test_where_an_image_is_transparent_there_is_no_voxel():
    image = np.dstack([IMAGE, IMAGE[..., 0]])  # only red and white are left
    assert voxelize(SQUARE, 8, uvs=SQUARE[0][:, :2], image=image).lookup([[1, 6, 0], [6, 6, 0]]).tolist() == [
        True,
        False,
    ]
    assert len(voxelize(SQUARE, 8, uvs=SQUARE[0][:, :2], image=image, opaque=True)) == 64


def test_normals_are_taken():
    for source in (SQUARE, SQUARE[0]):
        volume = voxelize(source, 4, normals=[3, 0, 4], channels="normal")
        assert np.allclose(volume["normal"], [0.6, 0, 0.8], atol=0.01)


def test_ids_of_faces_label_a_solid_by_the_nearest():
    sides = np.array([7, 4_000_000_000, 3, 4, 5, 6])
    volume = voxelize(CUBE, 16, ids=sides.repeat(2), solid=True)
    assert volume.dense().all()
    assert volume.lookup([[0, 8, 8], [2, 8, 8], [13, 8, 8], [8, 2, 8]], "id").tolist() == [7, 7, sides[1], 3]


def test_ids_of_vertices_and_of_points_and_none():
    vertices = np.vstack([CORNERS, CORNERS + np.array([2, 0, 0])])
    two = vertices, np.vstack([FACES, FACES + 8])
    for source in (two, vertices):
        for first in (5, 0):
            volume = voxelize(source, voxel_size=0.5, ids=np.repeat([first, 9], 8))
            assert (volume["id"] == np.where(volume.coords[:, 0] < 3, first, 9)).all()


def test_ids_do_not_move_a_cell_of_a_mesh_far_from_the_origin():
    random = np.random.default_rng(2)
    mesh = random.random((200, 3)) + 4e6, random.integers(0, 200, (300, 3))
    plain, labelled = voxelize(mesh, 100), voxelize(mesh, 100, ids=random.integers(1, 30, 300))
    assert np.array_equal(plain.coords, labelled.coords)


def test_points_fill_their_cells():
    points = np.random.default_rng(3).normal(size=(5000, 3))
    volume = voxelize(points, voxel_size=0.25)
    assert len(volume) == len(np.unique(np.floor(points / 0.25), axis=0))
    assert volume.contains(points).all()
    assert len(voxelize([[0, 0, 0], [1, 1, 1]], 4)) == 2


def test_what_is_not_finite_is_left_out_with_a_warning():
    with pytest.warns(voxelizer.VoxelizerWarning, match="finite"):
        volume = voxelize((np.vstack([CORNERS, [np.nan] * 3]), np.vstack([FACES, [0, 1, 8]])), 4)
    assert volume == voxelize(CUBE, 4)


def test_units_apply_to_arrays():
    volume = voxelize(box([0, 0, 0], [100, 200, 100]), voxel_size="5cm", units="mm")
    assert (volume.size, volume.voxel_size, volume.metres_per_unit) == ((2, 4, 2), 50, 0.001)
    with pytest.raises(ArgumentError, match="name that with units"):
        voxelize(CUBE, voxel_size="5cm")


@pytest.mark.parametrize(
    ("source", "keywords", "error", "words"),
    [
        (None, {}, TypeError, "must be a path"),
        ({"a": 1}, {}, TypeError, "must be a path"),
        ((CORNERS + 0j, FACES), {}, TypeError, "complex"),
        ((CORNERS, "faces"), {}, TypeError, "faces"),
        ((CORNERS[:, :2], FACES), {}, ArgumentError, r"\(N, 3\), not \(8, 2\)"),
        ((CORNERS.T, FACES), {}, ArgumentError, r"not \(3, 8\)"),
        ((CORNERS, np.zeros((6, 4), int)), {}, ArgumentError, r"faces .* not \(6, 4\)"),
        ((CORNERS, FACES + 1), {}, ArgumentError, "from 0 to 7, but one is 8"),
        ((CORNERS, FACES - 1), {}, ArgumentError, "one is -1"),
        ((CORNERS, FACES + 2**32), {}, ArgumentError, "one is 4294967303"),
        ((CORNERS, FACES / 2), {}, ArgumentError, "whole"),
        ((CORNERS, FACES * np.nan), {}, ArgumentError, "nan"),
        ((CORNERS, []), {}, voxelizer.EmptyError, "triangle"),
        ((CORNERS * 0, FACES), {}, voxelizer.EmptyError, "triangle"),
        (np.zeros((0, 3)), {}, voxelizer.EmptyError, "no point"),
        (CUBE, {"colors": CORNERS[:5]}, ArgumentError, r"8 vertices, of 12 faces.*\(5, 3\)"),
        (CUBE, {"colors": CORNERS * 255}, ArgumentError, "divide them by 255"),
        (CUBE, {"colors": [0, 0, 256]}, ArgumentError, "256"),
        (CUBE, {"colors": [0, 0, np.nan]}, ArgumentError, "nan"),
        (CUBE, {"colors": "mean"}, TypeError, "color='mean'"),
        (CUBE, {"image": IMAGE}, ArgumentError, "needs uvs"),
        (CUBE, {"uvs": CORNERS[:, :2]}, ArgumentError, "need an image"),
        (CUBE, {"uvs": CORNERS[:, :2], "image": IMAGE.T}, ArgumentError, "shape"),
        (CUBE, {"ids": [1, 2]}, ArgumentError, "12 faces"),
        (CUBE, {"ids": -1}, ArgumentError, "-1"),
        (CUBE, {"animation": "Run"}, ArgumentError, "for a model's file"),
        (CORNERS, {"image": IMAGE}, ArgumentError, "for a mesh"),
        ("cube.obj", {"colors": RED}, ArgumentError, "not with a file"),
    ],
)
def test_wrong_arrays_raise(source, keywords, error, words):
    with pytest.raises(error, match=words):
        voxelize(source, 4, **keywords)
