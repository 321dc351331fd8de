"""A volume's arrays, operations, queries and picture."""

import gc
import io

import numpy as np
import pytest
from PIL import Image

import voxelizer
from support import BLUE, CUBE, GREY, LIGHTHOUSE, RED, box, box_distances, command
from voxelizer import ArgumentError, Volume, voxelize

ARRAYS = {
    "color": "colors",
    "alpha": "alpha",
    "id": "ids",
    "normal": "normals",
    "metallic": "metallic",
    "roughness": "roughness",
    "emission": "emission",
    "coverage": "coverage",
    "distance": "distance",
}


@pytest.fixture(scope="module")
def rich():
    return voxelize(LIGHTHOUSE, 70, ids="material", channels=[*ARRAYS][3:], band=2)


def test_sparse_arrays_are_those_of_a_npz(rich):
    stored = {"alpha": np.full(len(rich), 255, np.uint8), **np.load(io.BytesIO(rich.to_bytes("npz")))}
    assert rich.channels == tuple(ARRAYS)
    for ours, name in [(rich.coords, "coords"), *((rich[channel], name) for channel, name in ARRAYS.items())]:
        assert ours.dtype == stored[name].dtype
        assert np.array_equal(ours, stored[name]), name
    assert list(rich.id_names.values()) == stored["id_names"].tolist()
    assert (rich.size, rich.voxel_size, rich.band) == (tuple(stored["size"]), stored["voxel_size"], 2)
    assert np.array_equal(rich.origin, stored["origin"])


@pytest.mark.parametrize("channel", ARRAYS)
def test_dense_arrays_and_look_ups_agree_with_sparse_ones(rich, channel, monkeypatch):
    monkeypatch.setattr(voxelizer._reading, "_CELLS_AT_ONCE", 10_000)
    filled, dense = rich.dense(), rich.dense(channel)
    assert filled.shape == rich.size
    assert filled.sum() == len(rich)
    assert np.array_equal(dense[tuple(rich.coords.T)], rich[channel])
    assert np.array_equal(rich.crop((0, 0, 0, *rich.size))[channel], rich[channel])
    assert np.array_equal(rich.lookup(rich.coords, channel), rich[channel])
    assert channel == "distance" or not dense[~filled].any()


def test_arrays_outlive_their_volume_and_are_kept_read_only():
    volume = voxelize(CUBE, 40, channels="distance", band=2)
    arrays = [volume.coords, volume["distance"], volume.dense(), volume.dense("distance")]
    assert volume.coords is arrays[0]
    assert [array.flags.writeable for array in arrays] == [False, False, True, True]
    copies = [array.copy() for array in arrays]
    del volume
    gc.collect()
    voxelize(LIGHTHOUSE, 44, channels="distance", band=2).dense("distance")
    assert all(map(np.array_equal, arrays, copies))


def test_a_dense_distance_is_clamped_only_by_a_given_band():
    vertices, faces = box([0, 0, 0], [1, 2, 3])
    volume, banded = (voxelize((vertices, faces), 60, channels=["distance"], band=band) for band in (None, 3))
    truth = box_distances(volume, [0, 0, 0], [1, 2, 3])
    vertices[:] = 0
    assert np.abs(volume["distance"]).max() <= 3 * volume.voxel_size
    assert np.abs(volume.dense("distance") - truth).max() < 0.01 * volume.voxel_size
    assert np.array_equal(np.load(io.BytesIO(volume.to_bytes(".npy"))), volume.dense("distance"))
    assert np.abs(banded.dense("distance") - truth.clip(-0.1, 0.1)).max() < 0.01 * volume.voxel_size


def test_a_dense_distance_is_the_commands():
    command(LIGHTHOUSE, 32, "a.npy", "--with", "distance", "--rotate", "0,30,0", "--up", "z")
    volume = voxelize(
        LIGHTHOUSE, 32, channels=["distance", "normal"], rotate=(0, 30, 0), up="z", ids="object"
    )
    assert np.array_equal(volume.dense("distance"), np.load("a.npy"))


