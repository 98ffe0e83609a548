"""The reviews that build the reader: labels from this project, joined to their texts in the data folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from random import Random

from msgspec.structs import replace

from models.keys import key_of
from models.languages.detection import language_of
from models.review import Review
from trainer.evaluation.gold import GoldReview, read_gold
from trainer.reader.forms import made_form
from trainer.reader.noise import beside_original, spoilt, with_headings

# Nothing of these teaches the reader, with or without labels. DMASTE's fashion is too like clothing.
DEVELOPMENT = ("airlines", "clothing")
_LEFT_OUT = (*DEVELOPMENT, "dmaste:fashion")
CORPORA = (
    *("apps", "apps-mixed-languages", "businesses", "companies", "employers"),
    *("games", "hotels", "laptops", "medicines", "restaurants"),
)
PUBLIC_SETS = ("dmaste", "oats-courses", "oats-groceries", "oats-hotels")
_TWO_BOXES = ("hotels", "employers")  # what was liked, a blank line, and what was not
_FOREIGN = [f"reviews-{lang}" for lang in ("de", "es", "fr", "it", "nl", "pt", "ru")]
_SHORT = 200  # characters
_SENTENCE, _SHORT_SENTENCE = re.compile(r"[^.!?\n]+[.!?]*"), 12  # words
_DENIALS = [
    re.compile(r"\b(can ?not|(can|couldn|won|wouldn)['’]?t|(could|will|would) not)\b", re.IGNORECASE),
    re.compile(r"\b(no|not|never|nothing|nobody|hardly|without)\b|n['’]t\b", re.IGNORECASE),
]
LABELS = Path(__file__).parents[2] / "labels" / "en"


def source_path(data: Path, name: str) -> Path:
    return data / ("opinions/train" if name in PUBLIC_SETS else "corpora") / f"{name}.jsonl.gz"


class Texts:
    """An id is the name of a source, a colon, and the review's id there."""

    def __init__(self, data: Path) -> None:
        self._data = data

    def source(self, name: str) -> list[GoldReview]:
        return [replace(review, id=f"{name}:{review.id}") for review in read_gold(source_path(self._data, name))]

    @cached_property
    def _all(self) -> dict[str, str]:
        return {each.id: each.text for name in (*CORPORA, *PUBLIC_SETS, *DEVELOPMENT) for each in self.source(name)}

    def excerpts(self, ids: Sequence[str]) -> list[str]:
        """Each id is a review's, a colon, and two offsets."""
        places = (re.split(r":(\d+)-(\d+)$", id_) for id_ in ids)
        return [self._all[id_][int(start) : int(end)] for id_, start, end, _ in places]

    def labelled(self, name: str) -> list[GoldReview]:
        return [replace(review, text=self._all[review.id]) for review in read_gold(LABELS / f"{name}.jsonl")]

    @cached_property
    def _drawn(self) -> list[GoldReview]:
        return [*read_gold(self._data / "opinions/train/model-labelled.jsonl.gz"), *self.labelled("drawn")]

    def development(self) -> list[GoldReview]:
        return [review for review in self._drawn if review.id.startswith(DEVELOPMENT)]

    def held_out(self) -> list[GoldReview]:
        """One in sixteen of the reviews that were drawn at random, to calibrate confidence on."""
        return [each for each in self._drawn if key_of(each.id) % 16 == 0 and not each.id.startswith(_LEFT_OUT)]

    def doubtful(self) -> list[GoldReview]:
        """Labelled because a first teacher was unsure of them."""
        return self.labelled("doubtful")

    def teaching(self) -> list[GoldReview]:
        drawn = [each for each in self._drawn if key_of(each.id) % 16 and not each.id.startswith(_LEFT_OUT)]
        return [*drawn, *self.doubtful(), *read_gold(LABELS / "written.jsonl")]

    def translated(self) -> list[GoldReview]:
        dice, short = Random(0), [review for review in self.teaching() if len(review.text) < _SHORT]
        originals = [each.text for name in _FOREIGN for each in self.source(name) if len(each.text) < _SHORT]
        pairs = zip(dice.sample(short, 500), dice.sample(originals, 500), strict=True)
        return [replace(beside_original(review, foreign, dice), id="") for review, foreign in pairs]

    def public(self) -> list[GoldReview]:
        """People labelled these, by rules of their own."""
        return [review for review in self.source("dmaste") if not review.id.startswith(_LEFT_OUT)]

    def unlabelled(self) -> list[GoldReview]:
        """Each source gives the same number of characters until it runs out, so any prefix is a wide mix."""
        labelled, placed = {review.id for review in (*self._drawn, *self.doubtful())}, []
        for name in (*CORPORA, *PUBLIC_SETS):
            so_far = 0
            for review in sorted(self.source(name), key=lambda review: key_of(review.id)):
                if review.id not in labelled and not review.id.startswith(_LEFT_OUT) and _is_english(review):
                    placed.append((so_far := so_far + len(review.text), replace(review, opinions=[])))
        return [review for _, review in sorted(placed, key=lambda pair: pair[0])]


def denials(reviews: Sequence[GoldReview], count: int) -> list[GoldReview]:
    """Short sentences that hold a negation, which a student gets wrong most and whole reviews show too seldom."""
    sentences = dict.fromkeys(match[0].strip() for review in reviews for match in _SENTENCE.finditer(review.text))
    short = [sentence for sentence in sentences if sentence.count(" ") < _SHORT_SENTENCE]
    kinds = [list(filter(kind.search, short))[: count // len(_DENIALS)] for kind in _DENIALS]
    return [GoldReview(text=text) for text in sorted({text for kind in kinds for text in kind}, key=key_of)]


def _is_english(review: GoldReview) -> bool:
    return language_of(Review(id=review.id, text=review.text), "en") == "en"


def varied(reviews: Sequence[GoldReview], seed: int, *, noise: float, forms: int) -> list[GoldReview]:
    """The reviews, a share of them spoilt, and some made forms. Each seed gives other ones."""
    dice, things = Random(seed), defaultdict(list)
    named = Counter(
        (each.lang, each.text[slice(*opinion.target)])
        for each in reviews
        for opinion in each.opinions
        if opinion.target
    )
    for lang, thing in (pair for pair, uses in named.items() if uses > 1):
        things[lang].append(thing)
    headed = [
        with_headings(review, dice) if review.id.startswith(_TWO_BOXES) and dice.random() < 0.4 else review
        for review in reviews
    ]
    made = [made_form(lang, own, dice) for lang, own in things.items() for _ in range(forms // len(things))]
    return [spoilt(review, dice) if dice.random() < noise else review for review in (*headed, *made)]
