"""The phrases in some opinions that could name them, and that hold nothing personal."""

import re
from collections import Counter
from typing import NamedTuple, Self

import numpy as np

from models.arrays import Flags, Floats, Ints, owners_of, tokens_of
from models.encoder import load_encoder
from models.grammar.syntax import Kind, Mood, Syntax
from models.keys import key_of
from models.languages import LANGUAGES, Role
from models.parsing.parse import Pos
from trainer.corpus import Corpus

_LONGEST, _LONGEST_IN_LETTERS, _LONGEST_TO_CUT = 6, 48, 10
_LEAST_WRITERS = 3
_CANDIDATES, _MOST_WEIGHED = 12, 60
_FOR_USES, _FOR_TYPICAL_WORDS, _FOR_A_WORD, _WITHOUT_NOUN, _FOR_AN_ASIDE = 0.045, 0.25, -0.015, -0.11, -0.05
_WITHOUT_SUBJECT, _FOR_A_LONE_WORD = -0.06, -0.15
_USUAL_WORD, _TYPICAL_WORD = 0.42, 0.7  # roots of the share of opinions that use it
_LEAST_NEGATED = 0.45
_IF_CUT_SHORT, _USUAL_FINALITY = -0.3, 0.6
_HYPHEN = key_of("-")
_WORD = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"(?<!\S)\S*?(@|://|www\.)\S*")
_PLAIN = re.compile(r"[^\W\d_]+([ '’-][^\W\d_]+)*")
_ASIDES = (Pos.PRON, Pos.INTJ, Pos.SCONJ, Pos.CCONJ)
_DANGLING = (Pos.ADP, Pos.DET, Pos.CCONJ, Pos.SCONJ, Pos.AUX, Pos.PART, Pos.PUNCT, Pos.PRON)
_COMPLETING = (Pos.VERB, Pos.ADJ, Pos.ADP, Pos.ADV, Pos.SCONJ)
_LEADING = (Pos.DET, Pos.ADP, Pos.CCONJ, Pos.SCONJ, Pos.PUNCT, Pos.PART, Pos.AUX)


def impersonal_words(corpus: Corpus) -> set[str]:
    """Those that several reviewers wrote in lower case. So no name holds a person, a place, a number or an address."""
    writers = Counter(word for review in corpus.reviews for word in set(_WORD.findall(_ADDRESS.sub("", review.text))))
    common = {word for word, count in writers.items() if count >= _LEAST_WRITERS}
    nouns, names = (Counter(corpus.syntax.words[corpus.syntax.pos == pos].tolist()) for pos in (Pos.NOUN, Pos.PROPN))
    if LANGUAGES[corpus.lang].capitalises_nouns:
        # Here capitals tell nothing, so the parser decides: a noun must be no name three times in four.
        return {
            word.lower() for word in common if word.islower() or nouns[key := key_of(word.lower())] > 3 * names[key]
        }
    # A few write even a name in lower case.
    uses = Counter(corpus.syntax.words.tolist())
    capitalised = {word for word in common if writers[word.capitalize()] > writers[word]}
    return set(filter(str.islower, common)) - {
        word for word in capitalised if 2 * names[key_of(word)] > uses[key_of(word)]
    }


class Usage(NamedTuple):
    """How a corpus's reviewers write."""

    naming_words: set[str]  # that a name may hold
    finality: Floats  # by token: 1 if its writer paused after it, or else how often writers do, as against after nouns

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        syntax = corpus.syntax
        pauses = np.roll(np.isin(syntax.pos, (Pos.CCONJ, Pos.SCONJ, Pos.PUNCT)) & (syntax.words != _HYPHEN), -1)
        pauses[corpus.parse.sentence_bounds[1:] - 1] = True
        is_noun, words = syntax.pos == Pos.NOUN, np.unique(syntax.words, return_inverse=True)[1]
        usual = (pauses[is_noun].sum() + 1) / (is_noun.sum() + 1)
        finality = (np.bincount(words, pauses) / usual + 1) / (np.bincount(words) + 1)
        return cls(_naming_words(corpus), np.where(pauses, 1, finality[words]).astype(np.float32))


def _naming_words(corpus: Corpus) -> set[str]:
    """The common ones, and the adjectives, verbs and adverbs that the encoder knows, if written in lower case."""
    syntax = corpus.syntax
    tokens = np.flatnonzero(np.isin(syntax.pos, (Pos.ADJ, Pos.VERB, Pos.ADV)))
    tokens = tokens[np.unique(syntax.words[tokens], return_index=True)[1]]
    is_known = load_encoder(corpus.lang).vocabulary.index.find(syntax.lemmas[tokens]) >= 0
    plain = tokens[is_known & ~np.isin(syntax.words[tokens], syntax.words[syntax.pos == Pos.PROPN])].astype(np.int32)
    return impersonal_words(corpus) | set(filter(str.islower, corpus.texts(plain, plain + 1)))


