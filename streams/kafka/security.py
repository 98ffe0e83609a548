"""TLS and SASL settings, in the terms of each Kafka client."""

import ssl
from typing import Any

from streams.kafka.oauth import bearer_tokens
from streams.kafka.tls import checking_context
from streams.settings import Settings


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    if not settings.uses_kafka_tls:
        return None
    return checking_context(settings.kafka_ca_file, settings.kafka_cert_file, settings.kafka_key_file)


def aiokafka_options(settings: Settings) -> dict[str, Any]:
    transport = {"security_protocol": _protocol(settings), "ssl_context": tls_context(settings)}
    if provider := token_provider(settings):
        return transport | {"sasl_mechanism": "OAUTHBEARER", "sasl_oauth_token_provider": provider}
    return transport | {
        "sasl_mechanism": settings.kafka_sasl,
        "sasl_plain_username": settings.kafka_username,
        "sasl_plain_password": settings.kafka_password,
    }


def librdkafka_options(settings: Settings) -> dict[str, Any]:
    files = {
        "ssl.ca.location": settings.kafka_ca_file,
        "ssl.certificate.location": settings.kafka_cert_file,
        "ssl.key.location": settings.kafka_key_file or settings.kafka_cert_file,
    }
    options = {"security.protocol": _protocol(settings)} | {name: str(path) for name, path in files.items() if path}
    if tokens := bearer_tokens(settings):

        def renew(_: str | None) -> tuple[str, float, str, dict[str, str]]:
            token = tokens.current()
            return token.value, token.expires, "aspectstream", settings.kafka_token_extensions

        tokens.current()  # Inside librdkafka, the reason for a refusal would be lost.
        return options | {"sasl.mechanism": "OAUTHBEARER", "oauth_cb": renew}
    if settings.kafka_username:
        login = {"sasl.username": settings.kafka_username, "sasl.password": settings.kafka_password}
        return options | {"sasl.mechanism": settings.kafka_sasl} | login
    return options


def _protocol(settings: Settings) -> str:
    transport = "SSL" if settings.uses_kafka_tls else "PLAINTEXT"
    return f"SASL_{transport}" if settings.logs_in_to_kafka else transport


def token_provider(settings: Settings) -> Any:
    from streams.kafka.overrides.token_provider import (
        TokenProvider,  # `produce` and `tail` start faster without aiokafka.
    )

    tokens = bearer_tokens(settings)
    return tokens and TokenProvider(tokens, settings.kafka_token_extensions)