def test_a_grid_that_lies_wholly_inside_keeps_its_sign():
    field = voxelize(CUBE, 42, channels="distance", band=3)
    distances = field.dense("distance")
    for corner in np.ndindex(3, 3, 3):
        low = np.multiply(corner, 16)
        part = distances[tuple(slice(first, first + 16) for first in low)]
        assert np.array_equal(field.crop([low, low + 16]).dense("distance"), part)
    deep = voxelize(CUBE, 8, bounds=[[0.4] * 3, [0.6] * 3], channels="distance", band=3)
    again = [Volume.from_bytes(deep.to_bytes(format), format) for format in (".svoz", ".npz", ".nrrd")]
    again += [
        Volume.from_dense(distance=deep.dense("distance"), band=3, voxel_size=deep.voxel_size),
        deep & deep,
    ]
    for volume in (deep, *again):
        assert np.allclose(volume.dense("distance"), -0.075)
    vast = voxelize(CUBE, 60001, bounds=[[0.4] * 3, [0.6] * 3], channels="distance", rotate=(0, 10, 0))
    assert vast["distance"].tolist() == pytest.approx([-3 * vast.voxel_size])
    assert ((deep - deep).dense("distance") > 0).all()


@pytest.mark.parametrize("band", [0.5, 1, 1.5, 2])
@pytest.mark.parametrize("half_side", [4, 4.5])
def test_a_dense_distance_keeps_its_signs_in_any_band(band, half_side):
    distances = np.abs(np.indices((15, 15, 15)) - 7).max(axis=0) - float(half_side)
    volume = Volume.from_dense(distance=distances, band=band, voxel_size=1)
    assert np.array_equal(volume.dense("distance") < 0, distances < 0)


def test_points_on_a_voxels_faces_lie_in_it():
    vertices, faces = box([0.1, 0.2, 0.3], [0.7, 0.8, 0.9])
    points = np.random.default_rng(4).random((2000, 3))
    for source, own in [((vertices, faces), vertices), (points, points)]:
        for keywords in ({}, {"pad": 1}, {"cube": True}):
            volume = voxelize(source, 32, **keywords)
            assert volume.dense()[tuple(volume.coords_at(own).T)].all()
    one = Volume.from_coords([[0, 0, 0]], 2)
    assert one.coords_at([[1, 1, 1], [1.01, 1, 1], [2, 2, 2], [-0.01, 0, 0]]).tolist() == [
        [0, 0, 0],
        [1, 1, 1],
        [1, 1, 1],
        [-1, 0, 0],
    ]


def test_placement():
    volume = voxelize(box([1, 2, 3], [2, 4, 4]), 4, solid=True)
    assert volume.bounds.tolist() == [[1, 2, 3], [2, 4, 4]]
    assert volume.centers[0].tolist() == (volume.transform @ [0, 0, 0, 1])[:3].tolist() == [1.25, 2.25, 3.25]
    assert np.array_equal(volume.coords_at(volume.centers), volume.coords)
    assert (volume.is_placed, volume.metres_per_unit, volume.band, volume.id_names) == (True, None, None, {})
    unplaced = Volume.from_bytes(volume.to_bytes(".svo"), ".svo")
    assert (unplaced.is_placed, unplaced.voxel_size, unplaced.origin.tolist()) == (False, 1, [0, 0, 0])


def test_a_missing_channel_says_how_to_get_it():
    volume = voxelize(CUBE, 2)
    assert "color" in volume
    assert "normal" not in volume
    with pytest.raises(KeyError, match=r"channels=\['normal'\]"):
        volume["normal"]
    with pytest.raises(voxelizer.MissingChannelError, match=r"only color, alpha$"):
        volume.dense("depth")


@pytest.mark.parametrize("seed", range(3))
def test_booleans_are_numpys(seed):
    a, b = np.random.default_rng(seed).random((2, 9, 70, 5)) < 0.5
    one, other = Volume.from_dense(a, colors=RED), Volume.from_dense(b, colors=BLUE)
    assert np.array_equal(one | other, a | b)
    assert np.array_equal(one & other, a & b)
    assert np.array_equal(one - other, a & ~b)
    assert ((one | other).dense("color")[a] == RED).all()


def test_booleans_follow_the_placement():
    a, b = (voxelize(box([x, 0, 0], [x + 2, 1, 1]), voxel_size=0.5, solid=True) for x in (0, 1))
    assert [len(volume) for volume in (a | b, a & b, a - b, a - a)] == [24, 8, 8, 0]
    with pytest.raises(voxelizer.DataError, match="voxel size"):
        a | voxelize(CUBE, 3)
    with pytest.raises(TypeError):
        a | 1


