"""The user's own cascades, and optionally a true network to score against."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import panel as pn
import panel_material_ui as pmui

from explorer.app.keeping.chooser import FileButton
from explorer.app.session import Session
from explorer.app.style import stack
from explorer.app.text import Text
from explorer.data import Dataset, Upload, read_network
from explorer.errors import InputError


def file_button(
    label: str, description: str, received: Callable[[Upload], None], **params: Any
) -> FileButton:
    """A `FileButton` across the whole width."""
    params = {"sizing_mode": "stretch_width", **params}
    return FileButton(received, label=label, description=f"{label}: {description}", **params)


def upload_form(session: Session) -> pn.Column:
    def open_truth(upload: Upload) -> None:
        dataset = session.dataset
        session.loading.start(lambda _: with_truth(dataset, upload), added)

    def added(dataset: Dataset) -> None:
        session.load(dataset)
        session.tell("The true network is added. Diagnostics scores the result by it.", "success")

    review = pmui.Button(
        label="Review the import",
        icon="tune",
        description="Review the import: change the columns, or choose other cascades.",
        variant="outlined",
        size="small",
        sizing_mode="stretch_width",
        margin=0,
        visible=False,
    )
    review.on_click(lambda _: session.desk.importer.review())
    session.draw(lambda _: setattr(review, "visible", session.desk.imported), on=["dataset"])
    return stack(
        file_button(
            "Open cascades",
            "a table of which node each cascade reached when. You can drop a file here too.",
            session.desk.open,
        ),
        Text("CSV, Excel, Parquet, R data, NetInf and others; long or wide.", "note"),
        review,
        file_button(
            "Add the true network",
            "an edge list. It only scores the result; inference never sees it.",
            open_truth,
            variant="outlined",
        ),
        gap=7,
    )


def with_truth(dataset: Dataset | None, upload: Upload) -> Dataset:
    if dataset is None:
        raise InputError("Open the cascades first, and then their true network.")
    truth = read_network(upload).on(dataset.cascades.nodes)
    if not len(truth.source):
        raise InputError(f"No edge of {upload.name} joins two nodes of {dataset.title}.")
    return replace(dataset, truth=truth)
