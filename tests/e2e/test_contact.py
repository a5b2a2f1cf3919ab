"""Surface contact: its promise, its manners, and what it does when it cannot hold.

`make test-contact` adds the slow contact_scenes, and 200 random scenes.
"""
import os
import re

import numpy as np
import pytest

import crossings
import meshes
import contact_scenes
from harness import ROOT, grid, stock
from fabric_experiments import G, steps, strip

THOROUGH = "THOROUGH" in os.environ
QUICK = ["folding 10", "folding 20", "small ball", "box corner", "wringing", "spinning ball",
         "throw", "edge first"]
EVERY_POINT = [[-9] * 3, [9] * 3]
DRAFT = ["--set", "simulation.quality=draft"]
NO_AIR = {"wind": {"air_density": 0}}


def simulate(app, scene, *words, **options):
    return app.run(scene, "--no-render", "--export", "npy", *words, **options)


def check_promise(run, folder):
    assert not crossings.by_frame(run, folder).any()
    assert not run.column("crossings").any() and "forced the" not in run.process.stderr


def test_the_counter_catches_the_leaks_of_no_contact(app):
    run = simulate(app, stock("selfCollision", **grid(20), self_collision="off"), "--steps", 2000)
    assert "crossings" not in run.rows[0]
    leaks = crossings.by_frame(run, app.folder)
    assert leaks[0] == 0 and leaks[-1] > 10
    for name in "small ball", "box corner", "throw":
        run = simulate(app, contact_scenes.ALL[name](app), "--set", "cloth.self_collision=off")
        assert crossings.by_frame(run, app.folder).any() or run.positions[-1, :, 1].max() < 0


@pytest.mark.unsanitized
@pytest.mark.parametrize("name", contact_scenes.ALL if THOROUGH else QUICK)
def test_nothing_crosses(app, name):
    check_promise(simulate(app, contact_scenes.ALL[name](app), "--strict", timeout=1800),
                  app.folder)


@pytest.mark.unsanitized
@pytest.mark.parametrize("name", contact_scenes.ALL if THOROUGH else QUICK)
def test_nothing_crosses_in_a_draft(app, name):
    check_promise(simulate(app, contact_scenes.ALL[name](app), *DRAFT, timeout=1800), app.folder)


@pytest.mark.parametrize("quality", [[], DRAFT], ids=["final", "draft"])
@pytest.mark.parametrize("seed", range(200 if THOROUGH else 4))
def test_nothing_crosses_at_random(app, seed, quality):
    check_promise(simulate(app, contact_scenes.at_random(app, seed), *quality), app.folder)


@pytest.mark.unsanitized
@pytest.mark.parametrize("width", [0.19, 0.195, 0.21])
def test_contact_holds_in_cloth_that_is_wrung_hard(app, width):
    """Three turns of a rope of radius 2 cm stretch its outside by about a fifth at most."""
    run = simulate(app, contact_scenes.wringing(app), "--set", f"cloth.height={width}")
    assert run.column("max_strain").max() < 0.25


@pytest.mark.parametrize("stretch", [280, 1100, 4500])
def test_aligned_layers_come_to_rest_at_their_gap(app, stretch):
    layers = [grid(6, fabric={"stretch": stretch, "shear": 50}, width=0.15, height=0.15,
                   translate=[0, 0.005 * k - 0.995, 0]) for k in range(5)]
    run = app.simulate({"cloth": layers, "plane": {}}, steps(1.2))
    assert run.positions[-1, :, 1] == pytest.approx(np.repeat(np.arange(1, 10, 2) / 1e3, 36),
                                                    abs=1e-4)
    assert run.column("kinetic_energy")[-1] == 0


@pytest.mark.unsanitized
def test_the_skirt_on_its_turning_figure(app):
    length = [] if THOROUGH else ["--seconds", 0.5]
    run = simulate(app, ROOT / "scenes/skirt.json", "--fps", 10, "--strict", *length)
    check_promise(run, ROOT / "scenes")


def test_a_ball_smaller_than_a_cell_catches_it(app):
    end = simulate(app, contact_scenes.small_ball(app), "--seconds", 0.5).positions[-1]
    assert end[:, 1].max() > 0.25


