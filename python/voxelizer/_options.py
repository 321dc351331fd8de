"""Keywords, which all come from the table of options that the command and job files use."""

import difflib
import inspect
import math
import numbers
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from ctypes import addressof, c_char_p, c_uint64
from itertools import count, takewhile
from typing import Any, TypeVar

import numpy as np

from . import _structs as c
from ._errors import ArgumentError
from ._native import library
from ._texts import encode_name, encode_path

_Function = TypeVar("_Function", bound=Callable[..., Any])

_ITEM_COUNTS = {c.OPTION_LENGTH: 1, c.OPTION_TRIPLE: 3, c.OPTION_LENGTHS: 6, c.OPTION_BOX: 6}
_PARTS = ("context", "load", "grid", "shape", "level", "save")
*_OFFSETS, _SETTINGS_BYTES = library.vxl_py_settings_layout()[: len(_PARTS) + 2]


def _keyword_of(flag: str) -> str:
    return "channels" if flag == "--with" else flag.removeprefix("--").replace("-", "_")


class Option:
    """A row of the table."""

    def __init__(self, row: c.Option) -> None:
        self.address = addressof(row)
        self.name: str = row.name.decode()
        self.keyword = _keyword_of(row.flag.decode()) if row.flag else self.name
        self.kind: int = row.kind
        self.traits: int = row.traits
        self.least: float = row.least
        self.most: float = row.most
        self.row = row
        # The struct of vxl_settings that it sets a field of, if any.
        self.part = _PARTS[sum(row.field >= start for start in _OFFSETS) - 1] if row.field else None

    def spellings(self) -> list[str]:
        alias = [self.row.alias.decode()] if self.row.alias else []
        return [self.keyword, *alias, *(["with_"] if self.keyword == "channels" else [])]

    def wanted(self) -> str:
        if self.kind == c.OPTION_FLAG:
            return "True or False"
        if self.kind == c.OPTION_WHOLE:
            return f"a whole number from {self.least:.0f} to {self.most:.0f}"
        if self.kind in (c.OPTION_CHOICE, c.OPTION_CHOICES, c.OPTION_UNIT):
            words = ["True", "False"] if self.traits & c.MAY_STAND_ALONE else []
            words += map(repr, re.split("[|,]", self.row.value.decode()))
            return f"{'any' if self.kind == c.OPTION_CHOICES else 'one'} of {', '.join(words)}"
        return f"{self.row.wanted.decode()}{', or a list of them' if self.traits & c.MAY_REPEAT else ''}"

    def describe(self) -> str:
        """The command's help, in Python's terms."""
        meaning = (
            self.row.help.decode()
            .split("\n")[0]
            .replace("HEIGHT", "--height")
            .replace("info lists", "a Scene lists")
        )
        meaning = re.sub("--[a-z-]+", lambda flag: f"`{_keyword_of(flag[0])}`", meaning)
        letter = f"={self.row.value.decode()}" if len(self.row.value or "") == 1 else ""
        format = f"for {self.row.format.decode()}, " if self.row.format else ""
        return f"{self.keyword}{letter} ({self.wanted()}): {format}{meaning}"


_table = library.vxl_py_options()
OPTIONS = [Option(row) for row in takewhile(lambda row: row.name, (_table[i] for i in count()))]


def _listed(value: Any) -> list[Any]:
    is_list = (
        isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0
    )
    return list(value) if is_list else [value]


def _number(value: Any) -> float:
    """Takes any scalar, such as a tensor's element, but no text and no truth value."""
    if isinstance(value, str | bytes | bool | np.bool_):
        raise TypeError
    return float(value)


def _whole(value: Any) -> float:
    number = _number(value)
    return number if number.is_integer() else math.nan


