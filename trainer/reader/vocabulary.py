"""The student's word pieces, and what a sentence encoder already knows of each."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from models.arrays import Floats, unit
from models.keys import key_of
from models.languages import LANGUAGES
from models.reader.spelling import MARKS, NO_LEMMAS, cases_of, plain_word
from trainer.reader.multilingual import Multilingual, common_words, parse_words
from trainer.reader.passages import Passage

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_OWN_WORDS, _LEAST_USES = 9_000, 8
_KNOWN_WIDTH = 320
# How many of each language's commonest words the multilingual reader knows whole. Some inflect more than others.
_COMMON_WORDS, _USUAL = {"en": 5_000, "de": 11_000}, 6_000
_LEMMAS_OF = {"ru": 28_000, "de": 13_000} | dict.fromkeys(["es", "fr", "it", "nl", "pt"], 9_000)  # so many words
_LEAST_WORD_USES, _LEAST_LEMMA_USES, _LEAST_WORDS_A_PIECE = 4, 2, 12


class WordPieces(NamedTuple):
    pieces: list[str]
    known: Floats
    lemmas: np.ndarray = NO_LEMMAS  # see `Speller`


def english_vocabulary(passages: Iterable[Passage]) -> WordPieces:
    """The encoder's pieces, and the commonest words and emoji of reviews that it lacks, such as "laggy"."""
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER).eval()
    theirs = {piece: row for piece, row in tokenizer.get_vocab().items() if piece.isascii() and piece[:2] != "[u"}
    uses: Counter[str] = Counter()
    for word, count in _written(passages).items():
        uses[plain_word(word)] += count
    own = [word for word, count in uses.most_common() if count >= _LEAST_USES and word and word not in theirs]
    symbols = {char for word in uses for char in word if not char.isascii() and not char.isalnum()}
    pieces = [*sorted(theirs), *dict.fromkeys([*own[:_OWN_WORDS], *sorted(symbols)])]

    spelt = [[theirs[piece]] if piece in theirs else tokenizer.encode(piece)[1:-1] or [0] for piece in pieces]
    lengths, known = np.array([len(ids) for ids in spelt]), np.zeros((len(pieces), 2, encoder.config.hidden_size))
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        for batch in np.array_split(alike, len(alike) // 500 + 1):
            ids = torch.tensor([[tokenizer.cls_token_id, *spelt[at], tokenizer.sep_token_id] for at in batch])
            with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
                known[batch, 0] = unit(encoder.get_input_embeddings()(ids[:, 1:-1]).mean(1).float().numpy())
                known[batch, 1] = unit(encoder(input_ids=ids).last_hidden_state.mean(1).float().numpy())
    centred = known.reshape(len(pieces), -1) - known.mean(axis=0).ravel()
    reduced = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -_KNOWN_WIDTH:]
    return WordPieces([*MARKS, *pieces], np.pad(reduced / reduced.std(), [(len(MARKS), 0), (0, 0)]).astype(np.float32))


def multilingual_vocabulary(passages: Iterable[Passage], work: Path) -> WordPieces:
    """Common words and lemmas, those of the reviews, and the pieces that spell the rest."""
    encoder, passages, uses = Multilingual(work), list(passages), Counter[str]()
    for word, count in _written(passages).items():
        uses[word.lower()] += count
    own = [word for word, count in uses.most_common() if count >= _LEAST_WORD_USES]
    common = [word for lang in LANGUAGES for word in common_words(lang, _COMMON_WORDS.get(lang, _USUAL))]
    lemmas = _lemmas_to_keep(passages)
    letters, symbols = set(plain_word("".join(own))), {char for char in "".join(uses) if not char.isalnum()}
    characters = sorted(letters | symbols)
    endings = [f"##{char}" for char in characters if char.isalnum()]

    forms: dict[str, str] = {}  # words that differ only in their accents are one, known by its commonest form
    for form in (*own, *common, *lemmas, *_pieces_of_rare_words(encoder), *characters, *endings):
        if (plain := plain_word(form)).split() == [plain]:
            forms.setdefault(plain, form)
    marks = [*MARKS, *(case for lang in LANGUAGES for case in cases_of(lang))]
    known = encoder.describe(list(forms.values()), _KNOWN_WIDTH)
    rows = {plain: row for row, plain in enumerate(forms, len(marks))}
    keyed = sorted({key_of(lemma): rows[plain] for lemma in lemmas if (plain := plain_word(lemma)) in rows}.items())
    return WordPieces([*marks, *forms], np.pad(known, [(len(marks), 0), (0, 0)]), np.array(keyed, np.uint32).T.copy())


def _lemmas_to_keep(passages: list[Passage]) -> list[str]:
    """Those of common words, and those that recur in the passages, which hold only their keys."""
    uses = Counter(np.concatenate([passage.tokens["lemma"] for passage in passages]).tolist())
    lemmas = [lemma for lang, count in _LEMMAS_OF.items() for lemma in _lemmas(lang, common_words(lang, count))]
    for lang in _LEMMAS_OF:
        written = _written(passage for passage in passages if passage.lang == lang)
        lemmas += [lemma for lemma in _lemmas(lang, list(written)) if uses[key_of(lemma)] >= _LEAST_LEMMA_USES]
    return lemmas


def _lemmas(lang: str, words: list[str]) -> list[str]:
    return parse_words(lang, words).parse.lemmas


def _pieces_of_rare_words(encoder: Multilingual) -> list[str]:
    rare = [word for lang in LANGUAGES for word in common_words(lang, 60_000)[_USUAL:]]
    uses = Counter(piece for word in encoder.tokenizer(rare, add_special_tokens=False)["input_ids"] for piece in word)
    kept = [piece for piece, count in uses.most_common() if count >= _LEAST_WORDS_A_PIECE]
    return [piece[1:] if piece[0] == "▁" else f"##{piece}" for piece in encoder.tokenizer.convert_ids_to_tokens(kept)]


def _written(passages: Iterable[Passage]) -> Counter[str]:
    return Counter(
        passage.text[start:end] for passage in passages for start, end in passage.tokens[["start", "end"]].tolist()
    )
