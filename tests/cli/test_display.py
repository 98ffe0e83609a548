from aspectstream.display.aspects import aspect_table
from aspectstream.display.console import PlainConsole
from aspectstream.display.events import describe_cues, render_event
from models.event import AspectRef, Cue, Event, Opinion, Sentence, Span


def event(text, opinions, **fields):
    plain = {"id": "r", "item": None, "rating": None, "time": None, "lang": "en", "meta": {}, "model": "en-1"}
    sentences = [Sentence(0, len(text), [])]
    return Event(**plain | fields, text=text, status="ok", provisional=False, sentences=sentences, opinions=opinions)


def opinion(aspect, polarity, word):
    return Opinion(0, AspectRef(aspect, aspect), Span(word, 0, 1), [Cue(word, 0, 1, False)], polarity, 0.9)


def shown(renderable):
    console = PlainConsole()
    console.width, console.no_color = 200, True
    with console.capture() as capture:
        console.print(renderable)
    return capture.get()


def test_text_from_a_review_cannot_style_or_command_the_terminal():
    hostile = "[/x]:cat:\x1b[2k\x9b\x07\u202e"
    implicit = Opinion(0, None, None, [Cue(hostile, 0, 1, False)], "negative", 0.5)
    review = event(hostile, [opinion(hostile, "positive", hostile), implicit], id=hostile, item=hostile)
    for output, places in ((shown(render_event(review)), 7), (shown(aspect_table([review])), 2)):
        assert output.count("[/x]:cat: [2k") == places
        assert not set(output) & set("\x1b\x9b\x07\u202e")


def test_aspect_table_ranks_by_volume_and_nets_the_polarities():
    food = [opinion("food", "positive", "Tasty")] * 3 + [opinion("food", "negative", "cold")]
    table = shown(aspect_table([event("x", [opinion("price", "negative", "steep"), *food])]))
    rows = [line.split() for line in table.splitlines() if "%" in line]
    assert rows == [
        ["food", "4", "█" * 9 + "░" * 3, "+50%", "tasty", "cold"],
        ["price", "1", "░" * 12, "-100%", "steep"],
    ]


def test_negation_is_shown_once_whether_or_not_the_cue_holds_it():
    cues = [Cue(text, 0, 1, True) for text in ("pleasant", "not friendly", "No", "isnt", "can’t")]
    shown = describe_cues(Opinion(0, None, None, cues, "negative", 0.9))
    assert shown == "not pleasant, not friendly, No, isnt, can’t"
