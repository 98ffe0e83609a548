"""The one function that turns reviews into events. The agent, the commands and HTTP all call it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import UNSET, Struct, UnsetType

from models.attachment import described_nouns
from models.event import Event, JudgedTarget, Opinion, Sentence
from models.judgement import find_opinions, judge_targets, score_aspects, tag_sentences
from models.languages.detection import language_of
from models.modifications import count_modifications
from models.parsed import parsed_review
from models.parsing.parser import Parser, load_parser
from models.reading import Reading
from models.review import Review
from models.snapshot import Snapshot
from models.syntax import read_syntax


class Analysis(Struct, frozen=True):
    event: Event
    counts: dict[str, int] = {}  # see `models.modifications`
    parsed: bytes | None = None  # see `models.parsed`


class Analyzer:
    """A language is switched on by giving a snapshot for it. Not thread-safe."""

    def __init__(
        self, snapshots: Iterable[Snapshot], *, default_lang: str = "en", pipelines: Mapping[str, str] | None = None
    ) -> None:
        self._default_lang = default_lang
        self._pipelines = pipelines or {}
        self._snapshots: dict[str, Snapshot] = {}
        self._parsers: dict[str, Parser] = {}
        for snapshot in snapshots:
            self.swap(snapshot)

    @property
    def versions(self) -> dict[str, str]:
        return {lang: snapshot.version for lang, snapshot in self._snapshots.items()}

    def swap(self, snapshot: Snapshot) -> None:
        if snapshot.lang not in self._parsers:
            self._parsers[snapshot.lang] = load_parser(snapshot.lang, self._pipelines.get(snapshot.lang))
        self._snapshots[snapshot.lang] = snapshot

    def analyze(self, reviews: Sequence[Review], *, learn: bool = False) -> list[Analysis]:
        """One analysis a review, in order. With `learn`, each also carries what the trainer needs."""
        langs = [language_of(review, self._default_lang) for review in reviews]
        by_lang = defaultdict(list)
        for lang, review in zip(langs, reviews, strict=True):
            by_lang[lang].append(review)
        analyses = {lang: iter(self._analyze(lang, group, learn)) for lang, group in by_lang.items()}
        return [next(analyses[lang]) for lang in langs]

    def _analyze(self, lang: str, reviews: Sequence[Review], learn: bool) -> list[Analysis]:
        if (snapshot := self._snapshots.get(lang)) is None:
            return [Analysis(_event(review, lang, None, [], [], UNSET)) for review in reviews]

        texts = [review.text for review in reviews]
        parse = self._parsers[lang].parse(texts)
        syntax = read_syntax(parse, lang)
        reading = Reading(parse, syntax, described_nouns(syntax), snapshot.sentiment)
        aspects = score_aspects(reading, snapshot)
        sentences = tag_sentences(parse, snapshot, aspects.sentences)
        opinions = find_opinions(reading, snapshot, aspects.mentions, texts)
        targets = judge_targets(reading, snapshot, [review.targets or [] for review in reviews])
        events = [
            _event(review, lang, snapshot, sentences[i], opinions[i], UNSET if review.targets is None else targets[i])
            for i, review in enumerate(reviews)
        ]
        if not learn:
            return [Analysis(event) for event in events]
        counts = count_modifications(parse, syntax, reading.described)
        return [
            Analysis(events[i], counts[i], parsed_review(review, parse, i).to_bytes())
            for i, review in enumerate(reviews)
        ]


def _event(
    review: Review,
    lang: str,
    snapshot: Snapshot | None,
    sentences: list[Sentence],
    opinions: list[Opinion],
    targets: list[JudgedTarget] | UnsetType,
) -> Event:
    return Event(
        id=review.id,
        text=review.text,
        item=review.item,
        rating=review.rating,
        time=review.time,
        lang=lang,
        meta=review.meta,
        status="ok" if snapshot else "unsupported_language",
        model=snapshot.version if snapshot else None,
        provisional=snapshot.provisional if snapshot else False,
        sentences=sentences,
        opinions=opinions,
        targets=targets,
    )
