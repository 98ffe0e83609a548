"""Sets a process up for analysing reviews."""

import gc
import os


def tune_process() -> None:
    """Call before NumPy is imported."""
    # Batches are small, and parallelism comes from processes.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
    # Libraries and word caches hold many objects and few cycles. At Python's own pace, a short run spends 4% on them.
    gc.set_threshold(30_000)
