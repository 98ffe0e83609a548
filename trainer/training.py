"""The method, from a corpus to a snapshot."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats
from models.catalog import AspectChanges, ModelInfo
from models.keys import Table
from models.sentiment.lexicon import Lexicon
from models.sentiment.polarity import Support
from models.sentiment.reading import Sentiment
from models.snapshot import Snapshot, load_starter
from trainer.aspects.discovery import discover_aspects
from trainer.aspects.lineage import Heritage
from trainer.aspects.register import with_aspects
from trainer.corpus import Corpus, CorpusTooSmallError
from trainer.counts import CoModifications
from trainer.edits import apply_edits
from trainer.errors import OptionError
from trainer.labels import count_labels, for_precedents, for_svm
from trainer.lexicon.building import adjective_priors, build_lexicon
from trainer.options import TrainOptions
from trainer.polarity.fitting import fit_polarity
from trainer.polarity.valence import adapt_valence
from trainer.precedents import learn_precedents
from trainer.stars import star_tones, trusted_stars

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
    if options.edits.declare and not steps.encoder:
        raise OptionError("The paper's method cannot declare aspects. Use the default method, or remove [declare].")
    starter = load_starter(corpus.lang)
    heritage = Heritage.of(previous or starter, starter, abandoned, options.edits.undeclare)
    knowledge = starter.sentiment if steps.starter else NO_KNOWLEDGE
    teaching, held_out = corpus.split()
    stars = trusted_stars(teaching, starter.sentiment) if steps.stars else np.full_like(teaching.stars, np.nan)
    tones = star_tones(stars)
    knowledge = replace(knowledge, valence=adapt_valence(teaching, tones, knowledge.valence))
    examples = for_svm(labels) if labels else None
    snapshot = train_on_knowledge(
        teaching, held_out, tones, counts, knowledge, options, heritage, examples, starter if steps.starter else None
    )
    if knowledge.reader and not np.isnan(tones).all():
        snapshot = replace(snapshot, polarity=replace(snapshot.polarity, support=_SUPPORT))
    if labels:
        snapshot = replace(snapshot, precedents=learn_precedents(snapshot, teaching, tones, for_precedents(labels)))
    trusted, given = (int(np.sum(each > 0)) for each in (stars, teaching.stars if steps.stars else stars))
    info = replace(snapshot.info, labels=count_labels(labels), ratings=trusted, ratings_set_aside=given - trusted)
    return replace(snapshot, info=info)


def train_on_knowledge(
    corpus: Corpus,
    held_out: Corpus,
    stars: Floats,
    counts: CoModifications,
    knowledge: Sentiment,
    options: TrainOptions,
    heritage: Heritage,
    labels: Corpus | None,
    starter: Snapshot | None,
) -> Snapshot:
    steps = options.steps
    reading = corpus.read(replace(knowledge, lexicon=Lexicon()))
    tagger, aspects = discover_aspects(corpus, reading, options, heritage, starter)
    found = [aspect for aspect in aspects if not aspect.dormant]
    priors = adjective_priors(reading, stars, found) if steps.starter or steps.stars else {}
    sentiment = replace(knowledge, lexicon=build_lexicon(counts, found, corpus.lang, options.seeds, priors))
    polarity = fit_polarity(corpus, held_out, stars, labels, sentiment, options)
    previous, known = heritage.previous, {aspect.id for aspect in heritage.aspects}
    info = ModelInfo(
        version=options.version,
        lang=corpus.lang,
        method="default" if steps.encoder else "paper",
        provisional=False,
        previous=previous.version if previous else None,
        reviews=len(corpus),
        changes=AspectChanges(
            kept=[aspect.id for aspect in found if aspect.id in known and not aspect.merged_into],
            added=[aspect.id for aspect in found if aspect.id not in known],
        ),
        id_map=previous.info.id_map if previous else {},
    )
    snapshot = Snapshot(with_aspects(info, aspects), tagger, sentiment, polarity)
    return apply_edits(snapshot, options.edits, standing=True)
