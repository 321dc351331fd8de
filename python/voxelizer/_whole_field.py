"""The distance of every cell, for a dense array of a volume that holds only the default band."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from ._native import Handle, library
from ._options import MODEL_KEYWORDS, VOXELIZE, Settings
from ._progress import Progress
from ._reading import saved_bytes
from ._running import load_scene, run_to_voxels
from ._session import Session


def needs_whole_field(settings: Settings) -> bool:
    return settings.asks_for("distance") and "band" not in settings.values


class WholeField(NamedTuple):
    """What repeats a job for every cell. A volume's pickle stores both fields."""

    baked_scene: bytes  # without textures, which change no distance
    options: dict[str, Any]

    @classmethod
    def of(cls, scene: Handle, settings: Settings) -> WholeField:
        with Session(is_quiet=True) as session:
            baked = saved_bytes(session, library.vxl_scene_save_memory, scene, False).tobytes()
        return cls(baked, {key: value for key, value in settings.values.items() if key not in MODEL_KEYWORDS})

    def compute(self, progress: Progress | None = None) -> Handle:
        """Gives no warnings, since the job has given them."""
        # The fields are computed on the CPU in any case, and the colours are of no use here.
        options = self.options | {"band": math.inf, "channels": "distance", "colour": "mean", "device": "cpu"}
        height = options.pop("height", None)
        with Session(VOXELIZE.read(options, height), progress, is_quiet=True) as session:
            return run_to_voxels(session, load_scene(session, b".vxb", self.baked_scene))
