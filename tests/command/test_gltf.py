"""glTF's colours, accessors and nodes, and its faults."""
import json
import os
import struct

from gltf import CORNERS, arm, data_uri, wall
from harness import BLUE, GREEN, QUARTERS, RED, UPRIGHT, WHITE, CommandTest, png

HALVES = png([[RED, BLUE]])
FADE = png([[(*GREEN, alpha) for alpha in (255, 153, 51, 0)]])
R, G, B = ((*colour, 127) for colour in (RED, GREEN, BLUE))


def transformed(image=HALVES, sampler=None, **transform):
    reference = {"extensions": {"KHR_texture_transform": transform}}
    return wall().paint(image, sampler=sampler, reference=reference)


class Gltf(CommandTest):
    def save(self, document):
        return self.write("a.gltf", document.text())

    def test_a_texture_is_upright_wherever_it_is_kept(self):
        self.write("old brick.png", QUARTERS)
        self.write("a.glb", wall().paint(QUARTERS).binary())
        self.assertEqual(self.cells("a.glb", 2), UPRIGHT)
        apart = wall().paint("old%20brick.png")
        self.write("my data.bin", apart.data)
        self.assertEqual(self.cells(self.write("a.gltf", "\ufeff" + apart.text("my%20data.bin")), 2), UPRIGHT)

    def test_colours_are_linear_and_multiply(self):
        self.assertEqual(self.row(self.save(wall().paint(factor=[0.5, 1, 0, 1])), 1), [(188, 255, 0, 127)])
        self.assertEqual(self.row(self.save(wall([(0.5, 0, 1)] * 4)), 1), [(188, 0, 255, 127)])
        tinted = wall([(1, 0.5, 0)] * 4).paint(QUARTERS, [0.5, 1, 1, 1])
        self.assertEqual(self.cells(self.save(tinted), 2)[1, 0, 0], (188, 188, 0))
        layer = {"diffuseFactor": [0, 0, 1, 1]}
        glossy = wall().paint(extensions={"KHR_materials_pbrSpecularGlossiness": layer})
        self.assertEqual(self.row(self.save(glossy), 1), [B])

    def test_alpha_modes_hold(self):
        half = [1, 1, 1, 0.5]
        for factor, fields, alphas in [(half, {}, [127] * 4), (None, {"alphaMode": "MASK"}, [127, 127, 0, 0]),
                                       (None, {"alphaMode": "MASK", "alphaCutoff": 0.2}, [127, 127, 127, 0]),
                                       (None, {"alphaMode": "MASK", "alphaCutoff": 0}, [127] * 4),
                                       (half, {"alphaMode": "MASK"}, [127, 0, 0, 0]),
                                       (None, {"alphaMode": "BLEND"}, [127, 76, 25, 0]),
                                       (half, {"alphaMode": "BLEND"}, [64, 38, 13, 0])]:
            with self.subTest(fields):
                model = self.save(wall().paint(FADE, factor, **fields))
                self.assertEqual(self.row(model, 4), [(*GREEN, alpha) if alpha else None for alpha in alphas])
                self.assertEqual(self.row(model, 4, "--opaque"), [G] * 4)

    def test_vertex_alpha_counts_only_where_there_is_one(self):
        fading = [(1, 0, 0, 1 - x) for x, _ in CORNERS]
        self.assertEqual(self.row(self.save(wall(fading).paint(alphaMode="MASK")), 4), [R, R, None, None])
        self.assertEqual(self.row(self.save(wall(fading).paint()), 4), [R] * 4)
        self.assertEqual(
            self.cells(self.save(wall(fading).paint(alphaMode="BLEND")), 4, channels=4)[3, 0, 0][3], 16)
        for packing in ({}, {"code": "B", "normalized": True}):
            solid = wall([(255 if packing else 1, 0, 0)] * 4, **packing).paint(alphaMode="BLEND")
            self.assertEqual(self.row(self.save(solid), 2), [R, R])
        for mode in ("MASK", "BLEND"):
            self.assert_unreadable("a.gltf",
                                   wall().paint(factor=[1, 1, 1, 0], alphaMode=mode).text(), "--opaque")

    def test_wrap_modes_uv_sets_and_transforms_hold(self):
        for mode, row in {10497: [R, B, R, B], 33071: [R, B, B, B], 33648: [R, B, B, R]}.items():
            self.assertEqual(self.row(self.save(transformed(sampler={"wrapS": mode}, scale=[2, 1])), 4), row)
        for document in (wall().paint(HALVES, reference={"texCoord": 1}), transformed(texCoord=1)):
            document.attributes["TEXCOORD_1"] = document.accessor([(1 - x, y) for x, y in CORNERS])
            self.assertEqual(self.row(self.save(document), 2), [B, R])
        # (u, v) becomes (v / 2 + 1 / 2, 1 - u).
        turned = transformed(QUARTERS, rotation=1.5707963, scale=[1, 0.5], offset=[0.5, 1])
        self.assertEqual(self.cells(self.save(turned), 2),
                         {(x, y, 0): GREEN if x else WHITE for x in range(2) for y in range(2)})

    def test_quantized_and_sparse_attributes_are_read(self):
        for code, one in {"h": 32767, "H": 65535, "b": 127, "B": 255}.items():
            packed = wall().paint(QUARTERS)
            packed["extensionsRequired"] = ["KHR_mesh_quantization"]
            packed.attributes["POSITION"] = packed.accessor([(100 * x, 100 * y, 7) for x, y in CORNERS], code)
            packed.attributes["TEXCOORD_0"] = packed.accessor([(one * x, one * (1 - y)) for x, y in CORNERS],
                                                              code, normalized=True)
            self.assertEqual(self.cells(self.save(packed), 2), UPRIGHT)
            self.assertEqual(self.bounds("a.gltf"), [0, 0, 7, 100, 100, 7])
        sparse = wall()
        sparse.accessor([(5, 6, 7)])
        values = {"bufferView": len(sparse["bufferViews"]) - 1}
        indices = {"bufferView": sparse.view(b"\2"), "componentType": 5121}
        sparse["accessors"][0]["sparse"] = {"count": 1, "values": values, "indices": indices}
        self.assertEqual(self.bounds(self.save(sparse)), [0, 0, 0, 5, 6, 7])

    def test_nodes_nest_keep_doubles_and_place_only_the_shown_scene(self):
        nested = wall()
        nested["nodes"] = [{"mesh": 0, "children": [1], "translation": [5000000.25, 0, 0]},
                           {"matrix": [2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 2, 0, 0, 1], "children": [2]},
                           {"mesh": 0, "translation": [1, 0, 0]}, {"mesh": 0, "scale": [9, 9, 9]}]
        self.assertEqual(set(self.cells(self.save(nested), 1)), {(0, 0, 0), (4, 0, 0), (5, 0, 0)})
        self.assertEqual(self.bounds("a.gltf")[0], 5000000.25)

    def test_whole_numbers_may_have_a_point_and_extras_may_be_huge(self):
        document = transformed(sampler={"wrapS": 33071.0}, scale=[2, 1])
        document["accessors"][0]["count"] = 4.0
        document["extras"] = {"id": 2 ** 64 - 1}
        self.assertEqual(self.row(self.save(document), 4), [R, B, B, B])

    def test_gpu_instancing_places_every_copy(self):
        copies = wall()
        attributes = {"TRANSLATION": copies.accessor([(0, 0, 0), (3, 0, 0)]),
                      "SCALE": copies.accessor([(1, 1, 1), (2, 1, 1)])}
        copies["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
        self.assertEqual(set(self.cells(self.save(copies), 1)), {(0, 0, 0), (3, 0, 0), (4, 0, 0)})

    def test_copies_need_no_placement_and_follow_their_nodes_animated_weights(self):
        copies = wall().animate("", 0, "weights", [0, 1], [0, 0, 0, 1])
        copies.primitive["targets"] = [{"POSITION": copies.accessor([(0, 0, z)] * 4)} for z in (9, 2)]
        for attributes, right in [({"_ID": copies.accessor([7, 8])}, 1),
                                  ({"TRANSLATION": copies.accessor([(0, 0, 0), (3, 0, 0)])}, 4)]:
            copies["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
            self.call("bake", self.save(copies), "a.vxb")
            for model in ("a.gltf", "a.vxb"):
                self.assertEqual(self.bounds(model, "--time", 0.5), [0, 0, 1, right, 1, 1])

    def test_strips_fans_and_lists_give_the_same_faces(self):
        points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0), (0, 2, 0), (1, 2, 0)]
        shapes = [(5, None, [0, 1, 2, 2, 1, 3, 2, 3, 4, 4, 3, 5]), (6, [0, 1, 5, 4], [0, 1, 5, 0, 5, 4]),
                  (5, [1, 5, 0, 4], [1, 5, 0, 0, 5, 4]), (4, None, [0, 1, 2, 3, 4, 5])]
        for mode, indices, triangles in shapes:
            baked = []
            for own_mode, own_indices in ((mode, indices), (4, triangles)):
                document = wall()
                document.primitive.clear()
                document.primitive.update(mode=own_mode, attributes={"POSITION": document.accessor(points)})
                if own_indices:
                    document.primitive["indices"] = document.accessor(own_indices, "B")
                self.call("bake", self.save(document), "a.vxb")
                baked.append((self.folder / "a.vxb").read_bytes())
            self.assertEqual(*baked)

    def test_indices_may_be_sparse(self):
        document = wall()
        document.primitive["indices"] = document.accessor([0, 1, 2, 0, 2, 9], "H", sparse={
            "count": 1, "indices": {"bufferView": document.view(b"\5"), "componentType": 5121},
            "values": {"bufferView": document.view(b"\3\0")}})
        self.assertEqual(len(self.cells(self.save(document), 4)), 16)

    def test_primitives_may_share_one_large_list_of_vertices(self):
        count = 3000
        document = wall()
        points = [(2 * i + x, y, 0) for i in range(count) for x, y in CORNERS]
        positions = document.accessor(points * 30, sparse={
            "count": 1, "indices": {"bufferView": document.view(b"\6"), "componentType": 5121},
            "values": {"bufferView": document.view(struct.pack("<3f", 3, 1, 7))}})
        document["meshes"][0]["primitives"] = [
            {"attributes": {"POSITION": positions}, "mode": 6,
             "indices": document.accessor([4 * i + corner for corner in range(4)], "H")}
            for i in range(count)]
        facts = self.report("info", self.write("a.glb", document.binary()))
        self.assertEqual((facts["vertices"], facts["bounds"]["max"]), (4 * count, [2 * count - 1, 1, 7]))

    def test_primitives_may_share_one_sparse_list_in_any_order(self):
        def raised(count, order):
            """A row of squares, of which the sparse values raise every other one."""
            document = wall()
            points = [(2 * i + x, y, 0) for i in range(count) for x, y in CORNERS]
            moved = order(i for i in range(4 * count) if i // 4 % 2)
            indices, values = (document["accessors"][document.accessor(*rows)]
                               for rows in ((moved, "I"), ([(*points[i][:2], 3) for i in moved],)))
            positions = document.accessor(points, sparse={"count": len(moved), "indices": indices,
                                                          "values": values})
            document["meshes"][0]["primitives"] = [
                {"attributes": {"POSITION": positions}, "mode": 6,
                 "indices": document.accessor([4 * i + corner for corner in range(4)], "I")}
                for i in range(count)]
            return self.write("a.glb", document.binary())

        for order in (sorted, lambda elements: sorted(elements, reverse=True)):
            self.assertEqual({(x, z > 0) for x, _, z in self.cells(raised(5, order), 1)},
                             {(2 * i, i % 2 == 1) for i in range(5)})
        model = raised(20000, sorted)
        before = os.times().children_user
        self.assertEqual(self.bounds(model), [0, 0, 0, 39999, 1, 3])
        self.assertLess(os.times().children_user - before, 3)

    def test_a_large_mesh_is_the_same_from_any_buffer_and_with_any_threads(self):
        side = 400
        document = wall().paint(QUARTERS)
        points = [(x, y) for y in range(side + 1) for x in range(side + 1)]
        document.attributes["POSITION"] = document.accessor([(x, y, 0) for x, y in points] * 2)
        uvs = [(x / side, 1 - y / side) for x, y in points]
        document.attributes["TEXCOORD_0"] = document.accessor(uvs * 2)
        steps = (0, 1, side + 2, len(points), len(points) + side + 2, len(points) + side + 1)
        document.primitive["indices"] = document.accessor(
            [x + y * (side + 1) + step for x, y in points if max(x, y) < side for step in steps], "I")
        self.write("a.bin", document.data)
        baked = set()
        for name, content, threads in [("a.glb", document.binary(), 1), ("b.glb", document.binary(), 3),
                                       ("a.gltf", document.text(), 2), ("b.gltf", document.text("a.bin"), 2)]:
            self.assertEqual(self.cells(self.write(name, content), 2, "--threads", threads), UPRIGHT)
            self.call("bake", name, "a.vxb", "--threads", threads)
            baked.add((self.folder / "a.vxb").read_bytes())
        self.assertEqual(len(baked), 1)
        self.assertEqual(self.report("info", "a.glb")["vertices"], len(points))

    def test_a_model_may_have_many_buffer_files_and_lack_those_that_it_does_not_use(self):
        document = wall()
        document["buffers"] = [{"uri": f"{i}.bin", "byteLength": 36} for i in range(21)]
        document["meshes"][0]["primitives"] = []
        for i in range(20):
            self.write(f"{i}.bin", struct.pack("<9f", i, 0, 0, i + 1, 0, 0, i, 1, 0))
            view = document.add("bufferViews", {"buffer": 1 + i, "byteLength": 36})
            positions = document.add("accessors",
                                     {**document["accessors"][0], "bufferView": view, "count": 3})
            document["meshes"][0]["primitives"].append({"attributes": {"POSITION": positions}})
        self.assertEqual(len(self.cells(self.save(document), 1)), 20)

    def test_a_hidden_node_hides_its_descendants_but_still_moves_a_skin(self):
        def visible(value):
            return {"extensions": {"KHR_node_visibility": {"visible": value}}}

        document = wall().require("KHR_node_visibility")
        document["nodes"] = [{"mesh": 0, "children": [1], **visible(True)},
                             {"mesh": 0, "children": [2], "translation": [2, 0, 0], **visible(False)},
                             {"mesh": 0, "translation": [2, 0, 0], **visible(True)}]
        self.assertEqual(self.bounds(self.save(document)), [0, 0, 0, 1, 1, 0])
        del document["scenes"]
        self.assertEqual(self.bounds(self.save(document)), [0, 0, 0, 1, 1, 0])
        document["nodes"][0].update(visible(False))
        self.assert_unreadable("a.gltf", document.text(), "hidden")
        posed = arm()
        posed["nodes"][1].update(visible(False))
        self.assertEqual(self.bounds(self.save(posed), "--time", 1), [0, 0, 0, 2, 1, 0])

    def test_a_pointer_may_name_what_an_animation_moves(self):
        document = wall().animate("", 0, "pointer", [0, 1], [(0, 0, 0), (4, 0, 0)])
        document.require("KHR_animation_pointer")
        for pointer, left, has_note in (("/nodes/0/translation", 2, False),
                                        ("/materials/0/emissiveFactor", 0, True)):
            document["animations"][0]["channels"][0]["target"] = {
                "path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}
            self.assertEqual(self.bounds(self.save(document), "--time", 0.5)[0], left)
            self.assertEqual("stay as saved" in self.call("info", "a.gltf")[1], has_note)

    def test_an_unknown_required_extension_stops_only_what_has_it(self):
        def attempt(owner_of):
            document = wall().paint(QUARTERS).require("ACME_new", "KHR_lights_punctual",
                                                      "KHR_physics_rigid_bodies")
            document["nodes"][0]["extensions"] = {"KHR_physics_rigid_bodies": {}}
            document["materials"][0]["normalTexture"] = document.texture(HALVES)
            document.attributes["NORMAL"] = document.accessor([(0, 0, 1)] * 4)
            document.update(cameras=[{}], materials=document["materials"] + [{}])
            document["nodes"] += [{"mesh": 0}, {"camera": 0}]
            document["scenes"][0]["nodes"].append(2)
            owner_of(document).setdefault("extensions", {})["ACME_new"] = {}
            return document

        for array, number in [("cameras", 0), ("materials", 1), ("nodes", 1), ("nodes", 2), ("textures", 1),
                              ("images", 1), ("accessors", 3)]:
            with self.subTest(f"{array}[{number}]"):
                self.assertEqual(self.cells(self.save(attempt(lambda d: d[array][number])), 2), UPRIGHT)
                self.assertEqual("ACME_new" in self.call("info", "a.gltf")[1],
                                 (array, number) == ("nodes", 2))
        owners = [lambda d, array=array: d[array][0] for array in
                  ("nodes", "meshes", "accessors", "bufferViews", "materials", "images", "samplers",
                   "textures", "scenes")]
        for owner_of in [*owners, lambda d: d, lambda d: d.primitive]:
            self.assert_unreadable("a.gltf", attempt(owner_of).text(), "requires .*ACME_new")

    def test_a_required_extension_that_no_part_has_stops_only_if_it_could_change_them_all(self):
        def requiring(name, **stated):
            document = wall().paint(QUARTERS).require(name)
            document["extensions"] = {name: stated} if stated else {}
            return document

        for document in (requiring("ACME_lamps", lamps=[{}], shades=[]), requiring("KHR_texture_basisu"),
                         requiring("EXT_texture_avif"), requiring("ADOBE_materials_thin_transparency")):
            self.assertEqual(self.cells(self.save(document), 2), UPRIGHT)
        for document in (requiring("ACME_shift", by=[1, 2, 3]), requiring("ACME_shift", by=2, lamps=[{}])):
            self.assert_unreadable("a.gltf", document.text(), "requires .*ACME_shift")

    def test_null_stands_for_absent_and_the_version_may_be_left_out(self):
        document = wall().paint(QUARTERS)
        document["nodes"][0].update(skin=None, matrix=None, extensions={"a": None})
        document["accessors"][0].update(sparse=None, byteOffset=None)
        document.primitive.update(mode=None)
        for asset in (document["asset"], {"version": 2}, None):
            document["asset"] = asset
            self.assertEqual(self.cells(self.save(document), 2), UPRIGHT)

    def test_half_of_a_surrogate_pair_costs_only_its_letter(self):
        document = wall()
        document["nodes"][0]["name"] = "\ude00\ud83d\U0001f600\\ud83d\ud83d"
        self.assertEqual(self.report("info", self.save(document))["objects"][0]["name"],
                         "\ufffd\ufffd\U0001f600\\ud83d\ufffd")

    def test_blanks_a_byte_order_mark_and_later_chunks_are_passed_over(self):
        document = wall().paint(QUARTERS)
        self.assertEqual(self.cells(self.write("a.gltf", " \n" * 3000 + document.text()), 2), UPRIGHT)
        plain = document.binary()
        text_bytes, = struct.unpack_from("<I", plain, 12)
        self.write("a.glb", plain[:8] + struct.pack("<II", len(plain) + 16, text_bytes + 4) +
                   b"JSON\xef\xbb\xbf " + plain[20:] + struct.pack("<I4sI", 4, b"BIN", 0))
        self.assertEqual(self.cells("a.glb", 2), UPRIGHT)

    def test_json_may_be_written_in_any_valid_way(self):
        document = wall().paint(data_uri(QUARTERS).rstrip("="))
        document["nodes"][0].update({f"key{i}": [[], {}, None, True, -0.0, 1e-300] for i in range(40)},
                                    name='T\u00fcr "\U0001f600"\\',
                                    translation=[1.5e-7, -12345678.123456789, 1e22])
        text = json.dumps(json.loads(document.text()), indent="\t").replace("/", "\\/").replace("\n", "\r\n")
        for spelling in (text, text.replace('"mesh": 0', '"mesh": 7, "m\\u0065sh": 0') + "\0",
                         text.replace('"indices": 2', '"indices": 0, "indices": 2e0'),
                         json.dumps(json.loads(text), ensure_ascii=False)):
            facts = self.report("info", self.write("a.gltf", spelling))
            self.assertEqual((facts["objects"][0]["name"], facts["bounds"]["min"], facts["warnings"]),
                             (document["nodes"][0]["name"], document["nodes"][0]["translation"], []))

    def test_faults_in_json_are_named_with_their_line(self):
        for value in ("01", "1.", "-", "+1", "1e", ".5", "NaN", "tru", "[1,]", "[1 2]", '{"a"}', '{"a":1,}',
                      "{1:2}", "[}", '"\\x"', '"\\ud80"', '"\t"', "'a'", "[" * 3000 + "]" * 3000):
            with self.subTest(value[:9]):
                self.assert_unreadable("a.gltf", f'{wall().text()[:-1]},\n"extras": {value}}}',
                                       "line 2 of its JSON")
        self.assert_unreadable("a.gltf", wall().text() + "\n\n{}", "line 3 of its JSON")
        self.assert_unreadable("a.gltf", wall().text().encode()[:-1] + b',"extras":"\xfc"}', "byte 0xfc")

    def test_faults_are_named(self):
        chain = [{"children": [i + 1]} for i in range(1024)] + [{"mesh": 0}]
        vast = {"type": "VEC3", "componentType": 5126, "count": 10 ** 8}
        faults = [
            (lambda d: d.update(extensionsRequired=["ACME_geometry"]), "ACME_geometry"),
            (lambda d: d.primitive.update(indices=d.accessor([0, 1, 2, 0, 2, 4], "H")), "out of range"),
            (lambda d: d.primitive.update(indices=d.accessor([0, 1, 4], "H")), "out of range"),
            (lambda d: d["asset"].update(version="3.0"), "glTF 3.0"),
            (lambda d: d.primitive.update(material=3), r"materials\[3\]"),
            (lambda d: d.attributes.update(TEXCOORD_0=d.accessor([(0, 0)])), "TEXCOORD_0"),
            (lambda d: d["accessors"][0].update(count=5), "does not fit"),
            (lambda d: d["bufferViews"][0].update(byteLength=9999), "past its buffer"),
            (lambda d: d.update(nodes=[{"children": [1]}, {"children": [0], "mesh": 0}]), "cycle"),
            (lambda d: d.update(nodes=[{"children": [1, 1]}, {"mesh": 0}]), "two parents"),
            (lambda d: d.update(scenes=[{}]), "shows none"),
            (lambda d: d.attributes.update(WEIGHTS_0=d.accessor([(1, 0, 0, 0)] * 4)), "pair up"),
            (lambda d: d.attributes.update(POSITION=d.add("accessors", vast)), "without data"),
            (lambda d: d.primitive.update(targets=[{"POSITION": 0}] * 10 ** 5), "morph targets"),
            (lambda d: d.attributes.update({f"{name}_{i}": 0 for name in ("JOINTS", "WEIGHTS")
                                            for i in range(65)}),
             "more than 256 joints"),
            (lambda d: d.update(nodes=chain), "1,024 deep")]
        for change, words in faults:
            with self.subTest(words):
                document = wall()
                change(document)
                self.assert_unreadable("a.gltf", document.text(), words)
        self.write("short.bin", wall().data[:-1])
        self.assert_unreadable("a.gltf", wall().text("short.bin"), "short.bin is truncated")
        self.assert_unreadable("a.gltf", wall().text("gone.bin"), "gone.bin was not found")
        self.assert_unreadable("a.gltf", wall().text()[:-9], "line 1")
        self.assert_unreadable("a.glb", wall().binary()[:-9], "truncated")

    def test_too_many_instanced_triangles_are_refused_at_once(self):
        crowd = wall()
        crowd.primitive["indices"] = crowd.accessor([0, 1, 2] * 100000, "B")
        member = {"mesh": 0, "rotation": [0, 0.6, 0, 0.8]}
        crowd["nodes"] = [{"children": list(range(1, 10002))}] + [member] * 10001
        self.assert_unreadable("a.gltf", crowd.text(), "1,000,000,000 triangles")
