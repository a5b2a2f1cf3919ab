"""Results do not depend on threads or instruction sets."""
import random

import numpy as np
import pytest

from harness import grid, instruction_sets

SHADERS = ["wireframe", "normal", "diffuse", "phong", "texture", "bump", "displacement", "mirror",
           "fabric"]


def random_scene(seed):
    rng = random.Random(seed)

    def vector(low, high):
        return [rng.uniform(low, high) for _ in range(3)]

    def material():
        return {"shader": rng.choice(SHADERS), "color": vector(0, 1),
                "uv_scale": rng.uniform(-9, 9)}

    columns, rows = rng.randint(2, 30), rng.randint(2, 30)
    cloth = {"num_width_points": columns, "num_height_points": rows, "rotate": vector(-20, 20),
             "orientation": rng.randint(0, 1), "ks": 10 ** rng.uniform(1, 5),
             "thickness": rng.uniform(0, 0.05), "damping": rng.choice([0, 0.2, 5]),
             "enable_shearing": rng.random() < 0.7, "enable_bending": rng.random() < 0.7,
             "pinned": [[rng.randrange(columns), rng.randrange(rows)] for _ in range(seed % 4)],
             "material": {**material(), "back_color": vector(0, 1),
                          "shader": SHADERS[seed % len(SHADERS)]}}
    return {
        "cloth": cloth,
        "sphere": [{"origin": vector(0, 0.8), "friction": rng.random(), "material": material()}
                   for _ in range(rng.randint(0, 3))],
        "plane": {"point": [0, -0.7, 0], "normal": [rng.uniform(-0.1, 0.1), 1, 0],
                  "material": material()},
        "simulation": {"fps": 5, "gravity": [rng.uniform(-3, 3), -20, 0], "seed": seed},
        "camera": {"position": vector(0.2, 2), "fov": 70} if seed % 3 == 0 else {"orbit": 50},
        **({"lights": [{"position": vector(-0.5, 1.5)}, {"direction": vector(-1, 0.2)}]}
           if seed % 2 else {}),
        "render": {"width": rng.randint(150, 300), "height": rng.randint(150, 200),
                   "samples": rng.choice([1, 4]), "srgb": rng.random() < 0.7,
                   "background": rng.choice(["environment", "transparent", "#406080"])},
    }


@pytest.mark.parametrize("seed", range(18))
def test_random_scenes(app, seed):
    scene = random_scene(seed)
    words = ["--seconds", 0.6, "--export", "npy"]
    first = app.run(scene, *words, "--threads", 1)
    positions = first.positions
    assert np.isfinite(positions).all()
    assert ((positions - scene["plane"]["point"]) @ scene["plane"]["normal"]).min() > 0
    for column, row in scene["cloth"]["pinned"]:
        assert not np.ptp(positions[:, row * scene["cloth"]["num_width_points"] + column], 0).any()
    printed = app.resolve(scene)
    for simd, threads in zip(instruction_sets(app), [2, 3, 8, 16]):
        other = app.run(printed, *words, "--simd", simd, "--threads", threads)
        assert other.rows == first.rows and other.manifest == first.manifest
        assert (other.picture(3) == first.picture(3)).all()


def test_a_large_cloth_on_many_threads(app):
    scene = {"cloth": grid(160, orientation=1), "plane": {},
             "render": {"width": 300, "height": 300}}
    runs = [app.run(scene, "--steps", 200, "--threads", threads) for threads in (1, 2, 8)]
    assert runs[0].rows == runs[1].rows == runs[2].rows
