"""A run that was stopped and resumed ends with the files of an unbroken one."""
import os
import random
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

from harness import Folder, content, grid, probe, stock, wait_for

SCENE = {"cloth": grid(20, orientation=1, pinned=[[0, 0]]), "plane": {}, "sphere": {},
         "render": {"width": 64, "height": 48}}
KILLS = int(os.environ.get("KILLS", 6))


@pytest.mark.parametrize("words", [[], ["--last"], ["--no-render"], ["--until-rest", "--last"]])
def test_more_steps(app, words):
    words = [*words, "--export", "npy"]
    for threads, steps in enumerate([0, 0, 45, 50, 60, 60, 1000, 2000], 1):
        run = app.run(SCENE, *words, "--steps", steps, "--resume", "--threads", threads, out="a")
        assert run.contents == app.run(SCENE, *words, "--steps", steps).contents
    assert "Resumed at step 1000" in run.process.stderr


def test_a_longer_scene_is_the_same_scene(app):
    app.run(SCENE, "--set", "simulation.seconds=0.1", out="a")
    longer = ["--set", "simulation.seconds=0.2"]
    run = app.run(SCENE, *longer, "--resume", out="a")
    assert "step 270" in run.process.stderr and run.contents == app.run(SCENE, *longer).contents


@pytest.mark.parametrize("words", [[], ["--last"]])
def test_until_rest_stops_where_it_would_have(app, words):
    words = [stock("plane", **grid(8)), "--until-rest", "--no-render", *words]
    whole = app.run(*words, "--seconds", 9)
    assert whole.manifest["steps"] < 9 * 2700
    for steps in 1001, whole.manifest["steps"] - 301, 9 * 2700, 10 * 2700:
        run = app.run(*words, "--steps", steps, "--resume", out="a")
    assert run.contents == whole.contents


@pytest.mark.parametrize("name, words", [
    ("v.mp4", []), ("v.gif", []), ("v.webm", ["--set", "render.background=transparent"]),
    ("v.mp4", ["--no-render"])])
def test_video(app, name, words):
    def run(out, *more):
        return app.run(SCENE, *words, "--video", f"{out}/{name}", *more, out=out)
    run("a", "--steps", 200)
    resumed = run("a", "--steps", 400, "--resume")
    assert ("starts again" in resumed.process.stderr) == ("--no-render" in words)
    assert resumed.contents == run("b", "--steps", 400).contents


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_signals(app, number):
    def words(out):
        return ["--export", "npy", "--video", f"{out}/v.mp4", "--checkpoint-every", 0.02]
    process = app.start(app.save(SCENE), "--seconds", 1e4, "--out", "a", *words("a"))
    try:
        wait_for(app.folder / "a/frame_00009.png")
        (app.folder / "a/checkpoint.bin").unlink()  # it may be that of step 0
        wait_for(app.folder / "a/checkpoint.bin")
    finally:
        process.send_signal(number)
    assert process.wait(60) in (128 + number, -signal.SIGKILL)
    steps = 30 * len(Folder(app.folder / "a").rows) + 100
    run = app.run(SCENE, "--steps", steps, "--resume", *words("a"), out="a")
    assert "Resumed" in run.process.stderr
    assert run.contents == app.run(SCENE, "--steps", steps, *words("b"), out="b").contents
    assert int(probe(run.path / "v.mp4")["nb_read_frames"]) == len(run.rows)


@pytest.mark.unsanitized
def test_kills_at_random_moments(app):
    rng = random.Random(5)
    words = [app.save(SCENE), "--steps", 6000, "--export", "npy", "--checkpoint-every", 0.01]
    start = time.monotonic()
    whole = app.run(*words).contents
    duration = time.monotonic() - start
    kills = 0
    while kills < KILLS:
        process = app.start(*words, "--out", "a", "--resume", "--threads", rng.randint(1, 4),
                            stderr=subprocess.DEVNULL)
        time.sleep(rng.uniform(0, duration))
        process.kill()
        assert process.wait() in (0, -signal.SIGKILL)
        kills += process.returncode != 0
        if rng.random() < 0.7 or kills == KILLS:  # or else the resumed run is killed too
            assert app.run(*words, "--resume", out="a").contents == whole
            shutil.rmtree(app.folder / "a")