class Settings:
    """A vxl_settings. Its attributes `grid`, `load` and so on are the addresses of its structs."""

    def __init__(self, given: Iterable[tuple[Option, Any]] = ()) -> None:
        self.values: dict[str, Any] = {}  # by keyword, as plain values that could be given again
        self._memory = (c_uint64 * (_SETTINGS_BYTES // 8))()
        self._pointed_to: list[object] = []
        self.address = addressof(self._memory)
        _, self.load, self.grid, self.shape, self.level, self.save, _ = (self.address + at for at in _OFFSETS)
        for option, value in given:
            try:
                is_valid = self._set(option, value)
            except TypeError:
                raise TypeError(f"{option.keyword} must be {option.wanted()}, not {value!r}") from None
            except OverflowError:
                is_valid = False
            if not is_valid:
                raise ArgumentError(f"{option.keyword} must be {option.wanted()}, not {value!r}")
        library.vxl_py_finish_settings(self.address)

    def channel_names(self) -> str:
        """The channels that were asked for, with commas between them."""
        return ",".join(self.values.get("channels", ())).lower()

    def asks_for(self, channel: str) -> bool:
        return channel in self.channel_names()

    def _store(self, option: Option, number: float = 0, pointer: object = None) -> bool:
        self._pointed_to.append(pointer)
        return bool(library.vxl_py_set_option(self.address, option.address, number, pointer))

    def _set(self, option: Option, value: Any) -> bool:
        kind = option.kind
        if isinstance(value, bool | np.bool_) and (
            kind == c.OPTION_FLAG or option.traits & c.MAY_STAND_ALONE
        ):
            if value:
                self.values[option.keyword] = True
            return not value or self._store(option, 1)
        self.values[option.keyword] = value
        if kind in (c.OPTION_WHOLE, c.OPTION_BYTES):
            is_text = kind == c.OPTION_BYTES and isinstance(value, str)
            number = self._parse(option, value) if is_text else _whole(value)
            self.values[option.keyword] = number
            return option.least <= number <= option.most and self._store(option, number)
        if kind == c.OPTION_NUMBER:
            number = self.values[option.keyword] = _number(value)
            return number >= option.least and self._store(option, number)
        if kind in (c.OPTION_CHOICE, c.OPTION_UNIT, c.OPTION_CHOICES):
            words = _listed(value) if kind == c.OPTION_CHOICES else [value]
            self.values[option.keyword] = words if kind == c.OPTION_CHOICES else value
            choices = [self._parse(option, word) for word in words]
            return all(choice >= 0 and self._store(option, choice) for choice in choices)
        if kind in (c.OPTION_TEXT, c.OPTION_PATH):
            return self._set_texts(option, value)
        if kind == c.OPTION_FLAG:
            raise TypeError
        return self._set_items(option, value)

    @staticmethod
    def _parse(option: Option, text: str) -> float:
        return float(library.vxl_py_parse_value(option.address, encode_name(text)))

    def _set_texts(self, option: Option, value: Any) -> bool:
        if (
            option.traits & c.MAY_BE_WHOLE
            and not isinstance(value, bool)
            and isinstance(value, numbers.Integral)
        ):
            value = str(value)
        encode = encode_path if option.kind == c.OPTION_PATH else encode_name
        if not option.traits & c.MAY_REPEAT:
            return self._store(option, pointer=encode(value))
        items = self.values[option.keyword] = _listed(value)
        return self._store(option, pointer=(c_char_p * (len(items) + 1))(*map(encode, items)))

    def _set_items(self, option: Option, value: Any) -> bool:
        """Sets a length, a triple, or six numbers, which may be given as two corners."""
        takes_units = option.kind in (c.OPTION_LENGTH, c.OPTION_LENGTHS)
        items = self.values[option.keyword] = [
            item if takes_units and isinstance(item, str) else _number(item)
            for row in _listed(value)
            for item in _listed(row)
        ]
        if len(items) != _ITEM_COUNTS[option.kind]:
            return False
        for index, item in enumerate(items):
            number, text = (0, encode_name(item)) if isinstance(item, str) else (item, None)
            if not library.vxl_py_set_item(self.address, option.address, index, number, text):
                return False
        return self._store(option)


class Keywords:
    """The options that one function takes."""

    _all: list["Keywords"] = []

    def __init__(self, function: str, takes: Callable[[Option], object]) -> None:
        self.function = function
        self.options = [option for option in OPTIONS if option.row.help and takes(option)]
        self._by_keyword = {word: option for option in self.options for word in option.spellings()}
        self._all.append(self)

    def read(self, given: Mapping[str, Any], height: object = None) -> Settings:
        """Checks and converts the keywords. None means that one is not given."""
        pairs = {} if height is None else {OPTION_BY_NAME["height"]: height}
        for keyword, value in given.items():
            option = self._by_keyword.get(keyword) or self._refuse(keyword)
            if value is not None and option in pairs:
                raise TypeError(f"{self.function} got {option.keyword} in two spellings")
            if value is not None:
                pairs[option] = value
        return Settings(pairs.items())

    def _refuse(self, keyword: str) -> Option:
        takers = [other.function for other in self._all if keyword in other._by_keyword]
        near = difflib.get_close_matches(keyword, [*self._by_keyword, "progress"], 1)
        advice = (
            f"; it is for {' and '.join(takers)}" if takers else f"; is {near[0]!r} meant?" if near else ""
        )
        raise TypeError(f"{self.function} got an unexpected keyword argument {keyword!r}{advice}")

    def document(self, function: _Function) -> _Function:
        """Lists the options in a function's docstring and signature, for help() and completion."""
        entries = (
            textwrap.fill(option.describe(), 100, initial_indent="    ", subsequent_indent="        ")
            for option in self.options
        )
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Options:", *entries])
        signature = inspect.signature(function)
        *parameters, _ = signature.parameters.values()
        parameters += [
            inspect.Parameter(option.keyword, inspect.Parameter.KEYWORD_ONLY, default=None)
            for option in self.options
            if option.keyword not in signature.parameters
        ]
        function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        return function


OPTION_BY_NAME = {option.name: option for option in OPTIONS}
MODEL_KEYWORDS = [option.keyword for option in OPTIONS if option.part == "load"]

VOXELIZE = Keywords("voxelize()", lambda option: option.traits & c.IN_VOXELIZE and option.part != "save")
VOXELIZE_TO_FILE = Keywords("voxelize_to_file()", lambda option: option.traits & c.IN_VOXELIZE)
SCENE = Keywords("Scene()", lambda option: option.part == "load" or option.name in ("up", "threads"))
LOAD = Keywords("load()", lambda option: option.traits & c.IN_CONVERT and option.part != "save")
SAVE = Keywords("Volume.save()", lambda option: option.traits & c.IN_COMBINE)
EDIT = Keywords("a method of Volume", lambda option: option.name in ("threads", "memory"))
BATCH = Keywords("batch()", lambda option: option.traits & c.IN_BATCH)

# How the library's messages name things, beside the options.
_OTHER_NAMES = {
    "device=cpu": 'device="cpu"',
    "fit=longest": 'fit="longest"',
    "force": "force=True",
    "opaque": "opaque=True",
    "batch": "voxelizer.batch()",
    "batchReport": "the result of voxelizer.batch()",
    "convert": "voxelizer.load().save()",
    "listDevices": "voxelizer.devices()",
    "listAnimations": "Scene.animations",
    "listObjects": "Scene.objects",
}
_names = {option.name: option.keyword for option in OPTIONS if option.row.help} | _OTHER_NAMES
SPELLINGS = (c.Spelling * (len(_names) + 1))(
    *(c.Spelling(name.encode(), text.encode()) for name, text in _names.items())
)
