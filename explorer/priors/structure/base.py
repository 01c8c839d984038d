"""What a structure term declares."""

from typing import NamedTuple

import param


class Term(NamedTuple):
    key: str
    title: str
    summary: str
    strength: param.Number  # None is learned
    showcase: float  # the strength before there are any data: enough to see in a drawn network
    sd: float  # of the Normal prior, centred on no effect, under which the strength is learned


def strength(label: str, doc: str, softbounds: tuple[float, float], least: float) -> param.Number:
    return param.Number(
        None,
        bounds=(least, 25),
        softbounds=softbounds,
        step=0.05,
        label=label,
        doc=f"{doc} Learned unless you fix it.",
    )
