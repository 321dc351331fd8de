"""Solids, thin surfaces and DAGs, as the command offers them."""
import json

from harness import CUBE, DEMO_MODEL, DEVICE, GOLDEN, CommandTest, parent, svo

OPEN_BOX = CUBE.replace("f 1 2 6 5\n", "")
PLATE = CUBE.replace(" 1 0\n", " 0.1 0\n").replace(" 1 1\n", " 0.1 1\n")


class Shapes(CommandTest):
    def voxelize(self, *arguments):
        return self.report(*arguments, "--device", DEVICE)

    def bytes_of(self, name):
        return (self.folder / name).read_bytes()

    def test_only_the_centres_are_called_the_models_volume(self):
        job = ["cube.obj", "out.svo", "--voxel-size", 0.3]
        for option, voxels in {"--solid": 64, "--solid=centres": 27, "--solid=enclosed": 64}.items():
            report = self.voxelize(*job, option)
            self.assertEqual((report["voxels"], report["warnings"]), (voxels, []))
            self.assertAlmostEqual(report["filled_volume"], voxels * 0.027)
            self.assertEqual(report["volume"], report["filled_volume"])
            self.assertEqual(report["model_volume"], report["volume"] if "centres" in option else None)
        self.assertIn("12 triangles, filling 1.728 (--solid=centres measures", self.call(*job, "--solid")[0])
        self.assertIn("27 voxels from 12 triangles, volume 0.729, ", self.call(*job, "--solid=centres")[0])

    def test_an_open_mesh_gets_one_warning_even_in_two_passes(self):
        self.write("open.obj", OPEN_BOX)
        for options in (["--solid"], ["--solid=enclosed", "--bounds", "0,0,0,1,1,0.5", "--memory", "1M"]):
            report = self.voxelize("open.obj", 250, "out.svo", *options)
            self.assertEqual(report["volume"], 1 if len(options) == 1 else 0.5)
            (warning,) = report["warnings"]
            self.assertRegex(warning, "not closed.* 4 open edges")
        self.assertEqual(self.voxelize("open.obj", 8, "out.svo")["warnings"], [])

    def test_an_empty_solid_says_why(self):
        self.write("plate.obj", PLATE)
        self.write("sheet.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        for line, words in {
            "plate.obj out.svo --voxel-size 0.25": "plate.obj.*thinner than a cell; use more cells",
            "cube.obj 8 out.svo --bounds 0.99,0,0,1.99,1,1": "within the bounds; use more cells or wider",
            "sheet.obj 8 out.svo": "sheet.obj.*open sheet",
            "cube.obj 8 out.svo --bounds 5,5,5,6,6,6": "cube.obj.*bounds",
        }.items():
            with self.subTest(line):
                self.assert_refused([*line.split(), "--solid=centres", "--device", DEVICE], 1, words)

    def test_thin_is_a_subset(self):
        self.voxelize(DEMO_MODEL, 40, "thick.svo")
        self.voxelize(DEMO_MODEL, 40, "thin.svo", "--thin")
        found = json.loads(self.call("compare", "thin.svo", "thick.svo", "--json", status=1)[0])
        self.assertEqual(found["only_a"], 0)
        self.assertGreater(found["only_b"], found["both"] / 10)

    def test_convert_makes_and_undoes_a_dag(self):
        self.voxelize("cube.obj", 100, "plain.svo")
        self.assertLess(self.voxelize("cube.obj", 100, "dag.svo", "--dag")["bytes"], 5000)
        self.call("compare", "plain.svo", "dag.svo")
        report = self.report("convert", "plain.svo", "out.svo", "--dag")
        self.assertGreater(report.pop("seconds")["total"], 0)
        self.assertEqual(report, {
            "size": [100] * 3, "voxels": 58808, "bytes": len(self.bytes_of("dag.svo")), "warnings": [],
            "origin": None, "voxel_size": None,
            "unit": None, "metres_per_unit": None})
        self.assertEqual(self.bytes_of("out.svo"), self.bytes_of("dag.svo"))
        self.assertIn("58,808 voxels", self.call("convert", "out.svo", "out.svo")[0])
        self.assertEqual(self.bytes_of("out.svo"), self.bytes_of("plain.svo"))

    def test_the_golden_file_survives_a_round_trip(self):
        self.call("convert", GOLDEN / "lighthouse-v1.svo", "dag.svo", "--dag")
        self.call("convert", "dag.svo", "out.svo")
        self.assertEqual(self.bytes_of("out.svo"), (GOLDEN / "lighthouse-v1.svo").read_bytes())

    def test_convert_refuses_what_it_cannot_write(self):
        self.write("endless.svo", svo([65536] * 3, *([parent(i)] * 8 for i in range(1, 16)), [0x7F0000FF]))
        self.write("empty.svo", svo([2] * 3, []))
        self.assert_refused(["convert", "endless.svo", "out.svo"], 1, "out.svo.*4 GiB")
        self.assert_refused(["convert", "empty.svo", "out.svo", "--dag"], 1, "out.svo.*no voxel")
        self.assert_refused(["convert", "absent.svo", "out.svo"], 1, "absent.svo")

    def test_a_dag_that_outgrows_the_cap_says_so(self):
        job = [DEMO_MODEL, 200, "out.svo", "--dag"]
        self.assertEqual(self.voxelize(*job)["warnings"], [])
        (warning,) = self.voxelize(*job, "--memory", "1M")["warnings"]
        self.assertIn("more than --memory allows", warning)
