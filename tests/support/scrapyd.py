"""A real Scrapyd on loopback, with the checkout deployed to it as an egg."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

from tests.support.postgres import free_port
from tests.support.user import ROOT, wait_until


class Daemon:
    def __init__(self, folder, env):
        folder.mkdir()
        self.folder, port = folder, free_port()
        self.url = f"http://me:open-sesame@127.0.0.1:{port}"
        (folder / "scrapyd.conf").write_text(
            f"[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {port}\npoll_interval = 0.1\n"
            "username = me\npassword = open-sesame\n"
        )
        env = {name: value for name, value in env.items() if name != "PYTHONPATH"}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "scrapyd"], cwd=folder, env=env, stdout=subprocess.DEVNULL, start_new_session=True
        )
        wait_until(lambda: _listens(port))
        self._deploy(port, env)

    def _deploy(self, port, env):
        """From a copy, since building leaves files behind."""
        checkout = self.folder / "checkout"
        shutil.copytree(ROOT / "dipre_spider", checkout / "dipre_spider")
        for name in ("pyproject.toml", "setup.py", "README.md"):
            shutil.copy(ROOT / name, checkout)
        target = (ROOT / "scrapy.cfg").read_text().replace("6800", str(port))
        (checkout / "scrapy.cfg").write_text(f"{target}username = me\npassword = open-sesame\n")
        deploy = Path(sys.executable).with_name("scrapyd-deploy")
        done = subprocess.run([deploy], cwd=checkout, env=env, capture_output=True, text=True)
        assert '"spiders": 1' in done.stdout, done.stdout + done.stderr
        shutil.rmtree(checkout)

    def log(self, job):
        return (self.folder / "logs" / "dipre" / "dipre" / f"{job}.log").read_text()

    def kill(self):
        """The daemon and its jobs, as when a machine dies."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
