"""Compiles loops over arrays on first use, and keeps the machine code in the cache folder."""

import hashlib
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from models.cache import FetchError, cache_dir, cached_folder

log = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}


def _folder() -> Path:
    """Named after all of this package's code.

    Numba checks a loop's own file alone, and after an upgrade would keep the old code of what it uses from others.
    """
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    name = f"loops-{digest[:16]}"
    with suppress(FetchError):  # The cache may be read-only.
        cached_folder(name, lambda _: None, doing="Compiling")
    return cache_dir() / name


_FOLDER = _folder()
numba.config.CACHE_DIR = str(_FOLDER)  # type: ignore[attr-defined]


class _Locator(caching.UserProvidedCacheLocator):
    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> "_Locator":
        """Numba would pass over a folder that it can only read, and fail if it could write nowhere else."""
        return cls(py_func, py_file)


class _Format(caching.CompileResultCacheImpl):
    _locator_classes = [_Locator]  # noqa: RUF012


class _LoopCache(caching.FunctionCache):
    _impl_class = _Format
    has_saved = has_warned = False

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]
            _LoopCache.has_saved = True
        except OSError as error:
            if not _LoopCache.has_warned:
                log.warning(
                    "%s lacks the compiled loops of this release and processor, and cannot take them (%s), so every "
                    "start compiles them. Run `aspectstream prefetch` on such a processor, or make it writable.",
                    cache_dir(),
                    error.strerror,
                )
            _LoopCache.has_warned = True


def compiled(function: Function) -> Function:
    return _compiled(function, _OPTIONS)


def compiled_in_any_order(function: Function) -> Function:
    """For finite numbers. Their sums and maxima may be taken in any order, and so several at once."""
    return _compiled(function, _OPTIONS | {"fastmath": {"contract", "reassoc", "nnan", "nsz"}})


def compiled_part(function: Function) -> Function:
    """Compiled only into the loops that call it, which is quicker. Called from Python, it stays Python."""
    return register_jitable(**_OPTIONS)(function)


def _compiled(function: Function, options: dict[str, Any]) -> Function:
    loop: Any = numba.njit(**options)(function)
    loop._cache = _LoopCache(function)  # type: ignore[no-untyped-call]
    return cast(Function, loop)


def processor_features() -> list[str]:
    """Of the processor that the loops are compiled for, such as "+avx2"."""
    return list(cpu_target.target_context.codegen().magic_tuple()[2].split(","))


def once_for_these_loops(name: str, work: Callable[[], None]) -> None:
    """For work whose only purpose is to compile. It is done once for each installation and kind of processor."""
    cache_key = (numba.__version__, sys.version_info[:2], __file__, cpu_target.target_context.codegen().magic_tuple())
    done = _FOLDER / f"{name}-{hashlib.sha256(repr(cache_key).encode()).hexdigest()[:16]}.done"
    if not done.exists():
        work()
        with suppress(OSError):  # The cache may be read-only.
            done.touch()


def has_compiled() -> bool:
    """Whether this process holds the compiler's memory, which a new one would be spared by the cache."""
    return _LoopCache.has_saved
