import sys

import msgspec
from rich.table import Table

from aspectstream.client.http import Worker
from aspectstream.display.console import PlainConsole, printable
from streams.settings import Settings
from streams.stats import Advice, AgentStats, Attempt, Stats


def status(settings: Settings, *, http: str | None, as_json: bool) -> None:
    stats = Worker.find(settings, http).get("/stats", Stats)
    if as_json:
        sys.stdout.buffer.write(msgspec.json.encode(stats) + b"\n")
    else:
        PlainConsole().print(_table(stats))


def _table(stats: Stats) -> Table:
    rows = {
        "reviews": f"{stats.reviews:,}",
        "labels": f"{stats.labels:,}",
        "dead letters": f"{stats.dead_letters:,}",
        "superseded": f"{stats.superseded:,}",
        "skipped (expired unread)": f"{stats.skipped:,}",
        "lag": "unknown: Kafka does not answer" if stats.lag is None else f"{stats.lag:,}",
        "model": ", ".join(sorted(set(stats.models.values()))) + " (pinned)" * bool(stats.pinned),
        "languages": ", ".join(stats.models),
        **({"worth switching on": _advice(stats.switch_on)} if stats.switch_on else {}),
        "sentences with an aspect": "none seen yet" if stats.aspect_share is None else f"{stats.aspect_share:.0%}",
        "waiting to be re-scored": f"{stats.rescoring:,}",
        **({"out of re-scoring's reach": f"{stats.unreachable:,}"} if stats.unreachable else {}),
        **({"events topic": "being checked for missing events"} if stats.restoring else {}),
        "workers": str(len(stats.workers)),
        **{f"{name} agent": _agent(agent) for name, agent in stats.agents.items()},
        "dashboard": stats.dashboard.state + (f", {lag:,} events behind" if (lag := stats.dashboard.lag) else ""),
        "trainer": stats.trainer.state,
        **({"last training": _attempt(last)} if (last := next(iter(stats.trainer.last.values()), None)) else {}),
    }
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    for name, value in rows.items():
        table.add_row(printable(name), printable(value))
    return table


def _advice(advice: Advice) -> str:
    named = ", ".join(f"{lang} ({reviews:,} unread reviews)" for lang, reviews in advice.languages.items())
    return f"{named}. {advice.how}"


def _agent(agent: AgentStats) -> str:
    latency = f", median {agent.latency.p50_ms:,.0f} ms, p99 {agent.latency.p99_ms:,.0f} ms" if agent.latency else ""
    return f"{agent.rate:,.1f}/s{latency}, {agent.errors:,} errors, partitions {agent.partitions}"


def _attempt(attempt: Attempt) -> str:
    outcome = attempt.outcome.replace("_", " ")
    return f"{outcome} at {attempt.finished:%Y-%m-%d %H:%M} UTC after {attempt.seconds:.0f} s: {attempt.reason}"
