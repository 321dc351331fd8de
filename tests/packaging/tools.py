"""Building, installing and packing the project, and running commands in folders outside the checkout."""
import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["VOXELIZER_BUILD"])
VERSION = os.environ["VOXELIZER_VERSION"]
CMAKE, CPACK, CTEST = (Path(os.environ["VOXELIZER_CMAKE_DIR"], name) for name in ("cmake", "cpack", "ctest"))
KEPT = BUILD / "tests" / "packaging"  # for what a second run need not make again
DEMO_MODEL = SOURCE / "models" / "lighthouse.glb"
CONSUMER = SOURCE / "tests" / "consumer"
# Any of these could make up for a faulty install, or send it or a scratch repository elsewhere.
IGNORED_VARIABLES = re.compile("LD_LIBRARY_PATH|DESTDIR|(WAYLAND_)?DISPLAY|GIT_.*")


def attempt(*command, env=(), **options):
    inherited = {name: value for name, value in os.environ.items() if not IGNORED_VARIABLES.fullmatch(name)}
    return subprocess.run(list(map(str, command)), env={**inherited, "LC_ALL": "C.UTF-8", **dict(env)},
                          capture_output=True, encoding="utf-8", errors="replace", **options)


def run(*command, **options):
    """Returns the standard output of a command that must succeed."""
    done = attempt(*command, **options)
    if done.returncode != 0:
        raise AssertionError(f"{done.args} gave {done.returncode}:\n{done.stdout}\n{done.stderr}")
    return done.stdout


def build(source, folder, *options):
    run(CMAKE, "-S", source, "-B", folder, *options)
    run(CMAKE, "--build", folder)
    return folder


def build_again(name, *options):
    return build(SOURCE, KEPT / name, "-DVOXELIZER_BUILD_TESTS=OFF", "-DVOXELIZER_WARNINGS_AS_ERRORS=ON",
                 *options)


def build_and_test_consumer(folder, route, *options):
    build(CONSUMER, folder, f"-DROUTE={route}", f"-DVOXELIZER_DIR={SOURCE}", *options)
    run(CTEST, "--test-dir", folder, "--output-on-failure", "--no-tests=error")


@contextlib.contextmanager
def manifest_set_aside(folder):
    """The list of what the user installed from this build is theirs to uninstall by, and may be root's."""
    manifest, aside = folder / "install_manifest.txt", folder / "install_manifest.aside"
    if manifest.exists():
        manifest.replace(aside)
    try:
        yield
    finally:
        manifest.unlink(missing_ok=True)
        if aside.exists():
            aside.replace(manifest)


def install(folder, prefix):
    """Installs elsewhere and then moves the result, which nothing in it may mind."""
    first = prefix.with_name("before the move")
    with manifest_set_aside(folder):
        run(CMAKE, "--install", folder, "--prefix", first)
    return first.rename(prefix)


def pack(folder, destination):
    with manifest_set_aside(folder):
        run(CPACK, "-B", destination, cwd=folder)
    shutil.rmtree(destination / "_CPack_Packages")


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def dynamic_entries(binary, tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", run("readelf", "--dynamic", binary))


def options_in(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


def help_texts(program):
    """What --help prints for each subcommand, and under "" for none."""
    main = run(program, "--help")
    subcommands = re.findall(rf"^ +{program.name} ([a-z]+)", main, re.MULTILINE)
    return {"": main, **{name: run(program, name, "--help") for name in subcommands}}


def scratch_folder(add_cleanup):
    scratch = tempfile.TemporaryDirectory()
    add_cleanup(scratch.cleanup)
    return Path(scratch.name).resolve()


class ScratchTest(unittest.TestCase):
    """`common` is a folder for the class, and `folder` one for each test."""
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.common = scratch_folder(cls.addClassCleanup)

    def setUp(self):
        self.folder = scratch_folder(self.addCleanup)
