"""The method, from a corpus to a snapshot."""

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats
from models.catalog import ModelInfo
from models.keys import Table
from models.sentiment.lexicon import Lexicon
from models.sentiment.polarity import Support
from models.sentiment.reading import Sentiment
from models.snapshot import Snapshot, load_starter
from trainer.aspects.discovery import discover_aspects
from trainer.corpus import Corpus, CorpusTooSmallError
from trainer.counts import CoModifications
from trainer.edits import apply_standing_edits, without_declarations
from trainer.errors import OptionError
from trainer.lexicon.building import adjective_priors, build_lexicon
from trainer.options import TrainOptions
from trainer.polarity.fitting import fit_polarity
from trainer.polarity.valence import adapt_valence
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
    labels: Corpus | None = None,
) -> Snapshot:
    """`previous` passes on aspects' ids, names and edits, and never answers."""
    if len(corpus) < LEAST_REVIEWS:
        raise CorpusTooSmallError(f"Training needs at least {LEAST_REVIEWS} reviews, and there are {len(corpus)}.")
    steps = options.steps
    if options.edits.declare and not steps.encoder:
        raise OptionError("The paper's method cannot declare aspects. Use the default method, or remove [declare].")
    starter = load_starter(corpus.lang)
    previous = without_declarations(previous or starter, options.edits.undeclare)
    knowledge = starter.sentiment if steps.starter else NO_KNOWLEDGE
    teaching, held_out = corpus.split()
    stars = trusted_stars(teaching, starter.sentiment) if steps.stars else np.full_like(teaching.stars, np.nan)
    tones = star_tones(stars)
    knowledge = replace(knowledge, valence=adapt_valence(teaching, tones, knowledge.valence))
    snapshot = train_on_knowledge(
        teaching, held_out, tones, counts, knowledge, options, previous, labels, starter if steps.starter else None
    )
    if knowledge.reader and not np.isnan(tones).all():
        snapshot = replace(snapshot, polarity=replace(snapshot.polarity, support=_SUPPORT))
    trusted, given = (int(np.sum(each > 0)) for each in (stars, teaching.stars if steps.stars else stars))
    return replace(snapshot, info=replace(snapshot.info, ratings=trusted, ratings_set_aside=given - trusted))


def train_on_knowledge(
    corpus: Corpus,
    held_out: Corpus,
    stars: Floats,
    counts: CoModifications,
    knowledge: Sentiment,
    options: TrainOptions,
    previous: Snapshot | None,
    labels: Corpus | None,
    starter: Snapshot | None,
) -> Snapshot:
    steps = options.steps
    reading = corpus.read(replace(knowledge, lexicon=Lexicon()))
    tagger, lineage = discover_aspects(corpus, reading, options, previous, starter)
    priors = adjective_priors(reading, stars, lineage.aspects) if steps.starter or steps.stars else {}
    sentiment = replace(knowledge, lexicon=build_lexicon(counts, lineage.aspects, corpus.lang, options.seeds, priors))
    polarity = fit_polarity(corpus, held_out, stars, labels, sentiment, options)
    info = ModelInfo(
        version=options.version,
        lang=corpus.lang,
        method="default" if steps.encoder else "paper",
        provisional=False,
        previous=previous.version if previous else None,
        reviews=len(corpus),
        labels=labels.label_count if labels else 0,
        aspects=lineage.aspects,
        changes=lineage.changes,
        id_map=lineage.id_map,
    )
    return apply_standing_edits(Snapshot(info, tagger, sentiment, polarity), options.edits)
