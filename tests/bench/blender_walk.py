"""Walks scenes/mannequin.glb in Blender's cloth, as walk.json does in ours, and prints the seconds.

The cape and the skirt are one cloth, so that its self collision keeps them apart.
"""
import json
import sys
import time

import bpy
import numpy

LEAD_IN, SECONDS = 0.5, 2.4

numpy.bool = bool  # Debian's importer needs it
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath="scenes/mannequin.glb")
scene = bpy.context.scene
body, cape, skirt = (scene.objects[name] for name in ("body", "cape", "skirt"))
rig = body.parent

rig.animation_data.action = None
track = rig.animation_data.nla_tracks[0]
track.mute = False
track.strips[0].repeat = 100
track.strips[0].blend_in = LEAD_IN * scene.render.fps

for garment, joint, height in (cape, "chest", 1.48), (skirt, "spine", 1.05):
    held = [vertex.index for vertex in garment.data.vertices if vertex.co.z > height]
    for name in joint, "pins":
        garment.vertex_groups.new(name=name).add(held, 1, "REPLACE")
with bpy.context.temp_override(active_object=cape, selected_editable_objects=[cape, skirt]):
    bpy.ops.object.join()
cape.modifiers.new("Armature", "ARMATURE").object = rig
body.modifiers.new("Collision", "COLLISION")
cloth = cape.modifiers.new("Cloth", "CLOTH")  # whose defaults are its cotton preset's
cloth.settings.vertex_group_mass = "pins"
cloth.collision_settings.use_self_collision = True
if "thin" in sys.argv:  # gaps like ours, in place of its default 15 mm and more
    body.collision.thickness_outer = 0.001
    cloth.collision_settings.distance_min = cloth.collision_settings.self_distance_min = 0.002

scene.frame_set(1)
start = time.perf_counter()
for frame in range(round((LEAD_IN + SECONDS) * scene.render.fps)):
    scene.frame_set(frame + 2)
wall = time.perf_counter() - start

shape = cape.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
heights = [vertex.co.z for vertex in shape.vertices]
assert len(heights) > 5000 and 0.3 < min(heights) and 1.4 < max(heights) < 1.6
print(json.dumps({"wall": wall}))
