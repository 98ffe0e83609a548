import pytest

from models.analyzer import Analyzer
from models.languages.detection import language_of
from models.review import Review
from models.snapshot import load_starter
from tests.models.hard_reviews import HARD_REVIEWS, met_expectations
from tests.reviews import analyse, russian


@pytest.mark.parametrize(
    ("text", "stated", "default", "expected"),
    [
        ("Great!", None, "en", "en"),
        ("Tiramisu bellissimo", None, "en", "en"),
        ("👍👍 10/10", None, "ru", "ru"),
        ("Супер", None, "en", "ru"),
        ("The waiter was friendly and the soup was hot.", None, "ru", "en"),
        ("La comida estaba muy buena y el servicio también.", None, "en", "es"),
        ("Їжа була дуже смачна, і офіціант був привітний.", None, "ru", "uk"),
        ("很好吃", None, "en", "zh"),
        ("Great!", "RU_ru", "en", "ru"),
    ],
)
def test_language_is_the_stated_one_else_detected_else_the_default(text, stated, default, expected):
    assert language_of(Review(id="r", text=text, lang=stated), default) == expected


def test_language_that_is_not_switched_on_gets_no_guesses():
    analysis = analyse("Еда очень вкусная, но официант был невежливым.")
    assert (analysis.event.status, analysis.event.lang, analysis.event.model) == ("unsupported_language", "ru", None)
    assert (analysis.event.sentences, analysis.event.opinions, analysis.counts, analysis.parsed) == ([], [], {}, None)


@pytest.fixture(scope="module")
def bilingual():
    return Analyzer(load_starter("en"), ["ru"])


@russian
def test_one_batch_may_mix_languages(bilingual):
    texts = ["Суп был холодный.", "The soup was cold.", "Официант очень вежливый."]
    events = [analysis.event for analysis in bilingual.analyze([Review(id="r", text=text) for text in texts])]
    assert [(event.model, event.opinions[0].aspect.name, event.opinions[0].polarity) for event in events] == [
        ("en-starter", "food", "negative"),
        ("en-starter", "food", "negative"),
        ("en-starter", "service", "positive"),
    ]


@russian
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Суп был не вкусный.", {"суп not-вкусный"}),
        ("Суп не был вкусным.", {"суп not-вкусный"}),
        ("Интерьер прекрасен.", {"интерьер прекрасный"}),
        ("Хлеб был тёплый и свежий.", {"хлеб теплый", "хлеб свежий", "хлеб свежий теплый"}),
        ("Суп ни горячий, ни вкусный.", {"суп not-горячий", "суп not-вкусный", "суп not-вкусный not-горячий"}),
    ],
)
def test_russian_negation_short_forms_and_yo_are_counted(bilingual, text, expected):
    assert {key.replace("\t", " ") for key in analyse(text, bilingual, lang="ru").counts} == expected


@russian
def test_russian_starter_meets_the_hard_expectations(bilingual):
    assert all(met_expectations([case for case in HARD_REVIEWS if case["kind"] == "russian"], bilingual))
