"""The physical checks of docs/validation.md, with what theory or practice expects of each."""
import numpy as np
from PIL import Image, ImageDraw

import meshes

G = 9.8
# By density*g*L³/bend: the tip's drop over its reach, from the heavy elastica.
ELASTICA = {1: 0.1246, 3: 0.3646, 10: 1.067, 30: 2.547, 100: 5.888}
# By length over span: the sag over the span.
CATENARY = {1.1: 0.2003, 1.2: 0.2923, 1.5: 0.5026}
DRAPE_RANGES = {"silk": (20, 40), "cotton": (60, 76), "wool": (40, 70), "denim": (70, 90)}
EVERYWHERE = 99


def steps(seconds):
    return round(2700 * seconds)


def strip(columns, rows, width, height, **cloth):
    return {"num_width_points": columns, "num_height_points": rows, "width": width,
            "height": height, **cloth}


def pins_up_to(x):
    return [{"box": [[-EVERYWHERE] * 3, [x, EVERYWHERE, EVERYWHERE]]}]


def cantilever(app, gamma, irregular=False, cells=40, length=0.2):
    """Returns the strip's middle line, from the clamp, in lengths."""
    cell, rows = length / cells, 7
    shape = columns, _, width, depth = cells + 2, rows, length + cell, (rows - 1) * cell
    cloth = ({"file": meshes.save(app, meshes.irregular_sheet(*shape))} if irregular
             else strip(*shape))
    fabric = {"density": 0.1, "stretch": 200, "shear": 100, "bend": 0.1 * G * length ** 3 / gamma}
    run = app.run({"cloth": {**cloth, "fabric": fabric, "damping": 0.4 + 0.4 * (gamma < 5),
                             "pinned": pins_up_to(1.01 * cell)}},
                  "--seconds", 1 + 0.5 * (gamma > 5), "--last", "--no-render", "--export", "npy")
    return (run.positions.reshape(rows, columns, 3).mean(0)[1:, :2] - [cell, 1]) / length


def drop_over_reach(line):
    return -line[-1, 1] / line[-1, 0]


def hanging_strip(app, rows, fabric="cotton", words=()):
    """Its lengthening, over density*g*L²/(2*stretch)."""
    cloth = strip(4, rows, 3 / (rows - 1), 1, orientation=1, fabric=fabric, damping=5,
                  pinned=[[i, rows - 1] for i in range(4)])
    run = app.run({"cloth": cloth}, "--seconds", 0.5, "--last", "--no-render", "--export", "npy",
                  *words)
    made = run.manifest["scene"]["cloth"]["fabric"]
    return -run.positions[0, :4, 1].mean() / (made["density"] * G / (2 * made["stretch"][1]))


def slope(app, degrees, seconds, collider="plane"):
    """Metres that cloth has moved by each frame, with friction 0.5, after it is laid there."""
    turn = np.radians(degrees)
    up = np.array([-np.sin(turn), np.cos(turn), 0])
    tilt = {"rotate": [0, 0, degrees]}
    ground = {"plane": {"normal": [*up]},
              "box": {"center": [*-up], "half_extents": [2, 1, 2], **tilt},
              "mesh": {"file": meshes.save(app, (meshes.sheet(9, 9, 4, 4, 0)[0] - [2, 0, 2],
                                                 meshes.quads(9, 9))), "scale": 1, **tilt}}
    cloth = strip(6, 6, 0.2, 0.2, fabric="cotton", translate=[*-0.999 * up], **tilt)
    path = app.simulate({"cloth": cloth, collider: {**ground[collider], "friction": 0.5}},
                        steps(seconds)).positions
    return np.linalg.norm(path - path[0], axis=2).max(1)


def catenary(app, ratio):
    """The sag over the span, of a strip whose ends are brought together."""
    far_end = {"vertices": [40, 81], "keyframes": [{"time": 0.5, "translate": [1 - ratio, 0, 0]}]}
    cloth = strip(41, 2, ratio, 0.03, fabric="silk", damping=0.3, pinned=[[0, 0], [0, 1], far_end])
    return 1 - app.final({"cloth": cloth}, steps(3))[:, 1].min()


def drape(app, fabric, rings=20):
    """Cusick's test: a 30 cm disc, clamped on an 18 cm one. Returns the percentage of the overhang
    that still casts a shadow, and that shadow."""
    points, faces = meshes.disc(0.15, rings)
    held = np.flatnonzero(np.hypot(points[:, 0], points[:, 2]) < 0.0901).tolist()
    cloth = {"file": meshes.save(app, (points, faces)), "fabric": fabric, "damping": 0.5,
             "pinned": [{"vertices": held}]}
    plan = app.final({"cloth": cloth}, steps(1.5))[:, [0, 2]]
    shadow = Image.new("1", (1600, 1600))
    pen = ImageDraw.Draw(shadow)
    for face in faces:
        pen.polygon((800 + 5000 * plan[face]).ravel().tolist(), 1)
    area = np.asarray(shadow).sum() / 5000 ** 2
    return 100 * (area / np.pi - 0.09 ** 2) / (0.15 ** 2 - 0.09 ** 2), shadow


def dimple_score(points):
    """For a grid's points, by row and column. It correlates their checkerboard pattern with their
    curvature. Real folds do not know a point's parity, and score 0."""
    def second_difference(values, axis):
        return np.diff(values, 2, axis)

    def smoothed(values):
        return np.lib.stride_tricks.sliding_window_view(values, (3, 3)).mean((2, 3)).ravel()
    normals = np.cross(points[2:, 1:-1] - points[:-2, 1:-1], points[1:-1, 2:] - points[1:-1, :-2])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    parity = (-1) ** np.indices(normals.shape[:2]).sum(0)
    checkerboard = parity * (normals * second_difference(second_difference(points, 0), 1)).sum(2)
    laplacian = second_difference(points, 0)[:, 1:-1] + second_difference(points, 1)[1:-1]
    return np.corrcoef(smoothed(checkerboard), smoothed((normals * laplacian).sum(2)))[0, 1]


def dimples(app, fabric):
    scene = {"cloth": strip(50, 50, 1, 1, fabric=fabric), "sphere": {}, "plane": {}}
    return dimple_score(app.final(scene, steps(2)).reshape(50, 50, 3))
