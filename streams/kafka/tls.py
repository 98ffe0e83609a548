"""How servers' certificates are checked, and what to say when one fails."""

import ssl
from pathlib import Path

from streams.settings import SettingsError

# Python 3.13 added these, which refuse an authority that has no key-usage extension, such as Strimzi's.
NEEDLESS_CHECKS = ssl.VERIFY_X509_STRICT
# OpenSSL's numbers for the failures that another authority would not mend.
_REMEDIES = {
    **dict.fromkeys((9, 10), "Check this machine's clock, or have the certificate renewed."),
    **dict.fromkeys((62, 64), "Use a host name that the certificate lists."),
}


def checking_context(
    ca_file: Path | None, cert_file: Path | None = None, key_file: Path | None = None
) -> ssl.SSLContext:
    """Checks the server's certificate and host name."""
    try:
        context = ssl.create_default_context(cafile=ca_file)
        if cert_file:
            context.load_cert_chain(cert_file, key_file, password="")
    except OSError as error:
        raise SettingsError(
            f"Cannot use kafka_ca_file, kafka_cert_file or kafka_key_file: {error}. They must be unencrypted PEM files."
        ) from None
    context.verify_flags &= ~NEEDLESS_CHECKS
    return context


def distrust(whose: str, error: ssl.SSLCertVerificationError) -> SettingsError:
    remedy = _REMEDIES.get(error.verify_code, "Put the authority that signed it in kafka_ca_file.")
    return SettingsError(f"{whose} is not trusted: {error.verify_message.rstrip('.')}. {remedy}")
