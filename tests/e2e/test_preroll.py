"""What happens before frame 0: dressing, and `simulation.settle`."""
import numpy as np
import pytest

import crossings
import meshes
from harness import grid


def sleeve_on_arm(app, radius):
    """The arm is 10 cm in radius."""
    sleeve = meshes.lathe([(radius, y) for y in np.linspace(-0.05, 0.05, 6)], 19)
    arm = meshes.lathe([(0, -0.3), *[(0.1, y) for y in np.linspace(-0.3, 0.3, 12)], (0, 0.3)], 14)
    return {"cloth": {"file": meshes.save(app, sleeve)}, "mesh": {"file": meshes.save(app, arm)}}


@pytest.mark.parametrize("radius, is_let_out", [(0.099, False), (0.088, True)])
def test_a_garment_that_starts_inside_is_dressed(app, radius, is_let_out):
    run = app.simulate(sleeve_on_arm(app, radius), 900, "--strict")
    assert not crossings.by_frame(run, app.folder).any() and not run.column("crossings").any()
    assert np.hypot(run.positions[0, :, 0], run.positions[0, :, 2]).min() > 0.0975  # the flats
    notes = [line for line in run.process.stderr.splitlines() if "before frame 0" in line]
    assert len(notes) == 1 and "cleared all" in notes[0] and ("let out" in notes[0]) == is_let_out
    assert run.column("max_strain").max() < 0.05


def test_a_self_crossing_is_cleared(app):
    points, faces = meshes.sheet(9, 9, 0.2, 0.2)
    upper = points + [0.006, 0.004, 0.009]
    upper[40, 1] -= 0.006
    both = np.vstack([points, upper]), [*faces, *(np.array(faces) + 81)]
    run = app.simulate({"cloth": {"file": meshes.save(app, both)}}, 0, "--strict")
    assert "cleared all" in run.process.stderr and not crossings.by_frame(run, app.folder).any()


def test_a_clean_cloth_is_left_as_it_is(app):
    scene = sleeve_on_arm(app, 0.09)
    points, faces = meshes.sheet(4, 4, y=3)
    scene["cloth"] = [{"file": meshes.save(app, (points, faces))}, scene["cloth"]]
    assert (app.final(scene, 0)[:16] == points.astype(np.float32)).all()


def test_settling_is_the_same_as_waiting(app):
    cloth = grid(10, fabric="cotton", translate=[0, -0.5, 0])
    scene = {"cloth": cloth, "sphere": {}}
    assert (app.final(scene, 0, "--set", "simulation.settle=0.5") == app.final(scene, 1350)).all()


def test_all_else_waits_while_the_cloth_settles(app):
    lift = [{"time": 0.1, "translate": [0, 0.1, 0]}]
    pins = [{"box": [[-1, -1, -1], [2, 2, 0]], "keyframes": lift, "release": 0.2}]
    scene = {"cloth": grid(8, fabric="cotton", pinned=pins), "simulation": {"settle": 1},
             "sphere": {"origin": [0.5, -3, 0],
                        "keyframes": [{"time": 0.5, "translate": [0, 9, 0]}]}}
    run = app.simulate(scene, 270)
    assert run.column("time")[0] == 0 and run.positions[0, -8:, 1].max() < 0.6
    assert run.positions[[0, -1], :8, 1] == pytest.approx(np.array([[1] * 8, [1.1] * 8]))
    for steps in 0, 100, 270:
        resumed = app.run(scene, "--steps", steps, "--no-render", "--export", "npy", "--resume",
                          out="resumed")
    assert (resumed.positions == run.positions).all()


def test_what_goes_wrong_while_the_cloth_settles_is_reported(app):
    cloth = grid(5, fabric={"stretch": 0.3, "shear": 0.01}, pinned=[[0, 0], [4, 0]])
    run = app.run({"cloth": cloth, "simulation": {"settle": 1}}, "--steps", 0, "--no-render",
                  "--strict", code=4)
    assert "before frame 0, cloth is stretched" in run.process.stderr


def test_a_sweep_says_that_it_dresses(app):
    process = app("sweep", app.save(sleeve_on_arm(app, 0.099)), "--vary", "cloth.friction=0,1",
                  "--steps", 0, "--no-render", "--out", "sweep")
    assert process.stderr.count("before frame 0") == 1
