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

    def index(self, item: str) -> str:
        """The listings of an item, or with "" of every review."""
        return self._key(f"index:{item}")

    @property
    def unchecked(self) -> str:
        return self._key("unchecked")

    @property
    def alerts(self) -> str:
        return self._key("alerts")

    @property
    def alert_turn(self) -> str:
        return self._key("alert-turn")
