"""How this process uses the machine's cores."""

import os

_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def use_one_blas_thread() -> None:
    """Before NumPy loads: its matrices here are tiny, and starting threads doubles its import."""
    for name in _BLAS_THREADS:
        os.environ.setdefault(name, "1")


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
