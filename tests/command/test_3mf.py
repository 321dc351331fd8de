"""3MF: its package, geometry and materials, and slicers' projects."""
import struct
import zipfile

import samples_3mf
import threemf as mf
from archives import zipped
from harness import BLUE, GREEN, GREY, QUARTERS, RED, UPRIGHT, WHITE, CommandTest, png

CUBE = mf.model(mf.cube())
BLACK, CLEAR = (0, 0, 0), (0, 0, 0, 0)
HALF = 188  # half the light of 255
STRIPES = png([[RED, GREEN]])


class ThreeMfTest(CommandTest):
    def save(self, text, members=None):
        return self.write("a.3mf", mf.package(text, members))

    def objects(self, model):
        return [entry["name"] for entry in self.report("info", model)["objects"]]

    def messages(self, model):
        return self.call("info", model)[1]

    def stripe(self, model, width):
        """The colours of a wall's bottom row."""
        return [cell[:3] for cell in self.row(model, width)]

    def assert_near(self, found, expected):
        self.assertLessEqual(max(abs(a - b) for a, b in zip(found, expected)), 1, found)


class Packages(ThreeMfTest):
    def test_the_root_is_found_however_it_is_named(self):
        for target, name in [("/art/B%C3%BCchse%201.model", "art/Büchse 1.model"),
                             ("/a%20b.model", "a%20b.model"), ("/Büchse 1.model", "B%C3%BCchse%201.model"),
                             ("/3D/../a.model", "a.model"), ("./a.model", "./a.model"),
                             ("3d/THING.model", "3D/thing.MODEL"), ("/3D/a.model", "3D\\a.model")]:
            content = zipped({"_rels/.rels": mf.relationships(target), mf.ROOT: "unused", name: CUBE})
            self.assertEqual(self.bounds(self.write("a.3mf", content)), [0, 0, -1, 1, 1, 0], target)
        self.assertEqual(self.bounds(self.write("a.3mf", zipped({mf.ROOT: CUBE}))), [0, 0, -1, 1, 1, 0])

    def test_a_path_may_lead_up_from_its_part(self):
        model = self.save(mf.model(mf.texture(2, "../art/a.png") + mf.wall(2)), {"art/a.png": png([[RED]])})
        self.assertEqual(set(self.cells(model, 2).values()), {RED})

    def test_a_thumbnail_changes_nothing(self):
        images = {"a.png": "broken", "Metadata/thumbnail.png": QUARTERS}
        model = self.save(mf.model(mf.cube(1, 'thumbnail="/a.png"')), images)
        self.assertEqual(set(self.cells(model, 2).values()), {GREY})
        self.assertEqual(self.messages(model), "")

    def test_prefixes_and_encodings_are_the_writers_choice(self):
        text = mf.model(mf.colours(2, "#00ff00") + mf.cube(1, 'pid="2" pindex="0"'))
        for variant in [text.replace("m:", "paint:").replace(":m=", ":paint="),
                        text.replace(":m=", ":unused="), text.encode("utf-16"), text.encode("utf-8-sig")]:
            self.assertEqual(self.colours("a.3mf", mf.package(variant)), {GREEN})

    def test_other_namespaces_are_skipped(self):
        foreign = f'<v:mesh xmlns:v="urn:vendor">{mf.mesh([(9, 9, 9)] * 3, [(0, 1, 2)])}</v:mesh>'
        model = self.save(mf.model(mf.thing(foreign + mf.mesh(mf.CUBE_POINTS, mf.CUBE_FACES))))
        self.assertEqual(self.report("info", model)["triangles"], 12)
        self.assertRegex(self.messages(model), "<v:mesh> is left out.*urn:vendor")

    def test_required_extensions_are_refused_by_name(self):
        for attributes, words in [('requiredextensions="m b"', "requires 3MF's beam lattice extension"),
                                  ('requiredextensions="s"', "requires 3MF's slice extension"),
                                  ('xmlns:v="urn:vendor" requiredextensions="v"', "urn:vendor")]:
            self.assert_unreadable("a.3mf", mf.package(mf.model(mf.cube(), attributes=attributes)), words)

    def test_optional_extensions_get_a_warning_if_they_hold_something(self):
        def cube_with(inside):
            shape = mf.mesh(mf.CUBE_POINTS, mf.CUBE_FACES, inside=inside)
            return self.save(mf.model(mf.thing(shape), attributes='requiredextensions="m p t"'))

        self.assertRegex(self.messages(cube_with("<b:beamlattice/>")), "warning: .*left out.*beam lattice")
        self.assertEqual(self.messages(cube_with("<t:trianglesets/>")), "")

    def test_damage_is_named(self):
        stored = mf.package(CUBE, method=zipfile.ZIP_STORED)
        for content, words in [
                (b"solid cube", "not a zip archive"), (stored[:-30], "cut short"),
                (stored.replace(b'x="1"', b'x="2"', 1), "3dmodel.model is damaged: its checksum"),
                (zipped({"a.stl": ""}), "no 3MF model"),
                (zipped({"_rels/.rels": mf.relationships("/a.model")}), "/a.model, which the"),
                (mf.package(CUBE[:-20]), "3dmodel.model, line 4: its XML is cut short"),
                (mf.package("<html/>"), "starts with <html>"),
                (mf.package(CUBE.replace('x="1"', 'x="1mm"')), 'line 3: x="1mm" is not a number'),
                (mf.package(CUBE.replace(' z="1"', "")), "the attribute z is missing"),
                (mf.package(CUBE.replace('v1="4"', 'v1="-4"')), 'v1="-4" is not the number of a vertex'),
                (mf.package(CUBE.replace('v1="4"', 'v1="8"')), "names vertex 8, and there are 8"),
                (mf.package(mf.model(mf.cube() + mf.cube())), "two resources have the id 1"),
                (mf.package(mf.model(mf.cube(2))), "places object 1, which"),
                (mf.package(mf.model(mf.cube(), '<item objectid="1" transform="1 0 0"/>')), "not 12 numbers"),
                (mf.package(mf.model("", '<item objectid="1" p:path="/b.model"/>')), "/b.model, which the"),
                (mf.package(mf.model(mf.cube(), "")), "<build> has no items"),
                (mf.package(mf.model("", ""), {"Metadata/plate_1.gcode": "G28"}), "G-code and no model")]:
            with self.subTest(words):
                self.assert_unreadable("a.3mf", content, words)

    def test_the_archives_own_faults_are_named(self):
        def changed(offset, layout, value):
            """A field of the member's entry in the central directory."""
            data = bytearray(zipped({mf.ROOT: CUBE}))
            struct.pack_into(layout, data, data.rindex(b"PK\1\2") + offset, value)
            return bytes(data)

        for content, words in [(changed(8, "<H", 1), "is encrypted"), (changed(10, "<H", 9), "Deflate64"),
                               (changed(20, "<I", 1 << 20), "members overlap"),
                               (changed(24, "<I", 100), "as long as"),
                               (changed(24, "<I", 9000), "as long as"),
                               (changed(24, "<I", 1 << 30), "unpacks to 1024 MiB, and the limit")]:
            with self.subTest(words):
                self.assert_unreadable("a.3mf", content, words)

    def test_xml_past_a_limit_is_refused(self):
        for text, words in [(CUBE.replace("<model", '<!DOCTYPE model [<!ENTITY a "b">]><model'), "DOCTYPE"),
                            (mf.model("<a>" * 3000 + "</a>" * 3000), "nests more than 2,048 deep"),
                            (mf.model(mf.cube(1, f'name="{"a" * (9 << 20)}"')), "more than 8 MiB")]:
            self.assert_unreadable("a.3mf", mf.package(text), words)

    def test_the_samples_open(self):
        for name, content in samples_3mf.samples().items():
            self.assertGreaterEqual(self.report("info", self.write(name, content))["triangles"], 12)


