"""TLS and SASL settings, in the terms of each Kafka client."""

import ssl
from typing import Any

from streams.settings import Settings, SettingsError


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    """Checks the broker's certificate and host name."""
    if not settings.uses_kafka_tls:
        return None
    try:
        context = ssl.create_default_context(cafile=settings.kafka_ca_file)
        if settings.kafka_cert_file:
            context.load_cert_chain(settings.kafka_cert_file, settings.kafka_key_file, password="")
    except OSError as error:
        raise SettingsError(
            f"Cannot use kafka_ca_file, kafka_cert_file or kafka_key_file: {error}. They must be unencrypted PEM files."
        ) from None
    return context


def aiokafka_options(settings: Settings) -> dict[str, Any]:
    return {
        "security_protocol": _protocol(settings),
        "ssl_context": tls_context(settings),
        "sasl_mechanism": settings.kafka_sasl,
        "sasl_plain_username": settings.kafka_username,
        "sasl_plain_password": settings.kafka_password,
    }


def librdkafka_options(settings: Settings) -> dict[str, str]:
    options = {
        "security.protocol": _protocol(settings),
        "ssl.ca.location": settings.kafka_ca_file,
        "ssl.certificate.location": settings.kafka_cert_file,
        "ssl.key.location": settings.kafka_key_file or settings.kafka_cert_file,
        "sasl.mechanism": settings.kafka_username and settings.kafka_sasl,
        "sasl.username": settings.kafka_username,
        "sasl.password": settings.kafka_password,
    }
    return {name: str(value) for name, value in options.items() if value}


def _protocol(settings: Settings) -> str:
    transport = "SSL" if settings.uses_kafka_tls else "PLAINTEXT"
    return f"SASL_{transport}" if settings.kafka_username else transport
