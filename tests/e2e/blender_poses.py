"""Runs in Blender: saves a glTF's posed vertices, y up, by object.

Arguments after `--`: the glTF, the .npz to write, an animation's name or "first" or "none", and
times in seconds.
"""
import sys

import bpy
import numpy

numpy.bool = bool  # Debian's importer needs it
source, target, animation, *times = sys.argv[sys.argv.index("--") + 1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=source)
scene = bpy.context.scene
for thing in scene.objects:
    if animation == "none" and thing.type == "ARMATURE":
        thing.data.pose_position = "REST"
    for track in thing.animation_data.nla_tracks if thing.animation_data else []:
        if track.name == animation:
            thing.animation_data.action = track.strips[0].action

poses = {}
for time in map(float, times):
    frame = time * scene.render.fps
    scene.frame_set(int(frame), subframe=frame % 1)
    for thing in scene.objects:
        posed = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
        points = [own.co for own in posed.data.vertices] if thing.type == "MESH" else [(0, 0, 0)]
        matrix = numpy.array(posed.matrix_world)
        world = numpy.array(points) @ matrix[:3, :3].T + matrix[:3, 3]
        poses.setdefault(f"{thing.type}:{thing.name}", []).append(world[:, [0, 2, 1]] * [1, 1, -1])
numpy.savez(target, **poses)
