"""What a `progress` argument may be."""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias


class ProgressBar(Protocol):
    """What a `progress` argument needs of a bar. A `tqdm` has it."""

    n: Any
    total: Any

    def set_description(self, desc: str, refresh: bool) -> object:
        """Names the stage."""

    def refresh(self) -> object:
        """Draws the bar."""


Progress: TypeAlias = Callable[[str, float], object] | ProgressBar


def callback_of(progress: Progress) -> Callable[[str, float], object]:
    """Gives a function of the stage and the fraction. A bar's `update` stands for the bar."""
    bar: Any = progress
    if getattr(bar, "__name__", "") == "update":
        bar = getattr(bar, "__self__", None)
    if not hasattr(bar, "set_description"):
        if not callable(progress):
            raise TypeError("progress must be a function of a stage and a fraction, or a tqdm")
        return progress

    def show(stage: str, fraction: float) -> None:
        bar.total = bar.total or 100
        bar.n = round(fraction * bar.total, 2 if bar.total < 100 else None)
        bar.set_description(stage, False)
        bar.refresh()

    return show
