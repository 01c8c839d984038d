"""Section 2: the prior, with its density as it stands."""

import panel as pn

from explorer.app.scene import Scene
from explorer.app.session import Session
from explorer.app.sidebar.options import OptionsPicker
from explorer.app.style import plot, stack
from explorer.plots.chart import Picture
from explorer.plots.curves import PriorChart
from explorer.plots.results import prior_picture
from explorer.priors import PRIORS


def prior_section(session: Session) -> pn.Column:
    picker = OptionsPicker(
        session, "prior", PRIORS, "What you believe of edges before seeing data."
    )
    chart = PriorChart(session.theme)
    chart.x_label = ""

    def paint(prepared: tuple[Scene, Picture]) -> None:
        chart.set_theme(prepared[0].theme)
        chart.show(prepared[1])

    session.draw(
        paint, lambda scene: (scene, prior_picture(scene.posterior)), ["posterior", "theme"], 0.4
    )
    return stack(
        picker.select, picker.summary, plot(chart, height=76), picker.common, picker.rare, gap=4
    )
