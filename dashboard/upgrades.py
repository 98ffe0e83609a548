"""Brings a file of an earlier format up to date, a format at a time."""

from collections.abc import Callable
from importlib.resources import files

import msgspec
from msgspec.structs import replace

from dashboard.alerts import Rise
from dashboard.aspects import AspectCodes
from dashboard.cells import META_LANGUAGE, cell_key
from dashboard.languages import LANGUAGE, Languages, note_read
from dashboard.search import fold_index
from dashboard.themes import ThemeCodes
from dashboard.transaction import Transaction, to_json


def script(name: str) -> str:
    return (files("dashboard") / name).read_text(encoding="utf-8")


def _add_themes(upgrading: Transaction) -> None:
    """The events are then read again, since format 1 dropped any themes that they had. Nothing else is lost."""
    upgrading.sql(script("upgrade-1.sql"))
    positions = upgrading.note("positions", {})
    upgrading.set_note("positions", {name: at for name, at in positions.items() if name == "identity"})


def _join_languages(upgrading: Transaction) -> None:
    upgrading.sql(script("upgrade-2.sql"))
    upgrading.set_note("languages", upgrading.values("SELECT lineage FROM models ORDER BY place"))
    note_read(upgrading, upgrading.values("SELECT DISTINCT lang FROM reviews WHERE model IS NOT NULL"))
    upgrading.sql(
        f"UPDATE cells SET name = $new, key = {cell_key('$new', 'value')} WHERE name = $old",
        old=LANGUAGE,
        new=META_LANGUAGE,
    )
    fold_index(upgrading)
    _move_open_rises(upgrading)
    (aspects := AspectCodes(upgrading)).save(models_changed=True)
    ThemeCodes(upgrading, aspects).save(models_changed=True)


def _move_open_rises(upgrading: Transaction) -> None:
    """Each goes to the slice that now has its reviews, so that it is not sent again."""
    is_multilingual = len(Languages.of(upgrading).ever_read) > 1
    for lang, body in upgrading.rows("SELECT lineage, body FROM rises WHERE item IS NULL"):
        rise = msgspec.json.decode(body, type=Rise)
        if rise.column == LANGUAGE:
            rise = replace(rise, column=META_LANGUAGE)
        elif is_multilingual and not (rise.item or rise.column):  # "all reviews" were those of one language
            rise = replace(rise, column=LANGUAGE, value=lang)
        query = "UPDATE rises SET body = $moved WHERE lineage = $lang AND body = $body"
        upgrading.sql(query, moved=to_json(rise), lang=lang, body=body)


# By the format that each starts from.
UPGRADES: dict[int, Callable[[Transaction], None]] = {1: _add_themes, 2: _join_languages}
