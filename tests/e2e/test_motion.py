"""Colliders of every shape, keyframes, point caches and pins."""
import re

import numpy as np
import pytest

import meshes
from harness import grid
from reference_camera import Lens
from fabric_experiments import G, steps

KINDS = [{"fabric": "cotton"}, {"thickness": 0.001}]
PATCH = grid(5, width=0.1, height=0.1, translate=[-0.05, -0.999, -0.05])


def floor(app, shape, **keys):
    """A collider whose top is at y = 0."""
    points, cells = meshes.sheet(5, 5, 2, 2, 0)
    own = {"plane": {}, "box": {"center": [0, -1, 0], "half_extents": 1},
           "mesh": {"file": meshes.save(app, (points - [1, 0, 1], cells))}}[shape]
    return {shape: {**own, **keys}}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", ["box", "capsule", "mesh"])
def test_cloth_rests_its_thickness_from_a_collider(app, kind, shape):
    solid = {"box": {"center": [0, -0.1, 0], "half_extents": [0.1, 0.3, 0.3], "rotate": [0, 0, 90]},
             "capsule": {"start": [-1, -0.2, 0], "end": [1, -0.2, 0], "radius": 0.2},
             "mesh": {"file": meshes.save(app, meshes.ball(0.2)), "translate": [0, -0.2, 0]}}
    cloth = {**PATCH, **kind, "translate": [-0.05, -0.8, -0.05], "thickness": 0.003}
    middle = app.simulate({"cloth": cloth, shape: solid[shape]}, steps(0.7)).positions[:, 12, 1]
    assert middle.min() > 0.002 and middle[-1] == pytest.approx(0.003, abs=6e-4)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("side", [1, -1])
def test_an_open_mesh_stops_fast_cloth_from_either_side(app, kind, side):
    cloth = {**PATCH, **kind, "translate": [0, side - 1, 0], "damping": 0}
    scene = {"cloth": cloth, **floor(app, "mesh"), "wind": {"air_density": 0},
             "simulation": {"gravity": [0, -200 * side, 0]}}
    heights = side * app.simulate(scene, steps(0.15)).positions[..., 1]
    assert heights.min() > 0 and heights[-1].max() < 0.002


@pytest.mark.parametrize("shape", ["plane", "box", "mesh"])
def test_a_moving_floor_drags_fabric_by_coulombs_law(app, shape):
    """It slips until friction has brought it up to speed, and then rides along."""
    slide = floor(app, shape, friction=0.4, keyframes=[{"time": 0.5, "translate": [0.5, 0, 0]}])
    path = app.simulate({"cloth": {**PATCH, **KINDS[0]}, **slide}, steps(0.5)).positions[:, 12, 0]
    assert path[18] == pytest.approx(0.4 * G * 0.2 ** 2 / 2, rel=0.02)
    assert path[-1] == pytest.approx(0.5 - 1 / (2 * 0.4 * G), rel=0.02)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("shape", ["plane", "box", "mesh"])
def test_a_turning_lift_carries_cloth(app, kind, shape):
    keys = [{"time": 0.05}, {"time": 1.05, "translate": [0, 0.2, 0], "rotate": [0, 30, 0]}]
    lift = floor(app, shape, friction=1, keyframes=keys, pivot=[0.3, 0, 0])
    end = app.final({"cloth": {**PATCH, **kind}, **lift}, steps(0.55))[12]
    turn = np.radians(15)
    assert end == pytest.approx([0.3 - 0.3 * np.cos(turn), 0.1005, 0.3 * np.sin(turn)], abs=2.5e-3)


@pytest.mark.parametrize("kind", [*KINDS, {"fabric": "cotton", "self_collision": "off"}])
def test_a_cache_moves_a_mesh_as_keyframes_do(app, kind):
    points, faces = meshes.ball(2, 16)
    meshes.write_pc2(app.folder / "c.pc2", [points + [0, 0.25 * k, 0.1 * k] for k in range(5)])
    body = {"file": meshes.save(app, (points, faces)), "scale": 0.1, "translate": [0, -0.201, 0]}
    keyed, cached = (app.run({"cloth": {**PATCH, **kind}, "mesh": {**body, **keys}},
                             "--seconds", 0.3, "--last", "--size", "99x99", "--export", "npy",
                             "--set", "camera.position=[1,0.3,0]", "--set", "camera.target=[0,0,0]",
                             "--set", "render.shadows=false")
                     for keys in ({"keyframes": [{"time": 0.4, "translate": [0, 0.1, 0.04]}]},
                                  {"cache": "c.pc2", "cache_fps": 10}))
    assert keyed.positions[0, 12, 1] > 0.07
    assert abs(cached.positions - keyed.positions).max() < 2e-3
    assert abs(cached.picture() - keyed.picture()).mean() < 0.5


