import pytest

from explorer.app.importing.draft import Draft, read
from explorer.app.importing.screen import Importer
from explorer.app.sidebar.upload import with_truth
from explorer.data import Upload
from explorer.errors import InputError
from explorer.inference import Settings
from explorer.priors.knowledge import Knowledge

SETTINGS = Settings.from_options()
FILE = Upload("a.csv", b"cascade,node,time\nx,ann,0\nx,bo,1\nx,cy,2\ny,bo,0\ny,ann,1\n")


def test_giving_a_column_another_role_swaps_the_two():
    first = read(Draft(FILE), SETTINGS)
    swapped = read(first.draft.changed("node_column", "cascade", first.reading.roles), SETTINGS)
    assert swapped.reading.cascades.nodes == first.reading.cascades.names == ("x", "y")
    assert swapped.reading.cascades.names == ("ann", "bo", "cy")


def test_an_unreadable_file_still_has_a_preview():
    outcome = read(Draft(Upload("a.csv", FILE.content + b"y,cy,soon\n")), SETTINGS)
    assert outcome.reading is None and "line 7" in str(outcome.error)
    assert list(outcome.preview.iloc[-1]) == ["y", "cy", "soon"]


def test_a_side_table_cannot_be_a_path_on_the_server(tmp_path):
    with pytest.raises(InputError, match="uploaded"):
        Draft(FILE).changed("node_table", str(tmp_path / "nodes.csv"))


def test_a_reviewed_import_keeps_the_true_network_and_the_marks(session, drive):
    importer = Importer(session)
    importer.begin(FILE)
    drive(lambda: not importer._fit.disabled)
    importer._accept()
    drive(lambda: session.result)
    session.load(with_truth(session.dataset, Upload("t.csv", b"source,target\nann,bo\nbo,cy\n")))
    session.change({"knowledge": Knowledge.of(known=[("ann", "bo")])})
    drive(lambda: session.dataset.truth)
    before, settings = session.dataset, session.settings
    importer.review()
    importer._accept()
    drive(lambda: session.dataset is not before)
    assert len(session.dataset.truth.source) == 2
    assert session.settings == settings and settings.knowledge
