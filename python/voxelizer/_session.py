"""Calls into the library, and the progress, messages and errors that come back."""

from __future__ import annotations

import logging
import os
import sys
import threading
import warnings
from collections.abc import Callable, Generator
from types import FrameType

from . import _structs as c
from ._contexts import give_back, take_context
from ._errors import ERRORS, Error, FileError, MissingFileError, VoxelizerWarning
from ._native import library
from ._options import Settings
from ._progress import Progress, callback_of

_STAGES = ("load", "count", "voxelize", "build", "write")  # by vxl_stage
_logger = logging.getLogger("voxelizer")
_DEFAULTS = Settings()


def warn(text: str) -> None:
    """Blames the first caller outside the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, VoxelizerWarning, stacklevel=level)


class Session:
    """A context manager for the calls that make one result."""

    def __init__(
        self, settings: Settings = _DEFAULTS, progress: Progress | None = None, is_quiet: bool = False
    ) -> None:
        self.settings = settings
        self._is_quiet = is_quiet
        self.failures: list[str] = []  # of a batch's sources
        self._progress = None if progress is None else callback_of(progress)
        self._stage = _STAGES[0]
        self._warnings: list[str] = []
        self._raised: BaseException | None = None

    def __enter__(self) -> Session:
        self._context = take_context(self.settings)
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

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        del exception  # its traceback can lead back to this frame, and the cycle would keep the handles
        self._events.close()
        give_back(self._context)
        del self._context
        if self._raised:
            self.check_interruption()
        if not self._is_quiet and (kind is None or issubclass(kind, Error)):
            for text in self._warnings:
                warn(text)
        if kind is None and self._progress:
            self._progress(self._stage, 1.0)

    def call(self, function: Callable[..., int], *arguments: object, reads: bytes | None = None) -> None:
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
        if self._raised or self.listener.is_cancelled:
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
        while True:
            yield

    def _handle(self, event: int) -> None:
        if event == c.PY_PROGRESS:
            self._stage = _STAGES[self.listener.stage]
            if self._progress:
                self._progress(self._stage, self.listener.fraction)
        elif event == c.LOG_NOTE:
            _logger.info("%s", self.listener.text.decode(errors="replace"))
        else:
            texts = self.failures if event == c.LOG_FAILURE else self._warnings
            texts.append(self.listener.text.decode(errors="replace"))
        self.listener.was_handled = True
