"""Data to start with: a few simulated sets that ship, and one real set fetched on request."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from explorer.errors import InputError
from explorer.files import DEMO_DATA

if TYPE_CHECKING:
    from explorer.data.cascades import Cascades
    from explorer.data.network import Network
    from explorer.data.nodes import NodeTable

PREFIX = "demo:"
POLICIES_URL = (
    "https://raw.githubusercontent.com/desmarais-lab/NetworkInference/"
    "78bee0b546d803223f39b8beda9c1fb831e67741/data/policies.RData"
)
POLICIES_SHA256 = "3b6191c47db63c4fb39bdca82cefc57723e1d03b538f58ba34123aa3128f0f13"


class Origin(NamedTuple):
    """How to get a data set again, for links and generated code.

    A "demo" or a "file" has its name and the options that it was read with. A "simulation" has
    the key of its generated network, and the other arguments of `explorer.simulate`.
    """

    kind: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Cascades with what is known about them. `truth` is for scoring, and on the same nodes."""

    title: str
    cascades: Cascades
    truth: Network | None = None
    node_table: NodeTable | None = None
    description: str = ""
    credit: str = ""
    origin: Origin | None = None  # of these very cascades: drop it when you change them


class Demo(NamedTuple):
    """A demo. The simulated ones ship in demo_data/, as files that begin with `stem`."""

    title: str
    description: str
    simulated: bool
    credit: str = ""
    stem: str = ""
    first: int | None = None


DEMOS = {
    "karate": Demo(
        "Karate club",
        "200 simulated cascades, in steps, among the 34 members of a club that split in two.",
        simulated=True,
        credit="Network: Zachary (1977), from NetworkX.",
        stem="karate",
    ),
    "communities": Demo(
        "Four communities",
        "500 simulated cascades, in steps, on 100 nodes in four planted groups.",
        simulated=True,
        stem="communities",
    ),
    "communities-scarce": Demo(
        "Four communities, scarce data",
        "The first 100 of those simulated cascades: few enough that the prior matters.",
        simulated=True,
        stem="communities",
        first=100,
    ),
    "florentine": Demo(
        "Florentine families",
        "300 simulated cascades, in continuous time, along the marriages of 15 families.",
        simulated=True,
        credit="Network: Padgett's data in Breiger and Pattison (1986), from NetworkX.",
        stem="florentine",
    ),
    "policies": Demo(
        "US state policies",
        "Real data: the year in which each of 50 states adopted each of 728 policies. "
        "Downloaded once (73 kB).",
        simulated=False,
        credit="State Policy Innovation and Diffusion (SPID) 1.0, by Boehmke, Brockway, "
        "Desmarais, Harden, LaCombe, Linder and Wallach, doi:10.7910/DVN/CVYSR7, "
        "as packaged in NetworkInference (MIT licence).",
    ),
}


def demo_name(source: object) -> str | None:
    """NAME if `source` is the text `demo:NAME`."""
    if isinstance(source, str) and source.startswith(PREFIX):
        return source.removeprefix(PREFIX)
    return None


def _demo(name: str) -> Demo:
    if name not in DEMOS:
        raise InputError(f"There is no demo {name!r}. There are: {', '.join(DEMOS)}.")
    return DEMOS[name]


def demo_source(name: str) -> tuple[Path, int | None, Path | None]:
    """A demo's cascade file, how many of its cascades are used, and its node table."""
    demo = _demo(name)
    if not demo.simulated:
        return _fetch_policies(), None, None
    stem = DEMO_DATA / demo.stem
    return stem.with_suffix(".cascades.csv"), demo.first, stem.with_suffix(".nodes.csv")


def load_demo(name: str) -> Dataset:
    """The demo with this key in `DEMOS`. Only `policies` uses the network, and only once."""
    from explorer.data.reading import read_dataset

    return read_dataset(PREFIX + name.removeprefix(PREFIX))


def demo_dataset(
    name: str, cascades: Cascades, table: NodeTable | None, origin: Origin | None
) -> Dataset:
    """A demo's cascades, or some of them, with its true network and its credit."""
    from explorer.data.edges import read_network

    demo, truth = _demo(name), None
    if demo.simulated and table is not None:
        truth = read_network(DEMO_DATA / f"{demo.stem}.truth.csv").on(cascades.nodes)
        truth = replace(truth, groups=table.group_codes)
    description = "" if origin is None or origin.arguments else demo.description
    return Dataset(demo.title, cascades, truth, table, description, demo.credit, origin)


def _fetch_policies() -> Path:
    import pooch

    cache = pooch.os_cache("cascade-explorer")
    try:
        return Path(pooch.retrieve(POLICIES_URL, POLICIES_SHA256, "policies.RData", cache))
    except OSError as error:
        raise InputError(
            "The US policies could not be downloaded and saved. Check the internet connection, "
            f"or fetch {POLICIES_URL} elsewhere and open that file."
        ) from error
    except ValueError as error:
        raise InputError(
            "The download of the US policies did not match its checksum and was discarded."
        ) from error
