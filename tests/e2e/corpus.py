"""Scene files that people wrote for the course program. Run by `make test-corpus`."""
import csv
import os
import re
from pathlib import Path

import numpy as np
import pytest

from reference_camera import Lens

SCENES = Path(os.environ["CORPUS"]) / "scenes"
with open(SCENES / "expected.tsv", newline="") as table:
    EXPECTED = {row["file"]: row["expected"] for row in csv.DictReader(table, delimiter="\t")}

MESSAGES = {
    "pins-outside-grid.json": r"(?s)(outside the 20 x 20 grid.*){3}",
    "trailing-comma.json": r"line \d+, column \d+: .*trailing comma",
    "unknown-object.json": '"cylinder"',
    "numbered-key.json": '"sphere0".*"sphere"',
    "plural-key.json": '"spheres".*"sphere"',
    "extra-cloth-keys.json": "(?s)xOffset.*yOffset.*zOffset",
    "extra-nested-key.json": "holes",
    "very-fine-many-pins.json": r"sphere\.pinned",
    "wind-inside-cloth.json": r"cloth\.wind",
    "repeated-key.json": "sphere.*repeated.*list",
    "starts-inside-sphere.json": "starts inside",
    "cut-by-sphere.json": "starts inside",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_scene(app, name):
    refused = EXPECTED[name] == "refuse"
    messages = app("check", SCENES / name, code=2 if refused else 0).stderr
    assert re.search(MESSAGES.get(name, ""), messages)
    if not refused:
        assert ("warning" in messages) == (EXPECTED[name] == "warn")
        run = app.run(SCENES / name, "--steps", 2000, "--size", "320x180", "--export", "npy")
        assert run.manifest["frames"] == 68 and abs(run.positions).max() < 20


def test_crlf_is_pinned2(app):
    assert app.simulate(SCENES / "crlf.json", 600).rows == app.simulate(
        SCENES / "pinned2.json", 600).rows


def test_the_low_floor_is_in_view(app):
    run = app.simulate(SCENES / "low-floor.json", 8000)
    seen = Lens(run.manifest["scene"]).project(run.positions) / [1280, 720]
    assert run.positions[-1, :, 1].max() < -1.99 and 0 < seen.min() and seen.max() < 1


def test_nothing_ends_below_a_floor_that_faces_down(app):
    assert app.simulate(SCENES / "floor-facing-down.json", 5400).positions[..., 1].min() >= 0


@pytest.mark.parametrize("name", ["fine-grid.json", "falls-for-ever.json"])
def test_free_fall_has_no_strain(app, name):
    assert np.max(app.simulate(SCENES / name, 1500).column("max_strain")) < 1e-6
