"""Which columns the reviewer wrote in, and the one text that they make."""

import re
from typing import Any, Literal, get_args

from msgspec import Struct

from aspectstream.files.names import Kinds, kinds_of, names_writing, rank
from aspectstream.files.ratings import read_rating
from aspectstream.files.samples import Samples, is_blank

Purpose = Literal["title", "body", "pros", "cons", "other"]  # in the order of the text

_HEADINGS = {"pros": ("Pros", "Плюсы"), "cons": ("Cons", "Минусы")}
_NOT_WRITING = {"id", "time", "lang", "count", "other", "name", "code", "reply"}
_NOT_WORDS = re.compile(r"[\d\[{]|\S+[@/]\S+$|.*\?$")
_TO_A_CUSTOMER = re.compile(
    r"(dear|hello|hi|здравствуйте|добрый день)\b|(thank(s| you)\b[^.!]* for|we(.re| are)\b[^.!]* (sorry|glad))\b",
    re.IGNORECASE,
)
_STARS = re.compile(r"(One|Two|Three|Four|Five) Stars?")
_PHRASE, _PROSE = 0.5, 2.5  # words in a value, on average, that are neither its first nor a name


class Box(Struct, frozen=True):
    column: str
    purpose: Purpose
    wording: str


def find_boxes(samples: Samples) -> list[str]:
    """The body, then whatever else the reviewer was asked to write. A reply to the review is never one of them."""
    kinds = {name: kinds_of(samples.wording(name)) for name in samples.values}
    names = [name for name in kinds if _may_be_written(kinds[name]) and samples.mostly(name, _is_text)]
    answers = [name for name in names if _is_answer(name, kinds[name], samples)]
    found = _boxes_among([name for name in names if name not in answers], kinds, samples)
    if all(_purpose(kinds[name]) == "title" for name in found):
        # With nothing else to read, a response is the respondent's, and a comment is one however it opens.
        own = [name for name in answers if "unknown" not in kinds[name]]
        found += sorted(own, key=lambda name: -_running_words(samples.values[name]))[:1]
    return found or (names if len(kinds) == 1 else [])


def _boxes_among(names: list[str], kinds: dict[str, Kinds], samples: Samples) -> list[str]:
    values = samples.values
    bodies = [name for name in names if rank("text", name) is not None]
    body = min(
        bodies, key=lambda name: (not values[name], rank("text", name), -_running_words(values[name])), default=None
    )
    others = [name for name in names if name != body and _holds_writing(name, kinds[name], samples, body)]
    asked = [name for name in others if _is_asked_for(kinds[name], values[name])]
    if not (body and values[body]):
        # With no column named as the body, it is known by its values.
        unnamed = [name for name in others if name not in asked and _is_free(values[name], _PHRASE)]
        prose = [name for name in unnamed if _is_free(values[name], _PROSE)]
        asked += prose or (unnamed if len(unnamed) == 1 and not asked else [])
    return [body, *asked] if body else asked


def _may_be_written(kinds: Kinds) -> bool:
    is_reply = "staff" in kinds and not {"praise", "complaint"} & set(kinds)
    return "ask" in kinds or not (is_reply or _NOT_WRITING & set(kinds))


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and (any(map(str.isalpha, value)) or not read_rating(value))


def _holds_writing(name: str, kinds: Kinds, samples: Samples, body: str | None) -> bool:
    """Not numbers, links, questions, ticked choices, the item's description, or a cleaned copy of the body."""
    if {"item", "site"} & set(kinds) and not {"review", "ask", "praise", "complaint"} & set(kinds):
        return False
    if not samples.values[name]:
        return True
    is_copy = False
    if body and _purpose(kinds) in ("body", "other") and "ask" not in kinds:
        rows = samples.by_row[body]
        pairs = [(value, rows[number]) for number, value in samples.by_row[name].items() if number in rows]
        is_copy = 2 * sum(_are_alike(str(one), str(other)) for one, other in pairs) > len(pairs)
    return not is_copy and samples.mostly(name, lambda value: not (read_rating(value) or _NOT_WORDS.match(str(value))))


