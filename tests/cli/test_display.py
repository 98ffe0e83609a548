from msgspec.structs import replace

from aspectstream.display.console import PlainConsole
from aspectstream.display.events import render_event
from aspectstream.display.summary import summary_of
from dashboard.store import Store
from models.catalog import Aspect
from models.event import AspectRef, Cue, Opinion, Span, ThemeRef
from tests.dashboard.browser.events import many
from tests.dashboard.events import event, in_languages, profile, theme


def shown(renderable):
    console = PlainConsole()
    console.width, console.no_color = 200, True
    with console.capture() as capture:
        console.print(renderable)
    return capture.get()


def summary(events, *profiles):
    with Store(None) as store:
        store.serve(profiles)
        store.add(events)
        return shown(summary_of(store))


def test_text_from_a_review_cannot_style_or_command_the_terminal():
    hostile = "[/x]:cat:\x1b[2k\x9b\x07\u202e"
    review, words = event(hostile, "a1-", lead=hostile, item=hostile), (hostile, 0, len(hostile))
    tagged = Opinion(0, AspectRef("a1", hostile), Span(*words), [Cue(*words, False)], "negative", 0.9)
    implicit = replace(tagged, aspect=None, target=None)
    review = replace(review, opinions=[replace(tagged, theme=ThemeRef("t1", hostile)), implicit])
    model = profile(Aspect(id="a1", name=hostile), themes=[theme("t1", hostile)])
    for output, places in ((shown(render_event(review)), 8), (summary([review], model), 5)):
        assert output.count("[/x]:cat: [2k") == places
        assert not set(output) & set("\x1b\x9b\x07\u202e")


def test_summary_without_themes_ranks_aspects_by_volume_and_nets_the_polarities():
    table = summary(many(3, "a1+ _+") + many(1, "a1- a3-"), profile())
    assert [line.split() for line in table.splitlines() if "%" in line] == [
        ["food", "4", "█" * 9 + "░" * 3, "+50%", "good", "bad"],
        ["price", "1", "░" * 12, "-100%", "bad"],
    ]


def test_summary_leads_with_problems_then_what_is_rising_then_praise():
    events = many(100, "a2+t2", time="2026-04-01", rating=5) + many(25, "a1-t1", item="inn", rating=1)
    model = profile(themes=[theme("t1", "cold soup"), theme("t2", "kind waiters", "a2", "positive")])
    lines = [line.strip() for line in summary(events, model).splitlines()]
    assert lines[:5] == [
        "Top problems",
        "cold soup (food): 25 reviews, 20%, −0.80★",
        "▲ 25 reviews since 2026-05: 100%, against 0% in the month before",
        "Commonest in inn: 100%, against 0% elsewhere",
        "“The food was bad.”",
    ]
    assert 0 < lines.index("New or rising") < lines.index("Top praise")


def test_summary_quotes_a_theme_in_each_language_and_marks_them_only_if_there_are_several():
    profiles = in_languages(profile(themes=[theme("t1", "cold soup")]), "en", "ru")
    english, russian = [event(name, "a1-t1") for name in "ab"], event("c", "a1-t1", lang="ru", lead="Увы. ")
    mixed = summary([*english, russian], *profiles)
    assert all(part in mixed for part in ("English 2, Russian 1", "3 reviews, 100%", "[en] “The", "[ru] “Увы"))
    assert "[en]" not in summary(english, *profiles)
