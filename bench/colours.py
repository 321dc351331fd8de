"""What the colour modes cost beside the plain mean, and the four channels beside none."""

from pathlib import Path

import models
from ours import Run, Voxelizer
from scaling import Case, best_in_turns
from workloads import MODEL_FILE, Workload, prepare

NAME = "colours"
SIZES = [256, 1024]
LIGHTHOUSE = Path(__file__).resolve().parent.parent / "models/lighthouse.glb"
MEAN, SEEN, DOMINANT = "mean", "seen", "dominant"
# An .svo holds no channel, so these two write an .svoz.
NO_CHANNELS, ALL_CHANNELS = "no channels", "all channels"

Colours = dict[str, dict[str, Run]]  # by model and size, then by one of the five names above


def cases_for(model: Path, size: int) -> dict[str, Case]:
    return {**{mode: Case(model, size, ("--colour", mode)) for mode in (MEAN, SEEN, DOMINANT)},
            NO_CHANNELS: Case(model, size, (), ".svoz"),
            ALL_CHANNELS: Case(model, size, ("--with", "normal,metallic,roughness,emission"), ".svoz")}


def time_colours(voxelizer: Voxelizer, own_models: list[Path], runs: int) -> Colours:
    files = {generate.__name__.replace("_", " "):
             prepare(Workload(NAME, generate, 0), voxelizer.work) / MODEL_FILE
             for generate in (models.bunny, models.textured_bunny, models.bunny_with_material_maps,
                              models.double_sided_building)}
    files |= {"lighthouse": LIGHTHOUSE, **{model.name: model.resolve() for model in own_models}}
    return {f"{name} at {size}": best_in_turns(voxelizer, cases_for(model, size), runs)
            for name, model in files.items() for size in SIZES}
