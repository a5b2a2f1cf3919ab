"""Fabric, and the ways that it goes wrong in other simulators."""
import json

import numpy as np
import pytest

import crossings
import meshes
from harness import grid
from fabric_experiments import G, pins_up_to, steps

STILL = {"simulation": {"gravity": [0, 0, 0]}}
TOP = [{"box": [[-9, 0.999, -9], [9, 9, 9]]}]


def turn_about_y(degrees):
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[c, 0, s], [0, 1, 0], [-s, 0, c]])


def substeps(app, scene):
    return json.loads(app.simulate(scene, 0, "--json").process.stdout)["substeps"]


def test_defaults(app):
    cloth = app.resolve({"cloth": {"file": meshes.save(app, meshes.sheet(3, 3))}})["cloth"]
    assert (cloth["fabric"]["density"], cloth["thickness"], cloth["damping"]) == (0.104, 0.001, 0)
    fabric = app.resolve({"cloth": {"fabric": "DENIM"}}, "--set", "cloth.fabric.bend=1e-4")
    assert fabric["cloth"]["fabric"] == {"preset": "denim", "density": 0.4, "shear": 1620,
                                         "stretch": [3160, 5960], "bend": 1e-4, "damping": 0}
    assert "silk, cotton" in app.refusal({"cloth": {"fabric": "linen"}})
    assert "ignored" in app.refusal({"cloth": {"fabric": "silk", "ks": 9}}, "--strict")
    assert "substeps" in app.refusal({"cloth": {"fabric": "silk", "scale": 1e-4}})


def test_free_fall_in_a_vacuum(app):
    run = app.simulate({"cloth": grid(9, fabric="silk"), "wind": {"air_density": 0}}, 2700)
    assert run.positions[-1, :, 1] == pytest.approx(1 - G / 2, abs=2e-3)
    assert run.column("kinetic_energy")[-1] == pytest.approx(0.083 * G ** 2 / 2, rel=1e-3)
    assert run.column("max_strain").max() < 1e-5


def test_a_level_sheet_falls_at_a_plates_terminal_speed(app):
    path = app.simulate({"cloth": grid(5, fabric="cotton")}, 2700).positions[:, :, 1].mean(1)
    speed = 90 * (path[-2] - path[-1])
    assert 1.2 * 1.2 * speed * (speed + 0.3) / 2 == pytest.approx(0.104 * G, rel=0.02)


def test_shear_in_si_units(app):
    """Side edges that are held straight carry the weight between them in shear."""
    sides = [{"box": [[x, -9, -9], [x, 9, 9]]} for x in (0, 0.2)]
    cloth = {"num_width_points": 11, "num_height_points": 41, "width": 0.2, "height": 0.8,
             "orientation": 1, "pinned": sides, "damping": 3,
             "fabric": {"density": 1, "stretch": [5000, 50], "shear": 100, "bend": 1e-2}}
    sag = 0.4 - app.final({"cloth": cloth}, steps(0.4))[20 * 11 + 5, 1]
    assert sag == pytest.approx(G * 0.2 ** 2 / (8 * 100), rel=0.03)


@pytest.mark.parametrize("shape", [meshes.ball(0.2, 12), meshes.tube(0.1, 1, 0.5)])
def test_a_curved_file_is_at_rest_as_it_is(app, shape):
    end = app.final({"cloth": {"file": meshes.save(app, shape)}, **STILL}, 1000)
    assert abs(end - shape[0]).max() < 1e-5


@pytest.mark.parametrize("size", [1e-3, 1e-5, 1e-7, 0])
def test_tiny_triangles_neither_explode_nor_slow_it(app, size):
    points, cells = meshes.sheet(16, 16)
    plain = {"file": meshes.save(app, (points, cells)), "pinned": pins_up_to(0)}
    for victim in 100, 135:
        points[victim] = points[victim + 1] - [size, 0, 0]
    a, b, c, d = cells.pop(40)
    points = np.vstack([points, (points[a] + points[c]) / 2 + [size, 0, 0]])
    cells += [[a, b, c], [a, c, 256], [c, d, 256], [d, a, 256]]
    spoilt = {**plain, "file": meshes.save(app, (points, cells))}
    assert substeps(app, {"cloth": spoilt}) < 2 * substeps(app, {"cloth": plain})
    end, expected = (app.final({"cloth": cloth}, steps(1)) for cloth in (spoilt, plain))
    assert abs(end[:256].mean(0) - expected.mean(0)).max() < 0.02
    assert np.linalg.norm(end[100] - end[101]) < size + 2e-3


