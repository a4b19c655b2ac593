"""Building, serving and browsing a site, for the site's tests and the page-load benchmark."""

import gzip
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from marionette_driver.marionette import Marionette
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
LANGUAGES = {"en": "", "zh": "zh/", "ko": "ko/"}
PAGES = sorted(path.stem for path in DOCS.glob("*.md"))
PHONE = {"viewport": {"width": 375, "height": 740}, "is_mobile": True, "has_touch": True}
# Pages are served by number, and Firefox has no call to look up any host of its own.
FIREFOX_OFFLINE = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
}

# Opens every mark, and lays out the formulas that would wait until they are scrolled to.
SHOW_EVERYTHING = """async () => {
  document.querySelectorAll(".mdx-mark details").forEach(mark => mark.open = true);
  document.querySelectorAll("mjx-container").forEach(f => f.style.contentVisibility = "visible");
  document.body.getBoundingClientRect();
  await document.fonts.ready;
}"""


def address(language, name):
    return LANGUAGES[language] + ("" if name == "index" else f"{name}/")


def build(project, destination, *options, site_url=""):
    return subprocess.run(
        [sys.executable, "-m", "mkdocs", "build", "--site-dir", destination, *options],
        cwd=project,
        env=os.environ | {"SITE_URL": site_url, "NO_MKDOCS_2_WARNING": "1", "PYTHONUTF8": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


class CompressingHandler(SimpleHTTPRequestHandler):
    """Sends text gzipped, as a real host does."""

    protocol_version = "HTTP/1.1"

    def handle(self):
        with suppress(ConnectionError):  # A browser hangs up when it leaves a page.
            super().handle()

    def do_GET(self):
        path = Path(self.translate_path(self.path))
        if self.path.partition("?")[0].endswith("/"):
            path /= "index.html"
        if not path.is_file() or path.suffix == ".woff2":
            super().do_GET()
            return
        self.send_file(HTTPStatus.OK, path)

    def send_file(self, status, path):
        body = gzip.compress(path.read_bytes(), compresslevel=6)
        self.send_response(status)
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def send_error(self, code, *details):
        """Answers with the 404 page at the root of the site, as GitHub Pages does."""
        page = Path(self.directory, self.path.split("/")[1], "404.html")
        if code != HTTPStatus.NOT_FOUND or not page.is_file():
            super().send_error(code, *details)
            return
        self.send_file(code, page)

    def log_message(self, *_):
        pass


@contextmanager
def serve(folder):
    handler = partial(CompressingHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def find_chromium():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        # Playwright hides scrollbars by default, and stray ones are a fault to be seen.
        yield playwright.chromium.launch(
            executable_path=find_chromium(), args=flags, ignore_default_args=["--hide-scrollbars"]
        )


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextmanager
def firefox(folder):
    """Playwright drives only its own build of Firefox, so this is Mozilla's driver."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    browser = Marionette(
        bin=find_firefox(),
        port=port,
        headless=True,
        prefs=FIREFOX_OFFLINE,
        workspace=str(folder),
        gecko_log=str(folder / "gecko.log"),
    )
    try:
        browser.start_session()
        yield browser
    finally:
        browser.cleanup()


def npm_package(name, version, folder):
    """Fetch a package from its makers, without running its scripts, and return its folder."""
    options = ["--no-save", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline"]
    subprocess.run(
        [shutil.which("npm"), "install", *options, "--prefix", folder, f"{name}@{version}"],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return folder / "node_modules" / name
