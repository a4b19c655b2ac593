import os
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.site import harness

AXE_VERSION = "4.14.1"


class Site(NamedTuple):
    folder: os.PathLike
    url: str


def require(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not on PATH")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The real site, served under a sub-path as on GitHub Pages."""
    host = tmp_path_factory.mktemp("host")
    with harness.serve(host) as origin:
        site = Site(host / "project", f"{origin}project/")
        result = harness.build(harness.ROOT, site.folder, "--strict", site_url=site.url)
        assert result.returncode == 0, result.stdout
        yield site


@pytest.fixture(scope="session")
def notes(tmp_path_factory):
    """The address of someone else's site, which has only the plugin and instant navigation."""
    host = tmp_path_factory.mktemp("notes")
    project = shutil.copytree(Path(__file__).with_name("notes"), host / "project")
    with harness.serve(host) as origin:
        result = harness.build(project, host / "site", "--strict", site_url=f"{origin}site/")
        assert result.returncode == 0, result.stdout
        yield f"{origin}site/"


@pytest.fixture(scope="module")
def browser_flags():
    return []


@pytest.fixture(scope="module")
def browser(browser_flags):
    require(harness.find_chromium(), "Chromium")
    with harness.chromium(*browser_flags) as browser:
        yield browser


@pytest.fixture
def new_page(browser, site):
    """Opens a tab with the given browser settings, where addresses are relative to the site."""
    yield lambda **settings: browser.new_context(base_url=site.url, **settings).new_page()
    for context in browser.contexts:
        context.close()


@pytest.fixture(scope="session")
def axe_script(tmp_path_factory):
    require(shutil.which("npm"), "npm, which fetches axe-core,")
    package = harness.npm_package("axe-core", AXE_VERSION, tmp_path_factory.mktemp("axe"))
    return package / "axe.min.js"
