"""Tokens for OAUTHBEARER: from an OIDC provider for a client's credentials, or signed with AWS credentials for MSK."""

import base64
import logging
import os
import re
import ssl
import threading
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from http.client import HTTPException
from pathlib import Path
from typing import Annotated, Any
from urllib.error import HTTPError
from urllib.parse import quote_plus, urlencode

import msgspec
from msgspec import Meta, Struct

from streams.extras import needing_extra
from streams.kafka.tls import checking_context, distrust
from streams.settings import Settings, SettingsError

log = logging.getLogger(__name__)

_ANSWER_SECONDS, _ANSWER_BYTES = 10, 2**20
_SECONDS_BETWEEN_TRIES, _SECONDS_BETWEEN_WARNINGS = 1, 60
# RFC 6749, 5.2. Nothing else of a refusal is quoted, because it may repeat the request.
_OAUTH_ERRORS = re.compile(rb"invalid_(?:request|client|grant|scope)|unauthorized_client|unsupported_grant_type")


class NoTokenError(ConnectionError):
    """The tokens' provider is away."""


@dataclass(frozen=True)
class BearerToken:
    value: str = field(repr=False)
    expires: float


class BearerTokens:
    """One token at a time for all the connections of a process."""

    def __init__(self, fetch: Callable[[], BearerToken]) -> None:
        self._fetch = fetch
        self._turn = threading.Lock()
        self._token = BearerToken("", 0)
        self._failure: Exception = NoTokenError("the last token had expired when it came")
        self._fetch_at = self._warn_at = 0.0

    def current(self) -> BearerToken:
        """Blocks. Raises NoTokenError while the provider is away, and SettingsError if it refuses."""
        with self._turn:
            if time.time() >= self._fetch_at:
                self._renew()
            if time.time() >= self._token.expires:
                raise self._failure.with_traceback(None)
            return self._token

    def _renew(self) -> None:
        try:
            self._token = self._fetch()
        except (NoTokenError, SettingsError) as error:
            self._failure, self._fetch_at = error, time.time() + _SECONDS_BETWEEN_TRIES
            # The first token's failure is the caller's to report. Later ones happen inside a Kafka client.
            if self._token.value and time.time() >= self._warn_at:
                log.warning("Cannot renew the token for Kafka: %s", error)
                self._warn_at = time.time() + _SECONDS_BETWEEN_WARNINGS
        else:
            # Halfway, so that the provider can be away for a while unnoticed.
            self._fetch_at = (time.time() + self._token.expires) / 2


def bearer_tokens(settings: Settings) -> BearerTokens | None:
    if settings.kafka_sasl == "AWS_MSK_IAM":
        return _msk_tokens(_aws_region(settings))
    if settings.kafka_token_url:
        client = f"{quote_plus(settings.kafka_username or '')}:{quote_plus(settings.kafka_password or '')}"
        return _oidc_tokens(settings.kafka_token_url, client, settings.kafka_token_scope, settings.kafka_ca_file)
    return None


class _Grant(Struct):
    access_token: Annotated[str, Meta(pattern=r"^[!-~]+\Z")]
    # A provider need not say. So short a life only makes for more requests.
    expires_in: Annotated[float, Meta(gt=0, lt=1e9)] = 60


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        """The client's secret would go along."""


@cache
def _oidc_tokens(url: str, client: str, scope: str | None, ca_file: Path | None) -> BearerTokens:
    context = checking_context(ca_file)
    context.load_default_certs()
    # Plain HTTP is allowed only on loopback, and must stay there.
    proxies = urllib.request.ProxyHandler({} if url.startswith("http:") else None)
    opener = urllib.request.build_opener(_NoRedirects, proxies, urllib.request.HTTPSHandler(context=context))
    form = urlencode({"grant_type": "client_credentials"} | ({"scope": scope} if scope else {})).encode()
    headers = {"Authorization": f"Basic {base64.b64encode(client.encode()).decode()}", "Accept": "application/json"}

    def fetch() -> BearerToken:
        asked = time.time()
        try:
            with opener.open(urllib.request.Request(url, form, headers), timeout=_ANSWER_SECONDS) as answer:
                grant = msgspec.json.decode(answer.read(_ANSWER_BYTES), type=_Grant, strict=False)
        except HTTPError as answer:
            raise _refusal(answer) from None
        except (OSError, HTTPException) as error:
            if isinstance(cause := getattr(error, "reason", error), ssl.SSLCertVerificationError):
                raise distrust("The certificate of kafka_token_url", cause) from None
            raise NoTokenError(f"kafka_token_url does not answer ({type(cause).__name__})") from None
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise SettingsError("kafka_token_url answered with no access_token. Is it the token endpoint?") from None
        return BearerToken(grant.access_token, asked + grant.expires_in)

    return BearerTokens(fetch)


def _refusal(answer: HTTPError) -> Exception:
    if answer.code >= 500 or answer.code in (408, 429):
        return NoTokenError(f"kafka_token_url answers {answer.code}")
    reason = ""
    with answer, suppress(OSError, HTTPException):
        if named := _OAUTH_ERRORS.search(answer.read(_ANSWER_BYTES)):
            reason = f" {named[0].decode()}"
    return SettingsError(
        f"kafka_token_url gave no token ({answer.code}{reason}). "
        "Check it, kafka_token_scope, and the client's id and secret in kafka_username and kafka_password."
    )


def _aws_region(settings: Settings) -> str:
    in_address = re.search(r"\.kafka(?:-serverless)?\.([a-z0-9-]+)\.amazonaws\.com", settings.kafka or "")
    region = in_address[1] if in_address else os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    if not region:
        raise SettingsError("The address in kafka names no AWS region. Set AWS_REGION to the cluster's.")
    return region


@cache
def _msk_tokens(region: str) -> BearerTokens:
    with needing_extra("aws", 'kafka_sasl = "AWS_MSK_IAM"'):
        from aws_msk_iam_sasl_signer.MSKAuthTokenProvider import generate_auth_token_from_credentials_provider
        from botocore import exceptions
        from botocore.credentials import CredentialProvider
        from botocore.session import Session

    class UsualPlaces(CredentialProvider):  # type: ignore[misc]
        """The signer's own search fails with an AttributeError where there are no credentials."""

        def load(self) -> Any:
            if (found := Session().get_credentials()) is None:
                raise exceptions.NoCredentialsError
            return found.get_frozen_credentials()

    def fetch() -> BearerToken:
        try:
            value, expires_ms = generate_auth_token_from_credentials_provider(region, UsualPlaces())
        except (exceptions.ConnectionError, exceptions.HTTPClientError, exceptions.CredentialRetrievalError) as error:
            raise NoTokenError(f"AWS credentials cannot be fetched ({type(error).__name__})") from None
        except (exceptions.BotoCoreError, exceptions.ClientError) as error:
            raise SettingsError(
                f"Cannot sign in to MSK: {error}. Give this process an IAM role, AWS_PROFILE or an access key."
            ) from None
        return BearerToken(value, expires_ms / 1000)

    return BearerTokens(fetch)
