"""COLLADA as exporters write it, on any version of Assimp."""
import struct

from harness import BLUE, GREEN, QUARTERS, RED, UPRIGHT, WHITE, CommandTest, png
from samples_assimp import (CAMERAS, MOVE, RED_COLOUR, SLIDE, SQUARE, TEXTURE, UV_INPUT, UVS, collada,
                            samples, source, zipped)

TEXTURED = f"<diffuse>{TEXTURE}</diffuse>"
FAR = 5432100.25


class Images(CommandTest):
    def assert_upright(self, name, content):
        self.assertEqual(self.cells(self.write(name, content), 2), UPRIGHT)

    def test_one_without_a_file_is_a_lost_texture(self):
        for image in '<image id="picture"/>', '<image id="picture"><init_from> </init_from></image>':
            facts = self.report("info", self.write("a.dae", collada(TEXTURED, image)))
            self.assertEqual(facts["triangles"], 2)
            self.assertRegex("".join(facts["warnings"]), "texture picture is left out: .*names no file")

    def test_one_that_gives_no_colour_is_not_missed(self):
        self.write("a.dae", collada(f"{RED_COLOUR}<specular>{TEXTURE}</specular>", '<image id="picture"/>'))
        self.assertEqual(self.call("info", "a.dae")[1], "")

    def test_each_way_to_give_one(self):
        self.write("a b&c.png", QUARTERS)
        for version, inside in [("1.4.1", "<init_from>\n  a%20b&amp;c.png\n</init_from>"),
                                ("1.4.1", f"<data>{QUARTERS.hex(' ').upper()}</data>"),
                                ("1.5.0", "<init_from>\n<ref>./a b&amp;c.png</ref></init_from>"),
                                ("1.5.0", f"<init_from><hex>{QUARTERS.hex()}</hex></init_from>")]:
            with self.subTest(inside[:30]):
                self.assert_upright("a.dae", collada(TEXTURED, f'<image id="picture">{inside}</image>',
                                                     version=version))

    def test_the_text_may_be_in_any_encoding_or_packed(self):
        self.write("é.png", QUARTERS)
        text = collada(TEXTURED).replace("a.png", "é.png")
        for encoding in "utf-8-sig", "utf-16", "latin-1":
            self.assert_upright("a.dae", ("\n" + text + "\0").encode(encoding))
        self.assert_upright("a.zae", zipped({"a.dae": collada(TEXTURED), "a.png": QUARTERS}))
        self.assert_upright("loose.dae", text.replace("<author>a", "<author>R & D"))

    def test_alpha_cuts_only_with_transparent(self):
        self.write("a.png", png([[(*BLUE, 0), (*BLUE, 255)]]))
        half = "<transparency><float>0.5</float></transparency>"
        for more, alphas in [("", [127, 127]), (half, [127, 127]),
                             (f"<transparent>{TEXTURE}</transparent>", [None, 127]),
                             ("<transparent><color>1 1 1 1</color></transparent>" + half, [None, 64])]:
            row = self.row(self.write("a.dae", collada(TEXTURED + more)), 4)
            self.assertEqual(row[::3], [alpha and (*BLUE, alpha) for alpha in alphas], more)

    def test_a_material_gets_the_uv_set_that_is_bound_to_it(self):
        self.write("a.png", QUARTERS)
        sources = UVS + source("green", [(0.75, 0.75)] * 4, "ST")
        for sets, bound, colours in [({1: "uv"}, 1, None), ({1: "uv"}, 0, None),
                                     ({0: "green", 1: "uv"}, 1, None), ({1: "uv", 2: "green"}, 1, None),
                                     ({1: "uv", 3: "green"}, 3, {GREEN})]:
            inputs = "".join(f'<input semantic="TEXCOORD" source="#{name}" offset="0" set="{number}"/>'
                             for number, name in sets.items())
            with self.subTest(sets=sets, bound=bound):
                self.assertEqual(self.colours("a.dae", collada(TEXTURED, sources=sources, inputs=inputs,
                                                               uv_set=bound)), colours or {*UPRIGHT.values()})


