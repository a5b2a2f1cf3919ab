"""Random sweeps, shards, and their status."""
import csv
import io
import json
import os
import signal
import subprocess

import numpy as np
import pytest

from harness import Folder, grid, wait_for

SCENE = {"cloth": grid(3, pinned=[[0, 0]]), "simulation": {"seconds": 0.02},
         "render": {"width": 16, "height": 16, "shadows": False}}
RANDOM = ["--random", "cloth.ks=log:10:1000", "--random", "cloth.damping=0:1"]


def sweep(app, *words, out="s", **options):
    return app("sweep", app.save(SCENE), "--out", out, *words, **options)


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def plan(app, *words, **options):
    return rows(sweep(app, *words, "--dry-run", **options).stdout)


def column(table, key):
    return np.array([json.loads(row[key]) for row in table])


def tree(path):
    return {**{run.name: Folder(run).contents for run in path.iterdir() if run.is_dir()},
            **{file.name: file.read_text() for file in path.iterdir() if file.is_file()}}


def unevenness(shares):
    """Kolmogorov's statistic, which is over 1.95 one time in a thousand."""
    return abs(np.sort(shares) - np.linspace(0, 1, len(shares))).max() * len(shares) ** 0.5


def test_each_form_has_its_distribution(app):
    table = plan(app, *RANDOM, "--random", "cloth.translate=[-1, 0, 5] : [1, 0, 7]", "--count",
                 4000,
                 "--random", "cloth.num_width_points=2:5", "--random", "render.shader=bump,normal")
    assert not (app.folder / "s").exists()
    shares = [np.log10(column(table, "cloth.ks")) / 2 - 0.5, column(table, "cloth.damping"),
              *(column(table, "cloth.translate")[:, [0, 2]] - [-1, 5]).T / 2]
    assert all(unevenness(each) < 1.95 and 0 <= each.min() < each.max() <= 1 for each in shares)
    assert abs(np.corrcoef(shares) - np.eye(4)).max() < 0.06
    counts = np.bincount(column(table, "cloth.num_width_points"))
    assert counts == pytest.approx([0, 0, 1000, 1000, 1000, 1000], abs=100)
    assert sum(row["render.shader"] == "bump" for row in table) == pytest.approx(2000, abs=120)


def test_a_sample_depends_on_the_seed_and_its_number_alone(app):
    usual = plan(app, *RANDOM, "--count", 20)
    assert plan(app, *RANDOM[2:], *RANDOM[:2], "--count", 7, "--threads", 1) == usual[:7]
    assert plan(app, *RANDOM, "--count", 20, "--shard", "2/3") == usual[2::3]
    paired = plan(app, "--vary", "cloth.density=1,2", *RANDOM[:2], "--count", 20)
    assert [row["cloth.ks"] for row in paired] == [row["cloth.ks"] for row in usual for _ in "12"]
    assert [row["cloth.density"] for row in paired] == ["1", "2"] * 20
    other = plan(app, *RANDOM, "--count", 20, "--seed", 1)
    assert not set(column(other, "cloth.ks")) & set(column(usual, "cloth.ks"))


def test_the_index_has_the_values_that_each_run_used(app):
    sweep(app, *RANDOM, "--count", 3, "--set", "cloth.material.color=#ff0033",
          "--random", "cloth.material.color.1=0:1", "--set", 'box={"half_extents": 0.1}',
          "--random", "box.half_extents.2=0.1:0.2", "--random", "simulation.gravity.0=-1:1")
    for row in rows((app.folder / "s/index.csv").read_text()):
        run = Folder(app.folder / "s" / row["folder"])
        scene = run.manifest["scene"]
        assert scene["cloth"]["ks"] == float(row["cloth.ks"])
        assert scene["cloth"]["material"]["color"] == [1, float(row["cloth.material.color.1"]), 0.2]
        assert scene["box"][0]["half_extents"] == [0.1, 0.1, float(row["box.half_extents.2"])]
        assert scene["simulation"]["gravity"] == [float(row["simulation.gravity.0"]), -9.8, 0]
        assert float(row["max_strain"]) == run.column("max_strain").max()


