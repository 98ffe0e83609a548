"""What each of the two readers is taught with."""

from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from typing import NamedTuple

from trainer.evaluation.gold import GoldReview
from trainer.reader.drills import adjective_drills
from trainer.reader.other_texts import OTHERS, OtherTexts
from trainer.reader.passages import Passage
from trainer.reader.texts import Texts, denials, varied
from trainer.reader.vocabulary import WordPieces, english_vocabulary, multilingual_vocabulary


class Round(NamedTuple):
    name: str
    rate: float
    reviews: list[GoldReview]


class Syllabus(NamedTuple):
    teacher: str
    rounds: list[Round]  # the teacher's
    shards: list[list[GoldReview]]  # for the teacher to answer
    drills: list[GoldReview]  # the same, but in every pass of the student
    vocabulary: Callable[[Iterable[Passage], Path], WordPieces]
    levels: int  # of a word piece's vector, either side of zero
    student_tokens: int
    # Each pass of the student has this many shards, and of each set of labelled reviews the share beside it.
    shards_a_pass: int
    labelled: list[tuple[float, list[GoldReview]]]
    held_out: list[GoldReview]
    development: list[GoldReview]


def english(data: Path) -> Syllabus:
    """Public labels come first, since they follow other rules, and the doubtful reviews last."""
    texts, dice, shards = Texts(data), Random(0), 60
    everything, doubtful = texts.unlabelled(), texts.doubtful()
    unlabelled, denied = everything[: shards * 1_500], denials(everything[::-1], shards * 400)
    later = {review.id for review in doubtful}
    others = [review for review in texts.teaching() if review.id not in later]
    return Syllabus(
        teacher="FacebookAI/roberta-base",
        rounds=[
            Round("public", 1e-4, dice.sample(texts.public(), 2_500)),
            Round("drawn", 1.2e-4, varied(others, 0, noise=0.15, forms=800)),
            Round("doubtful", 7e-5, varied([*doubtful, *dice.sample(others, 2_000)], 1, noise=0.15, forms=300)),
        ],
        shards=[[*unlabelled[number::shards], *denied[number::shards]] for number in range(shards)],
        drills=[],
        vocabulary=lambda passages, _: english_vocabulary(passages),
        levels=127,
        student_tokens=54_000_000,
        shards_a_pass=16,
        labelled=[(1 / 3, [*texts.teaching(), *texts.translated()])],
        held_out=texts.held_out(),
        development=texts.development(),
    )


def multilingual(data: Path) -> Syllabus:
    """English labels come first, since there are most of them, and they go on teaching the student."""
    texts, dice, shards = [OtherTexts(data, lang) for lang in OTHERS], Random(0), 24
    in_english, held_out = Texts(data).teaching(), [review for own in texts for review in own.held_out()]
    drawn, translated = (
        [each for own in texts for each in part(own)] for part in (OtherTexts.drawn, OtherTexts.translated)
    )
    unlabelled = [review for own in texts for review in (*own.unlabelled()[:5_000], *own.sentences())]
    Random(0).shuffle(unlabelled)
    return Syllabus(
        teacher="FacebookAI/xlm-roberta-base",
        rounds=[
            Round("english", 1e-4, varied(dice.sample(in_english, 7_000), 0, noise=0.1, forms=400)),
            Round("drawn", 1e-4, varied(drawn, 0, noise=0.05, forms=350)),
            Round("again", 6e-5, varied([*drawn, *dice.sample(in_english, 1_200)], 1, noise=0.15, forms=160)),
        ],
        shards=[unlabelled[number::shards] for number in range(shards)],
        drills=[each for own in texts for each in adjective_drills([*own.drawn(), *own.translated()])],
        vocabulary=multilingual_vocabulary,
        levels=8,  # it has three times the words, and a file may hold 15 MB
        student_tokens=45_000_000,
        shards_a_pass=12,
        labelled=[(1, drawn), (0.8, translated), (0.3, in_english)],
        held_out=held_out,
        development=held_out,
    )


SYLLABUSES = {"en": english, "multilingual": multilingual}
