"""Writes skirt.obj and figure.obj beside itself, for skirt.json."""
import math
from pathlib import Path

Profile = list[tuple[float, float]]  # radius and height in metres, from the top down

FIGURE: Profile = [
    (0, 1.5), (0.035, 1.5), (0.04, 1.45), (0.07, 1.425), (0.125, 1.4), (0.15, 1.36), (0.155, 1.3),
    (0.147, 1.24), (0.128, 1.17), (0.112, 1.1), (0.108, 1.06), (0.114, 1.02), (0.136, 0.96),
    (0.153, 0.9), (0.158, 0.85), (0.154, 0.8), (0.14, 0.76), (0.03, 0.74), (0.015, 0.7),
    (0.015, 0.05), (0.03, 0.03), (0.17, 0.02), (0.17, 0), (0, 0)]


def skirt() -> Profile:
    """A waistband, and then a wide cone."""
    band = [(0.1165, 1.02), (0.124, 1.0)]
    return band + [(0.124 + 0.015 * k, 1.0 - 0.0135 * k) for k in range(1, 29)]


def lathe(profile: Profile, segments: int, depth: float) -> str:
    """Turns the profile about the y axis, and flattens it along z."""
    turns = [2 * math.pi * i / segments for i in range(segments)]
    lines = ["# Made by make_skirt.py"]
    for radius, height in profile:
        flattened = max(radius * depth, radius - 0.04)
        lines += [f"v {radius * math.sin(turn):.4f} {height:.4f} {flattened * math.cos(turn):.4f}"
                  for turn in turns]
    for first in range(1, segments * (len(profile) - 1), segments):
        for i in range(segments):
            a, b = first + i, first + (i + 1) % segments
            lines.append(f"f {a} {a + segments} {b + segments} {b}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    folder = Path(__file__).parent
    (folder / "skirt.obj").write_text(lathe(skirt(), 96, 0.75))
    (folder / "figure.obj").write_text(lathe(FIGURE, 32, 0.75))
