"""Cloth at rest is not stepped, and wakes when anything could move it."""
import json

import numpy as np
import pytest

import crossings
import meshes
from harness import grid
from fabric_experiments import G, steps

LYING = grid(6, fabric="cotton", width=0.3, height=0.3, translate=[0, -0.999, 0])
LATER = 0.8  # s, by which it sleeps


def work(app, scene, seconds):
    summary = json.loads(app.simulate(scene, steps(seconds), "--last", "--json").process.stdout)
    return summary["stages"]["integrate"]["vertex_substeps"]


def later(**key):
    return {"keyframes": [{"time": LATER}, {"time": LATER + 0.2, **key}]}


@pytest.mark.parametrize("cloth", [{}, {"self_collision": "off"}, {"fabric": "denim"}])
def test_cloth_at_rest_takes_no_more_substeps(app, cloth):
    scene = {"cloth": {**LYING, **cloth}, "plane": {},
             "sphere": {"origin": [5, 0, 0], "keyframes": [{"time": 9, "translate": [0, 9, 0]}]}}
    assert 0 < work(app, scene, LATER) == work(app, scene, 3)


def test_a_still_cloth_sleeps_while_another_falls(app):
    falling = {**LYING, "translate": [5, 30, 0]}
    both, alone = ({"cloth": cloths, "plane": {}} for cloths in ([LYING, falling], falling))
    assert (work(app, both, 1.5) - work(app, both, LATER)
            == work(app, alone, 1.5) - work(app, alone, LATER) > 0)


def test_a_slow_fall_is_not_rest(app):
    scene = {"cloth": LYING, "wind": {"air_density": 0}, "simulation": {"gravity": [0, -1e-3, 0]}}
    assert app.final(scene, steps(2))[:, 1] == pytest.approx(0.001 - 1e-3 * 2 ** 2 / 2, abs=1e-5)


@pytest.mark.parametrize("contact", ["surface", "off"])
@pytest.mark.parametrize("lifter", ["pin", "plane", "sphere", "box", "mesh", "cache"])
def test_what_moves_wakes_it(app, lifter, contact):
    """Each rises by 0.1 m, to 5 cm over the floor or more."""
    rise = later(translate=[0, 0.1, 0])
    points, cells = meshes.sheet(3, 3, 0.3, 0.3, -0.05)
    meshes.write_pc2(app.folder / "rise.pc2", [points] * 5 + [points + [0, 0.1, 0]])
    plate = {"file": meshes.save(app, (points, cells)), "scale": 1}
    scene = {"cloth": {**LYING, "self_collision": contact}, "box": [
        {"center": [0.15, -0.01, 0.15], "half_extents": [0.5, 0.01, 0.5]}]}
    if lifter == "pin":
        scene["cloth"]["pinned"] = [{"vertices": [0], **rise}]
    else:
        scene.setdefault(lifter.replace("cache", "mesh"), []).append({
            "plane": {"point": [0, -0.05, 0], **rise}, "mesh": {**plate, **rise},
            "sphere": {"origin": [0.15, -0.24, 0.15], **rise},
            "box": {"center": [0.15, -0.15, 0.15], "half_extents": 0.1, **rise},
            "cache": {**plate, "cache": "rise.pc2", "cache_fps": 5}}[lifter])
    assert work(app, scene, 0.6) == work(app, scene, 0.7)
    assert app.final(scene, steps(LATER + 0.3))[:, 1].max() > 0.05


def test_a_release_wakes_it(app):
    cloth = {**LYING, "pinned": [{"box": [[-9] * 3, [9] * 3], "release": LATER}]}
    end = app.final({"cloth": cloth, "wind": {"air_density": 0}}, steps(LATER + 0.5))
    assert end[:, 1] == pytest.approx(-G * 0.5 ** 2 / 2, rel=0.02)


def hammock_and_weight():
    hammock = {**LYING, "damping": 2, "pinned": [[0, 0], [5, 0], [0, 5], [5, 5]]}
    weight = grid(3, width=0.1, height=0.1, translate=[0.1, -0.7, 0.1], fabric={"density": 9},
                  pinned=[{"box": [[-9] * 3, [9] * 3], "release": 1.5}])
    return {"cloth": [hammock, weight]}


def test_cloth_that_lands_on_it_wakes_it(app):
    scene = hammock_and_weight()
    assert work(app, scene, 1.3) == work(app, scene, 1.4)
    run = app.simulate(scene, steps(2.2))
    heights = run.positions[:, 14, 1]
    assert heights.min() < heights[130] - 0.05 and not crossings.by_frame(run, app.folder).any()
    assert run.positions[:, 40, 1].min() > heights.min() - 0.01


@pytest.mark.parametrize("stop", [0.13, 1.4, 1.6, 1.72])
def test_a_resumed_run_sleeps_and_wakes_alike(app, stop):
    scene = hammock_and_weight()
    app.run(scene, "--steps", steps(stop) + 3, "--no-render", "--export", "npy", out="parts")
    parts, whole = (app.run(scene, "--seconds", 2, "--no-render", "--export", "npy", "--resume",
                            out=out) for out in ("parts", "whole"))
    assert np.array_equal(parts.positions, whole.positions)


@pytest.mark.unsanitized
@pytest.mark.parametrize("fabric, side", [("silk", 24), ("silk", 30), ("cotton", 30)])
def test_a_drape_on_a_sphere_comes_to_rest(app, fabric, side):
    run = app.run({"cloth": grid(side, fabric=fabric), "sphere": {}, "plane": {}},
                  "--until-rest", "--seconds", 20, "--last", "--no-render")
    assert run.column("time")[-1] < 20
