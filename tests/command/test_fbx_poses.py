"""Skins, blend shapes and animations in FBX."""
import math

from fbx import AUTOMATIC, CONSTANT, CUBIC, LINEAR, TICKS, Letter, Scene, record, shape_fields
from harness import CommandTest

ALL = dict.fromkeys(range(8), 1)
TOP = (2, 3, 6, 7)


def raised(height):
    return {vertex: (0, height, 0) for vertex in TOP}


class FbxPoses(CommandTest):
    def assert_box(self, scene, time, wanted):
        """Checks the bounds at that time, for the text file and for one baked from the binary file."""
        options = [] if time is None else ["--time", time]
        self.call("bake", self.write("binary.fbx", scene.binary()), "a.vxb")
        for model in (self.write("text.fbx", scene.text()), "a.vxb"):
            found = self.bounds(model, *options)
            self.assertLess(max(abs(a - b) for a, b in zip(found, wanted)), 1e-3, (time, found, wanted))

    def assert_slides(self, scene, places):
        for time, x in places.items():
            self.assert_box(scene, time, [x, 0, 0, x + 1, 1, 1])

    def slider(self, keys, *how, start=0, stop=0, **options):
        scene = Scene()
        scene.animate(scene.stack("slide", start, stop)[1], scene.box("box")[0], "Lcl Translation", *how,
                      X=keys, **options)
        return scene

    def test_a_skin_keeps_a_geometric_offset_and_follows_a_hidden_bone(self):
        for version in (6100, 7400):
            scene = Scene(version)
            bone = scene.model("bone", {"Lcl Translation": (0, 5, 0), "Visibility": 0.0})
            scene.skin(scene.box("box", {"GeometricTranslation": (6, 0, 0)})[1], [(bone, (0, 2, 0), ALL)])
            self.assert_box(scene, None, [6, 3, 0, 7, 4, 1])

    def test_only_in_maya_does_a_skinned_meshs_node_move_it_too(self):
        for creator, z in (("Maya", 7), ("Blender", 0)):
            scene = Scene(creator=creator)
            scene.skin(scene.box("box", {"Lcl Translation": (0, 0, 7)})[1],
                       [(scene.model("bone"), (0, 0, 0), ALL)])
            self.assert_box(scene, None, [0, 0, z, 1, 1, z + 1])

    def test_a_moved_skin_is_posed_in_the_files_own_axes(self):
        scene = Scene(creator="Maya", UpAxis=2, FrontAxis=1, FrontAxisSign=-1)
        bone = scene.model("bone")
        scene.skin(scene.box("box", {"Lcl Translation": (0, 0, 7)})[1], [(bone, (0, 0, 0), ALL)])
        scene.animate(scene.stack("rise")[1], bone, "Lcl Translation", Y={0: 0, 1: 4})
        facts = self.report(self.write("a.fbx", scene.text()), 2, "out.svo", "--up", "y", "--time", 0.5)
        self.assertEqual(facts["origin"], [0, 2, 7])

    def test_dual_quaternions_keep_a_twisted_limbs_width(self):
        for method, reach in (("Linear", 1), ("DualQuaternion", math.sqrt(2))):
            scene = Scene()
            bones = [scene.model("still"), scene.model("turned", {"Lcl Rotation": (0, 90, 0)})]
            halves = dict.fromkeys(range(8), 0.5)
            scene.skin(scene.box("box", size=(2, 1, 2), start=(-1, 0, -1))[1],
                       [(bone, (0, 0, 0), halves) for bone in bones], [record("SkinningType", method)])
            self.assert_box(scene, None, [-reach, 0, -reach, reach, 1, reach])

    def test_in_betweens_as_saved_and_animated(self):
        shapes = {50: raised(5), 100: raised(2)}
        heights = {0: 1, 25: 3.5, 50: 6, 75: 4.5, 100: 3, 120: 1.8}
        for percent, height in heights.items():
            scene = Scene()
            channel = scene.shapes(scene.box("box")[1], float(percent), shapes)
            self.assert_box(scene, None, [0, 0, 0, 1, height, 1])
            self.assertEqual(self.cells("binary.fbx", 12), self.cells("a.vxb", 12))
        scene.animate(scene.stack("grow")[1], channel, "DeformPercent", DeformPercent={0: 0, 2: 200})
        for percent, height in heights.items():
            self.assert_box(scene, percent / 100, [0, 0, 0, 1, height, 1])

    def test_kinds_of_keys(self):
        keys = {0: 0, 1: 8, 2: 8}
        self.assert_slides(self.slider(keys, LINEAR), {0.25: 2, 5: 8})
        self.assert_slides(self.slider(keys, CONSTANT), {0.999: 0, 1: 8})
        self.assert_slides(self.slider(keys, CONSTANT | 0x100), {0: 0, 0.001: 8})
        self.assert_slides(self.slider(keys, CUBIC), {0.25: 1.25, 0.9: 7.776})
        self.assert_slides(self.slider(keys, CUBIC, (4, -4)), {1.5: 9})
        self.assert_slides(self.slider(keys, AUTOMATIC), {0.25: 1.25, 1.5: 8})

    def test_curves_go_on_outside_their_keys(self):
        for kind, places in {"C": (4, 4), "R": (1, 4), "M": (3, 4), "A": (5, 12), "K": (5, 14)}.items():
            after = record("Post-Extrapolation",
                           children=[record("Type", Letter(kind)), record("Repetition", 2)])
            self.assert_slides(self.slider({0: 0, 1: 4}, stop=4, fields=[after]),
                               dict(zip((1.25, 3.5), places)))

    def test_time_starts_with_the_take_and_empty_takes_are_not_listed(self):
        scene = self.slider({0: 0, 10: 10}, start=2, stop=5)
        scene.stack("empty", 0, 1)
        self.assert_slides(scene, {0: 2, 1: 3, 9: 5})
        self.assertEqual(self.report("info", "a.vxb")["animations"], [{"name": "slide", "seconds": 3}])

    def test_whole_turns_about_a_pivot(self):
        scene = Scene()
        box, _ = scene.box("box", {"RotationPivot": (2, 0, 0)})
        scene.animate(scene.stack("spin")[1], box, "Lcl Rotation", Z={0: 0, 1: 720})
        for time in (0.1, 0.25, 0.37, 0.5, 0.93):
            cosine, sine = math.cos(4 * math.pi * time), math.sin(4 * math.pi * time)
            xs, ys = zip(*((2 + x * cosine - y * sine, x * sine + y * cosine) for x in (-2, -1)
                           for y in (0, 1)))
            self.assert_box(scene, time, [min(xs), min(ys), 0, max(xs), max(ys), 1])

    def test_inherit_types_hold_while_the_parents_scale_changes(self):
        for kind, box in enumerate([[1, 0, 0, 2, 2, 1], [0, 0, 0, 2, 1, 1], [1, 0, 0, 2, 1, 1]]):
            scene = Scene()
            parent = scene.model("parent")
            scene.box("box", {"InheritType": kind, "Lcl Rotation": (0, 0, 90), "Lcl Translation": (1, 0, 0)},
                      parent)
            scene.animate(scene.stack("stretch")[1], parent, "Lcl Scaling", X={0: 1, 1: 3})
            self.assert_box(scene, 0.5, box)
            self.assertEqual(len(self.report("info", "a.vxb")["objects"]), 3)

    def test_layers_add_override_or_are_muted(self):
        for values, x in (({"BlendMode": 0}, 7), ({"BlendMode": 1}, 6), ({"Mute": 1}, 2)):
            scene = Scene()
            box, _ = scene.box("box")
            stack, base = scene.stack("mix")
            scene.animate(base, box, "Lcl Translation", X={0: 0, 1: 4})
            over = scene.add("AnimationLayer", "over", values={"Weight": 50.0, **values}, target=stack)
            scene.animate(over, box, "Lcl Translation", X={0: 10})
            self.assert_slides(scene, {0.5: x})

    def test_maya_overrides_rotations_in_the_order_xyz(self):
        """Half way to (90, 0, 90) in that order is (45, asin 1/3, 45), which the node takes in its own."""
        scene, still = Scene(creator="Maya"), Scene()
        box, _ = scene.box("box", {"RotationOrder": 5})
        stack, base = scene.stack("mix")
        scene.animate(base, box, "Lcl Rotation", X={0: 0, 1: 0})
        over = scene.add("AnimationLayer", "over", values={"Weight": 50.0, "BlendMode": 1}, target=stack)
        scene.animate(over, box, "Lcl Rotation", X={0: 90}, Z={0: 90})
        still.box("box", {"RotationOrder": 5, "Lcl Rotation": (45.0, math.degrees(math.asin(1 / 3)), 45.0)})
        self.assert_box(scene, 0.5, self.bounds(self.write("still.fbx", still.text())))

    def test_takes_and_shapes_of_version_6(self):
        scene = Scene(6100)
        box, _ = scene.box("box", {"tall": 50.0},
                           layers=[record("Shape", "tall", children=shape_fields(raised(2)))])
        self.assert_box(scene, None, [0, 0, 0, 1, 2, 1])
        scene.old_take("slide", box, ["Transform", "T", "X"], 0, 0.0, Letter("U"), Letter("s"), 0.0, 0.0,
                       Letter("n"),
                       TICKS, 8.0, Letter("C"), Letter("s"), 2 * TICKS, 9.0, Letter("L"))
        for time, x in ((0.25, 1.25), (1.5, 8), (2, 9)):
            self.assert_box(scene, time, [x, 0, 0, x + 1, 2, 1])

    def test_what_an_animation_cannot_do_is_said(self):
        scene = Scene()
        box, geometry = scene.box("box")
        scene.add("Deformer", "cloth", "VertexCacheDeformer", target=geometry)
        scene.animate(scene.stack("blink")[1], box, "Visibility", CONSTANT, Visibility={0: 1, 1: 0})
        errors = self.call("info", self.write("a.fbx", scene.text()))[1]
        self.assertRegex(errors, "(?s)geometry caches are not read.*shows or hides object 'box'")
