"""glTF's images in other formats, and its specular-glossiness materials."""
import subprocess

from gltf import data_uri, glossy, wall
from harness import BLUE, GREEN, QUARTERS, RED, UPRIGHT, WHITE, CommandTest, png

KTX2 = b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(80)
BLACK, GOLD, PLASTIC = (0, 0, 0), (255, 200, 80), (56, 56, 56)


def offered(extension, image, fallback=None):
    """The wall, whose texture has its image from that extension."""
    made = wall().paint(fallback or image).require(extension)
    source = made["textures"][made.texture(image)["index"]]["source"]
    made["textures"] = [{"extensions": {extension: {"source": source}},
                         **({"source": 0} if fallback else {})}]
    return made


class GltfTextures(CommandTest):
    def save(self, document):
        return self.write("a.gltf", document.text())

    def colours_of(self, document, width=2):
        return [cell[:3] for cell in self.row(self.save(document), width)]

    def test_webp_is_read(self):
        self.write("a.png", QUARTERS)
        subprocess.run(["cwebp", "-quiet", "-lossless", "a.png", "-o", "a.webp"], cwd=self.folder, check=True)
        for image in ("a.webp", (self.folder / "a.webp").read_bytes()):
            self.assertEqual(self.cells(self.save(offered("EXT_texture_webp", image)), 2), UPRIGHT)

    def test_a_fallback_image_stands_in_for_one_that_is_not_decoded(self):
        for extension in ("KHR_texture_basisu", "EXT_texture_avif"):
            self.assertEqual(self.cells(self.save(offered(extension, KTX2, QUARTERS)), 2), UPRIGHT)

    def test_without_one_the_way_out_is_named(self):
        self.assert_unreadable("a.gltf", offered("KHR_texture_basisu", KTX2).text(),
                               "KHR_texture_basisu.*gltf-transform ktxdecompress")
        self.assert_unreadable("a.gltf", offered("EXT_texture_avif", KTX2).text(), "EXT_texture_avif")
        optional = offered("KHR_texture_basisu", KTX2).require()
        self.assertRegex(self.call("info", self.save(optional))[1], r"warning: .*images\[1\] is left out")

    def test_an_image_without_data_is_left_out(self):
        document = wall().paint(QUARTERS)
        document["images"][0].clear()
        self.assertRegex(self.call("info", self.save(document))[1], r"warning: .*images\[0\] is left out")

    def test_maps_that_give_no_base_colour_stop_nothing(self):
        document = offered("KHR_texture_basisu", KTX2)
        document["materials"][0] = {
            "emissiveTexture": {"index": 9}, "normalTexture": {"index": 0}, "emissiveFactor": "bright",
            "pbrMetallicRoughness": {"baseColorTexture": document.texture(QUARTERS),
                                     "metallicRoughnessTexture": {"index": 0}}}
        self.assertEqual(self.cells(self.save(document), 2), UPRIGHT)
        self.assertEqual(self.report("info", "a.gltf")["warnings"], [])

    def test_a_glossy_metal_has_its_specular_colour_and_nothing_else_does(self):
        for diffuse, specular, colour in [([0, 0, 0], [1, 0.5, 0], (255, 188, 0)),
                                          ([0, 0, 0], [0.04] * 3, BLACK),
                                          ([0.5, 0, 0], [0.04] * 3, (188, 0, 0)),
                                          ([0.5, 0, 0], [1, 1, 1], (188, 0, 0)),
                                          ([0.2, 0, 0], [1, 1, 1], (124, 0, 0)),
                                          ([0.1, 0.05, 0], [0.5] * 3, (89, 63, 0)),
                                          ([0, 0, 0], [0.5] * 3, (188, 188, 188))]:
            document = glossy(diffuseFactor=[*diffuse, 1], specularFactor=specular)
            self.assertEqual(self.colours_of(document, 1), [colour])

    def test_that_holds_for_each_texel(self):
        diffuse = png([[BLACK, BLACK, BLACK, (10, 90, 200)]])
        specular = png([[GOLD, PLASTIC]] * 3)
        self.write("diffuse.png", diffuse)
        self.write("specular.png", specular)
        for images in ((diffuse, specular), ("diffuse.png", "specular.png"),
                       map(data_uri, (diffuse, specular))):
            self.assertEqual(self.colours_of(glossy(*images), 4), [GOLD, GOLD, BLACK, (10, 90, 200)])
        self.assertEqual(self.colours_of(glossy(None, specular, diffuseFactor=[0, 0, 0, 1])), [GOLD, BLACK])
        halves = png([[BLACK, WHITE]])
        self.assertEqual(self.colours_of(glossy(halves, specularFactor=[0, 1, 0],
                                                diffuseFactor=[1, 0, 0, 1])),
                         [GREEN, RED])
        self.assertEqual(self.colours_of(glossy(halves)), [BLACK, WHITE])

    def test_materials_without_metal_still_share_their_diffuse_texture(self):
        document = glossy(png([[WHITE, RED]]), png([[(100, 100, 100)] * 2]))
        layer = document["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"]
        tinted = {"KHR_materials_pbrSpecularGlossiness": {**layer, "diffuseFactor": [1, 0, 1, 1]}}
        document["meshes"][0]["primitives"].append(
            {**document.primitive, "material": document.add("materials", {"extensions": tinted})})
        self.assertEqual(len(self.report("info", self.save(document))["textures"]), 1)

    def test_the_diffuse_alpha_still_cuts(self):
        document = glossy(png([[(*BLACK, 255), (*BLACK, 0)]]), png([[(*BLUE, 0)]]))
        document["materials"][0]["alphaMode"] = "MASK"
        self.assertEqual(self.row(self.save(document), 2), [(*BLUE, 127), None])

    def test_a_specular_texture_of_no_use_is_named_only_if_it_could_count(self):
        apart = glossy(QUARTERS, QUARTERS)
        layer = apart["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"]
        layer["specularGlossinessTexture"]["texCoord"] = 1
        packed = glossy(QUARTERS, KTX2).require("KHR_texture_basisu")
        packed["textures"][1] = {"extensions": {"KHR_texture_basisu": {"source": 1}}}
        for document, cause in [(glossy(QUARTERS, "gone.png"), "not found"), (apart, "other UVs"),
                                (glossy(QUARTERS, QUARTERS[:45]), "decoded"), (packed, "ktxdecompress")]:
            self.assertEqual(self.cells(self.save(document), 2), UPRIGHT)
            self.assertRegex(self.call("info", "a.gltf")[1], f"warning: .*specular texture .*{cause}")
        dull = glossy(QUARTERS, "gone.png", specularFactor=[0, 0, 0])
        self.assertEqual(self.report("info", self.save(dull))["warnings"], [])