def test_an_empty_volume_works():
    empty = voxelize(CUBE, 4, bounds=[5, 5, 5, 6, 6, 6])
    assert (len(empty), empty.coords.shape, empty.colors.shape) == (0, (0, 3), (0, 3))
    assert not (empty.dense().any() or empty.raycast([0, 0, 0], [1, 1, 1]).hit or empty.render(8).any())
    assert len(empty.dilate().fill()) == len(Volume.from_coords([])) == 0


def test_from_coords_takes_all_that_a_volume_gives(rich):
    order = np.random.default_rng(1).permutation(len(rich))
    values = {name: rich[channel][order] for channel, name in ARRAYS.items() if channel != "normal"}
    again = Volume.from_coords(
        rich.coords[order],
        rich.size,
        origin=rich.origin,
        voxel_size=rich.voxel_size,
        band=2,
        metres_per_unit=1,
        id_names=rich.id_names,
        normals=rich["normal"][order],
        **values,
    )
    assert all(np.array_equal(again[channel], rich[channel]) for channel in ARRAYS if channel != "normal")
    assert np.allclose(again["normal"], rich["normal"], atol=0.01)
    assert (again.id_names, again.band, again.bounds.tolist()) == (rich.id_names, 2, rich.bounds.tolist())
    repeated = Volume.from_coords([[1, 2, 3], [1, 2, 3]], colors=[RED, BLUE])
    assert (repeated.size, repeated.colors.tolist()) == ((2, 3, 4), [BLUE])


def test_from_dense_takes_occupancy_labels_colours_and_fields():
    labels = np.random.default_rng(2).integers(0, 3, (5, 6, 7))
    for occupancy in (labels > 0, (labels > 0) * 1.0, np.asfortranarray(labels > 0).astype(np.uint8)):
        volume = Volume.from_dense(occupancy)
        assert np.array_equal(volume.dense(), labels > 0)
        assert volume.channels == ("color", "alpha")
        assert (volume.colors == GREY).all()
    assert np.array_equal(Volume.from_dense(labels).dense("id"), labels)
    assert Volume.from_dense(ids=labels, id_names=["a", "b"]).id_names == {1: "a", 2: "b"}
    colours = np.array([[0, 0, 0], RED, BLUE])[labels]
    assert np.array_equal(Volume.from_dense(colours).dense("color"), colours)
    assert np.array_equal(Volume.from_dense(coverage=labels / 2).dense("coverage"), labels / 2)
    field = voxelize(CUBE, 12, channels="distance", band=2)
    distances = field.dense("distance")
    assert np.array_equal(Volume.from_dense(distance=distances).dense("distance"), distances)
    banded = Volume.from_dense(distance=distances, band=2, voxel_size=field.voxel_size)
    assert np.array_equal(banded.coords, field.coords)


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: Volume.from_coords([[0, 0, -1]]), ArgumentError, "-1"),
        (lambda: Volume.from_coords([[0, 0, 2**32]]), ArgumentError, "65535"),
        (lambda: Volume.from_coords([[0, 0, 0.5]]), ArgumentError, "whole"),
        (lambda: Volume.from_coords([[0, 0, 4]], 4), ArgumentError, "outside the grid"),
        (lambda: Volume.from_coords([[0, 0, 0]], 2**32 + 1), voxelizer.LimitError, "65,536"),
        (
            lambda: Volume.from_coords([[0, 0, 0]], colors=[RED, RED]),
            ArgumentError,
            r"\(1, 3\), not \(2, 3\)",
        ),
        (lambda: Volume.from_coords([[0, 0, 0]], voxel_size=0), ArgumentError, "positive"),
        (lambda: Volume.from_coords([[0, 0, 0]], distance=np.nan), ArgumentError, "finite"),
        (lambda: Volume.from_coords([[0, 0, 0]], id_names=["a"]), ArgumentError, "needs ids"),
        (lambda: Volume.from_coords([[0, 0, 0]], ids=1, id_names="wall"), TypeError, "id_names"),
        (lambda: Volume.from_coords([[0, 0, 0]], colors=RED, colours=RED), TypeError, "two spellings"),
        (lambda: voxelize(CUBE, 4).raycast([0, 0, 0], [1, 0, 0], [1, 2]), ArgumentError, "max_distance"),
        (lambda: Volume.from_coords([[0, 0, 0]], depth=1), TypeError, "'depth'"),
        (lambda: Volume.from_dense(np.ones((2, 2))), ArgumentError, "shape"),
        (lambda: Volume.from_dense(np.ones((2, 0, 2))), ArgumentError, "no cells"),
        (lambda: Volume.from_dense(np.full((2, 2, 2), -0.5)), ArgumentError, "distance=array"),
        (lambda: Volume.from_dense(), TypeError, "needs an array"),
        (lambda: Volume(np.ones((2, 2, 2))), TypeError, "from_dense"),
        (lambda: voxelize(CUBE, 4).crop([2, 0, 0, 1, 1, 1]), ArgumentError, "each start below its end"),
        (lambda: voxelize(CUBE, 4).dilate(-1), ArgumentError, "from 1 to 1024"),
        (lambda: voxelize(CUBE, 4).lookup([0.5, 0, 0]), ArgumentError, "coords_at"),
        (lambda: voxelize(CUBE, 4).lookup([0, 0]), ArgumentError, "x, y and z"),
        (lambda: voxelize(CUBE, 4).raycast([0, 0, 0], [0, 0, 0]), ArgumentError, "zero"),
        (
            lambda: voxelize(CUBE, 4).raycast(np.ones((2, 3)), np.ones((3, 3))),
            ArgumentError,
            "do not go with",
        ),
        (lambda: Volume.from_coords([], 65536).dense(), MemoryError, "allocate"),
    ],
)
def test_wrong_calls_raise(make, error, words):
    with pytest.raises(error, match=words):
        make()


