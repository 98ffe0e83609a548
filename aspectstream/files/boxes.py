"""Which columns the reviewer wrote in, and the one text that they make."""

import re
from collections.abc import Collection
from typing import Any, Literal, get_args

from aspectstream.files.names import names_writing, rank
from aspectstream.files.ratings import read_rating
from aspectstream.files.samples import Column, is_blank
from models.languages.detection import detected_language, language_of
from models.review import Review

Purpose = Literal["title", "body", "pros", "cons", "other"]  # in the order of the text

_SIDES = ("pros", "cons")
_HEADINGS = {  # the pair that the reader met most often in each language
    "en": ("Pros", "Cons"),
    "ru": ("Плюсы", "Минусы"),
    "de": ("Pro", "Contra"),
    "es": ("Pros", "Contras"),
    "fr": ("Points positifs", "Points négatifs"),
    "it": ("Pro", "Contro"),
    "nl": ("Pluspunten", "Minpunten"),
    "pt": ("Prós", "Contras"),
}
_EITHER = re.compile(r"(?<![^\W_])(and|or|и|или)(?![^\W_])|[/&]", re.IGNORECASE)
_NOT_WORDS = re.compile(r"[\d\[{]|\S+[@/]\S+$|.*\?$")
_TO_A_CUSTOMER = re.compile(
    r"(dear|hello|hi|здравствуйте|добрый день)\b|(thank(s| you)\b[^.!]* for|we(.re| are)\b[^.!]* (sorry|glad))\b"
    r"|(sehr geehrte|liebe[rs]? (kund|gast|herr|frau)|estimad[oa]|ch[eè]re? (client|m)|gentile (client|ospit|sig)|"
    r"geachte|beste (klant|gast)|prezad[oa])|(vielen dank|(muchas )?gracias|merci|grazie|bedankt|obrigad[oa]) "
    r"(für ihr|por (su|tu|sua)|pour votre|per (la|il) [st]u|voor (uw|je)|pel[ao] s)",
    re.IGNORECASE,
)
_STARS = re.compile(
    r"(One|Two|Three|Four|Five) Stars?|(?i:(ein|zwei|drei|vier|fünf) sterne?|(una|dos|tres|cuatro|cinco) estrellas?|"
    r"(une|deux|trois|quatre|cinq) étoiles?|(una|due|tre|quattro|cinque) stell[ae]|(een|twee|drie|vier|vijf) "
    r"ster(ren)?|(uma|duas|três|quatro|cinco) estrelas?)"
)
_PHRASE, _PROSE = 0.5, 2.5  # words in a value, on average, that are neither its first nor a name


def find_boxes(columns: Collection[Column]) -> list[Column]:
    """The body, then whatever else the reviewer was asked to write. A reply to the review is never one of them."""
    written = list(filter(_may_be_written, columns))
    found = _boxes_among([column for column in written if not _is_answer(column)])
    if all(_purpose(column) == "title" for column in found):
        # With nothing else to read, a response is the respondent's, and a comment is one however it opens.
        own = [column for column in written if _is_answer(column) and not column.says("unknown")]
        found += sorted(own, key=_running_words, reverse=True)[:1]
    return found or (written if len(columns) == 1 else [])


def _boxes_among(columns: list[Column]) -> list[Column]:
    bodies = [column for column in columns if rank("text", column.english_name) is not None]
    body = min(bodies, key=_order_of_bodies, default=None)
    others = [column for column in columns if column is not body and _holds_writing(column, body)]
    asked = list(filter(_is_asked_for, others))
    if not (body and body.values):
        # With no column named as the body, it is known by its values.
        unnamed = [column for column in others if column not in asked and _is_free(column, _PHRASE)]
        prose = [column for column in unnamed if _is_free(column, _PROSE)]
        asked += prose or (unnamed if len(unnamed) == 1 and not asked else [])
    return [body, *asked] if body else asked


def _order_of_bodies(column: Column) -> tuple[Any, ...]:
    return not column.values, ".0." in column.name, rank("text", column.english_name), -_running_words(column)


def _may_be_written(column: Column) -> bool:
    is_reply = column.says("reply") or (column.says("staff") and not column.says("praise", "complaint"))
    is_other = is_reply or column.says("id", "time", "lang", "count", "other", "name", "code")
    return (column.says("ask") or not is_other) and column.mostly(
        lambda value: isinstance(value, str) and (any(map(str.isalpha, value)) or not read_rating(value))
    )


def _holds_writing(column: Column, body: Column | None) -> bool:
    """Not numbers, links, questions, ticked choices, the item's description, or a cleaned copy of the body."""
    if column.says("item", "site") and not column.says("review", "ask", "praise", "complaint"):
        return False
    if body and body.values and ".0." in column.name:  # A list beside a review holds other people's comments on it.
        return False
    if body and _purpose(column) in ("body", "other") and not column.says("ask"):
        rows = column.by_row.keys() & body.by_row.keys()
        if 2 * sum(_are_alike(str(column.by_row[row]), str(body.by_row[row])) for row in rows) > len(rows):
            return False
    return column.mostly(lambda value: not (read_rating(value) or _NOT_WORDS.match(str(value))))


