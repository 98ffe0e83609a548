"""How declarations add up, and which of them are refused. Importing this loads no numeric library."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import msgspec
from msgspec.structs import asdict, replace

from models.catalog import LONGEST_NAME, AspectEdits, Declaration, Entry, ModelInfo, Theme, ThemeDeclaration, ThemeEdits
from trainer.aspects.register import name_key, referred_to
from trainer.errors import OptionError

Meaning = TypeVar("Meaning")

_MOST_DECLARED = 200  # aspects, and again themes
_MOST_WORDS = 1_000
_MOST_EXAMPLES = 50
_LONGEST = {"description": 1_000, "example": 500, "word": 100}
# A model's description holds them all, and must fit in Kafka's default of 1 MB a record.
_MOST_BYTES = 300_000


def declarations_in(edits: AspectEdits) -> AspectEdits:
    """The part that takes a training."""
    themes = ThemeEdits(declare=edits.themes.declare, undeclare=edits.themes.undeclare)
    return AspectEdits(declare=edits.declare, undeclare=edits.undeclare, strict=edits.strict, themes=themes)


def declarations_of(info: ModelInfo | None) -> AspectEdits:
    """Those that a model holds."""
    if info is None or info.provisional:
        return AspectEdits()
    aspects, themes = info.declared, declared_themes(info)
    of_themes = {
        handle_of(each, themes): ThemeDeclaration(
            **asdict(each.declaration), aspect=each.aspect, polarity=each.polarity
        )
        for each in themes
    }
    return AspectEdits(
        declare={handle_of(each, aspects): each.declaration for each in aspects},
        strict=info.strict or None,
        themes=ThemeEdits(declare=of_themes),
    )


def meanings_of(info: ModelInfo) -> tuple[bool, dict[str, Declaration]]:
    """Equal for two models that were told the same, whatever their aspects and themes are called."""
    return info.strict, {each.id: each.declaration for each in (*info.declared, *declared_themes(info))}


def declared_themes(info: ModelInfo) -> list[Theme]:
    return [theme for theme in info.themes if theme.declaration]


def handle_of(entry: Entry, among: Sequence[Entry]) -> str:
    """Its name, or its id where an edit could not give that name."""
    return entry.name if len(entry.name) <= LONGEST_NAME and len(referred_to(among, entry.name)) == 1 else entry.id


def declares(edits: AspectEdits) -> bool:
    return bool(edits.declare or edits.themes.declare or edits.strict)


def followed_by(earlier: AspectEdits, later: AspectEdits) -> AspectEdits:
    """`earlier`, with the declarations of `later` over its own. A training undeclares first, and then declares."""
    themes = replace(
        earlier.themes,
        declare=_over(earlier.themes.declare, later.themes.undeclare, later.themes.declare),
        undeclare=list(dict.fromkeys(earlier.themes.undeclare + later.themes.undeclare)),
    )
    return replace(
        earlier,
        declare=_over(earlier.declare, later.undeclare, later.declare),
        undeclare=list(dict.fromkeys(earlier.undeclare + later.undeclare)),
        strict=earlier.strict if later.strict is None else later.strict,
        themes=themes,
    )


def check_limits(edits: AspectEdits) -> None:
    declared: dict[str, Mapping[str, Declaration]] = {"aspect": edits.declarations, "theme": edits.themes.declare}
    for kind, declarations in declared.items():
        _check_count(len(declarations), _MOST_DECLARED, f"declared {kind}s")
        names: dict[str, str] = {}
        for name, declaration in declarations.items():
            if (other := names.setdefault(name_key(name), name)) != name:
                raise OptionError(f"{other!r} and {name!r} are one name. Declare the {kind} once.")
            _check_texts(f"the {kind} {name!r}", declaration)
    words = sum(len(each.words) for declarations in declared.values() for each in declarations.values())
    _check_count(words, _MOST_WORDS, "declared words in all")
    _check_count(len(msgspec.json.encode(declared)), _MOST_BYTES, "bytes of declarations in all")


def check_declarations(edits: AspectEdits, info: ModelInfo | None) -> None:
    """Before a training on top of `info`. A model that is past a limit can still be retrained, and undeclared from."""
    check_strict(edits, info)
    if edits.declare or edits.themes.declare:
        check_limits(followed_by(declarations_of(info), edits))


def check_strict(edits: AspectEdits, info: ModelInfo | None) -> None:
    together = followed_by(declarations_of(info), edits)
    if together.strict and not together.declare:
        raise OptionError(
            "With strict, only declared aspects exist, and none would be. Declare one, or set it to false."
        )


def _over(
    earlier: Mapping[str, Meaning], undeclared: Sequence[str], later: Mapping[str, Meaning]
) -> dict[str, Meaning]:
    replaced = set(map(name_key, [*undeclared, *later]))
    return {**{name: meaning for name, meaning in earlier.items() if name_key(name) not in replaced}, **later}


def _check_texts(owner: str, declaration: Declaration) -> None:
    _check_count(len(declaration.examples), _MOST_EXAMPLES, f"examples of {owner}")
    description = [declaration.description] if declaration.description else []
    for part, texts in {"description": description, "example": declaration.examples, "word": declaration.words}.items():
        for text in texts:
            if not 0 < len(text.strip()) <= _LONGEST[part]:
                raise OptionError(
                    f"Each {part} has 1 to {_LONGEST[part]:,} characters, and {text[:30]!r} of {owner} has "
                    f"{len(text.strip()):,}."
                )


def _check_count(count: int, most: int, what: str) -> None:
    if count > most:
        raise OptionError(f"That makes {count:,} {what}, and the limit is {most:,}. Give fewer, or undeclare some.")
