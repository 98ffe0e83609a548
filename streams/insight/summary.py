"""What one event adds to the dashboard. The ledger and the report both count with this."""

from typing import NamedTuple

from msgspec import Struct

from dashboard.times import read_time
from models.event import Event, Opinion
from models.review import Polarity

# A tally is a sparse map of counters. These are its keys, beside an aspect's id followed by a mark or by LOST.
Tally = dict[str, int]
REVIEWS, RATED, STARS, MODEL_PREFIX, LOST = "n", "r", "s", "@", "*"
MARKS: dict[Polarity, str] = {"positive": "+", "neutral": "=", "negative": "-"}
OVERALL = "_"  # stands for the null aspect: the thing as a whole
STAR_PARTS = 120  # stars are counted in whole parts, so that taking a review back is exact

_QUOTE_LENGTH = 280


class Mention(Struct, frozen=True, array_like=True, gc=False):
    """One review's verdict on one aspect, and where in its text the clearest opinion behind that verdict is."""

    aspect: str
    mark: str
    start: int
    end: int
    target: tuple[int, int] | None
    cues: list[tuple[int, int, bool]]  # like `target`, counted from `start`; true if negated


class Summary(Struct, frozen=True, array_like=True, gc=False):
    """apply_changes.lua reads the fields up to `tally`, by position."""

    model: str
    lang: str
    item: str
    when: str  # ISO 8601 on the writer's own clock, with no offset, or ""
    verdicts: str  # such as " a3+ a7-"
    tally: Tally
    mentions: list[Mention]


class Listing(NamedTuple):
    """A review in an index. Listings sort by review time, undated ones first, and then by arrival."""

    when: str
    id: str
    verdicts: str

    @classmethod
    def decode(cls, member: bytes) -> "Listing":
        when, _, rest = member.decode().split("\t", 2)
        review_id, _, verdicts = rest.rpartition("\t")
        return cls(when, review_id, verdicts)


def summarise(event: Event) -> Summary | None:
    """None if no model could read the review."""
    if event.model is None:
        return None
    by_aspect: dict[str, list[Opinion]] = {}
    for opinion in event.opinions:
        by_aspect.setdefault(opinion.aspect.id if opinion.aspect else OVERALL, []).append(opinion)
    mentions = [_mention(event, aspect, opinions) for aspect, opinions in by_aspect.items()]
    verdicts = [each.aspect + each.mark for each in mentions]
    tally = dict.fromkeys([REVIEWS, MODEL_PREFIX + event.model, *verdicts], 1)
    if event.rating is not None:
        tally[RATED], tally[STARS] = 1, round(event.rating * STAR_PARTS)
        blamed = [each.aspect for each in mentions if each.mark == MARKS["negative"] and each.aspect != OVERALL]
        if missing := 5 * STAR_PARTS - tally[STARS]:
            tally.update((aspect + LOST, missing // len(blamed)) for aspect in blamed)
    when = read_time(event.time, with_offset=False) or ""
    return Summary(event.model, event.lang, event.item or "", when, " ".join(["", *verdicts]), tally, mentions)


def _mention(event: Event, aspect: str, opinions: list[Opinion]) -> Mention:
    """A review has one vote on an aspect however much it says, which keeps a rant from counting as a crowd."""
    best = opinions[0]
    verdict = best.polarity
    if len(opinions) > 1:
        polarities = [each.polarity for each in opinions]
        lead = polarities.count("positive") - polarities.count("negative")
        verdict = "positive" if lead > 0 else "negative" if lead < 0 else "neutral"
        best = max(opinions, key=lambda each: (each.polarity == verdict, each.target is not None, each.confidence))
    sentence = event.sentences[best.sentence]
    start, end = sentence.start, sentence.end
    if end - start > _QUOTE_LENGTH:
        focus = best.target or (best.cues[0] if best.cues else sentence)
        start = max(start, min(focus.start - _QUOTE_LENGTH // 2, end - _QUOTE_LENGTH))
        end = start + _QUOTE_LENGTH
    target = (best.target.start - start, min(best.target.end, end) - start) if best.target else None
    cues = [
        (cue.start - start, cue.end - start, cue.negated) for cue in best.cues if start <= cue.start < cue.end <= end
    ]
    return Mention(aspect, MARKS[verdict], start, end, target, cues)