def _are_alike(one: str, other: str) -> bool:
    fewer, more = sorted((set(re.findall(r"\w{4}", text.casefold())) for text in (one, other)), key=len)
    return one == other or len(fewer & more) > 0.7 * len(fewer)


def _is_asked_for(column: Column) -> bool:
    if _purpose(column) == "title":
        return not names_items(column)
    is_plain = not column.says("unknown", "rating", "stars", "score") and not (column.says("ask") and column.values)
    if is_plain and names_writing(column.english_wording):
        return not column.values or _is_free(column, 0)
    if _purpose(column) in _SIDES:  # One word may answer these.
        return _is_free(column, 0 if column.says("ask") else _PHRASE)
    return (column.says("ask") or names_writing(column.english_wording)) and _is_free(column, 2 * _PHRASE)


def _is_answer(column: Column) -> bool:
    """Beside other writing, a response is the business's, and so is a column that greets and thanks."""
    greets = bool(column.values) and column.mostly(lambda value: _TO_A_CUSTOMER.match(str(value)))
    return not column.says("ask") and (greets or column.says("response"))


def _running_words(column: Column) -> float:
    words = [word for value in column.values for word in str(value).split()[1:]]
    return sum(word[0].isalpha() and not word.istitle() for word in words) / max(len(column.values), 1)


def _is_free(column: Column, words: float) -> bool:
    """Typed rather than chosen: choices are short, and they repeat."""
    running = _running_words(column)
    return running >= words and (running >= _PROSE or 3 * len(set(column.values)) > len(column.values))


def names_items(column: Column) -> bool:
    """A film's or a place's title is in capitals, and repeats."""
    titles = column.values
    in_capitals = 2 * _running_words(column) * len(titles) <= sum(len(str(title).split()) - 1 for title in titles)
    return column.kinds == {"title"} and in_capitals and 0 < 3 * len(set(titles)) <= len(titles)


def _purpose(column: Column) -> Purpose:
    if column.says("title", "headline") and column.kinds <= {"title", "headline", "review", "text"}:
        return "title"
    if column.says("complaint"):
        # "Pros and cons" and "Any comments or suggestions?" ask for more than complaints.
        is_mixed = column.says("praise", "review") and _EITHER.search(column.english_wording)
        return "other" if is_mixed or (column.says("praise") and not column.says("unknown")) else "cons"
    if column.says("praise"):
        return "pros" if not column.says("not") else "other" if _EITHER.search(column.english_wording) else "cons"
    return "body" if names_writing(column.english_wording) else "other"


def arrange(columns: list[Column]) -> dict[Column, Purpose]:
    """Only one box is the body, and a lone box needs no heading."""
    purposes = {column: _purpose(column) for column in columns}
    plain = [column for column in columns if purposes[column] in ("body", "other")]
    sole = [column for column in plain if len(plain) == 1 and not column.says("ask")]
    bodies = columns if len(columns) == 1 else [column for column in plain if purposes[column] == "body"] or sole
    purposes.update((column, "body" if column is bodies[0] else "other") for column in bodies)
    return dict(sorted(purposes.items(), key=lambda box: get_args(Purpose).index(box[1])))


def join_boxes(boxes: dict[Column, Purpose], values: list[Any]) -> str:
    filled = {box: str(value).strip() for box, value in zip(boxes, values, strict=True) if not is_blank(value)}
    body = next((text for box, text in filled.items() if boxes[box] == "body"), "")
    sides = [box for box in filled if boxes[box] in _SIDES]
    headings = _headings(" ".join(filled.values())[:300].lower(), sides[0].lang) if sides else ()
    parts = []
    for box, text in filled.items():
        # Some sites fill a missing title with the opening of the body, or with the stars, which must not judge it.
        is_cut = text.endswith(("...", "…")) and body.startswith(text.rstrip(".… "))
        if boxes[box] == "title" and (is_cut or text == body or _STARS.fullmatch(text)):
            continue
        heading = headings[_SIDES.index(boxes[box])] if box in sides else box.wording
        parts.append(text if boxes[box] in ("title", "body") else f"{heading.rstrip(':')}: {text}")
    return "\n\n".join(parts)


def _headings(written: str, lang_of_names: str | None) -> tuple[str, ...]:
    """In the text's language. In doubt, that is the language of the columns' names."""
    if len(re.findall("[а-яё]", written)) > len(re.findall("[a-z]", written)):
        return _HEADINGS["ru"]
    lang = language_of(Review(id="", text=written), lang_of_names) if lang_of_names else detected_language(written)
    return _HEADINGS[lang if lang in _HEADINGS and lang != "ru" else lang_of_names or "en"]
