"""The FBX reader: its syntax, hierarchy, polygons and materials. test_fbx_poses.py has what moves."""
import base64
import math
import struct

from fbx import SQUARE, Array, Scene, layer, moved_by, record
from harness import BLUE, GREEN, GREY, QUARTERS, RED, UPRIGHT, WHITE, CommandTest, png
from samples_fbx import L_SHAPE, samples, still


class FbxTest(CommandTest):
    def saved(self, scene):
        return self.write("a.fbx", scene.binary())

    def box_bounds(self, values, parent_values=None, **settings):
        """Returns the bounds of a box of 1 x 2 x 4 whose node has these properties."""
        scene = Scene(**settings)
        scene.box("box", values, parent_values and scene.model("parent", parent_values), (1, 2, 4))
        return self.bounds(self.saved(scene))

    def shown(self, scene):
        return [each["name"]
                for each in self.report("info", self.saved(scene))["objects"] if each["triangles"]]


class Syntax(FbxTest):
    def test_every_form_and_version_gives_the_same_voxels(self):
        wanted = self.cells(self.write("a.fbx", still(7400).text()), 8, channels=4)
        self.assertGreater(len(set(wanted.values())), 2)
        text = still(7400).text()
        forms = [still(7400).binary(), still(7700).binary(), still(7500).binary(">"), text.encode("utf-16"),
                 "\ufeff" + text.replace("\n", " ; a } comment\r\n")]
        for number, form in enumerate(forms):
            with self.subTest(number):
                self.assertEqual(self.cells(self.write("b.fbx", form), 8, channels=4), wanted)

    def test_it_is_known_by_its_signature(self):
        for form in (still(7400).text(), still(7400).binary()):
            self.assertEqual(self.report("info", self.write("download", form))["triangles"], 16)

    def test_names_and_parents_are_the_files_own(self):
        for version in (6100, 7400):
            scene = Scene(version)
            scene.box('a::"b"', {"RotationPivot": (1, 0, 0)}, scene.model("group"))
            for form in (scene.text(), scene.binary()):
                objects = self.report("info", self.write("a.fbx", form))["objects"]
                self.assertEqual([(each["name"], each["parent"]) for each in objects],
                                 [("RootNode", None), ("group", 0), ('a::"b"', 1)])

    def test_other_versions_are_refused_with_the_way_out(self):
        self.assert_unreadable("a.fbx", Scene(5800).text(), "FBX 5.8.*convert it")
        self.assert_unreadable("a.fbx", Scene(3000).binary(), "FBX 3.0.*convert it")
        self.assert_unreadable("a.fbx", Scene(8000).binary(), "FBX 8.0.*export it")

    def test_a_file_that_is_cut_short_is_refused(self):
        for name, content in samples().items():
            self.report("info", self.write("a.fbx", content))
            for length in (30, len(content) // 2, len(content) - 1):
                with self.subTest(name=name, length=length):
                    self.assert_unreadable("a.fbx", content[:length], "cut short")
        opening = "".join(still(6100).text().partition("Connections:")[:2])
        self.assert_unreadable("a.fbx", opening, "cut short")

    def test_damage_is_named(self):
        scene = Scene()
        scene.mesh("wall", SQUARE, [(0, 1, 4)])
        self.assert_unreadable("a.fbx", scene.text(), "out of range in object 'wall'")
        self.assert_unreadable("a.fbx", scene.text().replace("*12", "*15"), r"Vertices at line \d+")
        self.assert_unreadable("a.fbx", scene.text().replace("Objects:", "Objects"), r"line \d+")
        huge = scene.binary().replace(b"d" + struct.pack("<2I", 12, 1), b"d" + struct.pack("<2I", 1 << 30, 1))
        self.assert_unreadable("a.fbx", huge, r"Vertices at byte \d+")
        self.assert_unreadable("a.fbx", scene.binary().replace(b"\0", b" "), "zeros have been replaced")

    def test_loops_and_deep_nesting_are_refused(self):
        scene = Scene()
        first = scene.model("first")
        scene.connect(first, scene.box("second", parent=first)[0])
        self.assert_unreadable("a.fbx", scene.text(), "'first' form a loop")
        scene, parent = Scene(), None
        for _ in range(1024):
            parent = scene.model("link", parent=parent)
        self.assert_unreadable("a.fbx", scene.binary(), "1,024 deep")
        self.assert_unreadable("a.fbx", "; FBX 7.4.0\n" + "A: {" * 65, "64 deep")

    def test_a_deformer_that_is_used_over_and_over_is_refused(self):
        skinned, shaped = Scene(), Scene()
        skin = skinned.add("Deformer", "skin", "Skin", target=skinned.box("box")[1])
        arrays = [record("Indexes", Array("i", [0] * 100000)), record("Weights", Array("d", [1] * 100000)),
                  record("Transform", moved_by(0, 0, 0))]
        cluster = skinned.add("Deformer", "cluster", "Cluster", None, arrays)
        skinned.connect(skinned.model("bone"), cluster)
        deformer = shaped.add("Deformer", "shapes", "BlendShape", target=shaped.box("box")[1])
        channel = shaped.add("Deformer", "channel", "BlendShapeChannel")
        shape = shaped.add("Geometry", "shape", "Shape")
        for _ in range(500):
            skinned.connect(cluster, skin)
            shaped.connect(channel, deformer)
            shaped.connect(shape, channel)
        for scene in (skinned, shaped):
            self.assert_unreadable("a.fbx", scene.binary(), "over and over")

    def test_a_models_last_connection_gives_its_parent(self):
        scene = Scene()
        box, _ = scene.box("box")
        for x in (3, 5):
            scene.connect(box, scene.model("parent", {"Lcl Translation": (x, 0, 0)}))
        scene.connect(box, box)
        self.assertEqual(self.bounds(self.saved(scene)), [5, 0, 0, 6, 1, 1])


class Nodes(FbxTest):
    def test_pivots_and_offsets(self):
        turn = {"Lcl Rotation": (0, 0, 90), "RotationPivot": (1, 0, 0), "RotationOffset": (0, 0, 10)}
        self.assertEqual(self.box_bounds(turn), [-1, -1, 10, 1, 0, 14])
        scale = {"Lcl Scaling": (3, 1, 1), "ScalingPivot": (1, 0, 0), "ScalingOffset": (0, 5, 0)}
        self.assertEqual(self.box_bounds(scale), [-2, 5, 0, 1, 7, 4])
        self.assertEqual(self.box_bounds({**turn, **scale}), [-6, -3, 10, -4, 0, 14])

    def test_rotation_orders_and_pre_and_post_rotation(self):
        x_then_y, y_then_x = [0, -4, -1, 2, 0, 0], [0, 0, 0, 4, 1, 2]
        for order, box in enumerate([x_then_y, x_then_y, y_then_x, y_then_x, x_then_y, y_then_x]):
            self.assertEqual(self.box_bounds({"Lcl Rotation": (90, 90, 0), "RotationOrder": order}), box)
        self.assertEqual(self.box_bounds({"PreRotation": (0, 90, 0), "PostRotation": (-90, 0, 0)}), x_then_y)
        inactive = {"Lcl Rotation": (90, 90, 0), "RotationOrder": 5, "PreRotation": (9, 9, 9),
                    "RotationActive": 0}
        self.assertEqual(self.box_bounds(inactive), x_then_y)

    def test_inherit_types(self):
        for kind, box in enumerate([[1, 0, 0, 3, 3, 4], [-3, 0, 0, 3, 1, 4], [1, 0, 0, 3, 1, 4]]):
            child = {"InheritType": kind, "Lcl Rotation": (0, 0, 90), "Lcl Translation": (1, 0, 0)}
            self.assertEqual(self.box_bounds(child, {"Lcl Scaling": (3, 1, 1)}), box)
        self.assertEqual(self.box_bounds({"InheritType": 2}, {"Lcl Scaling": (0, 0, 0)}), [0, 0, 0, 1, 2, 4])

    def test_a_geometric_transform_moves_one_instance_and_no_child(self):
        scene = Scene()
        first, geometry = scene.box("first", {"GeometricTranslation": (-5, 0, 0)})
        for name in ("second", "third"):
            scene.connect(geometry, scene.model(name, parent=first))
        self.assertEqual(self.bounds(self.saved(scene)), [-5, 0, 0, 1, 1, 1])
        facts = self.report("info", "a.fbx")
        self.assertEqual((facts["meshes"], facts["instances"]), (2, 3))

    def test_a_template_gives_the_defaults(self):
        scene = Scene()
        scene.template("Model", {"Lcl Scaling": (2, 2, 2), "Lcl Translation": (9, 9, 9)})
        scene.box("box", {"Lcl Translation": (1, 0, 0)})
        self.assertEqual(self.bounds(self.saved(scene)), [1, 0, 0, 3, 2, 2])

    def test_axes_and_handedness(self):
        axes = {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1, "CoordAxis": 0}
        self.assertEqual(self.box_bounds({}, **axes), [0, 0, -2, 1, 4, 0])
        self.assertEqual(max(self.cells("a.fbx", 2, "--up", "y")), (0, 1, 3))
        self.assertEqual(self.box_bounds({}, **axes, CoordAxisSign=-1), [-1, 0, -2, 0, 4, 0])

    def test_up_y_undoes_the_mirroring_of_a_left_handed_file(self):
        for axes in ({}, {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1}):
            self.assertEqual(self.box_bounds({}, **axes, CoordAxis=0, CoordAxisSign=-1)[::3], [-1, 0])
            self.call("bake", "a.fbx", "a.vxb")
            for model in ("a.fbx", "a.vxb"):
                facts = self.report(model, 2, "out.svo", "--up", "y")
                self.assertEqual((facts["origin"], facts["voxel_size"]), ([0, 0, 0], 1))

    def test_map_coordinates_keep_their_digits(self):
        scene = Scene()
        scene.box("box", start=(5000000.125, 0, 0), size=(0.25, 1, 1))
        self.assertEqual(self.bounds(self.saved(scene))[::3], [5000000.125, 5000000.375])

    def test_what_is_hidden_is_left_out_with_a_note(self):
        for creator, children in (("Maya", ["own"]), ("Blender", ["child", "own"])):
            scene = Scene(creator=creator)
            hidden, _ = scene.box("hidden", {"Visibility": 0.0})
            scene.box("child", parent=hidden)
            scene.box("own", {"Visibility Inheritance": 0}, hidden)
            scene.box("held", parent=scene.box("bone", {"Show": 0})[0])
            scene.connect(scene.box("layered")[0],
                          scene.add("CollectionExclusive", "off", "DisplayLayer", {"Show": 0}))
            self.assertEqual(self.shown(scene), [*children, "held"])
        self.assertRegex(self.call("info", "a.fbx")[1], "note: .*hidden object 'hidden' and others")
        scene = Scene()
        scene.box("hidden", {"Visibility": 0.0})
        self.assert_unreadable("a.fbx", scene.text(), "all its meshes are hidden")

    def test_only_the_first_level_of_detail_counts(self):
        scene = Scene()
        group = scene.model("levels", subtype="LodGroup")
        for name in ("near", "far"):
            scene.box(name, parent=scene.model(name + " level", parent=group))
        self.assertEqual(self.shown(scene), ["near"])

    def test_nurbs_are_named(self):
        scene = Scene()
        scene.add("Geometry", "", "NurbsSurface", target=scene.model("hull"))
        self.assert_unreadable("a.fbx", scene.text(), "only NURBS.*convert them")
        scene.box("box")
        self.assertRegex(self.report("info", self.saved(scene))["warnings"][0],
                         "NURBS surface 'hull' is left out")


class Surfaces(FbxTest):
    def wall_colours(self, values, creator="a test", layers=None):
        scene = Scene(creator=creator)
        scene.material(scene.wall(layers=layers), "paint", values)
        return self.colours("a.fbx", scene.text(), channels=4)

    def test_a_concave_polygon_covers_only_itself(self):
        for first in range(6):
            scene = Scene()
            scene.mesh("floor", L_SHAPE, [[(first + corner) % 6 for corner in range(6)]])
            self.assertEqual(len(self.cells(self.saved(scene), 8)), 48)

    def test_layers_in_every_mapping_and_reference_mode(self):
        red, blue = (1, 0, 0, 1), (0, 0, 1, 0)
        points = SQUARE + [(x + 1, y, z) for x, y, z in SQUARE]
        for mapping, each in (("ByPolygonVertex", 4), ("ByVertice", 4), ("ByPolygon", 1)):
            for colours in (layer("Color", mapping, [red] * each + [blue] * each),
                            layer("Color", mapping, [blue, red], [1] * each + [0] * each)):
                scene = Scene()
                scene.mesh("wall", points, [range(4), range(4, 8)], layers=[colours])
                self.assertEqual(self.cells(self.saved(scene), 1), {(0, 0, 0): RED, (1, 0, 0): BLUE})
        self.assertEqual(self.wall_colours({}, layers=[layer("Color", "AllSame", [blue])]), {(*BLUE, 127)})

    def test_corners_that_share_a_point_keep_their_own_values(self):
        scene = Scene()
        colours = layer("Color", "ByPolygon", [(1, 0, 0, 1), (0, 0, 1, 1)])
        scene.mesh("wall", SQUARE + [(2, 0, 0), (2, 1, 0)], [range(4), (1, 4, 5, 2)], layers=[colours])
        self.assertEqual(self.cells(self.saved(scene), 1), {(0, 0, 0): RED, (1, 0, 0): BLUE})
        self.assertEqual(self.report("info", "a.fbx")["vertices"], 8)

    def test_a_large_mesh_is_the_same_on_any_number_of_threads(self):
        """Every seventh corner has a normal of its own."""
        side = 270
        points = [(x, y, x * y % 5) for y in range(side) for x in range(side)]
        quads = [(i, i + 1, i + side + 1, i + side) for i in range(side * (side - 1)) if (i + 1) % side]
        normals = [(0, i % 7 == 0, 1) for i in range(4 * len(quads))]
        scene = Scene()
        scene.mesh("hills", points, quads, layers=[layer("Normal", "ByPolygonVertex", normals)])
        self.write("a.fbx", scene.binary())
        for threads in (1, 2, 3):
            self.call("bake", "a.fbx", f"{threads}.vxb", "--threads", threads)
        baked, = {(self.folder / f"{threads}.vxb").read_bytes() for threads in (1, 2, 3)}
        vertices = {(quads[i // 4][i % 4], normal) for i, normal in enumerate(normals)}
        self.assertEqual(int.from_bytes(baked[152:160], "little"), 6 * len(vertices))

    def test_white_or_missing_vertex_colours_leave_the_materials(self):
        for colours in (layer("Color", "AllSame", [(1, 1, 1, 1)]),
                        layer("Color", "AllSame", [(0, 0, 1, 1)], [-1]),
                        layer("Color", "AllSame", [(0, 0, 1, 1)], [7])):
            self.assertEqual(self.wall_colours({"DiffuseColor": (1, 0, 0)}, layers=[colours]), {(*RED, 127)})
        self.assertRegex(self.report("info", "a.fbx")["warnings"][0], "'wall'.*out of range")

    def test_normals_are_kept_and_follow_a_geometric_transform(self):
        scene = Scene()
        scene.mesh("wall", SQUARE, [range(4)], {"GeometricScaling": (-2, 1, 1)},
                   layers=[layer("Normal", "AllSame", [(2, 0, 1)])])
        self.call("bake", self.saved(scene), "a.vxb")
        data = (self.folder / "a.vxb").read_bytes()
        vertex = struct.unpack_from("<6f", data, struct.unpack_from("<Q", data, 144)[0])
        for found, wanted in zip(vertex[3:], (-math.sqrt(0.5), 0, math.sqrt(0.5))):
            self.assertAlmostEqual(found, wanted, places=6)

    def test_each_polygon_and_each_instance_has_its_material(self):
        scene = Scene()
        points = SQUARE + [(2, 0, 0), (2, 1, 0)]
        lower, geometry = scene.mesh("lower", points, [range(4), (1, 4, 5, 2)],
                                     layers=[layer("Material", "ByPolygon", [1, 0])])
        upper = scene.model("upper", {"Lcl Translation": (0, 1, 0)})
        scene.connect(geometry, upper)
        for model, colour in ((lower, WHITE), (lower, BLUE), (upper, GREEN), (upper, RED)):
            scene.material(model, "paint", {"DiffuseColor": tuple(value / 255 for value in colour)})
        self.assertEqual(self.cells(self.saved(scene), 2), UPRIGHT)

    def test_each_shader_gives_its_base_colour(self):
        half, full = (0.4, 0, 0), (0.8, 0, 0)
        for values in ({"DiffuseColor": full, "DiffuseFactor": 0.5}, {"Diffuse": half},
                       {"Maya|baseColor": full, "Maya|base": 0.5}, {"Maya|base_color": half},
                       {"Maya|baseColor": full, "Maya|baseWeight": 0.5, "Maya|baseMetalness": 0.0},
                       {"Maya|color": full, "Maya|Kd": 0.5},
                       {"3dsMax|Parameters|base_color": (*full, 1), "3dsMax|Parameters|base_weight": 0.5},
                       {"3dsMax|Parameters|base_color": half, "3dsMax|Parameters|base_metalness": 0.0},
                       {"3dsMax|main|basecolor": half, "3dsMax|main|metalness": 0.0},
                       {"3dsMax|main|baseColor": half, "3dsMax|main|glossiness": 0.0},
                       {"3dsMax|main|baseColor": half, "3dsMax|main|alphaMode": 1}):
            with self.subTest(values):
                self.assertEqual(self.wall_colours(values), {(102, 0, 0, 127)})
        self.assertEqual(self.wall_colours({}), {(*GREY, 127)})

    def test_blenders_colours_are_linear(self):
        self.assertEqual(self.wall_colours({"DiffuseColor": (1, 0.215861, 0)}, "Blender (stable FBX IO)"),
                         {(255, 128, 0, 127)})

    def test_transparency(self):
        for values, creator, alpha in (({"Opacity": 0.25, "TransparencyFactor": 1.0}, "Maya", 32),
                                       ({"TransparentColor": (0.75,) * 3, "TransparencyFactor": 1.0}, "Maya",
                                        32),
                                       ({"TransparentColor": (0, 0, 0), "TransparencyFactor": 1.0}, "Maya",
                                        127),
                                       ({"TransparentColor": (0, 0, 0), "TransparencyFactor": 0.75},
                                        "Blender", 32),
                                       ({"Maya|baseColor": (1, 1, 1), "Maya|transmission": 0.75}, "Maya",
                                        32)):
            self.assertEqual({colour[3] for colour in self.wall_colours(values, creator)}, {alpha})


class Textures(FbxTest):
    def textured(self, values=None, to="DiffuseColor", material=None, layers=None):
        scene = Scene()
        scene.texture(scene.material(scene.wall(layers=layers), "paint", material), to, "art\\a.png", values)
        self.write("art/a.png", QUARTERS)
        return self.cells(self.saved(scene), 2)

    def test_each_shader_gives_its_colour_texture(self):
        stingray = {"Maya|base_color": (1, 0, 0), "Maya|use_color_map": 1}
        for to, material in (("DiffuseColor", {}), ("Maya|baseColor", {"Maya|baseColor": (0, 0, 0)}),
                             ("Maya|TEX_color_map", stingray),
                             ("3dsMax|Parameters|base_color_map",
                              {"3dsMax|Parameters|base_color": (0, 0, 0)})):
            self.assertEqual(self.textured(None, to, material), UPRIGHT)
        self.assertEqual(set(self.textured(None, "Maya|TEX_color_map",
                                           {**stingray, "Maya|use_color_map": 0}).values()), {RED})

    def test_arnold_in_3ds_max_can_disconnect_a_texture(self):
        colour = "3dsMax|ai_standard_surface Parameters/Connections|base_color"
        on, off = (self.textured(None, colour + ".shader", {colour: (1, 0, 0), colour + ".connected": each})
                   for each in (1, 0))
        self.assertEqual((on, set(off.values())), (UPRIGHT, {RED}))

    def test_transforms_wrapping_and_uv_sets(self):
        def bottom(*arguments, **options):
            cells = self.textured(*arguments, **options)
            return cells[0, 0, 0], cells[1, 0, 0]

        self.assertEqual(bottom({"Translation": (0.5, 0, 0)}), (WHITE, BLUE))
        self.assertEqual(bottom({"Translation": (0.5, 0, 0), "WrapModeU": 1}), (WHITE, WHITE))
        self.assertEqual(bottom({"Rotation": (0, 0, 90), "Translation": (1, 0, 0)}), (WHITE, GREEN))
        self.assertEqual(bottom({"UVSwap": 1}), (BLUE, RED))
        sets = [layer("UV", "AllSame", [(0.25, 0.75)], name="first"),
                layer("UV", "AllSame", [(0.75, 0.75)], name="second", number=1)]
        self.assertEqual(bottom({"UVSet": "second"}, layers=sets), (GREEN, GREEN))
        self.assertEqual(bottom({"UVSet": "absent"}, layers=sets), (RED, RED))

    def test_embedded_images_in_both_versions(self):
        new, old = Scene(), Scene(6100)
        new.texture(None, None, "a.png", content=QUARTERS)  # only one of those that name a file holds it
        new.texture(new.material(new.wall(), "paint", {}), "DiffuseColor", "a.png")
        uvs = layer("UV", "ByVertice", [point[:2] for point in SQUARE])
        old.texture(old.wall(layers=[uvs, layer("Texture", "AllSame", [0])]), None, "a.png", content=QUARTERS)
        for form in (new.text(), new.binary(), old.text(), old.binary()):
            self.assertEqual(self.cells(self.write("a.fbx", form), 2), UPRIGHT)

    def test_base64_with_a_digit_lost_or_stray_padding_is_not_used(self):
        scene = Scene()
        scene.texture(scene.material(scene.wall(), "paint", {}), "DiffuseColor", "a.png", content=QUARTERS)
        digits = base64.b64encode(QUARTERS).decode()
        for damaged in (digits[:-1], digits + "="):
            model = self.write("a.fbx", scene.text().replace(digits, damaged))
            self.assertIn("a.png is left out: it cannot be decoded", self.call(model, 2, "out.svo")[1])

    def test_an_opacity_texture_cuts(self):
        scene = Scene()
        material = scene.material(scene.wall(), "paint", {"DiffuseColor": (1, 0, 0)})
        scene.texture(material, "TransparentColor", "a.png", content=png([[(0, 0, 0, 0), (0, 0, 0, 255)]]))
        self.assertEqual(self.row(self.saved(scene), 2), [None, (*RED, 127)])

    def test_of_layers_the_first_that_is_no_light_map_is_used(self):
        scene = Scene()
        layers = scene.add("LayeredTexture", "mix", "", None, [record("BlendModes", Array("i", [2, 5]))],
                           scene.material(scene.wall(), "paint", {}), "DiffuseColor")
        scene.texture(layers, None, "light.png", content=png([[WHITE]]))
        scene.texture(layers, None, "a.png", content=QUARTERS)
        scene.connect(layers, layers)
        self.assertEqual(self.cells(self.saved(scene), 2), UPRIGHT)
        self.assertRegex(self.report("info", "a.fbx")["warnings"][0], "'mix' mixes.*only 'a.png'")
