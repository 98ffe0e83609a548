"""One Apache Kafka with the logins and the limits of hosted services, and an OIDC provider for it."""

import json
import re
import subprocess
import time
from base64 import b64encode, urlsafe_b64encode
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import parse_qs

import trustme
from confluent_kafka.admin import AdminClient, ScramCredentialInfo, ScramMechanism, UserScramCredentialUpsertion
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as keys

from aspectstream.local import kafka
from aspectstream.local.ports import LOOPBACK, remembered_port
from tests.streams.receiver import receiving

PASSWORD = "kafka-and-redis-secret"
EVENT_HUBS_REQUEST_BYTES = 1_046_528

_LOGIN = "org.apache.kafka.common.security"
_LISTENERS = {name: name for name in ("SASL_SSL", "SASL_PLAINTEXT", "SSL")} | {"OIDC": "SASL_SSL", "IAM": "SASL_SSL"}


class Provider:
    """Its tokens are unsigned JWTs, whose expiry and scope Kafka's own validator checks."""

    def __init__(self):
        self.seconds, self.is_away, self.issued, self.turned_away = 4, False, [], 0

    def __call__(self, path, headers, body):
        form = parse_qs(body.decode())
        if self.is_away:
            self.turned_away += 1
            return 503, b""
        if path != "/token" or form["grant_type"] != ["client_credentials"]:
            return 200, b"<html>Welcome</html>"
        if headers["Authorization"] != "Basic " + b64encode(f"me:{PASSWORD}".encode()).decode():
            return 401, json.dumps({"error": "invalid_client", "got": headers["Authorization"]}).encode()
        claims = {"sub": "me", "scope": form["scope"], "iat": time.time(), "exp": time.time() + self.seconds}
        parts = (
            urlsafe_b64encode(json.dumps(each).encode()).decode().rstrip("=") for each in ({"alg": "none"}, claims)
        )
        self.issued.append(".".join(parts) + ".")
        return 200, json.dumps({"access_token": self.issued[-1], "expires_in": self.seconds}).encode()


@contextmanager
def managed_kafka(folder):
    authority, ca, pem = trustme.CA(), folder / "ca.pem", folder / "identity.pem"
    authority.cert_pem.write_to_path(ca)
    identity = authority.issue_cert(LOOPBACK)
    # Kafka reads only PKCS #8.
    key = _key_of(identity).private_bytes(keys.Encoding.PEM, keys.PrivateFormat.PKCS8, keys.NoEncryption())
    pem.write_bytes(key + b"".join(each.bytes() for each in identity.cert_chain_pems))
    (bare_ca := folder / "bare-ca.pem").write_bytes(_without_key_usage(authority))
    addresses = {name: f"{LOOPBACK}:{remembered_port(folder / name)}" for name in _LISTENERS}
    *jvm, jars = kafka.kafka_jvm()
    source = Path(__file__).with_name("Managed.java")
    subprocess.run([*jvm, jars, "com.sun.tools.javac.Main", "-proc:none", "-d", folder, source], check=True)
    with ExitStack() as stack:
        with patch.object(kafka, "kafka_jvm", lambda: [*jvm, f"{jars}:{folder}"]):
            amend = partial(_properties, addresses=addresses, ca=ca, pem=pem)
            plain = stack.enter_context(kafka.local_kafka(folder / "kafka", amend=amend))
        token_server = stack.enter_context(receiving(provider := Provider(), identity=pem))
        admin = AdminClient({"bootstrap.servers": plain})
        for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
            credential = UserScramCredentialUpsertion("me", ScramCredentialInfo(mechanism, 4096), PASSWORD.encode())
            admin.alter_user_scram_credentials([credential])["me"].result()
        login = {"kafka_username": "me", "kafka_password": PASSWORD}
        over_tls = {"kafka": addresses["SASL_SSL"], "kafka_ca_file": ca, **login}
        oidc = {"kafka_token_url": f"https://{token_server}/token", "kafka_token_scope": "kafka"}
        ways = {
            "PLAIN": over_tls,
            "SCRAM-SHA-256": over_tls | {"kafka_sasl": "SCRAM-SHA-256"},
            "SCRAM-SHA-512": over_tls | {"kafka_sasl": "SCRAM-SHA-512"},
            "SASL without TLS": {"kafka": addresses["SASL_PLAINTEXT"], "kafka_tls": False, **login},
            "client certificate": {"kafka": addresses["SSL"], "kafka_ca_file": ca, "kafka_cert_file": pem},
            "Strimzi": over_tls | {"kafka_ca_file": bare_ca},
            "OIDC": over_tls | {"kafka": addresses["OIDC"], "kafka_sasl": "OAUTHBEARER", **oidc},
            "IAM": {"kafka": addresses["IAM"], "kafka_ca_file": ca, "kafka_sasl": "AWS_MSK_IAM"},
        }
        data = folder / "kafka" / "data"
        yield SimpleNamespace(plain=plain, ways=ways, provider=provider, ca=ca, identity=pem, data=data)


def _properties(given, addresses, ca, pem):
    listeners = "".join(f"{name}://{address}," for name, address in addresses.items())
    lines = [
        re.sub("listeners=(?=PLAINTEXT)", f"listeners={listeners}", given),
        f"ssl.keystore.type=PEM\nssl.keystore.location={pem}\nssl.truststore.type=PEM\nssl.truststore.location={ca}",
        "listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,"
        + ",".join(map(":".join, _LISTENERS.items())),
        "ssl.client.auth=required\nsasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        f"socket.request.max.bytes={EVENT_HUBS_REQUEST_BYTES}",
        "create.topic.policy.class.name=Managed$Policy",
        "listener.name.iam.oauthbearer.sasl.server.callback.handler.class=Managed$Iam",
    ]
    for listener in ("listener.name.sasl_ssl", "listener.name.sasl_plaintext"):
        lines += [f'{listener}.plain.sasl.jaas.config={_LOGIN}.plain.PlainLoginModule required user_me="{PASSWORD}";']
        for bits in (256, 512):
            lines += [f"{listener}.scram-sha-{bits}.sasl.jaas.config={_LOGIN}.scram.ScramLoginModule required;"]
    for listener in ("listener.name.oidc", "listener.name.iam"):
        lines += [
            f"{listener}.sasl.enabled.mechanisms=OAUTHBEARER",
            f"{listener}.oauthbearer.sasl.jaas.config={_LOGIN}.oauthbearer.OAuthBearerLoginModule required "
            'unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka";',
            # With this set, the broker closes a connection whose token has expired.
            f"{listener}.oauthbearer.connections.max.reauth.ms=3600000",
        ]
    return "\n".join(lines)


def _key_of(holder):
    return keys.load_pem_private_key(holder.private_key_pem.bytes(), None)


def _without_key_usage(authority):
    """The same authority's certificate, as Strimzi would have made it."""
    whole = x509.load_pem_x509_certificate(authority.cert_pem.bytes())
    dates = (whole.not_valid_before_utc, whole.not_valid_after_utc)
    bare = x509.CertificateBuilder(whole.issuer, whole.subject, whole.public_key(), whole.serial_number, *dates)
    for each in whole.extensions:
        if not isinstance(each.value, x509.KeyUsage):
            bare = bare.add_extension(each.value, each.critical)
    return bare.sign(_key_of(authority), hashes.SHA256()).public_bytes(keys.Encoding.PEM)
