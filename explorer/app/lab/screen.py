"""The Prior lab: three questions, under a verdict that is always in sight."""

from __future__ import annotations

from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from explorer.analysis.checks import check_prior
from explorer.analysis.presets import LEARNED, WRONG_PRIORS
from explorer.analysis.refits import workable
from explorer.app.compare.pinning import pin_button
from explorer.app.lab.assuming import assuming
from explorer.app.lab.controls import filling, switch
from explorer.app.lab.deciding import deciding
from explorer.app.lab.expecting import expecting
from explorer.app.lab.following import Activity, Follower, of_result
from explorer.app.lab.remarks import Remarks, line
from explorer.app.session import Session
from explorer.app.style import row, stack
from explorer.app.text import counted

QUESTIONS = {
    "What am I assuming?": assuming,
    "Does it expect data like mine?": expecting,
    "Where does it decide the answer?": deciding,
}
_RESET = "Back to the learned prior"


class Lab(param.Parameterized):
    """What the questions' views share. Each is built when it is first asked."""

    question = param.Selector(objects=list(QUESTIONS))

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.activity, self._tab = session, Activity(), session.building
        self.check = self.activity.add(
            Follower(
                session,
                lambda result, report: check_prior(result, result.settings.seed, report),
                lambda: of_result(session),
                lane="check",
            )
        )
        self._built: dict[str, pn.Column] = {}
        self._pages = filling()
        self._verdict = Remarks(
            self._explain, columns="1fr auto", sizing_mode="stretch_width", height=32
        )
        self._menu = switch("Question", {title: title for title in QUESTIONS})
        self._menu.param.watch(lambda event: setattr(self, "question", event.new), "value")
        self.param.watch(self._bring_forward, "question")
        session.draw(
            self._judge, on=[self.check.param.state, self.check.param.outcome, self.param.question]
        )
        self._bring_forward()
        self.view = stack(
            row(self._menu, pn.HSpacer(), self._presets(), pin_button(session), gap=6, height=34),
            row(self._verdict, self.activity.view, height=38),
            self._pages,
            gap=4,
            sizing_mode="stretch_both",
            styles={"min-height": "560px"},
        )

    def shows(self, view: object) -> bool:
        """Whether the view that this function builds is in front."""
        return QUESTIONS[self.question] is view

    def _bring_forward(self, *_: object) -> None:
        session = self.session
        if self.question not in self._built:
            before, session.building = session.building, self._tab
            try:
                page = QUESTIONS[self.question](self)
            finally:
                session.building = before
            self._built[self.question] = filling(page)
        with pn.io.hold():
            for question, page in self._built.items():
                page.visible = question == self.question
            self._pages.objects = list(self._built.values())
            self._menu.value = self.question

    def _presets(self) -> pmui.MenuButton:
        options = {f"{p.title}: {p.summary}": p.options for p in WRONG_PRIORS.values()}
        options[_RESET] = LEARNED
        menu = pmui.MenuButton(
            label="Try a wrong prior",
            items=[{"label": label} for label in options],
            variant="outlined",
            size="small",
            margin=0,
        )
        menu.on_click(lambda item: self.adopt(options[item["label"]]))
        return menu

    def adopt(self, options: dict[str, Any]) -> bool:
        """Change the prior; and the method too, if only another can work with the new prior."""
        session = self.session
        return session.change(workable(session.settings, options, session.dataset.cascades))

    def _explain(self, _row: int) -> None:
        self.question = list(QUESTIONS)[1]

    def _judge(self, _scene: object) -> None:
        check, kind, action = self.check.outcome, "quiet", None
        text = "Checking the prior…" if self.check.state == "working" else self.check.remark
        if self.check.state == "done":
            text, kind = "✓ No conflict between this prior and the data.", "passed"
            if check.warnings:
                first = check.warnings[0]
                sentence = first.text.partition(". ")[0].removesuffix(".")
                place = first.setting if "." in first.setting else f"the {first.setting}"
                text, kind = f"⚠ {sentence}. Look at {place}.", "warning"
                action = counted(len(check.warnings), "warning")
            elif check.prior is None:
                text, kind = check.notes[0], "quiet"
            elif check.findings:
                action = counted(len(check.findings), "hint")
        action = None if self.shows(expecting) else action
        self._verdict.rows = [line(text, kind=f"{kind} single", action=action)]


def prior_lab(session: Session) -> pn.Column:
    return Lab(session).view
