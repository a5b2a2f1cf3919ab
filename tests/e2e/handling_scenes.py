"""Scenes in which cloth is pushed, pinched and picked up."""
import random

import numpy as np

import crossings
import meshes
from harness import grid

PADS = ["box", "capsule", "mesh"]
FABRICS = ["silk", "cotton", "denim"]


def lasting(seconds, fps=30, **scene):
    return {**scene, "simulation": {"seconds": seconds, "fps": fps, **scene.get("simulation", {})}}


def pad(app, shape, centre, half, **keys):
    """It fits in a box of these half extents. A mesh is an ellipsoid."""
    centre, half = np.array(centre, float), np.array(half, float)
    if shape == "box":
        return {"center": [*centre], "half_extents": [*half], **keys}
    if shape == "sphere":
        return {"origin": [*centre], "radius": half.min(), **keys}
    if shape == "capsule":
        axis = np.eye(3)[half.argmax()] * (half.max() - half.min())
        return {"start": [*centre - axis], "end": [*centre + axis], "radius": half.min(), **keys}
    points, faces = meshes.ball(1, 16)
    points = points - (points.max(0) + points.min(0)) / 2
    return {"file": meshes.save(app, (points * half, faces)), "translate": [*centre], **keys}


def towel(fabric, side=16, **keys):
    return grid(side, width=0.3, height=0.3, orientation=1, fabric=fabric, **keys)


def pads_across(app, shape, gap, keyframes=lambda side: [], friction=1):
    return {shape: [pad(app, shape, [0.15, 0.25, side * (0.005 + gap / 2)], [0.015, 0.015, 0.005],
                        friction=friction, keyframes=keyframes(side)) for side in (1, -1)]}


def pinch(app, shape, fabric, gap, friction=1):
    """A sheet hangs between two still pads."""
    return lasting(5, 10, cloth=towel(fabric), **pads_across(app, shape, gap, friction=friction))


def grip(app, shape, fabric, gap=0):
    """Pads close by 0.3 s, lift 0.2 m from 0.5 s to 1 s, and open at 1.5 s."""
    def keyframes(side):
        closed = -side * (0.02 - gap / 2)
        return [{"time": 0.3, "translate": [0, 0, closed]}, {"time": 0.5},
                {"time": 1, "translate": [0, 0.2, closed]}, {"time": 1.5},
                {"time": 1.6, "translate": [0, 0.2, 0]}]
    hem = {"box": [[-1, 0.299, -1], [1, 1, 1]], "release": 0.4}
    return lasting(2.5, 10, cloth=towel(fabric, pinned=[hem]),
                   **pads_across(app, shape, 0.04, keyframes))


def pick(app, shape, fabric, gap=0.004):
    """Two fingers press a sheet on a table, gather it, and lift 0.3 m."""
    def finger(side):
        closed = -side * (0.035 - gap / 2)
        return pad(app, shape, [0.15 + 0.04 * side, 0.04, 0.15], [0.005, 0.02, 0.012],
                   friction=1.5,
                   keyframes=[{"time": 0.3, "translate": [0, -0.0182, 0]},
                              {"time": 0.8, "translate": [closed, -0.0182, 0]}, {"time": 1},
                              {"time": 1.8, "translate": [closed, 0.3, 0]}])
    cloth = grid(31, width=0.3, height=0.3, fabric=fabric, translate=[0, -0.999, 0])
    return lasting(2.3, cloth=cloth, plane={"friction": 0.3}, **{shape: [finger(1), finger(-1)]})


def wipe(gap, friction):
    """A block presses a sheet on a table, and then slides over it at 0.2 m/s."""
    down = gap - 0.02
    block = {"center": [0.1, 0.04, 0.2], "half_extents": [0.03, 0.02, 0.03], "friction": friction,
             "keyframes": [{"time": 0.3, "translate": [0, down, 0]}, {"time": 0.4},
                           {"time": 1.4, "translate": [0.2, down, 0]}]}
    cloth = grid(21, width=0.4, height=0.4, fabric="cotton", translate=[0, -0.999, 0])
    return lasting(1.5, cloth=cloth, plane={"friction": 0.5}, box=block)


def snag(app, shape, fabric):
    """Two solids overlap by 2 cm around a curtain, and have parted by 1 s."""
    keyframes = [{"time": 0.4, "translate": [0, 0, -0.04]}, {"time": 0.8},
                 {"time": 1.2, "translate": [0, 0, 0]}]
    cloth = grid(21, width=0.4, height=0.4, orientation=1, fabric=fabric,
                 pinned=[{"box": [[-1, 0.399, -1], [1, 1, 1]]}])
    return lasting(2, 10, cloth=cloth, **{shape: [
        pad(app, shape, [0.2, 0.18, -0.04], [0.06, 0.04, 0.03]),
        pad(app, shape, [0.21, 0.19, 0.04], [0.04, 0.06, 0.03], keyframes=keyframes)]})


