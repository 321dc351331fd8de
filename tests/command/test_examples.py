"""The programs in examples/."""
import json

from gltf import arm
from harness import DEMO_MODEL, CommandTest, read_svo, needs_gl


class Examples(CommandTest):
    def test_minimal_writes_what_the_command_does(self):
        report = self.report(DEMO_MODEL, 32, "command.svo")
        output, _ = self.call(DEMO_MODEL, 32, "out.svo", program="example_minimal")
        self.assertEqual(output, f"{report['voxels']} voxels\n")
        self.assertEqual((self.folder / "out.svo").read_bytes(), (self.folder / "command.svo").read_bytes())
        self.assert_refused(["absent.obj", 8, "out.svo"], 1, "absent.obj", program="example_minimal")

    def test_from_memory(self):
        output, _ = self.call("out.svo", program="example_from_memory")
        self.assertEqual(output, "512 voxels, left 7f0000ff, right 7fff0000\n")
        self.assertEqual(len(read_svo(self.folder / "out.svo")), 512)

    def test_volume(self):
        output, _ = self.call(program="example_volume")
        self.assertEqual(output, "4 voxels, of which id 7 is the post\n..7.\n.333\nhit the post at 8.0\n")

    def test_frames_writes_what_the_command_does(self):
        self.call(self.write("arm.gltf", arm().text()), 0.1, program="example_frames")
        self.assertEqual(len(list(self.folder.glob("frame-*.svo"))), 5)
        self.call("arm.gltf", "out.svo", "--voxel-size", 0.1, "--time", 0.75)
        self.assertEqual((self.folder / "frame-003.svo").read_bytes(), (self.folder / "out.svo").read_bytes())

    @needs_gl
    def test_gl_buffer(self):
        report = self.report(DEMO_MODEL, 32, "command.svo")
        output, _ = self.call(DEMO_MODEL, 32, program="example_gl_buffer")
        self.assertEqual(output, f"{report['voxels']} voxels, {report['bytes'] - 24} bytes of nodes\n")

    def last_frame(self, frames):
        """Runs gl_frames ahead of its GPU. Returns the places of the red, green and blue pixels."""
        counts = self.write("counts", "")
        with open(self.folder / "out.ppm", "wb") as picture:
            self.call(frames, program="example_gl_frames", stdout=picture,
                      env={"STRICT_GL_COUNTS": str(counts), "STRICT_GL_POLLS_TO_SIGNAL": "3"})
        self.assertEqual(json.loads(counts.read_text())["waits"], 1)  # for the picture
        header, pixels = (self.folder / "out.ppm").read_bytes().split(b"\n", 1)
        self.assertEqual((header, len(pixels)), (b"P6 256 256 255", 3 * 256 * 256))
        places = [], [], []
        for index, pixel in enumerate(zip(pixels[::3], pixels[1::3], pixels[2::3])):
            if min(pixel) < 255:
                places[pixel.index(max(pixel))].append((index % 256, index // 256))
        return places

    @needs_gl
    def test_gl_frames_turns_the_bar_and_makes_waves_in_the_sheet(self):
        def spread(values):
            return max(values) - min(values)

        for frames, bar_size, wave_height in (1, (143, 27), 0), (17, (23, 91), 22):
            bar, green, blue = self.last_frame(frames)
            for found, wanted in zip(zip(*bar), bar_size):
                self.assertAlmostEqual(spread(found), wanted, delta=3)
            self.assertGreater(min(len(green), len(blue)), 8000)
            front_edge = [max(y for x, y in green + blue if x == column) for column in range(30, 226, 4)]
            self.assertAlmostEqual(spread(front_edge), wave_height, delta=3)

    def test_render_shows_three_faces_of_a_cube_on_white(self):
        self.call("cube.obj", 4, "out.svo")
        with open(self.folder / "out.ppm", "wb") as picture:
            self.call("out.svo", 32, program="example_render", stdout=picture)
        header, pixels = (self.folder / "out.ppm").read_bytes().split(b"\n", 1)
        self.assertEqual((header, len(pixels), pixels[0], len(set(pixels))), (b"P6 32 32 255", 3072, 255, 4))
