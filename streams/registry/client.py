"""Asks the schema registry, and tells its outages from its answers."""

import logging
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any
from urllib.parse import unquote
from uuid import UUID

from msgspec import Struct

from models.review import InvalidReviewError
from streams.extras import needing_extra
from streams.kafka.tls import NEEDLESS_CHECKS
from streams.settings import Settings, SettingsError

# Callers wait outages out themselves, where they can be cancelled.
_DEFAULTS = {"timeout": 5, "max.retries": 0}
_USER_INFO = re.compile(r"(?<=://)([^/@]*)@")
# No such subject, version or schema. Any other 404 is from a wrong address, or a proxy with nothing behind it.
_NOT_REGISTERED = (40401, 40402, 40403)
_UNUSED_ID = 2**31 - 1


class RegistryAwayError(ConnectionError):
    """The registry gave no answer, or a refusal that an operator can lift."""


class UnknownSchemaError(InvalidReviewError):
    pass


class WriterSchema(Struct, frozen=True):
    """The schema that a record was written with."""

    kind: str
    text: str
    references: dict[str, "WriterSchema"] = {}


def registry_of(settings: Settings) -> "Registry":
    """One for the process, so that each schema is fetched once. Nothing is asked yet."""
    assert settings.schema_registry
    with needing_extra(settings.value_format if settings.reviews_are_framed else "avro", "A schema registry"):
        return _registry(settings.schema_registry, tuple(settings.schema_registry_options.items()))


@cache
def _registry(url: str, options: tuple[tuple[str, str | int], ...]) -> "Registry":
    return Registry(url, dict(options))


class Registry:
    """Every method blocks. The client keeps each schema that it has fetched."""

    def __init__(self, url: str, options: dict[str, str | int]) -> None:
        from confluent_kafka.schema_registry import SchemaRegistryClient

        for chatty in ("httpx", "httpx2"):
            logging.getLogger(chatty).setLevel(logging.WARNING)
        # Without its password, the address can be named in errors.
        self._name = f"schema registry at {(address := _USER_INFO.sub('', url))}"
        login = {"basic.auth.user.info": unquote(found[1])} if (found := _USER_INFO.search(url)) else {}
        try:
            self._client = SchemaRegistryClient({**_DEFAULTS, **options, **login, "url": address})
        except (OSError, TypeError, ValueError) as error:
            raise SettingsError(f"Cannot use schema_registry or schema_registry_options: {error}") from None
        self._client._rest_client.verify.verify_flags &= ~NEEDLESS_CHECKS

    def schema(self, schema_id: int | UUID, form: str | None = None) -> WriterSchema:
        """`form` is a wish, which not every registry grants."""
        if isinstance(schema_id, int):
            with self._asking(f"schema {schema_id}"):
                return self._whole(self._client.get_schema(schema_id, fmt=form), form)
        try:
            return self._schema_by_guid(schema_id, form)
        except UnknownSchemaError:
            # A registry from before GUIDs gives the 404 that a proxy with nothing behind it does. See that it is there.
            with suppress(UnknownSchemaError):
                self.schema(_UNUSED_ID)
            return self._schema_by_guid(schema_id, form)

    def register_avro(self, subject: str, text: str) -> int:
        """Its id. Where it is registered already, this needs no permission to write."""
        from confluent_kafka.schema_registry import Schema

        schema = Schema(text, "AVRO")
        try:
            with self._asking(subject):
                return _given(self._client.lookup_schema(subject, schema).schema_id)
        except UnknownSchemaError:
            with self._asking(subject):
                return _given(self._client.register_schema(subject, schema))

    def _schema_by_guid(self, guid: UUID, form: str | None) -> WriterSchema:
        with self._asking(f"schema {guid}", any_404_is_unknown=True):
            return self._whole(self._client.get_schema_by_guid(str(guid), form), form)

    def _whole(self, schema: Any, form: str | None) -> WriterSchema:
        if not schema.schema_str:
            raise ValueError("its answer holds no schema")
        references = {
            each.name: self._whole(self._client.get_version(each.subject, each.version, True, form).schema, form)
            for each in schema.references or ()
        }
        return WriterSchema(schema.schema_type or "AVRO", schema.schema_str, references)

    @contextmanager
    def _asking(self, about: str, *, any_404_is_unknown: bool = False) -> Iterator[None]:
        from confluent_kafka.schema_registry.error import SchemaRegistryError

        try:
            yield
        except SchemaRegistryError as error:
            status, said = error.http_status_code, str(error.error_message)[:300]
            if status == 404 and (any_404_is_unknown or error.error_code in _NOT_REGISTERED):
                raise UnknownSchemaError(f"the registry lacks {about}, or one that it refers to") from None
            if status == 401:
                raise SettingsError(
                    f"The {self._name} refused the login. Check schema_registry and schema_registry_options."
                ) from None
            if status == 409:
                raise SettingsError(
                    f"The {self._name} holds a schema under {about} that the events do not fit: {said}. "
                    "Delete that subject, or choose another events_topic."
                ) from None
            hint = ". Is that the whole address of its Confluent API?" if status == 404 else ""
            raise RegistryAwayError(f"the {self._name} answered {status} for {about}: {said}{hint}") from None
        except Exception as error:  # of HTTP, TLS or OAuth, or a proxy's page in place of JSON
            # It keeps an answer that held no schema, and would never ask again.
            self._client.clear_caches()  # type: ignore[no-untyped-call]
            if untrusted := _untrusted(error):
                raise SettingsError(
                    f"The certificate of the {self._name} is not trusted: {untrusted.verify_message}. "
                    "Name its authority as ssl.ca.location in schema_registry_options."
                ) from None
            raise RegistryAwayError(f"the {self._name} does not answer ({type(error).__name__}: {error})") from None


def _given(schema_id: int | None) -> int:
    if schema_id is None:
        raise ValueError("its answer holds no id")
    return schema_id


def _untrusted(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    if error is None or isinstance(error, ssl.SSLCertVerificationError):
        return error
    return _untrusted(error.__cause__ or error.__context__)
