"""The Diagnostics tab, from an approximate run to a sampler that fails."""

import re

import pytest
from playwright.sync_api import expect

from explorer.analysis.mcmc_check import check_against_mcmc
from explorer.analysis.scores import average_precision
from explorer.data import load_demo
from explorer.inference import Run


def test_the_verdict_the_check_and_the_traces(visit):
    demo = load_demo("karate")
    posterior = Run(demo.cascades).finish()
    differences = check_against_mcmc(posterior).differences()
    app = visit("?demo=karate&tab=Diagnostics").finish()
    page, rows = app.page, app.page.locator(".listing button")
    verdict = page.locator(".title.status")
    expect(verdict).to_have_text("Belief propagation: converged")
    score = average_precision(posterior, demo.truth)
    expect(page.get_by_text(f"Average precision {score:.3f}")).to_be_visible()
    assert len(app.mark("shares", 1)["x"]) == 10

    # The check lists what the API lists, and a click overlays that edge.
    app.button("Check against MCMC").click()
    expect(page.get_by_role("heading", name="Edges that differ")).to_be_visible()
    expect(rows).to_have_count(len(differences))
    assert app.mark("differing")["x"] == pytest.approx(differences.probability_mcmc.tolist())
    rows.last.click()
    last = differences.iloc[-1]
    expect(page.get_by_text(f"Weight of {last.source} → {last.target}")).to_be_visible()
    expect(page.get_by_text(f"{last.probability_mcmc:.3f} by MCMC")).to_be_visible()
    assert len(app.mark("exact")["x"]) > 10
    box = page.locator(".listing").last.bounding_box()
    assert box["height"] > 100 and box["y"] + box["height"] < 768

    # Starting again withdraws both the verdict and the check.
    app.button("Reset").click()
    expect(verdict).to_have_text("Belief propagation: paused, not converged")
    expect(app.button("Check against MCMC")).to_be_disabled()

    app.choose("Method", "MCMC")
    expect(verdict).to_have_text("MCMC: converged", timeout=120_000)
    expect(page.get_by_role("heading", name="Worst-mixing edges")).to_be_visible()
    expect(page.get_by_text("swaps", exact=True)).to_be_visible()
    rows.first.click()
    expect(page.get_by_text(re.compile(r"R-hat 1\.0\d\d · ESS"))).to_be_visible()
    assert len({tuple(app.mark(f"draws{chain}", 1)["y"]) for chain in range(4)}) == 4

    app.choose("Proposal", "random-walk")
    app.slider("Step size").press("Home")
    expect(verdict).to_have_text("MCMC: not converged", timeout=120_000)
    expect(verdict).to_have_class(re.compile("bad"))
    expect(page.get_by_text("the step size is too small")).to_be_visible()
    expect(rows.first).to_have_class("warn")
