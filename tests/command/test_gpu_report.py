"""scripts/gpu-report and its program, in the quick mode."""
import re
import shutil
from pathlib import Path

from harness import CommandTest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "gpu-report"
UNTEXTURED = ["one colour", "vertex colours", "solid", "ids", "far past the guard band",
              "many triangles in few cells", "many regions under a 1 MiB cap"]
TEXTURED = ["textured", "cut-out", "translucent", "thin", "cut by bounds", "vxl_gl_voxelize",
            "frames with moved instances and vertices", "seen colour", "mean colour", "dominant colour",
            "four channels"]


class GpuReport(CommandTest):
    def table(self, *arguments, **options):
        """Returns the cells of the first row of each name, without the grid's size, and standard error."""
        output, errors = self.call("--quick", *arguments, program="gpu_report", **options)
        rows = {}
        for line in output.splitlines():
            name, *cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
            self.assertEqual(len(cells), 5, line)
            rows.setdefault(name.split(", at ")[0], cells)
        return rows, errors

    def test_every_kind_of_job_matches_and_each_pass_is_timed(self):
        rows, errors = self.table()
        self.assertEqual(errors, "")
        for name in UNTEXTURED + TEXTURED + ["lighthouse.glb"]:
            self.assertRegex(rows[name][4], "^same cells in [23] runs", name)
            self.assertGreater(min(map(float, rows[name][2:4])), 0, name)
        self.assertEqual("these are not GPU figures" in rows["Device"][4], "llvmpipe" in rows["Job"][3])
        self.assertRegex(rows["Driver"][4], r"OpenGL 4\.[56]")
        counts = re.match(r"waits: 0, passes: (\d+), allocations: 0", rows["- host's time to submit"][4])
        passes = [cells[4] for name, cells in rows.items() if name.startswith("- pass ")]
        self.assertEqual(sum(int(re.match(r"passes: (\d+)", text)[1]) for text in passes), int(counts[1]))
        self.assertEqual(rows["- host's time until it has the counts"][4], "waits: 1")
        for name in "- whole frame", "- pass `rasterize`":
            self.assertGreater(float(rows[name][3]), 0, name)

    def test_a_gpu_that_spoils_textures_fails_those_jobs_and_the_rest_are_timed_by_queries(self):
        env = {"STRICT_GL_SPOILS_TEXELS": "1", "STRICT_GL_CLAIMS_HARDWARE": "1"}
        rows, errors = self.table(self.write_glazed().rename(self.folder / "a|b.obj"), status=1, env=env)
        for name in TEXTURED:
            self.assertRegex(rows[name][4], r"^\*\*FAILED\*\*: (cells|colours) differ", name)
            self.assertIn(name, errors)
        for name in UNTEXTURED + [r"a\|b.obj"]:
            self.assertRegex(rows[name][4], "^same cells", name)
        self.assertNotIn("lighthouse.glb", rows)
        self.assertRegex(rows["**All jobs**"][4], rf"\b{len(TEXTURED)} of \d+ FAILED")
        self.assertIn("GL timestamps", rows["- whole frame"][4])
        self.assertIn("timer queries", rows["- sum of those"][4])

    def test_a_wrong_argument_is_named_before_any_job(self):
        self.write("empty.obj", "")
        for argument, message in [("--fast", "unknown option --fast"), ("gpu:99", "no device gpu:99: gpu:"),
                                  ("absent.obj", "absent.obj"), ("empty.obj", "empty.obj")]:
            output, errors = self.call(argument, program="gpu_report", status=2)
            self.assertEqual(output, "")
            self.assertIn(message, errors)

    def test_the_script_names_the_missing_tools_where_there_is_no_apt(self):
        for tool in "bash", "dirname":
            (self.folder / tool).symlink_to(shutil.which(tool))
        _, errors = self.call("cube.obj", program=SCRIPT, status=2, env={"PATH": str(self.folder)})
        for tool in "make or ninja", "CMake 3.21", "glad 2", "Jansson":
            self.assertIn(tool, errors)
