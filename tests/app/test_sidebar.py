import panel_material_ui as pmui
import pytest

from explorer.app.sidebar.data import data_section
from explorer.app.sidebar.options import OptionsPicker
from explorer.inference import METHODS


def test_a_method_brings_its_prior_only_when_it_must(session):
    select = OptionsPicker(session, "method", METHODS, "").select
    assert select.disabled_options == []
    for method, prior in (("vi", "gaussian"), ("map", "exponential"), ("bp", "sparse")):
        select.value = method
        assert (session.settings.method.key, session.settings.prior.key) == (method, prior)
        assert session.settings.prior.title in session.notice.message["text"]

    session.change({"prior": "exponential"})
    for method in ("vi", "bp"):
        select.value = method
        assert (session.settings.method.key, session.settings.prior.key) == (method, "exponential")


def test_a_refused_demo_is_not_left_selected_nor_its_error_shown_for_ever(session, drive, karate):
    (select,) = data_section(session).select(pmui.Select)
    session.load(karate, session.settings.changed({"model": "ic"}))
    drive(lambda: session.result and select.value == "karate")
    select.value = "florentine"
    drive(lambda: "whole steps" in session.notice.message.get("text", ""))
    drive(lambda: select.value == "karate")
    session.change({"model": "auto"})
    assert session.notice.message["text"] == ""


@pytest.mark.parametrize(("model", "comparable"), [("delayed", True), ("si", False)])
def test_true_weights_are_shown_only_in_their_own_units(session, drive, karate, model, comparable):
    session.load(karate, session.settings.changed({"model": model}))
    drive(lambda: session.frame)
    truth = session.scene().truth
    assert len(truth.source) == 156 and (truth.weight is not None) == comparable
