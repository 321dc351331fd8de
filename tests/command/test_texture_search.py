"""Where a texture is looked for when it is not where its name points."""
import json

from harness import BLUE, DEVICE, GREEN, RED, WALL, CommandTest, png, read_svo


class TextureSearch(CommandTest):
    def place(self, name, folder="models/car/meshes"):
        self.write(f"{folder}/wall.mtl", f"newmtl paint\nKd 0 1 0\nmap_Kd {name}\n")
        return self.write(f"{folder}/wall.obj", WALL).relative_to(self.folder)

    def painted(self, name, *options):
        facts = self.report(self.place(name), 2, "out.svo", "--device", DEVICE, *options)
        return set(read_svo(self.folder / "out.svo").values()), "\n".join(facts["warnings"])

    def test_the_folders_of_gazebo_and_maya(self):
        for number, folder in enumerate(["materials/textures", "Materials/Textures", "sourceimages",
                                         "meshes/materials/textures"]):
            with self.subTest(folder):
                image = self.write(f"models/car/{folder}/{number}.png", png([[RED]]))
                self.assertEqual(self.painted(f"{number}.png"), ({RED}, ""))
                image.unlink()
                image.parent.rmdir()
                if image.parent.parent.name != "car":
                    image.parent.parent.rmdir()

    def test_a_package_name_leads_to_the_models_own_folder(self):
        self.write("models/car/materials/paint/p.png", png([[RED]]))
        self.write("models/car/meshes/p.png", png([[BLUE]]))
        for scheme in ("model", "package"):
            self.assertEqual(self.painted(f"{scheme}://car/materials/paint/p.png"), ({RED}, ""))

    def test_another_package_must_be_allowed(self):
        self.write("models/bus/materials/p.png", png([[RED]]))
        self.write("more/van/materials/p.png", png([[BLUE]]))
        for name in ("model://bus/materials/p.png", "model://car/../bus/materials/p.png"):
            colours, warnings = self.painted(name)
            self.assertEqual(colours, {GREEN})
            self.assertRegex(warnings, "outside.*--allow-dir")
        for package, folder, colour in [("bus", "models", RED), ("bus", "models/bus", RED),
                                        ("van", "more", BLUE), ("van", "more/van", BLUE)]:
            with self.subTest(folder):
                self.assertEqual(self.painted(f"model://{package}/materials/p.png", "--allow-dir", folder),
                                 ({colour}, ""))

    def test_the_texture_folder_is_searched_at_any_depth(self):
        self.write("art/a/b/c/wood/Oak.png", png([[RED]]))
        self.write("art/a/oak.png", png([[BLUE]]))
        self.write("art/.old/elm.png", png([[BLUE]]))
        self.write("elsewhere/elm.png", png([[RED]]))
        (self.folder / "art/a/b/back").symlink_to("../..")
        (self.folder / "art/a/link").symlink_to("../../elsewhere")
        for name in ("D:\\old\\wood\\oak.png", "elm.png"):
            self.assertEqual(self.painted(name, "--texture-dir", "art"), ({RED}, ""))

    def test_two_that_fit_as_well_are_both_named(self):
        self.write("art/a/b/p.png", png([[BLUE]]))
        self.write("art/z/p.png", png([[RED]]))
        colours, warnings = self.painted("p.png", "--texture-dir", "art")
        self.assertEqual(colours, {RED})
        self.assertIn("art/z/p.png, which is used, or art/a/b/p.png", warnings)

    def test_the_models_own_texture_wins_over_one_deep_in_the_folder(self):
        self.write("art/other/p.png", png([[BLUE]]))
        self.write("models/car/textures/p.png", png([[RED]]))
        self.assertEqual(self.painted("p.png", "--texture-dir", "art"), ({RED}, ""))

    def test_a_batch_notices_a_texture_that_appears_or_changes_deep_in_the_folder(self):
        self.place("p.png", "in")
        self.write("art/a/b/other.png", png([[BLUE]]))
        job = self.write("job.json", json.dumps({"source": "in", "destination": "out", "format": "svo",
                                                 "height": 2, "textureDir": "art"}))
        for colour, texture in [(GREEN, None), (RED, png([[RED]])), (BLUE, png([[BLUE, BLUE]] * 9))]:
            if texture:
                self.write("art/a/b/p.png", texture)
            self.call("batch", job)
            self.assertEqual(set(read_svo(self.folder / "out/wall.svo").values()), {colour})
        self.assertEqual(self.report("batch", job)["written"], 0)
