"""Parses with a spaCy pipeline's weights at a fraction of spaCy's cost, for the architecture that it knows.

A token's embedding depends on its form alone, and its lemma on its form and tags, so each is computed once.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from spacy.attrs import ORTH
from spacy.language import Language as Pipeline

from models.arrays import Ints, bounds_of, owners_of, whole
from models.keys import keys_of
from models.parsing.embedding import KNOWN_ATTRIBUTES, Embedder
from models.parsing.layers import layers, weights
from models.parsing.lemmas import Lemmatizer
from models.parsing.network import ParserNetwork
from models.parsing.tokenizer import Form, Tokens
from models.parsing.transitions import MOVES, Scorer, attach, lower_lifted_arcs
from models.parsing.words import Trees, Words, with_room

_BLOCK = 300  # tokens a run: few enough for the intermediate results to stay in the processor's cache
_MOST_FORM_IDS = 1 << 26
_TAGGERS = (["tagger"], ["morphologizer"], ["tagger", "morphologizer"], ["morphologizer", "tagger"])
# The last two components, each with what its settings must be.
_ENDINGS: dict[tuple[str, ...], dict[str, Any]] = {
    ("attribute_ruler", "lemmatizer"): {"factory": "lemmatizer", "overwrite": False},
    ("lemmatizer", "attribute_ruler"): {"factory": "trainable_lemmatizer", "top_k": 1, "backoff": "orth"},
}


def is_known_architecture(pipeline: Pipeline) -> bool:
    names, components = pipeline.pipe_names, pipeline.config["components"]
    taggers, ending = names[1:-3], tuple(names[-2:])
    if names != ["tok2vec", *taggers, "parser", *ending] or taggers not in _TAGGERS or ending not in _ENDINGS:
        return False
    tok2vec, parser = components["tok2vec"]["model"], components["parser"]["model"]
    heads = [components[name]["model"] for name in _choosers(pipeline)]
    expected: list[tuple[Any, dict[str, Any]]] = [
        (tok2vec.get("embed"), {"@architectures": "spacy.MultiHashEmbed.v2"}),
        (tok2vec.get("encode"), {"@architectures": "spacy.MaxoutWindowEncoder.v2", "window_size": 1}),
        *((head, {"@architectures": "spacy.Tagger.v2"}) for head in heads),
        (parser, {"extra_state_tokens": False, "hidden_width": 64, "maxout_pieces": 2, "use_upper": True}),
        (components["attribute_ruler"], {"factory": "attribute_ruler"}),
        (components["lemmatizer"], _ENDINGS[ending]),
        *((head.get("tok2vec"), {"@architectures": "spacy.Tok2VecListener.v1"}) for head in (*heads, parser)),
    ]
    if not all(found and wanted.items() <= found.items() for found, wanted in expected):
        return False
    vectors = pipeline.vocab.vectors
    by_spelling = getattr(vectors, "mode", None) == "default" and vectors.attr == ORTH
    return (
        by_spelling and tok2vec["encode"]["maxout_pieces"] <= 3 and set(tok2vec["embed"]["attrs"]) <= KNOWN_ATTRIBUTES
    )


def _choosers(pipeline: Pipeline) -> list[str]:
    """The components that choose one label for each token: the taggers, and last a trained lemmatizer."""
    trained = pipeline.config["components"]["lemmatizer"]["factory"] == "trainable_lemmatizer"
    return [*pipeline.pipe_names[1:-3], *(["lemmatizer"] if trained else [])]


class FastParser:
    def __init__(self, pipeline: Pipeline) -> None:
        components: dict[str, Any] = dict(pipeline.pipeline)
        tok2vec, parser = components["tok2vec"].model, components["parser"]
        choosers, encoder = [components[name] for name in _choosers(pipeline)], tok2vec.get_ref("encode")
        self._embedder = Embedder(tok2vec.get_ref("embed"), pipeline.vocab)
        self._lemmatizer = Lemmatizer(pipeline)
        self._label_counts = tuple(len(chooser.labels) for chooser in choosers)
        self._network = ParserNetwork(encoder, parser.model, [chooser.model for chooser in choosers])
        self._width = weights(layers(encoder, "layernorm")[0], "G").size
        self._gap = whole(len(layers(encoder, "maxout")), 2)  # empty rows that keep paragraphs apart
        self._scorer = _scorer(parser)

        # One entry an action, and a last one for roots.
        arcs = [name[2:].partition("||") for name in [*parser.move_names, "B-ROOT"]]
        names = sorted({name for arc in arcs for name in (arc[0], arc[2])})
        self._label_keys = keys_of(names)
        self._labels = np.array([names.index(label) for label, _, _ in arcs], np.int32)
        self._true_head_labels = np.array([names.index(head) if head else -1 for _, _, head in arcs], np.int32)
        self.forget()

    def forget(self) -> None:
        self._embeddings: Any = np.zeros((0, self._width), np.float32)
        self._embedded = 0
        self._tagged: dict[int, int] = {}

    def parse(self, tokens: Tokens, forms: Sequence[Form], words: Words) -> Trees:
        self._embed_new(forms)
        blocks = [self._parse_block(tokens.forms, bounds) for bounds in _blocks(tokens.paragraph_bounds)]
        heads, labels, *choices = (np.concatenate(column) for column in zip(*blocks, strict=True))
        return Trees(self._words(tokens.forms, choices, forms, words), heads, self._label_keys[labels])

    def _embed_new(self, forms: Sequence[Form]) -> None:
        self._embeddings = with_room(self._embeddings, len(forms))
        for first in range(self._embedded, len(forms), _BLOCK):
            new = forms[first : first + _BLOCK]
            self._embeddings[first : first + len(new)] = self._embedder.embed(new)
        self._embedded = len(forms)

    def _parse_block(self, forms: Ints, bounds: Ints) -> tuple[Ints, ...]:
        """Heads, labels, and each chooser's choices."""
        # Windows go in pairs. Each paragraph starts on an even row, so that its pairs are the same in any batch.
        shifts = bounds_of(self._gap + np.diff(bounds) % 2) + self._gap
        rows = np.arange(bounds[-1] - bounds[0], dtype=np.int32) + shifts[owners_of(bounds)]
        embeddings = np.zeros((rows[-1] + 1 + self._gap, self._width), np.float32)
        embeddings[rows] = self._embeddings[forms[bounds[0] : bounds[-1]]]
        slots, choices = self._network.run(embeddings, rows)

        firsts = rows[bounds[:-1] - bounds[0]]
        slots = slots.reshape(len(slots), *self._scorer.absent.shape)
        slots[-1] = self._scorer.absent  # the last row is a gap, and the position -1 of an empty slot selects it
        heads, actions = attach(self._scorer, slots, firsts, firsts + np.diff(bounds))
        labels = self._labels[actions]
        lower_lifted_arcs(heads, labels, self._true_head_labels[actions], 0, len(heads))
        heads = heads[rows]
        return np.where(heads < 0, 0, heads - rows), labels[rows], *choices

    def _words(self, form_ids: Ints, choices: list[Ints], forms: Sequence[Form], words: Words) -> Ints:
        shape = (_MOST_FORM_IDS, *self._label_counts)
        distinct, inverse = np.unique(np.ravel_multi_index((form_ids, *choices), shape), return_inverse=True)
        if new := [tagged for tagged in distinct.tolist() if tagged not in self._tagged]:
            new_forms, *new_choices = (column.tolist() for column in np.unravel_index(new, shape))
            annotated = self._lemmatizer.annotate([forms[at] for at in new_forms], new_choices)
            self._tagged.update(zip(new, words.add(annotated), strict=True))
        return np.fromiter(map(self._tagged.__getitem__, distinct.tolist()), np.int32)[inverse]


def _scorer(parser: Any) -> Scorer:
    lower, upper = parser.model.get_ref("lower"), parser.model.get_ref("upper")
    absent = weights(lower, "pad")[0].transpose(0, 2, 1)
    spare = -len(parser.move_names) % 32  # whole vectors are the quickest to add
    return Scorer(
        absent=np.ascontiguousarray(absent.reshape(len(absent), -1)),
        hidden_bias=weights(lower, "b").T.flatten(),
        output=np.ascontiguousarray(np.pad(weights(upper, "W").T, [(0, 0), (0, spare)])),
        output_bias=np.pad(weights(upper, "b"), (0, spare)),
        moves=np.array([MOVES.index(name[0]) for name in parser.move_names], np.int32),
    )


def _blocks(bounds: Ints) -> Iterator[Ints]:
    first = 0
    while first < len(bounds) - 1:
        last = min(int(np.searchsorted(bounds, bounds[first] + _BLOCK)), len(bounds) - 1)
        yield bounds[first : last + 1]
        first = last
