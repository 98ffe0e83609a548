from contextlib import closing

import pytest

from aspectstream.local.kafka import local_kafka
from tests.streams.deployment import Deployment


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
def running(tmp_path_factory, broker, redis_url):
    """A worker and a dashboard for the tests that leave them running. They keep apart by their review ids."""
    with closing(Deployment(tmp_path_factory.mktemp("running"), broker[0], redis_url, create_topics=broker[1])) as made:
        made.start_worker()
        made.start_dashboard()
        yield made
