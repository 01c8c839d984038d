"""Two results side by side: what differs, and which may be called better."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from explorer.analysis.heldout import FEWEST_CASCADES, HeldOut, held_out_score, standard_error
from explorer.analysis.refits import Report, silent, within
from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.options import counted

_CLEAR_NATS = 3.0  # odds of 20 to 1
_CLEAR_ERRORS = 2.0


class Verdict(NamedTuple):
    """One score of A and of B. Scores that cannot be compared have no difference and no winner."""

    a: float
    b: float
    text: str
    difference: float = np.nan  # B − A
    better: str | None = None  # "A" or "B", if one clearly is
    errors: tuple[float, float, float] = (np.nan, np.nan, np.nan)  # of A, of B, of the difference


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two results on the same nodes; `compare` adds their held-out scores."""

    a: Posterior
    b: Posterior
    held_out: tuple[HeldOut, HeldOut] | None = None

    def __post_init__(self) -> None:
        if self.a.nodes != self.b.nodes:
            raise InputError("These two results have different nodes, so they cannot be compared.")

    def differences(self) -> pd.DataFrame:
        """The settings that differ, as text. A value that was learned is marked as fitted."""
        a, b = _described(self.a), _described(self.b)
        rows = [(name, a.get(name, "–"), b.get(name, "–")) for name in a | b]
        rows = [row for row in rows if row[1] != row[2]]
        if not rows and self.a.settings.knowledge != self.b.settings.knowledge:
            rows = [("knowledge", "of some pairs", "of others")]
        return pd.DataFrame(rows, columns=["setting", "A", "B"])

    @cached_property
    def flips(self) -> tuple[np.ndarray, ...]:
        """The sources, targets and both probabilities of the pairs that are an edge in only one.

        An edge has a probability of at least one half. The largest change comes first.
        """
        count = len(self.a.nodes)
        edges = (result.pairs(0.5) for result in (self.a, self.b))
        keys = np.setxor1d(*(e.source.astype(np.int64) * count + e.target for e in edges))
        source, target = np.divmod(keys, count)
        a, b = (p.at(lambda columns: columns.probability, source, target) for p in (self.a, self.b))
        order = np.argsort(-np.abs(b - a), kind="stable")
        return source[order], target[order], a[order], b[order]

    def flipped(self) -> pd.DataFrame:
        """`flips` by name. A point estimate has no probability: `edge_in` says where it stands."""
        source, target, a, b = self.flips
        nodes = np.array(self.a.nodes, object)
        table = {
            "source": nodes[source],
            "target": nodes[target],
            "edge_in": np.where(b > a, "B", "A"),
        }
        for name, result, values in (("a", self.a, a), ("b", self.b, b)):
            table[f"probability_{name}"] = values * (np.nan if result.is_point else 1)
        return pd.DataFrame(table)

    @property
    def evidence(self) -> Verdict:
        a, b = (np.nan if p.log_evidence is None else p.log_evidence for p in (self.a, self.b))
        if why := different_outcomes(self.a, self.b) or _unequal_evidence(self.a, self.b):
            return Verdict(a, b, f"Not ranked: {why}")
        if abs(b - a) < _CLEAR_NATS:
            return Verdict(a, b, "Too close to call.", b - a)
        better = "B" if b > a else "A"
        return Verdict(a, b, f"{better} is better, by {abs(b - a):,.0f} nats.", b - a, better)

    @property
    def prediction(self) -> Verdict:
        """The held-out log predictive score, in nats a cascade."""
        if self.held_out is None:
            return Verdict(np.nan, np.nan, "Not ranked: no cascades were held out.")
        a, b = self.held_out
        errors = (a.error, b.error, np.nan)
        if why := different_outcomes(self.a, self.b):
            return Verdict(a.mean, b.mean, f"Not ranked: {why}", errors=errors)
        missed = {n: int(np.isinf(h.scores).sum()) for n, h in zip("AB", (a, b), strict=True)}
        if any(missed.values()):
            which = " and ".join(f"{n} gave {k:,}" for n, k in missed.items() if k)
            better = None if all(missed.values()) else min(missed, key=missed.__getitem__)
            text = f"{which} of the held-out cascades no chance at all."
            return Verdict(a.mean, b.mean, text, better=better, errors=errors)
        gain, error = b.mean - a.mean, standard_error(b.scores - a.scores)
        size = f"{abs(gain):.3g} ± {error:.2g} nats a cascade"
        better = None if abs(gain) <= max(_CLEAR_ERRORS * error, 1e-3) else "B" if gain > 0 else "A"
        text = f"{better} predicts better, by {size}." if better else "Too close to call."
        return Verdict(a.mean, b.mean, text, gain, better, (a.error, b.error, error))

    def table(self) -> pd.DataFrame:
        """Both scores, with their standard errors and what may be concluded."""
        verdicts = {"log evidence": self.evidence, "held-out score": self.prediction}
        rows = [
            (v.a, v.errors[0], v.b, v.errors[1], v.difference, v.errors[2], v.better, v.text)
            for v in verdicts.values()
        ]
        columns = ["A", "A_error", "B", "B_error", "difference", "error", "better", "verdict"]
        return pd.DataFrame(rows, list(verdicts), columns)


