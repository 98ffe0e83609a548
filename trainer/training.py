"""The method, from the corpora of all languages to one snapshot. The steps are numbered as in docs/models.md."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats
from models.catalog import Aspect, ModelInfo
from models.sentiment.polarity import PolarityModel, Support
from models.sentiment.reading import Sentiment
from models.sharing import adopting_starters
from models.snapshot import Snapshot, load_starter
from trainer.adoption import adopt, adopting_themes, with_shared_categories
from trainer.aspects.discovery import discover_aspects
from trainer.aspects.lineage import Heritage
from trainer.aspects.paper import topics_as_aspects
from trainer.aspects.survey import Survey
from trainer.aspects.taxonomy import TaxonomyParser
from trainer.aspects.teaching import teach_tagger
from trainer.assembly import Tagging, as_one_model, as_successor, new_snapshot
from trainer.edits import apply_edits
from trainer.errors import OptionError
from trainer.labels import categories_of, for_precedents, for_svm, for_tagger
from trainer.lexicon.building import adjective_priors, build_lexicon
from trainer.material import Material
from trainer.options import TrainOptions
from trainer.polarity.fitting import fit_polarity
from trainer.precedents import learn_precedents
from trainer.prepared import Prepared, within_quotas
from trainer.themes.discovery import discover_themes
from trainer.themes.opinion_table import ReadCorpus

# For words that have been taught by this stream's stars. Fitted on the labelled reviews of the development corpora.
_SUPPORT = Support(stars=0.9, lexicon=0.8, offset=-0.35)


class Draft(NamedTuple):
    """One language of a model that has its aspects and its SVMs."""

    language: Prepared
    snapshot: Snapshot
    has_own_sentiment: bool


class Training(NamedTuple):
    """Half done, so that the gate can judge each language before its opinions join the others' in themes."""

    drafts: list[Draft]  # the main language first
    heritage: Heritage
    taxonomy: TaxonomyParser
    options: TrainOptions
    adopted: Sequence[Snapshot]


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
    if (edits.declare or edits.themes.declare) and not steps.encoder:
        raise OptionError("The paper's method cannot declare aspects. Use the default method, or remove [declare].")
    main, *others = within_quotas(materials, previous.lang if previous else materials[0].lang, steps)

    # What earlier models pass on.
    starter = load_starter(main.lang)
    previous = adopting_starters(previous or starter, [each.lang for each in materials])
    adopted = [old for old in former if steps.encoder and old.version not in previous.info.adopted_models]
    heritage = reduce(adopt, adopted, Heritage.of(previous, starter, abandoned))
    info = heritage.previous.info
    others = [with_shared_categories(each, info, edits.declare, former) for each in others]

    # 1. Stars.
    languages = [Prepared.of(main, starter, steps)]
    languages += [Prepared.of(each, load_starter(each.lang), steps) for each in others]
    # 2. Aspects.
    taxonomy, taggings = _find_aspects(languages, heritage, options)
    # 3 and 4. The lexicon and the SVM.
    drafts = [_draft(each, tagging, info, options) for each, tagging in zip(languages, taggings, strict=True)]
    return Training(drafts, heritage, taxonomy, options, adopted)


def finish_training(training: Training) -> Snapshot:
    drafts, heritage, taxonomy, options, adopted = training
    languages, snapshots = [each.language for each in drafts], [each.snapshot for each in drafts]
    # 5. What labels teach the tagger, and then themes.
    if options.steps.encoder:
        snapshots = teach_tagger(snapshots, [each.labels and for_tagger(each.labels) for each in languages])
        corpora = [ReadCorpus(each.teaching, snapshot) for each, snapshot in zip(languages, snapshots, strict=True)]
        whole = [each.whole for each in languages]
        snapshots = discover_themes(corpora, taxonomy, options.edits.themes, heritage, whole)
    # 6. Precedents.
    snapshots = list(map(_with_precedents, snapshots, languages))
    model = as_one_model(snapshots, [each.has_own_sentiment for each in drafts])
    return apply_edits(reduce(adopting_themes, adopted, model), options.edits, standing=True)


def learn_polarity(
    material: Material, tones: Floats, knowledge: Sentiment, aspects: Sequence[Aspect], options: TrainOptions
) -> tuple[Sentiment, PolarityModel]:
    """Seeds and propagation for each aspect's lexicon, and then the SVM."""
    (corpus, counts, labels), steps = material, options.steps
    found = [aspect for aspect in aspects if not aspect.dormant]
    priors = adjective_priors(corpus.read(knowledge), tones, found) if steps.starter or steps.stars else {}
    sentiment = replace(knowledge, lexicon=build_lexicon(counts, found, corpus.lang, options.seeds, priors))
    return sentiment, fit_polarity(corpus, tones, for_svm(labels) if labels else None, sentiment, options)


def _find_aspects(
    languages: Sequence[Prepared], heritage: Heritage, options: TrainOptions
) -> tuple[TaxonomyParser, Sequence[Tagging]]:
    """The same ones in every language, with a tagger for each."""
    main, info, edits = languages[0], heritage.previous.info, options.edits
    if not options.steps.encoder:
        return TaxonomyParser(info.lang), [topics_as_aspects(main.teaching, options, heritage)]
    is_alone = sum(each.size > 0 for each in languages) == 1
    surveys = [
        Survey.of(each.teaching, each.knowledge, options, is_large=each.is_large, is_alone=is_alone)
        for each in languages
    ]
    taxonomy = TaxonomyParser.of(info, edits, {each.corpus.lang: each.own_names for each in surveys}, options.pipelines)
    labelled = {category for each in languages for category in categories_of(each.labels)}
    heritage = heritage if options.steps.starter else heritage._replace(general=[])
    return taxonomy, discover_aspects(surveys, taxonomy, edits, heritage, labelled)


def _draft(language: Prepared, tagging: Tagging, previous: ModelInfo, options: TrainOptions) -> Draft:
    """A small language keeps its starter's polarity."""
    sentiment, polarity = language.starter.sentiment, language.starter.polarity
    if language.is_large:
        material, tones = Material(language.teaching, language.counts, language.labels), language.tones
        sentiment, polarity = learn_polarity(material, tones, language.knowledge, tagging[1], options)
        if not np.isnan(tones).all():
            polarity = replace(polarity, support=_SUPPORT)
    snapshot = new_snapshot(language.teaching, tagging, sentiment, polarity, options)
    return Draft(language, as_successor(snapshot, previous, language, options), language.is_large)


def _with_precedents(snapshot: Snapshot, language: Prepared) -> Snapshot:
    if not language.labels:
        return snapshot
    precedents = learn_precedents(snapshot, language.teaching, language.tones, for_precedents(language.labels))
    return replace(snapshot, precedents=precedents)
