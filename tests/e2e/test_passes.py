"""Ground-truth passes, against the geometry that the same run exports."""
import io
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

import crossings
import meshes
from harness import BINARY, ROOT, Folder, grid, instruction_sets, pixels
from reference_camera import dot, unit

ALL = ["--passes", "depth,normal,mask,uv,flow"]
SCENE = {"cloth": grid(12, fabric="silk", translate=[0, -0.55, 0], pinned=[[0, 0]]),
         "sphere": {"keyframes": [{"time": 1, "translate": [0.5, 0, 0], "rotate": [0, 90, 0]}]},
         "plane": {}, "simulation": {"fps": 10, "seconds": 0.25},
         "camera": {"position": [1.4, 0.9, 1.6], "target": [0.5, 0.2, 0.5], "orbit": 20},
         "render": {"width": 161, "height": 90}}


class View:
    """One frame's passes, read as a user would."""

    def __init__(self, run, frame):
        for name in "depth", "normal", "uv", "flow":
            setattr(self, name, np.load(run.path / f"{name}_{frame:05d}.npy"))
        self.mask = pixels(run.path / f"mask_{frame:05d}.png")
        camera = json.loads((run.path / "camera.json").read_text())[frame]
        self.K, self.pose = np.array(camera["K"]), np.array(camera["world_to_camera"])
        y, x = np.indices(self.depth.shape)
        self.pixel = np.dstack([x, y])
        seen = np.dstack([x, y, x * 0 + 1]) @ np.linalg.inv(self.K).T * self.depth[..., None]
        self.points = (seen - self.pose[:3, 3]) @ self.pose[:3, :3]
        self.eye = -self.pose[:3, 3] @ self.pose[:3, :3]

    def project(self, points):
        seen = (points @ self.pose[:3, :3].T + self.pose[:3, 3]) @ self.K.T
        return seen[..., :2] / seen[..., 2:]


def locate(points, corners):
    """Each point's distance from the mesh, its nearest triangle, and its weights there."""
    distances = np.array([crossings.distances(point, corners) for point in points])
    nearest = distances.argmin(1)
    sides = (corners[nearest, 1:] - corners[nearest, :1]).transpose(0, 2, 1)
    shares = (np.linalg.pinv(sides) @ (points - corners[nearest, 0])[..., None])[..., 0]
    return distances.min(1), nearest, np.c_[1 - shares.sum(1), shares][..., None]


def test_cloth_pixels_land_on_the_exported_mesh(app):
    run = app.run(SCENE, *ALL, "--export", "npy,obj")
    triangles = np.load(run.path / "triangles.npy")
    uvs = np.array(re.findall(r"vt (.*) (.*)", (run.path / "cloth_00000.obj").read_text()), float)
    for frame in 2, 3:  # the last is half a frame long
        view, before = View(run, frame), View(run, frame - 1)
        cloth = view.mask == 1
        off, nearest, weights = locate(view.points[cloth], run.positions[frame][triangles])
        assert cloth.sum() > 1000 and off.max() < 1e-4
        assert abs((uvs[triangles[nearest]] * weights).sum(1) - view.uv[cloth]).max() < 1e-3
        earlier = (run.positions[frame - 1][triangles[nearest]] * weights).sum(1)
        assert abs(before.project(earlier) - (view.pixel + view.flow)[cloth]).max() < 0.02
        assert abs(view.flow[cloth]).max() > 2


def test_colliders_and_their_motion(app):
    run = app.run(SCENE, *ALL, "--no-render", "-a", 200, "-o", 200, "--set", "cloth.translate.0=9")
    assert run.manifest["objects"] == {"1": "cloth.0", "2": "sphere.0", "3": "plane.0"}
    view, before = View(run, 2), View(run, 1)
    ball, floor = view.mask == 2, view.mask == 3
    outward = view.points[ball] - [0.6, 0.2, 0.5]
    assert abs(np.linalg.norm(outward, axis=1) - 0.2).max() < 1e-4
    assert abs(view.normal[ball] - unit(outward)).max() < 0.02
    earlier = crossings.turned(outward, [0, -9, 0]) + [0.55, 0.2, 0.5]
    assert abs(before.project(earlier) - (view.pixel + view.flow)[ball]).max() < 0.01
    assert abs(view.points[floor][:, 1]).max() < 2e-4 and (view.normal[floor] == [0, 1, 0]).all()
    assert abs(before.project(view.points[floor]) - (view.pixel + view.flow)[floor]).max() < 0.01


def test_a_cached_mesh_flows(app):
    shape = meshes.sheet(3, 3, 1, 1, 0)
    meshes.write_pc2(app.folder / "m.pc2", [shape[0], shape[0] + [0.1, 0, 0]])
    scene = {**SCENE, "cloth": grid(2, translate=[9, 0, 0]), "sphere": [], "plane": [],
             "mesh": {"file": meshes.save(app, shape), "cache": "m.pc2"}}
    run = app.run(scene, *ALL)
    view, before = View(run, 1), View(run, 0)
    seen = view.mask == 2
    earlier = before.project(view.points[seen] - [0.1, 0, 0])
    assert abs(earlier - (view.pixel + view.flow)[seen]).max() < 0.01


