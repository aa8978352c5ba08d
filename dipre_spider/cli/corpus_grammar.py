"""The corpus commands' arguments."""

from dipre_spider.cli.grammar import Commands


def add_corpus(commands: Commands) -> None:
    pass
