"""Puts what was learned into a snapshot of each language, describes it, and joins the languages into one."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from models.catalog import Aspect, AspectChanges, ModelInfo
from models.meaning_tagger import MeaningTagger
from models.sentiment.polarity import PolarityModel
from models.sentiment.reading import Sentiment
from models.sharing import part_of
from models.snapshot import Snapshot
from models.word_tagger import WordTagger
from trainer.aspects.declared import is_strict
from trainer.aspects.register import with_aspects
from trainer.corpus import Corpus
from trainer.labels import count_labels
from trainer.options import TrainOptions
from trainer.prepared import Prepared

Tagging = tuple[MeaningTagger | WordTagger, list[Aspect]]


def new_snapshot(
    corpus: Corpus, tagging: Tagging, sentiment: Sentiment, polarity: PolarityModel, options: TrainOptions
) -> Snapshot:
    tagger, aspects = tagging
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


def as_successor(snapshot: Snapshot, previous: ModelInfo, language: Prepared, options: TrainOptions) -> Snapshot:
    """Its description gains what taught it, what changed, and what `previous` passes on."""
    aspects = snapshot.info.aspects
    known = {aspect.id for aspect in previous.aspects if not aspect.dormant}
    found = [aspect for aspect in aspects if not aspect.dormant]
    trusted = int(np.sum(language.stars > 0))
    weighed = int(np.sum(language.teaching.stars > 0)) if options.steps.stars and language.is_large else 0
    info = replace(
        snapshot.info,
        previous=previous.version,
        labels=count_labels(language.labels),
        ratings=trusted,
        ratings_set_aside=weighed - trusted,
        strict=is_strict(previous, options.edits, aspects),
        themes=[replace(theme, dormant=True) for theme in previous.themes],  # until they are found again
        changes=AspectChanges(
            kept=[aspect.id for aspect in found if aspect.id in known and not aspect.merged_into],
            added=[aspect.id for aspect in found if aspect.id not in known],
        ),
        id_map=previous.id_map,
        adopted=previous.adopted,
        adopted_models=previous.adopted_models,
    )
    return replace(snapshot, info=with_aspects(info, aspects))


def as_one_model(snapshots: Sequence[Snapshot], have_own_sentiment: Sequence[bool]) -> Snapshot:
    """The main language comes first. An aspect shows the nouns of the first language that has any for it."""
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
