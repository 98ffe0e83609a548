"""Makes labelled lists, scores and emoji verdicts. Their things are drawn at random, so only the form can tell."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random

from msgspec import Struct

from models.review import Polarity
from trainer.evaluation.gold import GoldOpinion, GoldReview, Offsets
from trainer.options import read_toml

_EMOJI: dict[Polarity, list[str]] = {
    "positive": [*"👍👌👏🙌😍🥰😊😀😃😁😋🤤🤩😻❤💕💖💙💚💯🔥✅🎉🥳🙂😘", "👍🏽", "❤️", ":)", ":-)", ":D", "<3"],
    "negative": [*"👎😡😠🤬😤😞😔😢😒🙄😩😫😖🤢🤮💩❌💔🤦☹🙁😕😣🗑😑", "👎🏻", "☹️", ":(", ":-(", ">:("],
}


class FormWording(Struct, frozen=True):
    """Commas part the choices."""

    headings: str
    non_answers: str
    articles: str
    conjunction: str
    out_of: str
    stars: str

    def pros_and_cons(self, dice: Random) -> list[str]:
        pairs = _choices(self.headings)
        return dice.choice([*pairs[:1] * (len(pairs) // 2), *pairs]).split("/")


def _choices(listing: str) -> list[str]:
    return [choice.strip() for choice in listing.split(",")]


@cache
def wording_of(lang: str) -> FormWording:
    return read_toml(Path(__file__).with_name("wording.toml"), dict[str, FormWording])[lang]


class _Draft:
    def __init__(self, wording: FormWording) -> None:
        self.wording, self.text = wording, ""
        self.opinions: list[GoldOpinion] = []

    def write(self, words: str, then: str = "") -> Offsets:
        start, self.text = len(self.text), self.text + words + then
        return start, start + len(words)

    def article(self, dice: Random) -> str:
        return f"{dice.choice(_choices(self.wording.articles))} ".lstrip() if dice.random() < 0.35 else ""

    def judge(self, target: Offsets | None, cue: Offsets, polarity: Polarity) -> None:
        self.opinions.append(GoldOpinion(target=target, cue=cue, polarity=polarity))


def made_form(lang: str, things: Sequence[str], dice: Random) -> GoldReview:
    draft, case = _Draft(wording_of(lang)), dice.randrange(3)
    chosen = [(thing, thing.lower(), thing.capitalize())[case] for thing in dice.sample(things, 10)]
    dice.choice([_list, _list, _scores, _emoji])(draft, chosen, dice)
    return GoldReview(lang=lang, text=draft.text.rstrip(" ,\n"), opinions=draft.opinions)


def _list(draft: _Draft, things: list[str], dice: Random) -> None:
    wording = draft.wording
    after_heading, between, ending = dice.choice(
        [
            *[(": ", ", ", ending) for ending in (". ", "\n", "\n\n", "\n\n", ".\n\n", " ")],
            *[
                (": ", f" {wording.conjunction} ", "\n\n"),
                (": ", "; ", ". "),
                (" - ", ", ", "\n"),
                (": ", ". ", ".\n\n"),
            ],
            *[
                (f"{colon}\n{bullet}", f"\n{bullet}", "\n\n")
                for bullet in ("", "- ", "* ", "• ")
                for colon in (":", "")
            ],
        ]
    )
    sides: list[tuple[str, Polarity]] = list(zip(wording.pros_and_cons(dice), ("positive", "negative"), strict=True))
    for heading, polarity in dice.choice([sides, sides, sides, sides[::-1], sides[:1], sides[1:]]):
        cue, count = draft.write(heading, after_heading), dice.choice([0, 1, 1, 2, 2, 3, 4, 5])
        if not count:
            draft.write(dice.choice(_choices(wording.non_answers)), ending)
        article = draft.article(dice)
        for left in reversed(range(count)):
            draft.write(article)
            draft.judge(draft.write(things.pop(), between if left else ending), cue, polarity)


def _scores(draft: _Draft, things: list[str], dice: Random) -> None:
    top, colon = dice.choice([5, 10]), dice.choice([": ", ": ", " ", " - ", " = "])
    between = dice.choice([", ", "\n", ". ", "; ", " | ", " "])
    has_words = [f"{{}} {draft.wording.out_of} {{}}", *[f"{{}} {draft.wording.stars}"] * (top == 5)]
    pattern = dice.choice(["{}/{}", "{}/{}", "{}/{}", "{} / {}", *has_words])
    for thing in things[: dice.randint(1, 4)]:
        score = dice.randint(0 if top == 10 else 1, top)
        polarity: Polarity = "negative" if score / top <= 0.4 else "positive" if score / top >= 0.7 else "neutral"
        draft.judge(draft.write(thing, colon), draft.write(pattern.format(score, top), between), polarity)


def _emoji(draft: _Draft, things: list[str], dice: Random) -> None:
    gap, between = dice.choice(["", " ", " ", ": "]), dice.choice([" ", "\n", ", "])
    for thing in dice.choice([[""], things[:1], things[:2], things[:3]]):
        polarity = dice.choice(list(_EMOJI))
        draft.write(draft.article(dice) if thing else "")
        target = draft.write(thing, gap) if thing else None
        draft.judge(target, draft.write(dice.choice(_EMOJI[polarity]) * dice.choice([1, 1, 2, 3]), between), polarity)
