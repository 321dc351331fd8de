"""Emission, transmission, metallic, roughness and normals, from each format of model to the voxels."""
import math

import threemf
from fbx import SQUARE, Scene, layer, record
from gltf import CORNERS, arm, glossy, wall
from harness import BLUE, DEVICE, GOLDEN, GREEN, QUARTERS, RED, UPRIGHT, WALL, CommandTest, png
from samples_assimp import TEXTURE, collada
from sparse import ALL_CHANNELS, read_npz

BLACK, YELLOW, WHITE = (0, 0, 0), (255, 255, 0), (255, 255, 255)
LEANING = (0.6, 0, 0.8)
DIM = png([[(100, 50, 0)]])


def halves(left, right):
    """An image with one colour, or one grey, in each half."""
    return png([[each if isinstance(each, tuple) else (each,) * 3 for each in (left, right)]])


def glass(transmission, texture=None, made=None, **paint):
    made = made or wall()
    stated = {"transmissionFactor": transmission}
    if texture:
        stated["transmissionTexture"] = made.texture(texture)
    return made.paint(extensions={"KHR_materials_transmission": stated}, **paint)


def lamp():
    """The arm with a map of each kind, and a morph target that turns its normals. tests/golden/lamp-v3.vxb
    was baked from it."""
    made = arm()
    made.attributes["NORMAL"] = made.accessor([(0, 0, 1)] * 4)
    made.attributes["TEXCOORD_1"] = made.accessor([(1 - x, y) for x, y in CORNERS])
    made.primitive["targets"] = [{"NORMAL": made.accessor([(0.5, y, 0) for _, y in CORNERS])}]
    made["meshes"][0]["weights"] = [0.5]
    clear = {"transmissionFactor": 0.5, "transmissionTexture": made.texture(halves((50, 0, 0), (200, 0, 0)))}
    made.paint(png([[(0, 0, 90)]]), extensions={"KHR_materials_transmission": clear},
               emissiveFactor=[1, 1, 1], emissiveTexture={**made.texture(halves(RED, GREEN)), "texCoord": 1})
    values = made.texture(png([[(9, 100, 200), (9, 240, 20)]]))
    made["materials"][0]["pbrMetallicRoughness"].update(metallicFactor=0.5, metallicRoughnessTexture=values)
    return made


class ModelTest(CommandTest):
    def glb(self, made):
        return self.write("a.glb", made.binary())

    def obj(self, statements, text=WALL):
        self.write("wall.mtl", f"newmtl paint\n{statements}\n")
        return self.write("wall.obj", text)

    def channels(self, model, height=2, *options, wanted=ALL_CHANNELS):
        """For each array, the value of each cell."""
        self.errors = self.call(model, height, "out.npz", "--with", wanted, "--device", DEVICE, *options)[1]
        arrays = read_npz(self.folder / "out.npz")
        names = [name.replace("normal", "normals") for name in wanted.split(",")]
        return {name: dict(zip(arrays["coords"], arrays[name])) for name in names}

    def assert_near(self, found, wanted, tolerance):
        pairs = zip(found, wanted) if isinstance(wanted, (tuple, list)) else [(found, wanted)]
        self.assertLessEqual(max(abs(a - b) for a, b in pairs), tolerance, (found, wanted))

    def assert_halves(self, model, *options, **wanted):
        """Checks the left and right cell of a wall's bottom row in each named array, also after baking."""
        self.call("bake", model, "baked.vxb")
        found = self.channels(model, 2, *options)
        self.assertEqual(self.channels("baked.vxb", 2, *options), found)
        for name, values in wanted.items():
            for x, value in enumerate(values):
                self.assert_near(found[name][x, 0, 0], value, 1)


