"""Stands in for `reading.read_batch` in the workers under test, so that one word kills the analysis process."""

import os
import signal

from streams.worker.reading import read_batch

WORD = "segfault-now"


def read_batch_or_die(records, source):
    if any(WORD.encode() in (record.value or b"") for record in records):
        os.kill(os.getpid(), signal.SIGKILL)
    return read_batch(records, source)
