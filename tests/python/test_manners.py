"""Threads, workers, Ctrl-C, progress, warnings and memory."""

import io
import logging
import pickle
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from tqdm import tqdm

import voxelizer
from support import COLLADA, CUBE, FACES, LIGHTHOUSE, run_script, write, write_obj
from voxelizer import voxelize

OPEN_BOX = CUBE[0], FACES[2:]


def test_other_threads_run_during_a_call():
    """With so long a switch interval, the other thread runs only if the call releases the GIL."""
    output = run_script("""
import threading, time, voxelizer
from support import LIGHTHOUSE
scene, ticks = voxelizer.Scene(LIGHTHOUSE), []
def tick():
    while True:
        ticks.append(time.sleep(0.001))
threading.Thread(target=tick, daemon=True).start()
sys.setswitchinterval(1000)
before = len(ticks)
scene.voxelize(1024, threads=1)
print(len(ticks) - before)
""")
    assert int(output) > 20


def test_threads_share_a_scene_and_a_volume():
    scene, path = voxelizer.Scene(LIGHTHOUSE), write("a.dae", COLLADA)
    shared = scene.voxelize(32)

    def work(number):
        return scene.voxelize(16 + number % 3), voxelize(path, 8), shared.dilate(), shared.coords.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == [*map(work, range(3))] * 4


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_take_scenes_and_return_volumes_and_errors(method):
    write("a.dae", COLLADA)
    run_script(f"""
import multiprocessing, warnings, voxelizer
from support import LIGHTHOUSE

def work(scene):
    return scene.voxelize(24, solid=True), voxelizer.voxelize("a.dae", 8)

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    scene = voxelizer.Scene(LIGHTHOUSE)
    expected = work(scene)
    with multiprocessing.get_context("{method}").Pool(2) as pool:
        assert pool.map(work, [scene] * 4) == [expected] * 4
        try:
            pool.apply(voxelizer.load, ["no.svoz"])
            sys.exit("nothing was raised")
        except voxelizer.MissingFileError:
            pass
""")


def test_a_fork_is_safe_while_other_threads_load():
    write("a.dae", COLLADA)
    run_script("""
import os, signal, threading, warnings, voxelizer
warnings.simplefilter("ignore", DeprecationWarning)
def load():
    while True:
        voxelizer.Scene("a.dae")
for _ in range(3):
    threading.Thread(target=load, daemon=True).start()
for _ in range(40):
    if (child := os.fork()) == 0:
        signal.alarm(20)
        os._exit(voxelizer.Scene("a.dae").triangle_count)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 1
""")


def test_a_forked_worker_is_refused_its_parents_gpu():
    run_script("""
import os, warnings, voxelizer
from support import CUBE
warnings.simplefilter("ignore", DeprecationWarning)
expected = voxelizer.voxelize(CUBE, 8, device="gpu")
if os.fork() == 0:
    try:
        voxelizer.voxelize(CUBE, 8, device="gpu")
    except voxelizer.DeviceError as error:
        os._exit(not ("spawn" in str(error) and voxelizer.voxelize(CUBE, 8) == expected))
    os._exit(2)
assert os.wait()[1] == 0
assert voxelizer.voxelize(CUBE, 8, device="gpu") == expected
""")


@pytest.mark.parametrize(
    "call",
    [
        "voxelizer.voxelize_to_file(LIGHTHOUSE, 'a.svoz', 50000)",
        "voxelizer.voxelize(LIGHTHOUSE, 30000, colour='dominant')",
        "voxelizer.batch({'source': LIGHTHOUSE, 'destination': 'out', 'format': 'svoz', 'height': 50000})",
        "sieve.raycast(np.tile([-1, 0.5, 0.5], (2_000_000, 1)), [1, 0, 0])",
    ],
)
def test_ctrl_c_interrupts(call):
    """Each call would take minutes. The signal comes from another process, as a terminal's does."""
    output = run_script(f"""
import glob, os, signal, subprocess, numpy as np, voxelizer
from support import CUBE, LIGHTHOUSE
signal.signal(signal.SIGINT, signal.default_int_handler)
sieve = voxelizer.Volume.from_coords([(x, 1, 1) for x in range(20000)])
signal.alarm(40)
sender = subprocess.Popen(f"sleep 1; kill -INT {{os.getpid()}}", shell=True)
try:
    {call}
except KeyboardInterrupt:
    print(len(voxelizer.voxelize(CUBE, 4)), glob.glob("**/*.svoz*", recursive=True))
sender.wait()
""")
    assert output == "56 []\n"


