import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from models.cache import FetchError
from models.languages import LANGUAGES
from models.parsing import parser as parser_module
from models.parsing.fast import FastParser
from models.parsing.parse import Pos
from models.parsing.parser import Parser, load_parser
from models.parsing.pipelines import load_pipeline
from tests.reviews import parser, pipeline, russian, sample_reviews


def words(text):
    return [text[start:end] for start, end in parser().parse([text]).tokens[["start", "end"]]]


def test_fast_parses_agree_with_stock_spacy():
    texts = [review.text for review in sample_reviews()]
    fast, stock = parser().parse(texts), Parser(LANGUAGES["en"], pipeline(), fast=False).parse(texts)

    assert isinstance(parser()._trees, FastParser)
    for field in ("head", "label", "lemma", "opens_sentence"):
        assert np.mean(fast.tokens[field] == stock.tokens[field]) > 0.99, field


@pytest.mark.parametrize(
    "text",
    [
        "We didn't love the $12.50 half-chicken (too dry), but Dr. Lee's staff can't be faulted!",
        "Dr. Lee was rude. Made in the U.S. and sturdy.",
        "we dont, they cant; plan B. or vitamin c. (fine) on iOS. so sad D: really!",
    ],
)
def test_tokens_of_clean_text_are_spacys_own(text):
    assert words(text) == [token.text for token in pipeline()(text)]


@pytest.mark.parametrize("lang", ["en", pytest.param("ru", marks=russian)])
def test_lean_pipeline_read_one_review_at_a_time_parses_the_same(lang):
    texts = [review.text for review in sample_reviews()[:30]] + ["Супы были холодными.", "Ёжики", "Case Degree=Pos"]
    lean = load_parser(lang)
    alone = [lean.parse([text]).tokens.tobytes() for text in reversed(texts)]

    assert b"".join(reversed(alone)) == Parser(LANGUAGES[lang], pipeline(lang)).parse(texts).tokens.tobytes()


@pytest.mark.parametrize(
    "pattern",
    [
        [{"LOWER": "noodles"}],
        [{"lower": {"IN": ["noodles"]}, "TAG": "NNS"}],
        [{"LOWER": {"NOT_IN": ["soups", "cats"]}, "TAG": "NNS"}],
        [{"TEXT": {"REGEX": "^noo"}}],
        [{"IS_STOP": False, "LENGTH": 7}],
        [{"ORTH": "noodles"}, {"ORTH": "!", "OP": "?"}],
    ],
)
def test_attribute_rulers_pattern_holds_for_its_word_and_no_other(pattern):
    custom = load_pipeline(LANGUAGES["en"])
    custom.get_pipe("attribute_ruler").add([pattern], {"LEMMA": "pasta", "POS": "PROPN"})
    parse = Parser(LANGUAGES["en"], custom).parse(["The soups were cold.", "The noodles were hot.", "I like cats."])

    assert [parse.lemmas[at] for at in (1, 6, 12)] == ["soup", "pasta", "cat"]
    assert parse.tokens["pos"][[1, 6, 12]].tolist() == [Pos.NOUN, Pos.PROPN, Pos.NOUN]
    assert custom("whereafter")[0].is_stop


def test_pipeline_of_another_shape_runs_through_spacy():
    extended = load_pipeline(LANGUAGES["en"])
    extended.add_pipe("sentencizer", last=True)
    other = Parser(LANGUAGES["en"], extended)

    assert not isinstance(other._trees, FastParser)
    assert other.parse(["The soups were cold."]).lemmas == ["the", "soup", "be", "cold", "."]


@pytest.mark.parametrize(
    ("lang", "cause"), [("ru", "is a pipeline of ru"), ("en", "no component"), (None, "Cannot load the pipeline of en")]
)
def test_pipeline_that_cannot_serve_is_refused_with_the_cause(lang, cause, tmp_path):
    if lang:
        spacy.blank(lang).to_disk(tmp_path)
    with pytest.raises(FetchError, match=cause):
        load_pipeline(LANGUAGES["en"], str(tmp_path))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Nice.<br /><br />Bad", ["Nice", ".", "Bad"]),
        ("fish &amp; chips", ["fish", "&amp;", "chips"]),
        ("wasn&#39;t", ["was", "n&#39;t"]),
        ("wasn’t", ["was", "n’t"]),
        ("good.the end", ["good", ".", "the", "end"]),
        ("a\u00a0b\tc\r\nd\u200be", ["a", "b", "c", "d", "e"]),
    ],
)
def test_offsets_survive_markup_and_typing(text, expected):
    assert words(text) == expected


def test_line_break_ends_a_sentence_unless_the_text_is_merely_wrapped():
    assert len(parser().parse(["Great pizza\nSlow service"]).sentence_bounds) - 1 == 2
    assert len(parser().parse(["The pizza was really\ngood."]).sentence_bounds) - 1 == 1


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.text(st.sampled_from("ab Z.,!'&;<>/#3\n\r\t😍İ’") | st.characters(codec="utf-8")), max_size=4))
def test_tokens_are_ordered_slices_without_blanks(texts):
    parse = parser().parse(texts)
    for review, text in enumerate(texts):
        spans = parse.tokens[["start", "end"]][parse.review_bounds[review] : parse.review_bounds[review + 1]].tolist()
        edges = [0, *(edge for span in spans for edge in span), len(text)]
        assert edges == sorted(edges)
        assert all(len(text[start:end].split()) == 1 for start, end in spans)
    assert all(len(lemma.split()) == 1 for lemma in parse.lemmas)


def test_forgetting_words_changes_no_parse(monkeypatch):
    texts = [review.text for review in sample_reviews()[:20]]
    before = parser().parse(texts)
    monkeypatch.setattr(parser_module, "_MOST_FORMS", 10)
    parser().parse(["Something else entirely."])

    assert len(parser()._tokenizer.forms) < 10
    assert parser().parse(texts).tokens.tobytes() == before.tokens.tobytes()