@pytest.mark.parametrize("spoil, reason", [
    (lambda data: data[:-1], "cut short"), (lambda data: b"v 0 0 0", "not a PC2"),
    (lambda data: data[:16] + b"\3" + data[17:], "3 points; expected the 4"),
    (lambda data: data[:-4] + b"\xff" * 4, "sample 1, point 3")])
def test_bad_caches(app, spoil, reason):
    sheet = meshes.sheet(2, 2)
    meshes.write_pc2(app.folder / "c.pc2", [sheet[0]] * 2)
    (app.folder / "c.pc2").write_bytes(spoil((app.folder / "c.pc2").read_bytes()))
    assert reason in app.refusal({"cloth": {}, "mesh": {"file": meshes.save(app, sheet),
                                                        "cache": "c.pc2"}})


def test_cloth_in_a_closed_room_stays_in_it(app):
    room = {"file": meshes.save(app, meshes.ball(0.5, 16))}
    run = app.simulate({"cloth": {**PATCH, **KINDS[0]}, "mesh": room}, steps(1), "--strict")
    assert 0.45 < np.linalg.norm(run.positions[-1], axis=1).max() < 0.5


@pytest.mark.parametrize("kind", KINDS)
def test_pins_follow_their_keyframes_and_let_go(app, kind):
    keys = [{"time": 0.1, "translate": [0, 0.1, 0]}, {"time": 0.3, "rotate": [0, 180, 0]},
            {"time": 1.3, "translate": [2, 0.1, 0]}]
    held = {"box": [[1, 2, 1], [-1, -1, -1]], "keyframes": keys, "release": 0.4}
    cloth = {**PATCH, **kind, "damping": 0, "pinned": [held]}
    path = app.simulate({"cloth": cloth, "wind": {"air_density": 0}}, steps(0.6)).positions[:, 0]
    for frame, place in {3: [-0.05, 0.0343, -0.05], 18: [-0.05, 0.101, 0.05],
                         36: [0.25, 0.101, 0.05], 54: [0.65, 0.101 - G * 0.02, 0.05]}.items():
        assert path[frame] == pytest.approx(place, abs=1e-3 if frame == 54 else 1e-4)


def test_the_last_pin_entry_has_a_point(app):
    pins = [{"box": [[0, 1, 0], [1, 1, 0]]}, {"vertices": [2, 8], "release": 0}]
    moved = np.ptp(app.simulate({"cloth": grid(3, pinned=pins)}, 90).positions, axis=0).any(1)
    assert moved.tolist() == [False] * 2 + [True] * 7


@pytest.mark.parametrize("pin, reason", [
    ({"box": [[2, 2, 2], [3, 3, 3]]}, "spans [[0, 1, 0], [1, 1, 1]]"),
    ({"vertices": []}, "names no"),
    ({"vertices": [9]}, "0 to 8"), ({"vertices": [-1]}, "from 0"), ({}, "either a box"),
    ({"box": [0, 1]}, "corners"), ([0, 0], "no columns"),
    ({"vertices": [0], "keyframes": [{"time": 2}, {"time": 1}]}, "keyframes.1.time"),
    ({"vertices": [0], "keyframes": [{"translate": [1, 0, 0]}]}, "later time")])
def test_bad_pins(app, pin, reason):
    message = app.refusal(
        {"cloth": {"file": meshes.save(app, meshes.sheet(3, 3)), "pinned": [pin]}})
    assert "cloth.pinned.0" in message and reason in message


