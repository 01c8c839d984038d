import numpy as np

from explorer.plots.labels import label_sides


def test_only_names_that_would_collide_change_sides():
    places = np.array([[0.0, 0], [30, 0], [300, 0]])
    sides = label_sides(places, np.full(3, 14.0), ["Michigan", "Pennsylvania", "Ohio"])
    assert sides[0] == -sides[1] and sides[2] == 1
