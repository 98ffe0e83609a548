"""From either network's output to its loss, and to the answers that it would teach."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from models.reader import layout
from trainer.reader.passages import ANSWER, CHOICES, Passage

# Polarity counts in full inside spans. A teacher's opinion of other tokens serves the targets that reviews name.
_POLARITY_ELSEWHERE = 0.15
_POINTERS = 0.7


def padded(rows: Sequence[np.ndarray]) -> Tensor:
    return pad_sequence([torch.from_numpy(np.array(row)) for row in rows], batch_first=True)


def present(passages: Sequence[Passage]) -> Tensor:
    """Passage, token: false for padding."""
    return padded([np.ones(len(passage.tokens), bool) for passage in passages])


def _tag_logs(outputs: Tensor) -> Tensor:
    return outputs[..., : layout.TAGS].unflatten(-1, (3, 3)).log_softmax(-1)


def _pointer_logs(outputs: Tensor, real: Tensor) -> Tensor:
    """Passage, token, pointer, place."""
    pointers = outputs[..., layout.TAGS :].unflatten(-1, (2, layout.POINTER_WIDTH)).transpose(1, 2)
    queries, keys, by_place = pointers.split([layout.KEY_WIDTH, layout.KEY_WIDTH, layout.NOWHERE + 1], -1)
    pairs = (queries @ keys.transpose(-1, -2)).masked_fill(~real[:, None, None, :], -1e4)
    pairs = torch.nn.functional.pad(pairs, (layout.REACH, layout.REACH), value=-1e4)
    band = torch.arange(real.shape[1])[:, None] + torch.arange(layout.NOWHERE)
    near = pairs.gather(-1, band.expand(*pairs.shape[:2], -1, -1))
    return (torch.nn.functional.pad(near, (0, 1)) + by_place).log_softmax(-1).transpose(1, 2)


def loss_of(outputs: Tensor, passages: Sequence[Passage]) -> Tensor:
    """Summed over tokens."""
    tags, places, shares = (padded([passage.answers[name] for passage in passages]) for name in ANSWER.names or ())
    outputs, tags, real = outputs.float(), tags.float().unflatten(-1, (3, 3)), present(passages)
    in_target, in_cue = (tags[..., :2, layout.BEGINS] + tags[..., :2, layout.CONTINUES]).unbind(-1)
    of_target, of_cue, of_polarity = -(tags * _tag_logs(outputs)).sum(-1).movedim(-1, 0)
    of_pointers = -(shares.float() * _pointer_logs(outputs, real).gather(-1, places.long())).sum(-1)
    polarity_weights = torch.maximum(in_target, in_cue).clamp(min=_POLARITY_ELSEWHERE)
    pointing = in_cue * of_pointers[..., layout.TO_TARGET] + in_target * of_pointers[..., layout.TO_CUE]
    return (of_target + of_cue + polarity_weights * of_polarity + _POINTERS * pointing).sum()


def network_answers(outputs: Tensor, passages: Sequence[Passage]) -> list[np.ndarray]:
    outputs = outputs.float()
    shares, places = _pointer_logs(outputs, present(passages)).exp().topk(CHOICES)
    answers = np.zeros(outputs.shape[:2], ANSWER)
    answers["tags"] = _tag_logs(outputs).exp().flatten(-2).numpy()
    answers["places"], answers["shares"] = places.numpy(), (shares / shares.sum(-1, keepdim=True)).numpy()
    return [rows[: len(passage.tokens)].copy() for rows, passage in zip(answers, passages, strict=True)]
