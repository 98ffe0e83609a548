"""The student's word pieces, and what a sentence encoder already knows of each."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from models.arrays import Floats, unit
from models.reader.spelling import MARKS, plain_word
from trainer.reader.lessons import Lesson

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_OWN_WORDS, _LEAST_USES = 9_000, 8
_KNOWN_WIDTH = 320


def build_vocabulary(lessons: Iterable[Lesson]) -> tuple[list[str], Floats]:
    """The encoder's pieces, and the commonest words and emoji of reviews that it lacks, such as "laggy"."""
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER).eval()
    theirs = {piece: row for piece, row in tokenizer.get_vocab().items() if piece.isascii() and piece[:2] != "[u"}
    written = Counter(
        lesson.text[start:end] for lesson in lessons for start, end in lesson.tokens[["start", "end"]].tolist()
    )
    uses: Counter[str] = Counter()
    for word, count in written.items():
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
    return [*MARKS, *pieces], np.pad(reduced / reduced.std(), [(len(MARKS), 0), (0, 0)]).astype(np.float32)
