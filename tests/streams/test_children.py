import os
import signal
from concurrent.futures import BrokenExecutor

import pytest

from streams.children import kill_child, spawn_child

# As source, since a child cannot import a test's functions. It announces a megabyte, and sends four bytes.
DIE_WHILE_ANSWERING = f"""
import gc, os, struct
from multiprocessing.queues import SimpleQueue
(answers,) = (each for each in gc.get_objects() if isinstance(each, SimpleQueue))
os.write(answers._writer.fileno(), struct.pack("!i", 1_000_000) + b"half")
os.kill(os.getpid(), {int(signal.SIGKILL)})
"""


def test_child_that_is_killed_halfway_through_an_answer_is_noticed_at_once(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    child = spawn_child()
    with pytest.raises(BrokenExecutor):
        child.submit(exec, DIE_WHILE_ANSWERING, {}).result(timeout=60)
    kill_child(child)
