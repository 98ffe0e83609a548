import re
from importlib import resources

import msgspec
import pytest
from msgspec.structs import replace

from models.analyzer import Analyzer
from models.review import Review, Target
from models.snapshot import load_starter
from tests.reviews import analyse, corpus_of, sample_model, sample_reviews, trained_on, upside_down
from trainer.corpus import CorpusTooSmallError, is_held_out
from trainer.gate import compare_polarity
from trainer.polarity.examples import gold_examples


def probe_accuracy(snapshot):
    lines = (resources.files("trainer") / "probes" / "en.jsonl").read_bytes()
    gold = gold_examples(corpus_of(msgspec.json.Decoder(Review).decode_lines(lines)), snapshot.sentiment)
    return (gold.scores(snapshot.polarity).argmax(axis=1) == gold.polarities).mean()


def test_sample_yields_the_aspects_that_a_person_would_name():
    aspects = {aspect.name: aspect for aspect in sample_model().info.aspects}
    assert {"food", "service", "price"} <= aspects.keys()
    assert {"staff", "server"} <= set(aspects["service"].nouns)
    assert not sample_model().provisional


def test_lexicon_ranks_adjectives_within_an_aspect():
    food = next(aspect.id for aspect in sample_model().info.aspects if aspect.name == "food")
    scores = sample_model().sentiment.lexicon.adjectives[food]
    assert scores["fresh"] > 0.5 > scores["cold"]


def test_same_reviews_and_seed_give_the_same_file_in_any_order():
    assert trained_on(sample_reviews()[::-1]).to_bytes() == sample_model().to_bytes()


@pytest.mark.parametrize("rating", [None, 5])
def test_corpus_without_telling_stars_does_not_make_answers_worse(rating):
    model = trained_on([replace(review, rating=rating) for review in sample_reviews()])
    assert probe_accuracy(model) >= probe_accuracy(load_starter("en")) - 0.03


def test_too_few_reviews_are_refused_with_both_numbers():
    with pytest.raises(CorpusTooSmallError, match=r"100 reviews.* 20"):
        trained_on(sample_reviews()[:20])


def test_labels_teach_a_word_that_the_corpus_never_used():
    nouns = ["soup", "room", "wine", "menu", "fish", "view", "rice", "cake", "beer", "door"]
    labels = [
        Review(id=f"{noun}{n}", text=f"The {noun} was sick.", targets=[Target(4, 8, polarity="positive")])
        for noun in nouns
        for n in range(4)
    ]
    model = trained_on(sample_reviews(), labels=labels)

    def verdict(snapshot):
        return analyse("The bread was sick.", Analyzer(snapshot), targets=[{"start": 4, "end": 9}]).event.targets[0]

    assert (verdict(sample_model()).polarity, verdict(model).polarity) == ("negative", "positive")


def test_label_on_blank_text_does_not_stop_training():
    blank = Review(id="blank", text="  ", targets=[Target(0, 2, polarity="positive")])
    assert probe_accuracy(trained_on(sample_reviews(), labels=[blank])) >= probe_accuracy(sample_model()) - 0.03


def copies(reviews, times):
    return [replace(review, id=f"{review.id}-{n}") for n in range(times) for review in reviews]


def labelled():
    return [
        Review(id=f"{word}{n}", text=f"The soup was {word}.", targets=[Target(4, 8, polarity=polarity)])
        for word, polarity in [("great", "positive"), ("awful", "negative")]
        for n in range(400)
    ]


@pytest.mark.parametrize(
    ("times", "labels", "basis"), [(1, None, "probes"), (5, None, "held-out ratings"), (5, labelled, "held-out labels")]
)
def test_gate_rejects_a_broken_candidate_and_accepts_an_equal_one(times, labels, basis):
    corpus, labels = corpus_of(copies(sample_reviews(), times)), labels and corpus_of(labels())
    broken = compare_polarity(upside_down(sample_model()), sample_model(), corpus, labels)

    assert not broken.accepted
    assert basis in broken.reason
    assert compare_polarity(sample_model(), sample_model(), corpus, labels).accepted


def silent(snapshot):
    """It is never sure enough of an opinion to report it."""
    return replace(snapshot, polarity=replace(snapshot.polarity, sharpness=0.0))


def test_finding_no_opinion_is_not_a_right_answer_about_an_unhappy_review():
    texts = [("It arrived in pieces.", 1)] * 900 + [("It arrived early.", 5)] * 250
    corpus = corpus_of([Review(id=str(n), text=text, rating=stars) for n, (text, stars) in enumerate(texts)])
    verdict = compare_polarity(silent(sample_model()), sample_model(), corpus, None)

    assert not verdict.accepted
    assert re.search(r"right on 0 of \d+ held-out ratings", verdict.reason)


def test_probes_reject_a_candidate_that_wrong_labels_would_let_in():
    wrong = [
        replace(each, targets=[Target(4, 8, polarity="negative" if "great" in each.text else "positive")])
        for each in labelled()
    ]
    verdict = compare_polarity(
        upside_down(sample_model()), sample_model(), corpus_of(sample_reviews()), corpus_of(wrong)
    )

    assert not verdict.accepted
    assert "probes" in verdict.reason


def test_held_out_reviews_teach_nothing_about_words():
    changed = [replace(r, rating=6 - r.rating) if is_held_out(r.id) else r for r in sample_reviews()]
    assert changed != sample_reviews()
    assert trained_on(changed).sentiment.valence.values.tobytes() == sample_model().sentiment.valence.values.tobytes()
