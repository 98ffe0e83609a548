"""One model for several languages. The Russian reviews here are model-written."""

from functools import cache
from itertools import product
from pathlib import Path

import pytest
from msgspec.structs import replace

from models.analyzer import Analyzer
from models.catalog import AspectEdits, Declaration, ThemeDeclaration, ThemeEdits
from models.encoder import Quotes
from models.labels import LabelledOpinion
from models.review import Review
from models.snapshot import Snapshot, load_starter
from tests.reviews import analyse, corpus_of, russian, sample_model, sample_reviews, upside_down, western
from trainer import training
from trainer.corpus import Corpus, CorpusTooSmallError
from trainer.material import Material
from trainer.options import TrainOptions
from trainer.preview import caught_by
from trainer.quotas import quotas
from trainer.retraining import retrain
from trainer.themes.discovery import with_new_themes
from trainer.themes.phrases import Usage, candidates

FOOD = [
    "Суп был холодный.",
    "Еда была холодная.",
    "Пицца очень вкусная, тесто тонкое.",
    "Мясо жесткое и сухое.",
    "Десерты свежие, кофе отличный.",
    "Порции слишком маленькие.",
]
PEOPLE = [
    "Наш официант был грубый.",
    "Персонал вежливый и внимательный.",
    "Заказ ждали целый час.",
    "Администратор быстро нашел столик.",
    "Бармен посоветовал хорошее вино.",
]
PLACE = ["Музыка слишком громкая.", "Цены высокие.", "Интерьер уютный.", "В туалете грязно."]
WORDS = ("rude", "impolite", "unfriendly", "nasty", "arrogant")
ADS = ["Тут ужасная реклама.", "Очень навязчивая реклама.", "Везде навязчивая реклама."]


@cache
def russian_reviews(count=120):
    texts = [" ".join(sentences) for sentences in product(PLACE, PEOPLE, FOOD)]
    return corpus_of([Review(id=f"ru-{n}", text=text) for n, text in enumerate(texts)], "ru").sample(count)


@cache
def english_reviews(count=300):
    return corpus_of(sample_reviews()).sample(count)


def retrained(*corpora, serving=None, labels=None, **options):
    materials = [Material.of(each, labels if labels and labels.lang == each.lang else None) for each in corpora]
    return retrain(materials, TrainOptions(version="en-1", **options), serving or load_starter("en"))


@cache
def bilingual():
    return retrained(english_reviews(), russian_reviews())


def opinion_of(text, model):
    (opinion,) = analyse(text, analyzer_of(model)).event.opinions
    return opinion


def analyzer_of(model):
    shared_analyzer().swap(model)
    return shared_analyzer()


@cache
def shared_analyzer():
    return Analyzer(load_starter("en"), ["ru"])


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([50_000], [50_000]),
        ([15_000, 50, 0], [15_000, 50, 0]),
        ([15_000, 15_000, 1_000], [9_500, 9_500, 1_000]),
        ([15_000] * 8, [2_500] * 8),
    ],
)
def test_small_corpora_are_read_whole_and_large_ones_share_a_bounded_rest(sizes, expected):
    assert list(quotas(dict(enumerate(sizes))).values()) == expected


def test_language_that_is_on_and_has_no_reviews_changes_no_answer():
    model = retrained(english_reviews(), Corpus("ru", [])).model
    assert (model.info.aspects, model.info.themes) == (sample_model().info.aspects, sample_model().info.themes)
    assert (list(model.info.languages), model.parts) == (["en"], {})


@russian
def test_two_languages_get_the_same_aspects_and_themes_from_a_saved_model():
    model, accepted, reason = bilingual()
    model = Snapshot.from_bytes(model.to_bytes())
    assert (accepted, list(model.info.languages), "In ru, en-1 is right on" in reason) == (True, ["en", "ru"], True)
    assert model.parts["ru"].polarity
    for english, translated in [("The food was cold.", "Еда была холодная."), ("The waiter was rude.", PEOPLE[0])]:
        first, second = opinion_of(english, model), opinion_of(translated, model)
        assert (first.aspect.id, first.theme.id) == (second.aspect.id, second.theme.id)
    # The main language names a theme only if its reviewers wrote a fitting phrase, as they did for cold food.
    assert opinion_of("Еда была холодная.", model).theme.name.isascii()


@russian
def test_two_small_corpora_are_enough_together_and_keep_their_starters_polarity():
    model, accepted, _ = retrained(english_reviews(60), russian_reviews(60))
    assert (accepted, model.parts["ru"].polarity, model.provisional) == (True, None, False)
    assert opinion_of(PEOPLE[0], model).theme
    with pytest.raises(CorpusTooSmallError, match="there are 80"):
        retrained(english_reviews(40), russian_reviews(40))


@russian
def test_main_language_with_no_reviews_names_the_aspects_and_the_reviewers_name_the_themes():
    model, accepted, _ = retrained(russian_reviews())
    assert (accepted, model.lang, list(model.info.languages)) == (True, "en", ["ru"])
    opinion = opinion_of("The waiter was rude.", model)
    assert (opinion.aspect.name, "груб" in opinion.theme.name) == ("service", True)


