"""Skins, morph targets, animations and up axes."""
from gltf import CORNERS, arm, wall
from harness import CommandTest

FBX = """; FBX 7.4.0 project file
FBXHeaderExtension:  {{
    FBXVersion: 7400
}}
GlobalSettings:  {{
    Properties70:  {{
        P: "UpAxis", "int", "Integer", "",{axis}
        P: "UpAxisSign", "int", "Integer", "",{sign}
        P: "UnitScaleFactor", "double", "Number", "",2.54
    }}
}}
Objects:  {{
    Geometry: 1, "Geometry::sail", "Mesh" {{
        Vertices: *9 {{
            a: 0,0,0,1,2,0,0,2,3
        }}
        PolygonVertexIndex: *3 {{
            a: 0,1,-3
        }}
    }}
    Model: 2, "Model::sail", "Mesh" {{
        Version: 232
    }}
    Deformer: 3, "Deformer::wind", "BlendShape" {{
        Version: 100
    }}
    Deformer: 4, "SubDeformer::gust", "BlendShapeChannel" {{
        Properties70:  {{
            P: "DeformPercent", "Number", "", "A",7
        }}
        DeformPercent: {percent}
    }}
    Geometry: 5, "Geometry::gust", "Shape" {{
        Indexes: *1 {{
            a: 1
        }}
        Vertices: *3 {{
            a: 4,0,0
        }}
        Normals: *3 {{
            a: 0,0,0
        }}
    }}
}}
Connections:  {{
    C: "OO",2,0
    C: "OO",1,2
    C: "OO",3,1
    C: "OO",4,3
    C: "OO",5,4
}}
"""


def morphing():
    """The first target moves the right edge by 1, the second the top edge."""
    made = wall()
    made.primitive["targets"] = [{"POSITION": made.accessor([(x, 0, 0) for x, _ in CORNERS])},
                                 {"POSITION": made.accessor([(0, y, 0) for _, y in CORNERS])}]
    return made


