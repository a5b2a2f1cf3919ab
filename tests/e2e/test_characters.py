"""Cloth on things that move: attached and soft pins, the lead-in, ignoring, and elastic."""
import json

import numpy as np
import pytest

import crossings
import meshes
from gltf_files import Z, Export, Gltf, arm, bent, quaternion
from harness import ROOT, grid, instruction_sets

VACUUM = {"air_density": 0}
MOVE = {"keyframes": [{"time": 0.2, "translate": [0.1, 0.2, 0], "rotate": [10, 40, 0]}],
        "pivot": [0.5, 0, 0.5]}


@pytest.mark.parametrize("fabric", [{}, {"fabric": "cotton"}])
@pytest.mark.parametrize("shape", ["sphere", "box", "capsule", "plane", "mesh"])
def test_pins_follow_every_collider(app, shape, fabric):
    file = {"file": meshes.save(app, meshes.sheet(2, 2, y=0))} if shape == "mesh" else {}
    pins = [{"vertices": [0, 3], "attach": f"{shape}.1"}]
    run = app.simulate({"cloth": grid(4, pinned=pins, **fabric), shape: [file, {**file, **MOVE}]},
                       600)
    for pose, time in zip(run.positions, run.column("time")):
        expected = crossings.carried(run.positions[0, [0, 3]], MOVE, None, time)
        assert abs(pose[[0, 3]] - expected).max() < 1e-5


def flag_on_arm(app, gltf, **mesh):
    """Its first column is held 2 cm beside the arm's upper end."""
    points, faces = meshes.sheet(4, 4, 0.15, 0.15, 0)
    points = points[:, [0, 2, 1]] + [0.07, 0.75, 0]
    pins = [{"vertices": [0, 4, 8, 12], "attach": "mesh"}]
    return points[::4], {"cloth": {"file": meshes.save(app, (points, faces)), "pinned": pins},
                         "mesh": {"file": gltf.save(app), **mesh}}


def test_pins_keep_their_offset_from_a_bending_skin(app):
    held, scene = flag_on_arm(app, arm(0, -60)[0])
    run = app.simulate(scene, 1350, "--strict")
    for pose, time in zip(run.positions, run.column("time")):
        assert abs(pose[::4] - bent(held, -60 * time)).max() < 1e-4


def test_a_lead_in_brings_the_cloth_to_the_first_pose(app):
    held, scene = flag_on_arm(app, arm(-80, -80)[0], lead_in=0.4)
    run = app.simulate(scene, 0, "--strict")
    assert abs(run.positions[0, ::4] - bent(held, -80)).max() < 1e-4
    assert run.column("max_strain")[0] < 0.03 and run.column("kinetic_energy")[0] > 0
    assert abs(app.final(scene, 0, "--set", "mesh.lead_in=0")[::4] - held).max() < 1e-6
    assert "lead-in: 0.4 s" in app("check", app.save(scene)).stdout


def test_a_body_that_starts_in_its_bind_pose_has_no_lead_in(app):
    run = app.simulate(flag_on_arm(app, arm()[0], lead_in=5)[1], 0)
    assert run.column("kinetic_energy")[0] == 0


def test_pins_that_were_left_behind_get_a_warning(app):
    scene = flag_on_arm(app, arm()[0], keyframes=[{"time": 0, "translate": [0, 0, 2]}])[1]
    assert "any keyframe at time 0" in app.refusal(scene, "--strict")


def test_pins_slide_where_the_skin_stretches(app):
    points, faces = meshes.sheet(11, 11, 0.4, 0.4, 0)
    meshes.write_pc2(app.folder / "c.pc2", [points, points * [1.5, 1, 1]])
    cloth = grid(9, fabric="cotton", width=0.2, height=0.2, translate=[0.1, -0.99, 0.1],
                 pinned=[{"vertices": [*range(9)], "attach": "mesh.0"}])
    run = app.simulate({"cloth": cloth, "mesh": {"file": meshes.save(app, (points, faces)),
                                                 "cache": "c.pc2", "cache_fps": 4}}, 1500)
    assert np.linalg.norm(np.diff(run.positions[:, :9], axis=1), axis=2).max() < 0.025 * 1.042
    assert abs(run.positions[-1, :9].mean(0) - [0.3, 0.01, 0.1]).max() < 1e-3


@pytest.mark.parametrize("keys, density", [({"fabric": "wool", "damping": 1}, 0.481),
                                           ({"density": 0.5, "ks": 5}, 0.5)])
def test_soft_pins_sag_by_hookes_law_and_let_go(app, keys, density):
    pins = [{"box": [[-1, 0, -1], [2, 2, 2]], "attach": "sphere", "stiffness": 20, "release": 1}]
    run = app.simulate({"cloth": grid(4, pinned=pins, **keys), "sphere": {"origin": [9, 0, 0]},
                        "wind": VACUUM}, 3000)
    sags = 1 - run.positions[:, :, 1].mean(1)
    assert sags[89] == pytest.approx(density * 9.8 / (16 * 20), rel=0.02)
    assert sags[-1] > sags[89] + 0.01