class Geometry(ThreeMfTest):
    def test_transforms_compose_and_z_is_up(self):
        turned = 'objectid="1" transform="0 2 0 -3 0 0 0 0 4 10 0 0"'
        item = f'<item objectid="2" {mf.moved(z=5)}/>'
        model = self.save(mf.model(mf.cube() + mf.assembly(2, turned), item))
        self.assertEqual(self.bounds(model), [7, 5, -2, 10, 9, 0])
        self.assertEqual(self.objects(model), ["3MF", "Object_2", "Object_1"])

    def test_far_coordinates_keep_their_digits(self):
        far = mf.mesh([(x / 8 + 5e8, y / 8, z / 8) for x, y, z in mf.CUBE_POINTS], mf.CUBE_FACES)
        model = self.save(mf.model(mf.thing(far), f'<item objectid="1" {mf.moved(z=7e8 + 0.25)}/>'))
        self.assertEqual(self.bounds(model), [5e8, 7e8 + 0.25, -0.125, 5e8 + 0.125, 7e8 + 0.375, 0])

    def test_a_mirrored_object_is_solid(self):
        model = self.save(mf.model(mf.cube(), '<item objectid="1" transform="-1 0 0 0 1 0 0 0 1 0 0 0"/>'))
        self.assertEqual(len(self.cells(model, 6, "--solid")), 6 ** 3)

    def test_only_what_is_built_counts(self):
        kinds = ['name="part"', 'type="support"', 'type="other"', 'name="unused"']
        things = "".join(mf.cube(number, kind) for number, kind in enumerate(kinds, 1))
        model = self.save(mf.model(things, "".join(f'<item objectid="{i}"/>' for i in (1, 2, 3))))
        self.assertEqual(self.objects(model), ["3MF", "part", "Object_2"])
        self.assertRegex(self.messages(model), "warning: .*\"other\", such as 'Object_3'")

    def test_each_part_has_its_own_ids_and_unit(self):
        def part(colour, attributes):
            return mf.model(mf.colours(2, colour) + mf.cube(1, 'pid="2" pindex="0"'), attributes=attributes)

        root = mf.model(mf.assembly(1, 'p:path="/a.model" objectid="1"'),
                        f'<item objectid="1"/><item p:path="/b.model" objectid="1" {mf.moved(20)}/>')
        model = self.save(root, {"a.model": part("#FF0000", 'unit="centimeter"'),
                                 "b.model": part("#0000FF", "")})
        self.assertEqual(self.bounds(model), [0, 0, -10, 21, 10, 0])
        self.assertEqual(set(self.cells(model, 10).values()), {RED, BLUE})

    def test_an_unknown_unit_is_not_guessed(self):
        model = self.save(mf.model(mf.cube(), attributes='unit="cubit"'))
        self.assertRegex(self.messages(model), "'cubit'.*--units")
        self.assertNotRegex(self.call("info", model)[0], "units +mm")

    def test_cycles_and_runaway_instancing_are_refused(self):
        def chain(length, uses):
            links = "".join(mf.assembly(i, *[f'objectid="{i + 1}"'] * uses) for i in range(1, length))
            return mf.package(mf.model(links + mf.cube(length)))

        cycle = mf.package(mf.model(mf.assembly(1, 'objectid="2"') + mf.assembly(2, 'objectid="1"')))
        self.assert_unreadable("a.3mf", cycle, "object 1 is a component of itself")
        self.assert_unreadable("a.3mf", chain(100, 2), "more than 1,000,000 objects")
        self.assert_unreadable("a.3mf", chain(5000, 1), "nest more than 1,024 deep")
        self.assertEqual(self.report("info", self.write("a.3mf", chain(11, 2)))["triangles"], 12 << 10)


