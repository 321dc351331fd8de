"""A model can name only files in the folders that it is allowed."""
import os
import struct

from gltf import wall
from harness import BLUE, CUBE, DEVICE, GREEN, GREY, RED, WALL, CommandTest, png, read_svo

OUTSIDE = "outside.*--allow-dir"
PLY = """ply\nformat ascii 1.0\ncomment TextureFile {}\nelement vertex 3\nproperty float x\nproperty float y
property float z\nproperty float u\nproperty float v\nelement face 1\nproperty list uchar int vertex_index
end_header\n0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n"""
AC = """AC3Db\nMATERIAL "" rgb 1 1 1 amb 0 0 0 emis 0 0 0 spec 0 0 0 shi 0 trans 0\nOBJECT world\nkids 1
OBJECT poly\ntexture "{}"\nnumvert 3\n0 0 0\n1 0 0\n0 1 0\nnumsurf 1\nSURF 0x0\nmat 0\nrefs 3
0 0 0\n1 1 0\n2 0 1\nkids 0\n"""
GLTF_1 = """{{"asset": {{"version": "1.0"}}, "scene": "s", "scenes": {{"s": {{"nodes": ["n"]}}}},
"nodes": {{"n": {{"meshes": ["m"]}}}},
"meshes": {{"m": {{"primitives": [{{"attributes": {{"POSITION": "a"}}}}]}}}},
"accessors": {{"a": {{"bufferView": "v", "byteOffset": 0, "componentType": 5126,
"count": 3, "type": "VEC3"}}}},
"bufferViews": {{"v": {{"buffer": "b", "byteLength": 36}}}},
"buffers": {{"b": {{"byteLength": 36, "uri": "{}"}}}}}}"""
LWS = "LWSC\n3\nFirstFrame 1\nLastFrame 1\nLoadObjectLayer 1 {}\n"


