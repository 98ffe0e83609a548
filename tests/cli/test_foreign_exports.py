"""Model-written exports in German, Spanish, French, Italian, Dutch and Portuguese, each read with no flag."""

import pytest

from aspectstream.files.glossary import without_accents

# The header, a row, and the headings. The columns are stars, date, title, body, pros, cons, author and reply.
EXPORTS = [
    (
        "Bewertung;Datum;Titel;Kommentar;Vorteile;Nachteile;Verfasser;Antwort des Händlers",
        "4,0 von 5 Sternen;4. März 2024;Guter Kocher;Ich habe ihn im Mai gekauft.;sehr leise;zu schwer",
        ("Pro", "Contra"),
    ),
    (
        "Valoración;Fecha;Título;Comentario;Ventajas;Desventajas;Autor de la reseña;Respuesta al comentario",
        "4 de 5 estrellas;4 de marzo de 2024;Buena tetera;La compré en mayo para mi hijo.;muy rápida;pesa mucho",
        ("Pros", "Contras"),
    ),
    (
        "Note;Date de l'avis;Titre de l'avis;Avis;Points positifs;Points négatifs;Auteur de l'avis;Réponse",
        "4 sur 5;4 mars 2024;Bonne bouilloire;Je l'ai achetée pour mon fils.;très rapide;trop lourde",
        ("Points positifs", "Points négatifs"),
    ),
    (
        "Voto;Data;Titolo;Recensione;Pro;Contro;Autore recensione;Risposta del venditore",
        "4 stelle;4 marzo 2024;Buon bollitore;L'ho comprato per mio figlio.;molto veloce;troppo pesante",
        ("Pro", "Contro"),
    ),
    (
        "Sterren;Datum;Titel;Beoordeling;Pluspunten;Minpunten;Klantnaam;Reactie",
        "4;4 maart 2024;Goede koker;Ik heb hem voor mijn zoon gekocht.;erg stil;te zwaar",
        ("Pluspunten", "Minpunten"),
    ),
    (
        "Avaliação;Data;Título;Comentário;Prós;Contras;Nome do cliente;Resposta da loja",
        "4;4 de março de 2024;Boa chaleira;Comprei em maio para o meu filho.;muito rápida;não é leve",
        ("Prós", "Contras"),
    ),
]
GERMAN, ENGLISH = "Der Kocher ist leise und sieht gut aus.", "The car was clean and the staff were kind."


@pytest.fixture
def first(file_of):
    return lambda *lines: next(iter(file_of("\n".join(lines) + "\n", "reviews.csv")))


@pytest.mark.parametrize("spell", [str, without_accents, str.upper])
@pytest.mark.parametrize(("header", "row", "headings"), EXPORTS)
def test_export_is_read_whole_without_its_author_and_reply(first, header, row, headings, spell):
    review = first(spell(header), f"{row};anna van der berg;{GERMAN} {GERMAN}")
    title, body, pros, cons = row.split(";")[2:]
    assert review.text == f"{title}\n\n{body}\n\n{headings[0]}: {pros}\n\n{headings[1]}: {cons}"
    assert (review.rating, review.time) == (4, "2024-03-04")


@pytest.mark.parametrize(
    ("verdict", "stars", "text"),
    [("Bewertung", "Sterne", "Kommentar"), ("Avis", "Note", "Commentaire"), ("Avaliação", "Nota", "Texto")],
)
def test_values_decide_whether_a_verdict_is_the_text_or_the_stars(first, verdict, stars, text):
    for header in (f"{verdict};{stars}", f"{text};{verdict}"):
        review = first(header, "Top;2")
        assert (review.text, review.rating) == ("Top", 2)


def test_compounds_name_their_roles_under_a_title_row(first):
    header = "Bewertungs-ID;Produktname;Antwortdatum;Bewertungsdatum;Gesamtbewertung (1 bis 10);Bewertungstext"
    review = first("Export vom Montag", header, f"77;Kocher;09.03.2024;04.03.2024;1;{GERMAN}")
    assert (review.id, review.item, review.time, review.text) == ("77", "Kocher", "2024-03-04", GERMAN)
    assert first("Kommentar;Bewertung (1 bis 10)", f"{GERMAN};4").rating == 2.33


def test_questions_ask_for_praise_and_complaints(first):
    review = first("Was hat Ihnen gefallen?;Was hat Ihnen nicht gefallen?", "Die Lage;Der Lärm")
    assert review.text == "Pro: Die Lage\n\nContra: Der Lärm"


@pytest.mark.parametrize("stray", ["other", "Avis", "Autore"])
def test_note_and_data_mean_nothing_in_an_english_file(first, stray):
    review = first(f"review,note,data,{stray}", f"{ENGLISH},2,45000,3")
    assert (review.text, review.rating, review.time) == (ENGLISH, None, None)


@pytest.mark.parametrize("author", ["review_author", "recensione_autore", "Autore della recensione"])
def test_author_is_not_the_review_in_any_word_order(first, author):
    assert first(f"{author};Commento;Voto", "anna de rossi;Ottimo;5").text == "Ottimo"


def test_english_words_alone_show_no_other_language(first):
    review = first("remarks,note,data,handler", f"{ENGLISH},2,45000,Ann")
    assert (review.rating, review.time) == (None, None)


def test_german_school_mark_is_not_taken_for_stars(first):
    assert first("Kommentar;Note", f"{GERMAN};1").rating is None


def test_spanish_con_is_no_complaint(first):
    text = "La habitación estaba muy limpia."
    assert first("Comentario;Viajó con quién", f"{text};con mis dos hijos").text == text


def test_heading_follows_the_text_and_not_the_columns(first):
    assert first("Vorteile;Nachteile", f"{ENGLISH};").text == f"Pros: {ENGLISH}"
    assert first("pros;cons", f";{GERMAN}").text == f"Contra: {GERMAN}"


@pytest.mark.parametrize(
    ("name", "value", "stars"),
    [("Empfehlung", "Ja", 5), ("Recommandé", "non", 1), ("Recomenda", "Não", 1), ("Satisfacción", "Insatisfecho", 2)],
)
def test_verdicts_in_words_are_stars(first, name, value, stars):
    assert first(f"Text;{name}", f"Top;{value}").rating == stars


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("Commenté en France le 1er août 2024", "2024-08-01"),
        ("4 juillet 2024 à 14h30", "2024-07-04T14:30:00"),
        ("Rezension aus Deutschland vom 4. April 2024", "2024-04-04"),
        ("4 ott 2024", "2024-10-04"),
        ("4 de dez. de 2024", "2024-12-04"),
        ("31 febbraio 2024", None),
        ("Stayed 4 March 2024", None),
    ],
)
def test_months_are_read_in_each_language(first, written, time):
    assert first("text;date", f"Top;{written}").time == time