@russian
def test_language_that_fails_the_gate_keeps_its_polarity_and_holds_back_no_other(monkeypatch):
    serving, honest = bilingual().model, training.new_snapshot

    def spoilt(*arguments):
        snapshot = honest(*arguments)
        return upside_down(snapshot) if snapshot.lang == "ru" else snapshot

    monkeypatch.setattr(training, "new_snapshot", spoilt)
    model, accepted, reason = retrained(english_reviews(), russian_reviews(), serving=serving)
    assert (accepted, "so ru keeps the polarity of en-1" in reason) == (True, True)
    assert model.parts["ru"].polarity is serving.parts["ru"].polarity
    assert model.polarity is not serving.polarity
    assert not retrained(english_reviews(20), russian_reviews(), serving=serving).accepted


@russian
@pytest.mark.parametrize("main", ["en", "ru"])
def test_taxonomy_in_english_serves_russian_reviews(main):
    declare = {
        "people": Declaration(description="How the staff behave", examples=["The waiter was rude"]),
        "money": Declaration(description="Prices and value for money", words=["price"]),
    }
    edits = AspectEdits(declare=declare, strict=True)
    model, accepted, _ = retrained(russian_reviews(), serving=load_starter(main), edits=edits)
    analyzer = Analyzer(model, ["ru"])
    tagged = [analyse(text, analyzer, lang="ru").event.opinions[0].aspect.name for text in (PEOPLE[0], PLACE[1])]
    assert (accepted, tagged) == (True, ["people", "money"])


@russian
def test_declared_word_counts_in_translation():
    theme = ThemeDeclaration(words=["dessert"], aspect="sweets", polarity="positive")
    edits = AspectEdits(declare={"sweets": ["dessert"]}, themes=ThemeEdits(declare={"number one": theme}))
    model = retrained(english_reviews(), russian_reviews(), edits=edits).model
    opinions = [opinion_of(text, model) for text in ("Очень красивые десерты.", "Очень вкусная пицца.")]
    assert [each.aspect.name for each in opinions] == ["sweets", "food"]
    assert opinions[0].theme.name == "number one"


@russian
def test_categories_labelled_in_one_language_teach_the_other():
    texts = [f"The {noun} was {word}." for noun in ("waiter", "waitress", "server", "staff") for word in WORDS]
    reviews = corpus_of([Review(id=f"label-{n}", text=text) for n, text in enumerate(texts * 4)]).reviews
    labels = Corpus("en", [replace(each, opinions=[LabelledOpinion(category="management")]) for each in reviews])
    model = retrained(english_reviews(), russian_reviews(), labels=labels).model
    assert [opinion_of(PEOPLE[0], each).aspect.name for each in (bilingual().model, model)] == ["service", "management"]


@russian
def test_correction_in_a_language_with_no_reviews_sets_a_precedent_there():
    (review,) = corpus_of([Review(id="r@1", text="Музыка слишком громкая.")], "ru").reviews
    label = LabelledOpinion(target=(0, 6), polarity="positive", category="цена")
    labels = Corpus("ru", [replace(review, opinions=[label])])
    opinion = opinion_of(review.text, retrained(english_reviews(), Corpus("ru", []), labels=labels).model)
    assert (opinion.polarity, opinion.aspect.name) == ("positive", "price")


@russian
def test_new_problem_in_one_language_becomes_a_theme_for_all():
    recent = corpus_of([Review(id=f"new-{n}", text=text) for n, text in enumerate(ADS * 5)], "ru")
    model = with_new_themes(bilingual().model, [english_reviews(30), recent])
    assert opinion_of(ADS[1], bilingual().model).theme is None
    assert opinion_of(ADS[1], model).theme.id == model.info.themes[-1].id
    assert model.parts == bilingual().model.parts


@russian
def test_preview_quotes_every_language():
    edits = AspectEdits(declare={"rudeness": Declaration(examples=["The waiter was rude"])})
    preview = caught_by(edits, bilingual().model, [english_reviews(), russian_reviews()])
    assert (preview.reviews, {quote.isascii() for quote in preview.quotes[:2]}) == (420, {True, False})


@russian
def test_model_that_tags_by_words_answers_another_language_under_its_own_ids_and_edits():
    stored = Snapshot.from_bytes((Path(__file__).parents[1] / "models" / "format-2-edited.snapshot").read_bytes())
    event = analyse("Суп был очень вкусный.", analyzer_of(stored)).event
    assert (event.model, event.opinions[0].aspect.name) == (stored.version, "kitchen")


@western
def test_german_names_keep_their_nouns_capitals_and_hold_no_person():
    texts = ["Leider kam die Lieferung viel zu spät.", "Leider war Thomas viel zu spät."] * 3
    corpus = corpus_of([Review(id=str(n), text=text) for n, text in enumerate(texts)], "de")
    bounds = corpus.parse.review_bounds
    runs = Quotes.whole(bounds[:-1] + 1, bounds[1:] - 1).extents
    names = candidates(corpus, runs, runs, Usage.of(corpus))
    assert list(names) == ["kam die Lieferung viel zu spät"]
