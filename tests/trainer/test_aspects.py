from functools import cache
from importlib import resources
from itertools import product
from pathlib import Path

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from models.analyzer import Analyzer
from models.catalog import Aspect, AspectEdits, Declaration
from models.review import Review
from models.sharing import aspect_points
from models.snapshot import Snapshot, load_starter
from tests.reviews import analyse, corpus_of, sample_model, sample_reviews, trained_on
from trainer.aspects.lineage import Heritage, KnownAspects
from trainer.aspects.taxonomy import TaxonomyParser
from trainer.edits import apply_edits
from trainer.errors import OptionError
from trainer.gate import aspect_fault
from trainer.material import Material
from trainer.options import METHODS, Seeds, TrainOptions
from trainer.polarity.examples import gold_examples
from trainer.preview import caught_by
from trainer.retraining import retrain


def ids(snapshot):
    return {aspect.name: aspect.id for aspect in snapshot.info.aspects}


def aspect_of(text, snapshot):
    (opinion,) = analyse(text, Analyzer(snapshot)).event.opinions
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
    mixed, sentence = sample_reviews() + telescope_reviews(), "The telescope mount is poor."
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


def test_ids_of_a_rolled_back_model_and_of_the_starter_are_never_given_to_another_aspect():
    starter = load_starter("en")
    abandoned = replace(starter, info=replace(starter.info, aspects=[Aspect(id="a90", name="lens")]))
    known = KnownAspects(Heritage.of(starter, starter, [abandoned]))
    given = [known.named(name).id for name in ("lens", "Battery", "tripod", "refunds")]
    assert given == ["a90", "a21", "a91", "g39"]


def test_successor_of_an_older_format_keeps_its_ids_and_gains_themes():
    stored = Snapshot.from_bytes((Path(__file__).parents[1] / "models" / "format-1.snapshot").read_bytes())
    model = trained_on(sample_reviews(), previous=stored)
    assert ids(stored).items() <= ids(model).items()
    assert aspect_of("Our waiter was rude.", model) == "service"
    assert model.info.themes


@pytest.mark.parametrize(
    ("text", "aspect", "overall"),
    [
        ("They still have not given me my money back.", "refunds", False),
        ("The gearbox slips in third.", "transmission", False),
        ("This app crashes all the time.", "reliability", False),
        ("I love this car.", None, True),
        ("Never again.", None, True),
    ],
)
def test_starter_tags_by_meaning_and_overall_is_a_verdict_on_the_whole(text, aspect, overall):
    (opinion,) = analyse(text).event.opinions
    assert (opinion.aspect and opinion.aspect.name, opinion.overall) == (aspect, overall)
    assert not opinion.aspect or 0.3 < opinion.aspect.score <= 1


def test_name_of_the_thing_under_review_becomes_no_aspect():
    said = ["I love {}.", "{} is the best.", "{} is terrible.", "I highly recommend {}.", "Avoid {}."]
    brand = [Review(id=f"b{number}", text=said[number % 5].format("Quorvex")) for number in range(60)]
    model = trained_on(sample_reviews() + brand)
    assert "quorvex" not in active(model)
    assert analyse("Quorvex is amazing.", Analyzer(model)).event.opinions[0].overall


_TAXONOMY = AspectEdits(
    strict=True,
    declare={
        "cancellation": ["cancel"],
        "kitchen": Declaration(description="How the food tastes", examples=["The soup was bland", "Delicious pasta"]),
        "people": Declaration(description="Whether the staff are friendly or rude", words=["front desk"]),
    },
)


@cache
def strict_model():
    return trained_on(sample_reviews(), edits=_TAXONOMY)


@pytest.mark.parametrize(
    ("text", "aspect"),
    [
        ("Our flight was cancelled.", "cancellation"),
        ("They keep cancelling my pizza.", "cancellation"),
        ("The steak was overcooked.", "kitchen"),
        ("Our waitress was unfriendly.", "people"),
        ("The front desk was dirty.", "people"),
        ("The parking is terrible.", None),
    ],
)
def test_strict_taxonomy_goes_by_words_then_by_meaning_and_allows_nothing_else(text, aspect):
    assert aspect_of(text, strict_model()) == aspect


def test_strictness_outlives_a_retrain_until_it_is_lifted():
    assert active(trained_on(sample_reviews(), previous=strict_model())) == set(_TAXONOMY.declare)
    assert "price" in active(trained_on(sample_reviews(), previous=strict_model(), edits=AspectEdits(strict=False)))


def test_declared_phrase_does_not_swallow_all_that_shares_a_word_with_it():
    model = trained_on(sample_reviews(), edits=AspectEdits(declare={"cold food": ["cold food"]}))
    assert [aspect_of(f"The food was {word}.", model) for word in ("cold", "delicious")] == ["cold food", "food"]


def test_declaration_of_mere_markup_costs_no_model():
    model = trained_on(sample_reviews(), edits=AspectEdits(declare={"nothing": ["<br>"]}))
    assert aspect_of("The soup was bland.", model) == "food"
    assert aspect_fault(model, [corpus_of(sample_reviews())], TaxonomyParser("en")) is None


