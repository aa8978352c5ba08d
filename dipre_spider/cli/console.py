"""The command that serves the web console."""

import logging
import signal
import sys
from argparse import Namespace

from dipre_spider.cli.common import open_store, pairs, say
from dipre_spider.errors import DipreError, import_extra
from dipre_spider.store import relations

_LOOPBACK = "127.0.0.1"
_THREADS = 12  # under SQLite's and PostgreSQL's pools of 15 connections


def ui(args: Namespace) -> None:
    waitress, *_ = (import_extra(module, "ui") for module in ("waitress", "flask", "numpy"))
    from dipre_spider.web.app import create_app
    from dipre_spider.web.console import Console

    if not 0 <= args.port <= 65535:
        raise DipreError("A port lies between 1 and 65535. With 0, a free one is chosen.")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    sys.setswitchinterval(0.0005)  # or a thread that builds an index makes pages wait 5 ms for each row they read
    with open_store(args) as database:
        if args.relation:
            database.read(relations.get, args.relation)
        with Console(database, pairs(args.settings), args.relation) as console:
            try:
                server = waitress.create_server(create_app(console), host=_LOOPBACK, port=args.port, threads=_THREADS)
            except OSError as error:
                raise DipreError(
                    f"Cannot listen on port {args.port}: {error.strerror}. Choose another, or --port 0 for a free one."
                ) from None
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
            say(f"The console is at http://{_LOOPBACK}:{server.effective_port}/ for the {database.name}. Ctrl-C stops.")
            sys.stdout.flush()
            server.run()
