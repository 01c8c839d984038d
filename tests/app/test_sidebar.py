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
