"""One training loop for teachers and students. It resumes from its last checkpoint."""

import logging
import random
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from trainer.reader.heads import loss_of, network_answers
from trainer.reader.passages import Passage

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_CHECKPOINTS = 300
_WARM_UP = 0.03
_PARTS_A_STEP = 2  # each holds passages of one length, and a step should see several lengths


def batches_of(passages: Sequence[Passage], tokens: int) -> Iterator[list[int]]:
    """Passages of about one length go together, so that little is spent on padding."""
    batch: list[int] = []
    for position in sorted(range(len(passages)), key=lambda position: len(passages[position].tokens)):
        if batch and (len(batch) + 1) * len(passages[position].tokens) > tokens:
            yield batch
            batch = []
        batch.append(position)
    yield batch


def size_of(passages: Iterable[Passage]) -> int:
    return sum(len(passage.tokens) for passage in passages)


def _steps(passes: Iterable[Sequence[Passage]], tokens_a_step: int) -> Iterator[list[list[Passage]]]:
    dice = random.Random(0)
    for passages in passes:
        mixed = dice.sample(passages, len(passages))
        parts = [[mixed[at] for at in batch] for batch in batches_of(mixed, tokens_a_step // _PARTS_A_STEP)]
        dice.shuffle(parts)
        yield from (parts[first : first + _PARTS_A_STEP] for first in range(0, len(parts), _PARTS_A_STEP))


def fit(
    network: nn.Module,
    optimizers: Sequence[torch.optim.Optimizer],
    passes: Iterable[Sequence[Passage]],
    *,
    tokens: int,
    tokens_a_step: int,
    checkpoint: Path,
) -> None:
    """Learns from `tokens` in all, at a rate that rises for a moment and then falls to nothing."""
    holders: list[Any] = [network, *optimizers]
    rates = [[group["lr"] for group in optimizer.param_groups] for optimizer in optimizers]
    done, seen, saved, losses = 0, 0, time.monotonic(), []
    if checkpoint.exists():
        done, *states = torch.load(checkpoint)
        for holder, state in zip(holders, states, strict=True):
            holder.load_state_dict(state)
    dense = [weights for name, weights in network.named_parameters() if "sparse" not in name]
    network.train()
    for parts in _steps(passes, tokens_a_step) if done < tokens else ():
        before, seen = seen, seen + sum(map(size_of, parts))
        if seen <= done:
            continue
        share = min(seen / (_WARM_UP * tokens), 1 - before / tokens)
        for optimizer, own in zip(optimizers, rates, strict=True):
            for group, rate in zip(optimizer.param_groups, own, strict=True):
                group["lr"] = rate * share
        for part in parts:
            with torch.autocast("cpu", torch.bfloat16):
                outputs = network(part)
            loss = loss_of(outputs, part)
            (loss / tokens_a_step).backward()
            losses.append(loss.item() / size_of(part))
        nn.utils.clip_grad_norm_(dense, 1.0)
        for optimizer in optimizers:
            optimizer.step()
        network.zero_grad()
        if seen >= tokens or time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
            log.info("%s: %d of %d tokens, loss %.3f", checkpoint.stem, seen, tokens, np.mean(losses))
            torch.save([seen, *(holder.state_dict() for holder in holders)], staged := checkpoint.with_suffix(".part"))
            staged.replace(checkpoint)
            saved, losses = time.monotonic(), []
        if seen >= tokens:
            break
    network.eval()


def answered(network: nn.Module, passages: Sequence[Passage]) -> list[Passage]:
    """The same passages, with the network's answers."""
    result = list(passages)
    for batch in batches_of(passages, 1_024):
        part = [passages[at] for at in batch]
        with torch.inference_mode():
            with torch.autocast("cpu", torch.bfloat16):
                outputs = network(part)
            for at, answers in zip(batch, network_answers(outputs, part), strict=True):
                result[at] = passages[at]._replace(answers=answers)
    return result
