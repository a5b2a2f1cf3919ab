#include "world/playback.h"

#include "collision/collider_set.h"
#include "world/meshes.h"
#include "world/names.h"

// A rig is sampled at each frame, and between frames so as to reach this many samples a second.
static const double SAMPLE_RATE = 90;

// Fractions of the mesh's diagonal. Poses that are nearer than the first are the same. A loop whose
// ends are further apart than the second jumps.
static const double SAME_POSE = 2e-5;
static const double JUMP = 0.15;

// The default lead-in, in which the farthest vertex averages this many m/s.
static const double LEAD_IN_SPEED = 1;
static const double SHORTEST_LEAD_IN = 0.5; // s
static const double LONGEST_LEAD_IN = 10;

static double pose_distance(const Mesh *mesh, const Float3 *a, const Float3 *b) {
    return mesh_max_displacement(mesh, still_pose(a), still_pose(b));
}

static double size_of(const Mesh *mesh) { return vec3_length(bounds_size(mesh_bounds(mesh))); }

static void check_loop(const Mesh *mesh, double gap, const char *key, Report *report) {
    if (gap > JUMP * size_of(mesh))
        report_warning(report,
                       "%s.loop: the last pose is up to %.2g m from the first, so the mesh will "
                       "jump back, and may tear the cloth; animate it on the spot, and move it "
                       "with keyframes",
                       key, gap);
}

static void play_cache(AnimatedMesh *core, VertexCache cache, const SceneCollider *from,
                       double speed, const char *key, Report *report) {
    core->mesh.positions = cache.poses;
    core->deformation =
        (Deformation){.sample_seconds = cache.sample_seconds / speed,
                      .last_sample = from->loop ? INFINITY : cache.sample_count - 1.0,
                      .cache = cache};
    if (!from->loop || cache.sample_count == 1)
        return;
    const Float3 *last = cache.poses + (ptrdiff_t)(cache.sample_count - 1) * cache.point_count;
    double gap = pose_distance(&core->mesh, cache.poses, last);
    check_loop(&core->mesh, gap - pose_distance(&core->mesh, last - cache.point_count, last), key,
               report);
    // A last sample that repeats the first is not played twice.
    core->deformation.cache.sample_count -= gap <= SAME_POSE * size_of(&core->mesh);
}

// NULL if the file has none, or the scene names none of them.
static const Clip *choose_clip(const Model *model, SceneName wanted, const char *key,
                               Report *report) {
    ShortString path = {""};
    STRING_APPEND(path, "%s.animation", key);
    if (wanted.is_index && wanted.index >= model->clip_count)
        report_error(report, STATUS_BAD_INPUT, "%s: found %d; the file has %d, counted from 0",
                     path.text, wanted.index, model->clip_count);
    if (!wanted.text)
        return wanted.index < model->clip_count ? &model->clips[wanted.index] : NULL;
    NameArray names = {0};
    for (int i = 0; i < model->clip_count; i++)
        ARRAY_PUSH(&names, model->clips[i].name);
    const char *name = names_resolve(&names, wanted.text, path.text,
                                     "\"none\", a number, or an animation of the file", report);
    ARRAY_FREE(&names);
    for (int i = 0; name && i < model->clip_count; i++) {
        if (model->clips[i].name == name)
            return &model->clips[i];
    }
    return NULL;
}

// `first` is the first pose.
static void plan_lead_in(AnimatedMesh *core, const Float3 *first, double seconds, double fps,
                         Arena *arena) {
    Mesh *mesh = &core->mesh;
    double distance = pose_distance(mesh, mesh->positions, first);
    if (isnan(seconds))
        seconds = clamp(distance / LEAD_IN_SPEED, SHORTEST_LEAD_IN, LONGEST_LEAD_IN);
    double frames = distance > SAME_POSE * size_of(mesh) ? ceil(seconds * fps - 1e-9) : 0;
    core->deformation.lead_in = round(frames / fps / core->deformation.sample_seconds);
    Float3 *copy = frames > 0 ? NULL : ARENA_NEW(arena, Float3, mesh->vertex_count);
    if (copy)
        mesh->positions = memcpy(copy, first, (size_t)mesh->vertex_count * sizeof *copy);
}

static void play_rig(AnimatedMesh *core, const Model *model, const SceneCollider *from,
                     double speed, double fps, const char *key, Assets *assets) {
    const Clip *clip = choose_clip(model, from->animation, key, assets->report);
    bool moves = clip && clip->end > 0 && clip_moves(clip);
    double sample_seconds = 1 / (fps * ceil(SAMPLE_RATE / fps - 1e-9));
    Deformation *deformation = &core->deformation;
    *deformation =
        (Deformation){.sample_seconds = sample_seconds,
                      .last_sample = moves ? ceil(clip->end / speed / sample_seconds) : 0,
                      .rig = model->rig,
                      .clip = clip,
                      .speed = speed};
    Arena scratch = {0};
    PoseBuffer *buffer = pose_buffer_new(deformation, &scratch);
    if (!scratch.failed) {
        const Float3 *first = deformation_at(deformation, buffer, 0).from;
        const Float3 *last = deformation_at(deformation, buffer, INFINITY).from;
        if (moves && from->loop)
            check_loop(&core->mesh, pose_distance(&core->mesh, first, last), key, assets->report);
        plan_lead_in(core, first, from->lead_in, fps, assets->arena);
    }
    assets->arena->failed |= scratch.failed;
    arena_free(&scratch);
    if (moves && from->loop)
        deformation->last_sample = INFINITY;
    if (!moves && deformation->lead_in == 0)
        *deformation = (Deformation){0};
}

void playback_describe(AnimatedMesh *core, const MeshFile *file, const MeshImport *import,
                       const SceneCollider *from, double fps, Assets *assets) {
    double speed = isnan(from->speed) ? 1 : from->speed;
    core->mesh = file->repaired.welded;
    VertexCache cache =
        from->cache ? meshes_load_cache(assets, import, from, file) : (VertexCache){0};
    if (cache.poses)
        play_cache(core, cache, from, speed, import->key, assets->report);
    else if (file->model.rig && import->is_rigged)
        play_rig(core, &file->model, from, speed, fps, import->key, assets);
}
