from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace

from models.analyzer import Analyzer
from models.catalog import AspectEdits
from models.snapshot import Snapshot, load_starter
from tests.reviews import analyse, sample_model, sample_reviews
from trainer.aspects.register import recalling
from trainer.edits import apply_edits
from trainer.errors import OptionError


def events(snapshot):
    return [analysis.event for analysis in Analyzer(snapshot).analyze(sample_reviews()[:30])]


def opinions(snapshot):
    return [opinion for event in events(snapshot) for opinion in event.opinions]


def names(snapshot):
    return {aspect.id: aspect.name for aspect in snapshot.info.aspects}


@pytest.mark.parametrize("seed", range(5))
def test_no_sequence_of_edits_loses_a_mention_or_doubles_a_name_and_all_can_be_undone(seed):
    dice, model = Random(seed), sample_model()
    ids = [aspect.id for aspect in model.info.active[:6]] + [model.info.aspects[-1].id]
    for _ in range(25):
        one, other = dice.choices(ids, k=2)
        name = dice.choice(["x", "X ", "y", "BATTERY", names(model)[other].upper()])
        edit = dice.choice([{"rename": {one: name}}, {"merge": {one: other}}, {"unmerge": [one]}, {"hide": [one]}])
        with suppress(OptionError):
            model = apply_edits(model, AspectEdits(**edit))
        assert len({name.lower() for name in names(model).values()}) == len(sample_model().info.aspects)

    hidden = {aspect.id for aspect in model.info.aspects if aspect.hidden}
    for edited, plain in zip(opinions(model), opinions(sample_model()), strict=True):
        shown, found = (each.aspect and each.aspect.id for each in (edited, plain))
        assert (edited.found_as or shown) == found
        assert shown == (None if model.info.heir(found) in hidden else model.info.heir(found))

    model = apply_edits(model, AspectEdits(unmerge=ids, show=ids, rename={id_: f"for now {id_}" for id_ in ids}))
    first_names = {aspect.id: aspect.former_names[0] for aspect in model.info.aspects if aspect.former_names}
    model = apply_edits(model, AspectEdits(rename=first_names))
    assert (model.info.aspects, model.info.id_map) == (sample_model().info.aspects, {})
    assert events(model) == events(sample_model())


def test_sentences_name_a_merged_aspect_once_and_a_hidden_one_never():
    edits = AspectEdits(merge={"food": "battery", "service": "battery"}, hide=["price"])  # battery is dormant
    text = "The pasta was delicious, but our waiter was rude. The price was terrible."
    sentences = analyse(text, Analyzer(apply_edits(sample_model(), edits))).event.sentences
    assert [[aspect.name for aspect in sentence.aspects] for sentence in sentences] == [["battery"], []]


def test_applying_edits_twice_changes_nothing_more():
    edits = AspectEdits(rename={"food": "kitchen", "wait": "queue"}, merge={"wait": "service"}, hide=["price"])
    once = apply_edits(sample_model(), edits)
    assert apply_edits(once, edits).to_bytes() == once.to_bytes()


def test_dormant_aspect_gives_its_name_up_until_it_is_free_again():
    taken = apply_edits(sample_model(), AspectEdits(rename={"food": "Battery"}))
    assert {"Battery", "battery (a21)"} <= set(names(taken).values())
    assert names(apply_edits(taken, AspectEdits(rename={"Battery": "food"}))) == names(sample_model())


def test_merge_in_a_file_of_format_2_is_listed_and_can_be_undone():
    stored = Snapshot.from_bytes((Path(__file__).parents[1] / "models" / "format-2-edited.snapshot").read_bytes())
    stored = replace(stored, info=recalling(stored.info, [load_starter("en").info]))
    aspects = {aspect.name: aspect for aspect in stored.info.aspects}
    assert (aspects["wait"].merged_into, aspects["service"].former_names) == ("a5", [])
    assert apply_edits(stored, AspectEdits(unmerge=["wait"])).info.heir("a6") == "a6"


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        (AspectEdits(hide=["fod"]), "no aspect 'fod'.*food"),
        (AspectEdits(rename={"food": " PRICE"}), "already an aspect named 'price'. Merge"),
        (AspectEdits(rename={"food": "Overall"}), "no aspect. Choose another"),
    ],
)
def test_edit_that_does_not_fit_names_the_cause(edits, cause):
    with pytest.raises(OptionError, match=cause):
        apply_edits(sample_model(), edits)
