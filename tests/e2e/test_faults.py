"""Each fault gives one message and its exit code, leaves whole files, and can be resumed."""
import itertools
import os
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import patterns
from gltf_files import arm, painted
from harness import BINARY, Folder, grid, wait_for

SCENE = {"cloth": grid(6), "plane": {}, "render": {"width": 24, "height": 16, "shadows": False}}
WORDS = ["--export", "npy,obj,pc2,glb", "--passes", "mask,flow", "--threads", 1,
         "--checkpoint-every", 0]
# 1 tries every allocation, which takes a few minutes.
ALLOCATION_STRIDE = int(os.environ.get("ALLOCATION_STRIDE", 23))

pytestmark = pytest.mark.unsanitized  # a sanitizer allows neither tracing nor another malloc


def check_whole(run):
    for name in run.names if run.path.exists() else []:
        if name.startswith("frame_"):
            assert run.picture(int(name[6:11])).shape == (16, 24, 3)
        elif name.endswith(".npy") and name[0] != ".":
            np.load(run.path / name)
        elif name == "run.json":
            assert run.manifest["format"] == 1
        elif name == "frames.csv":
            assert (run.path / name).read_text().endswith("\n")


class Trial:
    """A faulty run into a folder that is new, or that holds a shorter run to resume or replace."""

    def __init__(self, app, start):
        self.app, self.start, self.scene = app, start, app.save(SCENE)
        self.whole = app.run(self.scene, *WORDS, "--steps", 100).contents
        self.earlier = app.run(self.scene, *WORDS, "--steps", 45).path

    def run(self, **options):
        shutil.rmtree(self.app.folder / "a", ignore_errors=True)
        if self.start != "new":
            shutil.copytree(self.earlier, self.app.folder / "a")
        resume = ["--resume"] if self.start == "resume" else []
        run = self.app.run(self.scene, *WORDS, "--steps", 100, *resume, out="a", code=None,
                           **options)
        check_whole(run)
        resumed = self.app.run(self.scene, *WORDS, "--steps", 100, "--resume", out="a")
        assert resumed.contents == self.whole, run.process.stderr
        return run.process

    def inject(self, calls, fault):
        """Has strace spoil those system calls, on the folder's files alone."""
        folder = self.app.folder / "a"
        paths = [folder, *(folder / (prefix + name) for name in self.whole
                           for prefix in ("", ".clothsim-draft-"))]
        # The filter makes tracing much faster, but strace cannot send a signal through it.
        fast = [] if "signal" in fault else ["-f", "--seccomp-bpf"]
        return self.run(under=["strace", "-qq", *fast, "-o", os.devnull,
                               "-e", f"trace={calls}", "-e", f"inject={calls}:{fault}",
                               *(word for path in paths for word in ("-P", path))])


@pytest.fixture(params=["new", "resume", "replace"])
def trial(app, request):
    return Trial(app, request.param)


def check_one_error(process, code, reason):
    assert process.returncode == code, process.stderr
    assert process.stderr.count("error") == 1 and reason in process.stderr, process.stderr


@pytest.mark.parametrize("calls, error, reason", [
    ("write", "ENOSPC", "No space left"), ("openat", "EROFS", "Read-only"),
    ("renameat", "EROFS", "Read-only")])
def test_a_full_or_read_only_disk_from_any_moment_on(trial, calls, error, reason):
    for first in itertools.count(1):
        process = trial.inject(calls, f"error={error}:when={first}+")
        if process.returncode == 0:
            break
        check_one_error(process, 2 if "cannot read" in process.stderr else 3, reason)
    assert first > 9


@pytest.mark.parametrize("call", ["write", "renameat", "unlinkat", "ftruncate"])
def test_a_kill_before_any_change_to_the_folder(trial, call):
    codes = (trial.inject(call, f"signal=KILL:when={n}").returncode for n in itertools.count(1))
    assert len(list(itertools.takewhile(bool, codes))) > 1


