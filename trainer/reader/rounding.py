"""Runs a trained teacher in int8, since answering takes most of a build."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from trainer.reader.passages import Passage
from trainer.reader.teacher import ReaderTeacher


class RoundedLinear(nn.Module):
    """A few inputs are far louder than the rest, and would leave them no levels. The weights take on half of that."""

    def __init__(self, linear: nn.Linear, peaks: Tensor) -> None:
        super().__init__()
        loudness = (peaks.float() / linear.weight.abs().amax(0)).sqrt().clamp(min=1e-3)
        self.quieter = 1 / loudness
        weights = linear.weight / self.quieter
        steps = weights.abs().amax(1) / 127
        self.levels = (weights / steps[:, None]).round().to(torch.int8)
        self.steps, self.bias = steps, linear.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        levels, steps = _rounded(inputs.flatten(0, -2), self.quieter)
        outputs: Tensor = _scaled(torch._int_mm(levels, self.levels.T), steps, self.steps, self.bias)
        return outputs.unflatten(0, inputs.shape[:-1])


@torch.compile(dynamic=True)
def _rounded(rows: Tensor, quieter: Tensor) -> tuple[Tensor, Tensor]:
    steps = (rows * quieter).abs().amax(1, keepdim=True).clamp(min=1e-6) / 127
    return (rows * quieter * (1 / steps)).round().to(torch.int8), steps


@torch.compile(dynamic=True)
def _scaled(products: Tensor, row_steps: Tensor, column_steps: Tensor, bias: Tensor) -> Tensor:
    return (products * row_steps * column_steps + bias).bfloat16()


@torch.no_grad()
def round_to_int8(teacher: ReaderTeacher, sample: Sequence[Passage]) -> None:
    peaks: dict[nn.Module, Tensor] = {}

    def listen(linear: nn.Module, inputs: tuple[Tensor]) -> None:
        peaks[linear] = inputs[0].flatten(0, -2).abs().amax(0)

    places = [(parent, *child) for parent in teacher.encoder.modules() for child in parent.named_children()]
    for _, _, part in places:
        if isinstance(part, nn.Linear):
            part.register_forward_pre_hook(listen)
    with torch.autocast("cpu", torch.bfloat16):
        teacher(sample)
    for parent, name, part in places:
        if part in peaks:
            setattr(parent, name, RoundedLinear(part, peaks[part]))
    teacher.bfloat16()
