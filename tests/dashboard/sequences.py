"""Random histories of reviews, edits, deletions, replays, re-scores, corrections, and edits of aspects and themes."""

import random
from itertools import product

import msgspec
from msgspec.structs import replace

from dashboard.profile import Profile
from dashboard.records import Removal, read_record
from models.catalog import Aspect, ModelInfo, Theme
from models.correction import Correction
from models.event import AspectRef, Cue, Event, Opinion, Revision, Sentence, Span, ThemeRef
from tests.dashboard import recount

NAMES = {"a1": "food", "a2": "service", "a3": "price", "a4": "parking", "a5": "decor"}
THEMES = [
    Theme(id=f"t{number}", name=f"saying {number}", aspect=aspect, polarity=polarity)
    for number, (aspect, polarity) in enumerate(product(["a1", "a2", "a3", None], ["negative", "negative", "positive"]))
]
POLARITIES = ["positive", "negative", "negative", "neutral"]
ITEMS = ["Joe's Café", "inn", "=1+1", None]
TIMES = ["2025-12-31T23:30:00-05:00", "2026-01-15", "2026-02-01T10:00:00Z", "2026-02-01T10:00:00Z", "2041-03-01", None]
META = {"country": ["DE", "US", "FR", None], "cabin": ["first", "economy"], "version": [2, 2.5, None]}
WORDS = ["Refund", "refused", "prefund", "ВОЗВРАТ", "wi-fi", "Straße", "😀 later"]
SEARCHES = ["ref", "REFUND", "возв", "fi", "strasse ref", "nothing"]


