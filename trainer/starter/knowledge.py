"""What a starter knows about words: what stars say of them and, where it has no reader, what a teacher says."""

from collections import Counter

import numpy as np

from models.arrays import Floats
from models.keys import Table, combine_all, key_of, keys_of
from models.languages import LANGUAGES
from models.parsing.parse import Pos
from models.reader.reader import has_reader
from models.sentiment.lexicon import Lexicon
from models.sentiment.reading import Sentiment
from models.sentiment.valence import Voice
from trainer.corpus import Corpus
from trainer.polarity.valence import ValenceDesign
from trainer.stars import star_tones
from trainer.starter.dictionary import with_dictionary
from trainer.starter.teachers import REVIEW_STARS

_SENTENCES_A_SOURCE = 20_000
_LONGEST_SENTENCE = 22  # tokens. Short sentences are cheap, and seldom mix polarities.
_LEAST_USES = 5
# How sure the evidence must be that a word of each class judges, before it is a cue.
_DOUBT = {Pos.ADJ: 0.0, Pos.INTJ: 0.1, Pos.ADV: 0.15, Pos.VERB: 0.1, Pos.NOUN: 0.2}


def learn_sentiment(sources: list[Corpus]) -> Sentiment:
    corpus = Corpus(sources[0].lang, [review for source in sources for review in source.reviews])
    design = ValenceDesign(corpus, np.zeros(0, np.uint32))
    silence = np.zeros(len(design.keys), np.float32)
    stars = design.fit_stars(silence, star_tones(corpus.stars))
    if has_reader(corpus.lang):
        return Sentiment(design.table(silence, stars), Table.empty(1), Lexicon(), reader=True)

    wanted = {text for source in sources for text in _texts_to_score(source)}
    texts = corpus.sentence_texts(np.arange(len(corpus.parse.sentence_bounds) - 1, dtype=np.int32))
    sentences = np.array([sentence for sentence, text in enumerate(texts) if text in wanted], np.int32)
    answers = REVIEW_STARS.score([texts[sentence] for sentence in sentences])
    valence = design.table(design.fit_teacher(stars, sentences, answers), stars)
    return with_dictionary(Sentiment(valence, _word_meanings(corpus, valence), Lexicon()), corpus)


def _texts_to_score(source: Corpus) -> list[str]:
    lengths = np.diff(source.parse.sentence_bounds)
    short = np.flatnonzero((lengths >= 2) & (lengths <= _LONGEST_SENTENCE)).astype(np.int32)
    return sorted(set(source.sentence_texts(short)), key=key_of)[:_SENTENCES_A_SOURCE]


def _word_meanings(corpus: Corpus, valence: Table) -> Table:
    """A word judges if it does so alone, says the teacher, and in reviews. "Manager" is grim only in reviews."""
    tagged = [pair for pair in zip(corpus.parse.lemmas, corpus.syntax.pos.tolist(), strict=True) if pair[1] in _DOUBT]
    uses, language = Counter(lemma for lemma, _ in tagged), LANGUAGES[corpus.lang]
    mute = language.lukewarm | language.plain_adjectives | language.stop_words | language.negators
    pairs = sorted(
        (lemma, pos)
        for lemma, pos in set(tagged)
        if uses[lemma] >= _LEAST_USES and lemma.replace("-", "").isalpha() and lemma not in mute
    )
    lemmas, pos = [lemma for lemma, _ in pairs], np.array([pos for _, pos in pairs], np.uint32)
    alone = _centred(REVIEW_STARS.score(lemmas))
    in_reviews = valence.look_up(keys_of(lemmas))[:, [Voice.TAUGHT, Voice.STARS]].mean(axis=1)
    # A rare word has had no chance to earn a weight, so its teacher is believed the more.
    in_reviews += alone * 2 / np.sqrt([uses[lemma] + 20 for lemma in lemmas])
    confirmed = np.maximum(np.sign(alone) * np.tanh(2 * in_reviews), 0)
    strength = np.abs(alone) ** 0.75 * confirmed**0.35 - np.array([_DOUBT[Pos(tag)] for tag in pos])
    kept = strength > 0.1
    return Table.of(combine_all(keys_of(lemmas), pos)[kept], (np.sign(alone) * strength)[kept, None])


def _centred(scores: Floats) -> Floats:
    """Most words are neutral, and the teacher gives those about four stars."""
    return np.interp(scores, [-1, float(np.median(scores)), 1], [-1, 0, 1]).astype(np.float32)
