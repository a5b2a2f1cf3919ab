"""Writes the example sewing patterns into patterns/ beside itself, in GarmentCode's format.

Lengths are centimetres. The garments fit mannequin.glb, which faces +z.
"""
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Point = tuple[float, float]
Json = dict[str, Any]


@dataclass
class Side:
    """An edge of an outline, from its start to that of the next. A bulge is a control point's
    distance to the edge's right, as a fraction of its length."""
    name: str
    start: Point
    bulge: float = 0


@dataclass
class Pattern:
    panels: Json = field(default_factory=dict)
    stitches: list[list[Json]] = field(default_factory=list)
    edges: dict[str, Json] = field(default_factory=dict)  # by "panel.side"

    def add(self, name: str, label: str, sides: list[Side], place: tuple[float, float, float],
            rotation: tuple[float, float, float] = (0, 0, 0)) -> None:
        """The sides must run anticlockwise, as seen from outside the garment."""
        edges: list[Json] = []
        for i, side in enumerate(sides):
            self.edges[f"{name}.{side.name}"] = {"panel": name, "edge": i}
            edges.append({"endpoints": [i, (i + 1) % len(sides)]})
            if side.bulge:
                edges[-1]["curvature"] = {"type": "quadratic", "params": [[0.5, -side.bulge]]}
        self.panels[name] = {"label": label, "translation": place, "rotation": rotation,
                             "vertices": [side.start for side in sides], "edges": edges}

    def add_pair(self, name: str, label: str, sides: list[Side], place: tuple[float, float, float],
                 turn: float = 0) -> None:
        """Adds a front panel, and its mirror image behind the body."""
        x, y, z = place
        self.add(f"{name}_front", label, sides, place, (0, 0, turn))
        ends = sides[1:] + sides[:1]
        back = [Side(side.name, end.start, -side.bulge) for side, end in zip(sides, ends)]
        self.add(f"{name}_back", label, back[::-1], (x, y, -z), (0, 0, turn))

    def sew(self, first: str, second: str) -> None:
        self.stitches.append([self.edges[first], self.edges[second]])

    def close(self, name: str, *sides: str) -> None:
        """Sews a pair's front to its back."""
        for side in sides:
            self.sew(f"{name}_front.{side}", f"{name}_back.{side}")

    def join(self, name: str, side: str, other: str, other_side: str) -> None:
        """Sews one pair to another, in front and behind."""
        for face in ("front", "back"):
            self.sew(f"{name}_{face}.{side}", f"{other}_{face}.{other_side}")

    def text(self) -> str:
        panels = ",\n".join(f"  {json.dumps(name)}: {json.dumps(panel)}"
                            for name, panel in self.panels.items())
        stitches = ",\n".join(f"  {json.dumps(stitch)}" for stitch in self.stitches)
        properties = {"units_in_meter": 100, "curvature_coords": "relative",
                      "normalized_edge_loops": True}
        return (f'{{"pattern": {{\n "panels": {{\n{panels}}},\n "stitches": [\n{stitches}]}},\n'
                f' "properties": {json.dumps(properties)}}}\n')


def trapezium(bottom: float, top: float, height: float) -> list[Side]:
    """It hangs from the middle of its top. Left and right are the wearer's."""
    return [Side("bottom", (-bottom / 2, -height)), Side("left", (bottom / 2, -height)),
            Side("top", (top / 2, 0)), Side("right", (-top / 2, 0))]


def add_bodice(pattern: Pattern, hem: float, chest: float, length: float, shoulder: float) -> None:
    """The first two are a panel's widths, and the last is how far out its shoulder seam ends."""
    pattern.add_pair("bodice", "bodice", [
        Side("bottom", (-hem / 2, -length)), Side("left", (hem / 2, -length)),
        Side("left_armhole", (chest / 2, -21), -0.22), Side("left_shoulder", (shoulder, -2)),
        Side("neck", (8, 0), -0.9), Side("right_shoulder", (-8, 0)),
        Side("right_armhole", (-shoulder, -2), -0.22), Side("right", (-chest / 2, -21))],
        (0, 148, 20))
    pattern.close("bodice", "left", "right", "left_shoulder", "right_shoulder")


def add_sleeves(pattern: Pattern, length: float, head: float = 20, cuff: float = 14) -> None:
    for name, sign in (("left", 1), ("right", -1)):
        sides = trapezium(cuff, head, length)
        inner, outer = (sides[3], sides[2]) if sign > 0 else (sides[2], sides[3])
        inner.start = (inner.start[0], -7)
        outer.start = (outer.start[0], 3)
        pattern.add_pair(f"{name}_sleeve", "sleeve", sides, (sign * 22, 135, 14), sign * 38)
        pattern.close(f"{name}_sleeve", "left", "right")
        pattern.join(f"{name}_sleeve", "top", "bodice", f"{name}_armhole")


def t_shirt() -> Pattern:
    pattern = Pattern()
    add_bodice(pattern, hem=46, chest=44, length=58, shoulder=18)
    add_sleeves(pattern, length=18)
    return pattern


def dress() -> Pattern:
    """Its skirt is gathered to a little over half its width."""
    pattern = Pattern()
    add_bodice(pattern, hem=33, chest=41, length=41, shoulder=14)
    pattern.add_pair("waistband", "waistband", trapezium(33, 33, 4), (0, 106, 20))
    pattern.add_pair("skirt", "skirt", trapezium(84, 58, 52), (0, 100, 20))
    for name in ("waistband", "skirt"):
        pattern.close(name, "left", "right")
    pattern.join("bodice", "bottom", "waistband", "top")
    pattern.join("waistband", "bottom", "skirt", "top")
    return pattern


def pillow() -> Pattern:
    pattern = Pattern()
    pattern.add_pair("pillow", "pillow", trapezium(45, 45, 45), (0, 22.5, 8))
    pattern.close("pillow", "bottom", "left", "top", "right")
    return pattern


if __name__ == "__main__":
    folder = Path(__file__).parent / "patterns"
    folder.mkdir(exist_ok=True)
    for make in (t_shirt, dress, pillow):
        (folder / f"{make.__name__}.json").write_text(make().text())
