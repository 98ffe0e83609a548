"""Programs from conda-forge, installed into the cache on first use."""

import asyncio
import sys
from pathlib import Path

from models.cache import FetchError, cache_dir, cached_folder


def conda_prefix(name: str, *specs: str) -> Path:
    """The cache's folder `name`, holding these packages and all they need."""
    return cached_folder(name, lambda staged: asyncio.run(_install(specs, staged, cache_dir() / name)))


async def _install(specs: tuple[str, ...], staged: Path, final: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    downloads = staged.parent / "downloads"
    try:
        records = await solve(
            ["conda-forge"], specs, gateway=Gateway(cache_dir=downloads), virtual_packages=VirtualPackage.detect()
        )
        # Packages have their prefix written into them, and `staged` is about to be renamed.
        await install(
            records, staged, cache_dir=downloads, alternative_target_prefix=final, show_progress=sys.stderr.isatty()
        )
    except Exception as error:  # py-rattler's errors share no base class
        raise FetchError(f"Could not install {', '.join(specs)} from conda-forge: {error}") from error
