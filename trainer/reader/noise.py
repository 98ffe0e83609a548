"""Spoils labelled reviews as keyboards, exports and web pages do, and moves their labels along."""

import re
from collections.abc import Callable, Iterable, Iterator
from random import Random

from msgspec.structs import replace

from trainer.evaluation.gold import GoldOpinion, GoldReview, Offsets
from trainer.reader.forms import wording_of

Edit = tuple[int, int, str]  # these characters become that text

_APOSTROPHES = [
    "",
    "",
    "",
    "’",
    "’",
    "â€™",
    "â€™",
    "&#39;",
    "&#x27;",
    "&apos;",
    "`",
    "´",
    " ",
    "?",
    "\ufffd",
    "\\'",
    "''",
]
_MARKUP = ["[b] [/b]", "[i] [/i]", "[u] [/u]", "[h1] [/h1]", "[spoiler] [/spoiler]", "** **", "* *", "_ _", "<b> </b>"]
_MARKUP += ["<em> </em>", "<p> </p>", "&quot; &quot;", "<h2> </h2>", "[quote] [/quote]"]
_LINE_BREAKS = ["<br>", "<br />", "<br /><br />", "\\n", "\r\n", " | ", "\n- ", "\n* ", "[*]", "&nbsp;", "\t"]
_FILLERS = ["blah", "words", "text", "very", "so", "and", "the", "not", "no", "never", "but", "x", "la", "filler"]


def spoilt(review: GoldReview, dice: Random) -> GoldReview:
    for noise in dice.sample(_NOISES, dice.choice([1, 2, 3])):
        review = _edited(review, noise(review, dice))
    return review


def _edited(review: GoldReview, edits: Iterable[Edit]) -> GoldReview:
    """Text that is put in at the edge of a span stays outside it."""
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        if not kept or kept[-1][1] <= edit[0]:
            kept.append(edit)

    def moved(span: Offsets | None) -> Offsets | None:
        if span is None:
            return None
        first = span[0] + sum(len(new) - (end - start) for start, end, new in kept if end <= span[0])
        return first, span[1] + sum(len(new) - (end - start) for start, end, new in kept if start < span[1])

    text = review.text
    for start, end, new in reversed(kept):
        text = text[:start] + new + text[end:]
    opinions = [replace(each, target=moved(each.target), cue=moved(each.cue)) for each in review.opinions]
    return replace(review, text=text, opinions=opinions)


def _each(pattern: str, review: GoldReview, new: str) -> Iterator[Edit]:
    return ((*match.span(), new) for match in re.finditer(pattern, review.text))


def _apostrophes(review: GoldReview, dice: Random) -> Iterable[Edit]:
    return _each(r"(?<=\w)['’](?=\w)", review, dice.choice(_APOSTROPHES))


def _capitals(review: GoldReview, dice: Random) -> Iterable[Edit]:
    change = dice.choice([str.upper, str.lower, str.lower, str.capitalize])
    return ((*word.span(), change(word[0])) for word in re.finditer(r"(?:[^\W\d_]|')+", review.text))


def _spacing(review: GoldReview, dice: Random) -> Iterable[Edit]:
    pattern, new = dice.choice(
        [(r"(?<=[^\W\d][.,!]) +", ""), (r"[.,!]+(?=\s|$)", ""), (r"(?=[.,!] )", " "), (" ", "  ")]
    )
    return _each(pattern, review, new)


def _line_breaks(review: GoldReview, dice: Random) -> Iterable[Edit]:
    return _each(r"\n+|(?<=[.!?]) +", review, dice.choice(_LINE_BREAKS))


def _markup(review: GoldReview, dice: Random) -> Iterator[Edit]:
    for opinion in dice.sample(review.opinions, min(len(review.opinions), 2)):
        ends = [end for span in (opinion.cue, dice.choice([None, opinion.target])) if span for end in span]
        opening, closing = dice.choice(_MARKUP).split()
        yield from [(min(ends), min(ends), opening), (max(ends), max(ends), closing)] if ends else []


def _misspellings(review: GoldReview, dice: Random) -> Iterator[Edit]:
    judging = {at for opinion in review.opinions for at in range(*opinion.cue or (0, 0))}
    for word in re.finditer(r"[^\W\d_]{4,}", review.text):
        if dice.random() < (0.35 if word.start() in judging else 0.04):
            at = dice.randrange(word.start() + 1, word.end() - 1)
            here, after = review.text[at], review.text[at + 1]
            stretched = here + after * dice.randint(2, 6)
            yield at, at + 2, dice.choice([after + here, here, here + dice.choice("aeiou*"), stretched, stretched])


def _preamble(_: GoldReview, dice: Random) -> Iterable[Edit]:
    return [(0, 0, dice.choice(["Update: ", "EDIT: ", "Review: ", "Comment: ", "- ", '"']))]


def _padding(_: GoldReview, dice: Random) -> Iterable[Edit]:
    """One word over and over, as people type to reach a form's least length."""
    return [(0, 0, f"{dice.choice(_FILLERS)} " * int(4 * 40 ** dice.random()) + "\n\n")]


_NOISES: list[Callable[[GoldReview, Random], Iterable[Edit]]] = [
    *(_apostrophes, _apostrophes, _apostrophes, _capitals, _capitals, _spacing, _line_breaks, _markup),
    *(_misspellings, _misspellings, _preamble, _padding),
]


def with_headings(review: GoldReview, dice: Random) -> GoldReview:
    """Heads a paragraph of praise "Pros" and one of complaints "Cons". A bare item's cue is then its heading."""
    pros, cons = wording_of(review.lang).pros_and_cons(dice)
    colon = dice.choice([": ", ":\n"])
    headings = {"positive": pros, "negative": cons}
    for paragraph in list(re.finditer(r"\S.*(?:\n.+)*", review.text))[::-1]:
        start, end = paragraph.span()
        inside = [bool(each.cue and start <= each.cue[0] < end) for each in review.opinions]
        polarities = {each.polarity for each, within in zip(review.opinions, inside, strict=True) if within}
        if len(polarities) == 1 and (heading := headings.get(polarities.pop())):
            review = _edited(review, [(start, start, heading + colon)])
            opinions: list[GoldOpinion] = [
                replace(each, cue=(start, start + len(heading))) if within and each.cue == each.target else each
                for each, within in zip(review.opinions, inside, strict=True)
            ]
            review = replace(review, opinions=opinions)
    return review


def beside_original(review: GoldReview, foreign: str, dice: Random) -> GoldReview:
    """As Google exports a translated review. The foreign part is not the reader's to judge."""
    end, mark = len(review.text), "(Translated by Google)"
    after = [(0, 0, f"{mark} "), (end, end, f"\n\n(Original)\n{foreign}")]
    return _edited(review, dice.choice([after, [(0, 0, f"{foreign}\n\n{mark}\n")]]))
