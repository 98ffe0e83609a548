"""Keeps numeric libraries to one thread: batches are small, and parallelism comes from processes."""

import os


def use_one_thread() -> None:
    """Call before NumPy is imported."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
