from functools import cache
from random import Random

import numpy as np
import pytest

from models.analyzer import Analyzer
from models.arrays import unit
from models.catalog import AspectEdits, ThemeDeclaration, ThemeEdits
from models.review import Review
from models.snapshot import Snapshot, load_starter
from tests.reviews import analyse, corpus_of, sample_model, sample_reviews, trained_on
from trainer.preview import caught_by
from trainer.themes.density import nearest_within, new_points
from trainer.themes.discovery import with_new_themes
from trainer.themes.phrases import phrases_in

_REFUNDS = [
    "The refund never arrived.",
    "Still no refund.",
    "I never got my refund.",
    "My refund has not been paid.",
    "They never sent the refund.",
]


def refund_reviews(count=18):
    return [Review(id=f"refund-{number}", text=_REFUNDS[number % len(_REFUNDS)]) for number in range(count)]


@cache
def refunds_model():
    return trained_on(sample_reviews() + refund_reviews(), previous=sample_model())


def opinion_of(text, model):
    (opinion,) = analyse(text, Analyzer(model)).event.opinions
    return opinion


def test_one_problem_in_many_wordings_is_one_theme_named_in_its_reviewers_words():
    opinions = [opinion_of(text, refunds_model()) for text in [*_REFUNDS, "We have not received the refund."]]
    ((theme, aspect),) = {(opinion.theme, opinion.aspect.name) for opinion in opinions}
    assert aspect == "refunds"
    assert any(theme.name in text.lower() for text in _REFUNDS)
    assert opinion_of("The refund arrived quickly.", refunds_model()).theme != theme
    assert opinion_of("Never again.", refunds_model()).theme is None


def test_no_name_holds_a_person_or_a_number():
    said = ["Zelda lost order 48213.", "Zelda was rude.", "Rude Zelda! Write to zelda@example.com"]
    model = trained_on(sample_reviews() + [Review(id=f"z{number}", text=said[number % 3]) for number in range(60)])
    assert model.info.themes
    assert not [theme.name for theme in model.info.themes if "zelda" in theme.name or "48213" in theme.name]


def test_theme_keeps_its_id_and_name_while_away_and_on_its_return():
    theme = opinion_of(_REFUNDS[0], refunds_model()).theme
    away = trained_on(sample_reviews(), previous=Snapshot.from_bytes(refunds_model().to_bytes()))
    back = trained_on(sample_reviews() + refund_reviews(), previous=away, seed=1)
    for model, dormant in [(away, True), (back, False)]:
        assert opinion_of(_REFUNDS[0], model).theme == theme
        assert [each.dormant for each in model.info.themes if each.id == theme.id] == [dormant]


def test_cluster_of_recent_complaints_gains_a_theme_once_and_without_a_training():
    recent = corpus_of(sample_reviews()[:100] + refund_reviews())
    model = with_new_themes(sample_model(), [recent])
    assert opinion_of(_REFUNDS[0], sample_model()).theme is None
    assert "refund" in opinion_of(_REFUNDS[0], model).theme.name
    assert model.info.themes[: len(sample_model().info.themes)] == sample_model().info.themes
    assert with_new_themes(model, [recent]) is None
    assert with_new_themes(load_starter("en"), [recent]) is None


def test_declared_theme_goes_by_its_words_or_its_examples_until_it_is_undeclared():
    declared = ThemeDeclaration(examples=["The toilets were dirty"], words=["cockroach"], aspect="cleanliness")
    edits = AspectEdits(declare={"cleanliness": ["hygiene"]}, themes=ThemeEdits(declare={"filth": declared}))
    model = trained_on(sample_reviews(), previous=trained_on(sample_reviews(), edits=edits))
    for text in ("The toilet was filthy.", "I found a cockroach in my soup."):
        opinion = opinion_of(text, model)
        assert (opinion.theme.name, opinion.aspect.name) == ("filth", "cleanliness")
    undone = trained_on(sample_reviews(), previous=model, edits=AspectEdits(themes=ThemeEdits(undeclare=["filth"])))
    assert opinion_of("I found a cockroach in my soup.", undone).theme is None


def test_preview_of_a_theme_works_on_the_starter():
    edits = AspectEdits(themes=ThemeEdits(declare={"no refund": ThemeDeclaration(examples=["I got no refund"])}))
    preview = caught_by(edits, load_starter("en"), [corpus_of(sample_reviews() + refund_reviews())])
    assert preview.opinions >= 15
    assert set(preview.quotes) & set(_REFUNDS)


def test_declared_theme_wins_over_a_discovered_one_that_says_the_same():
    edits = AspectEdits(themes=ThemeEdits(declare={"money kept": ThemeDeclaration(examples=_REFUNDS[:2])}))
    model = trained_on(sample_reviews() + refund_reviews(), previous=refunds_model(), edits=edits)
    assert opinion_of(_REFUNDS[0], model).theme.name == "money kept"


def test_answers_do_not_depend_on_the_batch():
    analyzer, reviews = Analyzer(refunds_model()), Random(0).sample(sample_reviews() + refund_reviews(), 40)
    assert analyzer.analyze(reviews) == [analyzer.analyze([review])[0] for review in reviews]


@pytest.mark.parametrize("seed", range(3))
def test_every_cluster_among_noise_is_found_but_none_of_one_reviewer(seed):
    dice = np.random.default_rng(seed)
    centres, sizes = unit(dice.normal(size=(6, 128))), [400, 60, 9, 9, 6, 30]
    vectors = unit(
        np.vstack([np.repeat(centres, sizes, axis=0), np.zeros((4_000, 128))]) + dice.normal(0, 0.025, (4_514, 128))
    )
    reviews = np.arange(len(vectors))
    reviews[484:514] = 484
    found = new_points(vectors, reviews, centres[:1], least_reviews=5, most=50)
    assert sorted(nearest_within(found, centres)) == [1, 2, 3, 4]


def test_changing_a_declared_themes_polarity_leaves_only_the_new_one_declared():
    model = sample_model()
    for polarity in ("negative", "positive"):
        declared = {"portion size": ThemeDeclaration(examples=["The size of the portions"], polarity=polarity)}
        model = trained_on(sample_reviews(), previous=model, edits=AspectEdits(themes=ThemeEdits(declare=declared)))
        assert [theme.polarity for theme in model.info.themes if theme.declaration] == [polarity]


def test_pleas_to_fix_something_make_no_theme():
    pleas = ["Please fix this!", "Fix it please.", "Please fix this problem.", "There is a problem with it."]
    reviews = [Review(id=f"plea-{number}", text=pleas[number % 4]) for number in range(40)]
    model = trained_on(sample_reviews() + reviews, previous=sample_model())
    opinions = [opinion for text in pleas for opinion in analyse(text, Analyzer(model)).event.opinions]
    assert opinions
    assert not any(opinion.theme for opinion in opinions)


def test_phrases_for_names_hang_together_and_keep_their_negation():
    def phrases(text):
        corpus = corpus_of([Review(id="1", text=text)])
        return set(corpus.texts(*phrases_in(corpus, corpus.parse.review_bounds[None]).T))

    assert {"extra charge", "extra charge for bags"} <= (found := phrases("We paid an extra charge for bags"))
    assert not found & {"an extra charge", "extra charge for", "We paid"}
    assert "app doesn't work" in (found := phrases("The app doesn't work"))
    assert not found & {"work", "n't work", "app"}
