"""Every setting, read from flags, then `ASPECTSTREAM_*` variables, then one TOML file."""

import os
import tomllib
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Self

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, PositiveInt, ValidationError, model_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict


class SettingsError(ValueError):
    """The settings cannot be used. The message names the setting and never quotes its value."""


def _seconds(value: Any) -> Any:
    # Variables are strings, and pydantic reads a bare number as seconds only when it is not one.
    return float(value) if isinstance(value, str) and value.replace(".", "", 1).isdigit() else value


def _comma_separated(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


Duration = Annotated[timedelta, BeforeValidator(_seconds), Field(gt=timedelta(0))]
TopicName = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,249}$")]


class Settings(BaseSettings):
    """docs/stream.md describes each field."""

    model_config = SettingsConfigDict(env_prefix="ASPECTSTREAM_", env_ignore_empty=True, frozen=True)

    kafka: Annotated[str, Field(pattern=r"^[^\s,/]+:\d+(,[^\s,/]+:\d+)*$")] | None = None
    redis: Annotated[str, Field(pattern=r"^(redis|rediss|unix)://")] | None = Field(default=None, repr=False)
    redis_prefix: Annotated[str, Field(pattern=r"^[A-Za-z0-9._:-]+$")] = "aspectstream"
    data_dir: Path = Field(default_factory=lambda: user_data_path("aspectstream"))
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 6066

    lang: str = "en"
    languages: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_comma_separated)] = ()
    pipelines: dict[str, str] = {}

    reviews_topic: TopicName = "reviews"
    events_topic: TopicName = "aspect-sentiment"
    dead_letter_topic: TopicName = "reviews-dead-letter"
    labels_topic: TopicName = "review-labels"
    alerts_topic: TopicName = "aspect-alerts"
    models_topic: TopicName = "aspect-models"
    create_topics: bool = True
    partitions: PositiveInt = 4
    replication_factor: PositiveInt | None = None
    consumer_group: TopicName = "aspectstream"
    session_timeout: Annotated[Duration, Field(ge=timedelta(seconds=6))] = timedelta(seconds=10)
    key_is_id: bool = False
    batch_reviews: PositiveInt = 256

    retrain_every: PositiveInt = 5_000
    retrain_interval: Duration = timedelta(hours=1)
    corpus_reviews: PositiveInt = 15_000
    retention: Duration | None = None

    @property
    def served_languages(self) -> tuple[str, ...]:
        """The default language, then the others that are switched on."""
        return tuple(dict.fromkeys((self.lang, *self.languages)))

    @model_validator(mode="after")
    def _topics_differ(self) -> Self:
        topics = [value for name, value in self if name.endswith("_topic")]
        if len(set(topics)) < len(topics):
            raise ValueError("two topics have the same name; give each its own")
        return self


def load_settings(config: Path | None = None, **overrides: Any) -> Settings:
    """Overrides beat variables, which beat the file. An override of None counts as not given."""
    path = config or os.environ.get("ASPECTSTREAM_CONFIG")
    try:
        from_file = tomllib.loads(Path(path).read_text(encoding="utf-8")) if path else {}
    except (OSError, ValueError) as error:
        raise SettingsError(f"Cannot read the settings file {path}: {error}") from None
    given = {name: value for name, value in overrides.items() if value is not None}
    try:
        return Settings(**{**from_file, **EnvSettingsSource(Settings)(), **given})
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc'])) or 'settings'}: {each['msg']}" for each in error.errors())
        raise SettingsError(f"Invalid settings: {'; '.join(problems)}. docs/stream.md lists them all.") from None
    except ValueError as error:
        raise SettingsError(f"Invalid settings: {error}. A table such as pipelines is written as JSON.") from None
