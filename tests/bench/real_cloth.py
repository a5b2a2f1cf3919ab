"""The benchmarks of fabric and surface contact, against Blender and against release 1.0."""
import csv
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np

import meshes
from patterns import patterns_with_bodies
from measure import (PROGRAM, UNDRAWN, command, cpu_seconds, in_turns, output, peak_megabytes, save,
                     scratch, table, wall, wide_sets)

RELEASE = os.environ["CLOTHSIM_1_0"]
SAMPLED = ["--no-render", "--fps", 10, "--threads", 1]
FEW_ROUNDS = 3


def column(name, out="run"):
    with open(scratch / out / "frames.csv") as rows:
        return np.array([float(row[name]) for row in csv.DictReader(rows)])


def most_strain(out="run"):
    return f"{column('max_strain', out).max():.1%}"


def grid(side, **cloth):
    return {"num_width_points": side, "num_height_points": side, "fabric": "cotton", **cloth}


def scene(name, **keys):
    (scratch / f"{name}.json").write_text(json.dumps(keys))
    return [scratch / f"{name}.json", "--seconds", 2]


def on_sphere_and_floor(fabric, side):
    return scene(f"{fabric}{side}", cloth=grid(side, fabric=fabric), sphere={}, plane={})


def stack():
    return scene("stack", plane={}, cloth=[
        grid(11, width=0.3, height=0.3, translate=[0, 0.01 * k - 0.99, 0]) for k in range(10)])


def towel():
    return scene("towel", plane={},
                 cloth=grid(30, width=0.5, height=0.5, orientation=1, translate=[0, 0.05, 0]))


def drape(contact, side=50):
    return [save("drape", side, contact, sphere={}), "--set", "cloth.fabric=cotton", "--no-render",
            "--seconds", 2]


def pile(side):
    return ["scenes/selfCollision.json", "--set", "cloth.self_collision=surface",
            "--set", f"cloth.num_width_points={side}", "--set", f"cloth.num_height_points={side}",
            "--seconds", 2]


def blender(script, word):
    printed = subprocess.check_output(["blender", "-b", "--python-exit-code", "1", "-P",
                                       Path(__file__).with_name(script), "--", word], text=True)
    return next(json.loads(line) for line in printed.splitlines() if line[:1] == "{")["wall"]


def walk():
    """Two cycles, after half a second of lead-in."""
    words = "scenes/walk.json", "--seconds", 2.4, "--no-render"
    runs = {"One thread": ("--threads", 1), "Two threads": ("--threads", 2),
            "A draft, on two": ("--threads", 2, "--set", "simulation.quality=draft")}
    default, thin, *own = np.divide(in_turns(
        *[lambda gaps=gaps: blender("blender_walk.py", gaps) for gaps in ("default", "thin")],
        *[lambda more=more: wall(command(*words, *more)) for more in runs.values()],
        rounds=FEW_ROUNDS), 2.9)
    table("The mannequin's walk: wall seconds per simulated second (target: 8×)",
          ["Ours", "Time", f"Blender with its default gaps: {default:.2f}",
           f"Blender with gaps of 2 mm: {thin:.2f}"],
          [[name, f"{cost:.2f}", f"{default / cost:.1f}×", f"{thin / cost:.1f}×"]
           for name, cost in zip(runs, own)])


def fabric():
    def row(contact, target):
        options = [("--threads", 1), *[("--simd", simd) for simd in wide_sets()]]
        peer, *own = in_turns(
            lambda: blender("blender_drape.py", contact),
            *[lambda words=words: wall(command(*drape(contact), *words)) / 2 for words in options])
        return [contact, target, f"{peer:.2f}",
                *[f"{cost:.2f} ({peer / cost:.1f}×)" for cost in own], most_strain()]
    table("A cotton drape: wall seconds per simulated second",
          ["Self collision", "Target", "Blender", "One thread", *wide_sets(),
           "Most stretch (target: 3%)"], [row("off", "5×"), row("surface", "10×")])


def moving_scenes():
    return {"Silk 50², on a sphere and a floor": on_sphere_and_floor("silk", 50),
            "Cotton 100², likewise": on_sphere_and_floor("cotton", 100),
            "skirt.json, all 5 s": ["scenes/skirt.json"],
            "wring.json": ["scenes/wring.json", "--seconds", 2],
            "Pile 50²": pile(50), "Pile 100²": pile(100), "Ten stacked sheets of 11²": stack()}


