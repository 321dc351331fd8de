"""The library's contexts. Those on a GPU are kept between calls, since that is slow to start."""

import atexit
import os
from ctypes import byref

from . import _structs as c
from ._errors import ERRORS
from ._native import Handle, library
from ._options import SPELLINGS, Settings

_idle: dict[tuple[object, ...], list["Context"]] = {}  # by their options


class Context:
    """A vxl_context and its listener, for one thread at a time."""

    def __init__(self, settings: Settings, key: tuple[object, ...]) -> None:
        self.key = key
        self.listener = c.PyListener()
        self.handle = Handle(library.vxl_context_destroy)
        status = library.vxl_py_create_context(
            settings.address, byref(self.listener), SPELLINGS, byref(self.handle)
        )
        if status:
            raise ERRORS[status]("out of memory")


def take_context(settings: Settings) -> Context:
    key = tuple(map(settings.values.get, ("device", "threads", "memory")))
    try:
        return _idle[key].pop()
    except LookupError:
        return Context(settings, key)


def give_back(context: Context) -> None:
    if str(context.key[0]).startswith("gpu") and not context.listener.is_cancelled:
        _idle.setdefault(context.key, []).append(context)


def _abandon_contexts() -> None:
    """A forked process lacks their threads, so it can neither use nor destroy them."""
    for contexts in _idle.values():
        for context in contexts:
            context.handle.value = None
    _idle.clear()


os.register_at_fork(after_in_child=_abandon_contexts)
atexit.register(_idle.clear)
