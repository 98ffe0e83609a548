"""Learns, from the transformer's views of a labelled opinion, the vector of what its label says."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.arrays import Floats, Ints, unit
from models.encoder import WIDTH
from models.labels import OVERALL
from trainer.encoder.transformer import Transformer
from trainer.evaluation.gold import GoldOpinion, GoldReview

ENGLISH_TRANSFORMER = "sentence-transformers/all-MiniLM-L6-v2"
_COMMON_TARGET = 8
# The transformer minds nouns most, and finds "cold food" much like "bland food". So what is said of them counts again.
_PREDICATE_SHARE, _ASPECT_SHARE = 0.6, 0.7
_BARE_VERDICT = re.compile(r"(good|bad|average) ")
_PASSES, _BATCH = 14, 256
_VERDICTS = {"positive": "great overall, recommended", "negative": "terrible overall, avoid", "neutral": "okay overall"}


class Space(NamedTuple):
    """From the English transformer's vectors to the encoders'."""

    centre: Floats
    axes: Floats

    @classmethod
    def of(cls, encoded: Floats) -> "Space":
        centred = encoded - encoded.mean(axis=0)
        return cls(encoded.mean(axis=0), np.linalg.eigh(centred.T @ centred)[1][:, -WIDTH:])

    def place(self, encoded: np.ndarray) -> Floats:
        return unit((encoded - self.centre) @ self.axes)


def statement_of(opinion: GoldOpinion) -> str:
    return opinion.theme or _VERDICTS[opinion.polarity]


def common_targets(reviews: Sequence[GoldReview]) -> set[str]:
    uses = Counter(each.text[slice(*own.target)].lower() for each in reviews for own in each.opinions if own.target)
    return {target for target, count in uses.items() if count >= _COMMON_TARGET}


def answers_of(
    opinions: Sequence[GoldOpinion], things: Container[str], transformer: Transformer, space: Space
) -> Floats:
    """A row for each: its vector, then whether it is overall, and whether it is vague. `things` are common targets."""
    texts = list(map(statement_of, opinions))
    said = [" ".join(word for word in text.split() if word not in things) or text for text in texts]
    statements, predicates = (space.place(transformer.encode(each)) for each in (texts, said))
    names, aspects = np.unique([opinion.category or "" for opinion in opinions], return_inverse=True)
    typical = unit(np.equal.outer(np.arange(len(names)), aspects) @ statements)
    subjects = unit(typical + space.place(transformer.encode(names.tolist())))
    flags = [(each.category == OVERALL, bool(_BARE_VERDICT.match(each.theme or ""))) for each in opinions]
    return np.hstack(
        [unit(statements + _PREDICATE_SHARE * predicates + _ASPECT_SHARE * subjects[aspects]), flags]
    ).astype(np.float32)


def in_context(views: np.ndarray, reviews: Ints) -> np.ndarray:
    """Adds a view: the mean of the sentences of each one's review."""
    sums = np.zeros((reviews.max() + 1, views.shape[2]), np.float32)
    np.add.at(sums, reviews, views[:, 2])
    return np.hstack([views, (sums / (np.bincount(reviews)[:, None] + 1))[reviews, None].astype(views.dtype)])


def as_whole(vectors: np.ndarray, contexts: np.ndarray | None = None) -> np.ndarray:
    """The views of texts that are quoted whole."""
    blank = np.zeros_like(vectors)
    return np.stack([blank, vectors, vectors, vectors, blank if contexts is None else contexts], 1).astype(np.float16)


class Teacher(nn.Module):
    def __init__(self, views: np.ndarray, answers: Floats) -> None:
        super().__init__()
        size = views[0].size
        self.hidden = nn.Sequential(nn.Dropout(0.15), nn.Linear(size, 512), nn.GELU(), nn.Dropout(0.2))
        self.outward, self.direct = nn.Linear(512, WIDTH + 2), nn.Linear(views.shape[2], WIDTH + 2)
        steps = _PASSES * len(views) // _BATCH
        optimizer = torch.optim.AdamW(self.parameters(), weight_decay=0.1, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1.5e-3, steps, pct_start=0.1, cycle_momentum=False)
        for batch in np.random.default_rng(0).integers(len(views), size=(steps, _BATCH)):
            outputs, wanted = self(views[batch]), torch.from_numpy(answers[batch])
            distance = (outputs - wanted)[:, :WIDTH].square().sum(1).mean()
            (
                distance + 0.3 * functional.binary_cross_entropy_with_logits(outputs[:, WIDTH:], wanted[:, WIDTH:])
            ).backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        self.eval()

    def forward(self, views: np.ndarray) -> Tensor:
        inputs = 8 * torch.from_numpy(views).float()
        outputs: Tensor = self.outward(self.hidden(inputs.flatten(1))) + self.direct(inputs[:, 3])
        return outputs * torch.tensor([0.3] * WIDTH + [1, 1])

    @torch.inference_mode()
    def answer(self, views: np.ndarray) -> Floats:
        """A vector is short where the teacher is unsure."""
        outputs = torch.cat([self(part) for part in np.array_split(views, len(views) // 4_096 + 1)])
        answers: Floats = torch.hstack([outputs[:, :WIDTH], outputs[:, WIDTH:].sigmoid()]).numpy()
        return answers