def cost_at_rest(program, *words):
    """The towel has 8 s to settle, and then a resumed run is timed for 2 s."""
    def run(seconds, out):
        return cpu_seconds(command(*towel(), *SAMPLED, *words, "--seconds", seconds, out=out,
                                   program=program, over="--resume"))
    settled = scratch / ("settled" if program == PROGRAM else "settled by 1.0")
    if not settled.exists():
        run(8, settled)
    shutil.rmtree(scratch / "resting", ignore_errors=True)
    shutil.copytree(settled, scratch / "resting")
    return run(10, "resting")


def release():
    def row(work, target, cost, rounds=FEW_ROUNDS):
        costs = in_turns(*[lambda program=program, simd=simd: cost(program, "--simd", simd)
                           for simd in names for program in (RELEASE, PROGRAM)], rounds=rounds)
        return [work, f"{target}×", *[f"{before:.3g}, {now:.3g} ({before / now:.1f}×)"
                                      for before, now in zip(costs[::2], costs[1::2])]]

    def rows():
        for (work, words), target in zip(moving_scenes().items(), (4, 5, 5, 4, 8, 8, 8)):
            yield [*row(work, target, lambda program, *more: cpu_seconds(command(
                *words, *SAMPLED, *more, program=program,
                out="run" if program == PROGRAM else "before")),
                1 if work == "Pile 100²" else FEW_ROUNDS),
                f"{most_strain('before')}, {most_strain()}"]
        yield [*row("A crumpled towel at rest", 20, cost_at_rest), ""]
    names = [name for name in wide_sets() if name != "sse2"] or wide_sets()
    table("Release 1.0, and now: CPU seconds for 2 simulated seconds, on one thread",
          ["Scene", "Target", *names, "Most strain"], rows())


def piles():
    """How a pile falls is chaotic, so heights are compared over several seeds."""
    def settle(program, seed):
        output(*command(*pile(50), *SAMPLED, "--seconds", 4, "--export", "npy",
                        "--set", f"simulation.seed={seed}", program=program))
        return (1e3 * np.load(scratch / "run/positions.npy")[-1, :, 1].mean(),
                1e3 * column("kinetic_energy")[-1] / column("kinetic_energy").max())

    def row(name, program):
        heights, energies = np.transpose([settle(program, seed) for seed in range(1, 7)])
        return [name, " ".join(f"{height:.1f}" for height in heights), f"{heights.mean():.1f}",
                f"{energies.max():.2g}"]
    table("The 50² pile after 4 s, with six seeds",
          ["Release", "Mean height, mm", "Of all (target: 1.05×)",
           "Most kinetic energy, in thousandths of its peak"],
          (row(*each) for each in [("1.0", RELEASE), ("Now", PROGRAM)]))


def draft():
    def row(work, words):
        final, rough = in_turns(*[
            lambda quality=quality: cpu_seconds(command(
                *words, *SAMPLED, "--set", f"simulation.quality={quality}"))
            for quality in ("final", "draft")], rounds=FEW_ROUNDS)
        return [work, f"{rough:.3g} ({final / rough:.1f}×)", most_strain(),
                f"{column('crossings').max():.0f}"]
    table("Draft quality: CPU seconds", ["Scene", "Draft (target: 2×)", "Most strain", "Crossings"],
          (row(*each) for each in moving_scenes().items()))


def threads():
    def row(work, words):
        one, two, apart = in_turns(
            *[lambda n=n: wall(command(*words, *UNDRAWN, "--threads", n)) for n in (1, 2)],
            lambda: wall(*[command(*words, *UNDRAWN, "--threads", 1, out=out) for out in "ab"]),
            rounds=FEW_ROUNDS)
        return [work, f"{one / two:.2f}×", f"{2 * one / apart:.2f}×"]
    table("Threads, with surface contact",
          ["Scene", "Two against one (target: 1.7× at 100²)", "What two cores give two jobs"],
          (row(*each) for each in [("Cotton 100²", on_sphere_and_floor("cotton", 100)),
                                   ("Pile 100²", pile(100)), ("Pile 50²", pile(50)),
                                   ("Denim 72²", on_sphere_and_floor("denim", 72)),
                                   ("skirt.json", ["scenes/skirt.json"])]))


