"""Wall time and peak memory of whole processes."""

import os
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

GNU_TIME = "/usr/bin/time"
TIMEOUT_SECONDS = 300
HEADER_BYTES = 1024  # a file no larger than this holds no voxels to speak of


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_mib: float
    stdout: str


class NoResult(Exception):
    """Its text stands in the tables in place of a time; `detail` is what the program said."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason)
        self.detail = detail


def measure_process(command: list[str], folder: Path, environment: dict[str, str]) -> Measurement:
    # A child of this process would inherit its peak RSS; a child of GNU time starts small.
    with tempfile.NamedTemporaryFile("r") as peak_kib:
        start = time.perf_counter()
        with subprocess.Popen([GNU_TIME, "--format=%M", f"--output={peak_kib.name}", *command], cwd=folder,
                              env=os.environ | environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, errors="replace", start_new_session=True) as process:
            try:
                stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                raise NoResult(f"timed out ({TIMEOUT_SECONDS} s)") from None
            finally:
                # Killing GNU time alone would leave the program running beside the next measurement.
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        seconds = time.perf_counter() - start
        if process.returncode != 0:
            raise NoResult(f"failed (exit {process.returncode})", (stderr or stdout)[-1000:])
        return Measurement(seconds, int(peak_kib.read()) / 1024, stdout)


def measure_job(commands: list[list[str]], inputs: Path, output_pattern: str) -> Measurement:
    """Runs the commands in turn, in a new folder of links to the inputs, where no earlier output can be."""
    with tempfile.TemporaryDirectory(prefix="run-", dir=inputs.parent) as name:
        folder = Path(name)
        for file in inputs.iterdir():
            (folder / file.name).symlink_to(file)
        steps = [measure_process(command, folder, {}) for command in commands]
        # Some peers exit with 0 whatever happens, and write a bare header when they find no voxels.
        if not any(output.stat().st_size > HEADER_BYTES for output in folder.glob(output_pattern)):
            raise NoResult("failed (empty output)", steps[-1].stdout[-1000:])
    return Measurement(sum(step.seconds for step in steps), max(step.peak_mib for step in steps),
                       steps[-1].stdout)
