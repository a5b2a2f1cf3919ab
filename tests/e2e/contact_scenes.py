"""Scenes that try hard to make cloth pass through something."""
import random

import numpy as np

import meshes
from harness import grid, stock
from fabric_experiments import strip


def lasting(seconds, **scene):
    return {**scene, "simulation": {"seconds": seconds, "fps": 30, **scene.get("simulation", {})}}


def folding(side):
    return lambda app: lasting(2, **stock("selfCollision", **grid(side), self_collision="surface"))


def ribbon(app):
    cloth = strip(5, 151, 0.08, 3, fabric="cotton", orientation=1, rotate=[1, 30, 0],
                  translate=[0.04, 0.02, 0.1])
    return lasting(2, cloth=cloth, plane=[{}, {"normal": [1, 0, 0]}, {"normal": [0, 0, 1]}])


def five_sheets(app):
    def sheet(k):
        turn = np.radians(20 * k)
        middle = 0.4 * np.array([np.cos(turn) + np.sin(turn), 0, np.cos(turn) - np.sin(turn)])
        return grid(25, width=0.8, height=0.8, fabric="wool", rotate=[0, 20 * k, 0],
                    translate=[*[0, 0.05 * k - 0.55, 0] - middle])
    return lasting(2, cloth=[sheet(k) for k in range(5)], sphere={"origin": [0, 0.2, 0]}, plane={})


def small_ball(app):
    return lasting(1, cloth=grid(10, fabric="denim", translate=[0, -0.6, 0]),
                   sphere={"origin": [0.51, 0.3, 0.48], "radius": 0.005, "friction": 1})


def box_corner(app):
    return lasting(1.5, cloth=grid(20, fabric="cotton", translate=[0, -0.4, 0]),
                   box={"rotate": [45, 0, 35.26], "half_extents": 0.15},
                   plane={"point": [0, -0.1, 0]})


def wringing(app):
    def end(x, **key):
        return {"box": [[x, -9, -9], [x, 9, 9]], "keyframes": [{"time": 3, **key}]}
    pins = [end(0, translate=[0.06, 0, 0]), end(1, rotate=[1080, 0, 0])]
    return lasting(3.3, cloth=strip(51, 11, 1, 0.2, fabric="cotton", pinned=pins))


def spinning_ball(app):
    spin = [{"time": 0.7}, {"time": 3, "rotate": [0, 1080, 0]}]
    return lasting(3, cloth=grid(30, fabric="cotton", translate=[0, -0.68, 0]), plane={},
                   sphere={"origin": [0.5, 0.15, 0.5], "radius": 0.15, "friction": 1,
                           "keyframes": spin})


def throw(app):
    """Pins bring it up to 20 m/s and let go, before a small plate."""
    hand = {"box": [[-9] * 3, [9] * 3], "release": 0.02,
            "keyframes": [{"time": 1, "translate": [0, -20, 0]}]}
    plate = {"file": meshes.save(app, meshes.sheet(3, 3, 0.3, 0.3, 0)), "rotate": [10, 0, 5],
             "translate": [0.1, 0.4, 0.1]}
    return lasting(0.3, cloth=grid(20, fabric="denim", width=0.5, height=0.5, pinned=[hand]),
                   mesh=plate, simulation={"fps": 300})


def edge_first(app):
    return lasting(2, cloth=grid(24, fabric="wool", orientation=1, translate=[0, 0.3, 0]), plane={})


ALL = {"folding 10": folding(10), "folding 20": folding(20), "folding 50": folding(50),
       "folding 100": folding(100), "ribbon": ribbon, "five sheets": five_sheets,
       "small ball": small_ball, "box corner": box_corner, "wringing": wringing,
       "spinning ball": spinning_ball, "throw": throw, "edge first": edge_first}


def at_random(app, seed):
    """Cloths thrown down on colliders that are too far apart to crush them."""
    rng = random.Random(seed)

    def vector(low, high):
        return [rng.uniform(low, high) for _ in range(3)]

    def cloth(level):
        columns, rows, size = rng.randint(2, 16), rng.randint(2, 16), rng.uniform(0.3, 0.8)
        kind = rng.choice([
            strip(columns, rows, size, size,
                  fabric=rng.choice(["silk", "cotton", "wool", "denim"])),
            strip(columns, rows, size, size, ks=10 ** rng.uniform(2, 4)),
            {"file": meshes.save(app,
                                 meshes.irregular_sheet(columns + 2, rows + 2, size, size, seed))}])
        return {**kind, "self_collision": "surface", "thickness": 10 ** rng.uniform(-3.7, -2),
                "friction": rng.random(), "rotate": vector(-5, 5),
                "translate": [rng.uniform(0, 0.3), 0.3 * level - 0.2, rng.uniform(0, 0.3)]}

    def solid(shape, place):
        size = 10 ** rng.uniform(-2.3, -1.2)
        keys = {"sphere": {"origin": place, "radius": size},
                "capsule": {"start": place, "end": [*np.add(place, vector(-0.04, 0.04))],
                            "radius": size / 2},
                "box": {"center": place, "half_extents": vector(0.002, size),
                        "rotate": vector(0, 90)},
                "mesh": {"file": meshes.save(app, meshes.tube(size, size, -size, 2)), "scale": 1,
                         "translate": place, "rotate": vector(0, 90)}}[shape]
        motion = [{"time": 1, "translate": vector(-0.03, 0.03), "rotate": vector(-180, 180)}]
        return {**keys, "friction": rng.random(), "keyframes": motion[:rng.randrange(2)]}

    shapes = rng.sample(["sphere", "capsule", "box", "mesh"], 4)
    places = [[x, 0.25, z] for x in (0.3, 0.65) for z in (0.3, 0.65)]
    return lasting(1, cloth=[cloth(level) for level in range(rng.randint(1, 3))],
                   plane=[{}, {"point": [1.4, 0, 0], "normal": [-1, 0.3, 0]}],
                   **{shape: solid(shape, place) for shape, place in zip(shapes, places)},
                   wind={"velocity": vector(-1, 1), "gustiness": 0.5},
                   simulation={"gravity": [rng.uniform(0, 5), -rng.uniform(10, 40), 0],
                               "seed": seed})
