"""Pictures of how cascades spread, and of where to start the next."""

from __future__ import annotations

from typing import TYPE_CHECKING

import holoviews as hv

from explorer.plots.spread.outcomes import RaceChart, race_picture
from explorer.plots.theme import LIGHT, Theme

if TYPE_CHECKING:
    import pandas as pd


def plot_race(table: pd.DataFrame, measure: str = "error", *, theme: Theme = LIGHT) -> hv.Overlay:
    """Each policy's "error" or "uncertainty" by cascades, from the rows that `race` yields."""
    chart = RaceChart(measure, theme)
    chart.reach = table.cascades.max()
    chart.show(race_picture(table, measure))
    return chart.view(width=560, height=360)
