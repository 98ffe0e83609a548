"""The reviews that build an encoder."""

from itertools import groupby
from pathlib import Path
from random import Random

from msgspec.structs import replace

from models.keys import key_of
from models.languages.detection import language_of
from models.review import Review
from trainer.evaluation.gold import GoldReview, Offsets, read_gold
from trainer.reader.texts import LABELS, Texts

UNSEEN = "medicines"  # teaches nothing, and nothing was chosen on it, so it shows how an unfamiliar domain fares
_WIDE = ("apps", "apps-mixed-languages", "businesses", "companies", "employers", "games", "hotels", "laptops")
# How many characters of each.
_SOURCES = (
    dict.fromkeys([*_WIDE, "restaurants", "clothing", "dmaste"], 750_000)
    | dict.fromkeys(["oats-courses", "oats-groceries"], 250_000)
    | {"airlines": 500_000}
)
_LONGEST = 1_200


def unseen_reviews(data: Path) -> list[GoldReview]:
    return [review for review in Texts(data).labelled("meanings") if review.id.startswith(UNSEEN)]


def labelled_reviews(data: Path) -> list[GoldReview]:
    """Written sentences are strung together within their domain, as a review would have them."""
    reviews = [review for review in Texts(data).labelled("meanings") if not review.id.startswith(UNSEEN)]
    dice = Random(0)
    for _, group in groupby(read_gold(LABELS / "written-meanings.jsonl"), key=lambda sentence: sentence.id):
        dice.shuffle(sentences := list(group))
        while sentences:
            size = dice.randint(1, 7)
            reviews.append(_strung(sentences[:size]))
            del sentences[:size]
    return reviews


def _strung(sentences: list[GoldReview]) -> GoldReview:
    text, opinions = "", []

    def moved(span: Offsets | None) -> Offsets | None:
        return span and (span[0] + len(text), span[1] + len(text))

    for sentence in sentences:
        opinions += [replace(each, target=moved(each.target), cue=moved(each.cue)) for each in sentence.opinions]
        text += f"{sentence.text.rstrip('.')}.\n"
    return GoldReview(text=text, opinions=opinions)


def originals(data: Path) -> dict[str, GoldReview]:
    """Every labelled English text, by the id that its translations have. That of a written one is its line's number."""
    texts = Texts(data)
    return {review.id: review for review in (*texts.teaching(), *texts.development())} | {
        f"{name}:{line}": review
        for name in ("written", "written-meanings")
        for line, review in enumerate(read_gold(LABELS / f"{name}.jsonl"))
    }


def unlabelled_texts(data: Path) -> list[str]:
    texts = []
    for name, characters in _SOURCES.items():
        for review in sorted(Texts(data).source(name), key=lambda review: key_of(review.id)):
            if len(review.text) < _LONGEST and language_of(Review(id="", text=review.text), "en") == "en":
                texts.append(review.text)
                if (characters := characters - len(review.text)) < 0:
                    break
    return texts
