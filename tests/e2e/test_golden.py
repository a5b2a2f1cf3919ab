"""Every build gives the pinned hashes of tests/golden/. `make test-builds` runs this on each.

The hashes guard against change; the other tests say what is right. To change them on purpose, run
`make update-golden`, look at the frames in out/golden/, and give the reason in the commit.
"""
import pytest

from harness import EMULATOR, ROOT, instruction_sets

SCENES = sorted((ROOT / "tests/golden").glob("*.json"))
THREADS = [1, 2] if EMULATOR else [1, 2, 3, 8]  # emulated, it has two instruction sets, and is slow


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.stem)
def test_pinned_hashes(app, scene):
    """Across the scenes, each instruction set meets each thread count."""
    names = instruction_sets(app)
    for turn, threads in enumerate(THREADS, SCENES.index(scene)):
        run = app.run(scene, "--simd", names[turn % len(names)], "--threads", threads)
        assert "differs" not in app("compare", scene.with_suffix(""), run.path).stdout
