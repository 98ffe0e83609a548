"""Parses with a spaCy pipeline's weights at a fraction of spaCy's cost, for the architecture that it knows.

A token's embedding depends on its form alone, and its lemma on its form and tag, so spaCy computes each once.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from spacy.attrs import ID, IDS
from spacy.language import Language as Pipeline
from thinc.api import chain

from models.arrays import Ints, owners_of
from models.keys import keys_of
from models.parsing.layers import layers, weights
from models.parsing.lemmas import Lemmatizer
from models.parsing.network import load_mixer, load_network
from models.parsing.stock import doc_of
from models.parsing.tokenizer import Form, Tokens
from models.parsing.transitions import MOVES, Scorer, attach, lower_lifted_arcs
from models.parsing.words import Trees, Words, with_room

_BLOCK = 300  # tokens a run: few enough for the intermediate results to stay in the processor's cache
_TAGGERS = ("tagger", "morphologizer")


def is_known_architecture(pipeline: Pipeline) -> bool:
    names = pipeline.pipe_names
    if names not in (["tok2vec", tagger, "parser", "attribute_ruler", "lemmatizer"] for tagger in _TAGGERS):
        return False
    tok2vec, tagger, parser = (pipeline.config["components"][name]["model"] for name in names[:3])
    expected: list[tuple[Any, dict[str, Any]]] = [
        (tok2vec.get("embed"), {"@architectures": "spacy.MultiHashEmbed.v2"}),
        (tok2vec.get("encode"), {"@architectures": "spacy.MaxoutWindowEncoder.v2", "window_size": 1}),
        (tagger, {"@architectures": "spacy.Tagger.v2"}),
        (parser, {"extra_state_tokens": False, "hidden_width": 64, "maxout_pieces": 2, "use_upper": True}),
        *((pipeline.config["components"][name], {"factory": name}) for name in names[3:]),
        *((head.get("tok2vec"), {"@architectures": "spacy.Tok2VecListener.v1"}) for head in (tagger, parser)),
    ]
    return all(found and wanted.items() <= found.items() for found, wanted in expected)


class FastParser:
    def __init__(self, pipeline: Pipeline) -> None:
        components: list[Any] = [component for _, component in pipeline.pipeline]
        tok2vec, tagger, parser, ruler, lemmatizer = components
        embed, encoder = tok2vec.model.get_ref("embed"), tok2vec.model.get_ref("encode")
        self._pipeline = pipeline
        *look_ups, mix, _ = embed.layers
        self._look_up = chain(*look_ups) if len(look_ups) > 1 else look_ups[0]
        self._mixer = load_mixer(mix)
        self._lemmatizer = Lemmatizer(pipeline, tagger, ruler, lemmatizer)
        self._tag_count = len(tagger.labels)
        self._attributes = {*layers(embed, "extract_features")[0].attrs["columns"], *self._lemmatizer.attributes}
        self._network = load_network(encoder, tagger.model, parser.model)
        self._width = weights(layers(encoder, "layernorm")[0], "G").size
        self._gap = len(layers(encoder, "maxout"))  # empty rows that keep paragraphs out of each other's windows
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
        with _without_flags(self._pipeline.vocab, but=self._attributes):
            self._embed_new(forms)
            blocks = [self._parse_block(tokens.forms, bounds) for bounds in _blocks(tokens.paragraph_bounds)]
            tags, heads, labels = (np.concatenate(column) for column in zip(*blocks, strict=True))
            tagged = tokens.forms.astype(np.int64) * self._tag_count + tags
            return Trees(self._words(tagged, forms, words), heads, self._label_keys[labels])

    def _embed_new(self, forms: Sequence[Form]) -> None:
        self._embeddings = with_room(self._embeddings, len(forms))
        for first in range(self._embedded, len(forms), _BLOCK):
            new = forms[first : first + _BLOCK]
            features = self._look_up.predict([doc_of(self._pipeline, new)]).data
            self._embeddings[first : first + len(new)] = self._mixer.run(None, {"features": features})[0]
        self._embedded = len(forms)

    def _parse_block(self, forms: Ints, bounds: Ints) -> tuple[Ints, Ints, Ints]:
        rows = np.arange(bounds[-1] - bounds[0], dtype=np.int32) + self._gap * (owners_of(bounds) + 1)
        embeddings = np.zeros((rows[-1] + 1 + self._gap, self._width), np.float32)
        embeddings[rows] = self._embeddings[forms[bounds[0] : bounds[-1]]]
        tags, slots = self._network.run(None, {"embeddings": embeddings})

        firsts = rows[bounds[:-1] - bounds[0]]
        slots = slots.reshape(len(slots), *self._scorer.absent.shape)
        heads, actions = attach(self._scorer, slots, firsts, firsts + np.diff(bounds))
        labels = self._labels[actions]
        lower_lifted_arcs(heads, labels, self._true_head_labels[actions], 0, len(heads))
        heads = heads[rows]
        return tags.argmax(axis=1)[rows], np.where(heads < 0, 0, heads - rows), labels[rows]

    def _words(self, tagged: Any, forms: Sequence[Form], words: Words) -> Ints:
        distinct, inverse = np.unique(tagged, return_inverse=True)
        if new := [pair for pair in distinct.tolist() if pair not in self._tagged]:
            new_forms, tags = np.divmod(new, self._tag_count)
            doc = self._lemmatizer.annotate([forms[at] for at in new_forms.tolist()], tags.tolist())
            self._tagged.update(zip(new, words.add(doc), strict=True))
        return np.fromiter(map(self._tagged.__getitem__, distinct.tolist()), np.int32)[inverse]


@contextmanager
def _without_flags(vocab: Any, *, but: set[Any]) -> Iterator[None]:
    """For every new word spaCy would work out some 17 flags, such as LIKE_URL. They are the attributes below ID."""
    getters, kept = vocab.lex_attr_getters, {IDS.get(str(name).upper(), name) for name in but}
    vocab.lex_attr_getters = {key: getter for key, getter in getters.items() if key >= ID or key in kept}
    try:
        yield
    finally:
        vocab.lex_attr_getters = getters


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
