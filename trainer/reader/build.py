"""The recipe of a reader. Every step keeps its result in a work folder, and is skipped if that is there."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from random import Random

import msgspec
import numpy as np
import torch

from models.parsing.parse import TOKEN
from models.sentiment.verdicts import LEAST_CONFIDENCE
from trainer.evaluation.gold import GoldReview
from trainer.reader.export import write_reader
from trainer.reader.fitting import answered, fit, size_of
from trainer.reader.passages import ANSWER, Passage, cropped, passages_of
from trainer.reader.rounding import round_to_int8
from trainer.reader.student import ReaderStudent
from trainer.reader.syllabus import Syllabus
from trainer.reader.teacher import ReaderTeacher
from trainer.reader.texts import varied
from trainer.reader.trial import fit_sign_weights, guesses_of, score_guesses

log = logging.getLogger(__name__)

WIDTH, PLAN = 192, "12a48a1"
_CROPPED = 0.25


def build_reader(syllabus: Syllabus, work: Path, out: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    teacher = trained_teacher(syllabus, work)
    round_to_int8(teacher, list(passages_of(syllabus.shards[0][:8])))
    try_out(teacher, syllabus)
    shards = [answered_shard(teacher, reviews, number, work) for number, reviews in enumerate(syllabus.shards)]
    drills = answered_shard(teacher, syllabus.drills, len(shards), work) if syllabus.drills else []
    del teacher

    labelled = varied([review for _, reviews in syllabus.labelled for review in reviews], 0, noise=0.1, forms=2_000)
    student = ReaderStudent(syllabus.vocabulary(chain(*shards, passages_of(labelled)), work), WIDTH, PLAN)
    fit(
        student,
        student.optimizers(6e-3),
        student_passes(syllabus, shards, drills),
        tokens=syllabus.student_tokens,
        tokens_a_step=8_192,
        checkpoint=work / "student.pt",
    )
    write_reader(student, try_out(student, syllabus), syllabus.levels, out)


def trained_teacher(syllabus: Syllabus, work: Path) -> ReaderTeacher:
    teacher = ReaderTeacher(syllabus.teacher)
    for name, rate, reviews in syllabus.rounds:
        passages, optimizers = list(passages_of(reviews)), teacher.optimizers(rate)
        fit(
            teacher,
            optimizers,
            [passages],
            tokens=size_of(passages),
            tokens_a_step=1_536,
            checkpoint=work / f"{name}.pt",
        )
    return teacher


def answered_shard(teacher: ReaderTeacher, reviews: Sequence[GoldReview], number: int, work: Path) -> list[Passage]:
    path = work / f"answers-{number}.msgpack"
    if not path.exists():
        passages = answered(teacher, list(passages_of(varied(reviews, number, noise=0.1, forms=0))))
        rows = [(lang, text, tokens.tobytes(), answers.tobytes()) for lang, text, tokens, answers in passages]
        (staged := path.with_suffix(".part")).write_bytes(msgspec.msgpack.encode(rows))
        staged.replace(path)
        log.info("The teacher has answered shard %d, of %d tokens", number + 1, size_of(passages))
    rows = msgspec.msgpack.decode(path.read_bytes(), type=list[tuple[str, str, bytes, bytes]])
    return [
        Passage(lang, text, np.frombuffer(tokens, TOKEN), np.frombuffer(answers, ANSWER))
        for lang, text, tokens, answers in rows
    ]


def student_passes(
    syllabus: Syllabus, shards: Sequence[list[Passage]], drills: list[Passage]
) -> Iterator[list[Passage]]:
    """Each has the teacher's answers that were used least, the drills, and some of the labels, spoilt anew."""
    dice, uses = Random(0), Counter[int]()
    while True:
        uses.update(chosen := sorted(range(len(shards)), key=uses.__getitem__)[: syllabus.shards_a_pass])
        answers = (passage for number in chosen for passage in shards[number])
        labelled = [each for share, own in syllabus.labelled for each in dice.sample(own, int(share * len(own)))]
        yield [
            *(cropped(each, dice) if dice.random() < _CROPPED else each for each in answers),
            *drills,
            *passages_of(varied(labelled, dice.getrandbits(32), noise=0.4, forms=1_500)),
        ]


def try_out(network: torch.nn.Module, syllabus: Syllabus) -> np.ndarray:
    """Logs its scores on the development reviews, and gives the weights of its signs."""
    held_out, development = syllabus.held_out, syllabus.development
    guesses = guesses_of(network, held_out)
    weights = fit_sign_weights(held_out, guesses)
    guesses = guesses if development is held_out else guesses_of(network, development)
    log.info("%s: %s", type(network).__name__, score_guesses(development, guesses, weights, LEAST_CONFIDENCE))
    return weights
