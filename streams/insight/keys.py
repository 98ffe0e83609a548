"""The dashboard's keys in Redis. summaries.lua builds the same names."""

from msgspec import Struct

from streams.state.store import Keys


class InsightKeys(Struct, frozen=True):
    """Aspect ids are unique within one language only, so each language has its own keys."""

    base: Keys
    lang: str

    def _key(self, name: str) -> str:
        return f"{self.base.prefix}:insight:{self.lang}:{name}"

    @property
    def months(self) -> str:
        return self._key("months")

    def items(self, span: str) -> str:
        """`span` is "all", a year, a month, or "" for the undated."""
        return self._key(f"items:{span}")

    @property
    def sizes(self) -> str:
        return self._key("sizes")

    def index(self, item: str | None) -> str:
        """The listings of an item, with "" of the reviews that have none, and with None of every review."""
        return self._key("index" if item is None else f"index:{item}")

    @property
    def unchecked(self) -> str:
        return self._key("unchecked")

    @property
    def alerts(self) -> str:
        return self._key("alerts")

    @property
    def recount(self) -> str:
        return self._key("recount")

    @property
    def turn(self) -> str:
        return self._key("turn")
