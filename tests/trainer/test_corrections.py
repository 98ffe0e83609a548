from functools import cache

import pytest
from msgspec.structs import replace

from models.analyzer import Analyzer
from models.correction import Correction
from models.labels import is_labelled
from models.review import InvalidReviewError, Review, Target, review_from_fields
from models.snapshot import Snapshot
from tests.reviews import analyse, corpus_of, sample_model, sample_reviews, trained_on
from trainer.corpus import is_held_out
from trainer.gate import compare_polarity
from trainer.labels import for_precedents, for_svm
from trainer.precedents import learn_precedents
from trainer.stars import star_tones

NOUNS = ["soup", "curry", "salsa", "pizza", "broth"]


def event_of(text, model=None, **fields):
    return analyse(text, Analyzer(model or sample_model()), **fields).event


def said(text, model=None):
    return [(each.polarity, each.aspect and each.aspect.name) for each in event_of(text, model).opinions]


def correction_of(text, opinion=0, **changes):
    event = event_of(text, id=text)
    return replace(Correction.of(event, event.opinions[opinion]), **changes)


def label_of(text, **changes):
    return review_from_fields(correction_of(text, **changes).to_label(text, "en"), fallback_id="")


@cache
def sample_corpus():
    return corpus_of(sample_reviews())


def taught(labels):
    corpus, labels = sample_corpus(), for_precedents(corpus_of(labels))
    return replace(
        sample_model(), precedents=learn_precedents(sample_model(), corpus, star_tones(corpus.stars), labels)
    )


def test_retrain_learns_each_kind_of_correction_and_changes_nothing_else():
    kinds = [
        ("The {} was sick.", {"polarity": "positive"}),
        ("The commute was awful, so we had {}.", {"polarity": "none"}),
        ("The jukebox was great with {}.", {"aspect": "a21"}),
    ]
    labels = [label_of(text.format(noun), **changes) for text, changes in kinds for noun in NOUNS[:3]]
    labels[0] = next(each for n in range(99) if is_held_out((each := replace(labels[0], id=f"r@{n}")).id))
    model = Snapshot.from_bytes(trained_on(sample_reviews(), labels=labels).to_bytes())

    for noun in ("soup", "lasagna"):
        texts = [text.format(noun) for text, _ in kinds]
        after = [[("positive", "food")], [], [("positive", "battery")]]
        assert [said(text, model) for text in texts] == after
        assert all(said(text) != answer for text, answer in zip(texts, after, strict=True))
    assert event_of("The rice was sick.", model, targets=[{"start": 4, "end": 8}]).targets[0].polarity == "positive"
    assert Analyzer(model).analyze(sample_reviews()) == Analyzer(sample_model()).analyze(sample_reviews())
    assert model.info.labels == len(labels)
    assert compare_polarity(model, sample_model(), sample_corpus(), corpus_of(labels)).accepted


def test_sarcasm_is_learned_for_its_own_quotes_alone():
    texts = ["Just great.", *(f"Oh, the cold {noun} was just great, thanks." for noun in NOUNS[:3])]
    model = taught([label_of(text, opinion=-1, polarity="negative") for text in texts])

    assert {said(text, model)[-1][0] for text in texts} == {"negative"}
    assert {polarity for polarity, _ in said("The soup was great. Just great.", model)} == {"positive"}


def test_copies_of_one_sentence_are_one_correction():
    label = label_of("The soup was sick, we said.", polarity="positive")
    model = taught([replace(label, id=f"r@{n}") for n in range(9)])
    assert [said(text, model)[0][0] for text in (label.text, "Our soup is sick.")] == ["positive", "negative"]


def test_precedent_does_not_reach_a_negation_and_an_answer_does_not_depend_on_its_batch():
    model = taught([label_of(f"The {noun} was fiery.", polarity="neutral") for noun in NOUNS])
    texts = ["", "The rice was fiery.", "The rice was not fiery.", "We came on Monday."]
    batch = Analyzer(model).analyze([Review(id="r", text=text) for text in texts])

    assert [each.event for each in batch] == [event_of(text, model) for text in texts]
    assert (said(texts[1], model)[0][0], said(texts[2], model)) == ("neutral", said(texts[2]))


def test_category_of_a_labelled_opinion_teaches_the_aspect_of_that_name(caplog):
    def labelled(noun, category):
        opinions = [{"target": [4, 11], "cue": None, "polarity": "positive", "category": category}]
        return Review(id=noun, text=f"The jukebox was great with {noun}.", meta={"opinions": opinions})

    model = taught([*(labelled(noun, "LOCATION#GENERAL") for noun in NOUNS), labelled("rice", "jazz")])
    assert said("Their jukebox is broken.", model) == [("negative", "location")]
    assert "'jazz' teach no aspect" in caplog.text


@pytest.mark.parametrize(("id_", "count", "taught_to_svm"), [("r{}", 199, 0), ("r{}", 200, 200), ("r@{}", 200, 0)])
def test_many_labelled_opinions_teach_the_svm_unless_they_are_corrections(id_, count, taught_to_svm):
    label = label_of("Fine soup.", polarity="neutral")
    assert for_svm(corpus_of([replace(label, id=id_.format(n)) for n in range(count)])).label_count == taught_to_svm


def test_correction_that_holds_only_its_sentence_is_placed_and_learned():
    text, sentence = "We came late. The soup here was sick.", "The soup here was sick."
    label = Review(id="a@b@18", text=sentence, targets=[Target(4, 8, polarity="positive")])
    correction = Correction.from_label(label).placed_in(text)

    assert (correction.review, correction.target) == ("a@b", (18, 22))
    assert correction.covered(event_of(text).opinions[-1:])
    assert said(text, taught([label]))[-1][0] == "positive"


def test_correction_follows_its_sentence_through_edits_and_covers_no_other_opinion():
    text = "The soup was cheap but bland."
    correction = correction_of(text, polarity="negative")
    assert Correction.from_label(label_of(text, polarity="negative")) == correction
    assert correction.id != correction_of(text, opinion=1).id

    moved = f"Great view. {text}"
    assert correction.placed_in(moved).covered(event_of(moved).opinions) == [1]
    assert correction.placed_in("The wine was cheap but bland.") is None


@pytest.mark.parametrize(
    ("opinions", "cause"), [([{"cue": [0, 9]}], "0-9 is not a span"), ([{"polarity": "good"}], "cannot be read")]
)
def test_unreadable_opinions_spoil_a_label_but_not_a_review(opinions, cause):
    with pytest.raises(InvalidReviewError, match=cause):
        is_labelled(Review(id="r", text="Good.", meta={"opinions": opinions}))
    assert event_of("Good.", meta={"opinions": opinions}).meta == {"opinions": opinions}