def test_progress_goes_through_the_stages_and_ends_at_one():
    calls = []
    voxelize(LIGHTHOUSE, 64, progress=lambda *call: calls.append(call) or False)
    assert (calls[0], calls[-1][1]) == (("load", 0), 1)
    assert "voxelize" in dict(calls)
    assert all(0 <= fraction <= 1 for _, fraction in calls)


@pytest.mark.parametrize("total", [None, 1, 500])
def test_progress_drives_tqdm(total):
    shown = io.StringIO()
    with tqdm(total=total, file=shown) as bar:
        voxelize(LIGHTHOUSE, 64, progress=bar).save("a.svoz", progress=bar.update)
    assert "voxelize:" in shown.getvalue()
    assert "write: 100%" in shown.getvalue()


def test_any_other_method_is_a_callback():
    class Window:
        set_description = None

        def report(self, stage, fraction):
            self.fraction = fraction

    window = Window()
    voxelize(CUBE, 4, progress=window.report)
    assert window.fraction == 1


def test_a_callback_may_raise_and_may_call_the_package():
    def stop(stage, _):
        assert threading.current_thread() is threading.main_thread()
        if stage == "voxelize":
            raise ZeroDivisionError(len(voxelize(CUBE, 4)))

    with pytest.raises(ZeroDivisionError, match="56"):
        voxelizer.voxelize_to_file(LIGHTHOUSE, "a.svoz", 64, progress=stop)
    with pytest.raises(FileNotFoundError):
        voxelizer.load("a.svoz")


def test_warnings_blame_the_caller_and_nothing_is_printed(capfd):
    with pytest.warns(voxelizer.VoxelizerWarning, match="closed") as caught:
        voxelize(OPEN_BOX, 8, solid=True)
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(), pytest.raises(voxelizer.VoxelizerWarning):
        warnings.simplefilter("error")
        voxelize(OPEN_BOX, 8, solid=True)
    assert capfd.readouterr() == ("", "")


def test_messages_name_keywords_and_notes_are_logged(caplog):
    write("in/a.obj", "mtllib /outside/a.mtl\nusemtl red\n" + write_obj("cube.obj").read_text())
    with pytest.warns(voxelizer.VoxelizerWarning, match="with allow_dir$"):
        voxelize("in/a.obj", 2)
    with caplog.at_level(logging.INFO, "voxelizer"):
        voxelize((CUBE[0], FACES[4:6]), 4)
    assert "the model is flat" in caplog.text


def test_every_exception_pickles_under_its_public_name():
    errors = [
        value
        for value in vars(voxelizer).values()
        if isinstance(value, type) and issubclass(value, voxelizer.Error)
    ]
    assert len(errors) > 8
    for error in errors:
        again = pickle.loads(pickle.dumps(error("why")))
        assert (type(again), str(again), error.__module__) == (error, "why", "voxelizer")


@pytest.mark.parametrize(
    "call", ["voxelizer.voxelize(CUBE, 8, progress=ignore).dense()", "voxelizer.devices()"]
)
def test_no_ctrl_c_is_swallowed_wherever_it_lands(call):
    """Each round would go on for ever if its one interrupt were lost."""
    run_script(f"""
import gc, random, signal, time, voxelizer
from support import CUBE
gc.disable()  # an interrupt that lands in the collector is lost, in any program
def ignore(stage, fraction):
    pass
signal.signal(signal.SIGALRM, signal.default_int_handler)
random.seed(1)
{call}
end = time.monotonic() + 2
while time.monotonic() < end:
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(0.0001, 0.001))
        while True:
            {call}
    except KeyboardInterrupt:
        pass
""")


def test_calls_leak_nothing_even_without_the_collector():
    """Leaking any one kind of handle would take 40 MB or more. The allocator varies by a few."""
    output = run_script("""
import gc, os, pickle, numpy as np, voxelizer
from support import CORNERS, FACES
mesh = np.tile(CORNERS, (1000, 1)), FACES
def ignore(stage, fraction):
    pass
def work(count):
    for _ in range(count):
        volume = voxelizer.Scene(mesh, colors=mesh[0]).voxelize(24, channels="distance", progress=ignore)
        pickle.loads(pickle.dumps(volume)).dense("distance"), (volume | volume).dense("distance")
        try:
            voxelizer.voxelize(mesh, 24, progress=divmod)
        except TypeError:
            pass
    with open("/proc/self/statm") as memory:
        return int(memory.read().split()[1]) * os.sysconf("SC_PAGESIZE"), len(os.listdir("/proc/self/fd"))
gc.disable()
before, after = work(50), work(400)
print(after[0] - before[0], after[1] - before[1])
""")
    grown_bytes, files = map(int, output.split())
    assert grown_bytes < 15e6
    assert files == 0
