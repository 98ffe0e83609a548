"""A deployment whose second language had models, ids and edits of its own."""

from functools import cache

from msgspec.structs import replace

from models.catalog import Aspect, AspectEdits, Theme, ThemeEdits
from models.labels import LabelledOpinion
from models.review import Review
from models.sharing import adopting_starters
from models.snapshot import load_starter
from tests.reviews import corpus_of, sample_model, sample_reviews
from trainer.adoption import adopt, with_shared_categories
from trainer.aspects.lineage import Heritage
from trainer.corpus import Corpus
from trainer.edits import apply_edits
from trainer.material import Material
from trainer.options import TrainOptions
from trainer.training import train


def russian_model(*more_aspects, themes=(), **edits):
    starter = load_starter("ru")
    aspects = [*starter.info.aspects, *more_aspects]
    info = replace(starter.info, version="ru-7", provisional=False, aspects=aspects, themes=list(themes))
    return apply_edits(replace(starter, info=info), AspectEdits(**edits))


def joined(previous, old):
    materials = [Material.of(corpus_of(sample_reviews())), Material.of(Corpus("ru", []))]
    return train(materials, TrainOptions(version="en-2"), previous=previous, former=[old])


@cache
def old_and_joined():
    old = russian_model(
        Aspect(id="a22", name="выпечка", words=["croissant"]),
        themes=[Theme(id="t1", name="stale loaf", examples=["The bread was stale"], aspect="a1", polarity="negative")],
        rename={"a13": "курьеры", "a1": "кухня"},
        hide=["a10", "a1"],
        merge={"a6": "a5"},
    )
    return old, joined(apply_edits(sample_model(), AspectEdits(rename={"a1": "kitchen"})), old)


def test_starters_ids_count_under_those_that_mean_the_same():
    adopted = adopting_starters(load_starter("en"), ["en", "ru"]).info.adopted
    assert list(adopted) == ["ru"]
    assert [adopted["ru"][id_] for id_ in ("a1", "a13", "a14", "a20")] == ["a1", "a12", "a13", "a21"]


def test_edits_are_carried_over_under_the_shared_ids_unless_they_contradict_the_main_ones():
    info = old_and_joined()[1].info
    aspects = {aspect.id: aspect for aspect in info.aspects}
    assert [aspects[id_].name for id_ in ("a1", "a12", "a13")] == ["kitchen", "курьеры", "support"]
    assert [id_ for id_, aspect in aspects.items() if aspect.hidden] == ["a9"]
    assert info.id_map == {"a6": "a5"}


def test_declarations_are_carried_over_under_new_ids():
    info = old_and_joined()[1].info
    (aspect,), (theme,) = info.declared, [each for each in info.themes if each.declaration]
    assert (aspect.name, aspect.words, aspect.dormant) == ("выпечка", ["croissant"], False)
    assert (theme.name, theme.aspect, theme.dormant) == ("stale loaf", "a1", False)
    assert (info.adopted["ru"]["a22"], info.adopted["ru"]["t1"]) == (aspect.id, theme.id)
    assert not {aspect.id, theme.id} & {each.id for each in (*sample_model().info.aspects, *sample_model().info.themes)}


def test_edit_that_is_undone_after_it_was_carried_over_stays_undone():
    old, model = old_and_joined()
    later = joined(apply_edits(model, AspectEdits(show=["a9"])), old).info
    assert not any(aspect.hidden for aspect in later.aspects)
    assert (later.adopted, later.adopted_models) == (model.info.adopted, ["ru-7"])


def test_theme_that_both_found_counts_under_the_shared_id_and_keeps_its_edit():
    shared = sample_model()
    themes = [replace(theme, id=f"t{500 + at}") for at, theme in enumerate(shared.info.themes)]
    old = replace(russian_model(themes=themes), themes=shared.themes)
    info = joined(shared, apply_edits(old, AspectEdits(themes=ThemeEdits(hide=["t501"])))).info
    assert [info.adopted["ru"][theme.id] for theme in themes] == [theme.id for theme in shared.info.themes]
    assert [theme.id for theme in info.themes if theme.hidden] == [shared.info.themes[1].id]


def test_old_labels_ids_are_translated_and_new_ones_are_not():
    (old, model), (review,) = old_and_joined(), corpus_of([Review(id="r", text="Fine.")]).reviews

    def categories(*given, has_shared_ids):
        opinions = [LabelledOpinion(category=each) for each in given]
        labels = Corpus("ru", [replace(review, opinions=opinions, has_shared_ids=has_shared_ids)])
        shared = with_shared_categories(Material.of(labels, labels), model.info, [], [old]).labels
        return [each.category for each in shared.reviews[0].opinions]

    assert categories("a13", "a999", "overall", None, has_shared_ids=False) == ["a12", None, "overall", None]
    assert categories("a13", "поддержка", "price", has_shared_ids=True) == ["a13", "a13", "price"]


def adopted_by_the_starter(old, abandoned=()):
    starter = load_starter("en")
    return adopt(Heritage.of(starter, starter, abandoned), old).previous


def test_words_of_an_old_starter_that_was_edited_are_not_carried_over_as_declarations():
    old = russian_model(rename={"a13": "курьеры"})
    aspects = [replace(each, words=[each.name]) for each in old.info.aspects]
    info = adopted_by_the_starter(replace(old, info=replace(old.info, provisional=True, aspects=aspects))).info
    assert [each.name for each in info.aspects if each.former_names or each.declaration] == ["курьеры"]


def test_merge_that_an_old_snapshot_has_only_in_its_id_map_is_carried_over():
    old = russian_model()
    *aspects, last = old.info.aspects
    info = replace(old.info, aspects=aspects, id_map={last.id: "a1"})
    info = adopted_by_the_starter(replace(old, info=info, by_meaning=None)).info
    assert info.id_map == {info.adopted["ru"][last.id]: "a1"}


def test_aspect_that_is_carried_over_again_after_a_rollback_gets_the_same_id():
    old = russian_model(Aspect(id="a900", name="кальян", hidden=True))
    first = adopted_by_the_starter(old)
    assert adopted_by_the_starter(old, abandoned=[first]).info.adopted == first.info.adopted


def test_aspect_that_a_tagger_of_words_discovered_is_carried_over_unless_it_is_dormant():
    old = russian_model(Aspect(id="a900", name="кальян"), Aspect(id="a901", name="караоке", dormant=True))
    info = adopted_by_the_starter(replace(old, by_meaning=None)).info
    names = {aspect.id: aspect.name for aspect in info.aspects}
    assert names[info.adopted["ru"]["a900"]] == "кальян"
    assert "a901" not in info.adopted["ru"]