def test_mistakes_in_the_new_keys(app):
    def refusal(**cloth):
        return app.refusal({"cloth": grid(3, **cloth), "sphere": {}})
    assert "pinned.0.attach: found \"sphere.1\"" in refusal(
        pinned=[{"vertices": [0], "attach": "sphere.1"}])
    assert "either attach, or keyframes" in refusal(
        pinned=[{"vertices": [0], "attach": "sphere", **MOVE}])
    assert "cloth.ignore: found \"hand\"" in refusal(ignore=["sphere.0", "hand"])
    assert "springs cannot have it" in refusal(elastic={"vertices": [0, 1]})
    assert "both ends of no edge" in refusal(fabric="silk", elastic={"vertices": [0, 2]})


@pytest.mark.parametrize("fabric", [{}, {"fabric": "cotton"}])
@pytest.mark.parametrize("shape", ["sphere", "box", "capsule", "plane", "mesh"])
def test_a_cloth_falls_through_what_it_ignores(app, shape, fabric):
    keys = {"mesh": {"file": meshes.save(app, meshes.sheet(2, 2, y=0.3))},
            "plane": {"point": [0, 0.3, 0]}}.get(shape, {})
    cloths = [grid(7, width=0.3, height=0.3, translate=[0.35, y, 0.35], **fabric)
              for y in (-0.58, -0.55)]
    cloths[0]["ignore"] = shape
    run = app.simulate({"cloth": cloths, shape: keys, "wind": VACUUM}, 1500, "--strict")
    assert run.positions[-1, :49, 1].max() < -0.05 and run.positions[-1, 49 + 24, 1] > 0.29


@pytest.mark.parametrize("ignore, falls", [([], [0, 0]), (["Elbow"], [0, 1]),
                                           (["shoulder"], [1, 1]), (["skin"], [1, 1])])
def test_a_cloth_ignores_joints_with_their_children_and_parts(app, ignore, falls):
    cloths = [grid(7, fabric="denim", width=0.15, height=0.15, translate=[x, -0.94, -0.075],
                   ignore=ignore) for x in (0.1, 0.75)]
    body = {"file": arm()[0].save(app), "animation": "none", "rotate": [0, 0, -90], "friction": 1}
    run = app.simulate({"cloth": cloths, "mesh": body, "wind": VACUUM}, 700, "--strict")
    assert (run.positions[-1, [24, 49 + 24], 1] < 0).tolist() == falls


def test_the_stump_of_an_ignored_joint_is_closed(app):
    cloth = grid(3, fabric="denim", width=0.02, height=0.02, translate=[-0.01, -0.4, -0.01],
                 ignore="elbow")
    body = {"file": arm()[0].save(app), "animation": "none"}
    assert abs(app.final({"cloth": cloth, "mesh": body}, 900)[:, 1] - 0.5).max() < 0.005


@pytest.mark.parametrize("fabric", ["cotton", "jersey"])
def test_elastic_shrinks_by_its_factor(app, fabric):
    cloth = grid(6, fabric=fabric, width=0.2, height=0.1, damping=1,
                 elastic={"box": [[-1, 0, -1], [1, 2, 1]], "factor": 0.7})
    points = app.final({"cloth": cloth, "simulation": {"gravity": [0, 0, 0]}}, 900)
    rows = points.reshape(6, 6, 3)
    for axis, length in enumerate([0.02, 0.04]):  # a yarn is slack in the first 1.6% of compression
        assert np.linalg.norm(np.diff(rows, axis=axis), axis=2).mean() == pytest.approx(
            0.7 * length, rel=0.016)


@pytest.mark.parametrize("fabric, factor", [("cotton", 0.88), ("jersey", 0.7)])
def test_a_waistband_holds_a_skirt_on_a_straight_body(app, fabric, factor):
    skirt = meshes.lathe([(0.11 + max(0.96 - y, 0) / 3, y) for y in np.linspace(1, 0.8, 11)], 32)
    pole = meshes.lathe([(0, 0), (0.1, 0), (0.1, 1.2), (0, 1.2)], 24)
    scene = {"cloth": {"file": meshes.save(app, skirt), "fabric": fabric},
             "mesh": {"file": meshes.save(app, pole)}}
    assert app.final(scene, 900)[:, 1].max() < 0.8
    scene["cloth"]["elastic"] = {"box": [[-1, 0.955, -1], [1, 2, 1]], "factor": factor}
    run = app.simulate(scene, 900, "--strict")
    assert run.positions[-1, :, 1].max() > 0.98 and not crossings.by_frame(run, app.folder).any()


