"""What a user may ask of a training run, and what each method switches on."""

from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from models.catalog import AspectEdits
from models.sentiment.features import PAPER_FEATURES, Group
from trainer.errors import OptionError

Content = TypeVar("Content")


class Seeds(Struct, frozen=True, forbid_unknown_fields=True):
    """A user's own seed adjectives, in place of those found by negation."""

    positive: list[str]
    negative: list[str]


class Method(Struct, frozen=True, kw_only=True):
    """Our additions to the papers, each of which can be switched off."""

    encoder: bool = True  # aspects are tagged by meaning, and have themes
    starter: bool = True  # the starter's knowledge of words and aspects
    stars: bool = True
    topics: int | None = 30  # None: by cluster validation
    sweeps: int = 150
    features: int = Group.READER  # with none, the lexicon decides
    features_with_labels: int = (
        Group.READER | Group.EVIDENCE | Group.CONTEXT_WORDS | Group.CONTEXT_VECTORS | Group.CATEGORY
    )


METHODS = {
    "default": Method(),
    "paper": Method(
        encoder=False,
        starter=False,
        stars=False,
        topics=None,
        sweeps=3_000,
        features=0,
        features_with_labels=PAPER_FEATURES,
    ),
}


class TrainOptions(Struct, frozen=True, kw_only=True):
    version: str
    method: Literal["default", "paper"] | Method = "default"
    seed: int = 0
    pipelines: dict[str, str] = {}  # the user's own spaCy pipelines, by language
    seeds: Seeds | None = None
    edits: AspectEdits = AspectEdits()

    @property
    def steps(self) -> Method:
        return self.method if isinstance(self.method, Method) else METHODS[self.method]


def read_toml(path: Path, kind: type[Content]) -> Content:
    try:
        return msgspec.toml.decode(path.read_text("utf-8-sig"), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise OptionError(f"Cannot use {path}: {error}. docs/aspects.md and docs/models.md show the formats.") from None
