import pytest

from models.catalog import Aspect, AspectEdits, Declaration, ModelInfo, Theme, ThemeDeclaration, ThemeEdits
from trainer.declaration_rules import check_declarations, declarations_of
from trainer.errors import OptionError


def model(aspects=(), themes=(), strict=False):
    lists = {"aspects": list(aspects), "themes": list(themes)}
    return ModelInfo(version="en-1", lang="en", method="default", provisional=False, strict=strict, **lists)


def themes(count, **declaration):
    return ThemeEdits(declare={f"theme {n}": ThemeDeclaration(**declaration) for n in range(count)})


WORDY = model([Aspect(id="a1", name="wine", words=[f"w{n}" for n in range(1_000)])], strict=True)


@pytest.mark.parametrize(
    ("edits", "info", "cause"),
    [
        (AspectEdits(declare={f"a {n}": ["w"] for n in range(201)}), None, "201 declared aspects.*limit is 200"),
        (AspectEdits(themes=themes(201, description="d")), None, "201 declared themes"),
        (AspectEdits(themes=themes(1, words=["w"])), WORDY, "1,001 declared words in all"),
        (AspectEdits(themes=themes(1, examples=51 * ["e"])), None, "51 examples of the theme 'theme 0'"),
        (AspectEdits(themes=themes(20, examples=50 * [200 * "я"])), None, "bytes of declarations in all"),
        (AspectEdits(declare={"a": Declaration(description=1_001 * "d")}), None, "description has 1 to 1,000"),
        (AspectEdits(declare={"a": ["fine", " "]}), None, "word has 1 to 100 characters.*aspect 'a' has 0"),
        (AspectEdits(declare={"wine": ["a"], "Wine ": ["b"]}), None, "are one name"),
        (AspectEdits(strict=True, themes=themes(1, words=["w"])), None, "With strict"),
        (AspectEdits(undeclare=["WINE"]), WORDY, "With strict"),
    ],
)
def test_declarations_past_a_limit_are_refused_with_it(edits, info, cause):
    with pytest.raises(OptionError, match=cause):
        check_declarations(edits, info)


def test_declaration_that_replaces_another_is_counted_once_and_a_model_past_a_limit_can_be_retrained():
    check_declarations(AspectEdits(declare={"Wine": 1_000 * ["w"]}), WORDY)
    check_declarations(AspectEdits(undeclare=["wine"], strict=False), WORDY)
    check_declarations(AspectEdits(), model([Aspect(id="a1", name="wine", words=2_000 * ["w"])]))


def test_declared_theme_whose_name_an_edit_could_not_give_goes_by_its_id():
    named = [("price", "negative"), ("price", "positive"), (f"{60 * 'x'} (t3)", "negative"), ("late", "negative")]
    listed = [
        Theme(id=f"t{number}", name=name, aspect=None, polarity=polarity, words=["w"])
        for number, (name, polarity) in enumerate(named, 1)
    ]
    assert list(declarations_of(model(themes=listed)).themes.declare) == ["t1", "t2", "t3", "late"]