def test_several_cloths_are_exported_in_order(app):
    cloths = [grid(3, pinned=[[0, 0]]), grid(4, fabric="silk", translate=[3, 0, 0])]
    both = app.simulate({"cloth": cloths}, 300)
    apart = [app.simulate({"cloth": cloth}, 300) for cloth in cloths]
    assert (both.positions == np.hstack([run.positions for run in apart])).all()
    first, second = (np.load(run.path / "triangles.npy") for run in apart)
    assert (np.load(both.path / "triangles.npy") == np.vstack([first, second + 9])).all()
    assert "cloth.1.ks" in app.refusal({"cloth": cloths}, "--set", "cloth.1.ks=-1")
    for bad in [], [3]:
        assert "cloth" in app.refusal({"cloth": bad})


@pytest.mark.parametrize("shape, solid, area", [
    ("box", {"center": [0, 0, 0], "half_extents": [0.2, 0.1, 0.01], "rotate": [0, 0, 20]}, 0.08),
    ("capsule", {"start": [-0.1, -0.1, 0], "end": [0.1, 0.1, 0], "radius": 0.1},
     0.2 * 0.08 ** 0.5 + np.pi * 0.01),
    ("mesh", {"file": "ball.obj"}, np.pi * 0.04)])
def test_colliders_are_drawn_where_they_are(app, shape, solid, area):
    meshes.save(app, meshes.ball(0.2), "ball.obj")
    keys = {"keyframes": [{"time": 0.1, "translate": [0.2, 0.1, 0], "rotate": [0, 0, 77]}]}
    scene = {"cloth": grid(2, translate=[9, 9, 9]), shape: {**solid, **keys},
             "camera": {"position": [0, 0, 50], "target": [0, 0, 0], "fov": 1.2},
             "render": {"width": 200, "height": 200, "background": "transparent"}}
    run = app.run(scene, "--seconds", 0.1, "--last")
    cover = run.picture()[..., 3] / 255
    metres = 100 * np.tan(np.radians(0.6)) / 200
    assert cover.sum() * metres ** 2 == pytest.approx(area, rel=0.02)
    centre = [(cover.sum(axis) * (np.arange(200) + 0.5)).sum() / cover.sum() for axis in (0, 1)]
    assert centre == pytest.approx(
        Lens(run.manifest["scene"]).project(np.array([0.2, 0.1, 0])), abs=0.5)


RISING = [{"time": 1}, {"time": 1.5, "translate": [0, 0.2, 0]}]


@pytest.mark.parametrize("later, end", [
    ({"cloth": {"pinned": [{"vertices": [0, 1, 2, 3], "release": 1}]}}, 1),
    ({"cloth": {"pinned": [{"vertices": [0], "keyframes": RISING}]}}, 1.5),
    ({"plane": {"point": [0, 0.99, 0], "keyframes": RISING}}, 1.5),
    ({"mesh": {"file": "m.obj", "cache": "c.pc2"}}, 2)])
def test_rest_counts_only_after_the_last_event(app, later, end):
    points, faces = meshes.sheet(2, 2, y=0)
    meshes.save(app, (points, faces), "m.obj")
    meshes.write_pc2(app.folder / "c.pc2", [points + [0, 1e-3 * i, 0] for i in range(49)])
    scene = {"plane": {"point": [0, 0.99, 0]}, **later, "cloth": grid(2, **later.get("cloth", {}))}
    run = app.run(scene, "--until-rest", "--seconds", 9, "--no-render")
    assert end + 0.25 <= run.column("time")[-1] < 9


@pytest.mark.parametrize("cloth", [{"fabric": "cotton"}, {}])
@pytest.mark.parametrize("words", [[], ["--last"]])
def test_overstretched_cloth_gets_one_warning(app, cloth, words):
    """A pin drags one edge out to 11 times the cloth's width by 1 s, and lets go."""
    pins = [{"vertices": [0, 2]},
            {"vertices": [1, 3], "keyframes": [{"time": 1, "translate": [10, 0, 0]}], "release": 1}]
    scene = {"cloth": grid(2, pinned=pins, damping=1, **cloth)}
    words = ["--no-render", *words]
    said = app.run(scene, *words, out="a").process.stderr
    found = re.search(r"at (\S+) s, cloth is stretched by (\d+)% at \[", said)
    time, strain = map(float, found.groups())
    assert said.count("warning") == 1 and time < 0.15
    assert strain == pytest.approx(1000 * time, abs=3)
    app.run(scene, *words, "--strict", code=4)
    app.run(scene, *words, "--strict", "--resume", "--seconds", 3, out="a", code=4)
