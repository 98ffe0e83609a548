"""TLS, SASL and passwords against real servers, and who is let in over HTTP."""

import asyncio
import json
from base64 import b64encode
from contextlib import closing
from types import SimpleNamespace

import pytest
from redis import RedisError

from aspectstream.client.topics import event_poller, send_reviews
from aspectstream.local.ports import LOOPBACK, remembered_port
from aspectstream.local.process import Program, supervised
from aspectstream.local.valkey import valkey_server
from models.review import Review
from streams.kafka.broker import create_topics
from streams.kafka.faust_app import create_app
from streams.outages import waiting_out
from streams.settings import Settings, SettingsError
from streams.state.connection import connect, connect_async, open_async_state
from streams.web.access import required_token
from tests.streams.deployment import Deployment
from tests.streams.managed import PASSWORD

TOKEN = "the-token-of-this-test"


@pytest.fixture(scope="module")
def servers(tmp_path_factory, managed):
    """The ways into the managed broker, and a Valkey with TLS alone."""
    folder = tmp_path_factory.mktemp("secure")
    port, pem = remembered_port(folder / "valkey"), managed.identity
    url = f"rediss://:{PASSWORD}@{LOOPBACK}:{port}/0?ssl_ca_certs={managed.ca}"
    options = f"--bind {LOOPBACK} --port 0 --tls-port {port} --requirepass {PASSWORD} --tls-auth-clients no"
    command = [valkey_server(), *options.split(), "--tls-cert-file", pem, "--tls-key-file", pem]
    with supervised(Program(name="Valkey", command=command, folder=folder, log_file=folder / "valkey.log")):
        yield SimpleNamespace(ways=managed.ways, redis=url, folder=folder)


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
    with event_poller(guarded.settings, last=None) as poll:
        assert guarded.wait_for(poll).id == "safe"
    assert guarded.settle()["reviews"] == 1
    guarded.wait_for(lambda: guarded.stats()["trainer"]["state"] == "idle")
    log = guarded.log.read_text()
    assert all({"time", "level", "logger", "message"} <= json.loads(line).keys() for line in log.splitlines())
    assert [secret for secret in (PASSWORD, TOKEN, "private soup") if secret in log] == []


def test_redis_authority_with_no_key_usage_is_trusted_under_the_defaults_of_python_3_13(servers, strict_tls):
    settings = Settings(
        redis=f"{servers.redis.partition('?')[0]}?ssl_ca_certs={servers.ways['Strimzi']['kafka_ca_file']}"
    )

    async def ping():
        async with connect_async(settings) as redis:
            return await asyncio.wait_for(waiting_out("reach Redis", redis.ping), 10)  # It may still be starting.

    assert (asyncio.run(ping()), connect(settings).ping()) == (True, True)


@pytest.mark.parametrize("way", ["PLAIN", "SCRAM-SHA-256", "SASL without TLS", "client certificate", "OIDC", "IAM"])
@pytest.mark.usefixtures("aws_keys")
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
        ("PLAIN", {"kafka_ca_file": None}, "certificate is not trusted: .* in kafka_ca_file"),
        ("Strimzi", {"kafka_ca_file": None}, "certificate is not trusted"),
        ("OIDC", {"kafka_password": "wrong"}, r"gave no token \(401 invalid_client\)"),
        ("OIDC", {"kafka_token_scope": "mail"}, "refused the login .* kafka_token_scope"),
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
        async with open_async_state(settings) as state:
            return await required_token(settings, state)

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
