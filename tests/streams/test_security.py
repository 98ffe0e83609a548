"""TLS, SASL and passwords against real servers, and who is let in over HTTP."""

import asyncio
import json
import re
from base64 import b64encode
from contextlib import closing
from types import SimpleNamespace

import pytest
import trustme
from confluent_kafka.admin import AdminClient, ScramCredentialInfo, ScramMechanism, UserScramCredentialUpsertion
from cryptography.hazmat.primitives import serialization as keys
from redis import RedisError

from aspectstream.client.topics import event_reader, send_reviews
from aspectstream.local.kafka import local_kafka
from aspectstream.local.ports import LOOPBACK, remembered_port
from aspectstream.local.process import Program, supervised
from aspectstream.local.valkey import valkey_server
from models.review import Review
from streams.kafka.broker import create_topics
from streams.kafka.faust_app import create_app
from streams.settings import Settings, SettingsError
from streams.state.store import connect, connect_async
from streams.web.access import required_token
from tests.streams.deployment import Deployment

PASSWORD, TOKEN = "kafka-and-redis-secret", "the-token-of-this-test"
LOGIN = "org.apache.kafka.common.security"


@pytest.fixture(scope="module")
def servers(tmp_path_factory, kafka):
    """A broker that also listens with SASL over TLS, SASL alone and client certificates; a Valkey with TLS alone."""
    folder = tmp_path_factory.mktemp("secure")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca := folder / "ca.pem")
    identity = authority.issue_cert(LOOPBACK)
    pem = folder / "identity.pem"
    key = pkcs8_key(identity)
    pem.write_bytes(key + b"".join(each.bytes() for each in identity.cert_chain_pems))
    ports = {name: remembered_port(folder / name) for name in ("SASL_SSL", "SASL_PLAINTEXT", "SSL", "valkey")}
    addresses = {name: f"{LOOPBACK}:{port}" for name, port in ports.items() if name != "valkey"}

    def secured(properties):
        listeners = "".join(f"{name}://{address}," for name, address in addresses.items())
        lines = [
            re.sub("listeners=(?=PLAINTEXT)", f"listeners={listeners}", properties),
            f"ssl.keystore.type=PEM\nssl.keystore.location={pem}\nssl.truststore.type=PEM\nssl.truststore.location={ca}",
            "listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,"
            + ",".join(f"{name}:{name}" for name in addresses),
            "ssl.client.auth=required\nsasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        ]
        for listener in ("listener.name.sasl_ssl", "listener.name.sasl_plaintext"):
            lines += [
                f'{listener}.plain.sasl.jaas.config={LOGIN}.plain.PlainLoginModule required user_me="{PASSWORD}";'
            ]
            for bits in (256, 512):
                lines += [f"{listener}.scram-sha-{bits}.sasl.jaas.config={LOGIN}.scram.ScramLoginModule required;"]
        return "\n".join(lines)

    url = f"rediss://:{PASSWORD}@{LOOPBACK}:{ports['valkey']}/0?ssl_ca_certs={ca}"
    options = f"--bind {LOOPBACK} --port 0 --tls-port {ports['valkey']} --requirepass {PASSWORD} --tls-auth-clients no"
    command = [valkey_server(), *options.split(), "--tls-cert-file", pem, "--tls-key-file", pem]
    valkey = Program(name="Valkey", command=command, folder=folder, log_file=folder / "valkey.log")
    with supervised(valkey), local_kafka(folder / "kafka", amend=secured) as plain:
        admin = AdminClient({"bootstrap.servers": plain})
        for mechanism in (ScramMechanism.SCRAM_SHA_256, ScramMechanism.SCRAM_SHA_512):
            credential = UserScramCredentialUpsertion("me", ScramCredentialInfo(mechanism, 4096), PASSWORD.encode())
            admin.alter_user_scram_credentials([credential])["me"].result()
        login = {"kafka_username": "me", "kafka_password": PASSWORD}
        over_tls = {"kafka": addresses["SASL_SSL"], "kafka_ca_file": ca, **login}
        ways = {
            "PLAIN": over_tls,
            "SCRAM-SHA-256": over_tls | {"kafka_sasl": "SCRAM-SHA-256"},
            "SCRAM-SHA-512": over_tls | {"kafka_sasl": "SCRAM-SHA-512"},
            "SASL without TLS": {"kafka": addresses["SASL_PLAINTEXT"], "kafka_tls": False, **login},
            "client certificate": {"kafka": addresses["SSL"], "kafka_ca_file": ca, "kafka_cert_file": pem},
        }
        yield SimpleNamespace(ways=ways, redis=url, folder=folder)


def pkcs8_key(identity):
    """Kafka reads only PKCS #8."""
    key = keys.load_pem_private_key(identity.private_key_pem.bytes(), None)
    return key.private_bytes(keys.Encoding.PEM, keys.PrivateFormat.PKCS8, keys.NoEncryption())


@pytest.fixture(scope="module")
def guarded(servers):
    way = servers.ways["SCRAM-SHA-512"]
    with closing(Deployment(servers.folder, redis_url=servers.redis, token=TOKEN, **way)) as deployment:
        deployment.start("trainer")
        deployment.start_worker()
        deployment.start_dashboard()
        yield deployment


def test_review_passes_through_servers_that_demand_tls_and_passwords_and_the_log_keeps_them_secret(guarded):
    send_reviews(guarded.settings, [Review(id="safe", text="The private soup was good.")])
    with event_reader(guarded.settings, last=None) as poll:
        assert guarded.wait_for(poll).id == "safe"
    assert guarded.settle()["reviews"] == 1
    guarded.wait_for(lambda: guarded.stats()["trainer"]["state"] == "idle")
    log = guarded.log.read_text()
    assert all({"time", "level", "logger", "message"} <= json.loads(line).keys() for line in log.splitlines())
    assert [secret for secret in (PASSWORD, TOKEN, "private soup") if secret in log] == []


@pytest.mark.parametrize("way", ["PLAIN", "SCRAM-SHA-256", "SASL without TLS", "client certificate"])
def test_all_three_kafka_clients_log_in(servers, way):
    settings = Settings(**servers.ways[way], consumer_group=way.replace(" ", "-"))

    async def topics_seen_by_faust():
        await create_topics(settings)
        app = create_app(settings)
        consumer = app.consumer._thread._create_worker_consumer(app.transport)
        async with consumer:
            return await consumer.topics()

    assert settings.reviews_topic in asyncio.run(asyncio.wait_for(topics_seen_by_faust(), 30))
    send_reviews(settings, [Review(id=way, text="Good.")])


@pytest.mark.parametrize(
    ("way", "mistake", "reason"),
    [
        ("PLAIN", {"kafka_password": "wrong"}, "refused the login"),
        ("SCRAM-SHA-256", {"kafka_password": "wrong"}, "refused the login"),
        ("PLAIN", {"kafka_ca_file": None}, "certificate is not trusted"),
    ],
)
def test_wrong_password_or_untrusted_broker_stops_the_worker_with_the_reason(servers, way, mistake, reason):
    with pytest.raises(SettingsError, match=reason):
        asyncio.run(asyncio.wait_for(create_topics(Settings(**servers.ways[way] | mistake)), 30))


def test_redis_client_refuses_an_untrusted_server_and_is_refused_a_wrong_password(servers):
    for url, reason in [
        (servers.redis.partition("?")[0], "verify"),
        (servers.redis.replace(PASSWORD, "x"), "password"),
    ]:
        with pytest.raises(RedisError, match=reason):
            connect(Settings(redis=url)).ping()


@pytest.mark.parametrize("path", ["/", "/stats", "/metrics", "/models", "/declarations", "/dead-letters"])
def test_token_is_needed_as_a_bearer_or_a_password(guarded, path):
    basic = "Basic " + b64encode(f"anyone:{TOKEN}".encode()).decode()
    offers = {"": 401, "Bearer wrong": 401, "Basic é": 401, f"Bearer {TOKEN}": 200, basic: 200}
    assert {offer: guarded.http(path, headers={"Authorization": offer})[0] for offer in offers} == offers


def test_only_the_probes_need_no_token(guarded):
    anonymous = {"Authorization": ""}
    assert [guarded.http(path, headers=anonymous)[0] for path in ("/healthz", "/readyz")] == [200, 200]
    assert guarded.http("/retrain", b"", headers=anonymous)[0] == 401


def test_workers_beyond_loopback_share_a_random_token_if_none_is_set(redis_url):
    async def token(host):
        settings = Settings(redis=redis_url, redis_prefix="open", host=host)
        async with connect_async(settings) as redis:
            return await required_token(settings, redis)

    tokens = [asyncio.run(token(host)) for host in ("0.0.0.0", "worker.example", "localhost", "::1")]
    assert (len(tokens[0]) > 40, tokens[1:]) == (True, [tokens[0], None, None])


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1", "Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Host": "rebound.example", "Origin": "http://rebound.example", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_another_site_can_neither_read_nor_change_anything(running, headers):
    assert [running.http("/stats", headers=headers)[0], running.http("/retrain", b"", headers=headers)[0]] == [403, 403]
    assert not running.redis.exists(running.keys.retrain_requests)


def test_own_page_may_post_and_a_link_may_be_followed_but_not_a_form(running):
    assert running.http("/analyze", {"text": "Good."}, headers={"Origin": running.url})[0] == 200
    navigation = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert [running.http("/", headers=navigation)[0], running.http("/retrain", b"", headers=navigation)[0]] == [
        200,
        403,
    ]
