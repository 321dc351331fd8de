"""A .zip that holds one model is read without unpacking, and other containers are refused by name."""
import json
import struct
import zipfile

import threemf
from archives import zipped
from gltf import wall
from harness import BLUE, CUBE, CUBE_PLY, DEVICE, GREEN, RED, WALL, CommandTest, png, read_svo

STEP = "ISO-10303-21;\nHEADER;\nFILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\nDATA;\nENDSEC;\n"
AC = """AC3Db\nMATERIAL "" rgb 1 1 1 amb 0 0 0 emis 0 0 0 spec 0 0 0 shi 0 trans 0\nOBJECT world\nkids 1
OBJECT poly\ntexture "p.png"\nnumvert 3\n0 0 0\n1 0 0\n0 1 0\nnumsurf 1\nSURF 0x0\nmat 0\nrefs 3
0 0 0\n1 1 0\n2 0 1\nkids 0\n"""


def painted_wall(texture, folder=""):
    return {f"{folder}wall.obj": WALL, f"{folder}wall.mtl": f"newmtl paint\nKd 0 1 0\nmap_Kd {texture}\n"}


class Archives(CommandTest):
    def outcome(self, files, *options):
        self.write("a.zip", zipped(files))
        facts = self.report("a.zip", 2, "out.svo", "--device", DEVICE, *options)
        return set(read_svo(self.folder / "out.svo").values()), "\n".join(facts["warnings"])

    def test_it_gives_the_bytes_that_the_unpacked_model_does(self):
        model = self.write_glazed()
        self.call(model, 16, "plain.svo")
        files = {f"Glazed model/{path.name}": path.read_bytes() for path in self.folder.glob("glazed.*")}
        files.update({"Glazed model/": "", "__MACOSX/Glazed model/._glazed.obj": "junk", "a.txt": "text"})
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            self.call(self.write("A.ZIP", zipped(files, method)), 16, "zipped.svo")
            self.assertEqual(*((self.folder / name).read_bytes() for name in ("zipped.svo", "plain.svo")))

    def test_textures_are_found_anywhere_in_it(self):
        for name, member in [("p.png", "source/p.png"), ("../art/P.PNG", "art/p.png"),
                             ("C:\\me\\p.png", "textures/4k/p.png"), ("Été.png", "a/été.png"),
                             ("a%20b.png", "a b.png"), ("../../../p.png", "p.png")]:
            with self.subTest(name):
                files = {**painted_wall(name, "source/"), member: png([[RED]])}
                self.assertEqual(self.outcome(files), ({RED}, ""))

    def test_the_closest_of_several_textures_wins(self):
        for name, right, wrong in [("p.png", "obj/p.png", "p.png"),
                                   ("p.png", "obj/textures/p.png", "fbx/textures/p.png"),
                                   ("C:/art/wood/p.png", "x/wood/p.png", "obj/p.png"),
                                   ("C:/art/p.png", "obj/p.png", "p.png")]:
            with self.subTest(name=name, right=right):
                files = {wrong: png([[BLUE]]), **painted_wall(name, "obj/"), right: png([[RED]])}
                self.assertEqual(self.outcome(files), ({RED}, ""))

    def test_names_may_start_with_a_dot_folder(self):
        files = {**painted_wall("b/p.png", "./"), "./b/p.png": png([[RED]]), "./a/b/p.png": png([[BLUE]])}
        self.assertEqual(self.outcome(files), ({RED}, ""))

    def test_names_may_be_in_a_windows_code_page(self):
        for name, in_model, in_archive in [("木纹.png", "gbk", "gbk"), ("贴图/p.png", "gbk", "gbk"),
                                           ("表面.png", "sjis", "sjis"), ("Tür.png", "cp1252", "cp437")]:
            with self.subTest(name):
                stored = name.encode(in_archive)
                stand_in = "#" * len(stored)  # zipfile would write UTF-8
                files = {"wall.obj": WALL, "wall.mtl": b"newmtl paint\nmap_Kd " + name.encode(in_model),
                         "a/p.png": png([[BLUE]]), stand_in: png([[RED]])}
                model = self.write("a.zip", zipped(files).replace(stand_in.encode(), stored))
                self.assertEqual(set(self.cells(model, 2).values()), {RED})

    def test_two_textures_that_fit_as_well_are_both_named(self):
        files = {**painted_wall("p.png"), "b/p.png": png([[BLUE]]), "a/p.png": png([[RED]])}
        colours, warnings = self.outcome(files)
        self.assertEqual(colours, {RED})
        self.assertRegex(warnings, "a.zip/a/p.png, which is used, or a.zip/b/p.png")

    def test_a_texture_that_is_missing_from_its_folder_is_not_taken_from_another(self):
        files = {**painted_wall("wood/p.png"), "wood/other.png": png([[RED]]), "metal/p.png": png([[BLUE]])}
        colours, warnings = self.outcome(files)
        self.assertEqual(colours, {GREEN})
        self.assertIn("wood/p.png is left out", warnings)
        self.assertEqual(self.outcome({**files, "p.png": png([[RED]])}), ({RED}, ""))

    def test_every_reader_finds_its_files_in_it(self):
        for name, model in [("a.gltf", wall().paint("p.png").text()), ("a.ac", AC)]:
            with self.subTest(name):
                self.assertEqual(self.outcome({f"in/{name}": model, "in/p.png": png([[RED]])}), ({RED}, ""))

    def test_an_archive_within_sees_the_outer_textures(self):
        inner = zipped(painted_wall("p.png"))
        files = {"source/wall.zip": inner, "textures/p.png": png([[RED]])}
        self.assertEqual(self.outcome(files), ({RED}, ""))
        self.write("b.zip", zipped({"c.zip": zipped({"d.zip": inner})}))
        self.assert_refused(["b.zip", 4, "out.svo"], 1, "more than two archives deep; unpack it")

    def test_it_names_no_file_on_the_disk_but_those_allowed(self):
        beside = self.write("p.png", png([[BLUE]]))
        for name in ("p.png", "../p.png", "../../p.png", beside):
            with self.subTest(name):
                colours, warnings = self.outcome(painted_wall(name))
                self.assertEqual(colours, {GREEN})
                self.assertRegex(warnings, "a.zip/wall.obj: texture .*p.png is left out")
        self.assertEqual(self.outcome(painted_wall("p.png"), "--texture-dir", "."), ({BLUE}, ""))
        self.assertEqual(self.outcome(painted_wall(beside), "--allow-dir", "."), ({BLUE}, ""))

    def test_one_model_in_several_formats_is_one_model(self):
        files = {**painted_wall("p.png", "obj/"), "ply/Wall.ply": CUBE_PLY, "scene.blend": "",
                 "p.png": png([[RED]])}
        self.assertEqual(self.outcome(files)[0], {RED})
        self.assertIn("2 formats, of which obj/wall.obj is read", self.call("a.zip", 2, "out.svo")[1])

    def test_several_models_or_none_are_refused_with_the_way_out(self):
        for files, words in [({"a.obj": CUBE, "b.ply": CUBE_PLY}, "2 models: a.obj, b.ply; unpack it"),
                             ({"near/a.obj": CUBE, "far/a.obj": CUBE}, "2 models: near/a.obj, far/a.obj"),
                             ({f"{n}.obj": CUBE for n in range(9)}, "9 models: 0.obj, .*3.obj and others"),
                             ({"a.txt": ""}, "no model.*unpack it")]:
            self.assert_unreadable("a.zip", zipped(files), words)

    def test_an_archive_is_known_by_its_content(self):
        archives = zipped({"cube.obj": CUBE}), threemf.package(threemf.model(threemf.cube()))
        for name in ("download", "a.bin", "a.glb", "a.stl", "a.fbx"):
            for content in archives:
                self.assertEqual(len(self.cells(self.write(name, content), 4)), 56, name)

    def test_a_3mf_named_zip_is_not_taken_for_its_attachment(self):
        project = threemf.package(threemf.model(threemf.cube()), {"Auxiliaries/Others/wall.obj": WALL})
        self.assertEqual(len(self.cells(self.write("a.zip", project), 4)), 56)

    def test_a_fault_in_the_model_names_the_member(self):
        self.write("a.zip", zipped({"in/a.obj": CUBE + "f 1 2 99\n"}))
        self.assert_refused(["a.zip", 4, "out.svo"], 1, "error: a.zip/in/a.obj: .*line 15")

    def test_a_changed_byte_is_noticed(self):
        whole = zipped({"a.obj": CUBE}, zipfile.ZIP_STORED)
        self.assert_unreadable("a.zip", whole.replace(b"v 1 1 1", b"v 1 1 2"), "damaged")

    def test_too_many_members_are_refused_before_their_list_is_read(self):
        count, listed = 1_000_001, 50_000_000
        end = (struct.pack("<4sQHHIIQQQQ", b"PK\6\6", 44, 45, 45, 0, 0, count, count, listed, 0) +
               struct.pack("<4sIQI", b"PK\6\7", 0, listed, 1) +
               struct.pack("<4sHHHHIIH", b"PK\5\6", 0, 0, 0xFFFF, 0xFFFF, listed, 0, 0))
        self.assert_unreadable("a.zip", bytes(listed) + end, "more than 1,000,000 members")

    def test_a_batch_takes_archives_when_asked_to(self):
        self.write("in/a.zip", zipped({"cube.obj": CUBE}))
        job = {"source": "in", "destination": "out", "pattern": "*.zip", "format": "svo", "height": 4}
        self.call("batch", self.write("job.json", json.dumps(job)))
        self.assertEqual(len(read_svo(self.folder / "out/a.svo")), 56)

    def test_formats_that_are_not_read_are_refused_by_name(self):
        for name, content, words in [("a.usdz", zipped({"a.usdc": "PXR-USDC"}), "USD.*export it"),
                                     ("a.usda", "#usda 1.0\n", "USD"), ("a.bin", "PXR-USDC", "USD"),
                                     ("a.STEP", STEP, "STEP.*export it"), ("a.txt", STEP, "STEP"),
                                     ("a.rar", "Rar!", "unpack it")]:
            self.assert_unreadable(name, content, words)
        self.write("a.zip", zipped({"a.stp": STEP}))
        self.assert_refused(["a.zip", 4, "out.svo"], 1, "a.zip/a.stp: it is STEP")