@pytest.mark.parametrize("words, reason", [
    ("--random cloth.ks", "LO:HI"), ("--random cloth.ks=5", "LO:HI"),
    ("--random cloth.ks=1:2:3", "LO:HI"), ("--random cloth.ks=1:inf", "LO:HI"),
    ("--random cloth.translate=[0,0]:[1,1,1]", "LO:HI"), ("--random cloth.ks=2:1", "at most"),
    ("--random cloth.ks=log:0:1", "above 0"), ("--random render.width=8.5:9", "whole"),
    ("--random cloth.kz=1:2", "not a scene key"), ("--random cloth.ks=-2:-1", "none was started"),
    ("--random cloth.ks=1:2 --vary cloth.ks=1", "twice"), ("--count 2", "--random"),
    ("--count 0", "--count"), ("--seed -1", "--seed"), ("--shard 4/4", "0 to N-1"),
    ("--shard 1", "I/N"), ("--shard slurm", "no job array"),
    ("--shard 0/1 --sheet a.png", "--sheet"),
    ("--random cloth.ks=1:2 --vary cloth.damping=0,1 --count 5000001", "limit"),
    ("--random cloth.fabric=silk,wol", "wol"),
    ("--vary simulation.seconds=1,2 --steps 9", "override"),
    ("--vary sphere.radius=1 --vary sphere.0.radius=2", "twice"), ("--status", "cannot read")])
def test_bad_usage(app, words, reason):
    assert reason in sweep(app, *words.split(), code=2, env={}).stderr
    assert not (app.folder / "s").exists()


def test_bad_samples_fail_alone_and_the_status_tells(app):
    words = ["--random", "cloth.damping=-1:1", "--count", 40, "--set",
             "cloth.self_collision=surface"]
    sweep(app, *words, "--shard", "0/2", code=1)
    process = app("sweep", "--status", "--out", "s", code=1)
    table = rows(process.stdout)
    assert process.stdout == (app.folder / "s/index.csv").read_text()
    expected = ["missing" if k % 2 else "failed" if value < 0 else "complete"
                for k, value in enumerate(column(table, "cloth.damping"))]
    assert [row["status"] for row in table] == expected and "20 missing" in process.stderr
    assert [row["crossings"] for row in table] == ["0" * (is_ == "complete") for is_ in expected]
    counts = json.loads(sweep(app, "--status", "--json", code=1).stdout)
    assert (counts["runs"], counts["failed"]) == (40, expected.count("failed"))
    sweep(app, "--random", "cloth.damping=0:1", "--force")
    assert Folder(app.folder / "s").names == ["00000", "index.csv", "sweep.json"]


@pytest.mark.parametrize("ending", [[], ["--until-rest", "--seconds", 9, "--fps", 4, "--set",
                                         "cloth.damping=99", "--set", "simulation.gravity.1=-1"]])
def test_resume_skips_what_is_finished(app, ending):
    def times():
        return {path: path.stat().st_mtime_ns for path in (app.folder / "s").glob("*/*")}
    words = [*RANDOM[:2], *ending, "--passes", "flow", "--resume"]
    sweep(app, *words, "--count", 4)
    max((app.folder / "s/00001").glob("flow*")).unlink()
    before = times()
    assert "3 were complete already" in sweep(app, *words, "--count", 6).stderr
    after = times()
    assert {path.parent.name for path in before if before[path] != after[path]} == {"00001"}
    sweep(app, *words, "--count", 6, out="whole")
    assert tree(app.folder / "s") == tree(app.folder / "whole")


def test_shards_at_once_make_one_sweep(app):
    words = ["sweep", app.save(SCENE), *RANDOM, "--count", 30, "--passes", "depth", "--quiet"]
    app(*words, "--out", "whole")
    for shards in 7, 40:
        processes = [app.start(*words, "--out", shards, "--shard", f"{i}/{shards}")
                     for i in range(shards)]
        assert not any([process.wait(120) for process in processes])
        assert tree(app.folder / str(shards)) == tree(app.folder / "whole")