def test_look_ups_outside_the_grid_are_empty():
    volume = voxelize(CUBE, 8, channels="distance")
    outside = np.array([[[-1, 0, 0], [2**32 + 3, 3, 3], [14, 3, 3]]])
    assert volume.lookup(outside).tolist() == [[False] * 3]
    assert np.isnan(volume.lookup(outside, "distance")).all()
    assert volume.lookup([3, 3, 3]).shape == ()
    assert volume.contains([[0, 0, 0], [np.nan, 0, 0], [np.inf, 0, 0], [1e300, 0, 0]]).tolist() == [
        True,
        False,
        False,
        False,
    ]


def test_rays_meet_a_box_where_the_slab_test_does():
    low, high = np.array([1, 2, 3]), np.array([3, 6, 4])
    volume = voxelize(box(low, high), 16, colors=RED)
    random = np.random.default_rng(3)
    origins, directions = (
        random.normal(size=(2, 100, 200, 3)) + np.array([[-4, 4, 3], [2, 0, 0]])[:, None, None]
    )
    hits = volume.raycast(origins, directions * 1e-200, threads=3)
    units = directions / np.linalg.norm(directions, axis=-1, keepdims=True)
    near, far = np.sort([(low - origins) / units, (high - origins) / units], axis=0)
    met = (near.max(axis=-1) < far.min(axis=-1)) & (near.max(axis=-1) > 0)
    assert 500 < met.sum() < 10_000
    assert np.array_equal(hits.hit, met)
    assert np.allclose(hits.distance, np.where(met, near.max(axis=-1), np.inf))
    assert np.array_equal(volume.coords_at(hits.position[met] - 1e-9 * hits.normal[met]), hits.coords[met])
    assert (hits.colors[met] == RED).all()
    assert (hits.coords[~met] == -1).all()
    assert np.array_equal(volume.raycast(origins, directions, 6).hit, hits.distance <= 6)
    assert volume.raycast([0, 3, 3.5], [5, 0, 0]).position.tolist() == [1, 3, 3.5]


def test_its_picture_is_upright_and_not_mirrored():
    volume = Volume.from_coords([[0, 0, 0], [1, 0, 0], [0, 1, 0]], colors=[GREY, RED, BLUE])
    picture = volume.render(20, azimuth=0, elevation=0)
    assert picture.shape == (20, 20, 4)
    assert [picture[15, 15, :3].argmax(), picture[5, 5, :3].argmax(), picture[5, 15, 3]] == [0, 2, 0]
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(volume._repr_png_()))), volume.render())
    assert repr(volume) == "<Volume of 3 voxels in 2x2x1 cells of 1, with color, alpha>"
