"""Start a crawl in a process of its own, here or on Scrapyd."""

import json
import os
import sys
from collections.abc import Mapping
from urllib.error import HTTPError
from urllib.parse import unquote, urlencode, urlsplit
from urllib.request import Request, urlopen

from w3lib.http import basic_auth_header

from dipre_spider.errors import DipreError

SETTINGS_MODULE = "dipre_spider.settings"


def crawl_command(arguments: Mapping[str, str], settings: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """The command line and its environment. Our own settings go by the environment, which `ps` does not show."""
    words = [f"-a{name}={value}" for name, value in arguments.items()]
    words += [f"-s{name}={value}" for name, value in settings.items() if not name.startswith("DIPRE_")]
    ours = {name: value for name, value in settings.items() if name.startswith("DIPRE_")}
    return [sys.executable, "-P", "-m", "scrapy", "crawl", "dipre", *words], {
        **os.environ,
        **ours,
        "SCRAPY_SETTINGS_MODULE": SETTINGS_MODULE,
    }


class Scrapyd:
    """A user and password may stand in `url`."""

    def __init__(self, url: str, project: str) -> None:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        if parts.scheme not in {"http", "https"}:
            raise DipreError("Scrapyd's address must be an http or https URL.")
        self.url, self.project = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl().rstrip("/"), project
        account = basic_auth_header(unquote(parts.username or ""), unquote(parts.password or ""), "utf-8")
        self._headers = {"Authorization": account.decode()} if parts.username else {}

    def schedule(self, arguments: Mapping[str, str], settings: Mapping[str, str]) -> str:
        """The store is left to Scrapyd's own environment: it logs each job's settings."""
        form = [("project", self.project), ("spider", "dipre"), *arguments.items()]
        form += [
            ("setting", f"{name}={value}") for name, value in settings.items() if not name.startswith("DIPRE_DATA")
        ]
        return str(self._call("schedule.json", urlencode(form).encode())["jobid"])

    def is_busy_with(self, job: str) -> bool:
        return self._call(f"status.json?{urlencode({'job': job})}", None)["currstate"] in {"pending", "running"}

    def _call(self, path: str, data: bytes | None) -> dict[str, object]:
        try:
            with urlopen(Request(f"{self.url}/{path}", data, self._headers), timeout=60) as response:
                answer: dict[str, object] = json.load(response)
        except (OSError, ValueError) as error:
            cause = f"HTTP {error.code}" if isinstance(error, HTTPError) else getattr(error, "reason", error)
            raise DipreError(f"Scrapyd at {self.url} does not answer: {cause}.") from None
        if answer.get("status") != "ok":
            raise DipreError(f"Scrapyd at {self.url} refused: {str(answer.get('message'))[-300:]}")
        return answer