def test_contact_neither_slows_a_fall_nor_hangs_cloth_in_the_air(app):
    def fall(contact):
        layers = [grid(9, fabric="silk", translate=[0, y, 0], self_collision=contact)
                  for y in (0, 0.002, 0.004)]
        return app.simulate({"cloth": layers, **NO_AIR}, steps(0.5)).positions
    touching = fall("surface")
    assert abs(touching - fall("off")).max() < 1e-4
    assert (touching[0] - touching[-1])[:, 1] == pytest.approx(G * 0.5 ** 2 / 2, rel=2e-3)


@pytest.mark.unsanitized
@pytest.mark.parametrize("thickness", [0.001, 0.01])
def test_a_sheet_dropped_edge_first_comes_to_rest(app, thickness):
    cloth = strip(8, 24, 0.3, 1, fabric="cotton", orientation=1, translate=[0, 0.1, 0],
                  thickness=thickness)
    runs = [simulate(app, {"cloth": cloth, "plane": {}, "simulation": {"seed": seed}},
                     "--until-rest", "--seconds", 8, "--fps", 30) for seed in range(10)]
    for run in runs:
        check_promise(run, app.folder)
    assert np.median([run.positions[-1, :, 1].max() for run in runs]) < 0.25
    # How it lands is chaotic, and a few heaps keep one fold trembling.
    assert sum(run.column("time")[-1] < 8 for run in runs) >= 8


def test_no_number_of_contacts_overflows(app):
    """All of a fine sheet lands in the same instant, on one pair of triangles."""
    table = grid(2, fabric="denim", pinned=[{"box": EVERY_POINT}])
    sheet = grid(70, fabric={"stretch": 20, "shear": 20}, width=0.9, height=0.9,
                 translate=[0.05, 0.005, 0.05])
    run = app.simulate({"cloth": [table, sheet], **NO_AIR}, 150)
    gaps = run.positions[-1, 4:, 1] - 1
    assert np.median(gaps) == pytest.approx(0.002, abs=2e-5) and gaps.min() > 0.8 * 0.002


def test_layers_keep_their_gap_and_lie_still(app):
    layers = [grid(6 + k, fabric="wool", width=0.5 - 0.05 * k, height=0.5 - 0.05 * k,
                   translate=[0.025 * k, 0.01 * k - 0.99, 0.025 * k], thickness=0.002)
              for k in range(4)]
    run = app.simulate({"cloth": layers, "plane": {}}, steps(0.6))
    levels = np.repeat([0.002, 0.006, 0.01, 0.014], [36, 49, 64, 81])
    assert run.positions[-1, :, 1] == pytest.approx(levels, abs=4e-4)
    assert abs(run.positions[-1] - run.positions[-10]).max() < 1e-5


@pytest.mark.parametrize("friction", [0, 0.2, 0.5])
def test_layers_slide_by_coulombs_law(app, friction):
    slope = np.radians(20)
    under = grid(7, fabric="denim", pinned=[{"box": EVERY_POINT}], friction=friction)
    over = grid(4, fabric="denim", width=0.2, height=0.2, translate=[0.1, 0.002, 0.4],
                friction=friction)
    path = app.simulate({"cloth": [under, over], **NO_AIR, "simulation": {
        "gravity": [G * np.sin(slope), -G * np.cos(slope), 0]}}, steps(0.5)).positions[:, 49:, 0]
    acceleration = max(G * (np.sin(slope) - friction * np.cos(slope)), 0)
    assert (path[-1] - path[0]).mean() == pytest.approx(acceleration / 8, rel=0.05, abs=1e-4)


def test_crossings_at_the_start_are_counted_and_do_no_harm(app):
    flat = grid(9, fabric="cotton", translate=[0, -0.7, 0])
    # An upright sheet would land on its edge, and end from 3 to 116 mm high as the seed has it.
    leaning = strip(6, 6, 0.5, 0.3, fabric="cotton", orientation=1, rotate=[45, 0, 0],
                    translate=[0.23, 0.15, 0.47])
    scene = {"cloth": [flat, leaning], "plane": {}}
    run = simulate(app, scene, "--seconds", 2, "--fps", 30)
    counts = crossings.by_frame(run, app.folder)
    assert f"starts with {counts[0]} crossings" in run.process.stderr
    assert (run.column("crossings") == counts).all()
    assert counts[-1] == 0 and "forced the" not in run.process.stderr
    assert run.positions[-1, :, 1].max() < 0.03 and run.column("max_strain").max() < 0.05
    app.run(scene, "--strict", code=2)


