"""--export glb. viewers.py gives such files to Khronos's validator and to three.js."""
import io

import numpy as np
import pytest
from PIL import Image

import crossings
import meshes
from gltf_files import Export, apart, arm, bent, blender_poses, painted
from harness import grid, wait_for

SLIDE = {"keyframes": [{"time": 0.3, "translate": [0.1, 0, 0], "rotate": [0, 400, 20]}]}


def full_scene(app):
    """Every kind of object, with seams, unused vertices, textures, and a camera that moves."""
    (app.folder / "seam.obj").write_text(
        "v 0 1 2\nv 9 9 9\nv 1 1 2\nv 1 1 3\nv 0 1 3\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0.5 0.5\n"
        "f 1/1 3/2 4/3\nf 1/4 4/3 5/2\n")
    texture = app.save_image("t.png", np.arange(192, dtype=np.uint8).reshape(8, 8, 3))
    return {"cloth": [grid(5, fabric="silk", pinned=[[0, 0]],
                           material={"texture": texture, "uv_scale": 2}),
                      {"file": "seam.obj", "scale": 1},
                      {"file": painted().save(app, "p.glb"), "translate": [0, 0.2, -1]}],
            "mesh": [{"file": arm(0, 60)[0].save(app), "translate": [2, 0, 0]},
                     {"file": meshes.save(app, meshes.sheet(2, 2, y=-1))}],
            "sphere": {"material": {"shader": "mirror"}}, "box": {"center": [-1, 0.2, 0], **SLIDE},
            "capsule": {"material": {"shader": "texture"}}, "plane": {"point": [0, -2, 0]},
            "lights": [{"position": [1, 2, 3], "intensity": [4, 2, 1]}, {"direction": [0, -1, 0]}],
            "camera": {"position": [0, 1, 5], "target": [0, 1, 0], "orbit": 90},
            "simulation": {"fps": 10, "seconds": 0.35}}


def export_of(app, scene, *words):
    run = app.run(scene, "--no-render", "--export", "glb,npy", *words)
    return run, Export(run.path / "scene.glb")


def test_cloths_keep_their_order_uvs_and_textures(app):
    run, export = export_of(app, full_scene(app))
    for i, expected in enumerate(np.split(run.positions, [25, 30], axis=1)):
        assert abs(export.poses(f"cloth.{i}")[:, :expected.shape[1]] - expected).max() < 1e-6
    assert export.triangles("cloth.1").tolist() == [[0, 2, 3], [5, 3, 4]]
    primitive = export.primitives("cloth.0")[0]
    assert export.array(primitive["attributes"]["TEXCOORD_0"]).max(0).tolist() == [2, 2]
    look = export.json["materials"][primitive["material"]]["pbrMetallicRoughness"]
    texture = export.json["textures"][look["baseColorTexture"]["index"]]
    image = export.json["images"][texture["source"]]
    stored = np.asarray(Image.open(io.BytesIO(export.view(image["bufferView"]))))
    assert stored.ravel().tolist() == [*range(192)] and len(export.primitives("cloth.2")) == 2


def test_a_large_texture_is_stored_whole(app):
    noise = np.random.default_rng(0).integers(256, size=(150, 200, 3), dtype=np.uint8)
    scene = {"cloth": grid(2, material={"texture": app.save_image("t.png", noise)})}
    export = export_of(app, scene, "--steps", 0)[1]
    stored = export.view(export.json["images"][0]["bufferView"])
    assert (np.asarray(Image.open(io.BytesIO(stored))) == noise).all()
    assert len(stored) == noise.size + 6 * 150 + 63


@pytest.mark.unsanitized
def test_blender_plays_it(app):
    run, _ = export_of(app, full_scene(app))
    times = run.column("time")
    seen = blender_poses(app, run.path / "scene.glb", times)
    assert abs(seen["MESH:cloth.0"] - run.positions[:, :25]).max() < 1e-4
    corners = crossings.BOX_CORNERS * 0.2 + [-1, 0.2, 0]
    for frame, time in enumerate(times):
        assert apart(seen["MESH:box.0"][frame],
                     crossings.carried(corners, SLIDE, [-1, 0.2, 0], time)) < 1e-4
        assert apart(seen["MESH:mesh.0"][frame], bent(arm()[1], 60 * time) + [2, 0, 0]) < 1e-4
        turn = np.pi / 2 * time
        camera = next(places for name, places in seen.items() if name.startswith("CAMERA"))
        assert apart(camera[frame], [[5 * np.sin(turn), 1, 5 * np.cos(turn)]]) < 1e-4
    assert sum(name.startswith("LIGHT") for name in seen) == 2


def test_we_read_our_own_export(app):
    run, _ = export_of(app, {"cloth": grid(4, pinned=[[0, 0]])}, "--steps", 300)
    again = export_of(app, {"cloth": grid(2, translate=[9, 0, 0]),
                            "mesh": {"file": str(run.path / "scene.glb")}}, "--steps", 300)[1]
    assert max(map(apart, again.poses("mesh.0"), run.positions)) < 1e-5


def test_its_size_is_linear_in_the_frames(app):
    sizes = [(export_of(app, {"cloth": grid(3)}, "--fps", 2700, "--steps", steps)[0].path
              / "scene.glb").stat().st_size for steps in (200, 2000)]
    assert sizes[1] < 10.5 * sizes[0]


@pytest.mark.parametrize("side, seconds, limit", [(200, 60, "4 GiB"), (2, 800, "morph weights")])
def test_a_run_past_the_formats_limit_is_refused_at_the_start(app, side, seconds, limit):
    run = app.run({"cloth": grid(side)}, "--export", "glb", "--seconds", seconds, code=2)
    assert limit in run.process.stderr and not run.path.exists()


def test_a_killed_run_resumes_to_the_same_file(app):
    scene = app.save({"cloth": grid(20), "sphere": {}})
    words = "--steps", 1500, "--size", "16x16", "--export", "glb", "--checkpoint-every", 0
    whole = app.run(scene, *words)
    process = app.start(scene, "--out", "killed", "--quiet", *words)
    wait_for(app.folder / "killed/frame_00005.png")
    process.kill()
    process.wait()
    resumed = app.run(scene, *words, "--resume", out="killed")
    assert resumed.names == whole.names
    assert resumed.contents["scene.glb"] == whole.contents["scene.glb"]
