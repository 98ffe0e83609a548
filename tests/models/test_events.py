import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.review import MAX_TEXT_LENGTH, Review
from tests.models.hard_reviews import HARD_REVIEWS, met_expectations
from tests.reviews import analyse, sample_reviews, starter_analyzer


def test_contracts_example_gives_the_contracts_event():
    event = analyse("The food was tasty, but our waiter was not friendly.").event

    assert (event.status, event.model, event.provisional, event.lang) == ("ok", "en-starter", True, "en")
    assert {aspect.name for aspect in event.sentences[0].aspects} == {"food", "service"}
    assert [
        (o.aspect.name, o.target.text, [(cue.text, cue.negated) for cue in o.cues], o.polarity) for o in event.opinions
    ] == [("food", "food", [("tasty", False)], "positive"), ("service", "waiter", [("not friendly", True)], "negative")]


def test_opinion_without_a_target_word_is_implicit():
    (opinion,) = analyse("We waited an hour.").event.opinions
    assert (opinion.target, opinion.polarity, opinion.aspect.name) == (None, "negative", "wait")


def test_adjective_in_a_set_phrase_is_part_of_the_name_and_no_cue():
    assert analyse("It has a hard drive.").event.opinions == []
    (opinion,) = analyse("The hard drive is great.").event.opinions
    assert (opinion.target.text, [cue.text for cue in opinion.cues]) == ("hard drive", ["great"])


@pytest.mark.parametrize(
    ("text", "cue", "polarity"),
    [
        ("Great Blender!", "Great", "positive"),
        ("Rude Staff\nWe left at noon.", "Rude", "negative"),
        ("Delicious.", "Delicious", "positive"),
        ("The sheets were spotless.", "spotless", "positive"),
        ("I liked the view.", "liked", "positive"),
        ("👎", "👎", "negative"),
    ],
)
def test_verdict_is_found_however_it_is_typed(text, cue, polarity):
    opinion = analyse(text, lang="en").event.opinions[0]
    assert (opinion.cues[0].text, opinion.polarity) == (cue, polarity)


def test_emoji_is_no_target():
    assert {opinion.target for opinion in analyse("amazing 👏").event.opinions} == {None}


@pytest.mark.parametrize(
    ("text", "polarity", "negated"),
    [
        ("I can't recommend this hotel enough.", "positive", False),
        ("We couldn't be happier with the blender.", "positive", False),
        ("The service couldn't be worse.", "negative", False),
        ("I can't recommend this hotel.", "negative", True),
        ("I can't recommend it anymore.", "negative", True),
        ("I could not be more pleased.", "positive", False),
        ("I can't recommend it. It was more expensive.", "negative", True),
    ],
)
def test_negation_for_emphasis_denies_nothing(text, polarity, negated):
    opinion = analyse(text).event.opinions[0]
    assert (opinion.polarity, opinion.cues[0].negated) == (polarity, negated)


def test_lukewarm_word_is_neutral_and_a_bare_mention_is_nothing():
    assert [opinion.polarity for opinion in analyse("The pasta was okay.").event.opinions] == ["neutral"]
    assert analyse("We ordered the pasta and a salad.").event.opinions == []


@pytest.mark.parametrize("text", ["My cousin graduated on Tuesday.", "asdf qwer zxcv", "", " \n"])
def test_irrelevant_text_gets_no_aspect(text):
    assert not any(sentence.aspects for sentence in analyse(text).event.sentences)


def test_starter_meets_nine_in_ten_hard_expectations():
    met = met_expectations([case for case in HARD_REVIEWS if case["kind"] != "russian"])
    assert sum(met) >= 0.9 * len(met)


def test_stars_are_no_input_to_a_reviews_own_opinions():
    text = "The room was small and the view was fine."
    assert analyse(text, rating=1).event.opinions == analyse(text, rating=5).event.opinions


def test_named_targets_come_back_judged_in_their_order():
    text = "Lovely wine.  Awful service."
    targets = [
        {"start": 20, "end": 27, "category": "SERVICE#GENERAL"},
        {"start": 0, "end": 12, "implicit": True},
        {"start": 12, "end": 14},
    ]
    judged = analyse(text, targets=targets).event.targets

    assert [(t.start, t.category, t.polarity) for t in judged] == [
        (20, "SERVICE#GENERAL", "negative"),
        (0, None, "positive"),
        (12, None, "neutral"),
    ]


def test_targets_that_would_reread_a_long_text_many_times_are_refused():
    with pytest.raises(msgspec.ValidationError, match="span 600000 characters"):
        analyse("x" * 100_000, targets=[{"start": 0, "end": 100_000, "implicit": True}] * 6)


def test_analysis_does_not_depend_on_the_batch():
    neighbours = ["I can't recommend it.", "It was more expensive", "A trash can", "Not good enough"]
    reviews = [*sample_reviews(), *(Review(id=text, text=text) for text in neighbours)]
    alone = [starter_analyzer().analyze([review], learn=True)[0] for review in reversed(reviews)]
    assert starter_analyzer().analyze(reviews, learn=True) == alone[::-1]


def test_studying_gives_what_analysing_would_teach():
    reviews = [*sample_reviews()[:30], Review(id="foreign", text="Sehr gut.", lang="de")]
    analyses = starter_analyzer().analyze(reviews, learn=True)
    assert starter_analyzer().study(reviews) == [
        (each.event.lang, each.parsed and (each.counts, each.parsed)) for each in analyses
    ]


def test_review_that_was_studied_gets_the_same_event_from_its_parse():
    reviews = [*sample_reviews()[:9], Review(id="blank", text=" "), Review(id="other", text="Très bien", lang="fr")]
    parses = [studied and studied.parsed for _, studied in starter_analyzer().study(reviews)]
    some = [parse if at % 3 else None for at, parse in enumerate(parses)]

    for parsed in (parses, some):
        assert starter_analyzer().analyze(reviews, parsed=parsed) == starter_analyzer().analyze(reviews)


@pytest.mark.parametrize("unit", ["good ", "Good ", "!", "cold soup, ", "Bad. ", "soup and ", "not ", "\n", "x"])
def test_longest_text_is_read_to_its_end(unit):
    text = (unit * MAX_TEXT_LENGTH)[: MAX_TEXT_LENGTH - 30] + "\n\nThe waiter was rude."
    assert analyse(text, lang="en").event.opinions[-1].target.text == "waiter"


WORDS = ["The", "soup", "was", "not", "great", "rude", "and", "but", "it", ",", ".", "\n", "<br>", "😍", "&amp;", "é"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=25).map(" ".join))
def test_every_span_slices_its_text_inside_its_sentence(text):
    event = analyse(text, lang="en").event
    for opinion in event.opinions:
        sentence = event.sentences[opinion.sentence]
        assert opinion.cues
        for span in filter(None, [opinion.target, *opinion.cues]):
            assert text[span.start : span.end] == span.text
            assert sentence.start <= span.start < span.end <= sentence.end
    assert msgspec.json.decode(msgspec.json.encode(event))["text"] == text