@pytest.mark.parametrize("size", [0, 200, 700, 1500, 2100, 3000])
def test_a_short_write(trial, size):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    check_one_error(trial.run(preexec_fn=limit), 3, "File too large")


def test_a_failed_allocation(trial):
    shim = Path(BINARY).parents[1] / "lib/fail_allocation.so"
    failures = 0
    for number in itertools.count(1, ALLOCATION_STRIDE):
        process = trial.run(env={"LD_PRELOAD": str(shim), "FAIL_ALLOCATION": str(number)})
        if "unfailed" in process.stderr:
            break
        if process.returncode != 0:  # the C library does without some
            check_one_error(process, 4, "out of memory")
            failures += 1
    assert failures > 9


def check_failed_allocations(app, scene):
    words = "--steps", 0, "--export", "glb", "--threads", 1, "--force"
    whole = app.run(scene, *words).contents["scene.glb"]
    shim = Path(BINARY).parents[1] / "lib/fail_allocation.so"
    for number in itertools.count(1, ALLOCATION_STRIDE):
        run = app.run(scene, *words, out="a", code=None,
                      env={"LD_PRELOAD": str(shim), "FAIL_ALLOCATION": str(number)})
        if run.process.returncode == 0:
            assert run.contents["scene.glb"] == whole, number
        else:
            assert run.process.returncode == 4 and "out of memory" in run.process.stderr, number
        if "unfailed" in run.process.stderr:
            break


def test_a_failed_allocation_with_a_garment(app):
    check_failed_allocations(app, app.save({
        "cloth": [{"file": patterns.save(app, patterns.tube(20, 10, 20)), "edge_length": 0.05,
                   "show_sewing": True, "styles": {"parts": "tube_back", "fabric": "silk"}},
                  {"file": "example:patterns/pillow.json", "edge_length": 0.2, "pressure": 5,
                   "translate": [2, 0, 0]}],
        "sphere": {"origin": [0, 0.08, 0], "radius": 0.08}, "render": {"width": 8, "height": 8}}))


def test_a_failed_allocation_with_a_character(app):
    pins = [{"vertices": [0, 1], "attach": "mesh"}]
    scene = app.save({
        "cloth": {"file": painted().save(app, "cloth.gltf"), "parts": "Print", "pinned": pins,
                  "scale": 0.1, "translate": [0.1, 0.8, 0], "ignore": "elbow",
                  "elastic": {"vertices": [2, 3]}},
        "mesh": {"file": arm(10, 30)[0].save(app), "lead_in": 0.01},
        "render": {"width": 8, "height": 8}})
    check_failed_allocations(app, scene)


@pytest.mark.parametrize("words", [[], ["--no-render"]])
def test_a_vanished_folder(app, words):
    words = [app.save(SCENE), *words, "--checkpoint-every", 0.05, "--out", "a"]
    process = app.start(*words, "--seconds", 1e5, stderr=subprocess.PIPE, text=True)
    try:
        wait_for(app.folder / "a/checkpoint.bin")
        while (app.folder / "a").exists():
            shutil.rmtree(app.folder / "a", ignore_errors=True)
        process.stderr = process.communicate(timeout=60)[1]
    finally:
        process.kill()
    check_one_error(process, 3, "No such file")
    app(*words, "--steps", 30, "--resume")


@pytest.mark.parametrize("stream, code", [("stdout", 3), ("stderr", 0)])
def test_a_closed_pipe(app, stream, code):
    reader, writer = os.pipe()
    os.close(reader)
    process = app.start(app.save(SCENE), "--steps", 60, "--json", "--out", "a", text=True,
                        **{"stderr": subprocess.PIPE, stream: writer})
    os.close(writer)
    message = process.communicate(timeout=60)[1]
    assert process.returncode == code and (code == 0 or "Broken pipe" in message)
    assert Folder(app.folder / "a").manifest["status"] == "complete"
