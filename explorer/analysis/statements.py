"""Turn a belief in words into prior settings."""

import re
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import betainc, expit, gammainc, logit

from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.priors.sparse import Sparse

EXAMPLES = ("90% of weights lie between 0.1 and 0.4", "about 5 links a node")

_NUMBER = r"(?<![\w.,-])(\d+(?:[.,]\d+)?(?:e-?\d+)?|\.\d+)"
_PERCENT = r"\s*(%|per ?cent)"
_LINKS = r"(?:links?|edges?|ties?|neighbou?rs?|connections?)"
_RANGE = re.compile(
    rf"(?:{_NUMBER}{_PERCENT}\s*of\s+)?(?:(?:the|all|edge)\s+)*weights?\s+"
    rf"(?:(?:lies?|are|is|falls?|runs?|range)\s+)?(?:between\s+|from\s+)?"
    rf"{_NUMBER}(?:{_PERCENT})?\s*(?:and|to|-|–)\s*(\d*[.,]?\d+(?:e-?\d+)?)(?:{_PERCENT})?"
)
_PER_NODE = re.compile(
    rf"(?:(?:each|every|a) node has\s+)?(?:(?:about|around|roughly|some|~)\s*)?{_NUMBER}\s*{_LINKS}"
    r"(?P<each>\s+(?:a|per|for each|for every|from each)\s+node|\s+each)?"
)
_FILLER = re.compile(
    r"\b(?:and|with|about|i think|i believe|that|there are|on average)\b|[\s.,;\"“”]"
)


def read_statement(text: str, posterior: Posterior) -> dict[str, Any]:
    """The options that say what a statement says, for the nodes and the model of this result.

    A statement gives a range of weights, a number of links, or both. Links are counted outward.

    Examples
    --------
    >>> read_statement("90% of weights lie between 0.1 and 0.4, about 5 links a node", posterior)
    {'prior': 'sparse', 'prior.mean': 0.236, 'prior.shape': 4.72, 'prior.density': 0.152}
    """
    words = " ".join(text[:300].lower().split())
    span, links = _RANGE.search(words), _PER_NODE.search(words)
    # Words left over, such as "not" or "at most", may change the meaning.
    if not (span or links) or _FILLER.sub("", _PER_NODE.sub("", _RANGE.sub("", words, 1), 1)):
        raise InputError(
            f"That is not a statement that can be read. Try “{'” or “'.join(EXAMPLES)}”."
        )
    prior, nodes = posterior.problem.prior, len(posterior.nodes)
    options: dict[str, Any] = {"prior": prior.key if prior.has_spike else Sparse.key}
    if span:
        share, _, low, low_percent, high, high_percent = span.groups()
        low_scale = 100 if low_percent or (high_percent and _number(low) >= 1) else 1
        options |= weights_between(
            _number(low) / low_scale,
            _number(high) / (100 if high_percent else 1),
            _number(share) / 100 if share else 0.9,
            posterior.problem.units.bounded,
        )
        if prior.has_spike and prior.density is not None:
            options["prior.density"] = prior.density
    if links:
        per_node = links["each"] or "node has" in links[0]
        if not per_node:
            raise InputError(f"Say how many links each node has, as in “{EXAMPLES[1]}”.")
        options |= links_per_node(_number(links[1]), nodes)
    return options


def links_per_node(links: float, nodes: int) -> dict[str, Any]:
    """The density at which a node has this many outgoing edges on average."""
    low, high = Sparse.param.density.bounds
    if not low <= links / max(nodes - 1, 1) <= high:
        raise InputError(
            f"Among {nodes:,} nodes, each can have more than 0 and fewer than {nodes - 1:,} links."
        )
    return {"prior.density": rounded(links / (nodes - 1))}


def weights_between(
    low: float, high: float, share: float = 0.9, bounded: bool = True
) -> dict[str, Any]:
    """The sparse prior's slab with this share between two weights, and equal tails beyond them.

    An end at 0, or at 1 if weights are `bounded`, has no tail: the other end takes it all.
    """
    top = 1.0 if bounded else np.inf
    if not 0 <= low < high <= top or (low, high) == (0, top):
        limit = ", within 0 to 1 and not the whole of that" if bounded else ""
        raise InputError(f"The range of weights must run from a lower to a higher one{limit}.")
    if not 0.1 <= share <= 0.999:
        raise InputError("The share of weights in the range must be from 10% to 99.9%.")

    def below(weight: float, shape: float, log_ratio: float) -> float:
        rate = shape / np.exp(log_ratio)
        return betainc(shape, rate, weight) if bounded else gammainc(shape, rate * weight)

    def placed(shape: float, weight: float, level: float) -> float:
        """log(a / b) of the slab of this shape that has this much below the weight."""
        middle = logit(weight) if bounded else np.log(weight)
        return brentq(lambda x: below(weight, shape, x) - level, middle - 40, middle + 40)

    tail = (1 - share) / 2
    if low == 0 or high == top:  # one end cannot settle the shape
        shape = 1.0 if low == 0 else 4.0
        log_ratio = placed(shape, high, share) if low == 0 else placed(shape, low, 1 - share)
    else:

        def excess(shape: float) -> float:
            return below(low, shape, placed(shape, high, 1 - tail)) - tail

        widest, narrowest = Sparse.param.shape.bounds
        if excess(widest) < 0 or excess(narrowest) > 0:
            fault = "wide" if excess(widest) < 0 else "narrow"
            raise InputError(f"That range is too {fault} for the sparse prior to follow.")
        shape = brentq(excess, widest, narrowest)
        log_ratio = placed(shape, high, 1 - tail)
    mean = expit(log_ratio) if bounded else np.exp(log_ratio)
    return {"prior": Sparse.key, "prior.mean": rounded(mean), "prior.shape": rounded(shape)}


def rounded(value: float) -> float:
    """To the three digits that a person would type."""
    return float(f"{value:.3g}")


def _number(text: str) -> float:
    if re.fullmatch(r"[1-9]\d*,\d{3}", text):
        raise InputError(
            f"The comma in {text} could mark thousands or decimals. Leave it out, or use a point."
        )
    return float(text.replace(",", "."))
