"""The user's account on a site. It comes from the environment, and is never stored."""

import os

from dipre_spider.errors import DipreError
from dipre_spider.task import Source


def account_of(source: Source) -> tuple[str, str]:
    names = f"{source.account}_USER", f"{source.account}_PASSWORD"
    if not all(map(os.environ.get, names)):
        raise DipreError(f"sign_in needs your account for {source.name} in the environment: {' and '.join(names)}.")
    return os.environ[names[0]], os.environ[names[1]]
