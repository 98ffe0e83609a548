"""The word vectors of a language's pipeline."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from models.arrays import Floats, unit
from models.languages import Language
from models.parsing.pipelines import load_pipeline


class WordVectors:
    def __init__(self, language: Language) -> None:
        self._vectors: Any = load_pipeline(language).vocab.vectors

    def words(self, pattern: str) -> list[str]:
        return sorted(
            filter(re.compile(pattern).fullmatch, map(self._vectors.strings.__getitem__, self._vectors.keys()))
        )

    def encode(self, texts: Sequence[str]) -> Floats:
        encoded = np.zeros((len(texts), self._vectors.shape[1]), np.float32)
        for row, text in zip(encoded, texts, strict=True):
            found = self._vectors.find(keys=re.findall(r"[\w-]+", text.lower()))
            row += unit(self._vectors.data[found[found >= 0].astype(int)]).sum(axis=0)
        return unit(encoded)
