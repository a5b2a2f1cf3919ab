"""OBJ files from real exporters. Run by `make test-corpus`."""
import csv
import os
from pathlib import Path

import numpy as np
import pytest

import crossings
import handling_scenes

MESHES = Path(os.environ["CORPUS"]) / "meshes"
with open(MESHES / "index.tsv", newline="") as table:
    INDEX = {row["file"]: row for row in csv.DictReader(table, delimiter="\t")}
GARMENT_SCALES = {"mh_long_skirt": 0.1, "mh_tshirt_jeans": 0.1, "dc_tshirt": 0.06,
                  "dc_flag": 0.003, "dedo_apron": 1, "cipc_skirt": 1}
BODY = {"file": str(MESHES / "mh_body_female1605.obj"), "scale": 0.1}


def garment(name, **keys):
    return {"file": str(MESHES / f"{name}.obj"), "scale": GARMENT_SCALES[name], **keys}


def triangles(run):
    return np.load(run.path / "triangles.npy")


def area(run, frame):
    a, b, c = run.positions[frame][triangles(run).T]
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def check_whole_and_calm(run):
    """Calm is a tenth of the energy that a fall of 10 cm would give it."""
    assert area(run, -1) == pytest.approx(area(run, 0), rel=0.05)
    assert run.column("kinetic_energy")[-1] < 0.1 * 0.104 * area(run, 0) * 9.8 * 0.1


@pytest.mark.parametrize("name", INDEX)
def test_counts(app, name):
    """With no contact, frame 0 is the file's own shape even if that crosses itself."""
    run = app.simulate({"cloth": {"file": str(MESHES / name), "self_collision": "off"}}, 0)
    start, row = run.positions[0], INDEX[name]
    assert (len(start), len(triangles(run))) == (int(row["vertices"]), int(row["triangles"]))
    assert [*start.min(0), *start.max(0)] == pytest.approx(
        [float(x) for x in row["bbox"].split()], rel=1e-4, abs=1e-5)
    assert name != "tm_wallhole.obj" or area(run, 0) == pytest.approx(721.42, abs=0.01)


@pytest.mark.parametrize("name", GARMENT_SCALES)
def test_a_garment_hangs(app, name):
    heights = app.final({"cloth": garment(name)}, 0)[:, 1]
    held = heights > heights.max() - 0.06 * np.ptp(heights)
    if name == "mh_tshirt_jeans":
        held |= abs(heights - 0.06) < 0.04  # the jeans are a piece of their own
    run = app.simulate(
        {"cloth": garment(name, pinned=[{"vertices": np.flatnonzero(held).tolist()}])},
        5400)
    check_whole_and_calm(run)
    assert run.column("max_strain").max() < 0.1


@pytest.mark.parametrize("name", ["mh_long_skirt", "mh_tshirt_jeans"])
def test_a_garment_stays_on_its_body(app, name):
    run = app.simulate({"cloth": garment(name), "mesh": BODY}, 5400)
    check_whole_and_calm(run)
    heights = run.positions[..., 1]
    assert heights[-1].max() > heights[0].max() - 0.15
    assert abs(heights[-1] - heights[-45]).mean() < 1e-3


@pytest.mark.parametrize("scale", [0.1, 0.104])
def test_the_long_skirt_does_not_cross_its_body(app, scale):
    """At the body's own scale its file cuts into the body."""
    scene = {"cloth": garment("mh_long_skirt", scale=scale), "mesh": BODY}
    run = app.run(scene, "--seconds", 2, "--fps", 15, "--no-render", "--export", "npy")
    assert (scale == 0.1) == ("cleared all" in run.process.stderr)
    assert not crossings.by_frame(run, MESHES).any()


def test_the_apron_is_untangled_before_frame_0(app):
    cloth = {**garment("dedo_apron"), "material": {"color": "#808080"}}  # its MTL is missing
    run = app.simulate({"cloth": cloth}, 0, "--strict")
    assert "2 crossings" in run.process.stderr and not crossings.by_frame(run, MESHES).any()


@pytest.mark.parametrize("fabric", handling_scenes.FABRICS)
def test_an_outfit_is_dressed_and_rests(app, fabric):
    run = app.run(handling_scenes.outfit(app, MESHES, fabric), "--no-render", "--export", "npy",
                  "--strict")
    assert not run.column("crossings").any()
    assert abs(run.positions[-1] - run.positions[-2]).max() < 1e-3


def test_an_outfit_comes_out_of_its_armpits(app):
    run = app.run(handling_scenes.outfit(app, MESHES, lowered=42), "--no-render")
    assert run.column("crossings")[10] > 100 and run.column("crossings")[-1] == 0


def test_a_sheet_is_free_once_two_bunnies_part(app):
    scene = handling_scenes.snag(app, "mesh", "cotton")
    for side, bunny in zip((-1, 1), scene["mesh"]):
        bunny.update(file=str(MESHES / "bullet_bunny.obj"), scale=0.05,
                     translate=[0.2, 0.18, 0.06 * side])
    counts = app.run(scene, "--no-render").column("crossings")
    assert counts[6] > 0 and not counts[13:].any()
