"""The `cascade-explorer` command. Nothing heavy is imported until the arguments are known."""

import os
import sys
from collections.abc import Sequence

from explorer.cli.arguments import parse
from explorer.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status: 2 for a mistake in what it was given."""
    arguments = parse(sys.argv[1:] if argv is None else argv)
    try:
        from explorer.cli import commands

        getattr(commands, arguments.command)(arguments)
        sys.stdout.flush()
    except InputError as error:
        print(f"cascade-explorer: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as into `head`; Python would complain again on closing the stream
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
