"""Hands OAUTHBEARER's tokens to aiokafka, and makes it notice when one is refused."""

import asyncio
from typing import Any

from aiokafka import conn, errors
from aiokafka.abc import AbstractTokenProvider

from streams.kafka.oauth import BearerTokens
from streams.settings import SettingsError


class TokenProvider(AbstractTokenProvider):  # type: ignore[misc]
    """aiokafka asks at each new connection, which it makes when the broker closes one whose token has expired."""

    def __init__(self, tokens: BearerTokens, extensions: dict[str, str]) -> None:
        self.tokens, self.sasl_extensions = tokens, extensions
        conn.OAuthAuthenticator = _Authenticator

    async def token(self) -> str:
        try:
            return (await asyncio.to_thread(self.tokens.current)).value
        except SettingsError as error:
            # Any other kind of error would end one of aiokafka's own tasks for good.
            raise errors.SaslAuthenticationFailed from error

    def extensions(self) -> dict[str, str]:
        return self.sasl_extensions


class _Authenticator(conn.OAuthAuthenticator):  # type: ignore[misc]
    async def step(self, payload: bytes | None) -> Any:
        # A broker answers a good token with nothing. aiokafka takes its refusal for a success too.
        if payload:
            raise errors.SaslAuthenticationFailed
        return await super().step(payload)