@pytest.mark.parametrize("joining", [["--shard", "1/2"], ["--resume"]])
def test_two_sweeps_never_mix(app, joining):
    sweep(app, *RANDOM, "--count", 200, "--shard", "1/100")
    before = tree(app.folder / "s")
    for other in ("--seed 1", "--count 199", "--vary cloth.density=1", "--passes mask", "--last",
                  "--size 9x9", "--set cloth.width=2"):
        process = sweep(app, *RANDOM, "--count", 200, *other.split(), *joining, code=2)
        assert "holds a sweep" in process.stderr and tree(app.folder / "s") == before


def test_a_sweep_may_grow(app):
    sweep(app, "--vary", "cloth.ks=1", "--vary", "cloth.damping=0,1")
    words = ["--vary", "cloth.ks=1,2", "--vary", "cloth.damping=0,1", "--set",
             "simulation.seconds=0.1"]
    sweep(app, *words, "--resume")
    sweep(app, *words, out="whole")
    assert tree(app.folder / "s") == tree(app.folder / "whole")


def test_a_damaged_run_fails_alone_and_says_what_to_do(app):
    words = [*RANDOM, "--count", 3, "--passes", "depth", "--resume"]
    sweep(app, *words)
    whole = tree(app.folder / "s")
    (app.folder / "s/00000/camera.json").unlink()
    (app.folder / "s/00001/depth_00000.npy").unlink()
    assert "remove its checkpoint.bin" in sweep(app, *words, code=1).stderr
    (app.folder / "s/00001/checkpoint.bin").unlink()
    sweep(app, *words)
    assert tree(app.folder / "s") == whole


def test_the_last_shard_of_a_large_sweep_writes_the_index(app):
    words = [*RANDOM, "--count", 3, "--shard"]
    sweep(app, *RANDOM)
    for shard in 2, 0, 1:
        sweep(app, *words, f"{shard}/50000")
        assert (app.folder / "s/index.csv").exists() == (shard == 1)
    assert (app.folder / "s/index.csv").read_text().count("complete") == 3


def test_a_shard_leaves_a_run_that_another_process_has(app):
    words = [app.save(SCENE), "--vary", "simulation.seconds=1e5,0", "--out", "s", "--resume"]
    process = app.start("sweep", *words, "--shard", "0/2")
    try:
        wait_for(app.folder / "s/00000/frame_00000.png")
        assert "another process had 1" in app("sweep", *words, "--shard", "0/1").stderr
        assert "another run" in app("sweep", *words, code=3).stderr
    finally:
        process.send_signal(signal.SIGTERM)
    assert process.wait(60) == 143


@pytest.mark.parametrize("task, first, last, step, count, runs", [
    (0, 0, 3, 1, 4, [0, 4]), (4, 1, 4, 1, 4, [3, 7]), (8, 2, 11, 3, 4, [2, 6]),
    (5, 5, 5, 1, 1, [*range(8)]), (3, 1, 4, 1, 3, None)])
def test_slurms_variables(app, task, first, last, step, count, runs):
    names = {"ID": task, "MIN": first, "MAX": last, "STEP": step, "COUNT": count}
    table = plan(app, *RANDOM, "--count", 8, "--shard", "slurm", code=0 if runs else 2,
                 env={f"SLURM_ARRAY_TASK_{name}": str(value) for name, value in names.items()})
    assert [int(row["run"]) for row in table] == (runs or [])


@pytest.mark.unsanitized
def test_a_million_runs_start_without_being_listed(app):
    process = app.start("sweep", app.save(SCENE), *RANDOM, "--count", 10 ** 6, "--out", "s",
                        stderr=subprocess.DEVNULL)
    try:
        wait_for(app.folder / "s/00003/run.json")
        assert not os.path.exists(app.folder / "s/index.csv")
    finally:
        process.kill()
        process.wait()
    again = [*RANDOM, "--count", 10 ** 6, "--set", "cloth.width=2"]
    assert "--force to remove" in sweep(app, *again, code=2).stderr
    assert (app.folder / "s/00003").exists()
