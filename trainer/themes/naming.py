"""Names a theme with the phrase, of those that its reviewers wrote, that best says it when read alone."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from models.arrays import Ints, unit
from models.catalog import Side
from models.grammar.syntax import Kind
from models.judgement import judge_found
from models.parsing.parse import Pos
from models.sentiment.polarity import POLARITIES
from models.sentiment.verdicts import members as tokens_of
from models.snapshot import Snapshot
from models.tagging import Heard
from trainer.aspects.declared import meanings_of
from trainer.corpus import Corpus, parse_texts

_LONGEST, _LONGEST_IN_LETTERS = 7, 48
_LEAST_WRITERS = 3
_CANDIDATES, _MOST_READ = 14, 600
_FOR_USES, _FOR_TYPICAL_WORDS, _FOR_A_WORD, _WITHOUT_NOUN, _FOR_AN_ASIDE = 0.045, 0.15, -0.012, -0.08, -0.04
_FOR_CLARITY = 0.25
_LEAST_FIT = 0.7
_WORD = re.compile(r"[^\W\d_]+")
_PLAIN = re.compile(r"[^\W\d_]+([ '’-][^\W\d_]+)*")
_ASIDES = (Pos.PRON, Pos.INTJ, Pos.NUM, Pos.SCONJ, Pos.CCONJ)
_LEADING = (Pos.DET, Pos.CCONJ, Pos.SCONJ, Pos.PUNCT)


def name_themes(
    members: Sequence[Ints], side: Side, corpus: Corpus, heard: Heard, snapshot: Snapshot, pipeline: str | None
) -> list[list[str]]:
    """For each theme, the names that fit it, the best first. There may be none."""
    extents, common = heard.quotes.extents, _common_words(corpus)
    candidates = [_candidates(corpus, extents[own], common) for own in members]
    if not (phrases := sorted({phrase for own in candidates for phrase in own})):
        return [[] for _ in candidates]
    assert snapshot.by_meaning
    alone = parse_texts(corpus.lang, phrases, pipeline)
    vectors = dict(zip(phrases, meanings_of(alone, snapshot.by_meaning.own_names).vectors, strict=True))
    clarities, names = _clarities(alone, side, snapshot), []
    for own, merits in zip(members, candidates, strict=True):
        centre = unit(heard.meanings.vectors[own].mean(axis=0))
        fits = {
            phrase: fit + merit + _FOR_CLARITY * clarities[phrase]
            for phrase, merit in merits.items()
            if (fit := vectors[phrase] @ centre) >= _LEAST_FIT
        }
        names.append(sorted(fits, key=fits.__getitem__, reverse=True))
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
    writers = Counter(word for review in corpus.reviews for word in set(_WORD.findall(review.text)))
    return {word for word, count in writers.items() if count >= _LEAST_WRITERS and word.islower()}


def _candidates(corpus: Corpus, extents: Ints, common: set[str]) -> dict[str, float]:
    """Phrases with their merits as names."""
    syntax, extents = corpus.syntax, extents[:: len(extents) // _MOST_READ + 1]
    _, tokens = tokens_of(extents)
    telling = (syntax.pos[tokens] >= Pos.NOUN) & (syntax.pos[tokens] <= Pos.VERB)
    shares = {lemma: count / len(extents) for lemma, count in Counter(syntax.lemmas[tokens[telling]].tolist()).items()}
    firsts, stops = extents[np.diff(extents)[:, 0] <= _LONGEST].T
    is_filler = np.isin(syntax.pos[firsts], _LEADING) & (syntax.kinds[firsts] & Kind.NEGATORS == 0)
    firsts = firsts + (is_filler & (stops - firsts > 1))
    uses, spans = Counter[str](), {}
    for text, first, stop in zip(corpus.texts(firsts, stops), firsts.tolist(), stops.tolist(), strict=True):
        phrase = text.lower().replace("’", "'")
        if len(phrase) <= _LONGEST_IN_LETTERS and _PLAIN.fullmatch(phrase) and common.issuperset(_WORD.findall(phrase)):
            uses[phrase] += 1
            spans.setdefault(phrase, slice(first, stop))

    def merit(phrase: str) -> float:
        """Its two most typical words count for it, and any other against it."""
        own, pos = spans[phrase], syntax.pos[spans[phrase]]
        typical = sorted(
            (shares[lemma] ** 0.5 for lemma in set(syntax.lemmas[own].tolist()) if lemma in shares), reverse=True
        )
        return float(
            _FOR_USES * np.log(uses[phrase])
            + _FOR_TYPICAL_WORDS * (sum(typical[:2]) + sum(each - 0.5 for each in typical[2:]))
            + _FOR_A_WORD * phrase.count(" ")
            + _WITHOUT_NOUN * (not syntax.nameable[own].any() or " " not in phrase)
            + _FOR_AN_ASIDE * np.isin(pos, _ASIDES).sum()
        )

    return dict(Counter({phrase: merit(phrase) for phrase in uses}).most_common(_CANDIDATES))
