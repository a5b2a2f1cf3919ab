import numpy as np
import pytest

from harness import grid, stock
from reference_camera import Lens

STILL = {"cloth": grid(2, material={"back_color": [1, 0, 0]}), "sphere": {"origin": [0, 0.6, 0]},
         "simulation": {"gravity": [0, 0, 0], "fps": 4}, "lights": [{"direction": [0, -1, -1]}],
         "render": {"width": 120, "height": 90}}


def assert_seen_from(app, picture, **camera):
    fixed = app.run({**STILL, "camera": camera}, "--steps", 0).picture()
    assert np.ptp(fixed) > 100 and abs(picture - fixed).max() <= 1


def test_an_orbit_turns_anticlockwise_about_the_target(app):
    camera = {"position": [1, 2, 4], "target": [1, 1, 0], "orbit": 360}
    run = app.run({**STILL, "camera": camera}, "--seconds", 1)
    assert_seen_from(app, run.picture(1), position=[5, 2, 0], target=[1, 1, 0])
    assert run.rows[0]["pixel_hash"] == run.rows[4]["pixel_hash"]


def test_keyframes(app):
    keys = [{"time": 0.25, "position": [0, 2, 4]},
            {"time": 0.75, "position": [2, 3, 4], "fov": 50}]
    run = app.run({**STILL, "camera": {"target": [0, 1, 0], "keyframes": keys}}, "--seconds", 1)
    for frame, position, fov in (0, [0, 2, 4], 30), (2, [1, 2.5, 4], 40), (4, [2, 3, 4], 50):
        assert_seen_from(app, run.picture(frame), position=position, target=[0, 1, 0], fov=fov)


def test_the_camera_holds_still_between_equal_keyframes_and_eases_out(app):
    keys = [{"time": 0, "position": [0, 2, 4]}, {"time": 0.5}, {"time": 1, "position": [2, 2, 4]}]
    run = app.run({**STILL, "camera": {"target": [0, 1, 0], "keyframes": keys}}, "--seconds", 1)
    assert len({row["pixel_hash"] for row in run.rows[:3]}) == 1
    # A cubic from speed 0 to the mean speed is 3/8 of the way at half time.
    assert_seen_from(app, run.picture(3), position=[0.75, 2, 4], target=[0, 1, 0])


def test_keyframes_must_be_in_order(app):
    scene = {**STILL, "camera": {"keyframes": [{"time": 1}, {"time": 1}]}}
    assert "camera.keyframes.1.time" in app.refusal(scene)


@pytest.mark.parametrize("degrees", range(0, 360, 45))
@pytest.mark.unsanitized
def test_the_default_camera_holds_the_motion_all_around_its_orbit(app, degrees):
    run = app.simulate({**stock("pinned2"), "camera": {"orbit": 10}}, 3000, "--size", "500x500")
    scene = run.manifest["scene"]
    x, y, z = np.subtract(scene["camera"]["position"], scene["camera"]["target"])
    turned = (z + 1j * x) * np.exp(1j * np.radians(degrees))
    scene["camera"]["position"] = np.add(scene["camera"]["target"], [turned.imag, y, turned.real])
    seen = Lens(scene).project(run.positions)
    assert 0 < seen.min() and seen.max() < 500


@pytest.mark.unsanitized
def test_one_warning_when_cloth_leaves_the_default_view(app):
    falling = {"cloth": grid(5), "render": {"width": 32, "height": 32}}
    assert app.run(falling).process.stderr.count("left the default camera's view") == 1
    assert app.run(falling, "--strict", code=2).manifest["status"] == "failed"
    for words in ["--set", "plane={}"], ["--set", "camera.position=[3,3,3]"], ["--no-render"]:
        assert "warning:" not in app.run(falling, *words).process.stderr
