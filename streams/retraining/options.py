"""What the settings ask of a training, whether the trainer, `train` or `analyze` runs it."""

from typing import TYPE_CHECKING

from models.catalog import AspectEdits
from streams.settings import Settings
from trainer.declaration_rules import check_limits, declares
from trainer.errors import OptionError

# The trainer's scheduler imports this module, and loads no numeric library unless it has a file to read.
if TYPE_CHECKING:
    from trainer.options import TrainOptions


def training_options(settings: Settings, version: str) -> "TrainOptions":
    from trainer.options import TrainOptions

    edits = configured_edits(settings)
    return TrainOptions(version=version, method=settings.method, pipelines=settings.pipelines, edits=edits)


def configured_edits(settings: Settings) -> AspectEdits:
    """Read for each training, so that a change to the file needs no restart."""
    if settings.aspects is None:
        return AspectEdits()
    from trainer.options import read_toml

    try:
        edits = read_toml(settings.aspects, AspectEdits)
    except OSError as error:
        raise OptionError(f"Cannot read the aspects file {settings.aspects}: {error.strerror}.") from None
    if declares(edits) and settings.method == "paper":
        raise OptionError(
            f"The paper's method cannot declare aspects or themes. Remove [declare] from {settings.aspects}, "
            "with any strict and [themes.declare]."
        )
    try:
        check_limits(edits)
    except OptionError as error:
        raise OptionError(f"Cannot use {settings.aspects}: {error}") from None
    return edits
