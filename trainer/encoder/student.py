"""The network that ships, as `models.encoder` runs it."""

import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from torch import Tensor, nn
from torch.nn import functional

from models.arrays import Floats, Ints
from models.encoder import MARKS, WIDTH, ZONES, Vocabulary, review_bags, zone_bags
from trainer.encoder.quotes import Quoted

log = logging.getLogger(__name__)

_HIDDEN, _BATCH, _PASSES = 256, 512, 9
_BAGS = len(ZONES) + 1
_BLANKED, _WITHOUT_REVIEW, _NAMELESS = 0.06, 0.3, 0.3


class Exercises(NamedTuple):
    bags: csr_array  # a row for each bag of each quote, and a column for each word
    answers: Floats
    weights: Floats  # how often each is set

    @classmethod
    def of(cls, quoted: Quoted, vocabulary: Vocabulary, answers: Floats, weight: float = 1) -> "Exercises":
        syntax, count = quoted.corpus.syntax, len(answers)
        rows = vocabulary.rows_of(syntax, np.zeros(0, np.uint32))
        zones, reviews = (
            csr_array(bags[::-1], shape=(len(bags.bounds) - 1, len(vocabulary.words)))
            for bags in (
                zone_bags(syntax, rows, quoted.quotes),
                review_bags(syntax, rows, quoted.corpus.parse.review_bounds),
            )
        )
        order = np.column_stack([np.arange(count * len(ZONES)).reshape(count, -1), count * len(ZONES) + quoted.reviews])
        return cls(vstack([zones, reviews], "csr")[order.ravel()], answers, np.full(count, weight, np.float32))

    @classmethod
    def join(cls, parts: Sequence["Exercises"]) -> "Exercises":
        bags, answers, weights = zip(*parts, strict=True)
        return cls(vstack(bags, "csr"), np.vstack(answers), np.concatenate(weights))


class Student(nn.Module):
    """A word's vector is a projection of what the transformer knows, which carries over to rare words, plus its own."""

    def __init__(self, known: Floats) -> None:
        super().__init__()
        self.known, self.projection = torch.from_numpy(known), nn.Linear(known.shape[1], WIDTH, bias=False)
        self.own = nn.Embedding.from_pretrained(torch.zeros(len(known), WIDTH), freeze=False, sparse=True)
        self.inward, self.outward = nn.Linear(_BAGS * WIDTH, _HIDDEN), nn.Linear(_HIDDEN, WIDTH + 2)
        self.direct = nn.Parameter(torch.tensor([1, 1, 0.3, 0.1])[:, None].repeat(1, WIDTH))

    @torch.no_grad()
    def start_from(self, english: Mapping[str, np.ndarray]) -> None:
        """For words that are known by the vectors that they would have in the English encoder."""
        self.projection.weight.copy_(torch.eye(WIDTH))
        for name, weights in self._layers().items():
            weights.copy_(torch.from_numpy(english[name]))

    def _layers(self) -> dict[str, Tensor]:
        hidden = {"inward": self.inward.weight.T, "bias": self.inward.bias}
        return hidden | {"outward": self.outward.weight.T, "offset": self.outward.bias, "direct": self.direct}

    def vectors(self, words: Tensor) -> Tensor:
        vectors: Tensor = self.projection(self.known[words]) + self.own(words)
        return vectors

    def forward(self, bounds: Ints, rows: Ints, weights: Floats) -> Tensor:
        words, places = map(torch.from_numpy, np.unique(rows.astype(np.int64), return_inverse=True))
        starts, shares = torch.from_numpy(bounds[:-1]).long(), torch.from_numpy(weights)
        sums = functional.embedding_bag(places, self.vectors(words), starts, mode="sum", per_sample_weights=shares)
        bags = sums.unflatten(0, (-1, _BAGS))
        kept = torch.ones(len(bags), _BAGS, 1)
        kept[torch.rand(len(bags)) < _WITHOUT_REVIEW, -1] = 0
        outputs: Tensor = self.outward(functional.dropout(self.inward((bags * kept).flatten(1)).relu(), 0.05))
        return outputs + functional.pad((bags[:, :-1] * self.direct).sum(1), (0, 2))

    def learn(self, exercises: Exercises, names: Ints, *, rates: tuple[float, float] = (3e-3, 1e-2)) -> None:
        """`names` are the rows of words such as "app", which are now and then given as the product's own name."""
        dice, steps = np.random.default_rng(0), int(_PASSES * exercises.weights.sum() / _BATCH)
        dense = [weights for weights in self.parameters() if weights is not self.own.weight]
        optimizers = [
            torch.optim.AdamW(dense, rates[0], weight_decay=0.02),
            torch.optim.SparseAdam([self.own.weight], rates[1]),
        ]
        schedules = [
            torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / 100, 1 - step / steps))
            for each in optimizers
        ]
        chances = exercises.weights.astype(float) / exercises.weights.sum(dtype=float)
        for step, batch in enumerate(dice.choice(len(chances), (steps, _BATCH), p=chances)):
            bags = exercises.bags[(batch[:, None] * _BAGS + np.arange(_BAGS)).ravel()]
            rows = bags.indices
            if dice.random() < _NAMELESS:
                rows = np.where(np.isin(rows, names), len(MARKS) - 1, rows)
            outputs = self(bags.indptr, rows, bags.data * (dice.random(len(rows)) > _BLANKED))
            wanted = torch.from_numpy(exercises.answers[batch])
            distance = 1 - functional.cosine_similarity(outputs[:, :WIDTH], wanted[:, :WIDTH]).mean()
            (
                distance + 0.2 * functional.binary_cross_entropy_with_logits(outputs[:, WIDTH:], wanted[:, WIDTH:])
            ).backward()
            for optimizer, schedule in zip(optimizers, schedules, strict=True):
                optimizer.step()
                schedule.step()
            self.zero_grad()
            if step % 1_000 == 0:
                log.info("Step %d of %d: distance %.3f", step, steps, distance.item())

    @torch.inference_mode()
    def arrays(self, levels: int = 127) -> dict[str, np.ndarray]:
        vectors = self.vectors(torch.arange(len(self.known))).numpy()
        scales = np.abs(vectors).max(axis=1).clip(min=1e-6) / levels
        rounded = {
            name: np.ascontiguousarray(each.detach().numpy(), np.float16) for name, each in self._layers().items()
        }
        return {"vectors": np.round(vectors / scales[:, None]).astype(np.int8), "scales": scales, **rounded}
