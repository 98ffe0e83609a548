"""The flags that several commands share, and the settings that they make."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

if TYPE_CHECKING:
    from streams.settings import Settings

Config = Annotated[
    Path | None, Option(metavar="FILE.toml", help="Settings. Flags and ASPECTSTREAM_* variables override it.")
]
DataDir = Annotated[Path | None, Option(metavar="DIR", help="Where `run` keeps its data and endpoints.json.")]
Http = Annotated[str | None, Option(metavar="URL", envvar="ASPECTSTREAM_HTTP", help="A worker's address.")]


def settings_from(config: Path | None, *, service: bool = False, **flags: Any) -> "Settings":
    """Also starts logging, in a service's form or a short command's."""
    from aspectstream.display.console import set_up_logging
    from models.languages import LANGUAGES
    from streams.settings import SettingsError, load_settings

    set_up_logging(service=service)
    settings = load_settings(config, **flags)
    if unknown := [lang for lang in settings.served_languages if lang not in LANGUAGES]:
        raise SettingsError(f"There is no language {unknown[0]!r}. Choose from: {', '.join(LANGUAGES)}.")
    return settings
