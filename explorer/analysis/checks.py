"""Does this prior expect data like these?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from explorer.analysis.draws import draw_networks
from explorer.analysis.findings import (
    Finding,
    Shapes,
    cascade_finding,
    shape_findings,
    structure_hints,
)
from explorer.analysis.predictive import FIGURES, Predictive, predict
from explorer.analysis.prior_draws import draw_prior_networks, edges_of, prior_edges
from explorer.analysis.refits import (
    Report,
    finish,
    lacks_evidence,
    quick_settings,
    run_without,
    silent,
    within,
)
from explorer.analysis.rejections import rejections
from explorer.analysis.shapes import SHAPES, shape_of
from explorer.data.network import Network
from explorer.errors import InputError
from explorer.inference import Posterior
from explorer.inference.notes import least_size

_NETWORKS, _LARGE_NETWORKS, _LARGE = 40, 20, 20_000  # fewer are drawn above that many edges
_FEWEST_TO_SPLIT = 15  # cascades


@dataclass(frozen=True, eq=False)
class PriorCheck:
    """What `check_prior` found. A part that could not be simulated is None, and `notes` says why.

    Attributes
    ----------
    prior, posterior
        The predictive checks.
    prior_shapes, posterior_shapes
        Each of `SHAPES` in the networks drawn from the prior and from the posterior.
    """

    prior: Predictive | None
    posterior: Predictive | None
    prior_shapes: Shapes | None
    posterior_shapes: Shapes | None
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]

    @property
    def warnings(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.serious)

    def table(self) -> pd.DataFrame:
        """Each figure's median and central 90% under the prior and the posterior, and as observed.

        The cascade figures are means over a data set. No network is observed.
        """
        rows: dict[str, dict[str, float]] = {name: {} for name in (*FIGURES, *SHAPES)}
        for kind in ("prior", "posterior"):
            check, draws = getattr(self, kind), dict(getattr(self, f"{kind}_shapes") or {})
            for name in FIGURES if check else ():
                draws[name], rows[name][f"{kind}_observed"] = check.figures(name)
            for name, values in draws.items():
                low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
                rows[name] |= {f"{kind}_low": low, kind: middle, f"{kind}_high": high}
        ends = ("_low", "", "_high", "_observed")
        columns = [kind + end for kind in ("prior", "posterior") for end in ends]
        return pd.DataFrame(list(rows.values()), list(rows), columns)

    def __repr__(self) -> str:
        lines = [f"{'Warning' if f.serious else 'Hint'}: {f}" for f in self.findings]
        return "\n".join([*([] if self.warnings else ["No conflict found."]), *lines, *self.notes])


def fitted_values(posterior: Posterior) -> tuple[str, ...]:
    """The names of the prior's values that were learned from the data."""
    names = posterior.learned if len(posterior.problem.cascades) else ()
    return tuple(name for name in names if not name.startswith("model."))


