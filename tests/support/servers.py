"""Real web servers on loopback."""

import threading
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Hit:
    path: str
    at: float
    headers: object
    status: int | None = None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        hit = Hit(self.path, time.monotonic(), self.headers)
        site.hits.append(hit)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        page = site.pages.get(self.path, site.fallback)
        page = page(self) if callable(page) else page
        if page is None:  # the function has answered, or hung up
            self.close_connection = True
            return
        reply = page if isinstance(page, Reply) else Reply(page)
        time.sleep(reply.delay + site.latency)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": "text/html", "ETag": f'"{zlib.crc32(body):x}"', **reply.headers}
        unchanged = reply.status == 200 and headers["ETag"] and self.headers["If-None-Match"] == headers["ETag"]
        hit.status = 304 if unchanged else reply.status
        self.send_response(hit.status)
        for name, value in {"Content-Length": len(body) * (not unchanged), **headers}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body * (not unchanged))

    do_POST = do_GET

    def handle(self):
        with suppress(OSError):  # clients time out, and get killed
            super().handle()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class Site:
    """`pages` maps a path, with its query, to HTML, a Reply, or a function of the request that gives either."""

    def __init__(self, pages, host="127.0.0.1", latency=0, fallback=None, tls=None):
        self.pages, self.latency, self.hits = pages, latency, []
        self.fallback = fallback or Reply(status=404)
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.name = f"{host}:{self._server.server_port}"
        self.root = f"{'https' if tls else 'http'}://{self.name}"
        self.url = f"{self.root}/index.html"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    @property
    def paths(self):
        """What was asked for, in order, but for robots.txt."""
        return [hit.path for hit in self.hits if hit.path != "/robots.txt"]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
