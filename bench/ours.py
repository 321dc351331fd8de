"""Times the voxelizer command."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measure import Measurement, NoResult, measure_process

STAGES = ["load", "voxelize", "build", "write", "total"]


@dataclass(frozen=True)
class Run:
    process: Measurement
    stage_seconds: dict[str, float]
    triangles: int
    voxels: int
    file_bytes: int
    device: str

    @property
    def seconds_after_load(self) -> float:
        return self.stage_seconds["total"] - self.stage_seconds["load"]


@dataclass(frozen=True)
class Voxelizer:
    program: Path
    work: Path

    def run_model(self, model: Path, size: int, device: str, options: tuple[str, ...] = (),
                  cold: bool = False, extension: str = ".svo") -> Run:
        """A cold run has an empty shader cache."""
        command = [str(self.program), str(model), str(size), "out" + extension,
                   "--fit", "longest", "--device", device, "--json", *options]
        with tempfile.TemporaryDirectory(prefix="run-", dir=self.work) as folder:
            shader_cache = (Path(folder) if cold else self.work) / "shader-cache"
            shader_cache.mkdir(exist_ok=True)
            process = measure_process(command, Path(folder), {"MESA_SHADER_CACHE_DIR": str(shader_cache)})
        try:
            summary = json.loads(process.stdout)
            return Run(process, {stage: summary["seconds"][stage] for stage in STAGES},
                       summary["triangles"], summary["voxels"], summary["bytes"], summary["device"])
        except (ValueError, KeyError, TypeError) as error:
            raise NoResult("failed (bad JSON)", repr(error)) from None

    def best_run(self, model: Path, size: int, device: str, runs: int) -> Run:
        _warm_up, *timed = [self.run_model(model, size, device) for _ in range(1 + runs)]
        return min(timed, key=lambda run: run.process.seconds)
