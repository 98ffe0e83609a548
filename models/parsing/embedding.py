"""Each form's embedding, from spaCy's own layers."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np
from spacy.attrs import IDS
from spacy.strings import get_string_id
from thinc.api import Model, chain

from models.arrays import Floats
from models.parsing.network import Mixer
from models.parsing.tokenizer import Form

KNOWN_ATTRIBUTES = {"ORTH", "LOWER", "NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"}
_SMALL_WORD = re.compile("[a-zß-öø-ÿ]{1,99}").fullmatch
_hash_of_common = lru_cache(maxsize=8192)(get_string_id)


@lru_cache(maxsize=256)
def _shape(getter: Callable[[str], str], text: str) -> int:
    return int(get_string_id(getter(text)))


class Embedder:
    def __init__(self, embed: Model[Any, Any], vocab: Any) -> None:
        *look_ups, mix, _ = embed.layers
        self._look_up = chain(*look_ups) if len(look_ups) > 1 else look_ups[0]
        self._mixer = Mixer(mix)
        self._vocab = vocab

    def embed(self, forms: Sequence[Form]) -> Floats:
        return self._mixer.run(self._look_up.predict([_Columns(self._vocab, forms)]).data)


class _Columns:
    """All that the layers ask of a Doc. A real one would first enter each word in the vocabulary."""

    def __init__(self, vocab: Any, forms: Sequence[Form]) -> None:
        self.vocab, self._forms, self._texts = vocab, forms, [form.text for form in forms]

    def __len__(self) -> int:
        return len(self._forms)

    def to_array(self, wanted: int | list[str]) -> Any:
        if isinstance(wanted, int):  # the key of the static vectors
            return np.array(self._column("ORTH"), np.uint64)
        return np.array([self._column(name) for name in wanted], np.uint64).T.copy()

    def _column(self, name: str) -> list[int]:
        getter = self.vocab.lex_attr_getters.get(IDS[name])
        match name:
            case "ORTH":
                return list(map(get_string_id, self._texts))
            case "SPACY":
                return [form.space_after for form in self._forms]
            case "IS_SPACE":
                return [False] * len(self)
            case "NORM":
                return [get_string_id(form.norm or getter(form.text)) for form in self._forms]
            case "SHAPE":
                # Most words are in small letters, and the first few then decide the shape.
                alike = ("x" * min(len(text), 4) if _SMALL_WORD(text) else text for text in self._texts)
                return list(map(_shape, repeat(getter), alike))
            case _:
                return list(map(_hash_of_common, map(getter, self._texts)))
