"""The recipe of the English encoder. The transformer's views are the slow part, and are kept in a work folder."""

import hashlib
import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch

from models.arrays import Floats, Ints, unit
from models.encoder import MARKS, WIDTH, Vocabulary
from trainer.encoder.quotes import Quoted, found_quotes, labelled_quotes, whole_texts
from trainer.encoder.student import Exercises, Student
from trainer.encoder.teacher import (
    ENGLISH_TRANSFORMER,
    Space,
    Teacher,
    answers_of,
    as_whole,
    common_targets,
    in_context,
    statement_of,
)
from trainer.encoder.texts import labelled_reviews, unlabelled_texts
from trainer.encoder.transformer import Transformer

log = logging.getLogger(__name__)

_OWN_WORDS_SHARE = 0.3  # keeps apart what no label has told apart, such as the parts of an unfamiliar machine
_LEAST_USES, _KNOWN_WIDTH = 2, 256
_NAME_USES, _NAME_OVERALL = 15, 0.35
_LABELS_WEIGHT = 3


def build_encoder(data: Path, work: Path, out: Path) -> None:
    torch.manual_seed(0)
    transformer, reviews = Transformer(ENGLISH_TRANSFORMER), labelled_reviews(data)
    labelled, opinions = labelled_quotes(reviews)
    statements = list(map(statement_of, opinions))
    phrases = transformer.encode([excerpt.phrase for excerpt in labelled.excerpts()])
    space = _space(out, np.vstack([phrases, transformer.encode(sorted(set(statements)))]))
    truth, views = (
        answers_of(opinions, common_targets(reviews), transformer, space),
        _views(transformer, labelled, work),
    )
    distinct = np.unique(statements, return_index=True)[1]
    stated = as_whole(transformer.encode([statements[at] for at in distinct]))
    teacher = Teacher(
        np.vstack([views, as_whole(views[::3, 2], views[::3, 4]), stated]),
        np.vstack([truth, truth[::3], truth[distinct]]),
    )

    def answered(seen: np.ndarray, answers: Floats | None = None) -> Floats:
        answers = teacher.answer(seen) if answers is None else answers.copy()
        words = space.place(unit(seen[:, 1].astype(np.float32) + seen[:, 3]))
        answers[:, :WIDTH] = unit(answers[:, :WIDTH] + _OWN_WORDS_SHARE * words)
        return answers

    found = found_quotes(unlabelled_texts(data))
    seen = _views(transformer, found, work)
    answers = answered(seen)
    vocabulary = _vocabulary(transformer, [found, labelled])
    words = vocabulary.words[len(MARKS) :]
    known = transformer.encode(words)

    def alone(texts: Sequence[str], taught: Floats, weight: float) -> Exercises:
        quoted = whole_texts(texts)
        places = [int(quoted.corpus.reviews[review].id) for review in quoted.reviews]
        return Exercises.of(quoted, vocabulary, taught[places], weight)

    exercises = [
        Exercises.of(found, vocabulary, answers),
        Exercises.of(found.sentences(), vocabulary, answered(as_whole(seen[:, 2], seen[:, 4])), 0.35),
        alone([excerpt.phrase for excerpt in found.excerpts()[::2]], answered(as_whole(seen[::2, 3])), 0.5),
        alone(words, answered(as_whole(known)), 0.7),
        Exercises.of(labelled, vocabulary, answered(views, truth), _LABELS_WEIGHT),
        alone([statements[at] for at in distinct], answered(stated, truth[distinct]), 1),
    ]
    student = Student(_reduced(known))
    student.learn(Exercises.join(exercises), _names(found, answers[:, WIDTH], vocabulary))
    np.savez_compressed(out, vocabulary=vocabulary.listing(), **student.arrays(), **space._asdict())


def _space(shipped: Path, encoded: Floats) -> Space:
    """That of the English encoder which ships, since users' snapshots hold points in it."""
    if not shipped.exists():
        return Space.of(encoded)
    with np.load(shipped) as arrays:
        return Space(arrays["centre"], arrays["axes"])


def _views(transformer: Transformer, quoted: Quoted, work: Path) -> np.ndarray:
    excerpts = quoted.excerpts()
    path = (
        work / f"{hashlib.sha256(msgspec.json.encode([transformer.tokenizer.name_or_path, excerpts])).hexdigest()}.npy"
    )
    if not path.exists():
        log.info("The transformer is reading %d quotes", len(excerpts))
        np.save(staged := work / "part.npy", transformer.describe(excerpts))
        staged.replace(path)
    return in_context(np.load(path), quoted.reviews)


def _vocabulary(transformer: Transformer, sources: Sequence[Quoted]) -> Vocabulary:
    """The lemmas that recur in the reviews, and the words that the transformer knows whole."""
    uses = Counter(lemma for quoted in sources for lemma in quoted.corpus.parse.lemmas)
    theirs = filter(re.compile("[a-z]{3,}").fullmatch, transformer.tokenizer.get_vocab())
    return Vocabulary([*MARKS, *sorted({*theirs, *(lemma for lemma, count in uses.items() if count >= _LEAST_USES)})])


def _reduced(known: Floats) -> Floats:
    centred = known - known.mean(axis=0)
    reduced = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -_KNOWN_WIDTH:]
    return np.pad(reduced / reduced.std(), [(len(MARKS), 0), (0, 0)]).astype(np.float32)


def _names(found: Quoted, overall: Floats, vocabulary: Vocabulary) -> Ints:
    """Words whose opinions are often verdicts on the whole."""
    firsts, stops = found.quotes.targets.T
    rows = vocabulary.rows_of(found.corpus.syntax, np.zeros(0, np.uint32))[firsts[stops - firsts == 1]]
    uses = np.bincount(rows)
    is_name = (uses >= _NAME_USES) & (np.bincount(rows, overall[stops - firsts == 1]) >= _NAME_OVERALL * uses)
    return np.flatnonzero(is_name).astype(np.int32)