class Emission(ModelTest):
    def test_it_is_added_to_the_colour_and_clamped(self):
        strength = {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}
        made = wall().paint(factor=[0.25, 0.5, 0, 1], emissiveFactor=[0.0625, 1, 0], extensions=strength)
        self.assertEqual(self.colours("a.glb", made.binary()), {(188, 255, 0)})

    def test_a_material_that_only_glows_shows_its_glow(self):
        self.write("a.png", QUARTERS)
        made = wall()
        made.paint(factor=[0, 0, 0, 1], emissiveFactor=[1, 1, 1], emissiveTexture=made.texture("a.png"))
        scene = Scene()
        scene.texture(scene.material(scene.wall(), "glow", {"DiffuseColor": BLACK}), "EmissiveColor", "a.png")
        for model in (self.glb(made), self.obj("map_Ke a.png"), self.write("a.fbx", scene.binary()),
                      self.write("a.dae", collada(f"<emission>{TEXTURE}</emission>"))):
            self.assertEqual(self.cells(model, 2), UPRIGHT, model)
        self.assertEqual({*self.cells(self.obj("Ke 0 1 0"), 2).values()}, {GREEN})

    def test_without_its_map_a_material_does_not_glow(self):
        lost, unmapped, empty = wall(), wall(), wall()
        del unmapped.attributes["TEXCOORD_0"]
        for made, texture in [(lost, lost.texture("gone.png")), (unmapped, unmapped.texture(QUARTERS)),
                              (empty, {"index": empty.add("textures", {})})]:
            made.paint(factor=[0, 0, 1, 1], emissiveFactor=[1, 1, 1], emissiveTexture=texture)
            self.assertEqual(self.colours("a.glb", made.binary()), {BLUE})
        self.assertIn("gone.png is left out", self.call(self.glb(lost), 2, "out.svo")[1])

    def test_a_shadeless_texture_is_not_washed_out(self):
        self.write("a.png", DIM)
        for statements, colour in [("Ke 1 1 1", (100, 50, 0)), ("map_Ke a.png", (100, 50, 0)),
                                   ("Ke 2 2 2\nmap_Ke a.png", (138, 71, 0)), ("Ke 0 0 1", (100, 50, 255))]:
            self.assert_near(self.cells(self.obj(f"map_Kd a.png\n{statements}"), 1)[0, 0, 0], colour, 1)
        made = wall().paint(DIM, emissiveFactor=[1, 1, 1], emissiveTexture={"index": 0})
        self.assert_near(self.cells(self.glb(made), 1)[0, 0, 0], (138, 71, 0), 1)

    def test_plain_white_emission_hides_no_hue(self):
        for statements, colour in [("Kd 1 0 0\nKe 1 1 1", RED), ("Kd 1 0 0\nKe 0.2 0.2 0.2", (255, 51, 51)),
                                   ("Kd 1 0 0\nKe 2 2 2", WHITE), ("Kd 0.5 0.5 0.5\nKe 1 1 1", WHITE)]:
            self.assertEqual(self.cells(self.obj(statements), 1), {(0, 0, 0): colour}, statements)
        shading = "<emission><color>1 1 1 1</color></emission><diffuse><color>0 0 1 1</color></diffuse>"
        self.assertEqual(self.colours("a.dae", collada(shading)), {BLUE})
        made = wall().paint(factor=[1, 0, 0, 1], emissiveFactor=[1, 1, 1])
        self.assertEqual(self.colours("a.glb", made.binary()), {WHITE})


class Transmission(ModelTest):
    def alphas(self, made, *options):
        return [cell and cell[3] for cell in self.row(self.glb(made), 4, *options)[::3]]

    def test_it_lowers_the_alpha_in_every_mode(self):
        holes = halves((*RED, 0), (*RED, 255))
        for made, alphas in [(glass(0), [127, 127]), (glass(0.25), [95, 95]), (glass(1), [13, 13]),
                             (glass(0.25, factor=[1, 1, 1, 0.5], alphaMode="BLEND"), [48, 48]),
                             (glass(0.25, factor=[1, 1, 1, 0.6], alphaMode="MASK"), [95, 95]),
                             (glass(0.25, image=holes, alphaMode="MASK"), [None, 95]),
                             (glass(1, halves(GREEN, RED)), [127, 13]),
                             (glass(0.25, halves(RED, BLUE), image=holes), [95, 127]),
                             (glass(1, halves(RED, RED), image=holes, alphaMode="MASK"), [None, 13]),
                             (glass(1, "gone.png"), [127, 127])]:
            with self.subTest(made["materials"]):
                self.assertEqual(self.alphas(made), alphas)
                self.assertEqual(self.alphas(made, "--opaque"), [127, 127])

    def test_vertex_alphas_still_cut(self):
        made = glass(1, halves(RED, RED), wall([(1, 1, 1, x) for x, _ in CORNERS]), alphaMode="MASK")
        self.assertEqual(self.alphas(made), [None, 127])