def _as_name(text: str, pos: Ints, lang: str) -> str:
    """In lower case, but for the nouns of a language that capitalises them."""
    name = text.lower().replace("’", "'")
    if LANGUAGES[lang].capitalises_nouns and len(words := name.split(" ")) == len(pos):
        return " ".join(word.capitalize() if tag == Pos.NOUN else word for word, tag in zip(words, pos, strict=True))
    return name


def phrases_in(corpus: Corpus, extents: Ints) -> Ints:
    """The runs of tokens within these that hang together, each from one word. None leaves out a negation."""
    syntax, extents = corpus.syntax, extents[np.diff(extents)[:, 0] <= _LONGEST_TO_CUT]
    bounds, tokens = tokens_of(extents)
    within = np.repeat(extents[owners_of(bounds)], _LONGEST, axis=0)
    firsts = np.repeat(tokens, _LONGEST)
    runs = np.column_stack([firsts, firsts + np.tile(np.arange(1, _LONGEST + 1, dtype=np.int32), len(tokens))])
    runs, within = runs[fits := runs[:, 1] <= within[:, 1]], within[fits]

    bounds, tokens = tokens_of(runs)
    heads, owners = syntax.heads[tokens], owners_of(bounds)
    roots = (heads == tokens) | (heads < runs[owners, 0]) | (heads >= runs[owners, 1])
    is_whole = np.bincount(owners, roots, len(runs)) == 1
    # Not "wait for", "waiter took" or "soup was very".
    is_verb, lasts = np.isin(syntax.pos[tokens], (Pos.VERB, Pos.AUX)), runs[:, 1] - 1
    goes_on = is_verb & (np.maximum(syntax.objects[tokens], syntax.complements[tokens]) > lasts[owners])
    closes_well = (np.bincount(owners, goes_on, len(runs)) == 0) & _close_well(corpus, lasts)
    opens_well = _open_well(corpus, runs[:, 0], is_cut=runs[:, 0] > within[:, 0])
    keeps_negation = _negators(syntax, runs) == _negators(syntax, within)
    return np.asarray(runs[is_whole & opens_well & closes_well & keeps_negation], np.int32)


def _open_well(corpus: Corpus, firsts: Ints, is_cut: Flags) -> Flags:
    """Not "the food", "is a scam", "not work" or "bit late", but "no food" and "does not work"."""
    syntax, tokens = corpus.syntax, corpus.parse.tokens
    pos, before, seconds = syntax.pos[firsts], syntax.pos[firsts - 1], np.minimum(firsts + 1, len(tokens) - 1)
    is_negator, is_negated = (syntax.kinds[each] & Kind.NEGATORS != 0 for each in (firsts, seconds))
    is_in_a_word = (tokens["end"][firsts - 1] == tokens["start"][firsts]) & (before != Pos.DET)  # but "l'*attente*"
    is_measure = (before == Pos.NUM) | ((before == Pos.DET) & (syntax.kinds[firsts] & Kind.VAGUE_NOUNS != 0))
    is_a_rest = is_in_a_word | (is_negator & (before == Pos.AUX)) | is_measure | (is_cut & (pos == Pos.PART))
    return np.asarray((~np.isin(pos, _LEADING) | is_negator | ((pos == Pos.AUX) & is_negated)) & ~is_a_rest)


def _close_well(corpus: Corpus, lasts: Ints) -> Flags:
    syntax, tokens = corpus.syntax, corpus.parse.tokens
    pos, nexts = syntax.pos[lasts], np.minimum(lasts + 1, len(syntax.pos) - 1)
    is_completed = (nexts > lasts) & (syntax.heads[nexts] == lasts) & np.isin(syntax.pos[nexts], _COMPLETING)
    leans_on_next = (pos == Pos.ADV) & np.isin(syntax.pos[nexts], (Pos.VERB, Pos.ADJ, Pos.ADV))
    # "Funktioniert *nicht*" and "stürzt *ab*" end on a word that belongs to the verb before it.
    heads, is_negator = syntax.heads[lasts], syntax.kinds[lasts] & Kind.NEGATORS != 0
    ends_verb = (heads < lasts) & (syntax.pos[heads] == Pos.VERB) & (is_negator | (pos == Pos.ADP))
    dangles = np.isin(pos, _DANGLING) & ~(ends_verb & (syntax.roles[lasts] != Role.PREPOSITION))
    # Not "easy check", out of "easy check-in".
    thirds = np.minimum(nexts + 1, len(tokens) - 1)
    is_glued = (tokens["end"][lasts] == tokens["start"][nexts]) & (tokens["end"][nexts] == tokens["start"][thirds])
    is_in_a_word = is_glued & (syntax.words[nexts] == _HYPHEN)
    return np.asarray(~is_in_a_word & ~dangles & ~(is_completed & (pos == Pos.VERB)) & ~leans_on_next)


