from datetime import date

from dashboard.digest import make_digest
from streams.notifying.wording import word_digest
from tests.dashboard.events import event, profile, theme

MONDAY = date(2026, 5, 11)
THEMES = [theme("t1", "cold soup"), theme("t2", "<!here> no refund"), theme("t3", "kind staff", polarity="positive")]


def add(store, day, counts, **facts):
    verdicts = [verdict for verdict, count in counts.items() for _ in range(count)]
    store.add([event(f"{day}-{at}", verdict, time=day, **facts) for at, verdict in enumerate(verdicts)])


def test_digest_ranks_the_seven_days_before_and_calls_only_a_clear_change_a_rise(store):
    store.serve([profile(themes=[*THEMES, theme("t4", hidden=True)])])
    add(store, "2026-03-08", {"a1-t2": 90})  # too long ago
    add(store, "2026-05-03T23:59:59Z", {"a1-t1": 40, "a1-t2": 2, "a1+": 158})
    add(store, "2026-05-04", {"a1-t1": 25, "a1+t3": 50})
    add(store, "2026-05-10T23:59:59Z", {"a1-t2": 15, "a1-t4": 10})
    add(store, "2026-05-11", {"a1-t2": 30})
    digest = make_digest(store, MONDAY)
    assert word_digest(digest) == (
        "Themes of the week, 2026-05-04 to 2026-05-10",
        "Reviews: 100\n\n"
        "Rising\n• “‹!here› no refund”: 15 (15%, was 1.0%)\n\n"
        "Top problems\n• “cold soup”: 25 (25%, was 20%)\n• “‹!here› no refund”: 15 (15%, was 1.0%)\n\n"
        "Top praise\n• “kind staff”: 50 (50%, was 0%)\n\n"
        "Shares are of reviews, beside those of the 8 weeks before.",
    )


def test_theme_that_the_earlier_weeks_model_could_not_find_has_not_risen(store):
    store.serve([profile(themes=THEMES[:1])])
    add(store, "2026-05-01", {"a1-": 100})
    store.serve([profile(themes=THEMES, version=2)])
    add(store, "2026-05-05", {"a1-t2": 50}, model="en-2")
    digest = make_digest(store, MONDAY)
    assert (digest.rising, "50 (100%)" in word_digest(digest).body) == ([], True)


def test_week_without_themes_or_without_reviews_says_so(store):
    add(store, "2026-05-05", {"a1-": 3})
    assert word_digest(make_digest(store, MONDAY)).body == "Reviews: 3\n\nNo themes."
    store.serve([profile(themes=THEMES, version=2)])
    assert word_digest(make_digest(store, date(2020, 1, 6))).body == "Reviews: 0\n\nNo themes."
