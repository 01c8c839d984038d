"""Set each value that the user fixed against the one that the data would choose."""

from collections.abc import Callable
from typing import Any

import numpy as np

from explorer.analysis.findings import Finding, Remedy, about
from explorer.analysis.refits import Report, lacks_evidence, quick_settings, refit
from explorer.inference import Posterior

# Under a right prior, twice the gain from learning three of its values is χ² with three degrees of
# freedom, which passes this about once in 6,000 data sets.
CLEAR_LOSS = 10.0
# A pseudo-likelihood counts a link once for each pair that it bears on.
_OVERCOUNT = 3.0
_EFFECTS = {
    "structure.reciprocity": "a returned edge",
    "structure.triangles": "an edge that closes triangles",
    "structure.blocks": "an edge within a group",
    "structure.hint": "an edge in the hint",
}

Options = dict[str, Any]
Fit = Callable[[Options], Posterior]


def rejections(posterior: Posterior, report: Report) -> list[Finding]:
    """The fixed values that the data reject, by likelihood-ratio tests; the worst come first.

    Each is tested with the others learned, so that a right value is not blamed for a wrong one.
    Under structure that has no evidence, the weights are tested without it, and
    the structure's own values by pseudo-likelihood.
    """
    settings = quick_settings(posterior)
    if settings.method.key != "bp" or not len(posterior.problem.data.count):
        return []
    fits: dict[str, Posterior] = {}
    if posterior.settings.method.key == "bp" and posterior.converged:
        fits[repr(posterior.settings.options())] = posterior

    def fit(options: Options) -> Posterior:
        if (key := repr(posterior.settings.changed(options).options())) not in fits:
            share = len(fits) / (len(fits) + 3)
            fits[key] = refit(posterior, options, report, share, "Testing the fixed values…")
        return fits[key]

    names = [f"prior.{name}" for name in type(settings.prior)().learned()]
    names += [f"structure.{name}" for name in settings.structure.chosen()]
    fixed = {name: posterior.values[name] for name in names if name not in posterior.learned}
    plain: Options = {}
    rich: Options = {}
    if lacks_evidence(posterior):
        # The density is freed because a fit that ignores real structure can misjudge it.
        plain = {"structure": "", "prior.density": None, "structure.hint": None}
        # The spread of degrees is left out: its node effects are fitted, so it never loses.
        rich = {n: v for n, v in fixed.items() if n.startswith("structure.") and "degrees" not in n}
        fixed = {n: v for n, v in fixed.items() if n.startswith("prior.") and n not in plain}

    found = _test(lambda options: fit(plain | options), fixed, _evidence_loss)
    found += _test(lambda options: fit(dict.fromkeys(fixed) | options), rich, _pseudo_loss)
    findings = [finding for _, finding in sorted(found, key=lambda one: -one[0])]
    if settings.prior.key != "sparse":
        best = fit(plain | dict.fromkeys(fixed))
        loss = _evidence_loss(best, fit(plain | dict.fromkeys(fixed) | {"prior": "sparse"}))
        if loss > CLEAR_LOSS:
            text = (
                f"A sparse prior fitted to these data explains them better, by {about(loss)} nats."
            )
            setting = "prior.heights" if settings.prior.key == "drawn" else "prior"
            findings.append(
                Finding(text, setting, remedy=Remedy("Use sparse", {"prior": "sparse"}))
            )
    return findings


def _test(
    fit: Fit, fixed: Options, loss: Callable[[Posterior, Posterior], float]
) -> list[tuple[float, Finding]]:
    if not fixed:
        return []
    free = dict.fromkeys(fixed)
    best = fit(free)
    if (together := loss(fit({}), best)) <= CLEAR_LOSS:
        return []
    losses = {name: loss(fit(free | {name: value}), best) for name, value in fixed.items()}
    worst = max(losses, key=losses.__getitem__)
    if losses[worst] <= CLEAR_LOSS:  # only together are they clearly wrong
        losses[worst] = together
    found = []
    for name in (name for name in fixed if losses[name] > CLEAR_LOSS):
        text = _rejected(name, fixed[name], best.values[name], len(best.nodes))
        if loss is _evidence_loss:
            text += f" That costs {about(losses[name])} nats of evidence."
        found.append((losses[name], Finding(text, name, remedy=Remedy("Learn it", {name: None}))))
    return found


def _evidence_loss(result: Posterior, best: Posterior) -> float:
    if result.log_evidence is None or best.log_evidence is None:
        return 0.0
    return best.log_evidence - result.log_evidence


def _pseudo_loss(result: Posterior, best: Posterior) -> float:
    """Σ log(1 − π + πL) over pairs, at the chances π of the best fit less at the result's."""
    exists = best.dense(lambda columns: columns.exists)
    better, own = (np.clip(np.asarray(p.problem.chances), 1e-7, 1 - 1e-6) for p in (best, result))
    ratio = exists * own / better + (1 - exists) * (1 - own) / (1 - better)
    return -float(np.log(ratio).sum(dtype=float)) / _OVERCOUNT


def _rejected(name: str, fixed: float, fitted: float, nodes: int) -> str:
    if name == "prior.density":
        links = [about(density * (nodes - 1)) for density in (fixed, fitted)]
        return f"This prior gives each node {links[0]} links; the data point to {links[1]}."
    if name == "prior.mean":
        return f"This prior puts weights around {about(fixed)}; the data point to {about(fitted)}."
    if name == "prior.shape":
        fault = "too sure that weights are alike" if fixed > fitted else "too vague about weights"
        return f"This prior is {fault}: its shape is {about(fixed)}, the data's {about(fitted)}."
    if name == "structure.groups":
        return f"This prior assumes {fixed:.0f} groups; the data point to {fitted:.0f}."
    return (
        f"This prior adds {about(fixed)} to the log-odds of {_EFFECTS[name]}; "
        f"the data point to {about(round(fitted, 1) + 0.0)}."
    )