def test_frames_before_any_timed_checkpoint_are_safe_from_another_scene(app):
    process = app.start(app.save(SCENE), "--seconds", 1e4, "--out", "a")
    try:
        wait_for(app.folder / "a/frame_00002.png")
    finally:
        process.kill()
    process.wait()
    before = Folder(app.folder / "a").contents
    assert app.run(SCENE, "--set", "cloth.ks=9", "--resume", out="a", code=2).contents == before


def rewrite(change, name="checkpoint.bin"):
    def spoil(folder):
        path = folder / name
        path.write_bytes(change(path.read_bytes()))
    return spoil


@pytest.mark.parametrize("spoil, words, reason", [
    (rewrite(lambda data: data[:-1]), [], "checksum"),
    (rewrite(lambda data: data[:-99] + bytes([data[-99] ^ 1]) + data[-98:]), [], "checksum"),
    (rewrite(lambda data: b""), [], "damaged"),
    (rewrite(lambda data: data.replace(b"checkpoint 2", b"checkpoint 9")), [], "newer version"),
    (lambda folder: (folder / "frame_00001.png").unlink(), [], "frame_00001.png is missing"),
    (lambda folder: (folder / "frames.csv").write_text(""), [], "frames.csv lacks"),
    (lambda folder: os.truncate(folder / "positions.npy", 999), [], "positions.npy"),
    (lambda folder: os.truncate(folder / "frame_00002.png", 99), [], "00002.png is missing or"),
    (rewrite(lambda data: data[:200] + b"abcd" + data[204:], "positions.npy"), [], "positions"),
    (rewrite(lambda data: data.replace(b"5000", b"50"), "run.json"), [], "its frames are of"),
    (None, ["--set", "cloth.ks=5000.000000000001"], "cloth.ks"),
    (None, ["--set", "sphere.friction=0.4"], "sphere.0.friction was 0.3 and is 0.4"),
    (None, ["--last"], "--last"), (None, ["--steps", 60], "reached step 100")])
def test_refusals_lose_nothing(app, spoil, words, reason):
    run = app.run(SCENE, "--steps", 100, "--export", "npy", out="a")
    if spoil:
        spoil(run.path)
    before = run.contents
    refused = app.run(SCENE, "--steps", 200, "--export", "npy", *words, "--resume", out="a", code=2)
    assert reason in refused.process.stderr and run.contents == before


def test_assets_count_by_their_pixels(app):
    def run(level, **options):
        app.save_image("t.png", np.full((2, 2, *options.pop("channels", ())), level, np.uint8))
        return app.run(SCENE, "--set", "cloth.material.texture=t.png", "--steps", 40, "--resume",
                       out="a", **options)
    run(9)
    assert "Resumed" in run(9, channels=[3]).process.stderr
    assert "asset" in run(10, code=2).process.stderr


def test_resuming_replaces_nobody_elses_file(app):
    run = app.run(SCENE, "--steps", 30, out="a")
    (run.path / "frame_00003.png").write_text("mine")
    before = run.contents
    assert app.run(SCENE, "--steps", 300, "--resume", out="a", code=3).contents == before


def test_a_sweep(app):
    def sweep(out, values, steps, *words, **options):
        app("sweep", app.save(SCENE), "--vary", f"cloth.ks={values}", "--steps", steps, "--out",
            out, "--sheet", f"{out}/sheet.png", "--times", "0.01,0.02", *words, **options)
        root = app.folder / out
        return {path.relative_to(root): content(path) for path in root.rglob("*.*")}
    before = sweep("a", "50,500", 100)
    assert sweep("a", "50,600", 200, "--resume", code=2) == before
    assert sweep("a", "50", 200, "--resume", code=2) == before
    assert sweep("a", "50,500", 200, "--resume") == sweep("b", "50,500", 200)


def test_pins_that_have_let_go_are_free_from_the_first_step(app):
    pins = [{"box": [[-9] * 3, [9] * 3], "release": 0.001}]
    scene = {"cloth": grid(3, self_collision="surface", translate=[0, -0.6, 0], pinned=pins),
             "sphere": {"origin": [0.3, 0.19, 0.3]}}
    for steps in 0, 300, 301, 400:
        run = app.run(scene, "--no-render", "--steps", steps, "--resume", out="a")
    assert run.rows == app.run(scene, "--no-render", "--steps", 400).rows