def test_the_passes_agree_with_each_other_and_with_the_picture(app):
    words = [*ALL, "--set", "render.background=transparent", "--set", "plane=[]"]
    run, sharp = (app.run(SCENE, *words, "--set", f"render.samples={n}") for n in (4, 1))
    assert not View(run, 0).flow.any()
    for frame in range(4):
        view = View(run, frame)
        seen = view.mask > 0
        assert (seen == (view.depth > 0)).all() and (seen == sharp.picture(frame)[..., 3]
                                                     / 255).all()
        assert not any(values[~seen].any() for values in (view.normal, view.uv, view.flow))
        assert np.linalg.norm(view.normal[seen], axis=1) == pytest.approx(1, abs=1e-5)
        assert (dot(view.normal, view.eye - view.points)[seen] > 0).all()
        assert view.depth.dtype == np.float32 and view.uv.shape == (90, 161, 2)
        assert (view.depth == View(sharp, frame).depth).all()
    assert view.K[:2, 2].tolist() == [80, 44.5] and np.linalg.det(view.pose) == pytest.approx(1)


def test_what_stands_still_has_no_flow(app):
    view = View(app.run(SCENE, *ALL, "--set", "camera.orbit=0"), 2)
    assert not view.flow[view.mask == 3].any() and view.flow[view.mask == 1].any()


def test_they_are_the_same_on_any_hardware_and_in_any_company(app):
    def hashes(*words):
        return [{key: row[key] for key in row if key.endswith("_hash") and key != "pixel_hash"}
                for row in app.run(SCENE, "--size", "300x200", *words).rows]
    usual = hashes(*ALL)
    for threads, simd in enumerate(instruction_sets(app), 1):
        assert hashes(*ALL, "--no-render", "--simd", simd, "--threads", threads) == usual
    for shader in "wireframe", "displacement":
        assert hashes(*ALL, "--shader", shader) == usual
    assert hashes(*ALL, "--last") == usual[-1:]
    assert hashes("--passes", "FLOW")[2]["flow_hash"] == usual[2]["flow_hash"]


@pytest.mark.parametrize("words", [[], ["--last"], ["--no-render"]])
def test_resuming(app, words):
    whole = app.run(SCENE, *ALL, *words).contents
    for steps in 0, 100, 270, 271, 540, 675:
        run = app.run(SCENE, *ALL, *words, "--steps", steps, "--resume", out="a")
    assert run.contents == whole
    assert "--passes" in app.run(SCENE, *words, "--resume", out="a", code=2).process.stderr


def test_a_pass_that_is_cut_short_stops_a_resume_and_a_new_run_removes_them_all(app):
    path = app.run(SCENE, *ALL, out="a").path / "uv_00001.npy"
    path.write_bytes(path.read_bytes()[:-1])
    assert path.name in app.run(SCENE, *ALL, "--resume", out="a", code=2).process.stderr
    assert app.run(SCENE, "--force", out="a").names == app.run(SCENE).names


def test_bad_usage(app):
    assert "depth, normal" in app.run(SCENE, "--passes", "depth,z", code=2).process.stderr
    crowd = {**SCENE, "plane": [], "sphere": [{"origin": [9, 9, 9]}] * 254 + [{}]}
    assert "255" in app.run(crowd, "--passes", "mask", code=2).process.stderr
    del crowd["sphere"][0]
    assert View(app.run(crowd, *ALL, "--steps", 0, "-a", 4, "-o", 4), 0).mask.max() == 255


@pytest.mark.parametrize("golden", [[], ["--hashes-only"]])
@pytest.mark.parametrize("words", [[], ["--no-render"]])
def test_compare(app, golden, words):
    run = app.run(SCENE, *ALL, *words, out="a")
    app("compare", "g", "a", "--update", *golden)
    app("compare", "g", "a", "--update")
    assert ("flow_00003.npy" in Folder(app.folder / "g").names) == (not golden)
    depth = np.load(run.path / "depth_00001.npy")
    np.save(run.path / "depth_00001.npy", depth)
    app("compare", "g", "a")
    cameras = (run.path / "camera.json").read_text()
    for spoilt in ["[]"] + ([] if golden else [cameras.replace("80", "81")]):
        (run.path / "camera.json").write_text(spoilt)
        assert "camera.json" in app("compare", "g", "a", code=1).stdout
    (run.path / "camera.json").write_text(cameras, newline="\r\n")
    depth[50, 50] = np.nextafter(depth[50, 50], np.float32(9))
    np.save(run.path / "depth_00001.npy", depth)
    shutil.copy(run.path / "mask_00000.png", run.path / "mask_00002.png")
    (run.path / "uv_00003.npy").unlink()
    said = app("compare", "g", "a", code=1).stdout
    assert re.findall(r"(\d)(?:\.png)?: (\w+) .*passes: (.*)", said) == [
        ("1", "changed", "depth"), ("2", "changed", "mask"), ("3", "missing", "uv")]
    app.run(SCENE, *words, "--force", out="a")
    app("compare", "g", "a", code=1)
    assert "lacks passes" in app("compare", "g", "a", "--update", code=2).stderr


def test_the_manuals_point_cloud(app):
    page = (ROOT / "docs/datasets.md").read_text()
    commands, script = (re.search(f"```{kind}\n(.*?)```", page, re.S)[1]
                        for kind in ("sh", "python"))
    assert script.count("\n") <= 10
    subprocess.run(commands.replace("clothsim-batch", BINARY), shell=True, check=True,
                   cwd=app.folder)
    subprocess.run([sys.executable, "-c", script], check=True, cwd=app.folder)
    cloud = np.loadtxt(io.StringIO((app.folder / "cloud.xyz").read_text()))
    run = Folder(app.folder / "run")
    corners = run.positions[-1][np.load(run.path / "triangles.npy")]
    assert len(cloud) > 5000 and locate(cloud[::100], corners)[0].max() < 1e-4
