"""The method, from the corpora of all languages to one snapshot."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats
from models.aspects import WordTagger
from models.catalog import Aspect, AspectChanges, ModelInfo
from models.keys import Table
from models.sentiment.lexicon import Lexicon
from models.sentiment.polarity import PolarityModel, Support
from models.sentiment.reading import Sentiment
from models.sharing import adopting_starters, part_of
from models.snapshot import Snapshot, load_starter
from models.tagging import MeaningTagger
from trainer.adoption import adopt, adopting_themes, with_shared_categories
from trainer.aspects.declared import is_strict
from trainer.aspects.discovery import discover_aspects
from trainer.aspects.lineage import Heritage, subjects_of
from trainer.aspects.paper import topics_as_aspects
from trainer.aspects.register import with_aspects
from trainer.aspects.survey import Survey
from trainer.aspects.teaching import teach_tagger
from trainer.aspects.wording import Wording
from trainer.corpus import Corpus, CorpusTooSmallError
from trainer.counts import CoModifications
from trainer.edits import apply_edits
from trainer.errors import OptionError
from trainer.labels import categories_of, count_labels, for_precedents, for_svm, for_tagger
from trainer.lexicon.building import adjective_priors, build_lexicon
from trainer.material import Material
from trainer.options import Method, TrainOptions
from trainer.polarity.fitting import fit_polarity
from trainer.polarity.valence import adapt_valence
from trainer.precedents import learn_precedents
from trainer.quotas import LEAST_REVIEWS, quotas
from trainer.stars import star_tones, trusted_stars
from trainer.themes.discovery import discover_themes
from trainer.themes.said import ReadCorpus

# For words that have been taught by this stream's stars. Fitted on the labelled reviews of the development corpora.
_SUPPORT = Support(stars=0.9, lexicon=0.8, offset=-0.35)

_Tagged = tuple[MeaningTagger | WordTagger, list[Aspect]]


class Draft(NamedTuple):
    """One language of a model that has its aspects and its SVMs."""

    snapshot: Snapshot
    teaching: Corpus
    held_out: Corpus
    tones: Floats
    labels: Corpus | None
    has_own_sentiment: bool

    @property
    def lang(self) -> str:
        return self.snapshot.lang

    @property
    def size(self) -> int:
        return len(self.teaching) + len(self.held_out)


class Training(NamedTuple):
    """Half done, so that the gate can judge each language before its opinions join the others' in themes."""

    drafts: list[Draft]  # the main language first
    heritage: Heritage
    wording: Wording
    options: TrainOptions
    adopted: Sequence[Snapshot]


class _Prepared(NamedTuple):
    """One language before it has aspects."""

    material: Material
    starter: Snapshot
    teaching: Corpus
    held_out: Corpus
    stars: Floats  # of the reviews that teach, where they can be trusted
    knowledge: Sentiment

    @property
    def is_large(self) -> bool:
        return len(self.material.reviews) >= LEAST_REVIEWS


def train(
    materials: Sequence[Material],
    options: TrainOptions,
    *,
    previous: Snapshot | None = None,
    abandoned: Sequence[Snapshot] = (),
    former: Sequence[Snapshot] = (),
) -> Snapshot:
    """The main language is that of `previous`, or else of the first material.

    `previous` passes on its aspects and their edits, and models `abandoned` by a rollback their aspects' ids. The
    `former` models of other languages pass on their edits, once.
    """
    return finish_training(begin_training(materials, options, previous=previous, abandoned=abandoned, former=former))


def begin_training(
    materials: Sequence[Material],
    options: TrainOptions,
    *,
    previous: Snapshot | None,
    abandoned: Sequence[Snapshot],
    former: Sequence[Snapshot],
) -> Training:
    steps, edits = options.steps, options.edits
    taken = _taken(materials, previous.lang if previous else materials[0].lang, options)
    starter = load_starter(taken[0].lang)
    previous = adopting_starters(previous or starter, [each.lang for each in materials])
    heritage = Heritage.of(previous, starter, abandoned)
    news = [old for old in former if steps.encoder and old.version not in previous.info.adopted_models]
    heritage = reduce(adopt, news, heritage)
    info = heritage.previous.info
    for at, each in enumerate(taken[1:], 1):
        if each.labels:
            taken[at] = each._replace(labels=with_shared_categories(each.labels, info, edits.declare, former))
    languages = [_prepare(each, load_starter(each.lang) if at else starter, steps) for at, each in enumerate(taken)]

    tagged: Sequence[_Tagged]
    if steps.encoder:
        is_alone = sum(bool(each.reviews) for each in taken) == 1
        surveys = [
            Survey.of(each.teaching, each.knowledge, options, is_large=each.is_large, is_alone=is_alone)
            for each in languages
        ]
        wording = Wording.of(info, edits, {each.corpus.lang: each.own_names for each in surveys}, options.pipelines)
        labelled = set[str]().union(*(categories_of(each.labels) for each in taken))
        general = subjects_of(starter) if steps.starter else []
        tagged = discover_aspects(surveys, wording, edits, heritage, general, labelled)
        del surveys
    else:
        wording, tagged = Wording(info.lang), [topics_as_aspects(languages[0].teaching, options, heritage)]
    drafts = [_draft(each, tagged[at], info, options) for at, each in enumerate(languages)]
    return Training(drafts, heritage, wording, options, news)


