"""Every setting, read from flags, then `ASPECTSTREAM_*` variables, then one TOML file."""

import os
import re
import tomllib
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat, PositiveInt, ValidationError, model_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

_HOST_AND_PORT = r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+]):\d{1,5}"
SENTINEL_URL = (
    rf"(?P<scheme>rediss?)\+sentinel://(?P<login>[^/?#\[\]]*@)?(?P<hosts>{_HOST_AND_PORT}(?:,{_HOST_AND_PORT})*)"
    r"/(?P<name>[^/?#@]+)(?P<rest>(?:/\d+)?(?:\?[^#]*)?)"
)
_REGISTRY_URL = r"https?://([^\s/@?#,]+@)?[^\s/@?#,]+(/[^\s@?#,]*)?"


class SettingsError(ValueError):
    """The settings cannot be used. The message names the setting and never quotes its value."""


def _seconds(value: Any) -> Any:
    # Variables are strings, and pydantic reads a bare number as seconds only when it is not one.
    return float(value) if isinstance(value, str) and value.replace(".", "", 1).isdigit() else value


def _comma_separated(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _form(pattern: str, in_words: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"write it as {in_words}")
        return value

    return AfterValidator(check)


def _whole_password(url: str) -> str:
    """Else part of the password is taken for a host, a port or a path, and errors quote those."""
    if "+sentinel" in url.partition("://")[0]:
        if not re.fullmatch(SENTINEL_URL, url):
            raise ValueError(
                "write it as redis+sentinel://USER:PASSWORD@HOST:PORT,HOST:PORT/NAME/0, with the Sentinels' "
                "addresses, the primary's name, and the password percent-encoded"
            )
        return url
    try:
        parts = urlsplit(url)
        if parts.scheme == "unix":
            is_whole = not parts.netloc.rpartition("@")[2]
        else:
            stray = "@" in parts.path + parts.fragment or re.search(r"(^|&)[^=]*@", parts.query)
            is_whole = parts.port != 0 and not stray
    except ValueError:
        is_whole = False
    if not is_whole:
        raise ValueError(
            "write it as redis://USER:PASSWORD@HOST:PORT/0, with the password percent-encoded: "
            "/ as %2F, ? as %3F, # as %23, [ as %5B and ] as %5D"
        )
    return url


def _named_addresses(table: Any) -> Any:
    """Before pydantic looks, whose errors quote a table's keys: an address may have been put there."""
    if not isinstance(table, dict) or not all(re.fullmatch(r"[A-Za-z0-9_-]{1,40}", name) for name in table):
        raise ValueError('write it as a table of NAME = "ADDRESS", with names of ASCII letters, digits, _ and -')
    return table


WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

Duration = Annotated[timedelta, BeforeValidator(_seconds), Field(gt=timedelta(0))]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
TopicName = Annotated[str, _form(r"[A-Za-z0-9._-]{1,249}", "at most 249 ASCII letters, digits, dots, _ and -")]
Brokers = Annotated[str, _form(r"[^\s,/@]+:\d+(,[^\s,/@]+:\d+)*", "HOST:PORT, or several with commas and no spaces")]
RedisUrl = Annotated[
    str,
    _form(
        r"(rediss?(\+sentinel)?|unix)://.*", "redis://HOST:PORT/0, rediss://..., redis+sentinel://... or unix://PATH"
    ),
    AfterValidator(_whole_password),
]
RegistryUrls = Annotated[
    str,
    _form(
        rf"{_REGISTRY_URL}(,{_REGISTRY_URL})*",
        "https://USER:PASSWORD@HOST:PORT, with any password percent-encoded, or several with commas",
    ),
]
Token = Annotated[str, _form(r"[!-~]{16,}", "at least 16 ASCII characters with no spaces")]
Weekly = Annotated[
    str,
    _form(rf"(?ai)({'|'.join(WEEKDAYS)}) ([01]\d|2[0-3]):[0-5]\d", 'a day and a UTC time, such as "Monday 08:00"'),
]
TokenUrl = Annotated[
    str,
    _form(
        r"(?a)(https://([\w.-]+|\[[\w:]+\])|http://(localhost|127\.0\.0\.1|\[::1\]))(:\d{1,5})?(/[!-~]*)?",
        "https://HOST/PATH, with no password in it. Only localhost may have http://",
    ),
]
MappedField = Literal["id", "text", "item", "rating", "time", "lang", "targets", "deleted"]

OWN_SCALE = (1.0, 5.0)


class Settings(BaseSettings):
    """docs/stream.md describes each field."""

    model_config = SettingsConfigDict(env_prefix="ASPECTSTREAM_", env_ignore_empty=True, frozen=True)

    kafka: Brokers | None = None
    redis: RedisUrl | None = Field(default=None, repr=False)
    redis_prefix: Annotated[str, _form(r"[A-Za-z0-9._:-]+", "ASCII letters, digits, dots, :, _ and -")] = "aspectstream"
    redis_never_evicts: bool = False
    data_dir: UserPath = Field(default_factory=lambda: user_data_path("aspectstream"))
    cache_dir: UserPath | None = None
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 6066
    dashboard_port: Annotated[int, Field(ge=0, le=65535)] = 0
    dashboard_url: Annotated[str, _form(r"https?://[^\s/@?#]+", "http://HOST:PORT")] | None = None
    token: Token | None = Field(default=None, repr=False)

    kafka_tls: bool | None = None
    kafka_ca_file: UserPath | None = None
    kafka_cert_file: UserPath | None = None
    kafka_key_file: UserPath | None = None
    kafka_sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "AWS_MSK_IAM"] = "PLAIN"
    kafka_username: str | None = None
    kafka_password: str | None = Field(default=None, repr=False)
    kafka_token_url: TokenUrl | None = None
    kafka_token_scope: str | None = None
    kafka_token_extensions: dict[
        Annotated[str, _form(r"(?!auth$)[A-Za-z]+", "ASCII letters")], Annotated[str, _form(r"[ -~]+", "ASCII text")]
    ] = {}

    notify: Annotated[dict[str, str], BeforeValidator(_named_addresses)] = Field(default={}, repr=False)
    digest: Weekly | None = None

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
    keep_read: Duration | None = None
    partitions: PositiveInt = 4
    replication_factor: PositiveInt | None = None
    consumer_group: TopicName = "aspectstream"
    # The bounds are those that brokers have by default.
    session_timeout: Annotated[Duration, Field(ge=timedelta(seconds=6), le=timedelta(minutes=30))] = timedelta(
        seconds=10
    )
    batch_reviews: PositiveInt = 256

    key_is_id: bool = False
    value_format: Literal["json", "text", "avro", "protobuf", "json-schema"] = "json"
    events_format: Literal["json", "avro"] = "json"
    schema_registry: RegistryUrls | None = Field(default=None, repr=False)
    schema_registry_options: dict[str, str | int] = Field(default={}, repr=False)
    fields: dict[MappedField, Annotated[str, Field(min_length=1)]] = {}
    rating_scale: Annotated[tuple[FiniteFloat, FiniteFloat], NoDecode, BeforeValidator(_comma_separated)] = OWN_SCALE

    method: Literal["default", "paper"] = "default"
    aspects: UserPath | None = None
    retrain_first: PositiveInt = 500
    retrain_every: PositiveInt = 5_000
    retrain_interval: Duration = timedelta(hours=1)
    new_themes_interval: Duration = timedelta(seconds=30)
    corpus_reviews: PositiveInt = 15_000
    rescore_provisional: bool = True
    rescore_recent: bool | None = None
    retention: Duration | None = None

    _lineage: str | None = None

    @property
    def lineage(self) -> str:
        """The language after which the models are named: `lang`, unless the stored state began with another."""
        return self._lineage or self.lang

    def with_lineage(self, lineage: str) -> Self:
        settings = self.model_copy()
        settings._lineage = lineage
        return settings

    @property
    def served_languages(self) -> tuple[str, ...]:
        """The lineage's language, then the others that are switched on."""
        return tuple(dict.fromkeys((self.lineage, self.lang, *self.languages)))

    @property
    def reviews_are_framed(self) -> bool:
        return self.value_format not in ("json", "text")

    @property
    def rescores_recent(self) -> bool:
        """Whoever wants no event of the starter sent again wants no others either, unless they say so."""
        return self.rescore_provisional if self.rescore_recent is None else self.rescore_recent

    @property
    def dashboard_file(self) -> Path:
        return self.data_dir / "dashboard" / f"{self.redis_prefix}.duckdb"

    @property
    def topics(self) -> list[str]:
        return [value for name, value in self if name.endswith("_topic")]

    @property
    def logs_in_to_kafka(self) -> bool:
        return bool(self.kafka_password) or self.kafka_sasl == "AWS_MSK_IAM"

    @property
    def uses_kafka_tls(self) -> bool:
        """Unless `kafka_tls` says otherwise, a password or a token never travels in the clear."""
        implied = bool(self.kafka_ca_file or self.kafka_cert_file or self.logs_in_to_kafka)
        return implied if self.kafka_tls is None else self.kafka_tls

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if bool(self.kafka_username) != bool(self.kafka_password):
            raise ValueError("kafka_username and kafka_password go together")
        if (self.kafka_sasl == "OAUTHBEARER") != bool(self.kafka_token_url):
            raise ValueError('kafka_sasl = "OAUTHBEARER" and kafka_token_url go together')
        if self.kafka_token_url and not self.kafka_username:
            raise ValueError(
                "kafka_token_url needs the client's id in kafka_username, and its secret in kafka_password"
            )
        if self.rating_scale[0] == self.rating_scale[1]:
            raise ValueError("rating_scale is the worst rating, then the best, and they must differ")
        if (self.reviews_are_framed or self.events_format == "avro") and not self.schema_registry:
            raise ValueError("Avro, Protobuf and JSON Schema need the address of a schema_registry")
        if len(set(self.topics)) < len(self.topics):
            raise ValueError("two topics have the same name; give each its own")
        return self


def load_settings(config: Path | None = None, **overrides: Any) -> Settings:
    """Overrides beat variables, which beat the file. An override of None counts as not given."""
    path = config or os.environ.get("ASPECTSTREAM_CONFIG")
    try:
        from_file = tomllib.loads(Path(path).read_text(encoding="utf-8-sig")) if path else {}
    except (OSError, ValueError) as error:
        raise SettingsError(f"Cannot read the settings file {path}: {error}") from None
    given = {name: value for name, value in overrides.items() if value is not None}
    try:
        settings = Settings(**{**from_file, **EnvSettingsSource(Settings)(), **given})
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc'])) or 'settings'}: {each['msg']}" for each in error.errors())
        listed = "; ".join(problems).replace("Value error, ", "")
        raise SettingsError(f"Invalid settings: {listed}. docs/stream.md lists them all.") from None
    except ValueError as error:
        raise SettingsError(f"Invalid settings: {error}. A table such as pipelines is written as JSON.") from None
    if settings.cache_dir:
        # `models.cache` knows no settings, and every child process must find the same folder.
        os.environ["ASPECTSTREAM_CACHE_DIR"] = str(settings.cache_dir.absolute())
    return settings
