"""What a declaration would catch, found as the next training would find it, on a sample."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from models.arrays import Flags
from models.catalog import AspectEdits, ModelInfo
from models.judgement import answer_found
from models.snapshot import Snapshot, load_starter
from models.tags import Tags
from trainer.aspects.discovery import discover_aspects
from trainer.aspects.lineage import Heritage
from trainer.aspects.register import referred_to, with_aspects
from trainer.aspects.survey import Survey
from trainer.aspects.taxonomy import TaxonomyParser
from trainer.corpus import Corpus
from trainer.options import Method, TrainOptions
from trainer.quotas import LEAST_REVIEWS, PREVIEWED_REVIEWS, quotas
from trainer.themes.discovery import discover_themes
from trainer.themes.opinion_table import ReadCorpus, read_by

_QUOTES, _SWEEPS = 20, 40


class Preview(Struct, frozen=True):
    reviews: int  # that were read
    opinions: int
    taken_from: dict[str, int]  # by the name of their present aspect
    quotes: list[str]


def caught_by(
    edits: AspectEdits, model: Snapshot, corpora: Sequence[Corpus], pipelines: Mapping[str, str] | None = None
) -> Preview:
    """`edits` declare one aspect or one theme."""
    sizes = quotas({each.lang: len(each) for each in corpora}, PREVIEWED_REVIEWS)
    present = read_by(model, [each.sample(sizes[each.lang]) for each in corpora])
    trials = _trials(edits, present, pipelines or {})
    taken_from, quotes = Counter[str](), []
    for (corpus, snapshot), trial in zip(present, trials, strict=True):
        reading = corpus.read(snapshot.sentiment)
        assert trial.by_meaning
        judged, tags = answer_found(reading, trial, corpus.score_opinions(reading, trial.by_meaning))
        opinions = np.flatnonzero(_is_caught(edits, trial.info, tags) & judged.kept)
        names = [*(each.name if each else "hidden" for each in snapshot.edited.shown[:-1]), "other", "overall"]
        taken_from.update(names[place] for place in answer_found(reading, snapshot)[1].aspects[opinions])
        # The corpus is in the order of a hash, so its first sentences are a fair sample.
        sentences = np.unique(reading.syntax.sentences[reading.found.targets.anchors[opinions]])[:_QUOTES]
        quotes.append(corpus.sentence_texts(sentences))
    in_turn = [quote for rank in zip_longest(*quotes) for quote in rank if quote]
    return Preview(sum(sizes.values()), taken_from.total(), dict(taken_from.most_common()), in_turn[:_QUOTES])


def _trials(edits: AspectEdits, present: Sequence[ReadCorpus], pipelines: Mapping[str, str]) -> list[Snapshot]:
    """Each language's snapshot, with the aspects and themes that these edits would bring."""
    model, options = present[0].snapshot, TrainOptions(version="preview", method=Method(sweeps=_SWEEPS))
    starter, is_alone = load_starter(model.lang), sum(bool(each.corpus) for each in present) == 1
    surveys = [
        Survey.of(corpus, snapshot.sentiment, options, is_large=len(corpus) >= LEAST_REVIEWS, is_alone=is_alone)
        for corpus, snapshot in present
    ]
    heritage = Heritage.of(model, starter, ())
    taxonomy = TaxonomyParser.of(
        heritage.previous.info, edits, {own.corpus.lang: own.own_names for own in surveys}, pipelines
    )
    tagged, trials = discover_aspects(surveys, taxonomy, edits, heritage), []
    for (corpus, snapshot), (tagger, aspects) in zip(present, tagged, strict=True):
        info = with_aspects(replace(heritage.previous.info, lang=corpus.lang), aspects)
        trial = replace(snapshot, info=info, by_meaning=tagger, by_words=None, themes=None, precedents=None)
        trials.append(ReadCorpus(corpus, trial))
    return discover_themes(trials, taxonomy, edits.themes, heritage)


def _is_caught(edits: AspectEdits, info: ModelInfo, tags: Tags) -> Flags:
    if edits.declare:
        places = [info.aspects.index(referred_to(info.aspects, name.strip())[0]) for name in edits.declare]
        return np.isin(tags.aspects, places)
    ((name, declared),) = edits.themes.declare.items()
    own = referred_to([theme for theme in info.themes if theme.polarity == declared.polarity], name.strip())[0]
    return np.asarray(tags.themes == info.themes.index(own))
