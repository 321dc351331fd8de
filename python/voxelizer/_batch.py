"""Batch jobs: a folder of models, each to a file or to a tileset."""

from __future__ import annotations

import json
import operator
import os
import re
from collections.abc import Mapping
from ctypes import byref
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _structs as c
from ._errors import ArgumentError, BatchError
from ._native import library
from ._options import BATCH
from ._progress import Progress
from ._session import Session
from ._texts import Path, encode_path

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._keywords import BatchOptions

_FAILURES_SHOWN = 5


def _plain(value: Any) -> Any:
    if isinstance(value, bytes | os.PathLike):
        return os.fsdecode(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a job cannot hold a {type(value).__name__}")


def _key_of(keyword: str) -> str:
    return (
        "with"
        if keyword in ("channels", "with_")
        else re.sub("_([a-z])", lambda match: match[1].upper(), keyword)
    )


def _text_of(job: Mapping[str, Any]) -> bytes:
    keyed = {_key_of(keyword): value for keyword, value in job.items()}
    if len(keyed) < len(job):
        raise ArgumentError("the job has one key in two spellings")
    if isinstance(keyed.get("bounds"), np.ndarray):  # such as a mesh's two corners
        keyed["bounds"] = keyed["bounds"].ravel()
    try:
        return json.dumps(keyed, default=_plain, allow_nan=False, ensure_ascii=False).encode()
    except ValueError as error:
        raise ArgumentError(f"the job cannot be written as JSON: {error}") from None


@BATCH.document
def batch(
    job: Mapping[str, Any] | Path,
    *,
    shard: tuple[int, int] | None = None,
    finish: bool = False,
    progress: Progress | None = None,
    **options: Unpack[BatchOptions],
) -> dict[str, Any]:
    """Turns each model in a folder into a file or a tileset, and skips what is up to date.

    Args:
        job: A job file's path, or its keys, in camelCase or snake_case. The paths in a dict lead from the
            working folder.
        shard: `(k, n)` does only share k of n, counted from 0.
        finish: After the shards: checks that all is there, and writes the hierarchy.
        progress: As for `voxelize`.
        **options: These override the job's keys.

    Returns:
        The job's statistics, as `voxelizer batch --json` prints them.

    Raises:
        BatchError: Some sources failed. The others were done, and its `statistics` list them all.
    """
    if shard is not None and (finish or len(shard) != 2 or not 0 <= shard[0] < shard[1] <= c.MAX_SHARDS):
        raise ArgumentError(
            f"shard is (k, n), with k from 0 to n - 1 and n up to {c.MAX_SHARDS}, and finish takes none"
        )
    share, shares = (0, 0) if shard is None else map(operator.index, shard)
    path, text = (b"job", _text_of(job)) if isinstance(job, Mapping) else (encode_path(job), None)
    flags = c.BATCH_ISOLATED | (c.BATCH_FINISH if finish else 0)
    wanted, report = c.BatchOptions(flags=flags, shard=share, shard_count=shares, text=text), c.BatchReport()
    with Session(BATCH.read(options), progress) as session:
        try:
            session.call(
                library.vxl_run_batch, path, byref(wanted), byref(report), reads=None if text else path
            )
        except BatchError as error:
            error.args = ("\n".join([str(error), *session.failures[:_FAILURES_SHOWN]]),)
            error.statistics = json.loads(report.statistics)
            raise
        return dict(json.loads(report.statistics))
