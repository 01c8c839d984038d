"""The state of one browser tab. Views read it, change it, and follow it with `draw`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import param

from explorer.app.fitting import Frame, Request
from explorer.app.frames import Drawing, FrameLoop
from explorer.app.jobs import Job
from explorer.app.placing import Placer
from explorer.app.player import Player
from explorer.app.scene import Scene
from explorer.app.text import Notice
from explorer.data import Cascades, Dataset
from explorer.errors import InputError
from explorer.inference import Posterior, Settings
from explorer.plots.arrangement import ORDERS, Arrangement
from explorer.plots.cutoff import Cutoff
from explorer.plots.theme import LIGHT

_EVERY_FRAME = ("frame", "posterior", "traces")


class Session(param.Parameterized):
    """Everything that one visitor sees. Nothing in it is shared with another.

    Change the data with `load`, the settings with `change` and the selection with `select`.
    `dataset`, `posterior` and `frame` always belong together, and are None until the first frame.
    """

    dataset = param.Parameter(doc="The data set on screen.")
    settings = param.Parameter(doc="The settings asked for; the posterior may lag a frame behind.")
    frame = param.Parameter(doc="The latest moment of the run: its posterior and its request.")
    posterior = param.Parameter(doc="The latest posterior, converged or not.")
    result = param.Parameter(doc="The posterior once a cold run has ended; None until then.")
    pinned = param.Parameter(doc="The result that Compare calls A.")
    status = param.Parameter(("loading…", "busy"), doc="The run's state in words, and its kind.")
    traces = param.Parameter(
        {}, doc="The app's figures: {(figure, 'sweep' or 'cascades'): {x: y}}."
    )

    node = param.Parameter(doc="The index of the selected node.")
    edge = param.Parameter(doc="The indices (source, target) of the selected pair.")
    inspected = param.Parameter(doc="The pair in the inspector: the last selected, or an example.")
    arrangement = param.Parameter(doc="The nodes' places in graphs and heatmaps.")
    order_by = param.Selector(objects=list(ORDERS))
    cutoff = param.Parameter(Cutoff(), doc="Which edges graphs draw.")
    theme = param.Parameter(LIGHT)
    tab = param.String("Explore", doc="The title of the tab in front; set it to switch.")
    presenting = param.Boolean(doc="Whether the page is set for a projector.")

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings=settings or Settings.from_options({}))
        self.notice = Notice(width=0, height=0, margin=0)
        self.frames = FrameLoop(self.scene, lambda text: self.tell(text, "error"))
        self.loading = Job(self, "Loading…", lane="data")
        self.player = Player(self)
        self.placer = Placer(self)
        self.frames.tickers += [self.player.tick, self.placer.tick]
        self.page: Any = None  # the panel-material-ui Page, once the shell has built it
        self.desk: Any = None  # the `keeping.desk.Desk`, which opens, saves and exports
        self.keys: dict[str, Any] = {}  # by tab, the `presenting.Keys` of its own animation
        self.building: str | None = None  # the tab whose views are being built

    def load(
        self,
        dataset: Dataset,
        settings: Settings | None = None,
        *,
        stream: bool = False,
        posterior: Posterior | None = None,
    ) -> None:
        """Fit another data set. If that fails, the user is told and the old one stays.

        With `stream` its cascades arrive one by one. With `posterior` nothing is fitted.
        """
        same_nodes = self.dataset is None or self.dataset.cascades.nodes == dataset.cascades.nodes
        if settings is None and self.settings.knowledge and not same_nodes:
            settings = self.settings.changed({"knowledge": None})
            self.tell("These data have other nodes, so your knowledge of edges was set aside.")
        elif self.frame is not None:  # before that, an error says why a link was not followed
            self._withdraw_error()
        self.settings = settings or self.settings
        request = Request(dataset, self.settings, len(dataset.cascades))
        if posterior is None:
            self.player.begin(request, stream and request.seen > 0)
        else:
            self.player.adopt(Frame(request, posterior))

    def change(self, options: Mapping[str, Any] | Settings) -> bool:
        """Change settings, such as `{"prior.density": 0.1}`, and refit.

        Returns whether they were accepted; if not, the user has been told why.
        """
        try:
            settings = options if isinstance(options, Settings) else self.settings.changed(options)
        except InputError as error:
            self.tell(str(error), "error")
            self.param.trigger("settings")  # so that controls return to what holds
            return False
        self._withdraw_error()
        before, self.settings = self.settings, settings
        request, player = self.player.request, self.player
        if request is not None and settings != before:
            request = request._replace(settings=settings)
            same_start = settings.seed == before.seed and settings.method.key == before.method.key
            (player.refit if same_start or player.streaming else player.begin)(request)
        return True

    def see(self, count: int) -> None:
        """Use only the first `count` cascades."""
        if (request := self.player.request) is not None:
            self.player.refit(request._replace(seen=min(count, len(request.dataset.cascades))))

    def select(self, what: int | tuple[int, int] | None) -> None:
        """Select a node, a pair, or nothing."""
        if isinstance(what, tuple):
            self.param.update(node=None, edge=what, inspected=what)
        else:
            self.param.update(node=what, edge=None, inspected=self._strongest_from(what))

    def tell(self, text: str, kind: str = "info") -> None:
        """Show a message as plain text; `kind` is "info", "success" or "error"."""
        serial = self.notice.message.get("serial", 0) + 1
        self.notice.message = {"text": text, "kind": kind, "serial": serial}

    def draw(
        self,
        paint: Callable[[Any], None],
        prepare: Callable[[Scene], Any] | None = None,
        on: Iterable[Any] = ("posterior",),
        every: float = 0.0,
        early: bool = False,
    ) -> Callable[..., None]:
        """Keep something on the page up to date, while its tab is in front and there are data.

        Parameters
        ----------
        paint
            Changes plots and widgets, in the frame loop. It gets what `prepare` returned.
        prepare
            Computes from a `Scene`, in a thread; it must change no plot or widget. It holds up
            the frame, so anything over about 50 ms belongs in a `Job`. By default, the scene.
        on
            What makes it stale: names of this session's parameters, or others' such as
            `slider.param.value`.
        every
            While a run plays, the least time in seconds between paints for a new posterior.
        early
            Whether to paint even before there are data; the scene then has no frame.

        Returns
        -------
        A function that marks it stale, and takes any arguments.
        """
        tab = self.building
        drawing = Drawing(
            prepare,
            paint,
            lambda: (early or self.frame is not None) and tab in (None, self.tab),
            every,
        )

        def redraw(*_: Any) -> None:
            drawing.stale, drawing.due = True, 0.0
            self.frames.wake()

        def follow_run(*_: Any) -> None:
            drawing.stale = True
            if self.result is not None or not self.player.playing:
                redraw()

        for trigger in on:
            parameter = self.param[trigger] if isinstance(trigger, str) else trigger
            paced = every > 0 and parameter.owner is self and parameter.name in _EVERY_FRAME
            parameter.owner.param.watch(follow_run if paced else redraw, parameter.name)
        self.frames.drawings.append(drawing)
        redraw()
        return redraw

    def scene(self) -> Scene:
        return Scene(**{field.name: getattr(self, field.name) for field in fields(Scene)})

    def show(self, frame: Frame) -> None:
        """Take in the player's next frame."""
        dataset = frame.request.dataset
        fresh: dict[str, Any] = {}
        if dataset is not self.dataset:
            ring = Arrangement.ring(len(dataset.cascades.nodes))
            fresh = {"dataset": dataset, "node": None, "edge": None, "arrangement": ring}
            fresh["inspected"] = _example(dataset.cascades)
        self.param.update(
            frame=frame,
            posterior=frame.posterior,
            result=frame.posterior if frame.cold and frame.done else None,
            traces=self._traces_with(frame),
            **fresh,
        )

    def close(self) -> None:
        """Stop this tab's work and free its run."""
        self.frames.close()
        self.player.fitter.run = self.player.request = None

    def _withdraw_error(self) -> None:
        """The user has moved on, so the last error may no longer be true."""
        if self.notice.message.get("kind") == "error":
            self.tell("")

    def _strongest_from(self, node: int | None) -> tuple[int, int] | None:
        """A node's heaviest outgoing edge; failing that, the pair that is inspected already."""
        if node is not None and self.posterior is not None:
            weights = self.posterior.layer("expected_weight", np.array([node]))[0]
            if weights.max() > 0:
                return node, int(weights.argmax())
        return self.inspected

    def _traces_with(self, frame: Frame) -> dict[tuple[str, str], dict[int, float]]:
        before, request = self.frame, frame.request
        same_fit = before is not None and before.request[:2] == request[:2]
        same_run = same_fit and before.request == request and before.cold == frame.cold
        restarted = frame.cold and frame.sweep == 0
        keep = {"cascades": same_fit and not restarted, "sweep": same_run and not restarted}
        traces = {key: points for key, points in self.traces.items() if keep[key[1]]}
        for name, value in frame.figures.items():
            places = {"sweep": frame.sweep}
            if frame.done or not frame.cold or request.seen == 0:
                places["cascades"] = request.seen
            for axis, x in places.items():
                traces[name, axis] = {**traces.get((name, axis), {}), x: value}
        return traces


def _example(cascades: Cascades) -> tuple[int, int] | None:
    """The pair that most often starts a cascade together, one after the other."""
    first = cascades.start[:-1][cascades.sizes > 1]
    first = first[cascades.time[first + 1] > cascades.time[first]]
    count = len(cascades.nodes)
    if not len(first):
        return (0, 1) if count > 1 else None
    keys = cascades.node[first].astype(np.int64) * count + cascades.node[first + 1]
    pairs, times = np.unique(keys, return_counts=True)
    return divmod(int(pairs[times.argmax()]), count)