@pytest.mark.parametrize("degrees", [10, 45, 133])
def test_a_turned_scene_is_the_same_scene(app, degrees):
    def run(turn, contact):
        cloth = grid(12, fabric="denim", rotate=[0, turn, 0], translate=[0, -0.69, 0], scale=1,
                     self_collision=contact)
        box = {"center": [*turn_about_y(turn) @ [0.5, 0, 0.5]], "half_extents": 0.3,
               "rotate": [0, turn, 0]}
        return app.final({"cloth": cloth, "box": box}, steps(0.12)) @ turn_about_y(turn)
    # The corners flap, which makes rounding errors ten times as large in every 0.02 s.
    assert abs(run(degrees, "off") - run(0, "off")).max() < 1e-4
    # Edges meet the box one after another, in an order that turning changes.
    assert abs(run(degrees, "surface") - run(0, "surface")).max() < 3e-3


@pytest.mark.parametrize("collider", ["capsule", "mesh", "box"])
def test_a_garment_that_starts_inside_is_outside_by_frame_0(app, collider):
    drum = meshes.lathe([(0, 2), (0.102, 2), (0.102, 0), (0, 0)])
    body = {"capsule": {"start": [0, 0, 0], "end": [0, 1.5, 0], "radius": 0.102},
            "mesh": {"file": meshes.save(app, drum)},
            "box": {"center": [0, 1, 0], "half_extents": [0.102, 1, 0.02]}}[collider]
    shape = meshes.tube(0.1, 1, 0.8)
    run = app.simulate({"cloth": {"file": meshes.save(app, shape)}, collider: body, **STILL},
                       steps(0.06))
    assert "cleared all" in run.process.stderr
    end = run.positions[0]
    assert abs(end[:, 0]).max() > 0.1025 and np.linalg.norm(end - shape[0], axis=1).max() < 0.03
    assert collider == "box" or np.hypot(end[:, 0], end[:, 2]).min() > 0.1025
    assert 90 * np.linalg.norm(np.diff(run.positions, axis=0), axis=2).max() < 0.5


@pytest.mark.unsanitized
@pytest.mark.parametrize("contact", ["off", "surface"])
def test_cloth_at_rest_is_still_and_keeps_its_gap(app, contact):
    cloth = grid(16, fabric="wool", scale=0.5, translate=[-0.25, -0.39, -0.25], thickness=0.002,
                 self_collision=contact)
    run = app.run({"cloth": cloth, "sphere": {"origin": [0, 0, 0], "radius": 0.1}, "plane": {}},
                  "--until-rest", "--seconds", 6, "--no-render", "--export", "npy")
    end = run.positions[-1]
    from_centre = (np.linalg.norm(end, axis=1) if contact == "off"
                   else crossings.distances(0, end[np.load(run.path / "triangles.npy")]))
    assert run.column("time")[-1] < 6
    assert end[:, 1].min() == pytest.approx(0.002, abs=1e-4)
    assert from_centre.min() == pytest.approx(0.102, abs=1e-4)


@pytest.mark.parametrize("cloth, far", [
    ({}, {}), ({"fabric": "cotton", "self_collision": "off"}, {}),
    ({"fabric": "cotton"}, {"self_collision": "off"}),
    ({"fabric": "cotton"}, {})])
def test_far_off_objects_change_nothing(app, cloth, far):
    scene = {"cloth": grid(10, translate=[0, -0.55, 0], **cloth), "sphere": [{}]}
    spin = {"keyframes": [{"time": 1, "rotate": [0, 90, 0]}]}
    far = {**grid(30, fabric="silk", translate=[500, 0, 0], scale=0.3), **far}
    crowded = {"cloth": [scene["cloth"], far],
               "sphere": [{}, {"origin": [9e4, 0, 0]}], "box": {"center": [0, 50, 0], **spin},
               "capsule": {"start": [7, 0, 0], "end": [8, 0, 0]}, "plane": {"point": [0, -99, 0]},
               "mesh": {"file": meshes.save(app, meshes.ball(1)), "translate": [0, 0, -9], **spin}}
    assert (app.final(crowded, 700)[:100] == app.final(scene, 700)).all()


def test_cloth_far_from_the_origin_behaves_the_same(app):
    def run(x):
        return app.final({"cloth": grid(9, fabric="wool", translate=[x, 0, 0],
                                        pinned=[[0, 0], [8, 0]])}, 600) - [x, 0, 0]
    assert abs(run(1024) - run(0)).max() < 2e-4


