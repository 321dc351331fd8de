"""Only voxelizer/src/platform depends on the operating system, or on a 128-bit type."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PLATFORM = ROOT / "voxelizer/src/platform"
SOURCES = sorted(source for folder in ["voxelizer", "common", "frontend", "python", "viewer"]
                 for source in (ROOT / folder).rglob("*.[ch]"))
OURS = {source.name for source in SOURCES if PLATFORM.parent not in source.parents}
OURS |= {"passes.h", "rules.h", "shader_sources.h"}

# C11's, but for <threads.h> and <uchar.h>, which Windows or macOS lacks.
ISO = {name + ".h" for name in """assert ctype errno fenv float inttypes limits locale math setjmp signal
       stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib string time wchar wctype""".split()}
# The libraries that we use, and the compiler's own intrinsics.
PORTABLE = re.compile(r"(voxelizer|assimp|webp|cglm|glad|EGL|GLFW)/.*|(\w+_stb|\wmmintrin|ImfCRgbaFile|expat"
                      r"|jansson|jerror|jpeglib|libdeflate|lz4|lzf|meshoptimizer|png|tiffio|zip|zlib"
                      r"|zstd)\.h")


def found(pattern, sources, is_allowed=lambda match: False):
    return [f"{source.relative_to(ROOT)}: {match}" for source in sources
            for match in re.findall(pattern, source.read_text(encoding="utf-8")) if not is_allowed(match)]


def outside(folder):
    return [source for source in SOURCES if folder not in source.parents]


class Platform(unittest.TestCase):
    def test_only_its_implementations_include_system_headers(self):
        def is_portable(name):
            return name in ISO or name in OURS or PORTABLE.fullmatch(name)

        pattern = r"#\s*include\s*<(.+?)>"
        self.assertEqual(found(pattern, outside(PLATFORM / "posix"), is_portable), [])
        self.assertTrue(found(pattern, SOURCES, is_portable))

    def test_nothing_reaches_past_its_headers(self):
        self.assertEqual(found(r"platform/posix/|define\s+_\w+_SOURCE\b", outside(PLATFORM / "posix")), [])

    def test_nothing_calls_what_zlibs_header_lets_in(self):
        """<zlib.h> includes <unistd.h>, so that the compiler would accept these."""
        calls = r"(?<![\w.>])(?:access|close|dup2?|fsync|getcwd|lseek|pipe|rmdir|unlink|write)\((?!\))"
        self.assertEqual(found(calls, outside(PLATFORM / "posix")), [])

    def test_only_one_header_names_the_128_bit_type(self):
        self.assertEqual(found(r"__u?int128", SOURCES), ["voxelizer/src/platform/int128.h: __int128"])
