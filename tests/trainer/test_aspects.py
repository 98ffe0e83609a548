from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

from models.analyzer import Analyzer
from models.catalog import Aspect, AspectEdits
from models.review import Review
from models.snapshot import load_starter
from tests.reviews import analyse, sample_model, sample_reviews, trained_on
from trainer.aspects.naming import Usage, adopt_known_names
from trainer.edits import apply_edits
from trainer.errors import OptionError
from trainer.options import METHODS, Seeds


def ids(snapshot):
    return {aspect.name: aspect.id for aspect in snapshot.info.aspects}


def aspect_of(text, snapshot):
    (opinion,) = analyse(text, Analyzer([snapshot])).event.opinions
    return opinion.aspect and opinion.aspect.name


def telescope_reviews():
    verdicts = ["superb", "blurry", "sharp", "poor", "excellent", "cheap"]
    subjects = ["telescope", "telescope eyepiece", "telescope mount", "telescope lens"]
    sights = ["Saturn", "the moon", "a nebula", "Jupiter", "distant galaxies"]
    return [
        Review(id=f"sky-{number}", text=f"The {subject} is {verdict} for observing {sight}.")
        for number, (subject, verdict, sight) in enumerate(product(subjects, verdicts, sights))
    ]


def test_first_model_keeps_the_starters_ids_and_maps_the_rest():
    starter, info = ids(load_starter("en")), sample_model().info
    assert ids(sample_model())["service"] == starter["service"]
    assert starter["battery"] in info.changes.retired
    assert {*info.changes.kept, *info.id_map} == set(starter.values())


def test_new_subject_gets_a_new_id_while_the_old_ones_stay():
    successor = trained_on(sample_reviews() + telescope_reviews(), previous=sample_model())

    assert all(ids(successor)[name] == ids(sample_model())[name] for name in ("food", "service", "price"))
    assert ids(successor)[aspect_of("The telescope is superb.", successor)] in successor.info.changes.added
    assert not set(successor.info.changes.added) & {*ids(sample_model()).values(), *sample_model().info.id_map}


@pytest.mark.parametrize(("word", "name"), [("pizza", "food"), ("lens", "lens")])
def test_cluster_takes_the_starters_name_only_if_it_uses_its_words(word, name):
    starter = load_starter("en")
    food = [aspect.name for aspect in starter.info.aspects].index("food")
    nearness = np.float32(starter.tagger.aspect_of_cluster[None, :-1] == food)
    (adopted,) = adopt_known_names([Aspect(id="", name=word)], starter, nearness, Usage([word], np.ones((1, 1))))
    assert adopted.name == name


def test_declarations_and_edits_outlive_a_retrain_without_their_file():
    edits = AspectEdits(
        declare={"sweets": ["dessert", "cake", "tiramisu"]},
        rename={"food": "kitchen"},
        merge={"wait": "service"},
        hide=["battery", "price"],  # the sample has no battery
    )
    edited = trained_on(sample_reviews(), previous=sample_model(), edits=edits)
    successor = trained_on(sample_reviews(), previous=edited, seed=1)

    for model in (edited, successor):
        assert aspect_of("The cake was lovely.", model) == "sweets"
        assert aspect_of("The chicken was lovely.", model) == "kitchen"
        assert aspect_of("The wait was terrible.", model) == "service"
        assert aspect_of("The price was terrible.", model) is None
        assert ids(model)["kitchen"] == ids(sample_model())["food"]
        assert model.info.id_map[ids(sample_model())["wait"]] == ids(model)["service"]


def test_undeclared_aspect_goes_unless_it_is_discovered():
    declarations = AspectEdits(declare={"sweets": ["dessert", "cake", "tiramisu"], "service": ["valet"]})
    declared = trained_on(sample_reviews(), previous=sample_model(), edits=declarations)
    model = trained_on(sample_reviews(), previous=declared, edits=AspectEdits(undeclare=["sweets", "service"]))

    assert (model.info.declared, "sweets" in ids(model)) == ([], False)
    assert ids(declared)["sweets"] in model.info.id_map
    assert ids(model)["service"] == ids(declared)["service"]
    assert aspect_of("The cake was lovely.", model) == "food"


def test_applying_edits_twice_changes_nothing_more():
    edits = AspectEdits(rename={"food": "kitchen"}, merge={"wait": "service"}, hide=["price"])
    once = apply_edits(sample_model(), edits)
    assert apply_edits(once, edits).to_bytes() == once.to_bytes()


@pytest.mark.parametrize(
    ("edits", "cause"),
    [(AspectEdits(hide=["fod"]), "no aspect 'fod'.*food"), (AspectEdits(rename={"food": "price"}), "Merge")],
)
def test_edit_that_does_not_fit_names_the_cause(edits, cause):
    with pytest.raises(OptionError, match=cause):
        apply_edits(sample_model(), edits)


def quick_paper_method():
    return replace(METHODS["paper"], topics=6, sweeps=200)


def test_paper_method_uses_nothing_but_the_corpus():
    model = trained_on(sample_reviews(), method=quick_paper_method(), seeds=Seeds(["good"], ["cold"]))

    assert (model.info.method, len(model.info.aspects)) == ("paper", 6)
    assert len(model.sentiment.valence.keys) == len(model.sentiment.words.keys) == 0
    assert len(set(model.tagger.thresholds)) == 6
    judged = [analyse(f"It is a {word} car.", Analyzer([model])).event.opinions[0] for word in ("good", "cold")]
    assert [opinion.polarity for opinion in judged] == ["positive", "negative"]


def test_paper_method_refuses_declared_aspects():
    with pytest.raises(OptionError, match="cannot declare"):
        trained_on(sample_reviews(), method="paper", edits=AspectEdits(declare={"sweets": ["cake"]}))
