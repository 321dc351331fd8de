"""Saving, loading, pickling and batches."""

import copy
import json
import os
import pickle
from pathlib import Path

import numpy as np
import pytest

import voxelizer
from support import COLLADA, CUBE, LIGHTHOUSE, RED, ROOT, box, box_distances, command, write, write_obj
from voxelizer import ArgumentError, Volume, voxelize

READ = [".svo", ".svoz", ".vox", ".binvox", ".npy", ".npz", ".nrrd"]


def test_every_format_is_the_commands():
    formats = [line.split()[0] for line in command("--help").splitlines() if line.startswith("  .")]
    assert set(READ) < set(formats)
    volume = voxelize(LIGHTHOUSE, 20)
    for format in formats:
        command(LIGHTHOUSE, 20, f"theirs{format}")
        volume.save(Path(f"ours{format}"))
        assert (
            Path(f"ours{format}").read_bytes()
            == Path(f"theirs{format}").read_bytes()
            == volume.to_bytes(format)
        )
        if format in READ:
            assert np.array_equal(voxelizer.load(f"ours{format}").coords, volume.coords)
        else:
            with pytest.raises(voxelizer.Error, match="read"):
                voxelizer.load(f"ours{format}")


@pytest.mark.parametrize("format", READ)
@pytest.mark.filterwarnings("ignore::voxelizer.VoxelizerWarning")
def test_damaged_files_raise_or_load(format):
    data = voxelize(LIGHTHOUSE, 6).to_bytes(format)
    random = np.random.default_rng(1)
    for length in random.integers(0, len(data) - 1, 40):
        with pytest.raises(voxelizer.DataError):
            Volume.from_bytes(data[:length], format)
    for place in random.integers(0, len(data), 100):
        try:
            volume = Volume.from_bytes(data[:place] + bytes([data[place] ^ 0x91]) + data[place + 1 :], format)
        except (voxelizer.DataError, voxelizer.LimitError):
            continue
        assert len(volume) > 10**7 or volume.lookup(volume.coords).all()


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.glb", LIGHTHOUSE.read_bytes()[:5000]), ("a.dae", COLLADA[:400]), ("a.obj", "v 0 0 0\nf 1 2 3\n")],
    ids=["glb", "dae", "obj"],
)
def test_damaged_models_raise(name, content):
    with pytest.raises(voxelizer.DataError, match=name):
        voxelize(write(name, content), 8)


def test_files_that_cannot_be_opened_raise():
    for call in (
        lambda: voxelize("no.obj", 4),
        lambda: voxelizer.Scene("no.obj"),
        lambda: voxelizer.load("no.svoz"),
        lambda: voxelizer.batch("no.json"),
    ):
        with pytest.raises(FileNotFoundError, match=r"no\."):
            call()
    with pytest.raises(OSError, match=r"no/a\.svoz"):
        voxelize(CUBE, 4).save("no/a.svoz")
    with pytest.raises(ArgumentError, match="null"):
        voxelize(CUBE, 4).save("a.svoz\0.txt")
    assert os.listdir() == []


def test_any_file_name_serves():
    for name in ("é ☃", os.fsdecode(b"\xff")):
        voxelize(os.fsencode(write_obj(name + ".obj")), 4).save(name + ".svoz")
        assert voxelizer.load(name + ".svoz") == voxelize(CUBE, 4)


def test_saving_spares_a_model_but_replaces_a_result():
    model = write("model.glb", LIGHTHOUSE.read_bytes())
    volume = voxelize(model, 8)
    with pytest.raises(ArgumentError, match="force=True"):
        volume.save(model)
    assert model.read_bytes() == LIGHTHOUSE.read_bytes()
    volume.save(model, force=True)
    volume.dilate().save(model)
    assert model.read_bytes() == volume.dilate().to_bytes(".glb")


def test_a_channel_that_is_left_out_gets_a_warning():
    with pytest.warns(voxelizer.VoxelizerWarning, match="normals"):
        voxelize(CUBE, 4, channels="normal").save("a.vox")
    with pytest.warns(voxelizer.VoxelizerWarning, match="left out: id, normal"):
        voxelize(CUBE, 4, channels="normal,distance", ids=3).save("a.npy")
    with pytest.raises(ArgumentError, match="holds one channel"):
        voxelize(CUBE, 4, channels="coverage,distance").save("a.npy")


