"""The recipe of the English reader. Every step keeps its result in a work folder, and is skipped if that is there."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import msgspec
import numpy as np
import torch

from models.parsing.parse import TOKEN
from models.parsing.parser import Parser, load_parser
from models.sentiment.verdicts import LEAST_CONFIDENCE
from trainer.evaluation.gold import GoldReview
from trainer.reader.export import write_reader
from trainer.reader.fitting import answered, fit, size_of
from trainer.reader.lessons import ANSWER, Lesson, cropped, lessons_of
from trainer.reader.rounding import round_to_int8
from trainer.reader.student import Student
from trainer.reader.teacher import Teacher
from trainer.reader.texts import Texts, denials, varied
from trainer.reader.trial import fit_sign_weights, guesses_of, score_guesses
from trainer.reader.vocabulary import build_vocabulary

log = logging.getLogger(__name__)

TEACHER = "FacebookAI/roberta-base"
WIDTH, PLAN = 192, "12a48a1"
SHARDS, REVIEWS_A_SHARD, DENIALS_A_SHARD = 60, 1_500, 400
STUDENT_TOKENS, SHARDS_A_PASS = 54_000_000, 16
_CROPPED = 0.25


def build_reader(data: Path, work: Path, out: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    texts, parser = Texts(data), load_parser("en")
    everything = texts.unlabelled()
    unlabelled, denied = everything[: SHARDS * REVIEWS_A_SHARD], denials(everything[::-1], SHARDS * DENIALS_A_SHARD)
    teacher = _trained_teacher(texts, parser, work)
    round_to_int8(teacher, list(lessons_of(parser, unlabelled[:8])))
    _try_out(teacher, texts, parser)
    shards = [
        _answered_shard(teacher, parser, [*unlabelled[number::SHARDS], *denied[number::SHARDS]], number, work)
        for number in range(SHARDS)
    ]

    seen = [*unlabelled, *varied(texts.teaching(), 0, noise=0.1, forms=2_000)]
    student = Student(*build_vocabulary(lessons_of(parser, seen)), WIDTH, PLAN)
    passes = _student_passes(texts, parser, shards)
    fit(
        student,
        student.optimizers(6e-3),
        passes,
        tokens=STUDENT_TOKENS,
        tokens_a_step=8_192,
        checkpoint=work / "student.pt",
    )
    write_reader(student, _try_out(student, texts, parser), out)


def _trained_teacher(texts: Texts, parser: Parser, work: Path) -> Teacher:
    """Public labels come first, since they follow other rules, and the doubtful reviews last."""
    teacher, dice, doubtful = Teacher(TEACHER), Random(0), texts.doubtful()
    later = {review.id for review in doubtful}
    others = [review for review in texts.teaching() if review.id not in later]
    rounds: list[tuple[str, float, list[GoldReview]]] = [
        ("public", 1e-4, dice.sample(texts.public(), 2_500)),
        ("drawn", 1.2e-4, varied(others, 0, noise=0.15, forms=800)),
        ("doubtful", 7e-5, varied([*doubtful, *dice.sample(others, 2_000)], 1, noise=0.15, forms=300)),
    ]
    for name, rate, reviews in rounds:
        lessons, optimizers = list(lessons_of(parser, reviews)), teacher.optimizers(rate)
        fit(
            teacher, optimizers, [lessons], tokens=size_of(lessons), tokens_a_step=1_536, checkpoint=work / f"{name}.pt"
        )
    return teacher


def _answered_shard(
    teacher: Teacher, parser: Parser, reviews: Sequence[GoldReview], number: int, work: Path
) -> list[Lesson]:
    path = work / f"answers-{number}.msgpack"
    if not path.exists():
        lessons = answered(teacher, list(lessons_of(parser, varied(reviews, number, noise=0.1, forms=0))))
        rows = [(text, tokens.tobytes(), answers.tobytes()) for text, tokens, answers in lessons]
        (staged := path.with_suffix(".part")).write_bytes(msgspec.msgpack.encode(rows))
        staged.replace(path)
        log.info("The teacher has answered shard %d of %d", number + 1, SHARDS)
    rows = msgspec.msgpack.decode(path.read_bytes(), type=list[tuple[str, bytes, bytes]])
    return [
        Lesson(text, np.frombuffer(tokens, TOKEN), np.frombuffer(answers, ANSWER)) for text, tokens, answers in rows
    ]


def _student_passes(texts: Texts, parser: Parser, shards: Sequence[list[Lesson]]) -> Iterator[list[Lesson]]:
    """Each has the teacher's answers that were used least, and a third of the labels, spoilt anew."""
    dice, uses, labelled = Random(0), Counter[int](), [*texts.teaching(), *texts.translated()]
    while True:
        uses.update(chosen := sorted(range(len(shards)), key=uses.__getitem__)[:SHARDS_A_PASS])
        answers = (lesson for number in chosen for lesson in shards[number])
        labels = varied(dice.sample(labelled, len(labelled) // 3), dice.getrandbits(32), noise=0.4, forms=1_500)
        yield [
            *(cropped(each, dice) if dice.random() < _CROPPED else each for each in answers),
            *lessons_of(parser, labels),
        ]


def _try_out(network: torch.nn.Module, texts: Texts, parser: Parser) -> np.ndarray:
    """Logs its scores on the development corpora, and gives the weights of its signs."""
    held_out, development = texts.held_out(), texts.development()
    weights = fit_sign_weights(held_out, guesses_of(network, parser, held_out))
    scores = score_guesses(development, guesses_of(network, parser, development), weights, LEAST_CONFIDENCE)
    log.info("%s: %s", type(network).__name__, scores)
    return weights
