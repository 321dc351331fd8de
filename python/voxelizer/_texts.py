"""Paths and names on their way to C and back."""

import os
from typing import TypeAlias

from ._errors import ArgumentError

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]


def _whole(text: bytes) -> bytes:
    if b"\0" in text:
        raise ArgumentError(f"{text!r} has a null character")
    return text


def encode_path(path: Path) -> bytes:
    return _whole(os.fsencode(path))


def encode_name(name: str) -> bytes:
    if not isinstance(name, str):
        raise TypeError(f"a name must be a str, not {type(name).__name__}")
    return _whole(name.encode(errors="surrogateescape"))


def decode_name(name: bytes) -> str:
    """A name from a file need not be UTF-8, and `encode_name` gives its bytes back."""
    return name.decode(errors="surrogateescape")