@pytest.mark.parametrize("obstacle",
                         ["cloth", "sphere", "mesh", "plane", "flat cloth", "flat mesh"])
def test_cloth_that_is_forced_through_says_when_and_where(app, obstacle):
    """Pins take it down at 1 m/s, to something that is 5 cm below."""
    hand = {"box": EVERY_POINT, "keyframes": [{"time": 1, "translate": [0, -1, 0]}]}
    scene = {"cloth": [grid(3, fabric="cotton", pinned=[hand])]}
    patch = grid(3, fabric="cotton", width=0.2, height=0.2, pinned=[{"box": EVERY_POINT}])
    scene.setdefault(obstacle.split()[-1], []).append({
        "cloth": {**patch, "rotate": [0, 0, 3], "translate": [0.4, -0.06, 0.3]},
        "flat cloth": {**patch, "translate": [0.4, -0.05, 0.3]},
        "sphere": {"origin": [0.4, 0.85, 0.3], "radius": 0.1},
        "mesh": {"file": meshes.save(app, meshes.ball(0.1)), "translate": [0.4, 0.85, 0.3]},
        "flat mesh": {"file": meshes.save(app, meshes.sheet(3, 3, y=0.95))},
        "plane": {"point": [0, 0.95, 0]}}[obstacle])
    run = simulate(app, scene, "--seconds", 0.2)
    said = re.search(r"at (\S+) s, .* forced .* at \[(.*), (.*), (.*)\]", run.process.stderr)
    time, _, y, _ = map(float, said.groups())
    assert time == pytest.approx(0.055, abs=0.01) and y == pytest.approx(0.945, abs=0.01)
    assert run.manifest["status"] == "complete" and run.process.stderr.count("warning") == 1
    assert simulate(app, scene, "--strict", code=4).manifest["status"] == "failed"


@pytest.mark.parametrize("press", ["sphere", "mesh", "plane"])
def test_cloth_that_is_crushed_neither_hangs_nor_keeps_silent(app, press):
    scene = {"cloth": grid(12, fabric="cotton", translate=[0, -0.99, 0]), "plane": [{}]}
    scene.setdefault(press, []).append({
        "keyframes": [{"time": 0.3, "translate": [0, -0.2, 0]}],
        **{"sphere": {"origin": [0.5, 0.25, 0.5]}, "plane": {"point": [0, 0.05, 0]},
           "mesh": {"file": meshes.save(app, meshes.sheet(3, 3, y=0.05))}}[press]})
    run = simulate(app, scene, "--seconds", 0.4)
    assert "forced the" in run.process.stderr and abs(run.positions).max() < 3


def test_a_lining_that_nearly_touches_does_not_cross(app):
    points, faces = meshes.sheet(11, 11, y=0.45)
    lined = (np.vstack([points, points + [0.03, 0.0005, 0.03]]),
             [*faces, *(np.array(faces) + len(points)).tolist()])
    scene = {"cloth": {"file": meshes.save(app, lined)}, "sphere": {}, "plane": {}}
    check_promise(simulate(app, scene, "--seconds", 0.8, "--fps", 30), app.folder)


def test_a_corner_that_starts_through_a_hammock_is_caught(app):
    hammock = grid(12, fabric="cotton", pinned=[[0, 0], [11, 0], [0, 11], [11, 11]])
    patch = grid(6, fabric="denim", width=0.3, height=0.3, rotate=[-20, 0, 20])
    lowest = app.final({"cloth": patch}, 0)[:, 1].min()
    patch["translate"] = [0.6, 0.995 - lowest, 0.7]
    run = simulate(app, {"cloth": [hammock, patch]}, "--seconds", 1, "--fps", 30)
    counts = crossings.by_frame(run, app.folder)
    assert "cleared all" in run.process.stderr and not counts.any()
    assert run.positions[-1, :, 1].min() > 0.8


@pytest.mark.parametrize("other, warning", [
    ({"fabric": "silk", "translate": [1, 0, 0]}, "start in touch, as at [1, 1, "),
    ({"fabric": "silk", "translate": [300, 0, 0]}, "from the origin")])
def test_starts_that_put_the_promise_at_risk(app, other, warning):
    assert warning in app.refusal({"cloth": [grid(5, fabric="silk"), grid(5, **other)]}, "--strict")
