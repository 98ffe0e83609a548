"""python -m benchmarks.speed DATA [PART...]"""

import sys
import tempfile
import time
from pathlib import Path

from models.process import tune_process


def main() -> None:
    tune_process()
    from benchmarks.speed import commands, dashboard, languages, latency, memory, retraining, serving, throughput

    parts = {
        "throughput": throughput.measure,
        "languages": languages.measure,
        "commands": commands.measure,
        "serving": serving.measure,
        "latency": latency.measure,
        "retraining": retraining.measure,
        "memory": memory.measure,
        "dashboard": dashboard.measure,
    }
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= parts.keys():
        sys.exit(f"{__doc__}\nDATA is laid out as docs/quality.md says. Parts: {', '.join(parts)}.")
    commands.timed("prefetch", "--servers")  # so that no part pays for downloads or compiling
    for name in sys.argv[2:] or parts:
        start = time.monotonic()
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(sys.argv[1]) / "corpora", Path(scratch))
        print(f"\n{name} took {(time.monotonic() - start) / 60:.1f} minutes", flush=True)


if __name__ == "__main__":
    main()
