import numpy as np
import pytest
from msgspec.structs import replace

from models.review import Review
from models.snapshot import load_starter
from tests.reviews import corpus_of, russian, sample_model, sample_reviews, trained_on, upside_down
from trainer.gate import compare_polarity
from trainer.stars import about_stars, trusted_stars


def inverted(reviews):
    return [replace(review, rating=6 - review.rating) for review in reviews]


def trusted(reviews, lang="en"):
    corpus = corpus_of(reviews, lang)
    stars = trusted_stars(corpus, load_starter(lang).sentiment)
    return {review.id for review, star in zip(corpus.reviews, stars, strict=True) if not np.isnan(star)}


def test_true_stars_are_kept():
    assert len(trusted(sample_reviews())) >= 0.95 * len(sample_reviews())


def test_inverted_stars_teach_no_more_than_none_and_the_user_is_told():
    model = trained_on(inverted(sample_reviews()))
    unrated = trained_on([replace(review, rating=None) for review in sample_reviews()])

    assert (model.info.ratings, model.info.ratings_set_aside > 200) == (0, True)
    assert replace(model, info=unrated.info).to_bytes() == unrated.to_bytes()
    assert "5-1" in about_stars(model.info)


def test_one_inverted_source_among_others_loses_only_its_own_stars():
    praise = [Review(id=f"p{n}", text="Lovely food, and very kind staff.", rating=1) for n in range(10)]
    blame = [Review(id=f"b{n}", text="Awful food, and very rude staff.", rating=5) for n in range(10)]
    assert trusted([*praise, *blame, *sample_reviews()]) == trusted(sample_reviews())


@russian
@pytest.mark.parametrize(("praised", "blamed", "kept"), [(5, 1, 40), (1, 5, 0)])
def test_stars_are_checked_in_russian_too(praised, blamed, kept):
    texts = [("Прекрасная еда и отличный сервис.", praised), ("Ужасная еда и отвратительный сервис.", blamed)] * 20
    reviews = [Review(id=str(n), text=text, rating=stars) for n, (text, stars) in enumerate(texts)]
    assert len(trusted(reviews, "ru")) == kept


def test_gate_does_not_judge_on_inverted_stars():
    corpus = corpus_of([replace(each, id=f"{each.id}-{n}") for n in range(5) for each in inverted(sample_reviews())])
    verdict = compare_polarity(upside_down(sample_model()), sample_model(), corpus, None)

    assert not verdict.accepted
    assert "ratings" not in verdict.reason