def push(app, table, fabric, side=25, irregular=False):
    """One edge of a sheet 0.5 m long moves in at 5 cm/s, from 0.2 s."""
    pins = [{"box": [[-1, -1, -1], [0.001, 1, 1]],
             "keyframes": [{"time": 0.2}, {"time": 2.2, "translate": [0.1, 0, 0]}]},
            {"box": [[0.499, -1, -1], [1, 1, 1]]}]
    cloth = grid(side, width=0.5, height=0.5, translate=[0, -0.999, 0])
    if irregular:
        points, faces = meshes.irregular_sheet(side, side, 0.5, 0.5)
        cloth = {"file": meshes.save(app, (points * [1, 0, 1] + [0, 0.001, 0], faces))}
    slab = crossings.BOX_CORNERS * [0.5, 0.05, 0.5] + [0.25, -0.05, 0.25], crossings.BOX_FACES
    keys = {"plane": lambda: {"plane": {}},
            "box": lambda: {"box": {"center": [0.25, -0.05, 0.25],
                                    "half_extents": [0.5, 0.05, 0.5]}},
            "mesh": lambda: {"mesh": {"file": meshes.save(app, slab)}},
            "air": lambda: {"simulation": {"gravity": [0, 0, 0]}}}[table]()
    return lasting(2.4, cloth={**cloth, "fabric": fabric, "pinned": pins}, **keys)


CLOSED, PARTING, PARTED = 0.4, 1.2, 1.6  # s


def closing_at_random(app, seed):
    """Two colliders close on a curtain, hold it, and go back. Nothing else drives it."""
    chance = random.Random(seed)
    between = chance.uniform
    size = between(0.2, 0.5)
    cloth = grid(chance.randint(8, 24), width=size, height=size, orientation=1,
                 fabric=chance.choice([*FABRICS, "wool"]),
                 thickness=chance.choice([5e-4, 1e-3, 2e-3]),
                 pinned=[{"box": [[-1, size - 1e-4, -1], [1, 1, 1]]}])
    scene = {"cloth": cloth}
    if chance.random() < 0.3:
        scene["cloth"] = [cloth, {**cloth, "translate": [between(0, 0.03), 0, 0.006]}]
    gap = chance.choice([between(0, 0.002), between(-0.02, 0)])
    centre = np.array([between(0.3, 0.7) * size, between(0.2, 0.5) * size, between(-0.01, 0.01)])
    for side in 1, -1:
        shape = chance.choice([*PADS, "sphere"])
        depth = between(0.012, 0.03)
        place = centre + [between(-0.005, 0.005), between(-0.005, 0.005), side * (depth + 0.05)]
        turn = {"rotate": [0, 0, between(0, 90)]} if shape == "box" else {}
        keyframes = [{"time": CLOSED, "translate": [0, 0, -side * (0.05 - gap / 2)]},
                     {"time": PARTING}, {"time": PARTED, "translate": [0, 0, 0]}]
        scene.setdefault(shape, []).append(
            pad(app, shape, place, [between(depth, 0.05), between(depth, 0.05), depth],
                friction=between(0.1, 1.5), keyframes=keyframes, **turn))
    return lasting(2, **scene)


def with_arms_lowered(points, degrees):
    """Turns a 1.6 m body's arms about its shoulders, and blends over 6 cm."""
    side = np.sign(points[:, 0])
    shoulder = np.stack([0.165 * side, 0 * side + 0.49, 0 * side], axis=1)
    arm = points - shoulder
    along = arm[:, 0] * side * 0.74 - arm[:, 1] * 0.67
    across = arm[:, 0] * side * 0.67 + arm[:, 1] * 0.74
    share = np.clip(along / 0.06 + 0.5, 0, 1) * np.clip((across + 0.085 + 0.3 * along) / 0.04, 0, 1)
    angle = -np.radians(degrees) * share * side * (abs(points[:, 0]) > 0.1)
    return shoulder + np.stack([arm[:, 0] * np.cos(angle) - arm[:, 1] * np.sin(angle),
                                arm[:, 0] * np.sin(angle) + arm[:, 1] * np.cos(angle),
                                arm[:, 2]], axis=1)


def outfit(app, folder, fabric="cotton", lowered=0):
    """A ready-made outfit starts partly inside its body. The arms go down and up in 2 s."""
    body = {"file": str(folder / "mh_body_female1605.obj"), "scale": 0.1}
    if lowered:
        points = 0.1 * crossings.load_mesh(folder / "mh_body_female1605.obj")[0]
        meshes.write_pc2(app.folder / "arms.pc2",
                         [10 * with_arms_lowered(points, lowered * np.sin(np.pi * k / 48) ** 2)
                          for k in range(49)])
        body["cache"] = "arms.pc2"
    return lasting(3, 10, mesh=body, cloth={"file": str(folder / "mh_tshirt_jeans.obj"),
                                            "scale": 0.1, "fabric": fabric})
