"""Fabric against theory and measured drape. docs/validation.md shows the same runs."""
import pytest

import fabric_experiments as lab

pytestmark = pytest.mark.unsanitized


@pytest.mark.parametrize("irregular, tolerance", [(False, 0.05), (True, 0.1)])
@pytest.mark.parametrize("gamma", lab.ELASTICA)
def test_cantilever(app, gamma, irregular, tolerance):
    line = lab.cantilever(app, gamma, irregular)
    assert lab.drop_over_reach(line) == pytest.approx(lab.ELASTICA[gamma], rel=tolerance)


@pytest.mark.parametrize("rows, fabric, steps_per_frame", [
    (11, "cotton", 30), (31, "cotton", 30), (101, "cotton", 30), (31, "wool", 1), (31, "silk", 500),
    (31, {"density": 2, "stretch": 5000}, 30)])
def test_hanging_strip(app, rows, fabric, steps_per_frame):
    words = ["--set", f"simulation.steps_per_frame={steps_per_frame}"]
    assert lab.hanging_strip(app, rows, fabric, words) == pytest.approx(1, rel=0.05)


@pytest.mark.parametrize("collider", ["plane", "box", "mesh"])
def test_slope(app, collider):
    assert 2 * lab.slope(app, 30, 1, collider)[-1] == pytest.approx(0.657, rel=0.05)
    assert lab.slope(app, 20, 10, collider).max() < 1e-4
    assert lab.slope(app, 26.3, 1, collider).max() < 1e-4
    assert lab.slope(app, 26.9, 1, collider).max() > 1e-2


@pytest.mark.parametrize("ratio", lab.CATENARY)
def test_catenary(app, ratio):
    assert lab.catenary(app, ratio) == pytest.approx(lab.CATENARY[ratio], rel=0.02)


@pytest.mark.parametrize("fabric", lab.DRAPE_RANGES)
def test_drape(app, fabric):
    low, high = lab.DRAPE_RANGES[fabric]
    assert low < lab.drape(app, fabric)[0] < high


@pytest.mark.parametrize("fabric", lab.DRAPE_RANGES)
def test_dimples(app, fabric):
    assert abs(lab.dimples(app, fabric)) < 0.1
