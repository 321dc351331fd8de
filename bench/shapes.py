"""What solids, thin surfaces and DAGs cost beside the plain surface."""

from pathlib import Path

import models
from measure import NoResult
from ours import Run, Voxelizer
from scaling import Case, best_in_turns
from workloads import MODEL_FILE, Workload, prepare

NAME = "shapes"
SIZE = 1024
PLAIN = "surface"
CENTRES = "--solid=centres"
OPTIONS = ["--solid", CENTRES, "--solid=enclosed", "--thin", "--dag"]

Shapes = dict[str, dict[str, Run]]  # by model, then by option or PLAIN


def options_for(voxelizer: Voxelizer, model: Path) -> list[str]:
    """A sheet has no cell's centre inside it, so the command refuses that option."""
    try:
        voxelizer.run_model(model, SIZE, "cpu", (CENTRES,))
    except NoResult as failure:
        if "would be empty" not in failure.detail:
            raise
        return [option for option in OPTIONS if option != CENTRES]
    return OPTIONS


def time_shapes(voxelizer: Voxelizer, own_models: list[Path], runs: int) -> Shapes:
    files = {generate.__name__.replace("_", " "):
             prepare(Workload(NAME, generate, SIZE), voxelizer.work) / MODEL_FILE
             for generate in (models.bunny, models.bunny_with_holes, models.bunny_without_base,
                              models.textured_bunny, models.dense_bunny, models.terrain,
                              models.bent_leaves, models.cracked_torus)}
    files |= {model.name: model.resolve() for model in own_models}
    return {name: best_in_turns(voxelizer, {PLAIN: Case(model, SIZE)}
                                | {option: Case(model, SIZE, (option,))
                                   for option in options_for(voxelizer, model)}, runs)
            for name, model in files.items()}
