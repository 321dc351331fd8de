"""Calls into the library: their context, and the progress, messages and errors that come back."""

from __future__ import annotations

import atexit
import logging
import os
import sys
import threading
import warnings
from collections.abc import Callable, Generator
from ctypes import byref
from types import FrameType
from typing import Any, NamedTuple, Protocol, TypeAlias

from . import _structs as c
from ._errors import ERRORS, Error, FileError, MissingFileError, VoxelizerWarning
from ._native import Handle, library
from ._options import SPELLINGS, Settings

_STAGES = ("load", "count", "voxelize", "build", "write")  # by vxl_stage
_logger = logging.getLogger("voxelizer")
DEFAULTS = Settings()


class ProgressBar(Protocol):
    """What a `progress` argument needs of a bar. A `tqdm` has it."""

    n: Any
    total: Any

    def set_description(self, desc: str, refresh: bool) -> object:
        """Names the stage."""

    def refresh(self) -> object:
        """Draws the bar."""


Progress: TypeAlias = Callable[[str, float], object] | ProgressBar


def _callback_of(progress: Progress) -> Callable[[str, float], object]:
    bar: Any = getattr(progress, "__self__", progress)  # so that `bar.update` serves too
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


class _Context:
    def __init__(self, settings: Settings) -> None:
        self.listener = c.PyListener()
        self.handle = Handle(library.vxl_context_destroy)
        status = library.vxl_py_create_context(
            settings.address, byref(self.listener), SPELLINGS, byref(self.handle)
        )
        if status:
            raise ERRORS[status]("out of memory")


# Contexts that no call is using, by their options. Only those on a GPU are kept, since that is slow to start.
_idle: dict[str, list[_Context]] = {}


def _abandon_contexts() -> None:
    """A forked process lacks their threads, so it can neither use nor destroy them."""
    for contexts in _idle.values():
        for context in contexts:
            context.handle.value = None
    _idle.clear()


os.register_at_fork(after_in_child=_abandon_contexts)
atexit.register(_idle.clear)


def warn(text: str) -> None:
    """Blames the first caller outside the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, VoxelizerWarning, stacklevel=level)


class Session:
    """A context manager for the calls that make one result. Calling it runs a function of the library."""

    def __init__(
        self, settings: Settings = DEFAULTS, progress: Progress | None = None, is_quiet: bool = False
    ) -> None:
        self.settings = settings
        self._is_quiet = is_quiet
        self.failures: list[str] = []  # of a batch's sources
        self._progress = None if progress is None else _callback_of(progress)
        self._stage = _STAGES[0]
        self._warnings: list[str] = []
        self._raised: BaseException | None = None
        values = settings.values
        is_gpu = values.get("device", "").startswith("gpu")
        self._kept = (
            _idle.setdefault(repr([*map(values.get, ("device", "threads", "memory"))]), []) if is_gpu else []
        )

    def __enter__(self) -> Session:
        try:
            self._context = self._kept.pop()
        except IndexError:
            self._context = _Context(self.settings)
        self._events = self._receive_events()
        next(self._events)
        self.listener = self._context.listener
        self.listener.notify = c.Notify(self._events.send)
        self.listener.last_seconds = 0
        self.listener.unseen_stages = -1 if self._progress else 0
        self.listener.wants_progress = (
            bool(self._progress) or threading.current_thread() is threading.main_thread()
        )
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._events.close()
        if not self.listener.is_cancelled:
            self._kept.append(self._context)
        del self._context, self._kept
        if not self._is_quiet and (kind is None or issubclass(kind, Error)):
            for text in self._warnings:
                warn(text)
        if kind is None and self._progress:
            self._progress(self._stage, 1.0)

    def __call__(self, function: Callable[..., int], *arguments: object, reads: bytes | None = None) -> None:
        """Passes the context before the arguments. `reads` is the path of the call's input, if it has one."""
        status = function(self._context.handle, *arguments)
        self.check_interruption()
        if status:
            error = ERRORS[status]
            if error is FileError and reads and not os.path.exists(reads):
                error = MissingFileError
            raise error(library.vxl_message(self._context.handle).decode(errors="replace"))

    def check_interruption(self) -> None:
        """Raises again what was raised during an event."""
        if self.listener.is_cancelled:
            try:
                raise self._raised or KeyboardInterrupt
            finally:
                self._raised = None

    def _receive_events(self) -> Generator[None, int, None]:
        # A function would not do. Python runs a pending signal's handler before a function's first line,
        # outside its `try`, and ctypes swallows what escapes. A generator resumes within its `try`.
        try:
            while True:
                self._handle((yield))
        except GeneratorExit:
            raise
        except BaseException as raised:
            self._raised = raised
        yield

    def _handle(self, event: int) -> None:
        if event == c.PY_PROGRESS:
            self._stage = _STAGES[self.listener.stage]
            if self._progress:
                self._progress(self._stage, self.listener.fraction)
        elif event == c.LOG_NOTE:
            _logger.info("%s", self.listener.text.decode(errors="replace"))
        else:
            kept = self._warnings if event == c.LOG_WARNING else self.failures
            kept.append(self.listener.text.decode(errors="replace"))
        self.listener.was_handled = True


class Device(NamedTuple):
    """A device to voxelize on. `id` is the value for `device=`."""

    id: str
    name: str
    is_hardware: bool


def devices() -> list[Device]:
    """Lists the GPUs that have OpenGL 4.5, the preferred one first, and then the CPU."""
    found: list[Device] = []

    def visit(_: object, id: bytes, name: bytes, is_hardware: bool) -> None:
        found.append(Device(id.decode(), name.decode(errors="replace"), is_hardware))

    with Session() as call:
        call(library.vxl_list_devices, c.DeviceVisitor(visit), None)
    return found
