"""Generated meshes, as (points, faces), and OBJ files."""
import numpy as np


def obj_text(points, faces):
    return "".join([*("v %.9g %.9g %.9g\n" % tuple(point) for point in points),
                    *("f " + " ".join(str(i + 1) for i in face) + "\n" for face in faces)])


def save(app, mesh, name=None):
    name = name or f"mesh{next(app.numbers)}.obj"
    (app.folder / name).write_text(obj_text(*mesh))
    return name


def read_obj(path):
    """Its v and vt rows as arrays, and the words of its f rows."""
    rows = [line.split() for line in path.read_text().splitlines()]
    points, uvs, faces = ([row[1:] for row in rows if row[0] == key] for key in ("v", "vt", "f"))
    return np.array(points, np.float32), np.array(uvs, float), faces


def write_pc2(path, poses):
    poses = np.asarray(poses, "<f4")
    path.write_bytes(b"POINTCACHE2\0" + np.array([1, poses.shape[1]], "<i4").tobytes()
                     + np.array([0, 1], "<f4").tobytes() + np.array([len(poses)], "<i4").tobytes()
                     + poses.tobytes())


def quads(columns, rows):
    return [[a, a + columns, a + columns + 1, a + 1]
            for j in range(rows - 1) for a in range(j * columns, (j + 1) * columns - 1)]


def sheet(columns, rows, width=1, depth=1, y=1):
    return (np.array([[x, y, z] for z in np.linspace(0, depth, rows)
                      for x in np.linspace(0, width, columns)]), quads(columns, rows))


def irregular_sheet(columns, rows, width, depth, seed=1):
    """Inner points stray by up to 0.3 cells, but for the first two columns', and cells are cut at
    random."""
    rng = np.random.default_rng(seed)
    points, cells = sheet(columns, rows, width, depth)
    stray = rng.uniform(-0.3, 0.3, (rows, columns, 3)) * [width / columns, 0, depth / rows]
    stray[:, [0, 1, -1], 0] = stray[[0, -1], :, 2] = 0
    turned = [np.roll(cell, rng.integers(2)) for cell in cells]
    return points + stray.reshape(-1, 3), [
        half for a, b, c, d in turned for half in ([a, b, c], [a, c, d])]


def with_button(mesh, cell, sewn, size=0.01, side=12):
    """Adds a fine square to the middle of one quad. It lies loose 3 mm in front of the quad, or
    is sewn into a hole in it."""
    points, faces = mesh
    corners = faces[cell]
    a, b, c, d = points[corners]
    normal = np.cross(c - a, d - b)
    axes = [axis / np.linalg.norm(axis) for axis in (d - a, normal, np.cross(d - a, normal))]
    square, cells = sheet(side, side, size, size, 0 if sewn else 0.003)
    places = len(points) + np.arange(side * side).reshape(side, side)
    added = (np.array(cells) + len(points)).tolist()
    for k in range(4 * sewn):
        rim, ends = np.rot90(places, -k)[:, 0], [corners[k], corners[(k + 1) % 4]]
        added += [[ends[i >= side // 2], rim[i + 1], rim[i]] for i in range(side - 1)]
        added.append([*ends, rim[side // 2]])
    square = (square - [size / 2, 0, size / 2]) @ axes + (a + b + c + d) / 4
    return np.vstack([points, square]), [*faces[:cell], *faces[cell + sewn:], *added]


def disc(radius, rings):
    """Ring k has 6k points."""
    def number(ring, place):
        return 1 + 3 * ring * (ring - 1) + place % (6 * ring) if ring else 0
    points, faces = [[0, 1, 0]], []
    for ring in range(1, rings + 1):
        for place in range(6 * ring):
            angle, inner = np.pi * place / (3 * ring), place - place // ring
            points.append([radius * ring / rings * np.cos(angle), 1,
                           radius * ring / rings * np.sin(angle)])
            faces.append([number(ring, place + 1), number(ring, place), number(ring - 1, inner)])
            if (place + 1) % ring:
                faces.append([number(ring, place + 1), number(ring - 1, inner),
                              number(ring - 1, inner + 1)])
    return np.array(points), faces


def lathe(profile, segments=24):
    """Turns (radius, y) pairs about the y axis. The seam and any poles have duplicate vertices."""
    turns = 2 * np.pi * (np.arange(segments + 1) % segments) / segments
    return (np.array([[radius * np.sin(turn), y, radius * np.cos(turn)]
                      for radius, y in profile for turn in turns]),
            quads(segments + 1, len(profile)))


def tube(radius, top, bottom, rows=8):
    return lathe([(radius, y) for y in np.linspace(top, bottom, rows)])


def ball(radius, segments=32):
    turns = np.linspace(0, np.pi, segments // 2 + 1)
    return lathe(list(zip(radius * np.sin(turns).round(12), radius * np.cos(turns))), segments)