class Maps(ModelTest):
    def test_gltf(self):
        self.assert_halves(self.glb(lamp()), metallic=(100, 10), roughness=(100, 240), emission=(GREEN, RED))
        baked, source = (len(self.report("info", name)["textures"]) for name in ("baked.vxb", "a.glb"))
        self.assertEqual(baked, source + 1)  # one texture has both metallic and roughness
        self.assert_halves(self.glb(wall()), metallic=[255] * 2, roughness=[255] * 2, emission=[BLACK] * 2)

    def test_specular_glossiness(self):
        made = glossy(halves(BLACK, BLUE), halves((*YELLOW, 255), (10, 10, 10, 51)))
        self.assert_halves(self.glb(made), metallic=(255, 0), roughness=(0, 204))
        self.assertEqual(self.row("a.glb", 2), [(*YELLOW, 127), (*BLUE, 127)])

    def test_mtl(self):
        self.write("a.png", halves((10, 100, 0), (250, 200, 0)))
        model = self.obj("Pm 0.5\nmap_Pm -imfchan r -o 0.5 0 a.png\nmap_Pr -imfchan g -mm 0.2 0.5 a.png")
        self.assert_halves(model, metallic=(125, 5), roughness=(101, 151))
        self.assert_halves(self.obj("Ns 30"), metallic=(0, 0), roughness=(128, 128))

    def test_fbx_with_embedded_images_and_a_second_uv_set(self):
        scene = Scene(creator="Blender")
        sets = [layer("UV", "ByVertice", [(x, y) for x, y, _ in SQUARE], name="first"),
                layer("UV", "ByVertice", [(1 - x, y) for x, y, _ in SQUARE], name="second", number=1)]
        material = scene.material(scene.wall(layers=sets), "metal", {"DiffuseColor": (1, 0, 0)})
        scene.texture(material, "ReflectionFactor", "m.png", {"UVSet": "second"}, halves(30, 90))
        scene.texture(material, "ShininessExponent", "r.png", None, halves(60, 200))
        self.assert_halves(self.write("a.fbx", scene.binary()), metallic=(90, 30), roughness=(60, 200))

    def test_3mf(self):
        display = ('<m:pbmetallictexturedisplayproperties id="9" metallictextureid="105" '
                   'roughnesstextureid="105"/>')
        text = threemf.model(display + threemf.texture(5, "/a.png", attributes='displaypropertiesid="9"')
                             + threemf.wall(5))
        model = self.write("a.3mf", threemf.package(text, {"a.png": halves((10, 20, 0), (110, 120, 0))}))
        self.assert_halves(model, metallic=(20, 120), roughness=(10, 110))

    def test_udim_tiles_beside_an_ordinary_map(self):
        for name, value in {"m.1001": 40, "m.1002": 90, "e.1002": RED, "r.1001": 1, "r.1002": 2}.items():
            self.write(f"{name}.png", halves(value, value))
        self.write("r.png", halves(70, 150))
        text = WALL.replace("vt 1 ", "vt 2 ")
        model = self.obj("map_Pm m.<UDIM>.png\nmap_Pr -clamp on -s 0.5 1 r.png\nmap_Ke e.<UDIM>.png", text)
        self.assert_halves(model, metallic=(40, 90), roughness=(70, 150), emission=(BLACK, RED))
        model = self.obj("map_Pm m.<UDIM>.png\nmap_Pr r.<UDIM>.png", text)
        self.assert_halves(model, metallic=(40, 90), roughness=(1, 2))

    def test_a_job_opens_only_the_maps_of_its_channels(self):
        model = self.obj("Pm 0.2\nmap_Pm metal.png\nmap_Pr rough.png")
        self.assertEqual(self.call(model, 2, "out.svo")[1], "")
        self.assertEqual({*self.channels(model, wanted="metallic")["metallic"].values()}, {51})
        self.assertEqual(("metal.png" in self.errors, "rough.png" in self.errors), (True, False))

    def test_a_map_that_is_kept_in_part_gives_the_values_of_the_whole(self):
        rows = [[(x // 4, y // 4, (x + y) % 256) for x in range(1024)] for y in range(0, 1024, 4)]
        made = wall()
        made.attributes["TEXCOORD_0"] = made.accessor([(0.5 + x / 50, 0.3 + y / 20) for x, y in CORNERS])
        texture = made.texture(png(rows))
        made.paint(emissiveFactor=[1, 1, 1], emissiveTexture=texture)
        made["materials"][0]["pbrMetallicRoughness"]["metallicRoughnessTexture"] = texture
        self.call("bake", self.glb(made), "a.vxb")
        for options in ([], ["--solid"]):
            found = self.channels("a.glb", 16, "--memory", "1M", *options)
            self.assertEqual(found, self.channels("a.vxb", 16, *options))
            self.assertGreater(len({*found["metallic"].values()}), 16)


class Normals(ModelTest):
    def assert_normals(self, model, normal, *options):
        """Checks every voxel's normal, also after baking. A sheet may be seen from either side."""
        self.call("bake", model, "baked.vxb")
        length = math.hypot(*normal)
        for each in (model, "baked.vxb"):
            normals = self.channels(each, 3, "--fit", "longest", *options, wanted="normal")["normals"]
            self.assertTrue(normals)
            for found in {*normals.values()}:
                side = math.copysign(1 / length, sum(a * b for a, b in zip(found, normal)))
                self.assert_near(found, [side * value for value in normal], 0.015)

    def leaning(self, made):
        made.attributes["NORMAL"] = made.accessor([LEANING] * 4)
        return made

    def test_each_reader_gives_the_files(self):
        points = "".join(f"{x} {y} 0 0.6 0 0.8\n" for x, y in CORNERS)
        header = "".join(f"property float {name}\n" for name in ("x", "y", "z", "nx", "ny", "nz"))
        scene = Scene()
        scene.wall(layers=[layer("Normal", "ByVertice", [LEANING] * 4)])
        normals = ('<source id="n"><float_array id="nf" count="12">' + "0.6 0 0.8 " * 4 + "</float_array>"
                   '<technique_common><accessor source="#nf" count="4" stride="3"><param name="X"/>'
                   '<param name="Y"/><param name="Z"/></accessor></technique_common></source>')
        models = {
            "a.obj": "".join(f"v {x} {y} 0\n" for x, y in CORNERS) + "vn 3 0 4\nf 1//1 2//1 3//1 4//1\n",
            "a.ply": f"ply\nformat ascii 1.0\nelement vertex 4\n{header}element face 1\n"
                     f"property list uchar int vertex_indices\nend_header\n{points}4 0 1 2 3\n",
            "a.off": f"NOFF\n4 1 0\n{points}4 0 1 2 3\n", "a.glb": self.leaning(wall()).binary(),
            "a.fbx": scene.binary(),
            "a.dae": collada(sources=normals, inputs='<input semantic="NORMAL" source="#n" offset="0"/>')}
        for name, content in models.items():
            with self.subTest(name):
                self.assert_normals(self.write(name, content), LEANING)

    def test_an_stl_has_its_faces_normals_whatever_it_states(self):
        corners = "vertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n"
        facet = f"facet normal 1 0 1\nouter loop\n{corners}endloop\nendfacet\n"
        self.assert_normals(self.write("a.stl", f"solid\n{facet}endsolid\n"), (0, 0, 1))

    def test_they_follow_nodes_and_axes(self):
        made = self.leaning(wall())
        self.assert_normals(self.glb(made), (0.6, 0.8, 0), "--up", "z")
        made["nodes"][0]["scale"] = [-2, 1, 1]
        self.assert_normals(self.glb(made), (-0.3, 0, 0.8))

    def test_they_follow_a_skin(self):
        made = self.leaning(arm())
        made.attributes["JOINTS_0"] = made.accessor([(1, 0, 0, 0)] * 4, "B")
        self.assert_normals(self.glb(made), (0, -0.6, 0.8), "--time", 1)
        made["nodes"][2]["scale"] = [-2, 1, 1]
        self.assert_normals(self.glb(made), (-0.3, 0, 0.8))

    def test_they_follow_a_skin_of_dual_quaternions(self):
        """Halfway between a still bone and one that has turned by 120 degrees."""
        scene = Scene()
        normals = layer("Normal", "ByVertice", [LEANING] * 4)
        geometry = scene.mesh("wall", SQUARE, [(0, 1, 2, 3)], layers=[normals])[1]
        bones = [scene.model("still"), scene.model("turned", {"Lcl Rotation": (0, 0, 120)})]
        scene.skin(geometry, [(bone, (0, 0, 0), dict.fromkeys(range(4), 0.5)) for bone in bones],
                   [record("SkinningType", "DualQuaternion")])
        self.assert_normals(self.write("a.fbx", scene.binary()), (0.3, 0.3 * math.sqrt(3), 0.8))

    def test_they_follow_a_morph_target_by_its_normals_or_else_by_its_faces(self):
        made = self.leaning(wall())
        target = {"POSITION": made.accessor([(0, 0, 2 * y) for _, y in CORNERS])}
        made.primitive["targets"], made["meshes"][0]["weights"] = [target], [0.5]
        self.assert_normals(self.glb(made), (0.6, -0.8 / math.sqrt(2), 0.8 / math.sqrt(2)))
        target["NORMAL"] = made.accessor([(-1.2, -1.2, 0)] * 4)
        self.assert_normals(self.glb(made), (0, -0.6, 0.8))


class Baked(ModelTest):
    def test_the_golden_file_of_version_3_opens_whole(self):
        golden = GOLDEN / "lamp-v3.vxb"
        for options in ([], ["--time", 0.5]):
            wanted = self.channels(self.glb(lamp()), 8, *options)
            self.assertEqual(self.channels(golden, 8, *options), wanted)
            self.assertEqual(self.errors, "")
        self.assertEqual(self.cells(golden, 8, channels=4), self.cells("a.glb", 8, channels=4))

    def test_an_earlier_version_says_what_it_lacks_even_when_baked_again(self):
        self.call("bake", GOLDEN / "puppet-v1.vxb", "again.vxb")
        for model in (GOLDEN / "puppet-v1.vxb", "again.vxb"):
            found = self.channels(model)
            self.assertEqual([{*found[name].values()} for name in ("metallic", "roughness", "emission")],
                             [{0}, {255}, {BLACK}])
            self.assertRegex(self.errors, "no metallic, .*\n.*no normals for posed meshes")
