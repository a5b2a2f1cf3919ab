"""Runs that version 1.0 began go on as they began, though their scenes now have other defaults.

tests/stored/ was written by 1.0.0, from the commands in its commands.txt. Its scene has a cache
with no cache_fps, a z-up mesh with a rounded seam, a turned and transparent PNG, and an HDR file.
"""
import os
import shutil

import pytest

import meshes
from harness import ROOT, Folder

RUN = ["scene.json", "--export", "npy,pc2"]
SWEEP = ["sweep", "scene.json", "--vary", "cloth.scale=1,2", "--steps", 60, "--out", "sweep"]


@pytest.fixture(autouse=True)
def stored(app):
    shutil.copytree(ROOT / "tests/stored", app.folder, dirs_exist_ok=True)
    for path in app.folder.rglob("*"):
        os.utime(path, (1e9, 1e9))  # a checkout keeps no times


def test_a_run_moves_as_1_0_would_have_moved_it(app):
    before = Folder(app.folder / "run").contents
    for steps in 150, 300:
        assert "Resumed" in app(*RUN, "--out", "run", "--steps", steps, "--resume").stderr
    run, peer = Folder(app.folder / "run"), Folder(app.folder / "whole")
    # After frame 5 the floor crushes the cloth past its slack, which was larger in 1.0.
    assert run.positions[:6] == pytest.approx(peer.positions[:6], abs=1e-4)
    assert all(run.contents[name] == before[name] for name in ("frame_00001.png", "rest.obj"))
    assert abs(app.final(app.folder / "scene.json", 150) - peer.positions[5]).max() > 0.01


def test_a_vertical_grid_keeps_the_uvs_that_it_began_with(app):
    app("plain.json", "--set", "cloth.orientation=1", "--steps", 60, "--no-render",
        "--export", "obj", "--out", "upright", "--resume")
    first, last = (meshes.read_obj(app.folder / f"upright/cloth_0000{i}.obj")[1] for i in (0, 2))
    assert (first == last).all()


def test_an_unfinished_run_is_not_thrown_away(app):
    record = app.folder / "run/run.json"
    record.write_text(record.read_text().replace('"complete"', '"interrupted"'))
    assert "--resume" in app(*RUN, "--out", "run", code=2).stderr


def test_a_sweep_goes_on_with_the_defaults_and_cameras_that_it_began_with(app):
    assert "--resume" in app(*SWEEP, code=2).stderr
    assert "1 were complete already" in app(*SWEEP, "--resume").stderr
    app(*SWEEP, "--resume")
    scene = Folder(app.folder / "sweep/00001").manifest["scene"]
    assert scene["mesh"][0]["cache_fps"] == 90
    assert scene["camera"] != Folder(app.folder / "sweep/00000").manifest["scene"]["camera"]


def test_a_sweep_notices_a_mesh_that_has_changed(app):
    mesh = app.folder / "panels.obj"
    mesh.write_text(mesh.read_text().replace("v 0 0 0", "v 0 0.01 0"))
    assert "asset" in app(*SWEEP, "--resume", code=2).stderr


def test_a_run_is_replaced_by_the_same_scene_unless_a_file_is_newer(app):
    words = ["plain.json", "--steps", 0, "--out", "plain"]
    assert "another scene" in app(*words, "--set", "cloth.ks=9", code=2).stderr
    os.utime(app.folder / "plain/frame_00000.png")
    assert "has changed" in app(*words, code=2).stderr
    os.utime(app.folder / "plain/frame_00000.png", (1e9, 1e9))
    assert "Replaced" in app(*words).stderr
