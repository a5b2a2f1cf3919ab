"""A default frame of fabric, against Blender's Cycles and against release 1.0."""
import json
import subprocess
from pathlib import Path

from PIL import Image

from measure import BIN, command, in_turns, output, scratch, table, wide_sets
from real_cloth import RELEASE

SCENES = {"silk": ["scenes/swatch.json"],
          "denim": ["scenes/swatch.json", "--set", "cloth.fabric=denim"],
          "dress": ["scenes/dress.json", "--seconds", 0.9]}


def frame_ms(*words, **options):
    run = output(*command(*words, "--threads", 1, **options))
    return 1e3 * run["cpu_seconds"]["render"] / run["frames"]


def cycles_seconds(name):
    """It also saves our picture beside Cycles's."""
    output(*command(*SCENES[name], "--last", "--export", "glb"))
    printed = subprocess.check_output(
        ["blender", "-b", "--python-exit-code", "1", "-P",
         Path(__file__).with_name("blender_cycles.py"), "--", scratch / "run",
         scratch / "cycles.png"], text=True)
    own, peer = Image.open(scratch / "run/frame_00000.png"), Image.open(scratch / "cycles.png")
    pair = Image.new("RGB", (2 * own.width, own.height))
    pair.paste(own)
    pair.paste(peer, (own.width, 0))
    pair.save(BIN.parent / f"cycles-{name}.png")
    return next(json.loads(line) for line in printed.splitlines() if line[:1] == "{")["cpu"]


def looks():
    def row(name):
        peer = 1e3 * cycles_seconds(name)
        words = [*SCENES[name], "--fps", 10, "--simd", wide_sets()[-1]]
        before = (lambda: frame_ms(*words, program=RELEASE, out="before")) if name != "dress" else (
            lambda: frame_ms(*words, "--shader", "phong"))  # 1.0 cannot sew
        own, phong = in_turns(lambda: frame_ms(*words), before, rounds=3)
        return [name, f"{own:.0f}", f"{peer:.0f} ({peer / own:.0f}×)",
                f"{phong:.0f} (ours takes {own / phong:.1f}×)"]
    table(f"A default frame of fabric, with {wide_sets()[-1]}: CPU ms",
          ["Scene", "Ours", "Cycles (target: 200×)",
           "Phong of 1.0; today's for the dress (target: 4×)"], map(row, SCENES))
    print(f"\nThe pairs of pictures are {BIN.parent}/cycles-*.png.")
