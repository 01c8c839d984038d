"""The user's own cascades, and optionally a true network to score against."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import panel as pn
import panel_material_ui as pmui

from explorer.app.session import Session
from explorer.app.style import stack
from explorer.data import Dataset, Upload, limits, read_cascades, read_network
from explorer.errors import InputError


def file_button(
    label: str, description: str, received: Callable[[Upload], None], **params: object
) -> pmui.FileInput:
    """A button that hands over the chosen file, and keeps no copy of it."""
    button = pmui.FileInput(
        label=label,
        description=f"{label}: {description}",
        max_file_size=limits.FILE_BYTES.most,
        size="small",
        sizing_mode="stretch_width",
        margin=0,
        **params,
    )

    def take(_event: object) -> None:
        if button.value is not None:
            received(Upload(button.filename, button.value))
            button.clear()

    button.param.watch(take, "value")
    return button


def upload_form(session: Session) -> pn.Column:
    def open_cascades(upload: Upload) -> None:
        session.loading.start(lambda _: Dataset(upload.name, read_cascades(upload)), session.load)

    def open_truth(upload: Upload) -> None:
        dataset = session.dataset
        session.loading.start(lambda _: with_truth(dataset, upload), session.load)

    return stack(
        file_button(
            "Open cascades", "a table with a row for each cascade, node and time.", open_cascades
        ),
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
