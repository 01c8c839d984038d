"""The Diagnostics screen: the verdict, its evidence and, where it is known, the truth."""

from typing import Any

import panel as pn

from explorer.app.diagnostics.evidence import CheckCard, EdgesCard, MovesCard
from explorer.app.diagnostics.findings import Findings
from explorer.app.diagnostics.traces import EdgeCard, RunCard
from explorer.app.diagnostics.truth import TruthCards, has_truth
from explorer.app.diagnostics.verdict import VerdictCard
from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.style import grid, stack
from explorer.app.text import Text

_WITHOUT_TRUTH = (
    "With a true network, from a simulation or a file, this tab also scores the ranking of the "
    "edges, their probabilities and their intervals."
)
_SHRINKS: dict[str, Any] = {"sizing_mode": "stretch_both", "styles": {"min-height": "0"}}


def diagnostics(session: Session) -> pn.Column:
    findings = Findings(session)
    traces = grid(RunCard(session).view, EdgeCard(session, findings).view, areas=["a b"])
    truth = stack(TruthCards(session).view, **_SHRINKS)  # a grid's own style would defeat `visible`
    hint = Text(_WITHOUT_TRUTH, "note", visible=False)
    main = stack(VerdictCard(session, findings).view, traces, truth, hint, **_SHRINKS)
    cards = MovesCard(session), CheckCard(session, findings), EdgesCard(session, findings)
    side = stack(*(card.view for card in cards), **_SHRINKS)

    def arrange(scene: Scene) -> None:
        truth.visible, hint.visible = has_truth(scene), not has_truth(scene)
        traces.styles = traces.styles | {
            "grid-template-areas": '"a b" "a b"' if truth.visible else '"a a" "b b"',
            "grid-template-rows": "repeat(2, minmax(0, 1fr))",
        }

    session.draw(arrange, on=["dataset"])
    screen = grid(main, side, areas=["a b"], columns="minmax(0, 2.65fr) minmax(0, 1fr)")
    screen.styles = screen.styles | {"min-height": "560px", "grid-template-rows": "minmax(0, 1fr)"}
    return screen
