"""The Diagnostics tab, with a sampler that fails and an approximate run."""

import re

import pytest
from playwright.sync_api import expect

from explorer.analysis.mcmc_check import check_against_mcmc
from explorer.analysis.scores import average_precision
from explorer.data import load_demo
from explorer.inference import Run

TIMID = "method=mcmc&method.proposal=random-walk&method.step=0.001&method.sweeps=200"


def test_the_verdict_the_check_and_the_traces(visit):
    demo = load_demo("karate")
    posterior = Run(demo.cascades).finish()
    differences = check_against_mcmc(posterior).differences()
    app = visit(f"?demo=karate&tab=Diagnostics&{TIMID}")
    app.slider("Speed").press("End")
    page, rows = app.page, app.page.locator(".listing button")
    verdict = page.locator(".title.status")
    expect(verdict).to_have_text("MCMC: not converged", timeout=120_000)
    expect(verdict).to_have_class(re.compile("bad"))
    expect(page.get_by_text("the step size is too small")).to_be_visible()
    expect(rows.first).to_have_class("warn")
    expect(page.get_by_text("swaps", exact=True)).to_be_visible()
    rows.first.click()
    rhat = rows.first.locator("span").nth(1).inner_text()
    expect(page.get_by_text(f"R-hat {rhat[:3]}").last).to_contain_text("ESS")
    assert len({tuple(app.mark(f"draws{chain}", 1)["y"]) for chain in range(4)}) == 4

    app.choose("Method", "Belief propagation")
    expect(verdict).to_have_text("Belief propagation: converged")
    app.choose("Figure to trace", "Log evidence")
    app.until(lambda: app.mark("line")["y"][-1:] == pytest.approx([posterior.log_evidence]))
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
