import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from mdx_checks.model.problem import Formula
from mdx_checks.site.typeset import TypesetterError, submit_page, typeset_page, worker

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")

PREAMBLE = """
import sys
from mdx_checks.model.problem import Formula
from mdx_checks.site.typeset import typeset_page, worker
"""


def test_pages_in_flight_keep_their_own_answers():
    futures = [submit_page([Formula(str(number))]) for number in range(50)]
    for number, future in enumerate(futures):
        assert f"<mn>{number}</mn>" in future.result().html[0]


def test_a_dead_engine_is_reported_and_replaced():
    typeset_page([])
    process = worker._worker._process
    process.send_signal(signal.SIGSTOP)
    pending = submit_page([Formula("x")])
    process.kill()
    with pytest.raises(TypesetterError, match="MathJax stopped"):
        pending.result()
    assert "<mi>x</mi>" in typeset_page([Formula("x")]).html[0]


def test_the_engine_ends_when_the_build_is_killed():
    script = "typeset_page([]); print(worker._worker._process.pid, flush=True); sys.stdin.read()"
    call = [sys.executable, "-c", PREAMBLE + script]
    with subprocess.Popen(call, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as build:
        engine = int(build.stdout.readline())
        build.kill()
    for _ in range(600):
        try:
            if Path(f"/proc/{engine}/stat").read_text().split()[2] == "Z":
                return
        except OSError:
            return
        time.sleep(0.05)
    os.kill(engine, signal.SIGKILL)
    pytest.fail("the engine outlived the build")


def test_it_works_under_a_data_cap():
    script = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
print([index for index, _ in typeset_page([Formula("(" * 40_000), Formula("x")]).errors])
"""
    assert subprocess.check_output([sys.executable, "-c", PREAMBLE + script]) == b"[0]\n"
