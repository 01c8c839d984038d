import pytest

from explorer.app.explore.screen import find_node
from explorer.app.widgets import Form, NumberSlider
from explorer.inference import METHODS
from explorer.models import MODELS
from explorer.priors import PRIORS

EVERY = [entry for table in (MODELS, PRIORS, METHODS) for entry in table.values()]


@pytest.mark.parametrize("kind", EVERY, ids=lambda kind: kind.key)
def test_every_slider_has_help_and_sends_only_values_that_are_accepted(kind):
    edits = []
    form = Form(kind.declared(), lambda name, value: edits.append({name: value}))
    form.show(kind())
    assert edits == []
    for control in form.controls.values():
        assert control.widget.label and control.widget.description
        if isinstance(control, NumberSlider):
            control.widget.value = 0
            control.widget.value = control.widget.end
    for edit in edits:
        assert kind.of(edit).chosen() in (edit, {})


def test_a_learned_value_is_displayed_without_being_fixed():
    edits = []
    sparse = PRIORS["sparse"]
    form = Form(sparse.declared(), lambda *edit: edits.append(edit))
    form.show(sparse(), {"density": 0.03}, learned={"density"})
    slider = form.controls["density"].widget
    assert slider.label == "Density: 0.03, learned" and edits == []
    low, high = sparse.param.density.softbounds
    assert low * (high / low) ** (slider.value / slider.end) == pytest.approx(0.03, rel=0.05)
    slider.value = 0
    assert edits == [("density", low)]


def test_search_prefers_the_exact_name_and_then_the_shortest_match():
    names = ("West Virginia", "Virginia", "007", "7")
    assert [find_node(names, text) for text in ("virg", "7", "007", "Ohio")] == [1, 3, 2, None]