def compare(
    a: Posterior,
    b: Posterior,
    seed: int = 0,
    report: Report = silent,
    score: Callable[..., HeldOut] = held_out_score,
) -> Comparison:
    """Compare two results, and cross-validate both on the same folds.

    Parameters
    ----------
    score
        Stands in for `held_out_score`, for a caller that remembers earlier scores.

    Examples
    --------
    >>> comparison = compare(a, b)
    >>> comparison.table(), comparison.differences(), comparison.flipped()
    """
    comparison = Comparison(a, b)
    if min(len(a.problem.cascades), len(b.problem.cascades)) < FEWEST_CASCADES:
        return comparison
    ends = common_ends(a, b)
    return Comparison(
        a,
        b,
        (
            score(a, seed, within(report, 0, 0.5), ends),
            score(b, seed, within(report, 0.5, 1), ends),
        ),
    )


def common_ends(a: Posterior, b: Posterior) -> np.ndarray | None:
    """Where two models assume different ends for the same events, both are scored to the later."""
    ends: Any = a.problem.cascades.ends, b.problem.cascades.ends
    return None if different_outcomes(a, b) or np.array_equal(*ends) else np.maximum(*ends)


def different_outcomes(a: Posterior, b: Posterior) -> str | None:
    """Why the two likelihoods are not of the same outcomes, if they are not."""
    first, second = a.problem.cascades, b.problem.cascades
    if not all(
        np.array_equal(getattr(first, x), getattr(second, x)) for x in ("start", "node", "time")
    ):
        return "A and B were fitted to different cascades."
    steps = a.problem.reduction.delays.step, b.problem.reduction.delays.step
    if (steps[0] > 0) != (steps[1] > 0):
        return "a step likelihood is a probability, and a rate likelihood is a density."
    if steps[0] != steps[1]:
        return "A and B count time in steps of different lengths."
    return None


def learned_count(posterior: Posterior) -> int:
    """How many numbers were fitted to the data. A learned background is one for each node."""
    per_node = posterior.problem.learns_background * (len(posterior.nodes) - 1)
    return len(posterior.learned) + per_node


def _unequal_evidence(a: Posterior, b: Posterior) -> str | None:
    for name, result in (("A", a), ("B", b)):
        if result.log_evidence is None:
            method = result.settings.method.key
            return f"{name} has no evidence under {'its structure' if method == 'bp' else method}."
        if not result.converged:
            return f"{name} has not converged."
    if learned_count(a) != learned_count(b):
        return (
            f"A learned {learned_count(a):,} values from these data and B {learned_count(b):,}, "
            "and the evidence flatters the one that learned more."
        )
    if common_ends(a, b) is not None:
        return "A and B take the cascades to have been watched for different times."
    return None


def _described(posterior: Posterior) -> dict[str, str]:
    def text(value: Any) -> str:
        if isinstance(value, list | tuple):
            return ", ".join(map(text, value)) or "none"
        return f"{value:.6g}" if isinstance(value, float) else str(value) or "none"

    options = posterior.settings.options() | {"model": posterior.model.key}
    described = {"cascades": f"{len(posterior.problem.cascades):,}"}
    described |= {name: text(value) for name, value in options.items()}
    if posterior.settings.knowledge:
        facts = posterior.problem.facts
        kinds = {"hint": facts.hint, "known": facts.known, "forbidden": facts.forbidden}
        kinds["own mean and sd"] = facts.gaussian
        described |= {
            kind: counted(len(pairs), "pair") for kind, pairs in kinds.items() if len(pairs)
        }
    for name, value in posterior.values.items():
        described[name] = f"{value:.3g} (fitted)" if name in posterior.learned else text(value)
    return described
