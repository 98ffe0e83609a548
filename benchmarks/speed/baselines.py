"""What else one could run on the same reviews, each in CPU-seconds a review after a warm-up."""

import time
from collections.abc import Callable, Sequence

from models.languages import LANGUAGES
from models.parsing.pipelines import fetch_pipeline, load_pipeline
from models.review import Review


def _cpu_each(work: Callable[[list[str]], object], reviews: Sequence[Review]) -> float:
    texts = [review.text for review in reviews]
    work(texts[:20])
    start = time.process_time()
    work(texts[20:])
    return (time.process_time() - start) / len(texts[20:])


class StockSpacy:
    def __init__(self, lang: str, warm_up: Sequence[Review]) -> None:
        self._pipeline = load_pipeline(LANGUAGES[lang])
        self.cost(warm_up, sampled=20)

    def cost(self, reviews: Sequence[Review], sampled: int) -> float:
        """From a sample, scaled by the character, since its reviews may be longer or shorter than the rest."""
        texts = [review.text for review in reviews[:: max(1, len(reviews) // sampled)][:sampled]]
        start = time.process_time()
        sum(map(len, self._pipeline.pipe(texts, batch_size=64)))
        each_character = (time.process_time() - start) / sum(map(len, texts))
        return each_character * sum(len(review.text) for review in reviews) / len(reviews)


def plain_loop(reviews: Sequence[Review]) -> float:
    """spaCy's default pipeline, gensim's LDA and scikit-learn's SVM, one review at a time."""
    import spacy
    from gensim.corpora import Dictionary
    from gensim.models import LdaModel
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    pipeline, texts = spacy.load(fetch_pipeline(LANGUAGES["en"])), [review.text for review in reviews]
    dictionary = Dictionary(text.lower().split() for text in texts)
    lda = LdaModel([dictionary.doc2bow(text.lower().split()) for text in texts], num_topics=14, random_state=0)
    svm = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LinearSVC())
    svm.fit(texts, [review.rating > 3 for review in reviews])

    def work(batch: list[str]) -> None:
        for text in batch:
            sentences = list(pipeline(text).sents)
            lda.inference([dictionary.doc2bow([token.lemma_ for token in sentence]) for sentence in sentences])
            svm.predict([sentence.text for sentence in sentences])

    return _cpu_each(work, reviews)


def distilbert(reviews: Sequence[Review]) -> float:
    """Sentence sentiment alone, in full precision. Needs the `teachers` extra."""
    from transformers import pipeline

    classify = pipeline(
        "text-classification", "distilbert/distilbert-base-uncased-finetuned-sst-2-english", truncation=True
    )
    return _cpu_each(
        lambda texts: classify(sorted((part for text in texts for part in text.split(". ")), key=len), batch_size=32),
        reviews,
    )
