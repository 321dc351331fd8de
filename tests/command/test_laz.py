"""LAZ files, which LASzip itself compresses here. scripts/test-conda installs it, and runs these."""
import ctypes
import subprocess
import zipfile

from harness import BIN
from samples_points import POINTS, geo_keys, las
from test_points import CloudTest, random_points

LASZIP = ctypes.CDLL("liblaszip.so.8")


def call(name, *arguments):
    if getattr(LASZIP, "laszip_" + name)(*arguments) != 0:
        raise RuntimeError(f"laszip_{name} failed")


def compress(source, target, count):
    reader, writer, header, point = (ctypes.c_void_p() for _ in range(4))
    call("create", ctypes.byref(reader))
    call("create", ctypes.byref(writer))
    call("open_reader", reader, bytes(source), ctypes.byref(ctypes.c_int()))
    call("get_header_pointer", reader, ctypes.byref(header))
    call("get_point_pointer", reader, ctypes.byref(point))
    call("set_header", writer, header)
    call("open_writer", writer, bytes(target), 1)
    for _ in range(count):
        call("read_point", reader)
        call("set_point", writer, point)
        call("write_point", writer)
    for name, handle in [("close_writer", writer), ("close_reader", reader), ("destroy", writer),
                         ("destroy", reader)]:
        call(name, handle)


class Laz(CloudTest):
    def write_both(self, points, *form, **options):
        compress(self.write("a.las", las(points, *form, **options)), self.folder / "a.laz", len(points))

    def result(self, name, *options):
        facts = self.report(name, 100, "out.svoz", *options)
        return facts["points"], facts["metres_per_unit"], (self.folder / "out.svoz").read_bytes()

    def test_each_point_format_gives_what_its_las_does(self):
        for form in range(11):
            self.write_both(POINTS, form, 4 if form > 5 else 3, withheld=[1],
                            records=[geo_keys({3076: 9002})],
                            spare=form % 2)
            with self.subTest(form):
                self.assertEqual(self.result("a.laz")[:2], (3, 0.3048))
                self.assertEqual(self.result("a.laz"), self.result("a.las"))

    def test_chunks_are_read_side_by_side_or_streamed(self):
        self.write_both(random_points(160_000), 7, 4)
        with zipfile.ZipFile(self.folder / "a.zip", "w") as archive:
            archive.write(self.folder / "a.laz", "a.laz")
        for arguments in [("a.laz", "--threads", 3), ("a.laz", "--memory", "1M"), ("a.zip",)]:
            self.assertEqual(self.result(*arguments), self.result("a.las"))

    def test_a_truncated_file_is_refused(self):
        self.write_both(random_points(60_000))
        whole = (self.folder / "a.laz").read_bytes()
        for length in (250, 340, len(whole) // 2, len(whole) - 1000):
            self.assert_unreadable("b.laz", whole[:length], "truncated")

    def test_a_file_that_crashes_laszip_is_an_error(self):
        self.write_both(random_points(3000), 3)
        whole = (self.folder / "a.laz").read_bytes()
        outcomes = ""
        for start in range(1000, 25_000, 1000):
            self.write("b.laz", whole[:start] + b"\xff" * 4096 + whole[start + 4096:])
            run = subprocess.run([BIN / "voxelizer", "info", "b.laz"], cwd=self.folder, capture_output=True,
                                 text=True)
            self.assertIn(run.returncode, (0, 1))
            outcomes += run.stderr
        self.assertIn("b.laz: LASzip crashed on it", outcomes)
