"""The commands and their flags."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence

_DATA = "a cascade file, or demo:NAME, such as demo:karate"
_SHOWN_BY = "`cascade-explorer settings` lists them"


def parse(argv: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        prog="cascade-explorer",
        description="Infer the hidden network behind cascades. With no command, open the app.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")

    serve = command("serve", "open the app")
    serve.add_argument("data", nargs="?", metavar="DATA", help=f"a .study, {_DATA}")
    serve.add_argument("--port", type=int, metavar="N", help="default: 5006, or a free one")
    serve.add_argument(
        "--address", default="127.0.0.1", metavar="A", help="0.0.0.0 opens the app to a classroom"
    )
    serve.add_argument("--no-browser", action="store_true", help="only print the link")
    serve.add_argument("--lessons", metavar="FOLDER", help="a folder of your own lessons")
    _add_inference(serve)

    fit = command("fit", "infer the network, and print or write its edges")
    fit.add_argument("data", metavar="DATA", help=_DATA)
    _add_inference(fit)
    fit.add_argument(
        "--min-probability",
        type=_probability,
        default=0.01,
        metavar="P",
        help="list the pairs at or above it; 0 lists them all (default: %(default)s)",
    )
    for flag, what in (
        ("--out", "the edges, as .csv, .tsv, .parquet, .graphml or .gexf"),
        ("--nodes", "the node table, as .csv, .tsv or .parquet"),
        ("--summary", "the settings, learned values and diagnostics, as JSON"),
        ("--draws", "MCMC's draws, as .nc"),
        ("--report", "an interactive report, as .html"),
        ("--save", "the whole study, as .study"),
    ):
        fit.add_argument(flag, metavar="FILE", help=f"write {what}")

    simulate = command("simulate", "simulate cascades on a network")
    simulate.add_argument(
        "network", metavar="NETWORK", help=f"a network file, or a name such as karate; {_SHOWN_BY}"
    )
    simulate.add_argument("--cascades", type=int, required=True, metavar="N", help="how many")
    simulate.add_argument("--model", default="ic", metavar="M", help="default: %(default)s")
    simulate.add_argument(
        "--weights", type=float, nargs=2, metavar=("LOW", "HIGH"), help="draw weights in this range"
    )
    _add_undirected(simulate)
    _add_set(simulate, "network.size=100")
    _add_seed(simulate)
    simulate.add_argument("--out", required=True, metavar="FILE", help="write the cascades")
    simulate.add_argument("--truth", metavar="FILE", help="write the weighted network")

    communities = command("communities", "partition a known network into groups")
    communities.add_argument("network", metavar="NETWORK", help="a network file, or demo:NAME")
    _add_undirected(communities)
    _add_seed(communities)
    communities.add_argument("--out", metavar="FILE", help="write the columns node,community")

    suggest = command("suggest", "rank the nodes at which a new cascade would teach most")
    suggest.add_argument("data", metavar="DATA", help=_DATA)
    suggest.add_argument("--count", type=int, default=10, metavar="K", help="default: %(default)s")
    _add_inference(suggest)
    suggest.add_argument("--out", metavar="FILE", help="write the columns node,gain")

    command("settings", "list the models, priors, methods, networks and demos, and all settings")
    if not argv or (argv[0].startswith("--") and argv[0] != "--help"):
        argv = ["serve", *argv]
    return parser.parse_args(argv)


def _add_inference(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("inference", f"{_SHOWN_BY}, with what each does.")
    add = group.add_argument
    add("--model", metavar="M", help="default: chosen from the data")
    add("--prior", metavar="P", help="default: the method's usual one, sparse for bp and mcmc")
    add("--structure", metavar="a,b", help="any of reciprocity, triangles, degrees, blocks")
    add("--method", metavar="M", help="default: bp")
    add("--hint", metavar="FILE", help="a network whose edges may be likelier, such as borders")
    add("--known", metavar="FILE", help="edges that exist")
    add("--forbidden", metavar="FILE", help="edges that do not")
    add("--pairs", metavar="FILE", help="a table of source, target and any of mean, sd, status")
    _add_set(parser, "prior.density=0.05")
    _add_seed(parser)


def _add_set(parser: ArgumentParser, example: str) -> None:
    parser.add_argument(
        "--set",
        type=_assignment,
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME=VALUE",
        help=f"settings, such as {example}",
    )


def _add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: %(default)s")


def _add_undirected(parser: ArgumentParser) -> None:
    parser.add_argument("--undirected", action="store_true", help="read each edge both ways")


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE (DATA goes before --set)")
    return name.strip(), value


def _probability(text: str) -> float:
    try:
        if 0 <= (value := float(text)) <= 1:
            return value
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a number from 0 to 1")
