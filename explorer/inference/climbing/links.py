"""An event's term of the log-likelihood as a function of its total z, for a float or for lanes."""

from typing import Any

from explorer.models.reduced import LOGISTIC, STEP
from explorer.numerics.jit import inner
from explorer.numerics.lanes import exp, log, maximum, saturate

LEAST_TOTAL = 1e-100  # its inverse can be cubed


@inner
def log_term(form: int, hits: float, misses: float, total: Any) -> Any:
    if form == LOGISTIC:
        above = maximum(total, 0.0)
        soft = log(1.0 + exp(total - 2.0 * above))
        return hits * (total - above - soft) - misses * (above + soft)
    total = maximum(total, LEAST_TOTAL)
    return hits * log(saturate(total) if form == STEP else total)


@inner
def derivatives(form: int, hits: float, misses: float, total: Any) -> tuple[Any, Any]:
    """The term's slope, and its curvature: minus the second derivative, which is never negative."""
    if form == LOGISTIC:
        off = 1.0 / (1.0 + exp(total))
        return (hits + misses) * off - misses, (hits + misses) * off * (1.0 - off)
    total = maximum(total, LEAST_TOTAL)
    inverse = 1.0 / (saturate(total) if form == STEP else total)
    slope = hits * (inverse - 1.0 if form == STEP else inverse)
    return slope, slope * inverse
