"""A deployment from when English and Russian each had their own ids. format-2.duckdb.gz is its file of then."""

import gzip
from pathlib import Path

from msgspec.structs import replace

from models.catalog import Aspect
from tests.dashboard.events import event, in_languages, profile, theme

ENGLISH = profile(themes=[theme("t1", "cold soup"), theme("t2", "rude staff", "a2")])
RUSSIAN = profile(
    Aspect(id="a1", name="доставка"),
    Aspect(id="a2", name="еда"),
    Aspect(id="a3", name="курьер", merged_into="a1"),
    Aspect(id="a5", name="интерьер", hidden=True),
    lang="ru",
    version=7,
    id_map={"a3": "a1"},
    themes=[theme("t1", "опоздали"), theme("t2", "холодный суп", "a2")],
)
# Cold soup has lately risen in Russian, and with it the complaints about the diner's food.
VERDICTS = {
    "en": ["a1-t1"] * 3 + ["a2-t2"] * 7 + ["a1+ _+"] * 90,
    "ru": ["a1-t1 a3- _-", "a3+ a5-"] + ["a2+"] * 248 + ["a2-t2", "a2+"] * 25,
}


def events():
    return [
        event(f"{lang}{at}", verdicts, at=at, lang=lang, model=model, item=item, time=time, tail=" Crème brûlée.")
        for lang, model, item, time in (("en", "en-1", "cafe", "2026-04-01"), ("ru", "ru-7", "diner", "2026-05-01"))
        for at, verdicts in enumerate(VERDICTS[lang])
    ]


def stored_file(folder):
    (path := folder / "old.duckdb").write_bytes(
        gzip.decompress(Path(__file__).with_name("format-2.duckdb.gz").read_bytes())
    )
    return path


def shared(**adopted):
    """The English model in both languages, with Russian's old ids adopted as given."""
    return in_languages(replace(ENGLISH, info=replace(ENGLISH.info, adopted={"ru": adopted})), "en", "ru")
