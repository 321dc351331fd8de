"""Times the voxelizer command."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measure import Measurement, NoResult, measure_job
from workloads import MODEL_FILE, Workload

STAGES = ["load", "voxelize", "build", "write", "total"]


@dataclass(frozen=True)
class Run:
    process: Measurement
    stage_seconds: list[float]  # in the order of STAGES
    triangles: int
    voxels: int
    device: str


@dataclass(frozen=True)
class Voxelizer:
    program: Path
    device: str
    work: Path

    def run_once(self, workload: Workload, inputs: Path, shader_cache: Path) -> Run:
        command = [str(self.program), MODEL_FILE, str(workload.size), "out.svo",
                   "--fit", "longest", "--device", self.device, "--json"]
        process = measure_job([command], inputs, "out.svo", {"MESA_SHADER_CACHE_DIR": str(shader_cache)})
        try:
            summary = json.loads(process.stdout)
            return Run(process, [summary["seconds"][stage] for stage in STAGES],
                       summary["triangles"], summary["voxels"], summary["device"])
        except (ValueError, KeyError, TypeError) as error:
            raise NoResult("failed (bad JSON)", repr(error)) from None

    def best_run(self, workload: Workload, inputs: Path, runs: int) -> Run:
        shader_cache = self.work / "shader-cache"
        shader_cache.mkdir(exist_ok=True)
        _warm_up, *timed = [self.run_once(workload, inputs, shader_cache) for _ in range(1 + runs)]
        return min(timed, key=lambda run: run.process.seconds)

    def cold_run(self, workload: Workload, inputs: Path) -> Run:
        with tempfile.TemporaryDirectory(dir=self.work) as empty_cache:
            return self.run_once(workload, inputs, Path(empty_cache))
