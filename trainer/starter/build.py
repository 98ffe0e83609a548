"""Trains a starter: the usual trainer, on reviews of many domains and with a list of general aspects."""

from pathlib import Path

import numpy as np
from msgspec.structs import replace
from sklearn.cluster import KMeans

from models.arrays import unit
from models.catalog import Aspect, AspectChanges
from models.encoder import load_encoder
from models.sentiment.lexicon import Lexicon
from models.sentiment.reading import Sentiment
from models.sharing import aspect_points
from models.snapshot import Snapshot, load_starter
from trainer.aspects.lineage import LocatedAspect
from trainer.aspects.survey import Lda, Survey
from trainer.aspects.tagger import ChosenAspects, build_tagger
from trainer.aspects.taxonomy import TaxonomyParser
from trainer.assembly import new_snapshot
from trainer.corpus import Corpus
from trainer.counts import CoModifications
from trainer.encoder.quotes import labelled_quotes
from trainer.encoder.texts import labelled_reviews
from trainer.material import Material
from trainer.options import Method, TrainOptions, read_toml
from trainer.polarity.valence import ValenceDesign
from trainer.stars import star_tones
from trainer.training import learn_polarity

_REVIEWS_A_SOURCE = 2_000  # for aspects, where no domain should crowd out another
_TOPICS_A_SOURCE = 6
_MOST_PROTOTYPES = 16
_NO_NAMES = np.zeros(0, np.uint32)


def _listed(lang: str) -> dict[str, list[str]]:
    return read_toml(Path(__file__).parent / "aspects" / f"{lang}.toml", dict[str, list[str]])


def general_subjects(data: Path) -> list[LocatedAspect]:
    """Each aspect's points are the centres of the English opinions that were labelled with it."""
    (corpus, quotes), opinions = labelled_quotes(labelled_reviews(data))
    vectors = load_encoder("en").encode(corpus.syntax, corpus.parse.review_bounds, quotes, _NO_NAMES).vectors
    categories, subjects = np.array([opinion.category for opinion in opinions]), []
    for id_, (name, *others) in _listed("en").items():
        own = vectors[np.isin(categories, others or [name])]
        centres = KMeans(min(round(np.sqrt(len(own)) / 1.8), _MOST_PROTOTYPES), n_init=2, random_state=0).fit(own)
        subjects.append(LocatedAspect(Aspect(id=id_, name=name), unit(centres.cluster_centers_)))
    return subjects


def translated_subjects(lang: str) -> list[LocatedAspect]:
    """The English starter's points, under the names of another language."""
    points = aspect_points(load_starter("en"))
    return [
        LocatedAspect(Aspect(id=id_, name=name), points[english[0] if english else id_])
        for id_, (name, *english) in _listed(lang).items()
    ]


def learn_sentiment(sources: list[Corpus]) -> Sentiment:
    """What stars say of words."""
    corpus = Corpus(sources[0].lang, [review for source in sources for review in source.reviews])
    design = ValenceDesign(corpus, np.zeros(0, np.uint32))
    valence = design.table(design.fit_stars(np.zeros(len(design.keys), np.float32), star_tones(corpus.stars)))
    return Sentiment(valence, Lexicon())


def build_starter(sources: list[Corpus], knowledge: Sentiment, subjects: list[LocatedAspect]) -> Snapshot:
    lang = sources[0].lang
    balanced = Corpus(lang, [review for source in sources for review in source.sample(_REVIEWS_A_SOURCE).reviews])
    counts = sources[0].split()[0].counts()
    for source in sources[1:]:
        counts.update(source.split()[0].counts())
    options = TrainOptions(version=f"{lang}-starter", method=Method(topics=_TOPICS_A_SOURCE * len(sources)))
    teaching, _ = balanced.split()
    lda, stars = Lda.of(teaching, options), star_tones(teaching.stars)
    even = np.zeros(len(subjects), np.float32)
    tagger, aspects = build_tagger(
        ChosenAspects(subjects, [], even), Survey(teaching, teaching.read(knowledge), lda), TaxonomyParser(lang)
    )
    sentiment, polarity = learn_polarity(
        Material(teaching, CoModifications(counts)), stars, knowledge, aspects, options
    )
    snapshot = new_snapshot(teaching, (tagger, aspects), sentiment, polarity, options)
    changes = AspectChanges(added=[aspect.id for aspect in aspects])
    return replace(snapshot, info=replace(snapshot.info, provisional=True, changes=changes))