def check_prior(posterior: Posterior, seed: int = 0, report: Report = silent) -> PriorCheck:
    """Check a result's prior, and the result itself, against its cascades.

    Data sets are simulated on networks from the prior and from the posterior, with the real
    sources, ends of observation and least size. A prior with learned values is learned again
    from two thirds of the cascades, and checked on the rest. Each value that the user fixed is
    also set against the one that the data would choose.

    Examples
    --------
    >>> for warning in check_prior(posterior).warnings:
    ...     print(warning)
    This prior expects cascades of about 100 nodes; yours average 12. Look at prior.density.
    """
    rejected = rejections(posterior, within(report, 0, 0.3))
    checks, shapes, notes = [], [], []
    for k, kind in enumerate(("prior", "posterior")):
        rng, part = (
            np.random.default_rng([seed, k]),
            within(report, 0.3 + 0.35 * k, 0.65 + 0.35 * k),
        )
        try:
            check, shape = _simulate(posterior, kind, rng, part)
        except InputError as error:
            check = shape = None
            notes.append(str(error))
        checks.append(check)
        shapes.append(shape)

    tested = quick_settings(posterior).method.key == "bp" and not lacks_evidence(posterior)
    if shapes[0] and shapes[1] and not tested:
        named = {finding.setting for finding in rejected}
        more = shape_findings(posterior, shapes[0], shapes[1])
        rejected += [finding for finding in more if finding.setting not in named]
    suspect = rejected[0].setting if rejected else _suspect(posterior)
    before = cascade_finding(checks[0], "This prior", suspect)
    dragged = rejected or (before and suspect != "structure")
    after = cascade_finding(checks[1], "The fitted network", suspect if dragged else "model")
    findings = [finding for finding in (before, *rejected, after) if finding]
    takes_structure = posterior.problem.prior.has_spike and posterior.model.hazards_add
    if shapes[0] and shapes[1] and not rejected and takes_structure:
        findings += structure_hints(posterior, shapes[0], shapes[1])
    notes += _notes(posterior, checks[0])
    return PriorCheck(checks[0], checks[1], shapes[0], shapes[1], tuple(findings), tuple(notes))


def _simulate(
    posterior: Posterior, kind: str, rng: np.random.Generator, report: Report
) -> tuple[Predictive | None, Shapes]:
    cascades = posterior.problem.cascades
    count = _NETWORKS if prior_edges(posterior.problem) < _LARGE else _LARGE_NETWORKS
    draw = draw_prior_networks if kind == "prior" else draw_networks
    shapes: list[dict[str, float]] = []

    def measure(network: Network) -> None:
        report(len(shapes) / count, f"Simulating from the {kind}…")
        shapes.append(shape_of(edges_of(network, posterior)))

    check, least = None, least_size(cascades)
    if kind == "prior" and fitted_values(posterior) and len(cascades) >= _FEWEST_TO_SPLIT:
        held = rng.choice(len(cascades), len(cascades) // 3, replace=False)
        run = run_without(cascades, held, quick_settings(posterior))
        rest = finish(run, report, 0, "Learning the prior without a third of the cascades…")
        check = predict(
            rest,
            draw(rest, count, rng),
            cascades.select(held),
            rng,
            least=least,
            knows_nodes=False,
            held_out=True,
            each=lambda network: report(0, "Simulating from the prior…"),
        )
    elif len(cascades):
        networks = draw(posterior, count, rng)
        check = predict(
            posterior,
            networks,
            cascades,
            rng,
            least=least,
            knows_nodes=kind != "prior",
            each=measure,
        )
    for network in () if shapes else draw(posterior, count // 2, rng):
        measure(network)
    return check, {name: np.array([shape[name] for shape in shapes]) for name in SHAPES}


def _suspect(posterior: Posterior) -> str:
    """The setting that does most to decide the size of the prior's cascades."""
    fixed = [name for name in posterior.values if name not in posterior.learned]
    for name in ("prior.density", "prior.sd", "prior.mean"):
        if name in fixed:
            return name
    if strengths := [name for name in fixed if name.startswith("structure.")]:
        return strengths[0]
    return "structure" if posterior.problem.prior.has_spike else "prior"


def _notes(posterior: Posterior, check: Predictive | None) -> list[str]:
    notes = [] if len(posterior.problem.cascades) else ["There are no cascades to check against."]
    if fitted := fitted_values(posterior):
        names = ", ".join(name.partition(".")[2] for name in fitted)
        note = f"The prior is fitted to these data ({names})"
        if check is not None and check.held_out:
            count = len(check.observed.size)
            note += f", so it was learned again without {count:,} cascades and checked on those"
        elif check is not None:
            note += ", and there are too few cascades to hold any out"
        notes.append(note + ".")
    if check is not None and check.least > 1:
        notes.append(
            f"No cascade in the data has fewer than {check.least} nodes, so smaller simulated "
            "ones are left out."
        )
    return notes
