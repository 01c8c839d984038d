"""Metropolis-Hastings on the exact posterior, given the learned settings."""

from __future__ import annotations

import numpy as np
import param
from scipy.special import logit

from explorer.inference.method import Fit, Marginals, Method, Progress
from explorer.inference.problem import Problem, Terms
from explorer.inference.propagation.beliefs import BeliefMarginals, solve_unseen
from explorer.inference.propagation.bp import BeliefFit
from explorer.inference.sampling import convergence, mcmc_kernels
from explorer.inference.sampling.draws import CHAINS, Draws
from explorer.inference.sampling.lockstep import Lockstep
from explorer.inference.sampling.moves import UPDATE, Chain, Rivals
from explorer.inference.sampling.proposal import make_proposal
from explorer.inference.sampling.stochastic_em import learn_from_chains
from explorer.inference.sampling.structure_chains import StructureChains
from explorer.numerics.stopwatch import aside
from explorer.numerics.threads import each
from explorer.options import counted

_BOLDNESS = (1.0, 1.0, 1.3, 1.6)  # by chain: how much denser than the guide it starts
_WARMUP, _RETUNING_WARMUP, _WALK_WARMUP = 50, 200, 500
_REFRESH, _LEARN = 100, 5  # sweeps between recomputing the caches, and between EM steps
_SWAPPED_FROM = 0.02  # the least probability at which an edge starts swaps
_ENTRIES_A_CALL = 2_000_000


class MCMC(Method):
    key = "mcmc"
    title = "MCMC"
    summary = "Four chains sample the exact posterior, given the learned settings."
    structured = True

    proposal = param.Selector(
        objects=["auto", "random-walk"],
        label="Proposal",
        doc="Auto proposes from belief propagation's answer where there is one; "
        "the random walk is the textbook sampler.",
    )
    step = param.Number(
        None,
        bounds=(1e-9, 1e6),
        softbounds=(0.001, 3),
        label="Step size",
        doc="The sd of a random-walk step in θ. Unless you fix it, warm-up tunes it for each pair.",
    )
    sweeps = param.Integer(
        8000,
        bounds=(1, 10_000_000),
        softbounds=(500, 50_000),
        label="Most sweeps",
        doc="Each chain's budget after warm-up; the run ends sooner when its diagnostics pass.",
        precedence=-1,
    )
    min_sweeps = param.Integer(
        500,
        bounds=(50, 10_000_000),
        softbounds=(100, 10_000),
        label="Least sweeps",
        doc="When the diagnostics are first checked; they are checked again at each doubling.",
        precedence=-1,
    )

    def guide(self, problem: Problem) -> Problem | None:
        return problem if problem.model.hazards_add else None

    def start(self, problem: Problem, seed: int, guide: BeliefFit | None, warm: Fit | None) -> Fit:
        if guide is None:
            return Sampler(problem, self, seed, _prior_marginals(problem.terms))
        return Sampler(guide.problem, self, seed, guide.marginals())


