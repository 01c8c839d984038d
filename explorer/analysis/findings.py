"""Conflicts between a prior and the data, in words that name the setting to look at."""

from typing import NamedTuple

import numpy as np

from explorer.analysis.predictive import Predictive, stands_out
from explorer.analysis.refits import Report, quick_settings, refit
from explorer.inference import Posterior

# Under a right prior, twice the gain from learning three of its values is χ² with three degrees of
# freedom, which passes this about once in 6,000 data sets.
CLEAR_LOSS = 10.0

_WORDS = {
    "prior.density": "a density",
    "prior.mean": "a mean weight",
}
_STRUCTURE_FOR = {
    "reciprocity": ("reciprocity", "{found:.0%} of the edges found are returned; this prior expects {expected:.0%}."),
    "clustering": ("triangles", "The network found has a clustering of {found:.2f}; this prior expects {expected:.2f}."),
    "largest degree": ("degrees", "The best-linked node found has {found:.0f} neighbours; this prior expects {expected:.0f}."),
}  # fmt: skip


class Finding(NamedTuple):
    """A `serious` finding is a warning. The others are structure that the prior could use."""

    text: str
    setting: str
    serious: bool = True
    remedy: dict | None = None  # options that would mend it

    def __str__(self) -> str:
        return f"{self.text} Look at {self.setting}."


def about(value: float) -> str:
    """Two significant digits, without an exponent in the everyday range."""
    value = float(f"{value:.2g}")
    return f"{value:,.0f}" if 10 <= abs(value) < 1e9 else f"{value:.2g}"


def cascade_finding(check: Predictive, who: str, setting: str) -> Finding | None:
    """What the simulated cascades get wrong, if anything; `who` made them."""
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
        sentences.append(f"expects cascades to last {expected}; yours last {about(observed)}.")
    if check.conflicts("die at once"):
        simulated, observed = check.figures("die at once")
        sentences.append(
            f"expects {simulated.mean():.0%} to {dying(check)}; {observed:.0%} of yours do."
        )
    return Finding(f"{who} {' It '.join(sentences)}", setting) if sentences else None


def dying(check: Predictive) -> str:
    return "die at once" if check.least == 1 else f"stop at {check.least} nodes"


def evidence_findings(posterior: Posterior, report: Report) -> list[Finding]:
    """The fixed values that the data reject, the worst first: likelihood-ratio tests.

    Each is tested with the others learned, so that a right value is not blamed for a wrong one.
    """
    settings = quick_settings(posterior)
    if settings.method.key != "bp" or not len(posterior.problem.cascades):
        return []
    fixed = {
        name: posterior.values[name]
        for name in _learnable(posterior)
        if name not in posterior.learned
    }
    free = dict.fromkeys(fixed)

    def fit(options: dict, share: float) -> Posterior:
        return refit(posterior, options, report, share, "Asking the data about each fixed value…")

    if not fixed and settings.prior.key == "sparse":
        return []
    own = posterior if posterior.settings.method.key == "bp" and posterior.converged else fit({}, 0)
    best = fit(free, 0.2) if fixed else own
    findings = []
    if _loss(own, best) > CLEAR_LOSS:
        losses = {name: _loss(own, best) for name in fixed}
        for k, name in enumerate(fixed if len(fixed) > 1 else ()):
            losses[name] = _loss(fit(free | {name: fixed[name]}, 0.4 + 0.4 * k / len(fixed)), best)
        ranked = sorted(losses, key=losses.__getitem__, reverse=True)
        if losses[ranked[0]] <= CLEAR_LOSS:  # only together are they clearly wrong
            losses[ranked[0]] = _loss(own, best)
        for name in (name for name in ranked if losses[name] > CLEAR_LOSS):
            text = _rejected(name, fixed[name], best.values[name], len(posterior.nodes))
            findings.append(
                Finding(
                    f"{text} That costs {about(losses[name])} nats of evidence.",
                    name,
                    remedy={name: None},
                )
            )
    if (
        settings.prior.key != "sparse"
        and (loss := _loss(best, fit({"prior": "sparse"}, 0.8))) > CLEAR_LOSS
    ):
        text = f"A sparse prior fitted to these data explains them better, by {about(loss)} nats."
        setting = "prior.heights" if settings.prior.key == "drawn" else "prior"
        findings.append(Finding(text, setting, remedy={"prior": "sparse"}))
    return findings


def _learnable(posterior: Posterior) -> tuple[str, ...]:
    return tuple(f"prior.{name}" for name in type(posterior.problem.prior)().learned())


def _loss(result: Posterior, best: Posterior) -> float:
    if result.log_evidence is None or best.log_evidence is None:
        return 0.0
    return best.log_evidence - result.log_evidence


def _rejected(name: str, fixed: float, fitted: float, nodes: int) -> str:
    if name == "prior.density":
        links = [about(density * (nodes - 1)) for density in (fixed, fitted)]
        return f"This prior gives each node {links[0]} links; the data point to {links[1]}."
    if name == "prior.mean":
        return f"This prior puts weights around {about(fixed)}; the data point to {about(fitted)}."
    if name == "prior.shape":
        fault = "too sure that weights are alike" if fixed > fitted else "too vague about weights"
        return f"This prior is {fault}: its shape is {about(fixed)}, the data's {about(fitted)}."
    term = name.partition(".")[2]
    fault = f"more {term} than" if fixed > fitted else f"less {term} than"
    return f"This prior assumes {fault} the data show: a strength of {about(fixed)} against {about(fitted)}."


def structure_hints(prior: dict[str, np.ndarray], found: dict[str, np.ndarray]) -> list[Finding]:
    """Structure that the networks from the posterior have, far beyond those from the prior."""
    hints = []
    for figure, (term, words) in _STRUCTURE_FOR.items():
        expected, value = prior[figure], float(np.mean(found[figure]))
        noise = max(found[figure].std(), 1.0 if figure == "largest degree" else 0.02)
        if value > 1.5 * expected.mean() and stands_out(expected, value, noise):
            text = words.format(found=value, expected=expected.mean())
            hints.append(Finding(text, f"structure.{term}", serious=False))
    return hints
