"""What the tables make of each language. The sentences are model-written."""

import pytest
import spacy

from models.grammar.modifications import count_modifications
from models.grammar.rules import read_syntax
from models.languages import LANGUAGES
from models.parsing.tokenizer import Tokenizer
from tests.reviews import parser, western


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