class Poses(CommandTest):
    def at(self, document, *options):
        return self.bounds(self.write("a.gltf", document.text()), *options)

    def test_a_skin_follows_its_saved_joints_and_not_its_own_node(self):
        for packing in ({}, {"code": "B", "normalized": True}):
            posed = arm(**packing)
            posed["nodes"][0]["translation"] = [50, 0, 0]
            posed["nodes"][2]["translation"] = [3, 0, 0]
            self.assertEqual(self.at(posed), [0, 0, 0, 3, 1, 0])
        del posed["skins"][0]["inverseBindMatrices"]
        self.assertEqual(self.at(posed), [0, 0, 0, 4, 1, 0])

    def test_weights_blend_and_a_mesh_may_also_be_used_without_its_skin(self):
        posed = arm()
        posed.attributes["WEIGHTS_0"] = posed.accessor([(1, 0, 0, 0), (0.2, 0.6, 0, 0)] * 2)
        posed["nodes"][2]["translation"] = [5, 0, 0]
        self.assertEqual(self.at(posed), [0, 0, 0, 5, 1, 0])
        posed["nodes"].append({"mesh": 0, "translation": [0, 0, 7]})
        posed["scenes"][0]["nodes"].append(3)
        self.assertEqual(
            self.cells(self.write("a.gltf", posed.text()), 1).keys() & {(0, 0, 6), (1, 0, 6), (1, 0, 0)},
            {(0, 0, 6), (1, 0, 0)})

    def test_joint_sets_may_differ_in_type_and_a_joint_that_is_lacking_is_named(self):
        posed = arm()
        posed.attributes["JOINTS_1"] = posed.accessor([(0, 9, 0, 0)] * 4, "H")
        posed.attributes["WEIGHTS_1"] = posed.accessor([(1, 0, 0, 0)] * 4)
        posed["nodes"][2]["translation"] = [5, 0, 0]
        self.assertEqual(self.at(posed), [0, 0, 0, 3, 1, 0])
        self.assertRegex(self.call("info", "a.gltf")[1], "warning: .*joints that its skin lacks")

    def test_a_joint_turns_steadily(self):
        # After a third of a quarter turn, the top right corner is sin(30 degrees) further right.
        self.assertEqual(self.at(arm(), "--animation", "bend", "--time", 1 / 3), [0, 0, 0, 1.5, 1, 0])
        self.assertEqual(self.at(arm(), "--time", 1), [0, 0, 0, 2, 1, 0])
        self.assertEqual(self.at(arm(), "--animation", "bend"), [0, 0, 0, 1, 1, 0])
        long_way = wall().animate("turn", 0, "rotation", [0, 1], [(0, 0, 0, -32767), (0, 0, 23170, 23170)],
                                  code="h", normalized=True)
        self.assertEqual(self.at(long_way, "--time", 0.5), [-0.7071, 0, 0, 0.7071, 1.4142, 0])

    def test_keys_are_joined_as_the_file_says(self):
        ends = [(0, 0, 0), (8, 0, 0)]
        slopes = [(0, 0, 0), ends[0], (4, 0, 0), (0, 0, 0), ends[1], (0, 0, 0)]
        for values, interpolation, places in [(ends, "LINEAR", [0, 2, 8, 8]), (ends, "STEP", [0, 0, 8, 8]),
                                              (slopes, "CUBICSPLINE", [0, 2.375, 8, 8])]:
            moving = wall().animate("slide", 0, "translation", [0.2, 2.2], values, interpolation)
            moving["nodes"][0]["scale"] = [1, 3, 1]
            found = [self.at(moving, "--time", time) for time in (0, 0.7, 2.2, 9)]
            self.assertEqual([(box[0], box[4]) for box in found], [(x, 3) for x in places], interpolation)
        self.assertRegex(self.call("info", "a.gltf", "--time", 9)[1], "note: .*'slide' ends at 2.2 s")

    def test_morph_weights_come_from_the_mesh_the_node_or_the_animation(self):
        document = morphing().animate("", 0, "weights", [0, 1], [0, 0, -0.5, 4])
        self.assertEqual(self.at(document)[3:5], [1, 1])
        document["meshes"][0]["weights"] = [1, 0.5]
        self.assertEqual(self.at(document)[3:5], [2, 1.5])
        document["nodes"][0]["weights"] = [0, 2]
        self.assertEqual(self.at(document)[3:5], [1, 3])
        self.assertEqual(self.at(document, "--animation", "0", "--time", 0.5)[3:5], [0.75, 3])

    def test_equal_vertices_that_move_differently_stay_apart(self):
        split = wall()
        split.attributes.clear()
        split.attributes["POSITION"] = split.accessor([(0, 0, 0), (1, 0, 0), (0, 1, 0)] * 2)
        split.primitive["indices"] = split.accessor(list(range(6)), "B")
        split.primitive["targets"] = [{"POSITION": split.accessor([(0, 0, 0)] * 5 + [(0, 0, 2)])}]
        split["meshes"][0]["weights"] = [1]
        self.assertEqual(self.at(split), [0, 0, 0, 1, 1, 2])
        self.assertEqual(self.report("info", "a.gltf")["vertices"], 4)

    def test_a_wrong_or_missing_name_lists_the_animations(self):
        self.write("a.gltf", arm().animate("wave", 1, "scale", [2], [(1, 1, 1)]).text())
        self.assertEqual(self.report("info", "a.gltf")["animations"],
                         [{"name": "bend", "seconds": 1}, {"name": "wave", "seconds": 2}])
        self.assertRegex(self.call("info", "a.gltf", "--animation", 1, "--time", 3)[1], "'wave' ends")
        self.assert_refused(["a.gltf", 2, "out.svo", "--animation", "run"], 1, "'run'.*'bend', 'wave'")
        self.assert_refused(["a.gltf", 2, "out.svo", "--time", 0], 1, "--animation.*'bend', 'wave'")
        self.assert_refused(["cube.obj", 2, "out.svo", "--time", 1], 1, "cube.obj.*no animation")
        self.assert_refused(["a.gltf", 2, "out.svo", "--time=-1"], 2, "--time")

    def test_fbx_is_turned_upright_and_keeps_its_units_and_saved_weights(self):
        boxes = {(1, 1): [0, 0, 0, 1, 2, 3], (2, 1): [0, 0, -2, 1, 3, 0], (2, -1): [0, -3, 0, 1, 0, 2],
                 (0, 1): [-2, 0, 0, 0, 1, 3], (1, -1): [-1, -2, 0, 0, 0, 3]}
        for (axis, sign), box in boxes.items():
            self.assertEqual(self.bounds(self.write("a.fbx", FBX.format(axis=axis, sign=sign, percent=0))),
                             box)
        facts = self.report("info", self.write("a.fbx", FBX.format(axis=1, sign=1, percent=25)))
        self.assertEqual((facts["bounds"]["max"], round(facts["metres_per_unit"], 6), facts["warnings"]),
                         ([2, 2, 3], 0.0254, []))
