from contextlib import suppress
from functools import cache
from random import Random

import pytest
from msgspec.structs import replace

from models.catalog import AspectEdits, Theme, ThemeEdits
from models.edited import EditedThemes
from models.snapshot import load_starter
from trainer.aspects.register import last_theme_number, recalling, with_themes
from trainer.edits import apply_edits
from trainer.errors import OptionError

THEMES = [
    Theme(id="t1", name="cold food", aspect="a1", polarity="negative"),
    Theme(id="t2", name="portion size", aspect="a1", polarity="negative"),
    Theme(id="t3", name="portion size", aspect="a1", polarity="positive"),
    Theme(id="t4", name="rude waiter", aspect="a5", polarity="negative"),
    Theme(id="t5", name="kind people", aspect=None, polarity="positive"),
    Theme(id="t6", name="stale bread", aspect="a1", polarity="negative", dormant=True),
]


@cache
def model():
    starter = load_starter("en")
    return replace(starter, info=with_themes(starter.info, THEMES))


def edited(snapshot=None, **edits):
    return apply_edits(snapshot or model(), AspectEdits(themes=ThemeEdits(**edits)))


def shown(snapshot):
    return [ref and ref.id for ref in EditedThemes.of(snapshot.info).shown]


@pytest.mark.parametrize("seed", range(10))
def test_no_sequence_of_edits_loses_a_theme_or_doubles_a_name_and_all_can_be_undone(seed):
    dice, snapshot, ids = Random(seed), model(), [theme.id for theme in THEMES]
    for _ in range(25):
        one, other = dice.choices(ids, k=2)
        name = dice.choice(["x", "X ", "STALE BREAD", "portion size", "overall"])
        edit = dice.choice([{"rename": {one: name}}, {"merge": {one: other}}, {"unmerge": [one]}, {"hide": [one]}])
        with suppress(OptionError):
            snapshot = edited(snapshot, **edit)
        themes, view = {theme.id: theme for theme in snapshot.info.themes}, EditedThemes.of(snapshot.info)
        assert len({(theme.polarity, theme.name.lower()) for theme in themes.values()}) == len(THEMES)
        assert [found or (ref and ref.id) for ref, found in zip(*view, strict=True)] == [*ids, None]
        for theme, ref in zip(THEMES, view.shown, strict=False):
            assert not ref or (themes[ref.id].polarity, themes[ref.id].hidden) == (theme.polarity, False)

    snapshot = edited(snapshot, unmerge=ids, show=ids, rename={id_: f"for now {id_}" for id_ in ids})
    first_names = {theme.id: theme.former_names[0] for theme in snapshot.info.themes}
    assert edited(snapshot, rename=first_names).info.themes == THEMES


def test_merges_are_followed_to_their_end_and_a_shared_name_means_the_theme_of_the_same_polarity():
    merged = edited(merge={"cold food": "portion size", "t2": "rude waiter", "kind people": "portion size"})
    assert shown(merged) == ["t4", "t4", "t3", "t4", "t3", "t6", None]
    assert shown(edited(merged, hide=["cold food"])) == [None, None, "t3", None, "t3", "t6", None]


def test_theme_is_hidden_with_the_aspect_that_its_own_is_merged_into():
    assert shown(apply_edits(model(), AspectEdits(hide=["a5"]))) == ["t1", "t2", "t3", None, "t5", "t6", None]
    both = apply_edits(model(), AspectEdits(merge={"a1": "a5"}, hide=["a5"]))
    assert shown(both) == [None, None, None, None, "t5", None, None]


def test_themes_of_a_version_that_was_rolled_back_keep_their_ids():
    later = [replace(THEMES[0], id="t10", description="declared", merged_into="t2"), replace(THEMES[3], id="t9")]
    info = recalling(model().info, [replace(model().info, themes=THEMES + later)])
    assert info.themes == [
        *THEMES,
        replace(THEMES[3], id="t9", name="rude waiter (t9)", dormant=True),
        replace(THEMES[0], id="t10", name="cold food (t10)", dormant=True),
    ]
    assert last_theme_number(info.themes) == 10


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"hide": ["cold fod"]}, "no theme 'cold fod'.*cold food"),
        ({"hide": ["Portion size"]}, r"Give its id: t2 \(negative\) or t3 \(positive\)"),
        ({"merge": {"t1": "t5"}}, "Only themes of one polarity merge"),
        ({"rename": {"t1": "Rude waiter"}}, "already a theme named 'rude waiter'. Merge"),
        ({"rename": {"t1": "Overall"}}, "Choose another name"),
    ],
)
def test_edit_that_does_not_fit_names_the_cause(edits, cause):
    with pytest.raises(OptionError, match=cause):
        edited(**edits)