def patting_figure(degrees=11):
    """A thick post, and a thin arm that sweeps through the post's side and back. At 11 degrees its
    end is 3 cm deep. The file also has a wide floor."""
    post = meshes.lathe([(0, 0), *[(0.15, y) for y in np.linspace(0, 1.2, 13)], (0, 1.2)], 20)
    rod = meshes.lathe([(0, 0.5), *[(0.03, y) for y in np.linspace(0.52, 1.1, 20)], (0, 1.12)], 8)
    shoulder = np.array([0.26, 1.1, 0])
    points = np.vstack([post[0], rod[0] + [0.26, 0, 0]])
    faces = [*post[1], *(np.array(rod[1]) + len(post[0]))]
    gltf = Gltf()
    joints = [[k >= len(post[0]), 0, 0, 0] for k in range(len(points))]
    skin = {"JOINTS_0": gltf.accessor(joints, 5121),
            "WEIGHTS_0": gltf.accessor([[1, 0, 0, 0]] * len(points))}
    gltf.add("nodes", children=[1])
    gltf.add("nodes", translation=shoulder.tolist())
    gltf.node(gltf.primitive((points, [face[::-1] for face in faces]), skin), skin=0)
    gltf.node(gltf.primitive(meshes.sheet(2, 2, 2.6, 2.6, -0.1)), translation=[-1.3, 0, -1.3])
    unbind = np.tile(np.eye(4), (2, 1, 1))
    unbind[1, 3, :3] = -shoulder
    gltf.add("skins", joints=[0, 1], inverseBindMatrices=gltf.accessor(unbind))
    gltf.animate((1, "rotation", [0, 0.2, 0.35, 0.5, 0.7], [
        quaternion(Z, 0), quaternion([0.8, 0, -0.6], 16), quaternion(Z, -degrees),
        quaternion([-0.8, 0, -0.6], 16), quaternion(Z, 0)], "LINEAR"))
    return gltf


@pytest.mark.parametrize("degrees", [11, 24])
def test_a_hand_that_sinks_into_the_body_lets_the_skirt_go(app, degrees):
    skirt = meshes.lathe([(0.16 + (0.8 - y) / 12, y) for y in np.linspace(0.8, 0.35, 16)], 36)
    cloth = {"file": meshes.save(app, skirt),
             "pinned": [{"box": [[-1, 0.79, -1], [1, 1, 1]], "attach": "mesh.0"}]}
    scene = {"cloth": cloth, "mesh": {"file": patting_figure(degrees).save(app)}}
    assert ("a limb sinks deep" in app("check", app.save(scene)).stdout) == (degrees == 24)
    run = app.run(scene, "--seconds", 0.9, "--fps", 30, "--no-render", "--export", "npy,glb",
                  "--strict")
    counts = body_crossings(run, app.folder)
    assert counts[8:13].any() and not counts[18:].any() and run.column("max_strain").max() < 0.1


def body_crossings(run, folder):
    """By frame, with the mesh as it is drawn."""
    export, counter = Export(run.path / "scene.glb"), crossings.Counter(run, folder)
    return np.array([counter.through(cloth, body, export.triangles("mesh.0"))
                     for cloth, body in zip(run.positions, export.poses("mesh.0"))])


@pytest.mark.unsanitized
def test_the_walk_example_stays_dressed(app):
    scene = json.loads(app("example", "walk").stdout)
    assert scene == json.loads((ROOT / "scenes/walk.json").read_text())
    run = app.run(scene, "--seconds", 1.2, "--fps", 10, "--no-render", "--export", "npy,glb",
                  "--strict")
    assert not run.column("crossings").any() and not body_crossings(run, app.folder).any()
    assert run.column("max_strain").max() < 0.1
    assert Export(run.path / "scene.glb").poses("cloth.1")[-1, :30, 1].min() > 1.03  # its waist


def test_a_dressed_character_is_identical_everywhere_and_when_resumed(app):
    skirt = meshes.lathe([(0.16, y) for y in np.linspace(0.8, 0.5, 8)], 20)
    band = [[-1, 0.79, -1], [1, 1, 1]]
    scene = {"cloth": [{"file": meshes.save(app, skirt), "elastic": {"box": band, "factor": 0.97},
                        "pinned": [{"box": band, "attach": "mesh.0"}]},
                       grid(3, fabric="silk", width=0.1, height=0.1, translate=[0, 0.25, 0],
                            ignore="Node_1",
                            pinned=[{"vertices": [0], "attach": "mesh.0", "stiffness": 3}])],
             "mesh": {"file": patting_figure().save(app), "speed": 4, "loop": True},
             "render": {"width": 24, "height": 24}}
    words = "--fps", 30, "--export", "glb"
    whole = app.run(scene, "--steps", 540, *words).contents
    for steps in 0, 203, 540:
        resumed = app.run(scene, "--steps", steps, *words, "--resume", out="resumed")
    others = [app.run(scene, "--steps", 540, *words, "--simd", simd, "--threads", 1 + i % 3)
              for i, simd in enumerate(instruction_sets(app))]
    for run in resumed, *others:
        assert all(run.contents[name] == whole[name] for name in ("scene.glb", "frames.csv"))
