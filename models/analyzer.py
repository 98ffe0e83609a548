"""The one function that turns reviews into events. The agent, the commands and HTTP all call it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import UNSET, Struct, UnsetType

from models.encoder import load_encoder
from models.event import Event, JudgedTarget, Opinion, Sentence
from models.grammar.modifications import count_modifications
from models.grammar.rules import read_syntax
from models.grammar.syntax import Syntax
from models.judgement import answer_found, find_opinions, judge_targets, tag_sentences
from models.languages.detection import language_of
from models.parsed import ParsedReview, parsed_review
from models.parsing.parse import Parse
from models.parsing.parser import Parser, load_parser
from models.reader.reader import load_reader
from models.review import Review
from models.sentiment.reading import Reading
from models.sharing import in_language
from models.snapshot import Snapshot
from models.tags import score_sentences


class TrainingInput(NamedTuple):
    """What the trainer needs of one review."""

    counts: dict[str, int]  # see `models.grammar.modifications`
    parsed: bytes  # see `models.parsed`


class Analysis(Struct, frozen=True):
    event: Event
    counts: dict[str, int] = {}  # these two are its `TrainingInput`, if one was asked for
    parsed: bytes | None = None


class Analyzer:
    """Reads the model's main language and `languages`. Not thread-safe."""

    def __init__(
        self,
        model: Snapshot,
        languages: Iterable[str] = (),
        *,
        default_lang: str | None = None,
        pipelines: Mapping[str, str] | None = None,
    ) -> None:
        self._default_lang = default_lang or model.lang
        self._pipelines = pipelines or {}
        self._parsers: dict[str, Parser] = {}
        self.model = model
        self.switch_on([model.lang, *languages])

    def switch_on(self, languages: Iterable[str]) -> None:
        for lang in languages:
            if lang not in self._parsers:
                self._parsers[lang] = load_parser(lang, self._pipelines.get(lang))
        self.swap(self.model)

    def swap(self, model: Snapshot) -> None:
        """For all languages at once. If it raises, the old model goes on serving."""
        snapshots = {lang: in_language(model, lang) for lang in self._parsers}
        for lang, snapshot in snapshots.items():
            load_reader(lang)  # now, so that the first review does not wait for it
            if snapshot.by_meaning:
                load_encoder(lang)
        self.model, self._snapshots = model, snapshots

    def analyze(
        self, reviews: Sequence[Review], *, learn: bool = False, parsed: Sequence[bytes | None] = ()
    ) -> list[Analysis]:
        """One analysis a review, in order. With `learn`, each also carries what the trainer needs.

        `parsed` spares the parsing: it has, for each review, None or the parse that `study` gave.
        """
        langs, by_lang = self._sorted(reviews)
        analyses = {}
        for lang, group in by_lang.items():
            own = [parse for other, parse in zip(langs, parsed, strict=False) if other == lang]
            analyses[lang] = iter(self._analyze(lang, group, learn, own))
        return [next(analyses[lang]) for lang in langs]

    def study(self, reviews: Sequence[Review]) -> list[tuple[str, TrainingInput | None]]:
        """Each one's language and, if that is switched on, what the trainer needs, without the cost of judging."""
        langs, by_lang = self._sorted(reviews)
        inputs = {}
        for lang in by_lang.keys() & self._parsers.keys():
            parse = self._parsers[lang].parse([review.text for review in by_lang[lang]])
            inputs[lang] = iter(_training_inputs(by_lang[lang], parse, read_syntax(parse, lang)))
        return [(lang, next(inputs[lang]) if lang in inputs else None) for lang in langs]

    def _sorted(self, reviews: Sequence[Review]) -> tuple[list[str], dict[str, list[Review]]]:
        langs = [language_of(review, self._default_lang) for review in reviews]
        by_lang = defaultdict(list)
        for lang, review in zip(langs, reviews, strict=True):
            by_lang[lang].append(review)
        return langs, by_lang

    def _parse(self, lang: str, reviews: Sequence[Review], parsed: Sequence[bytes | None]) -> Parse:
        known = {at: ParsedReview.from_bytes(each) for at, each in enumerate(parsed) if each}
        parse = self._parsers[lang].parse([each.text for at, each in enumerate(reviews) if at not in known])
        if not known:
            return parse
        fresh = map(parse.cut, range(len(reviews)))
        return Parse.join([known[at].cut() if at in known else next(fresh) for at in range(len(reviews))])

    def _analyze(
        self, lang: str, reviews: Sequence[Review], learn: bool, parsed: Sequence[bytes | None]
    ) -> list[Analysis]:
        if (snapshot := self._snapshots.get(lang)) is None:
            return [Analysis(_event(review, lang, None, [], [], UNSET)) for review in reviews]

        texts = [review.text for review in reviews]
        parse = self._parse(lang, reviews, parsed)
        syntax = read_syntax(parse, lang)
        reading = Reading(parse, syntax, snapshot.sentiment, load_reader(lang).find(texts, parse))
        tagger = snapshot.by_meaning
        of_opinions, of_sentences = tagger.score_opinions_and_sentences(reading, lang) if tagger else (None, None)
        judged, tags = answer_found(reading, snapshot, of_opinions)
        scores = score_sentences(reading, snapshot, tags, judged.kept, of_sentences)
        sentences = tag_sentences(reading, snapshot, scores)
        opinions = find_opinions(reading, snapshot, judged, tags, texts)
        targets = judge_targets(reading, snapshot, [review.targets or [] for review in reviews])
        events = [
            _event(review, lang, snapshot, sentences[i], opinions[i], UNSET if review.targets is None else targets[i])
            for i, review in enumerate(reviews)
        ]
        if not learn:
            return [Analysis(event) for event in events]
        inputs = _training_inputs(reviews, parse, syntax)
        return [Analysis(event, *each) for event, each in zip(events, inputs, strict=True)]


def _training_inputs(reviews: Sequence[Review], parse: Parse, syntax: Syntax) -> list[TrainingInput]:
    counts = count_modifications(parse, syntax)
    return [TrainingInput(counts[i], parsed_review(each, parse, i).to_bytes()) for i, each in enumerate(reviews)]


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
