"""What a declaration would catch, found as the next training would find it, on a sample."""

from collections import Counter

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from models.catalog import AspectEdits
from models.judgement import answer_found
from models.snapshot import Snapshot, load_starter
from trainer.aspects.discovery import discover_aspects
from trainer.aspects.lineage import Heritage, subjects_of
from trainer.aspects.register import referred_to, with_aspects
from trainer.corpus import Corpus
from trainer.options import Method, TrainOptions
from trainer.themes.discovery import discover_themes

_REVIEWS, _QUOTES, _SWEEPS = 2_000, 20, 40


class Preview(Struct, frozen=True):
    reviews: int  # that were read
    opinions: int
    taken_from: dict[str, int]  # by the name of their present aspect
    quotes: list[str]


def caught_by(edits: AspectEdits, snapshot: Snapshot, corpus: Corpus, pipeline: str | None = None) -> Preview:
    """`edits` declare one aspect or one theme."""
    corpus, starter = corpus.sample(_REVIEWS), load_starter(snapshot.lang)
    options = TrainOptions(version="preview", method=Method(sweeps=_SWEEPS), pipeline=pipeline, edits=edits)
    reading, heritage = corpus.read(snapshot.sentiment), Heritage.of(snapshot, starter, ())
    tagger, aspects = discover_aspects(corpus, reading, options, heritage, subjects_of(starter))
    info = with_aspects(heritage.previous.info, aspects)
    trial = replace(snapshot, info=info, by_meaning=tagger, by_words=None, themes=None, precedents=None)
    trial = discover_themes(trial, corpus, options, heritage)
    judged, tags = answer_found(reading, trial)
    if edits.declare:
        caught = np.isin(
            tags.aspects, [info.aspects.index(referred_to(info.aspects, name.strip())[0]) for name in edits.declare]
        )
    else:
        ((name, declared),), themes = edits.themes.declare.items(), trial.info.themes
        own = referred_to([theme for theme in themes if theme.polarity == declared.polarity], name.strip())[0]
        caught = tags.themes == themes.index(own)
    opinions = np.flatnonzero(caught & judged.kept)
    names = [*(each.name if each else "hidden" for each in snapshot.edited.shown[:-1]), "other", "overall"]
    present = Counter(names[place] for place in answer_found(reading, snapshot)[1].aspects[opinions])
    # The corpus is in the order of a hash, so its first sentences are a fair sample.
    sentences = np.unique(reading.syntax.sentences[reading.found.mentions.anchors[opinions]])[:_QUOTES]
    return Preview(len(corpus), len(opinions), dict(present.most_common()), corpus.sentence_texts(sentences))
