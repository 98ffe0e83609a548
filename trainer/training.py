"""The method, from a corpus to a snapshot."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats
from models.aspects import WordTagger
from models.catalog import Aspect, AspectChanges, ModelInfo
from models.keys import Table
from models.sentiment.lexicon import Lexicon
from models.sentiment.polarity import Support
from models.sentiment.reading import Sentiment
from models.snapshot import Snapshot, load_starter
from models.tagging import MeaningTagger
from trainer.aspects.declared import is_strict
from trainer.aspects.discovery import discover_aspects
from trainer.aspects.lineage import Heritage, subjects_of
from trainer.aspects.paper import topics_as_aspects
from trainer.aspects.register import with_aspects
from trainer.aspects.teaching import teach_tagger
from trainer.corpus import Corpus, CorpusTooSmallError
from trainer.counts import CoModifications
from trainer.edits import apply_edits
from trainer.errors import OptionError
from trainer.labels import categories_of, count_labels, for_precedents, for_svm, for_tagger
from trainer.lexicon.building import adjective_priors, build_lexicon
from trainer.options import TrainOptions
from trainer.polarity.fitting import fit_polarity
from trainer.polarity.valence import adapt_valence
from trainer.precedents import learn_precedents
from trainer.stars import star_tones, trusted_stars
from trainer.themes.discovery import discover_themes

LEAST_REVIEWS = 100
# For words that have been taught by this stream's stars. Fitted on the labelled reviews of the development corpora.
_SUPPORT = Support(stars=0.9, lexicon=0.8, offset=-0.35)
NO_KNOWLEDGE = Sentiment(Table.empty(2), Table.empty(1), Lexicon())


def train(
    corpus: Corpus,
    counts: CoModifications,
    options: TrainOptions,
    *,
    previous: Snapshot | None = None,
    abandoned: Sequence[Snapshot] = (),
    labels: Corpus | None = None,
) -> Snapshot:
    """`previous` passes on its aspects and their edits, and models `abandoned` by a rollback their aspects' ids."""
    if len(corpus) < LEAST_REVIEWS:
        raise CorpusTooSmallError(f"Training needs at least {LEAST_REVIEWS} reviews, and there are {len(corpus)}.")
    steps = options.steps
    edits = options.edits
    if (edits.declare or edits.themes.declare) and not steps.encoder:
        raise OptionError("The paper's method cannot declare aspects. Use the default method, or remove [declare].")
    starter = load_starter(corpus.lang)
    heritage = Heritage.of(previous or starter, starter, abandoned)
    knowledge = starter.sentiment if steps.starter else NO_KNOWLEDGE
    teaching, held_out = corpus.split()
    stars = trusted_stars(teaching, starter.sentiment) if steps.stars else np.full_like(teaching.stars, np.nan)
    tones = star_tones(stars)
    knowledge = replace(knowledge, valence=adapt_valence(teaching, tones, knowledge.valence), lexicon=Lexicon())

    tagger: MeaningTagger | WordTagger
    if steps.encoder:
        general = subjects_of(starter) if steps.starter else []
        tagger, aspects = discover_aspects(
            teaching, teaching.read(knowledge), options, heritage, general, categories_of(labels)
        )
    else:
        tagger, aspects = topics_as_aspects(teaching, options, heritage)
    examples = for_svm(labels) if labels else None
    snapshot = with_polarity(tagger, aspects, teaching, held_out, tones, counts, knowledge, options, examples)
    if knowledge.reader and not np.isnan(tones).all():
        snapshot = replace(snapshot, polarity=replace(snapshot.polarity, support=_SUPPORT))
    trusted, given = (int(np.sum(each > 0)) for each in (stars, teaching.stars if steps.stars else stars))
    info = replace(snapshot.info, labels=count_labels(labels), ratings=trusted, ratings_set_aside=given - trusted)
    snapshot = replace(snapshot, info=_as_successor(info, heritage.previous.info, options))
    if steps.encoder:
        snapshot = teach_tagger(snapshot, for_tagger(labels)) if labels else snapshot
        snapshot = discover_themes(snapshot, teaching, options, heritage)
    if labels:
        snapshot = replace(snapshot, precedents=learn_precedents(snapshot, teaching, tones, for_precedents(labels)))
    return apply_edits(snapshot, edits, standing=True)


def with_polarity(
    tagger: MeaningTagger | WordTagger,
    aspects: list[Aspect],
    corpus: Corpus,
    held_out: Corpus,
    stars: Floats,
    counts: CoModifications,
    knowledge: Sentiment,
    options: TrainOptions,
    labels: Corpus | None,
) -> Snapshot:
    """Seeds and propagation for each aspect's lexicon, and then the SVM."""
    steps, found = options.steps, [aspect for aspect in aspects if not aspect.dormant]
    priors = adjective_priors(corpus.read(knowledge), stars, found) if steps.starter or steps.stars else {}
    sentiment = replace(knowledge, lexicon=build_lexicon(counts, found, corpus.lang, options.seeds, priors))
    method = "default" if steps.encoder else "paper"
    return Snapshot(
        info=ModelInfo(
            version=options.version,
            lang=corpus.lang,
            method=method,
            provisional=False,
            reviews=len(corpus),
            aspects=aspects,
        ),
        by_meaning=tagger if isinstance(tagger, MeaningTagger) else None,
        by_words=tagger if isinstance(tagger, WordTagger) else None,
        sentiment=sentiment,
        polarity=fit_polarity(corpus, held_out, stars, labels, sentiment, options),
        hidden_gives_way=False,
    )


def _as_successor(info: ModelInfo, previous: ModelInfo, options: TrainOptions) -> ModelInfo:
    known, found = (
        {aspect.id for aspect in previous.aspects if not aspect.dormant},
        [each for each in info.aspects if not each.dormant],
    )
    changes = AspectChanges(
        kept=[aspect.id for aspect in found if aspect.id in known and not aspect.merged_into],
        added=[aspect.id for aspect in found if aspect.id not in known],
    )
    themes = [replace(theme, dormant=True) for theme in previous.themes]  # until they are found again
    info = replace(info, previous=previous.version, changes=changes, id_map=previous.id_map, themes=themes)
    return with_aspects(replace(info, strict=is_strict(previous, options.edits, info.aspects)), info.aspects)
