from contextlib import closing

import pytest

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
def running(tmp_path_factory, broker, redis_url):
    """One worker for the tests that leave it running. They keep apart by their review ids."""
    with closing(Deployment(tmp_path_factory.mktemp("running"), broker[0], redis_url, create_topics=broker[1])) as made:
        made.start_worker()
        yield made
