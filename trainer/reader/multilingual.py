"""What a multilingual sentence encoder knows of single words. A word and its translations get nearly the same row."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer
from wordfreq import top_n_list

from models.arrays import Floats, unit
from trainer.corpus import Corpus, parse_texts

log = logging.getLogger(__name__)

_ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
_MOST_PIECES, _WORDS_A_BATCH = 10, 200
_WORD = re.compile(r"[^\W\d_]+")


def common_words(lang: str, count: int) -> list[str]:
    """In the language at large, since the reviews at hand are of few domains."""
    return [word for word in top_n_list(lang, count) if _WORD.fullmatch(word)]


def parse_words(lang: str, words: Sequence[str]) -> Corpus:
    """In lists with commas between, so that each gets the tag and lemma that it has alone."""
    return parse_texts(lang, [" , ".join(words[at : at + 50]) for at in range(0, len(words), 50)])


class Multilingual:
    """Its answers take minutes, and are kept in a work folder."""

    def __init__(self, work: Path) -> None:
        self.tokenizer, self._path = AutoTokenizer.from_pretrained(_ENCODER), work / "words.npz"
        self._encoder = AutoModel.from_pretrained(_ENCODER, dtype=torch.bfloat16).eval()
        self._meanings: dict[str, np.ndarray] = {}
        if self._path.exists():
            with np.load(self._path) as kept:
                self._meanings = dict(zip(kept["words"].tobytes().decode().split("\n"), kept["meanings"], strict=True))

    def describe(self, words: Sequence[str], width: int) -> Floats:
        """What each means alone and what its pieces are, reduced to `width`. "##" marks the rest of a word."""
        spelt = [self._pieces(word) for word in words]
        if new := {word: ids for word, ids in zip(words, spelt, strict=True) if word not in self._meanings}:
            self._learn(new)
        pieces = self._encoder.get_input_embeddings().weight.detach()
        known = np.empty((len(words), 2, pieces.shape[1]), np.float32)
        known[:, 0] = [self._meanings[word] for word in words]
        known[:, 1] = unit(np.array([pieces[ids].float().mean(0).numpy() for ids in spelt]))
        known -= known.mean(axis=0)
        centred = (known / known.std(axis=(0, 2))[:, None] * np.array([[1], [0.7]], np.float32)).reshape(len(words), -1)
        reduced = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -width:]
        return np.asarray(reduced / reduced.std(), np.float32)

    def _pieces(self, word: str) -> list[int]:
        if word.startswith("##"):
            return [self.tokenizer.convert_tokens_to_ids(word[2:])]
        ids: list[int] = self.tokenizer.encode(word, add_special_tokens=False)
        return ids[:_MOST_PIECES] or [self.tokenizer.unk_token_id]

    @torch.inference_mode()
    def _learn(self, spelt: dict[str, list[int]]) -> None:
        log.info("The multilingual encoder is reading %d words", len(spelt))
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        for length in {len(ids) for ids in spelt.values()}:
            alike = [word for word, ids in spelt.items() if len(ids) == length]
            for at in range(0, len(alike), _WORDS_A_BATCH):
                batch = alike[at : at + _WORDS_A_BATCH]
                states = self._encoder(torch.tensor([[first, *spelt[word], last] for word in batch])).last_hidden_state
                self._meanings.update(zip(batch, unit(states.float().mean(1).numpy()).astype(np.float16), strict=True))
        listing = np.frombuffer("\n".join(self._meanings).encode(), np.uint8)
        np.savez(staged := self._path.with_stem("part"), words=listing, meanings=list(self._meanings.values()))
        staged.replace(self._path)
