"""The seven languages beside English, end to end. The sentences are model-written, and taught nothing."""

from functools import cache

import pytest

from models.analyzer import Analyzer
from models.review import Review
from models.snapshot import load_starter
from tests.reviews import analyse, russian, western

# A mixed review, with its two targets; and a late delivery.
SAID = {
    "de": ("Die Pizza war lecker, aber der Kellner war nicht freundlich.", "Pizza", "Kellner", "Lieferung zu spät"),
    "es": ("La pizza estaba rica, pero el camarero no fue amable.", "pizza", "camarero", "La entrega llegó tarde"),
    "fr": ("La pizza était bonne, mais le serveur n'était pas aimable.", "pizza", "serveur", "livraison en retard"),
    "it": ("La pizza era buona, ma il cameriere non era gentile.", "pizza", "cameriere", "Consegna in ritardo"),
    "nl": ("De pizza was lekker, maar de ober was niet vriendelijk.", "pizza", "ober", "De levering was te laat"),
    "pt": ("A pizza estava gostosa, mas o garçom não foi simpático.", "pizza", "garçom", "A entrega atrasou muito"),
    "ru": ("Пицца была вкусная, но официант был невежлив.", "Пицца", "официант", "Доставка опоздала"),
}
EACH = pytest.mark.parametrize(
    "lang", [pytest.param(lang, marks=russian if lang == "ru" else western) for lang in SAID]
)


@cache
def beside_english(lang):
    return Analyzer(load_starter("en"), [lang])


@EACH
def test_mixed_review_is_detected_and_yields_both_opinions_under_the_english_aspects(lang):
    text, dish, waiter, _ = SAID[lang]
    event = analyse(text, beside_english(lang)).event

    assert (event.lang, event.model) == (lang, "en-starter")
    assert [(each.target.text, each.polarity, each.aspect.name) for each in event.opinions] == [
        (dish, "positive", "food"),
        (waiter, "negative", "service"),
    ]


@EACH
def test_late_delivery_has_one_id_in_every_language(lang):
    (own,), (english,) = (
        analyse(text, beside_english(lang)).event.opinions for text in (SAID[lang][3], "late delivery")
    )
    assert (own.aspect.id, own.polarity) == (english.aspect.id, "negative")


@EACH
def test_event_does_not_depend_on_the_other_languages_in_its_batch(lang):
    reviews = [
        Review(id=str(at), text=text) for at, text in enumerate([SAID[lang][0], "The soup was far too cold."] * 2)
    ]
    analyzer = beside_english(lang)
    assert analyzer.analyze(reviews) == [analyzer.analyze([review])[0] for review in reviews]


@pytest.mark.parametrize("lang", ["de", "es", "fr", "it", "nl", "pt"])
def test_new_starter_has_the_english_ids_under_names_of_its_own(lang):
    own, english = (load_starter(each).info.aspects for each in (lang, "en"))
    assert [aspect.id for aspect in own] == [aspect.id for aspect in english]
    assert own[0].name != english[0].name


def test_russian_starter_keeps_the_ids_that_users_have_stored():
    names = {aspect.id: aspect.name for aspect in load_starter("ru").info.aspects}
    assert [names[id_] for id_ in ("a1", "a9", "a13", "a21", "g48")] == [
        "еда",
        "музыка",
        "доставка",
        "экран",
        "контент",
    ]
