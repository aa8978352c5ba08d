"""What every command has in common."""

import argparse

LARGEST = 2**31 - 1


def whole_number(text: str) -> int:
    """One that both databases can hold."""
    if not text.isdecimal() or int(text) > LARGEST:
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number from 0 to {LARGEST:,}")
    return int(text)


class Commands:
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def add(self, name: str, module: str, summary: str, *, prints_data: bool = False) -> argparse.ArgumentParser:
        """The command runs the function of its name in `module`."""
        parser: argparse.ArgumentParser = self._commands.add_parser(name, help=summary, description=summary)
        parser.set_defaults(run=(module, name + "_" * (name == "import")), parser=parser, json=False)
        parser.add_argument("--relation", metavar="NAME", help="which relation (optional when there is only one)")
        parser.add_argument("-s", dest="settings", action="append", default=[], metavar="NAME=VALUE", help="a setting")
        if prints_data:
            parser.add_argument("--json", action="store_true", help="print JSON")
        return parser
