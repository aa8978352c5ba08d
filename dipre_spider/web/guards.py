"""Keep other sites out. A browser lets any page send requests to loopback, so binding there is not enough."""

import re
import secrets

from flask import Flask, Response, abort, request

# Any port, since an SSH tunnel may end on another. Any other name may be DNS rebinding.
_LOCAL_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|\[::1\])(?::\d{1,5})?", re.I)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def guard(app: Flask) -> None:
    token = app.jinja_env.globals["token"] = secrets.token_urlsafe(32)

    @app.before_request
    def check() -> Response | None:
        host = request.headers.get("Host", "")
        if not _LOCAL_HOST.fullmatch(host):
            return _refuse("The console answers only as localhost or 127.0.0.1.")
        foreign = request.headers.get("Sec-Fetch-Site", "none") not in {"none", "same-origin"}
        if request.method in {"GET", "HEAD"}:
            followed_link = request.headers.get("Sec-Fetch-Dest") == "document"
            return _refuse("Other sites may only link to the console.") if foreign and not followed_link else None
        if foreign or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            return _refuse("Only the console's own pages may change anything.")
        if not secrets.compare_digest(request.form.get("token", "").encode(), token.encode()):
            abort(403, "That form is from before the console was restarted. Go back, reload, and send it again.")
        return None

    @app.before_request
    def check_text() -> None:
        if any("\0" in text for texts in request.values.listvalues() for text in texts):
            abort(400, "Text cannot hold a NUL character.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-cache")
        return response


def _refuse(message: str) -> Response:
    """Plain text: a page would hold the token."""
    return Response(message, 403, mimetype="text/plain")
