"""A pretrained transformer with the reader's outputs on top."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from models.reader import layout
from trainer.reader.heads import padded
from trainer.reader.passages import Passage

_MOST_PIECES = 510
_NO_DROPOUT = {"attention_probs_dropout_prob": 0, "hidden_dropout_prob": 0}


class ReaderTeacher(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.encoder = AutoModel.from_pretrained(name, attn_implementation="eager", **_NO_DROPOUT)
        self.encoder.embeddings.requires_grad_(False)
        width = self.encoder.config.hidden_size
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, layout.OUTPUTS))
        nn.init.normal_(self.head[1].weight, std=0.01)

    def forward(self, passages: Sequence[Passage]) -> Tensor:
        ids, firsts, lasts = map(padded, zip(*map(self._pieces, passages), strict=True))
        real = torch.arange(ids.shape[1]) <= lasts.max(dim=1, keepdim=True).values + 1
        ids = ids.masked_fill(~real, self.tokenizer.pad_token_id)
        states = self.encoder(input_ids=ids, attention_mask=real).last_hidden_state
        rows = torch.arange(len(ids))[:, None]
        outputs: Tensor = self.head((states[rows, firsts] + states[rows, lasts]) / 2)
        return outputs

    def _pieces(self, passage: Passage) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The passage in the transformer's own pieces, and the first and last piece of each token."""
        start, tokens = passage.tokens["start"][0], passage.tokens
        text = passage.text[start : tokens["end"][-1]]
        encoded = self.tokenizer(text, return_offsets_mapping=True, truncation=True, max_length=_MOST_PIECES)
        starts, ends = np.array(encoded["offset_mapping"][1:-1] or [(0, 0)]).T + start
        firsts = np.searchsorted(ends, tokens["start"], "right").clip(max=len(ends) - 1)
        lasts = np.maximum(np.searchsorted(starts, tokens["end"]) - 1, firsts)
        return np.array(encoded["input_ids"]), firsts + 1, lasts + 1

    def optimizers(self, rate: float) -> list[torch.optim.Optimizer]:
        """Lower layers, which know the language and not the task, move less."""
        layers = list(next(part for part in self.encoder.modules() if isinstance(part, nn.ModuleList)))
        groups = [{"params": layer.parameters(), "lr": rate * 0.9**depth} for depth, layer in enumerate(layers[::-1])]
        groups.append({"params": self.head.parameters(), "lr": 10 * rate})
        return [torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)]
