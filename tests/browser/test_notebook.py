from tests.browser.driver import App, running_server

CELL = """
import sys, threading, explorer
sys.modules["ipykernel"] = sys
cell = explorer.explore(explorer.fit("demo:florentine"))
assert f'<iframe src="{cell.url}"' in cell._repr_html_()
print(cell.url, "is served, and the kernel is free", flush=True)
threading.Event().wait()
"""


def test_a_result_is_served_beside_a_notebook(browser):
    with running_server(CELL) as server:
        app = App(browser, server.url).open().converged()
        assert len(app.mark("nodes")["x"]) == 15
        app.close()
        assert app.problems == []
        assert "Traceback" not in server.log()
