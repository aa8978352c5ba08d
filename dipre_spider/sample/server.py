"""Serve the sample sites, each on a port of its own."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from threading import Thread
from typing import Any

SITES = ("shelf", "catalogue", "essays", "shuku")


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, pages: dict[str, bytes], *args: Any) -> None:
        self.pages = pages
        super().__init__(*args)

    def do_GET(self) -> None:
        body = self.pages.get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def serve_sample() -> Iterator[list[str]]:
    """Yields the start URLs."""
    with ExitStack() as stack:
        urls = []
        for site in SITES:
            pages = {f"/{page.name}": page.read_bytes() for page in files(__package__).joinpath(site).iterdir()}
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, pages)))
            Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            stack.callback(server.shutdown)
            urls.append(f"http://127.0.0.1:{server.server_port}/index.html")
        yield urls
