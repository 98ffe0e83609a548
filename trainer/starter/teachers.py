"""Heavy sentiment models that teach a starter. Their answers are cached, since they take minutes."""

import logging
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from models.arrays import Floats
from models.cache import cache_dir

log = logging.getLogger(__name__)
_BATCH = 64


class ToneModel(Struct, frozen=True):
    name: str
    class_values: tuple[float, ...]

    def score(self, texts: Sequence[str]) -> Floats:
        """From -1, surely negative, to 1."""
        path = cache_dir() / "teachers" / f"{self.name.replace('/', '--')}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as answers:
            answers.seek(0)
            known = dict(msgspec.json.Decoder(tuple[str, float]).decode_lines(answers.read()))
            if new := sorted(set(texts) - known.keys(), key=lambda text: (len(text), text)):
                log.info("Asking %s about %d texts", self.name, len(new))
                for batch in self._ask(new):
                    answers.write(msgspec.json.Encoder().encode_lines(batch))
                    answers.flush()
                    known.update(batch)
        return np.array([known[text] for text in texts], np.float32)

    def _ask(self, texts: Sequence[str]) -> Iterator[list[tuple[str, float]]]:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(self.name)
        model = AutoModelForSequenceClassification.from_pretrained(self.name).eval()
        int8: Any = torch.ao.quantization
        model = int8.quantize_dynamic(model, {torch.nn.Linear: int8.per_channel_dynamic_qconfig})
        for first in range(0, len(texts), _BATCH):
            batch = list(texts[first : first + _BATCH])
            with torch.inference_mode():
                logits = model(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt")).logits
            yield list(zip(batch, (logits.softmax(-1).numpy() @ self.class_values).tolist(), strict=True))


REVIEW_STARS = ToneModel("nlptown/bert-base-multilingual-uncased-sentiment", (-1, -0.7, -0.1, 0.7, 1))