def finish_training(training: Training) -> Snapshot:
    drafts, heritage, wording, options, adopted = training
    snapshots = [each.snapshot for each in drafts]
    if options.steps.encoder:
        snapshots = teach_tagger(snapshots, [each.labels and for_tagger(each.labels) for each in drafts])
        corpora = [ReadCorpus(draft.teaching, each) for draft, each in zip(drafts, snapshots, strict=True)]
        whole = [Corpus(each.lang, [*each.teaching.reviews, *each.held_out.reviews]) for each in drafts]
        snapshots = discover_themes(corpora, wording, options.edits.themes, heritage, whole)
    snapshots = [
        replace(each, precedents=learn_precedents(each, draft.teaching, draft.tones, for_precedents(draft.labels)))
        if draft.labels
        else each
        for draft, each in zip(drafts, snapshots, strict=True)
    ]
    model = reduce(adopting_themes, adopted, _joined(snapshots, [each.has_own_sentiment for each in drafts]))
    return apply_edits(model, options.edits, standing=True)


def _taken(materials: Sequence[Material], main: str, options: TrainOptions) -> list[Material]:
    """The main language, and then the others that have anything to teach, the largest first. Each within its quota."""
    if (options.edits.declare or options.edits.themes.declare) and not options.steps.encoder:
        raise OptionError("The paper's method cannot declare aspects. Use the default method, or remove [declare].")
    taken = {main: Material(Corpus(main, []), CoModifications({}))}
    for each in sorted(materials, key=lambda each: (-len(each.reviews), each.lang)):
        # The paper's aspects are made of words, which languages do not share.
        if (each.reviews or each.labels) and (options.steps.encoder or each.lang == main):
            taken[each.lang] = each
    sizes = quotas({lang: len(each.reviews) for lang, each in taken.items()})
    if (total := sum(sizes.values())) < LEAST_REVIEWS:
        where = f" in {main}" if len(materials) > 1 and not options.steps.encoder else ""
        raise CorpusTooSmallError(f"Training needs at least {LEAST_REVIEWS} reviews{where}, and there are {total}.")
    return [each._replace(reviews=each.reviews.sample(sizes[lang])) for lang, each in taken.items()]


def _prepare(material: Material, starter: Snapshot, steps: Method) -> _Prepared:
    teaching, held_out = material.reviews.split()
    language = _Prepared(material, starter, teaching, held_out, np.full_like(teaching.stars, np.nan), starter.sentiment)
    if not language.is_large:
        return language
    stars = trusted_stars(teaching, starter.sentiment) if steps.stars else language.stars
    valence = adapt_valence(teaching, star_tones(stars), starter.sentiment.valence if steps.starter else Table.empty(1))
    return language._replace(stars=stars, knowledge=Sentiment(valence, Lexicon()))


def _draft(
    language: _Prepared,
    tagged: _Tagged,
    previous: ModelInfo,
    options: TrainOptions,
) -> Draft:
    (_, counts, labels), starter, teaching, held_out, stars, knowledge = language
    (tagger, aspects), tones = tagged, star_tones(stars)
    if language.is_large:
        examples = for_svm(labels) if labels else None
        snapshot = with_polarity(tagger, aspects, teaching, tones, counts, knowledge, options, examples)
        if not np.isnan(tones).all():
            snapshot = replace(snapshot, polarity=replace(snapshot.polarity, support=_SUPPORT))
    else:
        snapshot = _snapshot(tagger, aspects, teaching, starter.sentiment, starter.polarity, options)
    heeded = teaching.stars if options.steps.stars and language.is_large else stars
    trusted, given = int(np.sum(stars > 0)), int(np.sum(heeded > 0))
    info = replace(snapshot.info, labels=count_labels(labels), ratings=trusted, ratings_set_aside=given - trusted)
    snapshot = replace(snapshot, info=_as_successor(info, previous, options))
    return Draft(snapshot, teaching, held_out, tones, labels, language.is_large)


def _joined(snapshots: Sequence[Snapshot], have_own_sentiment: Sequence[bool]) -> Snapshot:
    """An aspect shows the nouns of the first language that has any for it."""
    main, infos = snapshots[0], [each.info for each in snapshots]
    aspects = [
        replace(own[0], nouns=next((each.nouns for each in own if each.nouns), []))
        for own in zip(*(each.aspects for each in infos), strict=True)
    ]
    counted = ("reviews", "labels", "ratings", "ratings_set_aside")
    totals = {name: sum(getattr(each, name) for each in infos) for name in counted}
    languages = {each.lang: each.reviews for each in infos if each.reviews}
    parts = {
        each.lang: part_of(each, has_own_sentiment=is_own)
        for each, is_own in zip(snapshots[1:], have_own_sentiment[1:], strict=True)
    }
    return replace(main, info=replace(main.info, aspects=aspects, languages=languages, **totals), parts=parts)


def with_polarity(
    tagger: MeaningTagger | WordTagger,
    aspects: list[Aspect],
    corpus: Corpus,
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
    polarity = fit_polarity(corpus, stars, labels, sentiment, options)
    return _snapshot(tagger, aspects, corpus, sentiment, polarity, options)


def _snapshot(
    tagger: MeaningTagger | WordTagger,
    aspects: list[Aspect],
    corpus: Corpus,
    sentiment: Sentiment,
    polarity: PolarityModel,
    options: TrainOptions,
) -> Snapshot:
    return Snapshot(
        info=ModelInfo(
            version=options.version,
            lang=corpus.lang,
            method="default" if options.steps.encoder else "paper",
            provisional=False,
            reviews=len(corpus),
            aspects=aspects,
        ),
        by_meaning=tagger if isinstance(tagger, MeaningTagger) else None,
        by_words=tagger if isinstance(tagger, WordTagger) else None,
        sentiment=sentiment,
        polarity=polarity,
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
    info = replace(info, adopted=previous.adopted, adopted_models=previous.adopted_models)
    return with_aspects(replace(info, strict=is_strict(previous, options.edits, info.aspects)), info.aspects)