def test_pins_that_are_torn_apart_blow_nothing_up(app):
    away = {"box": [[1, -9, -9], [1, 9, 9]],
            "keyframes": [{"time": 0.05, "translate": [3, 0, 1], "rotate": [90, 0, 0]}]}
    for fabric in "cotton", "denim", {"stretch": 3000, "shear": 3000}:
        run = app.simulate({"cloth": grid(20, fabric=fabric, pinned=[*pins_up_to(0), away])}, 1500)
        energy = run.column("kinetic_energy")
        assert abs(run.positions).max() < 5 and energy[-1] < 0.2 * energy.max()


@pytest.mark.parametrize("cloth", [{"fabric": "cotton"}, {"density": 104, "damping": 0}])
def test_wind_is_the_same_at_any_frame_rate(app, cloth):
    def mean(fps, steps_per_frame, wind):
        scene = {"cloth": grid(8, orientation=1, pinned=TOP, **cloth),
                 "wind": {"velocity": [0, 0, wind]},
                 "simulation": {"fps": fps, "steps_per_frame": steps_per_frame}}
        return app.run(scene, "--seconds", 0.2, "--last", "--no-render",
                       "--export", "npy").positions[0, :, 2].mean()
    usual = mean(90, 30, 0.3)
    assert 0.003 < usual < 0.06 and mean(90, 30, -0.3) == pytest.approx(-usual, rel=0.1)
    for fps, steps_per_frame in (10, 135), (240, 50):
        assert mean(fps, steps_per_frame, 0.3) == pytest.approx(usual, rel=0.02)


def test_wind_lifts_a_sheet_that_is_tilted_into_it(app):
    """A plate's force is along its normal: rho/2 * 1.2 * speed * (speed + 0.3) * sin(30°)."""
    scene = {"cloth": grid(4, fabric={"density": 50}, rotate=[0, 0, -30]),
             "wind": {"velocity": [5, 0, 0]}, **STILL}
    path = app.simulate(scene, 540).positions.mean(1)
    force = 0.6 * 1.2 * 5 * 5.3 * 0.5 * np.array([0.5, 0.75 ** 0.5, 0]) + [0.6 * 0.01 * 25, 0, 0]
    assert path[-1] - path[0] == pytest.approx(force / 50 * 0.2 ** 2 / 2, rel=0.03, abs=1e-6)


def test_gusts_are_seeded_and_as_strong_as_asked(app):
    def velocities(seed):
        """Cloth that weighs next to nothing moves with the air."""
        scene = {"cloth": grid(2, width=0.02, height=0.02,
                               fabric={"density": 1e-4, "stretch": 1e-3, "shear": 0, "bend": 0}),
                 "wind": {"velocity": [10, 0, 0], "gustiness": 0.2, "air_density": 1e4},
                 "simulation": {"gravity": [0, 0, 0], "seed": seed}}
        return 90 * np.diff(app.simulate(scene, 1500).positions[-2:].mean(1), axis=0)[0]
    samples = np.array([velocities(seed) for seed in range(30)]) - [10, 0, 0]
    assert (velocities(0) - [10, 0, 0] == samples[0]).all()
    assert np.sqrt((samples ** 2).sum(1).mean()) == pytest.approx(2, rel=0.25)


@pytest.mark.parametrize("keys, warning", [
    ({"cloth": {"fabric": {"density": 104}}}, "kg/m"),
    ({"cloth": {"fabric": "silk"}, "wind": {"gustiness": 0.3}}, "velocity")])
def test_slips_with_units_and_wind(app, keys, warning):
    assert warning in app.refusal(keys, "--strict")


def test_the_substep_suits_a_finely_meshed_strap(app):
    coarse, fine = meshes.sheet(11, 11), meshes.sheet(3, 41, 0.01, 0.2)
    both = (np.vstack([coarse[0], fine[0] + [2, 0, 0]]),
            [*coarse[1], *(np.array(fine[1]) + 121).tolist()])
    alone, together = (substeps(app, {"cloth": {"file": meshes.save(app, mesh), "scale": 1}})
                       for mesh in (fine, both))
    assert together >= alone / 2


@pytest.mark.parametrize("sewn", [False, True])
def test_a_button_neither_sets_the_substep_nor_falls_apart(app, sewn):
    plain = meshes.sheet(54, 54)
    points, faces = meshes.with_button(plain, 53 * 26 + 26, sewn)
    scenes = [{"cloth": {"file": meshes.save(app, mesh), "pinned": pins_up_to(0)}}
              for mesh in (plain, (points, faces))]
    assert substeps(app, scenes[1]) <= 1.5 * substeps(app, scenes[0])
    button = app.final(scenes[1], steps(0.15))[54 * 54:].reshape(12, 12, 3)
    for axis in 0, 1:
        widths = np.linalg.norm(np.diff(button, axis=axis), axis=2).sum(axis)
        assert widths == pytest.approx(0.01, rel=0.05)


