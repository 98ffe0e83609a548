import pytest

from models.analyzer import Analyzer
from models.languages.detection import detected_language, language_of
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


@pytest.mark.parametrize(
    ("expected", "texts"),
    {
        "es": ["Muy mala comida", "No funciona", "El pedido nunca llegó"],
        "pt": ["Comida muito ruim", "O pedido nunca chegou", "A entrega atrasou"],
        "it": ["Cibo davvero pessimo", "Ottimo servizio", "Spedizione velocissima", "Grazie grazie grazie"],
        "fr": ["Livraison en retard", "Très bien", "L’appli ne marche plus"],
        "de": ["Lieferung zu spät", "Sehr gut", "NIE WIEDER HIER BESTELLEN"],
        "nl": ["Snelle levering, prima product", "De app werkt niet"],
        "ru": ["Все супер рекомендую", "Приложение постоянно зависает", "Доставка за два часа"],
        "pl": ["Bardzo dobra aplikacja", "Jedzenie było zimne, a kelner niemiły. Na pewno tam nie wrócimy."],
        "tr": ["Çok kötü bir uygulama"],
        "uk": ["Дуже смачно і швидко"],
        "sv": ["Maten var kall och personalen var inte alls trevlig mot oss."],
        "hi": ["बहुत अच्छा ऐप है"],
        "ja": ["とても良い"],
    }.items(),
)
def test_short_review_comes_back_as_its_own_language(expected, texts):
    assert [language_of(Review(id="r", text=text), "en") for text in texts] == [expected] * len(texts)


@pytest.mark.parametrize(
    "text",
    [
        *("Excellent", "Super", "Ok", "Bravo!", "Super app", "Excellent service", "👍", "", "N/A", "Fun fun fun"),
        *("Excelent servise", "Gnocchi heaven", "Terible customer servise"),
        "Delicious crème brûlée",
        "Great carne asada tacos al pastor",
        "Amazing spaghetti alle vongole, cacio e pepe and tiramisu",
        "Best pho bo and banh mi in town",
        "(Translated by Google) Very bad food\n\n(Original)\nLa comida es muy mala y no pienso volver",
        "Das Essen war leider sehr schlecht\n\n(Translated by Google)\nBad food",
        "Slow service, cold food (Translated by Google)\n",
    ],
)
def test_english_stays_english(text):
    assert language_of(Review(id="r", text=text), "en") == "en"


@pytest.mark.parametrize("default", ["de", "fr"])
def test_word_that_is_said_everywhere_stays_with_the_default(default):
    assert language_of(Review(id="r", text="Super!"), default) == default


@pytest.mark.parametrize(
    ("expected", "names"),
    {
        "en": ["eng", "en_US", "English", " english (UK)"],
        "de": ["ger", "deu", "DE-at", "German"],
        "pl": ["pol"],
        "es": ["und", "unknown", "n/a", "?"],  # they name no language, so the text decides
    }.items(),
)
def test_stated_language_is_understood_in_any_usual_form(expected, names):
    assert {language_of(Review(id="r", text="Muy mala comida", lang=name), "en") for name in names} == {expected}


def test_only_a_clear_text_overrules_an_exports_column():
    assert detected_language("La comida estaba muy buena y el servicio también.") == "es"
    assert detected_language("Super app") is None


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
