"""GarmentCode's own patterns, on their bodies. Run by `make test-corpus`."""
import os

import numpy as np
import pytest

import crossings
from patterns import Garment, patterns_with_bodies, surrounds

CASES = patterns_with_bodies(os.environ["CORPUS"])

# The openings of each, and the least and the most height of its top, in metres.
EXPECTED = {"shirt": (4, 1.42, 1.5), "dress": (4, 1.42, 1.5), "js": (5, 1.42, 1.5),
            "flare": (2, 1.02, 1.15), "gpg": (4, 0.27, 0.35), "standing": (4, 1.42, 1.55)}


def limb_at(body, opening):
    """The middle of the body's points that are nearest to those of an opening."""
    nearest = body[[np.linalg.norm(body - point, axis=1).argmin() for point in opening]]
    return (nearest.min(0) + nearest.max(0)) / 2


@pytest.mark.parametrize("pattern, body", CASES, ids=[pattern.stem for pattern, _ in CASES])
def test_a_pattern_drapes_on_its_body(app, pattern, body):
    kind = pattern.stem.split("_")[0]
    run = app.run({"cloth": {"file": str(pattern)}, "mesh": {"file": str(body)}}, "--until-rest",
                  "--last", "--no-render", "--export", "npy,obj", "--threads", 1)
    assert "at rest" in run.process.stderr and "not" not in run.process.stderr.split("Sewn")[-1]
    assert not crossings.by_frame(run, body.parent).any()
    garment = Garment(run)
    openings, lowest, highest = EXPECTED[kind]
    assert len(garment.openings) == openings and lowest < garment.points[:, 1].max() < highest
    points = crossings.load_mesh(body)[0]
    for opening in garment.openings:
        if np.ptp(opening, axis=0).max() < 0.3:  # a neck, a cuff or a trouser leg
            axis = np.linalg.svd(opening - opening.mean(0))[2][2]
            assert surrounds(opening, limb_at(points, opening), axis)
    if kind == "js":  # its sleeves are 54 cm long, and must not be tucked in
        assert min(garment.points[:, 0].max(), -garment.points[:, 0].min()) > 0.5
    # This tee is 87 cm round, on a bust of 99 cm and hips of 104 cm. So it rides up and bunches,
    # which shortens edges, and only its stretched ones are counted.
    misfit = garment.strains if kind == "gpg" else abs(garment.strains)
    assert (misfit < 0.1).mean() > 0.95
    assert (garment.least_angles < 25).mean() < 0.002