@pytest.mark.unsanitized
@pytest.mark.parametrize("kind", ["grid", "mesh"])
@pytest.mark.parametrize("bend", [3e-6, 3e-5, 3e-4])
@pytest.mark.parametrize("strain", [0.001, 0.004, 0.016, 0.064])
def test_a_taut_sheet_feeds_no_vibration(app, kind, bend, strain):
    """The forces of bending are kept for several substeps, which can resonate with short waves."""
    shape = (grid(14, width=0.2, height=0.2) if kind == "grid"
             else {"file": meshes.save(app, meshes.irregular_sheet(14, 14, 0.2, 0.2))})
    pull = {"box": [[0.2, -9, -9], [9, 9, 9]],
            "keyframes": [{"time": 0.1, "translate": [0.2 * strain, 0, 0]}]}
    cloth = {**shape, "fabric": {"bend": bend}, "pinned": [*pins_up_to(0), pull]}
    energy = app.simulate({"cloth": cloth}, steps(2)).column("kinetic_energy")
    assert energy[-45:].max() < 0.1 * energy[:45].max()


def test_a_button_does_not_weigh_a_sheet_down(app):
    def sag(mesh):
        rim = np.flatnonzero((mesh[0][:, [0, 2]] % 1 == 0).any(1)).tolist()
        cloth = {"file": meshes.save(app, mesh), "damping": 2, "pinned": [{"vertices": rim}]}
        return 1 - app.final({"cloth": cloth}, steps(0.4))[:900, 1].min()
    plain = meshes.sheet(30, 30)
    assert sag(meshes.with_button(plain, 29 * 14 + 14, True)) == pytest.approx(sag(plain), rel=0.1)


def test_a_draft_softens_only_what_saves_substeps(app):
    def draft(fabric):
        return {"cloth": grid(50, fabric=fabric, pinned=[[0, 0], [49, 0]], self_collision="off"),
                "simulation": {"quality": "draft"}}

    def final(fabric):
        return {"cloth": draft(fabric)["cloth"]}
    assert substeps(app, draft("cotton")) == -(-substeps(app, final("cotton")) // 4)
    soft = {"stretch": 50, "shear": 20}
    assert app.simulate(draft(soft), 900).column("max_strain").max() == pytest.approx(
        app.simulate(final(soft), 900).column("max_strain").max(), rel=0.1)


def test_fabric_damping_calms_folds_and_slows_no_fall(app):
    def run(damping, **scene):
        cloth = grid(12, fabric={"damping": damping}, **scene.pop("cloth", {}))
        return app.simulate({"cloth": cloth, "wind": {"air_density": 0}, **scene}, steps(2))
    assert 1 - run(1).positions[-1, :, 1] == pytest.approx(G * 2 ** 2 / 2, rel=1e-3)
    free, damped = (run(damping, sphere={"origin": [0.5, 0.7, 0.5], "friction": 1})
                    .column("kinetic_energy")[-45:].mean() for damping in (0, 0.2))
    assert damped < free / 20


def test_fabric_damping_leaves_each_piece_to_itself(app):
    points, faces = meshes.sheet(4, 4)
    two = np.vstack([points, points + [2, 0, 0]]), [*faces, *(np.array(faces) + 16)]
    cloth = {"file": meshes.save(app, two), "fabric": {"damping": 1},
             "pinned": [{"box": [[-1, 0, -1], [1.5, 2, 0]]}]}
    end = app.final({"cloth": cloth, "wind": {"air_density": 0}}, steps(0.5))
    assert 1 - end[16:, 1] == pytest.approx(G * 0.5 ** 2 / 2, rel=2e-3)


def test_max_strain_counts_slivers_and_they_do_not_stretch_visibly(app):
    points = np.array([[x, 1, z] for z in sorted([*np.linspace(0, 1, 26), 0.08002])
                       for x in np.linspace(0, 0.2, 6)])
    cloth = {"file": meshes.save(app, (points, meshes.quads(6, 27))), "fabric": "denim",
             "pinned": [{"box": [[-1, 0, -1], [1, 2, 0]]}]}
    assert "slivers softened" in app("check", app.save({"cloth": cloth})).stdout
    run = app.simulate({"cloth": cloth}, steps(1), "--strict")
    widths = np.linalg.norm(run.positions[:, 18:24] - run.positions[:, 12:18], axis=2)
    assert widths.max() < 5e-5
    assert run.column("max_strain")[-1] >= (widths[-1] / widths[0]).max() - 1.01 > 0.01
