"""One model for all languages: aspects and themes are points that they share, and each has its own words."""

from collections.abc import Iterable, Mapping

import numpy as np
from msgspec.structs import replace

from models.arrays import Floats, bounds_of
from models.keys import KeyTable
from models.snapshot import LanguagePart, Snapshot, load_starter

_SAME_ASPECT = 0.8  # the mean similarity of each one's points to the nearest of the other's


def in_language(model: Snapshot, lang: str) -> Snapshot:
    """The model as a snapshot of that one language, with the same version, aspects and themes."""
    if lang == model.lang:
        return model
    if not model.by_meaning:
        model = _tagging_as_its_starter(model)
    tagger, themes, part = model.by_meaning, model.themes, model.parts.get(lang)
    assert tagger
    if part and part.sentiment and part.polarity:
        sentiment, polarity = part.sentiment, part.polarity
    else:
        starter = load_starter(lang)
        sentiment, polarity, part = starter.sentiment, starter.polarity, part or _unlearned_part(model, starter)
    by_word = part.taught_words or KeyTable.empty(len(tagger.thresholds) + 2)
    return Snapshot(
        info=replace(model.info, lang=lang),
        by_meaning=replace(
            tagger,
            own_names=part.own_names,
            topic_words=part.topic_words,
            topic_lifts=part.topic_lifts,
            words=part.aspect_words,
            taught=tagger.taught and replace(tagger.taught, by_word=by_word),
        ),
        themes=themes and replace(themes, words=(part.theme_words or themes.words).widened(len(themes.declared))),
        sentiment=sentiment,
        polarity=polarity,
        precedents=part.precedents,
        hidden_gives_way=False,
    )


def part_of(snapshot: Snapshot, *, has_own_sentiment: bool) -> LanguagePart:
    """What `in_language` needs to give this snapshot back."""
    tagger = snapshot.by_meaning
    assert tagger
    return LanguagePart(
        sentiment=snapshot.sentiment if has_own_sentiment else None,
        polarity=snapshot.polarity if has_own_sentiment else None,
        precedents=snapshot.precedents,
        own_names=tagger.own_names,
        topic_words=tagger.topic_words,
        topic_lifts=tagger.topic_lifts,
        aspect_words=tagger.words,
        theme_words=snapshot.themes.words if snapshot.themes else None,
        taught_words=tagger.taught.by_word if tagger.taught else None,
    )


def adopting_starters(model: Snapshot, languages: Iterable[str]) -> Snapshot:
    """With `info.adopted` filled in, for the ids of these languages' starters, wherever no training has done so."""
    if not (others := [lang for lang in languages if lang != model.lang and lang not in model.info.adopted]):
        return model
    shared = aspect_points(load_starter(model.lang))
    adopted = {lang: counterparts(aspect_points(load_starter(lang)), shared) for lang in others}
    return replace(model, info=replace(model.info, adopted=model.info.adopted | adopted))


def aspect_points(snapshot: Snapshot) -> dict[str, Floats]:
    """By id, in the tagger's order."""
    if not (tagger := snapshot.by_meaning):
        return {}
    return {
        aspect.id: tagger.prototypes[tagger.aspect_of_prototype == place].astype(np.float32)
        for place, aspect in enumerate(snapshot.tagged_aspects)
    }


def counterparts(
    these: Mapping[str, Floats], those: Mapping[str, Floats], least: float = _SAME_ASPECT
) -> dict[str, str]:
    """For each of `these` sets of points, the one of `those` that means the same, if one does."""
    if not those:
        return {}
    ids, points = list(those), np.vstack(list(those.values()))
    bounds = bounds_of(list(map(len, those.values())))

    def fit(similarities: Floats) -> np.ndarray:
        theirs = np.add.reduceat(similarities.max(axis=0), bounds[:-1]) / np.diff(bounds)
        return np.asarray((np.maximum.reduceat(similarities, bounds[:-1], axis=1).mean(axis=0) + theirs) / 2)

    fits = {id_: fit(own @ points.T) for id_, own in these.items()}
    return {id_: ids[own.argmax()] for id_, own in fits.items() if own.max() >= least}


def _unlearned_part(model: Snapshot, starter: Snapshot) -> LanguagePart:
    """Declared words count as they are spelt. A starter's topics bear only on another starter's aspects."""
    tagger, own = model.by_meaning, starter.by_meaning
    assert tagger
    assert own
    topic_words, lifts = KeyTable.empty(0), tagger.topic_lifts[:0]
    if model.provisional:
        shared, known = aspect_points(model), aspect_points(starter)
        same, places = counterparts(shared, known), {id_: place for place, id_ in enumerate(known)}
        columns = [places[same[id_]] if id_ in same else -1 for id_ in shared]
        topic_words = own.topic_words
        lifts = np.pad(own.topic_lifts, [(0, 0), (0, 1)], constant_values=1).take(columns, axis=1)
    return LanguagePart(
        own_names=tagger.own_names[:0], topic_words=topic_words, topic_lifts=lifts, aspect_words=tagger.words
    )


def _tagging_as_its_starter(model: Snapshot) -> Snapshot:
    """A tagger of words knows one language. Its model descends from the starter, whose ids so mean the same in it."""
    starter, edited = load_starter(model.lang), {aspect.id: aspect for aspect in model.info.aspects}
    general = [edited.pop(aspect.id, aspect) for aspect in starter.info.aspects]
    return replace(starter, info=replace(model.info, aspects=[*general, *edited.values()]))
