"""The widgets that a lesson's file can name. A new one is one file and one line here."""

from explorer.app.lessons.widget import Widget
from explorer.app.lessons.widgets.cascade import OneCascade
from explorer.app.lessons.widgets.communities import Communities
from explorer.app.lessons.widgets.experiment import NextExperiment
from explorer.app.lessons.widgets.gaussian_mean import GaussianMean
from explorer.app.lessons.widgets.graphical_model import GraphicalModel
from explorer.app.lessons.widgets.network import HiddenNetwork
from explorer.app.lessons.widgets.one_edge import OneEdge
from explorer.app.lessons.widgets.two_suspects import TwoSuspects
from explorer.app.lessons.widgets.wrong_prior import WrongPrior

WIDGETS: dict[str, type[Widget]] = {
    widget.key: widget
    for widget in (
        GaussianMean,
        OneEdge,
        OneCascade,
        GraphicalModel,
        HiddenNetwork,
        TwoSuspects,
        Communities,
        WrongPrior,
        NextExperiment,
    )
}
