import errno
import os
import stat
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest
from redis import AuthenticationError, Redis

from aspectstream.errors import CommandError
from aspectstream.local import disk
from aspectstream.local.process import Program, supervised
from aspectstream.local.valkey import local_valkey


def test_valkey_is_closed_to_those_without_its_password(tmp_path):
    with local_valkey(tmp_path / "valkey") as url, pytest.raises(AuthenticationError):
        address = urlsplit(url)
        Redis(address.hostname, address.port).dbsize()
    assert stat.S_IMODE((tmp_path / "valkey").stat().st_mode) == 0o700


def test_program_that_fails_to_start_is_reported_with_its_log(tmp_path):
    command = [sys.executable, "-c", "raise SystemExit('disk is full')"]
    program = Program(name="Server", command=command, log_file=tmp_path / "log", is_ready=lambda: False)
    with pytest.raises(CommandError, match=r"(?s)Server exited with status 1.*disk is full"), supervised(program):
        pass


def test_program_that_dies_of_a_full_disk_is_reported_with_that_cause(tmp_path, monkeypatch, caplog, eventually):
    def full(**_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(disk, "TemporaryFile", full)
    cause, dying = f"Cannot write to {tmp_path}: No space left", {"command": ["false"], "log_file": tmp_path / "log"}
    with pytest.raises(CommandError, match=cause), supervised(Program(name="Early", is_ready=lambda: False, **dying)):
        pass
    with supervised(Program(name="Late", **dying)):
        eventually(lambda: "Late exited with status 1" in caplog.text, 30)
    assert cause in caplog.text


def test_program_and_its_children_die_when_the_owner_is_killed(eventually, all_dead):
    owner_code = """
import time
from aspectstream.local.process import Program, supervised
with supervised(Program(name="stubborn", command=["sh", "-c", "trap '' TERM; sleep 600 & wait"])):
    time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", owner_code]) as owner:
        try:
            family = lambda: psutil.Process(owner.pid).children(recursive=True)  # noqa: E731
            eventually(lambda: "sleep" in [each.name() for each in family()], 30)
            orphans = family()
        finally:
            owner.kill()
    eventually(lambda: all_dead(orphans), 5)
