"""What each host, and each platform, needs so that no false block gets by."""

import socket
import threading
from urllib.request import ProxyHandler, build_opener

import pytest

from mdx_checks.running import pool
from tests.host.sites import FALSE, TICK, TRUE, block

PATIENCE_SECONDS = 60


def test_serve_watches_a_snippet_that_is_first_included_after_start_up(site):
    site.page("No snippet yet.")
    site.write("outer.md", '--8<-- "right.md"')
    site.write("right.md", block(TRUE))
    site.write("wrong.md", block(FALSE))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def page_after(words):
        assert any(words in line for line in server.stdout)
        with build_opener(ProxyHandler({})).open(f"http://{address}/") as response:
            return response.read().decode()

    with site.start("mkdocs", "serve", "--livereload", "-a", address) as server:
        give_up = threading.Timer(PATIENCE_SECONDS, server.kill)
        give_up.start()
        try:
            page_after("Serving on")
            site.page('--8<-- "outer.md"')
            assert TICK in page_after("Reloading browsers")
            site.write("outer.md", '--8<-- "wrong.md"\n')
            assert TICK not in page_after("Reloading browsers")
        finally:
            give_up.cancel()
            server.terminate()


@pytest.mark.parametrize("host", ["mkdocs", "zensical"])
def test_listed_in_both_places_it_checks_under_either_host(site, host):
    pytest.importorskip(host)
    pytest.importorskip("material")
    extensions = ["pymdownx.snippets", "mdx_checks"]
    site.configure(theme={"name": "material"}, markdown_extensions=extensions)
    site.page('--8<-- "part.md"')
    site.write("part.md", block(TRUE))
    assert site.run(host, "build").status == 0
    site.write("part.md", block(FALSE))
    status, output = site.run(host, "build")
    assert status != 0
    assert "part.md:2:9: error" in output


def test_a_zensical_site_that_lists_only_the_plugin_is_told_so(site):
    site.write("docs/zensical.toml", "[project.plugins.mdx_checks]")
    site.page(block(TRUE))
    status, output = site.command("check", "docs")
    assert status == 2
    assert "[project.markdown_extensions.mdx_checks]" in output


def test_other_plugins_see_no_change_in_the_environment(site, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    site.configure(hooks=["hook.py"])
    site.write(
        "hook.py",
        "import os\nbefore = dict(os.environ)\n"
        "def on_post_build(**_):\n    assert dict(os.environ) == before\n",
    )
    site.page(block(TRUE))
    status, output = site.run("mkdocs", "build")
    assert status == 0, output


def test_the_pool_is_no_larger_than_windows_allows(monkeypatch):
    sizes = []
    monkeypatch.setattr(pool, "ProcessPoolExecutor", lambda size, *_: sizes.append(size))
    pool.Pool(128, None)
    assert sizes == [61]
