"""Each stated limit, just under and just over, with caps on memory and time.

Run by `make test-limits`, which needs 12 GB of memory.
"""
import os
import resource

import numpy as np
import pytest

import meshes
from harness import grid

TINY = grid(2, translate=[0, 5, 0])
SMALL = ["--size", "32x32"]
NO_PACE = {"ks": 0, "self_collision": "off"}


def obj(app, vertices, triangles=1):
    """Strips of triangles across as many of the vertices as they need."""
    path = app.folder / f"{vertices}-{triangles}.obj"
    with open(path, "w") as file:
        file.writelines(f"v {i % 2048} {i // 2048} 0\n" for i in range(vertices))
        file.writelines(f"f {k + 1} {k + 2} {k + 2049}\n"
                        for k in (i % (vertices - 2049) for i in range(triangles)))
    return {"file": path.name, "scale": 1e-3}


def padded_obj(app, size):
    text = meshes.obj_text(*meshes.sheet(2, 2)) + "\n#"
    (app.folder / "m.obj").write_text(text.ljust(size))
    return {"file": "m.obj"}


def long_cache(app, size):
    meshes.write_pc2(app.folder / "c.pc2", [meshes.sheet(2, 2)[0]])
    os.truncate(app.folder / "c.pc2", size)
    return {"file": meshes.save(app, meshes.sheet(2, 2)), "cache": "c.pc2"}


def polygon(app, corners):
    turns = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    return {"file": meshes.save(app,
                                (np.c_[np.cos(turns), np.sin(turns), 0 * turns], [range(corners)]))}


def textured(app, side):
    return {"texture": app.save_image("t.png", np.zeros((side, side), np.uint8))}


def cube_map(app, side):
    for name in "posx", "negx", "posy", "negy", "posz", "negz":
        app.save_image(f"sky/{name}.png", np.zeros((side, side), np.uint8))
    return {"environment": "sky", "background": "environment"}


def scene(**keys):
    return [{"cloth": TINY, **keys}, "--steps", 1, "--last", *SMALL]


def sweep(*words):
    return ["sweep", {"cloth": TINY}, "--steps", 0, *SMALL, *words]


# The limit, and the arguments that come to that figure.
LIMITS = {
    "json": (16 << 20, lambda app, n: ['{"cloth": {}}'.ljust(n).encode(), "--steps", 0, *SMALL]),
    "points": (2048, lambda app, n: scene(cloth=grid(n, **NO_PACE))),
    "sphere vertices": (1024, lambda app, n: [*scene(sphere=[{}] * 4), "-a", 1023, "-o", n - 1]),
    "obj vertices": (1 << 22, lambda app, n: scene(mesh=obj(app, n))),
    "obj triangles": (1 << 23, lambda app, n: scene(mesh=obj(app, 1 << 20, n))),
    "all vertices": (1 << 23, lambda app, n: scene(mesh=[obj(app, 1 << 22), obj(app, 4000),
                                                         obj(app, n - 4000 - (1 << 22))])),
    "corners": (1024, lambda app, n: scene(mesh=polygon(app, n))),
    "obj bytes": (1 << 30, lambda app, n: scene(mesh=padded_obj(app, n))),
    "pc2 bytes": (8 << 30, lambda app, n: scene(mesh=long_cache(app, n))),
    "frame side": (16384, lambda app,
                   n: [*scene(), "--size", f"{n}x{n}", "--set", "render.background=transparent"]),
    "image side": (16384, lambda app, n: scene(sphere={"material": textured(app, n)})),
    "cube face": (4096, lambda app, n: scene(render=cube_map(app, n))),
    "cloths": (256, lambda app, n: scene(cloth=[grid(2, fabric="silk", translate=[0, 0.01 * k, 0])
                                                for k in range(n)])),
    "meshes": (32, lambda app, n: scene(mesh=[polygon(app, 3)] * n)),
    **{shape: (1024, lambda app, n, shape=shape: scene(**{shape: [{}] * n}))
       for shape in ("sphere", "box", "capsule", "plane")},
    "lights": (64, lambda app, n: scene(lights=[{"position": [0, 9, 0]}] * n, sphere={})),
    "keyframes": (100000, lambda app,
                  n: scene(sphere={"keyframes": [{"time": k} for k in range(n)]})),
    "threads": (1024, lambda app, n: [*scene(), "--threads", n]),
    "mask": (255, lambda app, n: [*scene(box=[{}] * (n - 1)), "--passes", "mask"]),
    "frames": (10 ** 8, lambda app, n: sweep("--dry-run", "--steps", 30 * (n - 1))),
    "runs": (10 ** 7, lambda app,
             n: sweep("--random", "cloth.ks=1:2", "--count", n, "--shard", "0/5000000")),
    "sheet cells": (1024, lambda app,
                    n: sweep("--random", "cloth.ks=1:2", "--count", n, "--sheet", "s.png")),
}


def capped(app, words, gigabytes, seconds, code):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (gigabytes << 30, gigabytes << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    words = [app.save(word) if isinstance(word, (dict, bytes)) else word for word in words]
    return app(*words, "--out", "a", code=code, preexec_fn=cap)


@pytest.mark.parametrize("name", LIMITS)
def test_at_the_limit_it_runs_and_past_it_it_is_refused(app, name):
    limit, words = LIMITS[name]
    assert "memory" not in capped(app, words(app, limit + 1), 1, 10, code=2).stderr
    capped(app, words(app, limit), 12, 120, code=0)
    for path in app.folder.glob("*.*"):
        path.unlink()


def test_substeps(app):
    """The count goes with the root of the stiffness."""
    def words(ks):
        return [*scene(cloth=grid(10, ks=ks)), "--json"]
    needed = float(capped(app, words(1e13), 1, 10, code=2).stderr.split("needs ")[1].split()[0])
    limit = 1e13 * (1000 / needed) ** 2
    assert "1001 substeps" in capped(app, words(1.0012 * limit), 1, 10, code=2).stderr
    assert '"substeps": 1000' in capped(app, words(0.9992 * limit), 1, 10, code=0).stdout
