"""Other people's glTF files, in $CORPUS/gltf."""
import os
from pathlib import Path

import numpy as np
import pytest

import meshes
from gltf_files import apart, blender_poses, body_poses
from test_characters import body_crossings

FILES = Path(os.environ["CORPUS"]) / "gltf"


# The times are keyframes, as Blender does not turn at a steady rate between those.
@pytest.mark.parametrize("name, animation", [
    *[(path.name, "first") for path in sorted(FILES.glob("*.gl*"))],
    ("CesiumMan.glb", "none"), ("Fox.gltf", "none"), ("Fox.gltf", "Walk"), ("Fox.gltf", "Run")])
def test_poses_agree_with_blender(app, name, animation):
    choice = {} if animation == "first" else {"animation": animation}
    ours = body_poses(app, {"file": str(FILES / name), "lead_in": 0, **choice}, 0.5, 6)
    seen = blender_poses(app, FILES / name, np.arange(len(ours)) / 6, animation)
    theirs = np.concatenate([poses for key, poses in seen.items() if key.startswith("MESH")], 1)
    assert max(map(apart, ours, theirs)) < 1e-4 * np.ptp(theirs[0], axis=0).max()


def garment(app, profile, degrees, columns, rows, fabric):
    """Around a body that faces +x, with its top row attached. The profile has each ring's half
    depth, height and half width."""
    table = np.array(profile)
    along = np.cumsum([0, *np.linalg.norm(np.diff(table[:, :2], axis=0), axis=1)])
    rings = np.array([np.interp(np.linspace(0, along[-1], rows), along, own) for own in table.T]).T
    points = [[-depth * np.cos(turn), y, width * np.sin(turn)] for depth, y, width in rings
              for turn in np.radians(np.linspace(-degrees, degrees, columns))]
    return {"file": meshes.save(app, (points, meshes.quads(columns, rows))), "fabric": fabric,
            "pinned": [{"vertices": [*range(columns)], "attach": "mesh.0"}]}


def perform(app, cloth, mesh, seconds):
    """Also gives the most frames in a row in which the cloth crosses the body."""
    run = app.run({"cloth": cloth, "mesh": {**mesh, "loop": True}}, "--seconds", seconds,
                  "--fps", 30, "--no-render", "--export", "npy,glb")
    crossed = "".join("x" if count else " " for count in body_crossings(run, app.folder))
    return run, max(map(len, crossed.split()), default=0)


def test_cesium_man_walks_three_loops_in_a_cape_and_a_skirt(app):
    cape = garment(app, [(0.125, 1.09, 0.16), (0.2, 0.9, 0.3), (0.44, 0.45, 0.5)], 36, 21, 36,
                   "wool")
    skirt = garment(app, [(0.122, 0.76, 0.135), (0.14, 0.64, 0.16), (0.32, 0.38, 0.32)], 180, 65,
                    26, "cotton")
    run, longest = perform(app, [cape, skirt], {"file": str(FILES / "CesiumMan.glb")}, 6)
    assert run.column("max_strain").max() < 0.1 and not run.column("crossings").any()
    assert longest <= 9  # while a hand is in a hip


def test_the_fox_runs_in_a_blanket(app):
    points, faces = meshes.sheet(31, 25, 0.75, 0.5, 0.69)
    blanket = {"file": meshes.save(app, (points - [0.375, 0, 0.32], faces)), "fabric": "wool",
               "pinned": [{"box": [[-0.03, 0, -1], [0.03, 2, 1]], "attach": "mesh.0"}]}
    fox = {"file": str(FILES / "Fox.gltf"), "scale": 0.01, "animation": "Run"}
    run, longest = perform(app, blanket, fox, 3.5)
    assert run.column("max_strain").max() < 0.1 and longest <= 9