def test_categories_of_whole_reviews_teach_the_tagger():
    drinks, verdicts = ["wine", "beer", "coffee", "cocktail", "lemonade"], ["lovely", "superb", "great", "excellent"]
    said = [(f"The {thing} was {verdict}.", "people") for thing, verdict in product(drinks, verdicts)]
    said += [(f"The {thing} was {verdict}.", "kitchen") for thing, verdict in product(["soup", "fish"], verdicts)]
    labels = [
        Review(id=f"l{number}", text=text, meta={"opinions": [{"category": category, "polarity": "positive"}]})
        for number, (text, category) in enumerate(said)
    ]
    taught = trained_on(sample_reviews(), edits=_TAXONOMY, labels=labels)
    assert aspect_of("The tea was wonderful.", strict_model()) != "people"
    assert [aspect_of(f"The {thing} was wonderful.", taught) for thing in ("tea", "steak")] == ["people", "kitchen"]
    assert aspect_of("They keep cancelling my pizza.", taught) == "cancellation"


def test_preview_shows_what_a_declaration_would_take_from_other_aspects():
    preview = caught_by(AspectEdits(declare={"pizza": ["pizza"]}), sample_model(), [corpus_of(sample_reviews())])
    assert preview.opinions == sum(preview.taken_from.values()) > 0
    assert next(iter(preview.taken_from)) == "food"
    assert any("pizza" in quote.lower() for quote in preview.quotes)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [(np.zeros_like, "gives an aspect to only 0"), (lambda points: points[::-1], "own words of only")],
)
def test_gate_rejects_a_tagger_that_tags_nothing_or_nonsense(spoil, reason):
    model, corpus = sample_model(), corpus_of(sample_reviews())
    spoilt = replace(model, by_meaning=replace(model.by_meaning, prototypes=spoil(model.by_meaning.prototypes)))
    assert reason in aspect_fault(replace(spoilt, themes=None), [corpus], TaxonomyParser("en"))
    assert aspect_fault(model, [corpus], TaxonomyParser("en")) is None


def test_retrain_is_rejected_for_a_fault_in_its_aspects(monkeypatch):
    monkeypatch.setattr("trainer.retraining.aspect_fault", lambda *_: "tags nothing")
    result = retrain([Material.of(corpus_of(sample_reviews()))], TrainOptions(version="en-2"), sample_model())
    assert (result.accepted, result.reason.startswith("en-2 tags nothing")) == (False, True)


def test_declaring_over_a_discovered_aspect_keeps_its_learned_points_in_every_later_training():
    model = sample_model()
    (place,) = (at for at, aspect in enumerate(model.info.aspects) if aspect.name == "food")
    aspects = [*model.info.aspects]
    aspects[place] = Aspect(id="a99", name="grub")  # as if discovered: no starter has its points
    model = replace(model, info=replace(model.info, aspects=aspects))
    learned, edits = aspect_points(model)["a99"], AspectEdits(declare={"grub": ["meal", "dish"]})
    for _ in range(3):
        model = trained_on(sample_reviews(), previous=model, edits=edits)
        assert aspect_points(model)["a99"][2:].tolist() == learned.tolist()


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


def test_paper_method_learns_from_nothing_but_the_corpus():
    model = trained_on(sample_reviews(), method=quick_paper_method(), seeds=Seeds(["good"], ["cold"]))

    assert (model.info.method, len(model.info.active)) == ("paper", 6)
    assert len(model.sentiment.valence.keys) == 0
    assert len(set(model.tagger.thresholds)) == 6
    judged = [analyse(f"The soup was {word}.", Analyzer(model)).event.opinions[0] for word in ("good", "cold")]
    assert [opinion.polarity for opinion in judged] == ["positive", "negative"]


@pytest.mark.parametrize("labelled", [False, True])
def test_paper_method_judges_given_targets_the_same_whatever_the_reader_finds(labelled):
    lines = (resources.files("trainer") / "probes" / "en.jsonl").read_bytes()
    probes = msgspec.json.Decoder(Review).decode_lines(lines)
    model = trained_on(
        sample_reviews(),
        labels=probes if labelled else None,
        method=quick_paper_method(),
        seeds=Seeds(["good"], ["cold"]),
    )
    read, unread = corpus_of(probes), corpus_of(probes)
    findings = read.findings
    unread.findings = findings._replace(tags=np.full_like(findings.tags, 0.5), realities=0 * findings.realities)

    def scores(snapshot, corpus):
        return gold_examples(corpus, snapshot.sentiment).scores(snapshot.polarity)

    assert len(set(scores(model, read).argmax(axis=1))) > 1
    assert np.array_equal(scores(model, read), scores(model, unread))
    assert not np.array_equal(scores(sample_model(), read), scores(sample_model(), unread))


def test_paper_method_refuses_declared_aspects():
    with pytest.raises(OptionError, match="cannot declare"):
        trained_on(sample_reviews(), method="paper", edits=AspectEdits(declare={"sweets": ["cake"]}))
