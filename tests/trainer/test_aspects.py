from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace
from trainer.aspects.memory import MOST_CARRIED, carried
from trainer.aspects.naming import Usage, adopt_known_names

from models.analyzer import Analyzer
from models.catalog import Aspect, AspectEdits
from models.review import Review
from models.snapshot import load_starter
from tests.reviews import analyse, sample_model, sample_reviews, trained_on
from trainer.aspects.lineage import Heritage, Lineage, Resemblance, trace_lineage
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


def active(snapshot):
    return {aspect.name for aspect in snapshot.info.active}


def test_first_model_keeps_all_the_starters_ids_but_tags_only_what_its_reviews_speak_of():
    assert ids(load_starter("en")).items() <= ids(sample_model()).items()
    assert {"service", "battery"} & active(sample_model()) == {"service"}
    assert aspect_of("The battery is terrible.", sample_model()) != "battery"


def test_new_subject_gets_a_new_id_and_keeps_it_while_away_and_on_its_return():
    mixed, sentence = sample_reviews() + telescope_reviews(), "The telescope is superb."
    first = trained_on(mixed, previous=sample_model())
    name = aspect_of(sentence, first)
    assert ids(sample_model()).items() <= ids(first).items()
    assert ids(first)[name] in first.info.changes.added

    first = apply_edits(first, AspectEdits(rename={name: "optics"}))
    away = trained_on(sample_reviews(), previous=first)
    back = trained_on(mixed, previous=away, seed=1)

    assert ("optics" in active(away), "optics" in active(back)) == (False, True)
    for model in (away, back):  # a re-score while it is away loses no mention
        assert (aspect_of(sentence, model), ids(model)["optics"]) == ("optics", ids(first)["optics"])


def test_cluster_under_a_new_name_takes_the_id_that_a_rolled_back_model_gave_its_subject():
    starter, lens = load_starter("en"), Aspect(id="a90", name="lens")
    abandoned = replace(starter, info=replace(starter.info, aspects=[lens]))
    proposals = [Aspect(id="", name=name) for name in ("telescope", "Battery", "tripod")]
    lineage = trace_lineage(
        proposals,
        Heritage.of(starter, starter, [abandoned], []),
        Resemblance(np.zeros((3, 0)), []),
        Resemblance(np.array([[0.8], [0.1], [0.4]]), ["a90"]),
    )
    assert lineage.owners == ["a90", ids(starter)["battery"], "a91"]
    assert [aspect.name for aspect in lineage.tagged] == ["battery", "lens", "tripod"]


def test_clusters_carried_over_are_limited_and_shared_out_among_aspects():
    owners = ["a1"] * 100 + ["a2", None, "a3"]
    kept = carried(Resemblance(np.zeros((1, len(owners))), owners), Lineage([], ["a4"]))
    assert (len(kept), kept[-2:]) == (MOST_CARRIED, [100, 102])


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
        hide=["telescope", "price"],  # there is no such aspect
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

    undone = apply_edits(successor, AspectEdits(unmerge=["wait"], show=["price"]))
    assert [aspect_of(f"The {name} was terrible.", undone) for name in ("wait", "price")] == ["wait", "price"]


def test_undeclared_aspect_goes_unless_it_is_discovered():
    declarations = AspectEdits(declare={"sweets": ["dessert", "cake", "tiramisu"], "service": ["valet"]})
    declared = trained_on(sample_reviews(), previous=sample_model(), edits=declarations)
    model = trained_on(sample_reviews(), previous=declared, edits=AspectEdits(undeclare=["sweets", "service"]))

    assert (model.info.declared, "sweets" in active(model)) == ([], False)
    assert ids(declared).items() <= ids(model).items()
    assert "service" in active(model)
    assert aspect_of("The cake was lovely.", model) == "food"


def quick_paper_method():
    return replace(METHODS["paper"], topics=6, sweeps=200)


def test_paper_method_uses_nothing_but_the_corpus():
    model = trained_on(sample_reviews(), method=quick_paper_method(), seeds=Seeds(["good"], ["cold"]))

    assert (model.info.method, len(model.info.active)) == ("paper", 6)
    assert len(model.sentiment.valence.keys) == len(model.sentiment.words.keys) == 0
    assert len(set(model.tagger.thresholds)) == 6
    judged = [analyse(f"It is a {word} car.", Analyzer([model])).event.opinions[0] for word in ("good", "cold")]
    assert [opinion.polarity for opinion in judged] == ["positive", "negative"]


def test_paper_method_refuses_declared_aspects():
    with pytest.raises(OptionError, match="cannot declare"):
        trained_on(sample_reviews(), method="paper", edits=AspectEdits(declare={"sweets": ["cake"]}))
