"""What the command does for every format: round trips, levels, limits and usage."""
import itertools
import json
import re
import resource

from boxes import Boxes
from harness import CUBE, DEMO_MODEL, DEVICE, FORMATS, CommandTest, parent, read_svo, svo


class Exports(CommandTest):
    def voxelize(self, *arguments):
        return self.report(*arguments, "--device", DEVICE)

    def bytes_of(self, name):
        return (self.folder / name).read_bytes()

    def test_a_job_and_a_conversion_give_the_same_bytes_on_any_threads_and_memory(self):
        for model, shape in itertools.product([DEMO_MODEL, self.write_glazed()], [[], ["--solid"]]):
            self.voxelize(model, 110, "in.svoz", *shape)
            for extension in FORMATS:
                with self.subTest(extension, model=model, shape=shape):
                    self.voxelize(model, 110, "a" + extension, *shape, "--threads", 3, "--memory", "1M")
                    self.call("convert", "in.svoz", "b" + extension)
                    self.assertTrue(self.bytes_of("a" + extension) == self.bytes_of("b" + extension))

    def test_formats_that_we_read_keep_the_grid_even_where_it_is_empty(self):
        self.write("boxes.obj", Boxes(2, True).obj)
        job = ["--voxel-size", 0.25, "--solid", "--bounds", "20,-30,2900,110,50,3080"]
        made = self.voxelize("boxes.obj", "out.svo", *job)
        for name, size in {"out.svoz": made["size"], "out.vox": made["size"],
                           "out.binvox": [720] * 3}.items():
            self.voxelize("boxes.obj", name, *job)
            facts = self.report("info", name)
            self.assertEqual([facts[key] for key in ("size", "origin", "voxel_size", "voxels")],
                             [size, [20, -30, 2900], 0.25, made["voxels"]])
            found = json.loads(self.call("compare", "out.svo", name, "--json",
                                         status=name == "out.binvox")[0])
            self.assertEqual(found["both"], made["voxels"])
        self.assertIn("origin     20, -30, 2900\nvoxel size 0.25\n", self.call("info", "out.svoz")[0])

    def test_a_solids_mesh_gives_back_its_cells(self):
        for model in (DEMO_MODEL, self.write_glazed()):
            made = self.voxelize(model, 70, "first.svoz", "--solid")
            self.call("convert", "first.svoz", "mesh.glb")
            again = self.voxelize("mesh.glb", 70, "again.svoz", "--solid")
            self.assertEqual(again["size"], made["size"])
            with self.start("compare", "first.svoz", "again.svoz", "--json") as process:
                found = json.loads(process.communicate()[0])
            self.assertEqual((found["only_a"], found["only_b"]), (0, 0))

    def test_a_level_has_averaged_colours_and_larger_voxels(self):
        self.write("in.svo", svo([4, 3, 2], [parent(1), 0x7F0000FF], [0x7FFFFFFF, 0x7F000000]))
        self.call("convert", "in.svo", "in.svoz")
        for name in ("in.svo", "in.svoz"):
            self.assertEqual(self.report("convert", name, "out.svo", "--level", 1)["size"], [2, 2, 1])
            self.assertEqual(read_svo(self.folder / "out.svo"),
                             {(0, 0, 0): (188, 188, 188), (1, 0, 0): (255, 0, 0)})
            self.assert_refused(["convert", name, "out.svo", "--level", 3], 2, f"{name}: .*levels 1 to 2")
        self.voxelize("cube.obj", 256, "in.svoz")
        self.call("convert", "in.svoz", "in.svoz", "--level", 3)
        self.assertEqual([self.report("info", "in.svoz")[key] for key in ("voxels", "voxel_size")],
                         [296, 0.125])

    def test_a_file_without_placement_says_so_where_one_is_needed(self):
        self.voxelize("cube.obj", 4, "in.svo")
        self.assertEqual(self.report("convert", "in.svo", "out.vox")["warnings"], [])
        self.assertIsNone(self.report("info", "out.vox")["origin"])
        self.assertIn("no placement", self.report("convert", "in.svo", "out.ply")["warnings"][0])

    def test_a_vox_warns_past_the_editors_world(self):
        self.write("pole.obj", CUBE.replace("v 1", "v 0.01"))
        self.assertEqual(self.voxelize("pole.obj", 1000, "out.vox", "--bounds",
                                       "0,0,0,0.01,1,0.01")["warnings"], [])
        (warning,) = self.voxelize("pole.obj", 1001, "out.vox", "--bounds", "0,0,0,0.01,1,0.01")["warnings"]
        self.assertIn("MagicaVoxel's world", warning)

    def test_what_a_format_cannot_hold_is_refused_with_its_limit(self):
        self.write("endless.svo", svo([65536] * 3, *([parent(i)] * 8 for i in range(1, 16)), [0x7F0000FF]))
        self.write("full.svo", svo([4096] * 3, [0x7F0000FF] * 8))
        for line, words in {
            "cube.obj 4097 out.binvox": "4,096", "cube.obj 4097 out.npy": "64 GiB",
            "cube.obj 4097 out.nrrd": "64 GiB",
            "cube.obj 1291 out.schem": "2 GiB",
            "cube.obj 32768 out.schem --bounds 0,0,0,1e-4,1,1e-4": "32,767",
            "cube.obj 20000 out.vox": "2 GiB", "cube.obj 60000 out.ply": "2,147,483,647",
            "cube.obj 60000 out.npz": "4,294,967,295", "cube.obj 60000 out.vdb": "4,294,967,295",
            "cube.obj 60000 out.glb": "1,073,741,824", "cube.obj 60000 out.svo": r"4 GiB.*\.svoz",
            "convert full.svo out.vox": "2 GiB", "convert endless.svo out.svoz": "4 TiB",
        }.items():
            with self.subTest(line):
                self.assert_refused(line.split(), 1, rf"error: out\.\w+: .*{words}")
        self.call("convert", "full.svo", "full.svoz")
        output, _ = self.call("compare", "full.svoz", "endless.svo", "--json", status=1)
        self.assertEqual(json.loads(output)["both"], 2048 ** 3)  # a DAG is compared without being written out

    def test_running_out_of_room_leaves_no_file(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

        self.voxelize(DEMO_MODEL, 90, "in.svoz")
        for extension in FORMATS:
            for memory in ("1M", "1G"):
                self.assert_refused(["convert", "in.svoz", "out" + extension, "--memory", memory], 1,
                                    f"out{extension}: File too large", preexec_fn=limit_file_size)

    def test_wrong_usage_is_named(self):
        self.write("model.glb", DEMO_MODEL.read_bytes())
        for line, words in {
            "cube.obj 8 out.xyz": " ".join(FORMATS),
            "convert a.vdb out.svo": "can be read; .* .svoz .vox .binvox .npy .npz .nrrd$",
            "cube.obj 8 out.svoz --dag": "--dag is for .svo", "cube.obj 8 out.vox --dither": "for .schem",
            "cube.obj 8 out.schem --palette a.png": "for .vox",
            "convert a.svo out.vox --blocks a": "for .schem",
            "cube.obj 8 out.svo --level 2": "for convert", "convert a.svo out.svo --level 0": "from 1 to 16",
            "info cube.obj --dither": "does not take", "a.vox 8 out.svo": "convert",
            "model.glb 8 ./model.glb": "which this job reads",
        }.items():
            with self.subTest(line):
                self.assert_refused(line.split(), 2, words)
        for command in ([], ["convert"]):
            self.assertLessEqual(set(FORMATS), set(re.findall(r"\.\w+", self.call(*command, "--help")[0])))
