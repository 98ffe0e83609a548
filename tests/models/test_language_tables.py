"""What the tables make of each language. The sentences are model-written."""

import numpy as np
import pytest
import spacy

from models.grammar.modifications import count_modifications
from models.grammar.rules import read_syntax
from models.languages import LANGUAGES
from models.parsing.fast import FastParser
from models.parsing.parser import Parser, load_parser
from models.parsing.tokenizer import Tokenizer
from tests.reviews import parser, pipeline, western


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("de", "Gutes Essen. Große Auswahl!", "Gutes Essen . Große Auswahl !"),
        ("es", "¡Excelente Atención! Bien.¿Volver? Sí¡claro!", "¡ excelente atención ! bien . ¿ Volver ? Sí ¡ claro !"),
        ("fr", "L’hôtel n’est pas CHER, qu’on y aille", "L' hôtel n' est pas cher , qu' on y aille"),
        ("fr", "Très Bon Séjour !", "très bon séjour !"),
        ("it", "Un po’ caro l’albergo dell’isola", "Un po' caro l' albergo dell' isola"),
        ("pt", "Ótimo Preço.", "ótimo preço ."),
        ("ru", "Лучший Burger.", "лучший burger ."),
    ],
)
def test_capitals_marks_and_elisions_reach_the_tagger_as_it_knows_them(lang, text, expected):
    tokenizer = Tokenizer(LANGUAGES[lang], spacy.blank(lang).tokenizer)
    tokens = tokenizer.tokenize([text])

    assert [tokenizer.forms[form].text for form in tokens.forms] == expected.split()
    assert "".join(text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)) == "".join(
        text.split()
    )


@western
@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("de", "Das Zimmer war sauber und ruhig.", "zimmer sauber, zimmer ruhig, zimmer ruhig sauber"),
        ("de", "Die Suppe war nicht warm, aber billig.", "suppe not-warm, suppe billig, suppe billig not-warm"),
        ("de", "Wir hatten einen unfreundlichen Kellner.", "kellner unfreundlich"),
        (
            "es",
            "La habitación es amplia y tranquila.",
            "habitación amplio, habitación tranquilo, habitación amplio tranquilo",
        ),
        ("es", "Los camareros no son amables.", "camarero not-amable"),
        ("fr", "La chambre est propre et calme.", "chambre propre, chambre calme, chambre calme propre"),
        ("fr", "Les chambres n’étaient pas propres.", "chambre not-propre"),
        ("it", "La camera è piccola e rumorosa.", "camera piccolo, camera rumoroso, camera piccolo rumoroso"),
        ("it", "I camerieri non sono gentili.", "cameriere not-gentile"),
        ("nl", "De kamer was schoon en rustig.", "kamer schoon, kamer rustig, kamer rustig schoon"),
        ("nl", "Het personeel is niet vriendelijk.", "personeel not-vriendelijk"),
        ("pt", "O quarto é pequeno e escuro.", "quarto pequeno, quarto escuro, quarto escuro pequeno"),
        ("pt", "Os funcionários não são simpáticos.", "funcionário not-simpático"),
    ],
)
def test_adjectives_are_counted_with_their_noun_and_their_negation(lang, text, expected):
    parse = parser(lang).parse([text])
    [counts] = count_modifications(parse, read_syntax(parse, lang))

    assert {key.replace("\t", " ") for key in counts} == set(expected.split(", "))


REVIEWS = {
    "de": "Die Lieferung kam drei Tage zu spät, und niemand hat auf meine E-Mails geantwortet. Größe passt super! 😍",
    "es": "¡El pedido llegó tres días tarde! Nadie contestó a mis correos, así que tuve que devolverlo. Buena talla 😍",
    "fr": "La livraison est arrivée avec trois jours de retard et personne n’a répondu à mes e-mails. Peut-être 😍",
    "it": "L’ordine è arrivato con tre giorni di ritardo e nessuno ha risposto alle mie e-mail. Taglia perfetta! 😍",
    "nl": "De bestelling kwam drie dagen te laat en niemand heeft op mijn e-mails gereageerd. De maat is perfect! 😍",
    "pt": "A encomenda chegou com três dias de atraso e ninguém respondeu aos meus e-mails. Tamanho perfeito! 😍",
}


@western
@pytest.mark.parametrize("lang", REVIEWS)
def test_lean_fast_parser_agrees_with_stock_spacy(lang):
    lean, texts = load_parser(lang), list(REVIEWS.values())  # the other languages are its unknown words
    fast, stock = lean.parse(texts), Parser(LANGUAGES[lang], pipeline(lang), fast=False).parse(texts)

    assert isinstance(lean._trees, FastParser)
    assert "😍" in fast.lemmas
    for field in ("head", "label", "lemma", "pos"):
        assert np.mean(fast.tokens[field] == stock.tokens[field]) > 0.9, field
    assert b"".join(lean.parse([text]).tokens.tobytes() for text in texts) == fast.tokens.tobytes()
