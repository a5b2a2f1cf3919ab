"""Shadows against the geometry that casts them."""
import numpy as np
import pytest

from harness import grid, stock
from reference_camera import Lens, dot, unit

WHITE = {"color": [1, 1, 1], "ambient": 0, "diffuse": 1, "specular": 0}
FILTER = 0.03  # m; how far the softest edge reaches on the floor, with room to spare
LIGHTS = [{"direction": [1, -2, 0.5]}, {"direction": [0, -1, 0]},
          {"position": [0.2, 1.6, 0.9], "intensity": 2}]


def stage(light, **objects):
    return {"cloth": grid(8, translate=[0, -0.6, 0], material=WHITE), "lights": [light],
            "plane": {"material": WHITE}, "render": {"width": 400, "height": 400, "srgb": False},
            "camera": {"position": [0.5, 0.3, -1.2], "target": [0.5, 0, 0.2], "fov": 60}, **objects}


class Study:
    """The share of light that reaches each pixel, and the floor's point behind it."""

    def __init__(self, app, scene, steps=0):
        shaded, plain = (app.run(scene, "--steps", steps, "--last", "--set", f"render.shadows={on}")
                         for on in ("true", "false"))
        self.lens = Lens(shaded.manifest["scene"])
        self.lit = plain.picture()[..., 1]
        self.loss = self.lit - shaded.picture()[..., 1]
        self.share = 1 - self.loss / np.maximum(self.lit, 1)
        self.floor = self.lens.on_level(0)
        self.near = ((self.lens.rays[..., 1] < 0) & (self.lit > 20)
                     & (np.linalg.norm(self.floor - self.lens.eye, axis=2) < 2.8))
        light = scene["lights"][0]
        self.toward = (unit(light["position"] - self.floor) if "position" in light
                       else -unit(light["direction"]) + 0 * self.floor)

    def assert_edge(self, outside_by, where, reach=FILTER):
        """`outside_by` is the distance from the true shadow's edge, negative within it."""
        dark, bright = where & (outside_by < -reach), where & (outside_by > reach)
        assert dark.sum() > 200 and bright.sum() > 200
        assert (self.share[dark] == 0).all() and (self.share[bright] == 1).all()


@pytest.mark.parametrize("light", LIGHTS)
def test_a_sheets_shadow_is_where_its_light_puts_it(app, light):
    study = Study(app, stage(light))
    through = study.floor + study.toward * 0.4 / study.toward[..., 1:2]
    outside_by = abs(through[..., ::2] - 0.5).max(axis=2) - 0.5
    study.assert_edge(outside_by, study.near)
    half_lit = study.near & (abs(study.share - 0.5) < 0.2)
    assert half_lit.sum() > 100 and abs(outside_by[half_lit]).mean() < 0.004  # under a texel


@pytest.mark.parametrize("light", LIGHTS + [{"position": [0.1, 0.45, 0.3], "intensity": 0.3}])
def test_a_balls_shadow(app, light):
    """The last light is between the ball and the cloth, so it needs several faces of its cube."""
    scene = stage(light, sphere={"material": WHITE})
    aside = [2, 1, 3] if light in LIGHTS else [0, 0.7, 0]
    scene["cloth"] = grid(2, thickness=0, translate=aside)
    study = Study(app, scene)
    offset = [0.5, 0.2, 0.5] - study.floor
    miss = np.linalg.norm(offset - dot(offset, study.toward) * study.toward, axis=2)
    past_the_ball = study.lens.on_sphere([0.5, 0.2, 0.5], 0.2)[1] > 1.03
    study.assert_edge(miss - 0.2, study.near & past_the_ball)


def test_no_gap_where_cloth_stands_on_the_floor(app):
    scene = stage({"direction": [0, -1, -1]})
    scene["cloth"] = grid(2, orientation=1, material=WHITE)
    scene["camera"] = {"position": [0.5, 0.2, -0.2], "target": [0.5, 0, 0]}
    study = Study(app, scene)
    foot = (study.floor[..., 2] < -0.002) & (study.floor[..., 2] > -0.02)
    assert foot.sum() > 1000 and study.share[foot].max() < 0.5
    assert study.share[foot & (study.floor[..., 2] < -0.011)].max() < 0.1


@pytest.mark.parametrize("light", LIGHTS + [{"direction": [1, -0.2, 0.3]}])
def test_no_acne_on_what_cannot_shadow_itself(app, light):
    above = {"position": [1.5, 1.6, 1.8], "target": [0.5, 0.3, 0.5]}
    ball = stage(light, sphere={"material": WHITE}, camera=above, plane=[])
    ball["cloth"]["translate"] = [0, -3, -2]
    for scene in ball, stage(light, camera=above, plane=[]):
        study = Study(app, scene)
        assert study.lit.max() > 30 and study.loss.max() <= 2


def test_folds_shadow_the_cloth_itself(app):
    scene = {**stock("pinned4", material=WHITE), "lights": [{"direction": [1, -0.15, 0]}],
             "render": {"width": 300, "height": 200, "srgb": False}}
    study = Study(app, scene, 4000)
    assert ((study.share == 0) & (study.lit > 40)).sum() > 100


@pytest.mark.parametrize("light", LIGHTS)
def test_a_still_shadow_does_not_shimmer_while_cloth_moves(app, light):
    scene = stage(light, sphere={"origin": [0.5, 0.1, 0.2], "radius": 0.1})
    scene["cloth"] = grid(10, translate=[0.9, 0, 1.2], width=0.8, pinned=[[0, 0]])
    scene["camera"] = {"position": [0.5, 0.9, 0.2], "target": [0.5, 0, 0.2], "up": [0, 0, 1]}
    run = app.run(scene, "--steps", 900, "--fps", 15)
    assert len(set(row["geometry_hash"] for row in run.rows)) == 6
    assert all(abs(run.picture(i) - run.picture(0)).max() <= 4 for i in range(6))


def test_a_light_can_cast_none(app):
    assert not Study(app, stage({"direction": [0, -1, 0], "shadows": False})).loss.any()