class Sampler:
    """Each chain has its own random stream, so neither threads nor pacing change a draw."""

    def __init__(self, problem: Problem, method: MCMC, seed: int, guide: BeliefMarginals) -> None:
        self._problem, self._method, self._guide = problem, method, guide
        data, terms = problem.data, problem.terms
        self._guided = problem.model.hazards_add
        self._walks = method.proposal == "random-walk" or not self._guided
        self._warmup = _WALK_WARMUP if self._walks else _WARMUP
        self.stride = int(np.clip(_ENTRIES_A_CALL // (data.cost[-1] + 1), 1, _REFRESH))
        self._sweep, self._next_check = 0, min(method.min_sweeps, method.sweeps)

        self._proposal = make_proposal(terms if self._guided else terms.without_events(), guide)
        self._rivals = _find_rivals(problem, guide.exists if self._guided else None)
        self._draws = Draws(guide.exists * guide.weight)
        self._rngs = [
            np.random.Generator(np.random.SFC64(stream))
            for stream in np.random.SeedSequence(seed).spawn(CHAINS)
        ]
        in_step = not (self._walks or problem.prior.has_spike)
        self._lockstep = Lockstep(terms, self._proposal, seed) if in_step else None
        self._chains = [] if in_step else [self._new_chain(chain) for chain in range(CHAINS)]
        self._structure = None
        if problem.structure is not None:
            self._structure = StructureChains(problem, guide, self._chains, self._rngs)
        self._retunes = self._structure is not None and self._structure.retunes
        self._warmup = max(self._warmup, _RETUNING_WARMUP * self._retunes)

    @property
    def problem(self) -> Problem:
        if self._structure and self._sweep:
            return self._structure.averaged(self._draws.sweeps)
        return self._problem

    def _new_chain(self, index: int) -> Chain:
        knots, events = self._proposal.knots, len(self._problem.data.count)
        step = np.full(len(knots), self._method.step or 0.0)
        if self._method.step is None:
            step += knots[:, -2] - knots[:, 1]  # about 2.3 sds, the best step for a Gaussian
        by_pair, by_event = np.zeros((4, len(knots))), np.zeros((2, events))
        chain = Chain(*by_pair, step, *by_event, np.zeros((events, 2)), np.zeros((3, 2), np.int64))  # type: ignore[call-arg]
        terms = self._problem.terms
        mcmc_kernels.begin(terms, self._proposal, chain, _BOLDNESS[index], self._rngs[index])
        return chain

    def advance(self, sweeps: int) -> Progress:
        while True:
            sweeps -= self._run(sweeps)
            progress = self._assess()
            if progress.done or not sweeps:
                return progress

    def marginals(self) -> Marginals:
        if not self._sweep:
            return self._guide
        return self._draws.marginals(self._guide, self._moves())

    def _run(self, sweeps: int) -> int:
        """Sweep every chain, up to the next point at which something else is due."""
        if self._sweep == self._warmup:
            self._draws = Draws(self._draws.sums[:, :, 1].sum(axis=0))
            for chain in self._chains:
                chain.moves[:] = 0
            if self._structure:
                self._structure.forget()
        warming = self._sweep < self._warmup
        learning = warming and (self._retunes or not self._guided)
        period = _LEARN if learning else _REFRESH
        due = self._warmup + (0 if warming else self._next_check)
        sweeps = min(sweeps, due - self._sweep, period - self._sweep % period)
        sweeps = min(sweeps, self._draws.make_room())
        tuning = 0.0
        if warming and self._method.step is None:
            tuning = 0.3 if self._sweep < 2 * _REFRESH else 0.05

        def run(index: int) -> None:
            if self._sweep % period == 0:
                mcmc_kernels.refresh(self._problem.terms, self._proposal, self._chains[index])
            self._sweep_chain(index, self._draws.sweeps, self._draws.sweeps + sweeps, tuning)

        if self._lockstep:
            self._lockstep.sweep(self._draws, sweeps)
        else:
            each(run, range(CHAINS))
        self._sweep += sweeps
        self._draws.sweeps += sweeps
        if learning and self._sweep % period == 0:
            self._learn()
        return sweeps

    def _sweep_chain(self, index: int, first: int, last: int, tuning: float) -> None:
        terms = self._problem.terms
        if self._structure:
            run = self._draws.record(index), first, last, self._walks, tuning
            self._structure.sweep(index, (terms, self._proposal, self._rivals), *run)
            return
        given = terms, self._proposal, self._rivals, logit(terms.chance)
        chain, record = self._chains[index], self._draws.record(index)
        rate = tuning if self._walks else None
        mcmc_kernels.sweeps(*given, chain, record, first, last, rate, self._rngs[index])

    def _learn(self) -> None:
        """Whole EM steps in the first part of warm-up, and then an average of them."""
        settling = max(self._sweep - 0.6 * self._warmup, 0) / _LEARN
        gain = 1 / (1 + settling / 4)
        if self._structure:
            self._structure.retune(gain)
            return
        self._problem = learn_from_chains(self._problem, self._chains, gain)
        if self._sweep == self._warmup:
            self._guide = _prior_marginals(self._problem.terms)

    def _moves(self) -> np.ndarray:
        return np.sum([part.moves for part in (self._lockstep, *self._chains) if part], axis=0)

    def _assess(self) -> Progress:
        draws, (tried, accepted) = self._draws, self._moves()[UPDATE]
        metrics = {
            "log posterior": float(draws.log_posterior[:, -1].mean()),
            "acceptance": float(accepted / tried) if tried else 1.0,
        }
        if self._sweep <= self._warmup:
            return Progress(self._sweep, f"warming up · {counted(self._sweep, 'sweep')}", metrics)
        effort = f"{CHAINS} chains × {counted(draws.sweeps, 'sweep')}"
        if draws.sweeps < self._next_check:
            return Progress(self._sweep, f"sampling · {effort}", metrics)
        with aside():
            exists = draws.sums[:, :, 0] / draws.sweeps
            objection = convergence.objection(
                draws.draws,
                exists.mean(axis=0)[draws.tracked],
                draws.log_posterior,
                np.ptp(exists, axis=0).max(initial=0.0),
            )
        if objection is None:
            return Progress(self._sweep, f"converged · {effort}", metrics, True, True)
        if draws.sweeps >= self._method.sweeps:
            status = f"not converged · budget ended at {effort}, {objection}"
            return Progress(self._sweep, status, metrics, done=True)
        self._next_check = min(2 * draws.sweeps, self._method.sweeps)
        return Progress(self._sweep, f"sampling · {effort}", metrics)


def _prior_marginals(terms: Terms) -> BeliefMarginals:
    return solve_unseen(terms.without_events()).marginals(copy=False)


def _find_rivals(problem: Problem, probability: np.ndarray | None) -> Rivals:
    """Without a spike the posterior has one mode, and needs no swaps."""
    data, none = problem.data, np.empty(0, np.int64)
    if not problem.prior.has_spike:
        return Rivals(none, none, none.astype(np.int32))
    swaps = np.diff(data.entry_start) > 0
    if probability is not None:
        swaps &= probability >= _SWAPPED_FROM
    start = np.concatenate([[0], np.cumsum(np.bincount(data.event, minlength=len(data.count)))])
    parent = data.entry_pair[np.argsort(data.event, kind="stable")]
    return Rivals(np.flatnonzero(swaps), start, parent)
