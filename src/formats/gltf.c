#include "formats/gltf.h"

#include "animation/bind_pose.h"
#include "formats/gltf_data.h"
#include "formats/gltf_materials.h"
#include "formats/gltf_meshes.h"

#include <errno.h>

bool gltf_is_named(const char *path) {
    return path_ends_with(path, ".gltf") || path_ends_with(path, ".glb");
}

static void take_bind_pose(Gltf *gltf, Model *model) {
    Rig *rig = model->rig;
    Affine *scratch = rig_scratch_new(rig, &gltf->scratch);
    model->polygons.positions = ARENA_NEW(gltf->arena, Float3, rig->vertex_count);
    if (scratch && bind_pose_recover(rig, gltf->arena))
        rig_pose(rig, rig->bind_values, scratch, model->polygons.positions);
    else
        gltf->failed = !report_no_memory(gltf->report);
    for (int i = 0; i < rig->vertex_count && !gltf->failed; i++) {
        Float3 *position = &model->polygons.positions[i];
        *position = float3_add(*position, (Float3){0}); // never -0, which would not be welded to 0
        if (!(vec3_length(vec3_from(*position)) <= GLTF_LARGEST))
            gltf_refuse(gltf, gltf_root(gltf), "its nodes take vertex %d past 1e15", i);
    }
}

bool gltf_parse(Model *model, Bytes file, const char *path, const char *name, Arena *arena,
                Report *report) {
    Gltf gltf = {path, name, arena, .report = report};
    *model = (Model){0};
    const GltfBinding *bindings = gltf_open(&gltf, file) ? gltf_read_rig(&gltf, model) : NULL;
    if (bindings) {
        gltf_read_meshes(&gltf, model, bindings);
        gltf_read_materials(&gltf, model);
    }
    if (!gltf.failed)
        take_bind_pose(&gltf, model);
    model->hash = gltf.hash;
    gltf_close(&gltf);
    return !gltf.failed;
}

void gltf_visit_files(const char *path, void (*visit)(void *context, const char *path),
                      void *context, Arena *arena) {
    Report report = {0};
    Gltf gltf = {path, "", arena, .report = &report};
    Bytes file = {0};
    int error = file_read(path, MAX_MODEL_BYTES, &gltf.scratch, &file);
    const GltfList lists[] = {GLTF_BUFFERS, GLTF_IMAGES};
    bool is_open = !error && gltf_open(&gltf, file);
    for (int k = 0; is_open && k < COUNT_OF(lists); k++) {
        for (int i = 0; i < gltf.counts[lists[k]]; i++) {
            gltf.failed = false; // one bad URI must not hide the others
            const char *named = gltf_file_path(&gltf, gltf_item(&gltf, lists[k], i), arena);
            if (named)
                visit(context, named);
        }
    }
    arena->failed |= error == ENOMEM || report_lacks_memory(&report);
    gltf_close(&gltf);
}