def _are_alike(one: str, other: str) -> bool:
    fewer, more = sorted((set(re.findall(r"\w{4}", text.casefold())) for text in (one, other)), key=len)
    return one == other or len(fewer & more) > 0.7 * len(fewer)


def _is_asked_for(kinds: Kinds, values: list[Any]) -> bool:
    is_plain = "unknown" not in kinds and ("ask" not in kinds or not values)
    if _purpose(kinds) == "title":
        return not names_items(values) or kinds != ("title",)
    if is_plain and names_writing(kinds) and not {"rating", "stars", "score"} & set(kinds):
        return not values or _is_free(values, 0)
    if _purpose(kinds) in _HEADINGS:  # One word may answer these.
        return _is_free(values, 0 if "ask" in kinds else _PHRASE)
    return ("ask" in kinds or names_writing(kinds)) and _is_free(values, 2 * _PHRASE)


def _is_answer(name: str, kinds: Kinds, samples: Samples) -> bool:
    """Beside other writing, a response is the business's, and so is a column that greets and thanks."""
    greets = samples.values[name] and samples.mostly(name, lambda value: _TO_A_CUSTOMER.match(str(value)))
    return "ask" not in kinds and bool(greets or "response" in kinds)


def _running_words(values: list[Any]) -> float:
    words = [word for value in values for word in str(value).split()[1:]]
    return sum(word[0].isalpha() and not word.istitle() for word in words) / max(len(values), 1)


def _is_free(values: list[Any], words: float) -> bool:
    """Typed rather than chosen: choices are short, and they repeat."""
    running = _running_words(values)
    return bool(values) and running >= words and (running >= _PROSE or 3 * len(set(values)) > len(values))


def names_items(titles: list[Any]) -> bool:
    """A film's or a place's title is in capitals, and repeats."""
    later_words = sum(len(str(title).split()) - 1 for title in titles)
    return 0 < 3 * len(set(titles)) <= len(titles) and 2 * _running_words(titles) * len(titles) <= later_words


def _purpose(kinds: Kinds) -> Purpose:
    if {"title", "headline"} & set(kinds) and set(kinds) <= {"title", "headline", "review", "text"}:
        return "title"
    praise = "praise" in kinds
    if "complaint" in kinds:
        return "other" if praise and ("or" in kinds or "unknown" not in kinds) else "cons"
    if praise:
        return "cons" if "not" in kinds else "pros"
    return "body" if names_writing(kinds) else "other"


def arrange(columns: list[str], samples: Samples) -> list[Box]:
    """Only one box is the body, and a lone box needs no heading."""
    purposes = {name: _purpose(kinds_of(samples.wording(name))) for name in columns}
    plain = [name for name in columns if purposes[name] in ("body", "other")]
    sole = [name for name in plain if len(plain) == 1 and "ask" not in kinds_of(samples.wording(name))]
    bodies = columns if len(columns) == 1 else [name for name in plain if purposes[name] == "body"] or sole
    purposes.update((name, "body" if name == bodies[0] else "other") for name in bodies)
    boxes = [Box(name, purposes[name], samples.wording(name)) for name in columns]
    return sorted(boxes, key=lambda box: get_args(Purpose).index(box.purpose))


def join_boxes(boxes: list[Box], values: list[Any]) -> str:
    filled = {box: str(value).strip() for box, value in zip(boxes, values, strict=True) if not is_blank(value)}
    body = next((text for box, text in filled.items() if box.purpose == "body"), "")
    written = " ".join(filled.values())[:300].lower()
    is_russian = len(re.findall("[а-яё]", written)) > len(re.findall("[a-z]", written))
    parts = []
    for box, text in filled.items():
        # Some sites fill a missing title with the opening of the body, or with the stars, which must not judge it.
        is_cut = text.endswith(("...", "…")) and body.startswith(text.rstrip(".… "))
        if box.purpose == "title" and (is_cut or text == body or _STARS.fullmatch(text)):
            continue
        heading = _HEADINGS[box.purpose][is_russian] if box.purpose in _HEADINGS else box.wording
        parts.append(text if box.purpose in ("title", "body") else f"{heading.rstrip(':')}: {text}")
    return "\n\n".join(parts)
