"""Gives exported glTF to Khronos's validator and to three.js. Run by `make test-viewers`."""
import json
import os
import subprocess

import numpy as np
import pytest

from harness import ROOT, grid
from test_glb_export import export_of, full_scene

VALIDATE = """
import validator from 'gltf-validator';
console.log(JSON.stringify((await validator.validateBytes(new Uint8Array(file))).issues));
"""

PLAY = """
import { AnimationMixer, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
const gltf = await new GLTFLoader().parseAsync(new Uint8Array(file).buffer, '');
const mixer = new AnimationMixer(gltf.scene);
mixer.clipAction(gltf.animations[0]).play();
const cloth = gltf.scene.children[0];
console.log(JSON.stringify([0, 0.1, 0.2].map(time => {
    mixer.setTime(time);
    return Array.from({ length: cloth.geometry.attributes.position.count },
                      (_, i) => cloth.getVertexPosition(i, new Vector3()).toArray());
})));
"""


def node(script, path):
    reading = "import fs from 'fs'; const file = fs.readFileSync(process.argv[1]);"
    return json.loads(subprocess.check_output(
        ["node", "--input-type=module", "-e", reading + script, path], cwd=os.environ["VIEWERS"]))


def faults(path):
    return [issue for issue in node(VALIDATE, path)["messages"] if issue["severity"] < 2]


@pytest.mark.parametrize("words", [[], ["--last"], ["--steps", 0], ["--shader", "wireframe"],
                                   ["--set", "lights=[]", "--set", "render.srgb=false"]])
def test_the_validator_finds_no_fault(app, words):
    assert faults(export_of(app, full_scene(app), *words)[0].path / "scene.glb") == []


def test_nor_in_the_mannequin_and_its_walk(app):
    run = export_of(app, ROOT / "scenes/walk.json", "--seconds", 0.1)[0]
    assert faults(ROOT / "scenes/mannequin.glb") == faults(run.path / "scene.glb") == []


def test_nor_in_a_sewn_garment(app):
    run = export_of(app, ROOT / "scenes/t_shirt.json", "--set", "cloth.edge_length=0.04")[0]
    assert faults(run.path / "scene.glb") == []


def test_three_js_plays_it(app):
    run = export_of(app, {"cloth": grid(5, pinned=[[0, 0]]), "sphere": {}}, "--fps", 10,
                    "--seconds", 0.3)[0]
    assert abs(np.array(node(PLAY, run.path / "scene.glb")) - run.positions[:3]).max() < 1e-5
