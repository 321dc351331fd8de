"""Meshes, clouds and scenes of trimesh."""

import numpy as np
import pytest
import trimesh
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import MultiMaterial, PBRMaterial

import voxelizer
from support import BLUE, CORNERS, CUBE, GREEN, IMAGE, LIGHTHOUSE, RED, SQUARE, write, write_obj
from voxelizer import voxelize

UVS = SQUARE[0][:, :2]


def mesh_of(arrays, **keywords):
    return trimesh.Trimesh(*arrays, process=False, **keywords)


def square_with(material):
    return mesh_of(SQUARE, visual=TextureVisuals(UVS, material))


def test_colours_of_vertices_faces_and_points():
    by_face = np.array([RED, GREEN, BLUE]).repeat(4, axis=0)
    assert voxelize(mesh_of(CUBE), 6) == voxelize(CUBE, 6)
    assert voxelize(mesh_of(CUBE, vertex_colors=CORNERS), 6) == voxelize(CUBE, 6, colors=CORNERS)
    assert voxelize(mesh_of(CUBE, face_colors=by_face), 6) == voxelize(CUBE, 6, colors=by_face)
    assert voxelize(trimesh.PointCloud(CORNERS, CORNERS), 6) == voxelize(CORNERS, 6, colors=CORNERS)
    assert voxelize(trimesh.PointCloud(CORNERS), 6) == voxelize(CORNERS, 6)


def test_face_colours_where_there_are_as_many_faces_as_vertices():
    tetrahedron = CORNERS[[0, 1, 2, 4]], np.array([[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]])
    volume = voxelize(mesh_of(tetrahedron, face_colors=[RED, GREEN, BLUE, BLUE]), 16)
    assert volume.lookup([[0, 3, 3], [3, 0, 3]], "color").tolist() == [RED, GREEN]


def test_a_texture_is_not_darkened_by_the_default_diffuse_colour():
    mesh = mesh_of(SQUARE, visual=TextureVisuals(UVS, image=Image.fromarray(IMAGE)))
    assert voxelize(mesh, 8) == voxelize(SQUARE, 8, uvs=UVS, image=IMAGE)


def test_keywords_replace_a_meshs_own_looks():
    mesh = square_with(PBRMaterial(baseColorTexture=Image.fromarray(IMAGE)))
    assert (voxelize(mesh, 4, colors=GREEN, ids=3).colors == GREEN).all()


def test_an_obj_and_a_glb_look_as_their_files_do():
    write("a.mtl", "newmtl a\nKd 0.2 0.4 0.6\nd 0.5\n")
    write("a.obj", "mtllib a.mtl\nusemtl a\n" + write_obj("cube.obj").read_text())
    assert voxelize(trimesh.load("a.obj"), 8) == voxelize("a.obj", 8)
    channels = ["metallic", "roughness", "emission"]
    ours, theirs = (
        voxelize(source, 48, channels=channels) for source in (LIGHTHOUSE, trimesh.load(LIGHTHOUSE))
    )
    assert np.array_equal(ours.coords, theirs.coords)
    for name in ours.channels:
        assert np.abs(ours[name].astype(int) - theirs[name]).mean() < 0.5


@pytest.mark.parametrize("mode", ["OPAQUE", "MASK", "BLEND"])
def test_a_pbr_material_is_taken_as_in_gltf(mode):
    image = Image.fromarray(np.dstack([IMAGE, IMAGE[..., 0] // 2 + 60]))
    mesh = square_with(
        PBRMaterial(
            baseColorTexture=image,
            baseColorFactor=[255, 128, 64, 255],
            alphaMode=mode,
            metallicFactor=0.5,
            metallicRoughnessTexture=Image.fromarray(IMAGE),
            emissiveTexture=Image.fromarray(IMAGE),
            emissiveFactor=[0.5, 0.25, 1],
        )
    )
    mesh.export("a.glb")
    ours, theirs = (voxelize(source, 8, channels="metallic,roughness,emission") for source in (mesh, "a.glb"))
    assert (len(ours) < 64) == (mode == "MASK")
    assert np.array_equal(ours.coords, theirs.coords)
    for name in ours.channels:
        assert np.abs(ours[name].astype(int) - theirs[name]).max() <= 2, name


def test_faces_keep_their_own_materials():
    materials = MultiMaterial(
        [PBRMaterial(name, baseColorFactor=colour) for name, colour in [("red", RED), ("blue", BLUE)]]
    )
    volume = voxelize(
        mesh_of(SQUARE, visual=TextureVisuals(UVS, materials, face_materials=[1, 0])), 8, ids="material"
    )
    assert volume.lookup([[6, 1, 0], [1, 6, 0]], "color").tolist() == [BLUE, RED]
    assert [volume.id_names[id] for id in volume.lookup([[6, 1, 0], [1, 6, 0]], "id")] == ["blue", "red"]


@pytest.fixture
def scene():
    made = trimesh.Scene()
    made.add_geometry(mesh_of(CUBE), node_name="left", geom_name="cube")
    made.add_geometry(trimesh.load_path([[0, 0, 0], [9, 9, 9]]), node_name="line")
    made.graph.update("group", matrix=trimesh.transformations.translation_matrix([2, 0, 0]))
    made.graph.update("right", "group", matrix=np.diag([2.0, 1, 1, 1]), geometry="cube")
    return made


def test_a_scene_places_its_instances_and_names_their_ids(scene):
    assert voxelize(scene, 1, solid=True).coords[:, 0].tolist() == [0, 2, 3]
    volume = voxelize(scene, 1, ids="object", solid=True)
    assert [volume.id_names[id] for id in volume["id"]] == ["left", "right", "right"]
    volume.save("a.npz")
    assert sorted(np.load("a.npz")["id_names"]) == ["left", "right"]


def test_skip_and_only_cover_a_nodes_children(scene):
    assert voxelize(scene, 2, skip="gr*") == voxelize(CUBE, 2)
    assert voxelize(scene, 2, only=["group"]).bounds.tolist() == [[2, 0, 0], [4, 1, 1]]
    with pytest.warns(voxelizer.VoxelizerWarning, match="'middle' matches no"):
        voxelize(scene, 2, skip="middle")
    with pytest.raises(voxelizer.EmptyError):
        voxelize(scene, 2, skip="*")


def test_a_scenes_points_are_placed_and_kept_apart_from_its_meshes(scene):
    scene.add_geometry(trimesh.PointCloud(CORNERS), "cloud", transform=np.diag([3.0, 1, 1, 1]))
    assert voxelize(scene, 2, only="cloud") == voxelize(CORNERS * [3, 1, 1], 2)
    with pytest.raises(voxelizer.ArgumentError, match="cannot share a grid"):
        voxelize(scene, 2)


def test_its_unit_is_kept():
    mesh = mesh_of(CUBE)
    mesh.units = "inches"
    assert voxelize(mesh, 2).metres_per_unit == pytest.approx(0.0254)
    assert voxelize(mesh, 2, units="m").metres_per_unit == 1


@pytest.mark.parametrize("source", [trimesh.Trimesh(), trimesh.Scene()])
def test_an_empty_one_raises(source):
    with pytest.raises(voxelizer.EmptyError):
        voxelize(source, 4)
