import os
import signal
import subprocess

import numpy as np
import pytest

from harness import Folder, grid, probe, wait_for

SCENE = {"cloth": grid(6, pinned=[[0, 0]]),
         "render": {"width": 97, "height": 65, "background": "#d03020"}}


def first_frame(path, *decoder):
    video = probe(path)
    raw = subprocess.check_output(["ffmpeg", "-v", "error", *decoder, "-i", path, "-frames:v", "1",
                                   "-f", "rawvideo", "-pix_fmt", "rgba", "-"])
    return np.frombuffer(raw, np.uint8).reshape(video["height"], video["width"], 4).astype(int)


def with_ffmpeg(app, script):
    (app.folder / "ffmpeg").write_text("#!/bin/sh\n" + script)
    (app.folder / "ffmpeg").chmod(0o755)
    return {**os.environ, "PATH": f"{app.folder}:{os.environ['PATH']}"}


@pytest.mark.parametrize("ending", ["mp4", "WebM", "gif"])
def test_real_time_true_colours_and_odd_sizes(app, ending):
    name = f"-it's a:$(b) %d.{ending}"
    run = app.run(SCENE, "--seconds", 1, f"--video={name}")
    path = app.folder / name
    duration = subprocess.check_output(
        ["ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", path])
    assert float(duration) == pytest.approx(91 / 90, abs=0.02) and run.manifest["frames"] == 91
    assert probe(path)["nb_read_frames"] in (("50", "51") if ending == "gif" else ("91",))
    assert abs(first_frame(path)[-1, -1] - [0xd0, 0x30, 0x20, 255]).max() <= 3
    if ending != "gif":
        tags = [probe(path)[key]
                for key in ("pix_fmt", "color_space", "color_primaries", "color_transfer")]
        assert tags == ["yuv420p", "bt709", "bt709", "iec61966-2-1"]


def test_the_filters_suit_old_and_new_ffmpegs(app):
    """Version 4 has no source_fps, and from version 7 only setparams sets the tags."""
    env = with_ffmpeg(app, 'echo "$@" >>words; cat >/dev/null; echo video >&3')
    for name in "v.gif", "v.mp4":
        app.run(SCENE, "--steps", 0, "--video", name, env=env)
    gif, mp4 = (app.folder / "words").read_text().splitlines()
    assert " fps=50," in gif and "setparams" in mp4


def test_transparency(app):
    for name, decoder, alpha in [("a.webm", ["-c:v", "libvpx-vp9"], 0), ("a.gif", [], 0),
                                 ("a.mp4", [], 255)]:
        app.run(SCENE, "--steps", 90, "--set", "render.background=transparent", "--video", name)
        frame = first_frame(app.folder / name, *decoder)
        assert frame[-1, -1, 3] == alpha and frame[..., 3].max() == 255


def test_a_video_alone(app):
    run = app.run(SCENE, "--steps", 60, "--no-render", "--video", "new/v.mp4")
    assert run.names == ["checkpoint.bin", "frames.csv", "run.json"]
    assert probe(app.folder / "new/v.mp4")["nb_read_frames"] == "3"


def test_faults_that_are_found_before_the_run(app):
    run = app.run(SCENE, "--video", "v.mp4", code=3, env={"PATH": str(app.folder)})
    assert "needs ffmpeg" in run.process.stderr and not run.path.exists()
    assert ".webm" in app.run(SCENE, "--video", "v.avi", code=2).process.stderr


@pytest.mark.parametrize("script", ["", "head -c 50000 >/dev/null;", "cat >/dev/null;"])
def test_when_ffmpeg_dies_the_frames_stay(app, script):
    run = app.run(SCENE, "--steps", 3000, "--video", "v.mp4", code=3,
                  env=with_ffmpeg(app, script + "echo no such encoder >&2; exit 7"))
    assert "no such encoder" in run.process.stderr and "exit code 7" in run.process.stderr
    assert run.picture(100).any() and not list(app.folder.glob("*v.mp4"))


@pytest.mark.parametrize("name", ["v.mp4", "v.webm", "v.gif"])
def test_only_our_own_video_is_replaced(app, name):
    words = ["--steps", 30, "--video", name]
    (app.folder / name).write_text("mine")
    assert "--force" in app.run(SCENE, *words, code=3).process.stderr
    assert (app.folder / name).read_text() == "mine"
    app.run(SCENE, *words, "--force")
    app.run(SCENE, *words)
    decoder = ["ffmpeg", "-v", "warning", "-i", app.folder / name, "-f", "null", "-"]
    assert subprocess.run(decoder, capture_output=True, check=True).stderr == b""


def test_ctrl_c_leaves_a_playable_video(app):
    process = app.start(app.save(SCENE), "--seconds", 1e5, "--out", "a", "--video", "v.mp4",
                        start_new_session=True)
    try:
        wait_for(app.folder / "a/frame_00020.png")
    finally:
        os.killpg(process.pid, signal.SIGINT)
    assert process.wait(60) == 130
    frames = Folder(app.folder / "a").manifest["frames"]
    assert probe(app.folder / "v.mp4")["nb_read_frames"] == str(frames)
