import os
import ssl
from contextlib import closing

import pytest

from aspectstream.local.kafka import local_kafka
from tests.streams.deployment import Deployment
from tests.streams.managed import managed_kafka
from tests.streams.registry import Gateway, apicurio


@pytest.fixture
def deploy(tmp_path, broker, redis_url):
    made = []

    def make(kafka=broker[0], redis_url=redis_url, **settings):
        made.append(Deployment(tmp_path, kafka, redis_url, **{"create_topics": broker[1], **settings}))
        return made[-1]

    yield make
    for deployment in made:
        deployment.close()


@pytest.fixture(scope="session")
def hasty(tmp_path_factory, kafka):
    """A broker that looks for records to expire or compact five times a second."""
    waits = ("retention.check.interval", "cleaner.backoff", "segment.delete.delay", "initial.task.delay")
    often = "".join(f"log.{each}.ms=200\n" for each in waits)
    folder = tmp_path_factory.mktemp("hasty", numbered=False)
    with local_kafka(folder, amend=lambda properties: properties + often) as address:
        yield address


@pytest.fixture(scope="session")
def managed(tmp_path_factory, kafka):
    with managed_kafka(tmp_path_factory.mktemp("managed")) as found:
        yield found


@pytest.fixture
def aws_keys(monkeypatch):
    """Made-up credentials, and nowhere else for the SDK to look. Signing a token sends nothing."""
    for name in [each for each in os.environ if each.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CREDENTIAL_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "DUMMYKEY")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy-secret")
    monkeypatch.setenv("AWS_REGION", "eu-west-1")


@pytest.fixture(scope="session")
def running(tmp_path_factory, broker, redis_url):
    """A worker and a dashboard for the tests that leave them running. They keep apart by their review ids."""
    with closing(Deployment(tmp_path_factory.mktemp("running"), broker[0], redis_url, create_topics=broker[1])) as made:
        made.start_worker()
        made.start_dashboard()
        yield made


@pytest.fixture
def strict_tls(monkeypatch):
    """The defaults of Python 3.13."""

    def strict(*purpose, usual=ssl.create_default_context, **options):
        context = usual(*purpose, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict)


@pytest.fixture(scope="session")
def registry(tmp_path_factory):
    with apicurio(tmp_path_factory.mktemp("apicurio")) as url:
        yield url


@pytest.fixture
def gateway(registry):
    with closing(Gateway(registry)) as made:
        yield made
