"""Languages that are switched on and off, and a main language that changes."""

import asyncio

import pytest

from aspectstream.commands.status import status
from models.event import Revision
from models.review import Review
from streams.retraining.sources import read_corpora
from streams.settings import Settings
from streams.state.compatibility import check_redis
from streams.state.ledger import Change, Original, count_changes
from streams.state.unread import advice_on
from tests.reviews import analyse, russian
from tests.streams.book import Book

RUDE = "Наш официант был грубый."


def unread(review_id, at, lang="de"):
    return Change.of_review(review_id, Revision(at, 0, at), lang=lang, counts={}, parsed=None, model=f"unread:{lang}")


def read(review_id, revision, lang="de", parsed=b"parse"):
    return Change.of_review(review_id, revision, lang=lang, counts={"a\tb": 1}, parsed=parsed, model="en-1")


def test_unread_reviews_are_listed_once_and_follow_edits_and_deletions(redis_url):
    book = Book(redis_url)
    book.apply(*(unread(name, 2) for name in "aabcd"), unread("a", 1, "fr"))
    book.apply(unread("b", 3, "fr"), Change.of_deletion("c", Revision(3, 0, 3)), read("d", Revision(3, 0, 3), "en"))
    assert [book.redis.smembers(book.keys.unread(lang)) for lang in ("de", "fr")] == [{b"a"}, {b"b"}]


def test_review_that_is_read_late_is_counted_once_and_keeps_the_text_that_only_redis_has(redis_url):
    book, original = Book(redis_url), Original(Review(id="a", text="Gut."))
    book.apply(unread("a", 1).with_text(original), *2 * [read("a", Revision(1, 0, 1))])
    assert (book.counts("de"), book.corpus("de"), book.total()) == ({"a\tb": 1}, [b"parse"], 1)
    assert (book.stored("a").original.review, book.redis.exists(book.keys.unread("de"))) == (original.review, 0)


@pytest.mark.parametrize(
    ("counts", "reviews", "worth"),
    [
        ({"de": 4}, 10, None),
        ({"de": 120, "fr": 99, "es": 500}, 10_000, {"de": 120}),
        ({"de": 1_000}, 10**7, {"de": 1_000}),
    ],
)
def test_language_is_worth_switching_on_if_it_is_off_and_has_more_than_stray_reviews(counts, reviews, worth):
    advice = advice_on(counts, reviews, ["en", "es"])
    assert (advice and advice.languages) == worth
    assert not advice or "ASPECTSTREAM_LANGUAGES=es,de," in advice.how


def test_all_languages_count_towards_a_retrain_and_share_a_bounded_sample(redis_url):
    book, parsed = Book(redis_url), analyse("The soup was cold.").parsed
    sizes = {"en": 40, "de": 3, "fr": 9}
    book.apply(*(read(f"{lang}{n}", Revision(1, 0, 1), lang, parsed) for lang in sizes for n in range(sizes[lang])))
    settings = Settings(languages="de,es")
    assert count_changes(book.state) == 52
    assert {each.lang: len(each) for each in read_corpora(settings, book.state, 20)} == {"en": 17, "de": 3, "es": 0}


def test_another_main_language_keeps_the_stored_lineage_and_says_so(deploy, caplog):
    deployment = deploy()
    asyncio.run(check_redis(deployment.settings))
    settings = asyncio.run(check_redis(Settings(**deployment.given, lang="de")))
    assert (settings.lang, settings.lineage, settings.served_languages) == ("de", "en", ("en", "de"))
    assert "lang is de, but the stored models and ids are those of en" in caplog.text


@russian
@pytest.mark.slow
def test_language_is_advised_then_switched_on_as_the_main_one_and_off_again(deploy, kafka, capsys):
    deployment = deploy()
    redis, keys = deployment.redis, deployment.keys

    def restart(worker, **settings):
        worker.terminate()
        worker.wait(30)
        return deployment.when_ready(deployment.start("worker", **settings))

    worker = deployment.start_worker()
    deployment.send(*({"id": f"r{n}", "text": RUDE} for n in range(6)), {"id": "en", "text": "The waiter was rude."})
    deployment.send({"id": "fi", "text": "Hyvä.", "lang": "fi"})
    assert deployment.settle()["unread"] == {"ru": 6}
    status(deployment.settings, http=deployment.url, as_json=False)
    assert "ru (6 unread reviews). Set ASPECTSTREAM_LANGUAGES=ru," in " ".join(capsys.readouterr().out.split())

    worker = restart(worker, lang="ru")
    deployment.wait_for(lambda: redis.hlen(keys.corpus("ru")) == 6 and not deployment.stats()["rescoring"])
    stats, (before, after), (english,) = deployment.stats(), deployment.events("r0"), deployment.events("en")
    assert (stats["reviews"], stats["switch_on"]) == (8, None)
    assert stats["models"] == {"en": "en-starter", "ru": "en-starter"}
    assert (after["model"], after["revision"]) == ("en-starter", before["revision"])
    assert after["opinions"][0]["aspect"]["id"] == english["opinions"][0]["aspect"]["id"]
    assert deployment.http("/analyze", {"text": "5/5"})[1]["lang"] == "ru"

    restart(worker)
    redis.sadd(keys.to_rescore, "r0")
    deployment.wait_for(lambda: not deployment.stats()["rescoring"])
    assert (deployment.events("r0"), redis.hlen(keys.corpus("ru"))) == ([before, after], 6)
    assert deployment.http("/retrain?lang=ru", b"")[0] == 400