def test_a_pickle_has_no_texture():
    textured = voxelize(
        CUBE, 8, channels="distance", uvs=CUBE[0][:, :2], image=np.zeros((512, 512), np.uint8)
    )
    assert len(pickle.dumps(textured)) < 20_000


@pytest.mark.parametrize(
    "make",
    [
        lambda: voxelize(
            LIGHTHOUSE, 20, ids="object", channels="normal,metallic,roughness,emission,coverage,distance"
        ),
        lambda: voxelize(CUBE, 6, ids=np.arange(12)),
        lambda: Volume.from_coords([[0, 0, 0]], ids=2, id_names=["unused", os.fsdecode(b"\xff")]),
        lambda: Volume.from_coords([], (3, 4, 5)),
        lambda: Volume.from_coords([[0, 0, 0]], distance=-1),
        lambda: voxelizer.load(ROOT / "tests/golden/cube-dag-v1.svo"),
    ],
)
def test_a_volume_pickles(make):
    volume = make()
    again = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(volume))))
    assert again == volume == copy.deepcopy(volume)
    assert (again.id_names, again.band, again.is_placed) == (volume.id_names, volume.band, volume.is_placed)
    assert again.to_bytes(".npz") == volume.to_bytes(".npz")
    if "distance" in volume:
        assert np.array_equal(again.dense("distance"), volume.dense("distance"))


def test_the_pickles_of_the_first_release_open():
    volume, scene = pickle.loads((ROOT / "tests/golden/python-v1.pickle").read_bytes())
    assert volume == scene.voxelize(12, channels="distance")
    assert (volume.colors == RED).all()
    assert set(volume["id"]) == {7}
    assert np.allclose(volume.dense("distance"), box_distances(volume, [0, 0, 0], [1, 1, 1]), atol=1e-4)


@pytest.fixture
def job():
    write_obj("models/cube.obj")
    write_obj("models/tall.obj", box([0, 0, 0], [1, 2, 1]))
    return {
        "source": Path("models"),
        "destination": "out",
        "format": "npy",
        "voxel_size": np.float32(0.25),
        "solid": True,
    }


def test_a_batch_runs_from_a_dict_or_a_file(job):
    assert voxelizer.batch(job, threads=1)["written"] == 2
    assert np.load("out/tall.npy").shape == (4, 8, 4)
    assert sorted(os.listdir()) == ["models", "out"]
    assert voxelizer.batch(job)["skipped"] == 2
    assert voxelizer.batch(job | {"bounds": np.array([[0, 0, 0], [1, 1, 1]])})["written"] == 2
    write(
        "jobs/job.json",
        json.dumps({"source": "../models", "destination": "out", "format": "npz", "height": 4}),
    )
    assert voxelizer.batch("jobs/job.json").keys() == json.loads(
        command("batch", "jobs/job.json", "--json")
    ).keys() - {"warnings"}
    assert len(voxelizer.load("jobs/out/cube.npz")) == 56


def test_shards_add_up(job):
    assert voxelizer.batch(job, shard=(0, 2))["written"] == 1
    with pytest.raises(voxelizer.BatchError, match="not all there"):
        voxelizer.batch(job, finish=True)
    assert voxelizer.batch(job, shard=(1, 2))["written"] == 1
    assert voxelizer.batch(job, finish=True)["written"] == 2
    for shard in ((2, 2), (0, 1, 2)):
        with pytest.raises(ArgumentError, match="shard"):
            voxelizer.batch(job, shard=shard)


def test_a_failed_source_raises_after_the_others_are_done(job):
    write("models/broken.obj", "f 1 2 3\n")
    with pytest.raises(voxelizer.BatchError, match=r"broken\.obj") as caught:
        voxelizer.batch(job)
    statistics = pickle.loads(pickle.dumps(caught.value)).statistics
    assert (statistics["written"], statistics["failed"]) == (2, 1)
    with pytest.raises(voxelizer.DataError, match='"soild"; the nearest valid one is "solid"'):
        voxelizer.batch(job | {"soild": True})


def test_one_dict_does_not_replace_anothers_result_from_another_model(job):
    voxelizer.batch(job)
    write_obj("others/cube.obj", box([0, 0, 0], [2, 2, 2]))
    with pytest.raises(voxelizer.BatchError, match=r"cube\.npy"):
        voxelizer.batch(job | {"source": "others"})
    assert np.load("out/cube.npy").shape == (4, 4, 4)
