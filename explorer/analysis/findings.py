"""Conflicts between a prior and the data, in words that name the setting to look at."""

from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.predictive import Predictive, stands_out
from explorer.inference import Posterior

# How to say each figure of a network's shape: as it was found, and as the prior expects it.
_WORDS = {
    "density": ("{:.1%} of the pairs are found to be edges", "{:.1%}"),
    "reciprocity": ("{:.0%} of the edges found are returned", "{:.0%}"),
    "clustering": ("The network found has a clustering of {:.2f}", "{:.2f}"),
    "largest degree": ("The best-linked node found has {:.0f} neighbours", "{:.0f}"),
}
_RAISED_BY = {"reciprocity": "reciprocity", "clustering": "triangles", "largest degree": "degrees"}
_DECIDES = {
    "prior.density": "density",
    "structure.degrees": "largest degree",
    "structure.blocks": "clustering",
    "structure.triangles": "clustering",
}

Shapes = dict[str, np.ndarray]


class Remedy(NamedTuple):
    """Options that would mend a finding."""

    title: str
    options: dict[str, Any]


class Finding(NamedTuple):
    """A `serious` finding is a warning. The others are structure that the prior could use."""

    text: str
    setting: str
    serious: bool = True
    remedy: Remedy | None = None

    def __str__(self) -> str:
        return f"{self.text} Look at {self.setting}."


def about(value: float) -> str:
    """Two significant digits, without an exponent in the everyday range."""
    value = float(f"{value:.2g}")
    text = f"{value:,.0f}" if 10 <= abs(value) < 1e9 else f"{value:.2g}"
    return text.replace("-", "−", value < 0)


def cascade_finding(check: Predictive | None, who: str, setting: str) -> Finding | None:
    """What the simulated cascades get wrong, if anything; `who` made them."""
    if check is None:
        return None
    sentences = []
    if check.conflicts("size"):
        simulated, observed = check.figures("size")
        expected = about(simulated.mean())
        sentences.append(
            f"expects cascades of about {expected} nodes; yours average {about(observed)}."
        )
    if check.conflicts("duration"):
        simulated, observed = check.figures("duration")
        expected = about(simulated.mean())
        sentences.append(f"expects a mean duration of {expected}; yours is {about(observed)}.")
    if check.conflicts("die at once"):
        simulated, observed = check.figures("die at once")
        sentences.append(
            f"expects {simulated.mean():.0%} to {dying(check)}; {observed:.0%} of yours do."
        )
    return Finding(f"{who} {' It '.join(sentences)}", setting) if sentences else None


def dying(check: Predictive) -> str:
    return "die at once" if check.least == 1 else f"stop at {check.least} nodes"


def structure_hints(posterior: Posterior, prior: Shapes, found: Shapes) -> list[Finding]:
    """Structure that the posterior's networks have, far beyond the prior's, and that is off."""
    terms, hints = posterior.settings.terms, []
    for figure, term in _RAISED_BY.items():
        # Closing triangles returns edges too, whatever the data say.
        explained = term in terms or (term == "reciprocity" and "triangles" in terms)
        higher = found[figure].mean() > prior[figure].mean()
        if higher and not explained and (text := _mismatch(figure, prior, found)):
            remedy = Remedy(f"Add {term}", {"structure": [*terms, term]})
            hints.append(Finding(text, f"structure={term}", False, remedy))
    return hints


def shape_findings(posterior: Posterior, prior: Shapes, found: Shapes) -> list[Finding]:
    """Fixed values that the shape of the network found belies: for priors with no evidence.

    Independent draws from a vague posterior lose its structure, so most edges must be settled.
    """
    probability = posterior.candidates.probability
    edges = found["density"].mean() * len(posterior.nodes) * (len(posterior.nodes) - 1)
    if probability[probability > 0.5].sum() < edges / 2:
        return []
    return [
        Finding(text, name, remedy=Remedy("Learn it", {name: None}))
        for name, figure in _DECIDES.items()
        if name in posterior.values.keys() - posterior.learned
        and (text := _mismatch(figure, prior, found))
    ]


def _mismatch(figure: str, prior: Shapes, found: Shapes) -> str | None:
    """In words, if the figure is beyond doubt off, and by at least half as much again."""
    expected, value = float(prior[figure].mean()), float(found[figure].mean())
    least = {"largest degree": 1.0, "density": 0.0}.get(figure, 0.02)
    large = max(value, expected) > 1.5 * min(value, expected)
    drawn, place, noise = prior[figure], value, max(found[figure].std(), least)
    if value < expected:  # the figures are skewed upwards, so a shortfall is judged as a ratio
        shift = least + 1e-9
        drawn, place, noise = np.log(drawn + shift), np.log(value + shift), noise / (value + shift)
    if not (large and stands_out(drawn, place, noise)):
        return None
    as_found, as_expected = _WORDS[figure]
    return f"{as_found.format(value)}; this prior expects {as_expected.format(expected)}."