class Materials(ThreeMfTest):
    def cube_colours(self, groups, attributes, extras=(), channels=3):
        return self.colours("a.3mf", mf.package(mf.model(groups + mf.cube(1, attributes, extras))), channels)

    def wall(self, groups, group, **images):
        members = {f"{name}.png": data for name, data in images.items()}
        return self.save(mf.model(groups + mf.wall(group)), members)

    def test_a_triangles_property_replaces_its_objects(self):
        groups = mf.bases(2, "#FF0000", "#00FF00") + mf.colours(3, "#000000", "#0000FF00")
        for extra, colour in [("", GREEN), ('p1="0"', RED), ('pid="3" p1="1"', BLUE), ('pid="3"', GREEN),
                              ('p1="0" p2="1" p3="1"', RED)]:
            self.assertEqual(self.cube_colours(groups, 'pid="2" pindex="1"', [extra] * 12), {colour}, extra)

    def test_triangles_around_a_coloured_one_keep_the_objects_colour(self):
        faces = mf.mesh(mf.WALL_POINTS, [(3, 3, 3), *mf.WALL_FACES], ["", 'p1="1"'])
        wall = mf.thing(faces, 1, 'pid="2" pindex="0"')
        model = self.save(mf.model(mf.bases(2, "#FF0000", "#00FF00") + wall))
        cells = self.cells(model, 4)
        self.assertEqual((cells[3, 0, 0], cells[0, 3, 0]), (GREEN, RED))

    def test_only_a_base_materials_alpha_counts(self):
        for groups, alpha in [(mf.bases(2, "#FF000080"), 64), (mf.bases(2, "#FF000000"), 127),
                              (mf.colours(2, "#FF000080"), 127)]:
            self.assertEqual(self.cube_colours(groups, 'pid="2" pindex="0"', channels=4), {(*RED, alpha)})

    def test_corners_blend_their_colours(self):
        row = self.stripe(self.wall(mf.colours(2, "#FF0000", "#0000FF", "#0000FF", "#FF0000"), 2), 3)
        self.assert_near(row[1], (HALF, 0, HALF))
        self.assertGreater(row[0][0], row[0][2])

    def test_composites_mix_by_their_shares(self):
        for values, colour in [("2 2", (0, HALF, HALF)), ("0 0", (0, HALF, HALF)), ("0.3", BLUE),
                               ("0 1 9", GREEN)]:
            groups = mf.bases(2, "#FF0000", "#00FF00", "#0000FF") + (
                f'<m:compositematerials id="3" matid="2" matindices="2 1"><m:composite values="{values}"/>'
                "</m:compositematerials>")
            self.assertEqual(self.cube_colours(groups, 'pid="3" pindex="0"'), {colour}, values)

    def test_a_texture_stands_upright_and_its_alpha_cuts_nothing(self):
        self.assertEqual(self.cells(self.wall(mf.texture(2, "/a.png"), 2, a=QUARTERS), 2), UPRIGHT)
        model = self.wall(mf.texture(2, "/a.png"), 2, a=png([[(*RED, 0)]]))
        self.assertEqual(self.row(model, 1), [(*RED, 127)])

    def test_tile_styles_hold_alone_and_in_layers(self):
        twice = [(2 * u, v) for u, v in mf.SQUARE]
        for style, alone, layered in [("wrap", [RED, GREEN], None), ("mirror", [GREEN, RED], None),
                                      ("clamp", [GREEN] * 2, None), ("none", [GREEN] * 2, [BLUE] * 2)]:
            groups = mf.texture(2, "/a.png", twice, style) + mf.bases(3, "#0000FF")
            groups += mf.layers(4, "3 2", "0 {0}")
            for group, expected in [(2, alone), (4, layered or alone)]:
                row = self.stripe(self.wall(groups, group, a=STRIPES), 12)
                self.assertEqual(row[1::3], [RED, GREEN, *expected])

    def test_layers_blend_by_their_methods(self):
        groups = mf.bases(2, "#0000FF") + mf.colours(3, "#FFFF00", "#FFFF0000") + mf.texture(4, "/a.png")
        image = png([[(*RED, 255), (*RED, 128), (0, 255, 255, 255), CLEAR]])
        for layers, expected in [
                (("2 4", "0 {0}"), [RED, (HALF, 0, HALF), (0, 255, 255), BLUE]),
                (("3 4", "1 {0}"), [RED, (255, HALF, 0), (0, 255, 255), (255, 255, 0)]),
                (("3 4", "0 {0}", "multiply"), [RED, RED, GREEN, BLACK]),
                (("2 3 4", "0 0 {0}", "mix multiply"), [RED, (HALF, 0, HALF), GREEN, BLUE]),
                (("2 3", "0 1"), [BLUE] * 4), (("2 3", "0"), [(255, 255, 0)] * 4)]:
            with self.subTest(layers):
                row = self.stripe(self.wall(groups + mf.layers(5, *layers), 5, a=image), 4)
                for found, colour in zip(row, expected):
                    self.assert_near(found, colour)

    def test_layers_may_have_different_uvs(self):
        flipped = [(1 - u, 1 - v) for u, v in mf.SQUARE]
        groups = mf.texture(2, "/a.png") + mf.texture(3, "/b.png", flipped) + mf.layers(4, "2 3", "{0} {0}")
        decal = png([[(*BLACK, 255), CLEAR], [CLEAR, CLEAR]])
        cells = self.cells(self.wall(groups, 4, a=QUARTERS, b=decal), 6)
        self.assertEqual([cells[x, y, 0] for y in (4, 1) for x in (1, 4)], [RED, GREEN, BLUE, BLACK])

    def test_triangles_with_different_uvs_take_no_colour_from_one_another(self):
        """Squares, with gaps between them, that are red and green in turn."""
        points = [(x + 3 * i, y, z) for i in range(9) for x, y, z in mf.WALL_POINTS]
        faces = [[corner + 4 * i for corner in face] for i in range(9) for face in mf.WALL_FACES]
        extras = [f'pid="4" p1="{i // 2 % 2}"' for i in range(len(faces))]
        groups = mf.texture(2, "/a.png", [(0.25, 0), (0.75, 0)]) + mf.texture(3, "/b.png", [(0, 1)])
        text = mf.model(groups + mf.layers(4, "2 3", "{0} 0") + mf.thing(mf.mesh(points, faces, extras)))
        model = self.save(text, {"a.png": STRIPES, "b.png": png([[CLEAR]])})
        for height in (1, 2, 3, 5):
            self.assertEqual(set(self.cells(model, height).values()), {RED, GREEN})

    def test_display_properties_give_a_metals_colour_and_translucency(self):
        for display, colour, expected in [(20, "#FF0000", (*RED, 127)),
                                          (21, "#000000", (0xC0, 0x80, 0x40, 127)),
                                          (22, "#FF0000", (*RED, 29))]:
            groups = mf.bases(2, colour, attributes=f'displaypropertiesid="{display}"') + samples_3mf.DISPLAYS
            self.assertEqual(self.cube_colours(groups, 'pid="2" pindex="0"', channels=4), {expected})

    def test_a_malformed_property_gets_a_warning(self):
        for attributes, extras in [('pid="2.0"', []), ('pid="2" pindex="1.0"', []),
                                   ('pid="2"', ['pid="2.0" p1="0"'])]:
            model = self.save(mf.model(mf.bases(2, "#ff0000", "#00ff00") + mf.cube(1, attributes, extras)))
            self.assertRegex(self.messages(model), r"not a whole number, such as '\d.0'")

    def test_what_is_lost_costs_only_its_colour(self):
        layered = mf.bases(3, "#FFFFFF") + mf.texture(4, "/a.png") + mf.layers(2, "3 4", "0 {0}")
        for groups, images, colour, words in [
                ("", {}, GREY, "does not define"), (mf.colours(2, "#FF0000"), {}, GREY, "does not define"),
                (mf.layers(2, "2", "0"), {}, GREY, "does not define"),
                (mf.colours(2, *["red"] * 4), {}, GREY, "not #RRGGBB, such as 'red'"),
                (mf.texture(2, "/a.png"), {}, GREY, "texture a.png is left out: it is not in the archive"),
                (layered, {"a": b"no image"}, WHITE, "texture a.png is left out")]:
            model = self.wall(groups, 2, **images)
            self.assertEqual(self.stripe(model, 1), [colour])
            self.assertRegex(self.messages(model), f"^voxelizer: warning: .*{words}.*\n$")