def _negators(syntax: Syntax, runs: Ints) -> np.ndarray:
    bounds, tokens = tokens_of(runs)
    return np.bincount(owners_of(bounds), syntax.kinds[tokens] & Kind.NEGATORS != 0, len(runs))


def candidates(corpus: Corpus, runs: Ints, extents: Ints, usage: Usage) -> dict[str, float]:
    """The best of some runs of tokens, with their merits as names for the opinions at `extents`."""
    syntax, runs = corpus.syntax, np.unique(runs, axis=0)
    # "No staff" lies near all that is said of the staff, and is true of little of it.
    if np.mean(_negators(syntax, extents) > 0) < _LEAST_NEGATED:
        runs = runs[_negators(syntax, runs) == 0]
    if not len(runs):
        return {}
    merits, spelling = _merits(syntax, runs, extents)
    # A parser overlooks much that is cut short, such as "lag makes" or "rude customer". But writers seldom stop there.
    merits += _IF_CUT_SHORT * (1 - usage.finality[runs[:, 1] - 1] / _USUAL_FINALITY).clip(0)
    order = np.argsort(-merits, kind="stable")
    order = order[np.sort(np.unique(spelling[order], return_index=True)[1])][:_MOST_WEIGHED]

    found: dict[str, float] = {}
    for text, (first, stop), merit in zip(corpus.texts(*runs[order].T), runs[order], merits[order], strict=True):
        phrase = _as_name(text, syntax.pos[first:stop], corpus.lang)
        is_personal = Pos.NUM in (tags := syntax.pos[first:stop]) or (Pos.PROPN in tags and not text.islower())
        is_plain = len(phrase) <= _LONGEST_IN_LETTERS and _PLAIN.fullmatch(phrase)
        if is_plain and not is_personal and usage.naming_words.issuperset(_WORD.findall(phrase.lower())):
            found.setdefault(phrase, float(merit))
    return dict(list(found.items())[:_CANDIDATES])


def _merits(syntax: Syntax, runs: Ints, extents: Ints) -> tuple[np.ndarray, np.ndarray]:
    """Of each run as a name, and a number that runs of the same words share."""
    bounds, tokens = tokens_of(runs)
    pos, owners, lengths = syntax.pos[tokens], owners_of(bounds), np.diff(bounds)

    def total(by_token: np.ndarray) -> np.ndarray:
        return np.bincount(owners, by_token, len(runs))

    # Words that many of the opinions share count for a phrase, and rare ones against it.
    used = np.sort(syntax.lemmas[tokens_of(extents)[1]])
    uses = np.searchsorted(used, syntax.lemmas[tokens], "right") - np.searchsorted(used, syntax.lemmas[tokens])
    typical = np.sqrt((uses - 1).clip(0) / len(extents)).clip(max=_TYPICAL_WORD) - _USUAL_WORD
    is_negator = syntax.kinds[tokens] & Kind.NEGATORS != 0
    is_repeated = np.ones(len(tokens), bool)
    is_repeated[np.unique(owners.astype(np.int64) << 32 | syntax.lemmas[tokens], return_index=True)[1]] = False
    is_aside = np.isin(pos, _ASIDES) | (syntax.moods[tokens] == Mood.HYPOTHETICAL) | is_repeated
    spellings = np.add.reduceat(syntax.words[tokens] * (tokens - runs[owners, 0] + 1.0), bounds[:-1])
    _, spelling, writers = np.unique(spellings, return_inverse=True, return_counts=True)
    merits = (
        _FOR_USES * np.log(writers[spelling])
        + _FOR_TYPICAL_WORDS * total(typical * (((pos >= Pos.NOUN) & (pos <= Pos.ADV)) | is_negator) * ~is_repeated)
        + _FOR_A_WORD * (lengths - 1)
        + _WITHOUT_NOUN * ((total(syntax.nameable[tokens] | (pos == Pos.NOUN)) == 0).astype(int) + (lengths == 1))
        + _WITHOUT_SUBJECT * (syntax.pos[runs[:, 0]] == Pos.VERB)
        + _FOR_A_LONE_WORD * ((lengths == 1) & (syntax.pos[runs[:, 0]] != Pos.ADJ))
        + _FOR_AN_ASIDE * total(is_aside & ~is_negator)
    )
    return merits, spelling
