"""Everything that a trainer has learned, as one immutable, checksummed file.

The file is a line "aspectstream-snapshot FORMAT SHA256", then a NumPy .npz of arrays and one JSON manifest.
"""

import hashlib
import io
from functools import cached_property
from importlib import resources
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from models.catalog import Aspect, ModelInfo
from models.declared_words import DeclaredWords
from models.edited import EditedAspects, EditedThemes
from models.key_words import KeyWords
from models.keys import KeyTable
from models.meaning_tagger import MeaningTagger
from models.precedents import Precedents
from models.sentiment.features import Group
from models.sentiment.polarity import PolarityModel
from models.sentiment.reading import Sentiment
from models.themes import ThemeTagger
from models.word_tagger import WordTagger

# Format 3 keeps merged and dormant aspects. Format 4 can tag by meaning, and has themes. Format 5 has parts for other
# languages. Older files hold `words` and `reader` in their sentiment, which decoding passes over.
FORMAT = 5
_MAGIC = b"aspectstream-snapshot"


class SnapshotError(ValueError):
    """The bytes are not a snapshot that this release can serve."""


class LanguagePart(Struct, frozen=True, kw_only=True):
    """All that is keyed by words, for a language beside the main one."""

    # Without these two, its starter's serve.
    sentiment: Sentiment | None = None
    polarity: PolarityModel | None = None
    precedents: Precedents | None = None
    own_names: np.ndarray
    topic_words: KeyTable
    topic_lifts: np.ndarray
    aspect_words: DeclaredWords
    theme_words: DeclaredWords | None = None
    taught_words: KeyTable | None = None


class Snapshot(Struct, frozen=True, kw_only=True, dict=True):
    """Its own fields read the main language. `models.sharing.in_language` gives one that reads another."""

    info: ModelInfo
    # One of these two tags its aspects.
    by_meaning: MeaningTagger | None = None
    by_words: WordTagger | None = field(default=None, name="tagger")
    themes: ThemeTagger | None = None
    sentiment: Sentiment
    polarity: PolarityModel
    precedents: Precedents | None = None
    parts: dict[str, LanguagePart] = {}
    hidden_gives_way: bool = True  # in formats 1 and 2, an opinion of a hidden aspect goes to its next likeliest

    @property
    def tagger(self) -> MeaningTagger | WordTagger:
        tagger = self.by_meaning or self.by_words
        assert tagger
        return tagger

    @property
    def tagged_aspects(self) -> list[Aspect]:
        """Those that the tagger has a column for, in its order. The rest of `info.aspects` are dormant."""
        return self.info.aspects[: len(self.tagger.thresholds)]

    @cached_property
    def edited_themes(self) -> EditedThemes:
        return EditedThemes.of(self.info)

    @cached_property
    def key_words(self) -> KeyWords:
        return KeyWords.of(self.info.themes, self.lang)

    @cached_property
    def edited(self) -> EditedAspects:
        return EditedAspects.of(self.info, len(self.tagger.thresholds))

    @property
    def lang(self) -> str:
        return self.info.lang

    @property
    def version(self) -> str:
        return self.info.version

    @property
    def provisional(self) -> bool:
        return self.info.provisional

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {}

        def set_aside(array: np.ndarray) -> str:
            arrays[name := f"array{len(arrays)}"] = array
            return name

        manifest = np.frombuffer(msgspec.json.encode(self, enc_hook=set_aside), np.uint8)
        np.savez_compressed(archive := io.BytesIO(), manifest=manifest, **arrays)
        body = archive.getvalue()
        return b"%s %d %s\n%s" % (_MAGIC, FORMAT, _checksum(body), body)

    @classmethod
    def from_bytes(cls, raw: bytes) -> "Snapshot":
        header, _, body = raw.partition(b"\n")
        match header.split(b" "):
            case [magic, version, checksum] if magic == _MAGIC and version.isdigit():
                if int(version) > FORMAT:
                    raise SnapshotError(
                        f"The snapshot has format {int(version)} and this release reads up to format {FORMAT}. "
                        "Upgrade aspectstream."
                    )
                if checksum != _checksum(body):
                    raise SnapshotError("The snapshot is damaged: its checksum does not match. Copy or train it again.")
            case _:
                raise SnapshotError("This is not an aspectstream snapshot. `aspectstream train` makes one.")
        with np.load(io.BytesIO(body), allow_pickle=False) as arrays:
            read = msgspec.json.decode(arrays["manifest"].tobytes(), type=cls, dec_hook=lambda _, name: arrays[name])
        if int(version) < 5 and read.precedents and not read.polarity.groups & Group.READER:
            read = replace(read, precedents=replace(read.precedents, of_single_words=True))
        return replace(read, info=replace(read.info, languages=read.info.languages or {read.lang: read.info.reviews}))


def _checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()


def load_starter(lang: str) -> Snapshot:
    starter = resources.files("models") / "starters" / f"{lang}.snapshot"
    if not starter.is_file():
        raise SnapshotError(f"There is no starter for the language {lang!r}.")
    return Snapshot.from_bytes(starter.read_bytes())
