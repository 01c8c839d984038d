"""What a browser shows for the few seconds in which the app is built."""

from jinja2 import Template
from panel_material_ui.base import BASE_TEMPLATE
from tornado.web import RequestHandler

from explorer.files import ASSETS, app_asset

ROUTE = "starting"
_LOGO = (ASSETS / "logo.svg").read_text("utf-8")
_SIGN = app_asset("starting.html").replace("{logo}", _LOGO)

# The sign takes the place of the library's grey veil and spinner, until beat.js removes it.
PAGE_TEMPLATE: Template = BASE_TEMPLATE.environment.from_string(
    "{% extends library %}{% block loader %}{{ super() }}{{ sign }}"
    "<style>#loader { background: none } #loader .spinner { display: none }"
    "#loader.error ~ #starting { display: none }</style>{% endblock %}",
    globals={"library": BASE_TEMPLATE, "sign": _SIGN},
)


class StartingPage(RequestHandler):
    """Answers at once and moves on to the app; a browser keeps showing it while it waits."""

    def get(self) -> None:
        self.write(
            '<!DOCTYPE html><html lang="en"><title>Cascade Explorer</title>'
            f'<link rel="icon" href="data:,">{_SIGN}'
            '<meta http-equiv="refresh" content="0; url=/">'
        )
