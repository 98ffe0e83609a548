"""Faust's settings: it hands over raw records, and keeps no tables, topics or web server of its own."""

import faust
from faust.auth import Credentials, OAuthCredentials
from mode import CrashingSupervisor

from streams.kafka.broker import METADATA_AGE_MS, servers
from streams.kafka.overrides.consumer import AckingApp
from streams.kafka.security import tls_context, token_provider
from streams.settings import Settings

_NEVER_SECONDS = 1e9


def _credentials(settings: Settings) -> Credentials | None:
    context = tls_context(settings)
    if provider := token_provider(settings):
        return OAuthCredentials(oauth_cb=provider, ssl_context=context)
    if settings.kafka_username:
        return faust.SASLCredentials(
            username=settings.kafka_username,
            password=settings.kafka_password,
            mechanism=settings.kafka_sasl,
            ssl_context=context,
        )
    return faust.SSLCredentials(context) if context else None


def create_app(settings: Settings) -> AckingApp:
    session_seconds = settings.session_timeout.total_seconds()
    return AckingApp(
        settings.consumer_group,
        broker=[f"kafka://{server}" for server in servers(settings)],
        broker_credentials=_credentials(settings),
        # Otherwise variables meant for other programs, such as BROKER_URL, override these settings.
        env={},
        web_enabled=False,
        key_serializer="raw",
        value_serializer="raw",
        # Restarting a failed agent would skip its batch.
        agent_supervisor=CrashingSupervisor,
        topic_allow_declare=False,
        topic_disable_leader=True,
        # With no standbys Faust assigns round-robin, so the topics may differ in their number of partitions.
        table_standby_replicas=0,
        consumer_auto_offset_reset="earliest",
        broker_client_id="aspectstream",
        broker_commit_interval=1.0,
        broker_commit_every=None,
        broker_session_timeout=session_seconds,
        broker_heartbeat_interval=session_seconds / 10,
        broker_request_timeout=max(90.0, session_seconds),
        # Past this, as in a long outage of Redis, aiokafka leaves the group until Faust fetches, while Faust does not
        # fetch until it is back in the group.
        broker_max_poll_interval=_NEVER_SECONDS,
        consumer_metadata_max_age_ms=METADATA_AGE_MS,
        stream_recovery_delay=0.0,
        cython_optimizations=True,
    )
