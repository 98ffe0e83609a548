"""The installed command, run as a user would: from a folder that holds a models.py of the user's own."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from aspectstream.commands.demo import SAMPLE
from aspectstream.files.options import ReadOptions
from aspectstream.files.reviews import open_reviews


class Shell:
    def __init__(self, folder):
        self.folder = folder
        self.command = str(Path(sys.executable).with_name("aspectstream"))
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("ASPECTSTREAM_") or name == "ASPECTSTREAM_CACHE_DIR"
        }
        del self.env["ORT_DISABLE_TELEMETRY"]  # The command must set it itself.
        # No test may find a system that the developer has running.
        self.env["ASPECTSTREAM_DATA_DIR"] = str(folder / "data")
        (folder / "models.py").write_text("raise SystemExit('imported the models.py of the user')\n")

    def run(self, *arguments, env=None, stdin=None):
        return subprocess.run(
            [self.command, *map(str, arguments)],
            cwd=self.folder,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def output(self, *arguments, env=None):
        result = self.run(*arguments, env=env)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json_lines(self, *arguments, env=None):
        return [json.loads(line) for line in self.output(*arguments, env=env).split("\n") if line]

    def error(self, *arguments, env=None):
        result = self.run(*arguments, env=env)
        assert result.returncode == 1, result.stderr
        assert "Traceback" not in result.stderr
        assert result.stderr.count("Error: ") == 1
        assert result.stdout == ""
        return result.stderr

    @contextmanager
    def started(self, *arguments, env=None, **popen):
        command = [self.command, *map(str, arguments)]
        with subprocess.Popen(command, cwd=self.folder, env=self.env | (env or {}), **popen) as process:
            try:
                yield process
            finally:
                process.kill()

    def write(self, name, records):
        (self.folder / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return name

    def files(self):
        return {path.name for path in self.folder.iterdir()} - {"models.py"}


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


@pytest.fixture
def file_of(tmp_path):
    def make(content, name="reviews.jsonl", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return open_reviews(tmp_path / name, ReadOptions(**options))

    return make


@pytest.fixture(scope="session")
def sample():
    return [json.loads(line) for line in SAMPLE.read_bytes().splitlines()]


@pytest.fixture(scope="session")
def eventually():
    def wait(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"still false after {seconds} s"
            time.sleep(0.1)
        return result

    return wait


@pytest.fixture(scope="session")
def all_dead():
    def is_dead(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return lambda processes: all(map(is_dead, processes))
