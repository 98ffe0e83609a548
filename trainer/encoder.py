"""Places sentences and words in a space where nearness is nearness of meaning. Only the trainer needs it."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from models.arrays import Floats, Ints
from models.aspects import content_words
from models.cache import FetchError, cached_folder
from models.languages import LANGUAGES, Language
from trainer.corpus import Corpus
from trainer.matrices import unit
from trainer.options import TrainOptions

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_WEIGHTS, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_LONGEST = 40  # word pieces
_PIECES_A_BATCH = 500


def fetch_encoder() -> Path:
    def download(folder: Path) -> None:
        from huggingface_hub import hf_hub_download

        try:
            for name in (_WEIGHTS, _TOKENIZER):
                hf_hub_download(_REPOSITORY, name, revision=_REVISION, local_dir=folder)
        except Exception as error:  # a broken transfer raises the errors of whichever HTTP client the hub uses
            raise FetchError(
                f"Could not fetch the sentence encoder {_REPOSITORY} from Hugging Face: {error}"
            ) from error

    return cached_folder(f"all-MiniLM-L6-v2-{_REVISION[:8]}", download)


class SentenceEncoder:
    def __init__(self, threads: int) -> None:
        folder = fetch_encoder()
        self._threads = threads
        self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(folder / _WEIGHTS, options, ["CPUExecutionProvider"])

    def texts_of(self, corpus: Corpus, sentences: Ints) -> list[str]:
        return corpus.sentence_texts(sentences)

    def encode(self, texts: Sequence[str]) -> Floats:
        pieces = [self._tokenizer.encode(text).ids for text in texts]
        lengths = np.array([len(ids) for ids in pieces])
        # Texts of one length go together, so that nothing is spent on padding.
        batches = [
            batch
            for length in np.unique(lengths)
            for alike in [np.flatnonzero(lengths == length)]
            for batch in np.array_split(alike, -(-len(alike) * length // _PIECES_A_BATCH))
        ]
        with ThreadPoolExecutor(self._threads) as pool:
            encoded = list(pool.map(self._encode, ([pieces[text] for text in batch] for batch in batches)))
        return unit(np.concatenate(encoded)[np.argsort(np.concatenate(batches))])

    def _encode(self, pieces: list[list[int]]) -> Floats:
        ids = np.array(pieces, np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors: Floats = self._session.run(None, inputs)[0].mean(axis=1)
        return vectors


class WordVectorEncoder:
    """The mean of a pipeline's word vectors, for a language with no sentence encoder."""

    def __init__(self, language: Language, pipeline: str | None) -> None:
        from models.parsing.pipelines import load_pipeline

        loaded = load_pipeline(language, pipeline)
        self._vectors: Any = loaded.vocab.vectors
        if not self._vectors.size:
            raise FetchError(f"Training {language.code} needs a pipeline with word vectors, and {pipeline} has none.")

    def texts_of(self, corpus: Corpus, sentences: Ints) -> list[str]:
        """A mean cannot attend, so it is given only content words, and nouns thrice."""
        lemmas, bounds = corpus.parse.lemmas, corpus.parse.sentence_bounds
        repeats = (content_words(corpus.syntax) + 2 * corpus.syntax.nameable).tolist()
        return ["".join(f"{lemmas[at]} " * repeats[at] for at in range(*bounds[i : i + 2])) for i in sentences]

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


def encoder_for(lang: str, options: TrainOptions) -> SentenceEncoder | WordVectorEncoder:
    if LANGUAGES[lang].encoder == "sentences":
        return SentenceEncoder(options.threads)
    return WordVectorEncoder(LANGUAGES[lang], options.pipeline)
