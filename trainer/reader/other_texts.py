"""The reviews that build the reader and the encoders of the languages other than English."""

from difflib import SequenceMatcher
from functools import cache
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from models.keys import key_of
from models.languages import LANGUAGES
from models.languages.detection import detected_language
from trainer.evaluation.gold import GoldReview, read_gold
from trainer.reader.texts import LABELS, Texts, source_path

OTHERS = [lang for lang in LANGUAGES if lang != "en"]
_MIXED = "apps-mixed-languages"


class OtherTexts:
    """Of one language. An id is the name of a source, a colon, and the review's id there."""

    def __init__(self, data: Path, lang: str) -> None:
        self._data, self._lang = data, lang

    def _labels(self, name: str) -> list[GoldReview]:
        return [replace(each, lang=self._lang) for each in read_gold(LABELS.with_name(self._lang) / f"{name}.jsonl")]

    def corpora(self) -> list[str]:
        names = (f"reviews-{self._lang}", f"apps-{self._lang}", _MIXED)
        return [name for name in names if source_path(self._data, name).exists()]

    def _real(self) -> dict[str, GoldReview]:
        return {review.id: review for name in self.corpora() for review in _corpus(self._data, name)}

    def _with_texts(self, name: str) -> list[GoldReview]:
        real = self._real()
        return [replace(review, text=real[review.id].text) for review in self._labels(name)]

    def set_aside(self) -> list[GoldReview]:
        """For reporting alone."""
        return self._with_texts("set-aside")

    def held_out(self) -> list[GoldReview]:
        """To choose settings and calibrate confidence on."""
        return [review for review in self._with_texts("drawn") if _is_held_out(review)]

    def drawn(self) -> list[GoldReview]:
        return [review for review in self._with_texts("drawn") if not _is_held_out(review)]

    def translated(self) -> list[GoldReview]:
        """Each has the id of its English original, and that one's opinions in the same order."""
        return self._labels("translated")

    def parallel(self) -> list[GoldReview]:
        """The same sentences in every language, for reporting alone. An id ends with its original's offsets."""
        return self._labels("parallel")

    def unlabelled(self) -> list[GoldReview]:
        labelled = {review.id for review in chain(self._labels("drawn"), self._labels("set-aside"))}
        return [
            replace(review, lang=self._lang)
            for review in sorted(self._real().values(), key=lambda review: key_of(review.id))
            if review.id not in labelled
            and (not review.id.startswith(_MIXED) or detected_language(review.text) == self._lang)
        ]

    def sentences(self) -> list[GoldReview]:
        """M-ABSA's, without their labels: a machine's translations, of domains that the real reviews lack."""
        return [replace(sentence, opinions=[]) for sentence in _mabsa(self._data, self._lang)]

    def sentences_with_originals(self) -> list[tuple[GoldReview, GoldReview]]:
        """The files are in one order, but each lacks some lines. So they are aligned by their labels and lengths."""
        sides = own, english = _mabsa(self._data, self._lang), _mabsa(self._data, "en")
        labels = [
            [frozenset((each.category, each.polarity) for each in one.opinions) for one in side] for side in sides
        ]
        runs = SequenceMatcher(None, labels[0], labels[1]).get_matching_blocks()
        pairs = ((own[here + at], english[there + at]) for here, there, size in runs for at in range(1, size - 1))
        return [(one, other) for one, other in pairs if 0.75 < len(one.text) / len(other.text) < 1.6]


@cache
def _mabsa(data: Path, lang: str) -> list[GoldReview]:
    path = data / f"opinions/train/mabsa-{lang}.jsonl.gz"
    return read_gold(path) if path.exists() else []


def _is_held_out(review: GoldReview) -> bool:
    return key_of(review.id) % 12 == 0


@cache
def _corpus(data: Path, name: str) -> list[GoldReview]:
    """The languages share some, so each is read once."""
    return Texts(data).source(name)
