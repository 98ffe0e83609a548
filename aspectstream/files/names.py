"""What the words in a column's name say about it."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise

from aspectstream.files.glossary import LANGUAGES_GLOSSED, gloss, own_words
from aspectstream.files.options import ReadOptions, ReviewField

# Each entry is a regular expression, and may take an "s".
_WORDS = {
    "text": "text body content message verbatim wrote written текст",
    "review": r"review comment feedback opinion testimonial отзыв\w* комментари\w+",
    "title": "title",
    "headline": r"headline heading summary subject заголов\w+",
    "praise": r"pro liked? loved? enjoy(ed)? positive good best well favou?rite advantage strength benefit "
    r"плюс\w* достоинств\w* преимуществ\w* (по)?нрави\w+",
    "complaint": r"con disliked? hated? negative bad worst wrong disadvantage drawback downside weakness(es)? "
    r"complaint problem improv\w+ better change differently suggestion advice минус\w* недостат\w+ улучш\w+",
    "not": "not t least не",
    "ask": r"[?] q question what why how tell describe explain reason would что почему как",
    "which": "which",
    "response": r"response answer ответ\w*",
    "reply": "reply replies replied responded",
    "staff": r"owner developer dev manager management seller merchant vendor host agent admin продав\w+ владел\w+",
    "person": r"author reviewer user customer guest consumer client buyer profile nickname email автор\w* имя",
    "rating": r"rating rated? valuation grade оценк\w+ рейтинг",
    "stars": r"star зв[её]зд\w*",
    "overall": "overall",
    "score": "score",
    "nps": "nps promoter",
    "satisfaction": "satisfaction satisfied csat",
    "likely": "likely likelihood",
    "recommend": "recommend(ed)?",
    "thumb": "thumb voted",
    "time": "date time datetime timestamp at дата время",
    "made": r"created? creation published post(ed)? submit(ted)? recorded публикации создания",
    "changed": "updated? modified modification edited last start end completed",
    "item": "item product business restaurant hotel place app listing package clothing firm employer movie film "
    r"book drug airline товар\w* продукт\w* ресторан отель заведение приложение",
    "code": "asin sku handle артикул",
    "site": "store shop location branch venue company game course магазин филиал",
    "name": "name название",
    "id": "id uuid guid",
    "entry": "respondent ticket recommendation submission record entry",
    "lang": "lang language язык",
    "forum": "subreddit forum thread parent permalink karma upvote downvote ups downs",
    "count": "count total num number average avg mean vote helpful(ness)? useful length weighted sentiment row",
    "other": r"url uri link photo image address type status category version translat\w+ has only "
    r"scraped? crawl(ed)? fetched export(ed)? import(ed)? joined birth released?",
    "filler": "the of and or и или a is your out up full five unix utc epoch since second milli optional "
    "required open ended code detail unique",
}
_WORD = re.compile("|".join(f"(?P<{kind}>(?:{'|'.join(words.split())})s?)" for kind, words in _WORDS.items()))
_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\?")
# Steps of a path that only wrap a value, and words of praise that ask for none, as in "How did you like it?"
_IDLE = re.compile(
    r"(?i)^((attributes|properties|fields|data|node|_source)\.)+|\.(label|value)$|(?<=would you )like|like(?= to )"
    r"|(?<=how )(well|good|(much )?(did|do) you (like|enjoy))\b|best(?= descri)"
)

# The words that give a field, best first, and the others that may stand beside them.
_RULES: dict[ReviewField, tuple[str, str]] = {
    "text": ("text review", "person made"),
    "rating": (
        "rating stars overall score nps satisfaction recommend thumb",
        "review person made item site likely ask unknown",
    ),
    "time": ("time made changed", "review entry response unknown"),
    "item": ("item code site", "name title id forum"),
    "id": ("id", "review entry response"),
    "lang": ("lang", "review text"),  # A person's language is a setting of their phone or browser.
}


@lru_cache(maxsize=4096)
def kinds_of(name: str) -> tuple[str, ...]:
    """The kind of each word, in order: the same for "Review Text", "reviewText" and "REVIEWTEXT"."""
    name = _IDLE.sub("", unicodedata.normalize("NFKC", name[:300]))
    kinds = [kind for token in _TOKEN.findall(name) for kind in _split(token.casefold()) if kind != "filler"]
    kinds = [kind for kind, after in pairwise([*kinds, ""]) if (kind, after) != ("person", "review")]
    # `author.stars` is about the author, and `user_rating` about the review.
    return ("profile", *kinds) if "." in name and kinds_of(name.partition(".")[0]) == ("person",) else tuple(kinds)


@lru_cache(maxsize=4096)
def _split(token: str) -> tuple[str, ...]:
    """One word, or several that are run together."""
    for cut in range(min(len(token), 20), 0, -1):
        # A short word may open a longer one by chance, as in "context".
        if (word := _WORD.fullmatch(token[:cut])) and (
            cut == len(token) or 3 < cut < len(token) - 1 or word[0] == "app"
        ):
            rest = _split(token[cut:]) if token[cut:] else ()
            if "unknown" not in rest:
                return (str(word.lastgroup), *rest)
    return ("unknown",)


def rank(field: ReviewField, name: str) -> int | None:
    """How well a name says the field, 0 being best. None if it says something else."""
    heads, beside = (words.split() for words in _RULES[field])
    kinds = kinds_of(name)
    if field == "item" and kinds[:1] == ("which",):  # "Which branch did you visit?"
        kinds = kinds[1:2]
    if not set(kinds) <= {*heads, *beside} or (field == "text" and not names_writing(name)):
        return None
    return next((position for position, head in enumerate(heads) if head in kinds), None)


def names_writing(name: str) -> bool:
    """The last word decides: `customer_comment` is writing, `comment_author` and `review_response` are not."""
    last = [kind for kind in kinds_of(name) if kind not in ("unknown", "made")][-1:]
    return last in (["text"], ["review"], ["praise"], ["complaint"])


def in_english(name: str, lang: str | None, *, holds_ratings: bool = False) -> str:
    if not lang or "unknown" not in kinds_of(name):
        return name
    return gloss(_IDLE.sub("", name[:300]), lang, holds_ratings=holds_ratings)


def language_of_names(names: Collection[str]) -> str | None:
    """The language that explains the most of them. None if they need no more than English and Russian."""
    strange = [name[:300] for name in names if "unknown" in kinds_of(name)]

    def explained(lang: str) -> list[str]:
        return [name for name in strange if "?" in name or "unknown" not in kinds_of(in_english(name, lang))]

    def evidence(lang: str) -> tuple[int, int]:
        words = [word for name in explained(lang) for word in own_words(name, lang) if "unknown" in kinds_of(word)]
        return len(words), len(explained(lang))

    best = max(LANGUAGES_GLOSSED, key=evidence)
    return best if evidence(best)[0] else None


def plain_name(name: str) -> str:
    return re.sub(r"\([^()]*\)|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def fields_named(cells: list[str], options: ReadOptions) -> set[ReviewField]:
    """The fields that a row would name, were it the header."""
    plain = {plain_name(cell) for cell in cells if 0 < len(cell) <= 300}
    short = [cell for cell in cells if len(cell) < 60]
    # Beside a number, "Avis" is a value.
    has_number = any(cell[:1].isdigit() and not any(map(str.isalpha, cell)) for cell in cells)
    lang = None if has_number else language_of_names(short)
    readings = {in_english(cell, lang, holds_ratings=rates) for cell in short for rates in (False, True)}
    known = [name for name in readings if "unknown" not in kinds_of(name)]
    flagged = {field for field in _RULES for name in options.columns(field) if plain_name(name) in plain}
    return flagged | {field for field in _RULES for name in known if rank(field, name) is not None}
