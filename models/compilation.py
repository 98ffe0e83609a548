"""Compiles loops over arrays on first use, and keeps the machine code in the cache folder."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from models.cache import cached_folder

Function = TypeVar("Function", bound=Callable[..., Any])


def _folder() -> Path:
    """Named after all of this package's code.

    Numba checks a loop's own file alone, and after an upgrade would keep the old code of what it uses from others.
    """
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    return cached_folder(f"loops-{digest[:16]}", lambda _: None, doing="Compiling")


numba.config.CACHE_DIR = str(_folder())  # type: ignore[attr-defined]
_loops: list[Any] = []


def compiled(function: Function) -> Function:
    jit = numba.njit(cache=True, error_model="numpy", fastmath={"contract"})
    _loops.append(jit(function))
    return cast(Function, _loops[-1])


def has_compiled() -> bool:
    """Whether this process had to compile a loop, and so holds the compiler's memory."""
    return any(loop.stats.cache_misses for loop in _loops)
