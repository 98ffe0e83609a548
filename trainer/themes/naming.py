"""Names a theme with the phrase, of those that its reviewers wrote, that best says it when read alone."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from models.arrays import Floats, Ints, unit
from models.catalog import Side
from models.grammar.syntax import Kind
from models.judgement import judge_found
from models.keys import key_of, keys_of
from models.languages import LANGUAGES
from models.parsing.parse import Pos
from models.sentiment.polarity import POLARITIES
from models.sentiment.verdicts import members as tokens_of
from models.snapshot import Snapshot
from trainer.aspects.declared import meanings_of
from trainer.corpus import Corpus, parse_texts
from trainer.themes.said import ReadCorpus, Said

_LONGEST, _LONGEST_IN_LETTERS = 7, 48
_LEAST_WRITERS = 3
_CANDIDATES, _MOST_READ = 16, 600
_FOR_USES, _FOR_TYPICAL_WORDS, _FOR_A_WORD, _WITHOUT_NOUN, _FOR_AN_ASIDE = 0.04, 0.2, -0.012, -0.11, -0.04
_FOR_CLARITY = 0.25
_LEAST_FIT, _FULL_FIT, _LEAST_CLARITY, _FULL_CLARITY = 0.7, 0.93, 0.5, 0.85
_USUAL_WORD = 0.35
_MAIN, _GOOD_FIT = 0, 0.8  # where the main language is in the minority, its few phrases may miss the point
_WORD = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"(?<!\S)\S*?(@|://|www\.)\S*")
_PLAIN = re.compile(r"[^\W\d_]+([ '’-][^\W\d_]+)*")
_ASIDES = (Pos.PRON, Pos.INTJ, Pos.NUM, Pos.SCONJ, Pos.CCONJ)
_DANGLING = (Pos.ADP, Pos.DET, Pos.CCONJ, Pos.SCONJ, Pos.AUX)
_LEADING = (Pos.DET, Pos.CCONJ, Pos.SCONJ, Pos.PUNCT)


class Namer:
    """The one step of finding themes that goes back to each language's words."""

    def __init__(self, corpora: Sequence[ReadCorpus], pipelines: Mapping[str, str]) -> None:
        self._corpora, self._pipelines = corpora, pipelines
        self.common_words = cache(_common_words)

    def names(self, themes: Sequence[Ints], side: Side, said: Said) -> list[list[str]]:
        """For each theme's opinions, the names that fit, the best first. There may be none.

        Good ones in the main language lead. Then come those in the language of most of its opinions, and so on.
        """
        centres = [unit(said.vectors[own].mean(axis=0)) for own in themes]
        voices = [said.by_language(own) for own in themes]
        found = [
            self._fitting(read, side, said, [own.get(place) for own in voices], centres)
            for place, read in enumerate(self._corpora)
        ]
        names = []
        for theme, own in enumerate(voices):
            main = found[_MAIN][theme]
            good = [name for name, fit in main.items() if fit >= _GOOD_FIT or next(iter(own)) == _MAIN]
            names.append(good + [name for place in own for name in found[place][theme]])
        return names

    def names_with(self, words: Sequence[str], lang: str, opinions: Ints, said: Said) -> list[str]:
        """Names that hold one of these lemmas, the best first: complaints if any fit, and else their subject alone."""
        place = [each.corpus.lang for each in self._corpora].index(lang)
        (corpus, snapshot), quotes = self._corpora[place], said.phrases(opinions[-_MOST_READ:])
        is_key = np.isin(corpus.syntax.lemmas, keys_of(words))
        keys_before, common = np.append(0, is_key.cumsum()), self.common_words(corpus)

        def holding(runs: Ints) -> Ints:
            return runs[keys_before[runs[:, 1]] > keys_before[runs[:, 0]]]

        complaints = _candidates(corpus, holding(np.vstack([quotes.extents, quotes.cues])), quotes.extents, common)
        clarities = _clarities(self._parse(lang, list(complaints)), "negative", snapshot) if complaints else {}
        scores = {
            name: merit + _FOR_CLARITY * min(clarities[name], _FULL_CLARITY)
            for name, merit in complaints.items()
            if clarities[name] >= _LEAST_CLARITY
        }
        subjects = _candidates(corpus, holding(quotes.targets), quotes.extents, common)
        return [*sorted(scores, key=scores.__getitem__, reverse=True), *subjects, *(set(words[:1]) & common)]

    def _parse(self, lang: str, phrases: Sequence[str]) -> Corpus:
        return parse_texts(lang, phrases, self._pipelines.get(lang))

    def _fitting(
        self, read: ReadCorpus, side: Side, said: Said, themes: Sequence[Ints | None], centres: Sequence[Floats]
    ) -> list[dict[str, float]]:
        """In one language: each theme's names, the best first, with their similarity to its centre."""
        corpus, snapshot = read
        candidates: list[dict[str, float]] = [{} for _ in themes]
        for place, own in enumerate(themes):
            if own is not None:
                quotes = said.phrases(own[:: len(own) // _MOST_READ + 1])
                runs = np.vstack([quotes.extents, quotes.cues])
                candidates[place] = _candidates(corpus, runs, quotes.extents, self.common_words(corpus))
        if not (phrases := sorted({phrase for own in candidates for phrase in own})):
            return [{} for _ in candidates]
        assert snapshot.by_meaning
        alone = self._parse(corpus.lang, phrases)
        vectors = dict(zip(phrases, meanings_of(alone, snapshot.by_meaning.own_names).vectors, strict=True))
        clarities, names = _clarities(alone, side, snapshot), []
        for centre, merits in zip(centres, candidates, strict=True):
            fits = {phrase: vectors[phrase] @ centre for phrase in merits}
            scores = {
                phrase: min(fit, _FULL_FIT) + merits[phrase] + _FOR_CLARITY * min(clarities[phrase], _FULL_CLARITY)
                for phrase, fit in fits.items()
                if fit >= _LEAST_FIT and clarities[phrase] >= _LEAST_CLARITY
            }
            names.append({phrase: fits[phrase] for phrase in sorted(scores, key=scores.__getitem__, reverse=True)})
        return names


def _clarities(phrases: Corpus, side: Side, snapshot: Snapshot) -> dict[str, float]:
    """How surely each phrase, read alone, is an opinion of that side. "Prices paid" is no complaint."""
    reading, sureness = phrases.read(snapshot.sentiment), np.zeros(len(phrases))
    polarities, confidences, _ = judge_found(reading, snapshot.polarity)
    np.maximum.at(
        sureness, reading.review_of(reading.found.mentions), confidences * (polarities == POLARITIES.index(side))
    )
    return dict(zip((phrase.text for phrase in phrases.reviews), sureness.tolist(), strict=True))


def _common_words(corpus: Corpus) -> set[str]:
    """Those that several reviewers wrote in lower case. So no name holds a person, a place, a number or an address."""
    writers = Counter(word for review in corpus.reviews for word in set(_WORD.findall(_ADDRESS.sub("", review.text))))
    common = {word for word, count in writers.items() if count >= _LEAST_WRITERS}
    if not LANGUAGES[corpus.lang].capitalises_nouns:
        return set(filter(str.islower, common))
    # Here capitals tell nothing, so the parser decides: a noun must be no name three times in four.
    nouns, names = (Counter(corpus.syntax.words[corpus.syntax.pos == pos].tolist()) for pos in (Pos.NOUN, Pos.PROPN))
    return {word.lower() for word in common if word.islower() or nouns[key := key_of(word.lower())] > 3 * names[key]}


def _as_name(text: str, pos: Ints, lang: str) -> str:
    """In lower case, but for the nouns of a language that capitalises them."""
    name = text.lower().replace("’", "'")
    if LANGUAGES[lang].capitalises_nouns and len(words := name.split(" ")) == len(pos):
        return " ".join(word.capitalize() if tag == Pos.NOUN else word for word, tag in zip(words, pos, strict=True))
    return name


def _candidates(corpus: Corpus, runs: Ints, extents: Ints, common: set[str]) -> dict[str, float]:
    """The best of some runs of tokens, with their merits as names for the opinions at `extents`."""
    syntax = corpus.syntax
    _, tokens = tokens_of(extents)
    telling = (syntax.pos[tokens] >= Pos.NOUN) & (syntax.pos[tokens] <= Pos.VERB)
    shares = {lemma: count / len(extents) for lemma, count in Counter(syntax.lemmas[tokens[telling]].tolist()).items()}
    runs = np.unique(runs, axis=0)
    firsts, stops = runs[(np.diff(runs)[:, 0] <= _LONGEST) & ~np.isin(syntax.pos[runs[:, 1] - 1], _DANGLING)].T
    is_filler = (
        np.isin(syntax.pos[firsts], _LEADING) & (syntax.kinds[firsts] & Kind.NEGATORS == 0) & (stops - firsts > 1)
    )
    firsts = firsts + (is_filler & syntax.nameable[stops - 1])
    uses, spans = Counter[str](), dict[str, slice]()
    for text, first, stop in zip(corpus.texts(firsts, stops), firsts.tolist(), stops.tolist(), strict=True):
        if not text.islower() and Pos.PROPN in syntax.pos[first:stop]:
            continue
        phrase = _as_name(text, syntax.pos[first:stop], corpus.lang)
        is_plain = len(phrase) <= _LONGEST_IN_LETTERS and _PLAIN.fullmatch(phrase)
        if is_plain and common.issuperset(_WORD.findall(phrase.lower())):
            uses[phrase] += 1
            spans.setdefault(phrase, slice(first, stop))

    def merit(phrase: str) -> float:
        """Words that many of the opinions share count for it, and rare ones against it."""
        own, pos = spans[phrase], syntax.pos[spans[phrase]]
        typical = [shares[lemma] ** 0.5 for lemma in set(syntax.lemmas[own].tolist()) if lemma in shares]
        return float(
            _FOR_USES * np.log(uses[phrase])
            + _FOR_TYPICAL_WORDS * (sum(typical) - _USUAL_WORD * len(typical))
            + _FOR_A_WORD * phrase.count(" ")
            + _WITHOUT_NOUN * (not syntax.nameable[own].any() or " " not in phrase)
            + _FOR_AN_ASIDE * np.isin(pos, _ASIDES).sum()
        )

    return dict(Counter({phrase: merit(phrase) for phrase in uses}).most_common(_CANDIDATES))