class History:
    """`advance` makes some things happen. The attributes then say what has, and `play` tells a store.

    records: all events and removals, in the order of delivery, repeats included
    corrections: those in force, by id
    infos: every model's description, oldest first; `info` is the serving one
    """

    def __init__(self, seed, *, ids=25):
        self.dice, self.ids = random.Random(seed), [f"r{number}" for number in range(ids)]
        self.records, self.corrections, self.infos = [], {}, []
        self._live, self._clock, self._played = {}, 0, (0, None, {})
        self._publish([Aspect(id=aspect, name=name) for aspect, name in NAMES.items()], THEMES[:-3])

    def advance(self, steps):
        moves = {self._write: 8, self._delete: 1, self._replay: 2, self._rescore: 2, self._correct: 3}
        moves |= {self._take_back: 0.5, self._edit_aspects: 2, self._edit_themes: 2}
        for move in self.dice.choices(list(moves), list(moves.values()), k=steps):
            move()
        return self

    def play(self, store):
        """What has happened since the last call, as the dashboard role would tell it."""
        delivered, info, corrections = self._played
        calls = [lambda: store.add(map(through_kafka, self.records[delivered:]))]
        if info is not self.info:
            calls.append(lambda: store.serve([Profile(self.info)], history=self.infos))
        self.dice.shuffle(calls)
        for call in calls:
            call()
        if corrections != self.corrections:
            store.set_corrections(self.corrections.values())
        self._played = (len(self.records), self.info, dict(self.corrections))

    def rebuild(self, store):
        """Everything, into an empty store, from a compacted topic whose partitions are read in any order."""
        latest = {}
        for record in sorted(self.records, key=lambda record: record.revision):
            latest[record.id] = record
        store.serve([Profile(self.info)], history=self.infos)
        store.set_corrections(self.corrections.values())
        store.add(map(through_kafka, self.dice.sample(list(latest.values()), len(latest))))

    def filters(self, *, with_theme=False):
        """Some parameters of the API."""
        dice, pairs = self.dice, [f"{name}:{value or ''}" for name, values in META.items() for value in values]
        choices = {
            "item": dice.choice(ITEMS[:-1]),
            "from": dice.choice(["2026-01", "2026-02"]),
            "to": dice.choice(["2025-12", "2026-02"]),
            "where": dice.sample(pairs, dice.randint(1, 3)),
            "q": dice.choice(SEARCHES),
        }
        if with_theme and (shown := list(recount.shown_themes(self))):
            return {"theme": dice.choice(shown)} | self.filters()
        return {name: choices[name] for name in dice.sample(list(choices), dice.randint(0, 2))}

    def _revision(self):
        self._clock += 1
        return Revision(1_780_000_000_000 + self._clock, self.dice.randrange(3), self._clock)

    def _write(self):
        """A new review, or an edit that keeps some sentences and moves them."""
        dice, review_id = self.dice, self.dice.choice(self.ids)
        before = self._live.get(review_id)
        sentences = [before.text[s.start : s.end] for s in before.sentences if dice.random() < 0.6] if before else []
        for place in range(dice.randint(0 if sentences else 1, 4)):
            sentences.insert(0, f"The thing was so-so, {dice.choice(WORDS)} {self._clock}x{place}.")
        text = " ".join(sentences)
        meta = {name: dice.choice(values) for name, values in META.items()}
        unread = Event(
            id=review_id,
            text=text,
            item=dice.choice(ITEMS),
            rating=dice.choice([1, 2.5, 4, 5, None]),
            time=dice.choice(TIMES),
            lang="en" if dice.random() < 0.9 else "de",
            meta=before.meta if before and dice.random() < 0.5 else meta,
            status="unsupported_language",
            model=None,
            provisional=False,
            sentences=[Sentence(text.index(each), text.index(each) + len(each), []) for each in sentences],
            opinions=[],
            revision=self._revision(),
        )
        self._send(unread)

    def _send(self, event):
        """As read by the serving model, which may miss an opinion or draw it otherwise than the last did."""
        dice, aspects, opinions = self.dice, {each.id: each for each in self.info.aspects}, []
        for place, sentence in enumerate(event.sentences):
            if dice.random() < 0.85:
                found = dice.choice([*aspects, None])
                heir = found and aspects[self.info.heir(found)]
                answer = AspectRef(heir.id, heir.name) if heir and not heir.hidden else None
                start, end = sentence.start + dice.choice([0, 4]), sentence.start + 9
                target = Span(event.text[start:end], start, end) if dice.random() < 0.9 else None
                cues = [Cue("so-so", sentence.start + 14, sentence.start + 19, dice.random() < 0.2)]
                found_as = found if found != (answer and answer.id) else None
                polarity = dice.choice(POLARITIES)
                tags = self._tags(found, polarity)
                opinions.append(Opinion(place, answer, target, cues, polarity, dice.random(), found_as, **tags))
        if event.lang == "en":
            event = replace(event, status="ok", model=self.info.version, opinions=opinions)
        self._live[event.id] = event
        self.records.append(event)

    def _tags(self, aspect, polarity):
        """Some events are from before there were themes."""
        if self.dice.random() < 0.1:
            return {}
        is_overall, themes = not aspect and self.dice.random() < 0.5, {each.id: each for each in self.info.themes}
        fitting = [each.id for each in themes.values() if (each.aspect, each.polarity) == (aspect, polarity)]
        if is_overall or not (found := self.dice.choice([*fitting, *fitting, None])):
            return {"overall": is_overall, "theme": None}
        heir = themes[recount.theme_heir(self.info, found)]
        answer = None if heir.hidden else ThemeRef(heir.id, heir.name)
        return {"overall": False, "theme": answer, "theme_found_as": None if answer and heir.id == found else found}

    def _delete(self):
        review_id = self.dice.choice(self.ids)
        self._live.pop(review_id, None)
        self.corrections = {label: each for label, each in self.corrections.items() if each.review != review_id}
        self.records.append(Removal(review_id, self._revision()))

    def _replay(self):
        start = self.dice.randrange(len(self.records) + 1)
        self.records += self.records[start : start + self.dice.randint(1, 6)]

    def _rescore(self):
        for event in self.dice.sample(list(self._live.values()), min(3, len(self._live))):
            self._send(event)

    def _correct(self):
        dice = self.dice
        if choices := [(event, opinion) for event in self._live.values() for opinion in event.opinions]:
            new = Correction.of(*dice.choice(choices))
            same = [each for each in self.corrections.values() if each.sentence == new.sentence]
            change = dice.choice(
                [{"polarity": dice.choice([*POLARITIES, "none"])}, {"aspect": dice.choice([*NAMES, "overall"])}]
            )
            correction = replace(same[0] if same else new, **change)
            self.corrections[correction.id] = correction

    def _take_back(self):
        if self.corrections:
            del self.corrections[self.dice.choice(list(self.corrections))]

    def _edit_aspects(self):
        dice, aspects = self.dice, {each.id: each for each in self.info.aspects}
        one, other = (aspects[each] for each in dice.sample(list(aspects), 2))
        match dice.choice(["rename", "hide", "merge", "merge", "unmerge", "retire", "roll back"]):
            case "rename":
                aspects[one.id] = replace(one, name=f"{NAMES[one.id]} {len(self.infos)}")
            case "hide":
                aspects[one.id] = replace(one, hidden=not one.hidden)
            case "merge" if not one.merged_into and self.info.heir(other.id) != one.id:
                aspects[one.id] = replace(one, merged_into=other.id)
            case "unmerge":
                aspects[one.id] = replace(one, merged_into=None)
            case "retire" if len(aspects) > 3 and all(each.merged_into != one.id for each in aspects.values()):
                del aspects[one.id]
            case "roll back":
                self.info = dice.choice(self.infos)
                return
        self._publish(list(aspects.values()), self.info.themes)

    def _edit_themes(self):
        dice, themes = self.dice, {each.id: each for each in self.info.themes}
        one = dice.choice(list(themes.values()))
        other = dice.choice([each for each in themes.values() if each.polarity == one.polarity])
        match dice.choice(["rename", "hide", "merge", "merge", "unmerge", "move", "discover"]):
            case "rename":
                themes[one.id] = replace(one, name=f"saying {one.id} {len(self.infos)}")
            case "hide":
                themes[one.id] = replace(one, hidden=not one.hidden)
            case "merge" if not one.merged_into and recount.theme_heir(self.info, other.id) != one.id:
                themes[one.id] = replace(one, merged_into=other.id)
            case "unmerge":
                themes[one.id] = replace(one, merged_into=None)
            case "move":
                themes[one.id] = replace(one, aspect=dice.choice(self.info.aspects).id)
            case "discover":
                themes = {each.id: each for each in THEMES} | themes
        self._publish(self.info.aspects, list(themes.values()))

    def _publish(self, aspects, themes):
        into = {each.id: each.merged_into for each in aspects}

        def heir(aspect):
            return heir(into[aspect]) if into[aspect] else aspect

        id_map = {each: heir(each) if each in into else None for each in NAMES if into.get(each, True)}
        version = f"en-{len(self.infos) + 1}"
        self.info = ModelInfo(
            version=version, lang="en", method="test", provisional=False, aspects=aspects, id_map=id_map, themes=themes
        )
        self.infos.append(self.info)


def through_kafka(record):
    if isinstance(record, Removal):
        return read_record(None, key=record.id.encode(), revision=msgspec.json.encode(record.revision))
    return read_record(msgspec.json.encode(record), key=record.id.encode())