def growth():
    """On a rod, a longer cloth has the same share of its area in contact. On a larger ball, more
    of it lies on the floor."""
    def on_ball(side, size):
        return {"cloth": grid(side, width=size, height=size),
                "sphere": {"origin": [size / 2, 0.4 - 0.2 * size, size / 2], "radius": 0.2 * size}}

    def on_rod(rows):
        length = (rows - 1) / 49
        return {"cloth": grid(50, num_height_points=rows, height=length),
                "capsule": {"start": [0.5, 0.2, 0], "end": [0.5, 0.2, length], "radius": 0.2}}

    def row(change, target, *scenes):
        runs = [[*scene(f"growth{i}", plane={}, **keys), *UNDRAWN, "--threads", 1]
                for i, keys in enumerate(scenes)]
        small, large = in_turns(*[lambda words=words: cpu_seconds(command(*words))
                                  for words in runs], rounds=FEW_ROUNDS)
        return [change, target, f"{large / small:.1f}×",
                f"{peak_megabytes(*runs[1]) / peak_megabytes(*runs[0]):.1f}×"]
    table("A cotton drape's cost, against that of 50² points in 1 m",
          ["Change", "Target", "Time", "Memory"],
          (row(*each) for each in [
              ("Ten times the points, over a longer rod", "12×", on_rod(50), on_rod(500)),
              ("Ten times the points, on a larger ball", "12×", on_ball(50, 1),
               on_ball(158, 157 / 49)),
              ("Triangles of half the size", "", on_ball(50, 1), on_ball(99, 1))]))


def button():
    skirt = json.loads(Path("scenes/skirt.json").read_text())
    skirt["mesh"]["file"] = str(Path("scenes/figure.obj").resolve())
    points, _, faces = meshes.read_obj(Path("scenes/skirt.obj"))
    plain = points, [[int(corner.split("/")[0]) - 1 for corner in face] for face in faces]

    def cost(mesh):
        (scratch / "skirt.obj").write_text(meshes.obj_text(*mesh))
        return cpu_seconds(command(scene("skirt", **skirt)[0], *SAMPLED))
    alone, *others = in_turns(
        *[lambda mesh=mesh: cost(mesh) for mesh in (
            plain, *(meshes.with_button(plain, len(faces) // 2, sewn) for sewn in (False, True)))],
        rounds=FEW_ROUNDS)
    table("skirt.json with a 1 cm button of 144 vertices: its cost (target: 1.5×)",
          ["Loose", "Sewn in"], [[f"{other / alone:.2f}×" for other in others]])


def garments():
    """Our own examples, and the patterns of any corpus."""
    found = {name: {"file": f"example:patterns/{name}.json"} for name in ("t_shirt", "dress")}
    bodies = dict.fromkeys(found, {"file": "example:mannequin.glb", "parts": "body",
                                   "animation": "none"})
    for path, body in patterns_with_bodies(os.environ.get("CORPUS")):
        found[path.stem], bodies[path.stem] = {"file": str(path)}, {"file": str(body)}
    return [(name, found[name], bodies[name]) for name in found]


def sewing():
    limit = cpu_seconds(command(*on_sphere_and_floor("cotton", 100), *SAMPLED, program=RELEASE,
                                out="before"))

    def rows():
        for name, cloth, body in garments():
            words = [*scene("garment", cloth=cloth, mesh=body), *SAMPLED, "--seconds", 0]
            usual = cpu_seconds(command(*words))
            fine = cpu_seconds(command(*words, "--set", "cloth.edge_length=0.01"), may_fail=True)
            yield [name, f"{usual:.1f} ({usual / limit:.2f}×)", f"{fine:.1f}" if fine else "fails",
                   f"{peak_megabytes(*words):.0f}"]
    table(f"From a pattern's file to rest, on one thread (target: 1.0's {limit:.1f} s; 300 MB)",
          ["Pattern", "CPU seconds", "At 1 cm", "MB"], rows())


PARTS = sewing, fabric, walk, release, piles, draft, threads, growth, button
