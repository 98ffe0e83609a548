"""The network that ships: word pieces, then gated convolutions and attention."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.arrays import bounds_of
from models.reader import layout
from models.reader.passages import LONGEST_PASSAGE
from models.reader.spelling import Speller
from trainer.reader.heads import present
from trainer.reader.passages import Passage
from trainer.reader.vocabulary import WordPieces

_BLANKED, _AS_IF_RARE = 0.02, 0.15
_HEADS, _HEAD_WIDTH = 3, 32
_TOLD_APART = 16  # offsets up to this far have an attention bias of their own


class Convolution(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation, self.norm = dilation, nn.LayerNorm(width)
        self.value, self.gate = nn.Linear(3 * width, width), nn.Linear(3 * width, width)

    def forward(self, rows: Tensor, real: Tensor | None) -> Tensor:
        normal = self.norm(rows)
        if real is not None:
            normal = normal.bfloat16() * real[..., None]
        wide = functional.pad(normal, (0, 0, self.dilation, self.dilation))
        window = torch.cat([wide[:, : -2 * self.dilation], normal, wide[:, 2 * self.dilation :]], -1)
        change: Tensor = self.value(window) * self.gate(window).sigmoid()
        return change


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.inward, self.outward = nn.Linear(width, 3 * _HEADS * _HEAD_WIDTH), nn.Linear(_HEADS * _HEAD_WIDTH, width)
        offsets = torch.arange(LONGEST_PASSAGE) - torch.arange(LONGEST_PASSAGE)[:, None]
        far = (offsets.abs() / _TOLD_APART).clamp(min=1).log2().mul(2).long()
        self.places = offsets.sign() * (offsets.abs().clamp(max=_TOLD_APART) + far) + 2 * _TOLD_APART
        slopes = torch.tensor([0.3, 0.15, 0.05])[:, None]
        self.by_place = nn.Parameter(-slopes * torch.arange(-2 * _TOLD_APART, 2 * _TOLD_APART + 1).abs())

    def forward(self, rows: Tensor, real: Tensor | None) -> Tensor:
        passages, length, _ = rows.shape
        parts = self.inward(self.norm(rows)).reshape(passages, length, 3 * _HEADS, _HEAD_WIDTH).transpose(1, 2)
        queries, keys, values = parts.split(_HEADS, 1)
        bias = self.by_place[:, self.places][:, :length, :length]
        scores = (queries * _HEAD_WIDTH**-0.5) @ keys.transpose(2, 3) + bias
        if real is not None:
            scores = scores.masked_fill(~real[:, None, None, :], -1e4)
        change: Tensor = self.outward((scores.softmax(-1) @ values).transpose(1, 2).flatten(2))
        return change


class Layers(nn.Module):
    """A digit of `plan` is a convolution of that dilation, and an "a" is attention."""

    def __init__(self, width: int, plan: str) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(Attention(width) if kind == "a" else Convolution(width, int(kind)) for kind in plan)
        self.norm, self.head = nn.LayerNorm(width), nn.Linear(width, layout.OUTPUTS)
        nn.init.normal_(self.head.weight, std=0.01)

    def forward(self, rows: Tensor, real: Tensor | None = None) -> Tensor:
        """`real` is false for padding, which only training has."""
        for block in self.blocks:
            rows = rows + block(rows, real)
        outputs: Tensor = self.head(self.norm(rows))
        return outputs


class ReaderStudent(nn.Module):
    """A piece's vector is a projection of what the encoder knows, which carries over to rare words, plus its own."""

    def __init__(self, vocabulary: WordPieces, width: int, plan: str) -> None:
        super().__init__()
        pieces, known, lemmas = self.vocabulary = vocabulary
        self.speller, self.known = Speller(pieces, lemmas), torch.from_numpy(known)
        self.projection = nn.Linear(known.shape[1], width, bias=False)
        self.sparse = nn.Embedding.from_pretrained(torch.zeros(len(pieces), width), freeze=False, sparse=True)
        self.layers = Layers(width, plan)

    def vectors(self, pieces: Tensor) -> Tensor:
        known, own = self.known[pieces], self.sparse(pieces)
        if self.training:  # most words are too rare to earn a vector of their own, so what is known must often do
            own = own * ((torch.rand(len(pieces), 1) > _AS_IF_RARE) | (known[:, :1] == 0))
        vectors: Tensor = self.projection(known) + own
        return vectors

    def forward(self, passages: Sequence[Passage]) -> Tensor:
        tokens, bounds = np.concatenate([each.tokens for each in passages]), [len(each.tokens) for each in passages]
        texts, langs = [each.text for each in passages], [each.lang for each in passages]
        runs, rows, weights = self.speller.spell(texts, langs, tokens, bounds_of(bounds))
        pieces, positions = map(torch.from_numpy, np.unique(rows.astype(np.int64), return_inverse=True))
        starts, shares = torch.from_numpy(runs[:-1]).long(), torch.from_numpy(weights)
        words = functional.embedding_bag(positions, self.vectors(pieces), starts, mode="sum", per_sample_weights=shares)
        if self.training:  # a word that is blanked now and then must be made out from those around it
            words = words * (torch.rand(len(words), 1) > _BLANKED)
        real = present(passages)
        padded = words.new_zeros(*real.shape, words.shape[1]).index_put((real,), words)
        outputs: Tensor = self.layers(padded, real)
        return outputs

    def optimizers(self, rate: float) -> list[torch.optim.Optimizer]:
        linear = (part for part in self.layers.blocks.modules() if isinstance(part, nn.Linear))
        matrices = {part.weight: None for part in [self.projection, *linear]}
        rest = [
            weights for weights in self.parameters() if weights not in matrices and weights is not self.sparse.weight
        ]
        return [
            torch.optim.Muon(list(matrices), rate, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, rate, betas=(0.9, 0.98), weight_decay=0, fused=True),
            torch.optim.SparseAdam(list(self.sparse.parameters()), 2 * rate),
        ]
