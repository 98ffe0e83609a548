"""The shipped alert rules, run by Prometheus's own tool."""

import re
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml
from msgspec import convert
from prometheus_client import generate_latest

from streams.stats import Stats
from streams.web.endpoints import _gauges

RULES = Path(__file__).parents[2] / "docs/prometheus-rules.yml"
TRAINING = 'last_training_timestamp_seconds{lang="en",outcome="%s"}'
# A value a minute for three hours, from each of two workers.
HEALTHY = {
    "ready": "1x180",
    "lag": "500000-2000x180",
    "dead_letters": "9x150 4x30",
    "skipped": "3x180",
    "superseded": "3x180",
    "dashboard_up": "1x178 0 0",
    "dashboard_lag": "0+1x180",
    "unreachable": "0x180",
    "aspect_share": "0.6x90 0.55x90",
    "trainer_up": "1x170 0x10",
    TRAINING % "rejected": "1x90 2x90",
}
SIGNS = {
    "NoWorker": ("ready", "1x100"),
    "WorkerNotReady": ("ready", "1x170 0x10"),
    "LagGrowing": ("lag", "0+100x180"),
    "DeadLettersRising": ("dead_letters", "9x150 10x30"),
    "RecordsSkipped": ("skipped", "0x150 1x30"),
    "RecordsSuperseded": ("superseded", "0x150 1x30"),
    "DashboardAbsent": ("dashboard_up", "1x170 0x10"),
    "DashboardLagGrowing": ("dashboard_lag", "0+100x180"),
    "ReviewsUnreachable": ("unreachable", "2x180"),
    "AspectShareFalling": ("aspect_share", "0.6x110 0.3x70"),
    "TrainerAbsent": ("trainer_up", "1x160 0x20"),
    "TrainingFailed": (TRAINING % "failed", "1x180"),
    "TrainingsRejected": (TRAINING % "rejected", "1x60 2x60 3x60"),
}


def case(series, firing):
    def of(worker, name):
        metric, _, labels = name.rstrip("}").partition("{")
        return f'aspectstream_{metric}{{job="j",instance="{worker}",{labels}}}'

    expected = [{"labels": f'{{alertname="Aspectstream{each}"}}', "value": 1} for each in firing]
    asked = {"expr": 'max by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "3h", "exp_samples": expected}
    inputs = [{"series": of(worker, name), "values": values} for name, values in series.items() for worker in "ab"]
    return {"interval": "1m", "input_series": inputs, "promql_expr_test": [asked]}


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool, which comes with Prometheus")
def test_each_sign_fires_its_own_alert_and_a_healthy_system_none(tmp_path):
    assert {rule["alert"] for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]} == {
        f"Aspectstream{each}" for each in SIGNS
    }
    cases = [case(HEALTHY, []), *(case(HEALTHY | dict([sign]), [alert]) for alert, sign in SIGNS.items())]
    (tmp_path / "cases.yml").write_text(yaml.safe_dump({"rule_files": [str(RULES)], "tests": cases}))
    result = subprocess.run(["promtool", "test", "rules", tmp_path / "cases.yml"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_rules_name_only_metrics_that_workers_give(running):
    running.send({"id": "watched", "text": "Lovely bread."})
    stats = running.settle()
    metrics = running.wait_for(lambda: "aspectstream_dashboard_lag " in (text := running.http("/metrics")[1]) and text)
    assert "aspectstream_ready 1.0" in metrics
    attempt = {"trigger": "time", "outcome": "failed", "reason": "", "version": None, "seconds": 1, "covers": {}}
    stats["trainer"]["last"] = {"en": attempt | {"finished": datetime.fromtimestamp(60, UTC)}}
    metrics += generate_latest(_gauges(convert(stats, Stats), "en")).decode()
    assert f"aspectstream_{TRAINING % 'failed'} 60.0" in metrics
    assert set(re.findall(r"aspectstream_\w+", RULES.read_text())) <= set(re.findall(r"^\w+", metrics, re.MULTILINE))