class Slicers(ThreeMfTest):
    def test_bambus_parts_have_roles_names_and_filaments(self):
        kinds = [("normal_part", 0), ("normal_part", 3), ("modifier_part", 0), ("negative_part", 0),
                 ("support_blocker", 0), ("support_enforcer", 0)]
        parts = "".join(mf.settings("part", f'id="2" subtype="{kind}"', name=f"part {i}", extruder=filament)
                        for i, (kind, filament) in enumerate(kinds))
        uses = [f'p:path="/a.model" objectid="2" {mf.moved(2 * i)}' for i in range(len(kinds))]
        project = mf.bambu(mf.settings("object", 'id="1"', parts, name="toy", extruder=2))
        model = self.save(mf.model(mf.assembly(1, *uses)), {"a.model": mf.model(mf.cube(2)), **project})
        self.assertEqual(self.objects(model), ["3MF", "toy", "part 0", "part 1"])
        self.assertEqual(self.cells(model, 1), {(0, 0, 0): GREEN, (2, 0, 0): BLUE})
        self.assertRegex(self.messages(model),
                         "note: .*modifiers.*'part 2'.*\n.*warning: .*negative.*'part 3'")

    def prusa_row(self, *volumes):
        inside = "".join(mf.settings("volume", f'firstid="{12 * i}" lastid="{12 * i + 11}"', **values)
                         for i, values in enumerate(volumes))
        project = mf.prusa(mf.settings("object", 'id="1"', inside))
        return self.save(mf.model(mf.thing(mf.cubes_in_a_row(4))), project)

    def test_prusas_volumes_are_ranges_of_triangles(self):
        model = self.prusa_row({"name": "a"}, {"modifier": 1}, {"name": "b", "extruder": 2},
                               {"volume_type": "SupportBlocker"})
        self.assertEqual(self.objects(model), ["3MF", "Object_1", "a", "b"])
        self.assertEqual(self.cells(model, 1), {(0, 0, 0): RED, (4, 0, 0): GREEN})

    def test_volumes_that_do_not_fit_the_mesh_drop_nothing(self):
        model = self.prusa_row({}, {"modifier": 1})
        self.assertEqual(self.report("info", model)["triangles"], 48)
        self.assertRegex(self.messages(model), "volumes do not match")

    def test_curas_modifiers_are_left_out(self):
        def marked(number, value):
            mark = f'<metadata name="cura:anti_overhang_mesh">{value}</metadata>'
            return mf.thing(f"<metadatagroup>{mark}</metadatagroup>" + mf.cubes_in_a_row(1), number)

        items = '<item objectid="1"/><item objectid="2"/>'
        model = self.save(mf.model(marked(1, "False") + marked(2, "True"), items))
        self.assertEqual(self.objects(model), ["3MF", "Object_1"])

    def painted(self, code, members, attribute="paint_color"):
        """A triangle with its right angle at the bottom left, then corners at the right and at the top."""
        shape = mf.mesh(mf.WALL_POINTS, [(0, 1, 3)], [f'{attribute}="{code}"'])
        return self.save(mf.model(mf.thing(shape)), members)

    def test_paint_names_any_filament(self):
        many = mf.bambu(filaments=", ".join(f'"#0000{i:02X}"' for i in range(1, 21)))
        for code, filament in [("0", 1), ("4", 1), ("8", 2), ("0C", 3), ("DC", 16), ("1FC", 19)]:
            self.assertEqual(self.stripe(self.painted(code, many), 1), [(0, 0, filament)])
        self.assertEqual(self.stripe(self.painted("0C", mf.prusa(), "slic3rpe:mmu_segmentation"), 1), [BLUE])

    def test_paint_divides_a_triangle(self):
        """Two places are near the first corner, on either side of its median. Two are near the others."""
        places = [(3, 1), (1, 3), (10, 1), (1, 10)]
        for code, expected in [("481", [RED, GREEN, RED, GREEN]), ("485", [GREEN, GREEN, GREEN, RED]),
                               ("489", [RED, RED, GREEN, RED]), ("480C2", [RED, RED, GREEN, BLUE]),
                               ("0C8483", [BLUE, BLUE, GREEN, RED]), ("4818883", [RED, GREEN, GREEN, GREEN])]:
            cells = self.cells(self.painted(code, mf.bambu()), 16)
            self.assertEqual([cells[x, y, 0] for x, y in places], expected, code)
        for code in ["81", "4481", "C", "48D", "x"]:
            self.assertRegex(self.messages(self.painted(code, mf.bambu())), f"such as '{code}', is left out")

    def test_paint_leaves_a_mesh_closed(self):
        """Each of the three neighbours of a quartered triangle is halved."""
        model = self.save(mf.model(mf.cube(1, "", ['paint_color="84843"'])), mf.bambu())
        self.assertEqual(self.report("info", model)["triangles"], 12 + 3 + 3)
        self.assertEqual(len(self.cells(model, 6, "--solid")), 6 ** 3)

    def test_standard_colours_come_before_a_slicers(self):
        cube = mf.cube(1, "", ['pid="2" p1="0" paint_color="8"'] * 12)
        content = mf.package(mf.model(mf.colours(2, "#FFFFFF") + cube), mf.bambu())
        self.assertEqual(self.colours("a.3mf", content), {WHITE})

    def test_colours_that_are_left_out_get_a_warning(self):
        for members, words in [
                ({}, "paint is left out"), ({"Metadata/PrusaSlicer3_project.json": "{}"}, "PrusaSlicer 3"),
                (mf.bambu(filaments=","), "not JSON"), (mf.bambu("<object"), "settings are left out"),
                (mf.bambu(mf.settings("object", 'id="1"', extruder=7)), "not in its list, such as number 7"),
                ({"Metadata/custom_gcode_per_layer.xml": '<a><layer type="2"/></a>'}, "at given heights")]:
            self.assertRegex(self.messages(self.painted("8", members)), f"warning: .*{words}")