class NamedFiles(CommandTest):
    def setUp(self):
        super().setUp()
        self.secret = self.write("private/p.png", png([[BLUE]]))
        self.write("upload/wall.obj", WALL)

    def outcome(self, model, *options):
        facts = self.report(model, 2, "out.svo", "--device", DEVICE, *options)
        return set(read_svo(self.folder / "out.svo").values()), "\n".join(facts["warnings"])

    def painted(self, name, *options, folder="upload"):
        self.write(f"{folder}/wall.mtl", f"newmtl paint\nKd 1 0 0\nmap_Kd {name}\n")
        return self.outcome(f"{folder}/wall.obj", *options)

    def assert_left_out(self, outcome):
        self.assertNotIn(BLUE, outcome[0])
        self.assertRegex(outcome[1], OUTSIDE)

    def test_no_spelling_leads_outside(self):
        for folder in ("upload/sub", "textures", "uploads"):
            (self.folder / folder).mkdir()
        self.write("uploads/p.png", png([[BLUE]]))
        for name in ["../private/p.png", "..\\private\\p.png", "%2e%2e%2fprivate/p.png", '"../PRIVATE/P.png"',
                     "sub/../../private/p.png", "../textures/../private/p.png", ".//..//private/./p.png",
                     "../uploads/p.png", self.secret, f"file://{self.secret}", f"/..{self.secret}",
                     f"{self.folder}/upload/../private/p.png", "../" * 40 + str(self.secret)]:
            with self.subTest(name):
                self.assert_left_out(self.painted(name))

    def test_the_search_for_a_lost_texture_stays_inside(self):
        (self.folder / "maps").mkdir()
        for name in ("C:/art/../private/p.png", "a/b/c/../../private/p.png", "gone/../private/p.png"):
            with self.subTest(name):
                self.assertEqual(self.painted(name, "--texture-dir", "maps")[0], {RED})

    def test_the_message_does_not_tell_whether_the_file_exists(self):
        before = self.painted("../private/p.png")
        self.secret.unlink()
        self.assertEqual(self.painted("../private/p.png"), before)

    def test_each_reader_confines_its_textures(self):
        self.write("upload/wall.mtl", "newmtl paint\nmap_Kd ../private/p.png\n")
        self.write("upload/a.ply", PLY.format("../private/p.png"))
        self.write("upload/a.gltf", wall().paint("../private/p.png").text())
        self.write("upload/a.ac", AC.format("../private/p.png"))
        for model in ("upload/wall.obj", "upload/a.ply", "upload/a.gltf", "upload/a.ac"):
            with self.subTest(model):
                self.assert_left_out(self.outcome(model))
                for option in ("--allow-dir", "--texture-dir"):
                    self.assertEqual(self.outcome(model, option, "private"), ({BLUE}, ""))

    def test_a_library_is_confined_whoever_reads_the_obj(self):
        self.write("private/wall.mtl", "newmtl paint\nKd 0 0 1\n")
        for model in ("upload/a.obj", "upload/by-content.unknown"):
            with self.subTest(model):
                self.write(model, WALL.replace("wall.mtl", "../private/wall.mtl"))
                self.assert_left_out(self.outcome(model))
                self.assertEqual(self.outcome(model, "--allow-dir", "private"), ({BLUE}, ""))

    def test_geometry_that_lies_outside_is_refused(self):
        self.write("private/2.bin", wall().data)
        self.write("private/1.bin", struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0))
        self.write("private/part.obj", CUBE)
        for model, content in [("upload/2.gltf", wall().text("../private/2.bin")),
                               ("upload/2.gltf", wall().text(f"{self.folder}/private/2.bin")),
                               ("upload/1.gltf", GLTF_1.format("../private/1.bin")),
                               ("upload/a.lws", LWS.format("../private/part.obj")),
                               ("upload/a.lws", LWS.format(self.folder / "private/part.obj"))]:
            with self.subTest(content):
                self.write(model, content)
                self.assert_refused([model, 2, "out.svo"], 1, OUTSIDE)
                self.assertNotIn("outside", self.outcome(model, "--allow-dir", "private")[1])

    def test_assimp_does_not_look_in_the_working_folder(self):
        self.assert_refused([self.write("upload/a.lws", LWS.format("cube.obj")), 2, "out.svo"], 1, "a.lws")

    def test_the_usual_folders_beside_the_model_are_allowed(self):
        for folder in ("textures", "Materials/textures", "IMAGES", "maps", "tex", "sourceimages"):
            with self.subTest(folder):
                name = f"{folder[:3]}.png"
                self.write(f"{folder}/{name}", png([[GREEN]]))
                for start in ("..", self.folder, "C:/project/meshes/.."):
                    self.assertEqual(self.painted(f"{start}/{folder}/{name}"), ({GREEN}, ""))

    def test_the_folder_is_the_models_and_not_its_librarys(self):
        self.write("upload/wall.obj", WALL.replace("wall.mtl", "a/b/wall.mtl"))
        self.write("upload/art/g.png", png([[GREEN]]))
        self.write("upload/a/b/wall.mtl", "newmtl paint\nmap_Kd ../../art/g.png\n")
        self.assertEqual(self.outcome("upload/wall.obj"), ({GREEN}, ""))

    def test_a_file_of_that_name_beside_the_model_stands_in(self):
        self.write("upload/p.png", png([[GREEN]]))
        for name in ("/home/artist/p.png", "C:\\art\\p.png", self.secret):
            self.assertEqual(self.painted(name), ({GREEN}, ""))
        colours, note = self.painted("../private/p.png")
        self.assertEqual(colours, {GREEN})
        self.assertRegex(note, "outside.*upload/p.png is used.*--allow-dir")

    def test_a_users_links_work_but_lead_no_further(self):
        self.write("private/shared/g.png", png([[GREEN]]))
        os.symlink("../private/shared", self.folder / "upload/art")
        os.symlink("../private/shared/g.png", self.folder / "upload/link.png")
        for name in ("art/g.png", "link.png"):
            self.assertEqual(self.painted(name), ({GREEN}, ""))
        self.assertEqual(self.painted("art/../p.png")[0], {RED})

    def test_a_model_may_be_reached_through_a_link(self):
        self.write("materials/g.png", png([[GREEN]]))
        (self.folder / "jobs").mkdir()
        os.symlink("../upload", self.folder / "jobs/a")
        self.assertEqual(self.painted("../materials/g.png", folder="jobs/a"), ({GREEN}, ""))
        for allowed, colour in [("jobs", RED), ("private", BLUE)]:
            colours, _ = self.painted("../private/p.png", "--allow-dir", allowed, folder="jobs/a")
            self.assertEqual(colours, {colour})

    def test_a_library_outside_is_not_quoted(self):
        self.write("private/notes", "Kd password\n")
        self.write("upload/a.obj", WALL.replace("wall.mtl", "../private/notes"))
        colours, warning = self.outcome("upload/a.obj")
        self.assertEqual(colours, {GREY})
        self.assertNotIn("password", warning)
