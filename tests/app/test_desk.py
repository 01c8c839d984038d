import pytest

from explorer.app.keeping.desk import Desk
from explorer.data import Upload
from explorer.study import open_study


@pytest.fixture
def desk(session, drive, karate):
    desk = Desk(session, karate)
    drive(lambda: session.result)
    return desk


def test_a_study_holds_a_change_that_is_not_fitted_yet(desk, session, drive):
    files = []
    desk.browser.download = lambda *file: files.append(Upload(*file))
    session.change({"prior.density": 0.3})
    desk.save()
    drive(lambda: files)
    study = open_study(files[0])
    assert study.settings.prior.density == 0.3 and study.posterior is None


def test_a_link_whose_model_cannot_take_its_data_opens_the_usual_screen(desk, session, drive):
    desk._begin({"demo": "florentine", "model": "ic"})
    drive(lambda: session.notice.message)
    assert session.notice.message["text"].startswith("This link cannot be followed. The ic model")
