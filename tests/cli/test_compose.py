"""The commands, variables and health check of docker-compose.yml, as plain processes on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from aspectstream.client.http import Worker, read_stats
from aspectstream.local.ports import LOOPBACK, remembered_port

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]


def test_only_loopback_ports_are_published():
    assert {port.split(":")[0] for service in SERVICES.values() for port in service.get("ports", ())} == {LOOPBACK}


@pytest.mark.slow
def test_roles_share_the_work_and_stop_cleanly(shell, kafka, redis_url, sample, eventually):
    names = ("reviews_topic", "events_topic", "labels_topic", "models_topic", "consumer_group", "redis_prefix")
    shell.env |= {f"ASPECTSTREAM_{name.upper()}": f"cli-compose-{name}" for name in names}
    ports = [str(remembered_port(shell.folder / name)) for name in ("first-port", "second-port")]
    http = f"http://{LOOPBACK}:{ports[0]}"

    def start(name, port=None):
        local = {"kafka:19092": kafka, "redis://valkey:6379/0": redis_url, "0.0.0.0": LOOPBACK, "6066": port}
        env = {variable: local[value] for variable, value in SERVICES[name]["environment"].items()}
        command = [part.replace("/var/lib/aspectstream", "volume") for part in SERVICES[name]["command"]]
        return shell.started(*command, env=env)

    def is_healthy(port):
        _, _, *arguments = (part.replace("6066", port) for part in SERVICES["worker"]["healthcheck"]["test"])
        return subprocess.run([sys.executable, *arguments], capture_output=True).returncode == 0

    def partitions():
        return [len(worker.agents["reviews"].partitions) for worker in read_stats(http).workers]

    assert not is_healthy(ports[0])
    with ExitStack() as stack:
        started = (start("trainer"), start("dashboard"), *(start("worker", port) for port in ports))
        roles = [stack.enter_context(each) for each in started]
        eventually(lambda: all(map(is_healthy, ports)))
        eventually(lambda: partitions() == [2, 2])
        shell.output("produce", shell.write("in.jsonl", sample[:50]), "--kafka", kafka)
        eventually(lambda: read_stats(http).reviews == 50)
        assert json.loads(shell.output("status", "--http", http, "--json"))["trainer"]["state"] == "idle"
        eventually(lambda: read_stats(http).dashboard.state == "serving")
        for worker in (Worker(f"http://{LOOPBACK}:{port}") for port in ports):
            eventually(lambda: worker.get("/api/reviews", dict)["count"] == 50)  # noqa: B023
        for role in roles:
            role.terminate()
        assert [role.wait(30) for role in roles] == [0, 0, 0, 0]
