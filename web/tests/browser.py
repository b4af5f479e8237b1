"""Serve the built page on localhost and drive it in Chromium, for the tests and the benchmark."""

import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

WEB_DIRECTORY = Path(__file__).resolve().parent.parent
DIST_DIRECTORY = WEB_DIRECTORY / "dist"
# The page must work under any URL path.
URL_PREFIX = "/nested/path/"
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

expect.set_options(timeout=60_000)


class _RequestHandler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        return super().translate_path(path.removeprefix(URL_PREFIX)) if URL_PREFIX in path else ""

    def log_request(self, code="-", size="-"):
        self.server.requests.append((self.path.removeprefix(URL_PREFIX), int(code)))

    def log_message(self, *_):
        pass


@contextmanager
def serve_directory(directory=DIST_DIRECTORY):
    """Yield a static file server, with its base `url` and a (path, status) list of `requests`."""
    handler = partial(_RequestHandler, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}{URL_PREFIX}", []
        server.handle_error = lambda *_: None  # closing a tab aborts its downloads
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def launch_chromium():
    executable = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert executable, "chromium is not on PATH, and CHROMIUM is not set"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)


def wait_for_frame(page):
    expect(page.locator("#picture[data-drawn]")).to_be_visible()


def wait_for_exports(page):
    expect(page.locator("#formats")).to_have_attribute("aria-busy", "false")


def paste_text(page, text):
    """Dispatch a paste event outside the textarea."""
    page.evaluate(
        """text => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            const event = new ClipboardEvent("paste", { clipboardData, bubbles: true });
            document.body.dispatchEvent(event);
        }""",
        text,
    )


def upload_file(page, name, data):
    page.set_input_files("#files", {"name": name, "mimeType": "", "buffer": data})


def start_worker(page):
    """Define `callPython(method, ...args)` in the document, backed by a new Python worker."""
    page.evaluate(
        """async () => {
            const scriptUrl = new URL("python.js", document.querySelector("script").src);
            const worker = new Worker(scriptUrl, { type: "module" });
            window.callPython = (method, ...args) => new Promise((resolve, reject) => {
                worker.onmessage = ({ data }) => {
                    if ("result" in data) resolve(data.result);
                    else if (!("progress" in data)) reject(new Error(JSON.stringify(data)));
                };
                worker.postMessage({ method, args });
            });
            await callPython("get_config");
        }"""
    )