class Faults(CommandTest):
    def test_those_in_what_is_never_used_cost_nothing(self):
        twice = '<node id="twin"><instance_camera url="#c"/><instance_light url="#l"/></node>' * 2
        lines = '<lines count="1"><input semantic="VERTEX" source="#gone" offset="0"/><p>7 9</p></lines>'
        for number, text in enumerate([
                collada(libraries=CAMERAS, nodes=twice),
                collada(libraries=CAMERAS.replace("1 1 1", "white"), in_node='<instance_light url="l"/>'),
                collada(RED_COLOUR + "<specular><color>shiny</color></specular>"),
                collada(inputs=UV_INPUT + "<extra><technique/></extra>"),
                collada().replace("</mesh>", lines + "</mesh>")]):
            with self.subTest(number):
                self.assertEqual(self.colours("a.dae", text), {RED})
                self.assertEqual(self.call("info", "a.dae")[1], "")

    def test_those_in_normals_animations_and_unused_geometry_cost_only_these(self):
        spare = '<geometry id="spare"><mesh><vertices id="w"><what/></vertices></mesh></geometry>'
        normals = UV_INPUT + '<input semantic="NORMAL" source="#points" offset="1"/>'
        for number, text in enumerate([
                collada(inputs=normals, indices="0 9 1 9 2 9 0 9 2 9 3 9"),
                collada(libraries=SLIDE.replace("#times", "#gone", 2).replace("#gone-a", "x"), in_node=MOVE),
                collada(libraries=f"<library_geometries>{spare}</library_geometries>")]):
            with self.subTest(number):
                cells = self.cells(self.write("a.dae", text), 2)
                self.assertEqual(cells, dict.fromkeys(UPRIGHT, RED))
                self.assertRegex(self.call("info", "a.dae")[1], "warning: .*are left out")

    def test_a_sound_animation_is_kept(self):
        self.write("a.dae", collada(libraries=SLIDE, in_node=MOVE))
        self.assertEqual(self.bounds("a.dae", "--animation", 0, "--time", 1), [3, 0, 0, 4, 1, 0])

    def test_those_in_the_faces_are_refused(self):
        self.assert_unreadable("a.dae", collada(indices="0 1 2 0 2 9", libraries=SLIDE), "index")
        whole = samples()["dae/wall.dae"]
        for length in range(1, len(whole), 97):
            self.assert_unreadable("a.dae", whole[:length], "cut short")


class VertexColours(CommandTest):
    def test_white_ones_do_not_hide_the_material(self):
        inputs = '<input semantic="COLOR" source="#colours" offset="0" set="1"/>'
        for colours, shown in ([(1, 1, 1)] * 4, RED), ([(0, 0, 1)] * 4, BLUE):
            text = collada(sources=source("colours", colours, "RGB"), inputs=inputs)
            self.assertEqual(self.colours("a.dae", text), {shown})

    def test_white_is_paint_on_an_object_that_has_other_paint(self):
        inputs = '<input semantic="COLOR" source="#colours" offset="1"/>'
        second = '<triangles count="1" material="m"><input semantic="VERTEX" source="#vertices" offset="0"/>'
        text = collada(sources=source("colours", [(1, 1, 1), (0, 0, 1)], "RGB"), inputs=inputs,
                       indices="0 0 1 0 2 0", triangles=1)
        text = text.replace("</mesh>", f"{second}{inputs}<p>0 1 2 1 3 1</p></triangles></mesh>")
        cells = self.cells(self.write("a.dae", text), 4)
        self.assertEqual((cells[3, 0, 0], cells[0, 3, 0]), (WHITE, BLUE))


class Precision(CommandTest):
    def test_floats_that_step_by_over_half_a_cell_are_refused_also_once_baked(self):
        self.write("a.dae", collada(points=[(FAR + 4 * x, 4 * y, z) for x, y, z in SQUARE]))
        self.call("bake", "a.dae", "a.vxb")
        for model in "a.dae", "a.vxb":
            self.assert_refused([model, 8, "out.svo"], 1, "precision.* 1 cells; move it to the origin")
            self.assertRegex(self.call(model, 4, "out.svo")[1], "warning: .* 0.5 cells")

    def test_a_model_smaller_than_the_step_is_refused_by_that_cause(self):
        points = [(5e6 + x / 10, 5e6 + y / 10, z) for x, y, z in SQUARE]
        self.assert_unreadable("a.dae", collada(points=points), "precision")

    def test_far_triangles_outside_the_grid_do_not_matter(self):
        stray = [(1e9, 0, 0), (1e9, 1e3, 0), (1e9, 0, 1e3)]
        self.write("a.dae", collada(points=SQUARE + stray, indices="0 1 2 0 2 3 4 5 6 0 1 5", triangles=4,
                                    inputs=""))
        self.assertEqual(len(self.cells("a.dae", 4, "--bounds", "0,0,0,1,1,0.25")), 16)

    def test_one_far_move_for_all_distorts_nothing_but_two_do(self):
        move = f"<translate>{FAR} 0 0</translate>"
        self.assertEqual(len(self.cells(self.write("a.dae", collada(in_node=move)), 8)), 64)
        other = f'<node><translate>{FAR + 1.1} 0 0</translate><instance_geometry url="#square"/></node>'
        self.write("a.dae", collada(in_node=move, nodes=other))
        self.assert_refused(["a.dae", 8, "out.svo"], 1, "precision")

    def test_a_file_of_floats_is_exact_wherever_it_lies(self):
        corners = [5e6, 0, 0, 5e6 + 4, 0, 0, 5e6, 4, 0]
        self.write("a.stl", bytes(80) + struct.pack("<I12fH", 1, 0, 0, 1, *corners, 0))
        self.call("bake", "a.stl", "a.vxb")
        for model in "a.stl", "a.vxb":
            self.assertEqual(self.report(model, 64, "out.svo")["size"][:2], [64, 64])
