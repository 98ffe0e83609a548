"""Makes labelled lists, scores and emoji verdicts. Their things are drawn at random, so only the form can tell."""

from collections.abc import Sequence
from random import Random

from models.review import Polarity
from trainer.evaluation.gold import GoldOpinion, GoldReview, Offsets

HEADINGS: list[tuple[str, str]] = [
    *[("Pros", "Cons")] * 8,
    *[("PROS", "CONS"), ("pros", "cons"), ("Pro", "Con"), ("Likes", "Dislikes"), ("Liked", "Disliked")],
    *[("The good", "The bad"), ("Good", "Bad"), ("Positives", "Negatives"), ("Positive", "Negative")],
    *[("Advantages", "Disadvantages"), ("Strengths", "Weaknesses"), ("Plus", "Minus"), ("Upsides", "Downsides")],
]
_NON_ANSWERS = ["Nothing", "None", "N/A", "n/a", "NA", "nil", "-", "none really", "No comment", "Nothing at all"]
_EMOJI: dict[Polarity, list[str]] = {
    "positive": [*"👍👌👏🙌😍🥰😊😀😃😁😋🤤🤩😻❤💕💖💙💚💯🔥✅🎉🥳🙂😘", "👍🏽", "❤️", ":)", ":-)", ":D", "<3"],
    "negative": [*"👎😡😠🤬😤😞😔😢😒🙄😩😫😖🤢🤮💩❌💔🤦☹🙁😕😣🗑😑", "👎🏻", "☹️", ":(", ":-(", ">:("],
}


class _Draft:
    def __init__(self) -> None:
        self.text = ""
        self.opinions: list[GoldOpinion] = []

    def write(self, words: str, then: str = "") -> Offsets:
        start, self.text = len(self.text), self.text + words + then
        return start, start + len(words)

    def judge(self, target: Offsets | None, cue: Offsets, polarity: Polarity) -> None:
        self.opinions.append(GoldOpinion(target=target, cue=cue, polarity=polarity))


def made_form(things: Sequence[str], dice: Random) -> GoldReview:
    draft, case = _Draft(), dice.randrange(3)
    chosen = [(thing, thing.lower(), thing.capitalize())[case] for thing in dice.sample(things, 10)]
    dice.choice([_list, _list, _scores, _emoji])(draft, chosen, dice)
    return GoldReview(text=draft.text.rstrip(" ,\n"), opinions=draft.opinions)


def _list(draft: _Draft, things: list[str], dice: Random) -> None:
    after_heading, between, ending = dice.choice(
        [
            *[(": ", ", ", ending) for ending in (". ", "\n", "\n\n", "\n\n", ".\n\n", " ")],
            *[(": ", " and ", "\n\n"), (": ", "; ", ". "), (" - ", ", ", "\n"), (": ", ". ", ".\n\n")],
            *[
                (f"{colon}\n{bullet}", f"\n{bullet}", "\n\n")
                for bullet in ("", "- ", "* ", "• ")
                for colon in (":", "")
            ],
        ]
    )
    sides: list[tuple[str, Polarity]] = list(zip(dice.choice(HEADINGS), ("positive", "negative"), strict=True))
    for heading, polarity in dice.choice([sides, sides, sides, sides[::-1], sides[:1], sides[1:]]):
        cue, count = draft.write(heading, after_heading), dice.choice([0, 1, 1, 2, 2, 3, 4, 5])
        if not count:
            draft.write(dice.choice([*_NON_ANSWERS, f"No {polarity.capitalize()}"]), ending)
        article = dice.choice(["", "", "", "The ", "the "])
        for left in reversed(range(count)):
            draft.write(article)
            draft.judge(draft.write(things.pop(), between if left else ending), cue, polarity)


def _scores(draft: _Draft, things: list[str], dice: Random) -> None:
    top, colon = dice.choice([5, 10]), dice.choice([": ", ": ", " ", " - ", " = "])
    between = dice.choice([", ", "\n", ". ", "; ", " | ", " "])
    pattern = dice.choice(["{}/{}", "{}/{}", "{}/{}", "{} out of {}", "{} / {}", *["{} stars"] * (top == 5)])
    for thing in things[: dice.randint(1, 4)]:
        score = dice.randint(0 if top == 10 else 1, top)
        polarity: Polarity = "negative" if score / top <= 0.4 else "positive" if score / top >= 0.7 else "neutral"
        draft.judge(draft.write(thing, colon), draft.write(pattern.format(score, top), between), polarity)


def _emoji(draft: _Draft, things: list[str], dice: Random) -> None:
    gap, between = dice.choice(["", " ", " ", ": "]), dice.choice([" ", "\n", ", "])
    for thing in dice.choice([[""], things[:1], things[:2], things[:3]]):
        polarity = dice.choice(list(_EMOJI))
        draft.write(dice.choice(["", "", "The "]) if thing else "")
        target = draft.write(thing, gap) if thing else None
        draft.judge(target, draft.write(dice.choice(_EMOJI[polarity]) * dice.choice([1, 1, 2, 3]), between), polarity)
