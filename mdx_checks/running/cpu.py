"""How this process uses the machine's cores."""

import gc
import os
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module

_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_CORE = "mdx_checks.core.judge"
# Few blocks make this many objects, so most of a block's are dead when the collector looks.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_LARGE_BLOCK_BYTES = 8 * 2**20


def collect_rarely() -> Callable[[], None]:
    """Have Python search for garbage less often, until the function returned is called."""
    # Once it has freed a block this large, glibc stops handing smaller ones back to the system.
    bytes(_LARGE_BLOCK_BYTES)
    restore = partial(gc.set_threshold, *gc.get_threshold())
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    return restore


def load_core() -> None:
    """Import NumPy and the maths core as cheaply as can be."""
    if _CORE in sys.modules:
        return
    # Modules are never garbage, and searching them for some is a tenth of a short run.
    collecting = gc.isenabled()
    gc.disable()
    try:
        import_module(_CORE)
        gc.freeze()
    finally:
        if collecting:
            gc.enable()


def load_core_on_one_thread() -> None:
    """Only for a process of our own: in a host's, other plugins share NumPy and its threads."""
    collect_rarely()
    # The matrices here are tiny, and starting threads doubles the time to import NumPy.
    unset = [name for name in _BLAS_THREADS if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, "1"))
    try:
        load_core()
    finally:
        for name in unset:
            del os.environ[name]


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
