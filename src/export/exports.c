#include "export/exports.h"

#include "formats/npy.h"
#include "formats/obj.h"
#include "formats/pc2.h"

#include <stdio_ext.h>
#include <stdlib.h>
#include <unistd.h>

__asm__(".pushsection .rodata\nblender_script: .incbin \"src/export/import_blender.py\"\n.byte "
        "0\n.popsection");
extern const char blender_script[] __attribute__((visibility("hidden")));

static Polygons polygons_of(const World *world, int cloth, Arena *arena) {
    Polygons polygons = {0};
    if (world->cloth_sources[cloth].repaired)
        return world->cloth_sources[cloth].repaired->polygons;
    return polygons_from_mesh(&polygons, &world->physics.cloths[cloth].mesh, arena) ? polygons
                                                                                    : (Polygons){0};
}

// `numbers` gives each vertex's place in the file. False if memory ran out.
static bool write_faces(FILE *file, const World *world, const int32_t *numbers, bool named) {
    Arena scratch = {0};
    for (int i = 0, uvs = 0; i < world->physics.cloth_count; i++) {
        Polygons polygons = polygons_of(world, i, &scratch);
        if (named)
            fprintf(file, "g cloth_%d\n", i);
        obj_write_polygons(file, &polygons, numbers + world->cloth_sources[i].first_vertex, uvs);
        uvs += polygons.uv_count;
    }
    bool ok = !scratch.failed;
    arena_free(&scratch);
    return ok;
}

static bool prepare_obj(Exports *exports) {
    const World *world = exports->world;
    int32_t *numbers = ARENA_NEW(&exports->arena, int32_t, world->cloth.vertex_count);
    FILE *text = numbers ? open_memstream(&exports->faces.data, &exports->faces.size) : NULL;
    if (!text)
        return false;
    for (int i = 0; i < world->cloth.vertex_count; i++)
        numbers[i] = i;
    bool ok = write_faces(text, world, numbers, world->physics.cloth_count > 1) && !ferror(text);
    return fclose(text) == 0 && ok && exports->faces.data;
}

static bool prepare_pc2(Exports *exports) {
    const Mesh *cloth = &exports->world->cloth;
    int32_t *faced = exports->faced = ARENA_NEW(&exports->arena, int32_t, cloth->vertex_count);
    exports->faced_positions = ARENA_NEW(&exports->arena, Float3, cloth->vertex_count);
    if (exports->arena.failed)
        return false;
    for (int i = 0; i < 3 * cloth->triangle_count; i++)
        faced[cloth->triangles[i / 3].corner[i % 3]] = 1;
    int count = 0;
    for (int i = 0; i < cloth->vertex_count; i++) {
        if (faced[i])
            faced[count++] = i;
    }
    exports->files[POSES_PC2] =
        (PoseFile){.name = CACHE_NAME, .header_bytes = sizeof(Pc2Header), .point_count = count};
    return true;
}

bool exports_prepare(Exports *exports, const World *world, unsigned kinds, Report *report) {
    *exports = (Exports){.world = world};
    if (kinds & EXPORT_NPY)
        exports->files[POSES_NPY] = (PoseFile){.name = POSITIONS_NAME,
                                               .header_bytes = NPY_HEADER_BYTES,
                                               .point_count = world->cloth.vertex_count};
    return ((!(kinds & EXPORT_OBJ) || prepare_obj(exports)) &&
            (!(kinds & EXPORT_PC2) || prepare_pc2(exports))) ||
           report_no_memory(report);
}

void exports_free(Exports *exports) {
    for (int i = 0; i < POSE_FILES; i++)
        atomic_file_discard(&exports->files[i].draft);
    free(exports->faces.data);
    arena_free(&exports->arena);
}

static bool write_triangles(const Mesh *cloth, const Folder *folder, Report *report) {
    AtomicFile draft;
    if (!atomic_file_open(&draft, folder, TRIANGLES_NAME, report))
        return false;
    npy_write_header(draft.stream, "<i4", (int[]){cloth->triangle_count, 3}, 2);
    fwrite(cloth->triangles, sizeof(Triangle), (size_t)cloth->triangle_count, draft.stream);
    return atomic_file_commit(&draft, report);
}

static bool write_rest(const Exports *exports, const Folder *folder, Report *report) {
    const Mesh *cloth = &exports->world->cloth;
    Arena scratch = {0};
    AtomicFile draft = {0};
    int32_t *numbers = ARENA_NEW(&scratch, int32_t, cloth->vertex_count);
    bool ok =
        numbers ? atomic_file_open(&draft, folder, REST_NAME, report) : report_no_memory(report);
    for (int i = 0; ok && i < exports->files[POSES_PC2].point_count; i++) {
        numbers[exports->faced[i]] = i;
        obj_write_vertex(draft.stream, cloth->positions[exports->faced[i]]);
    }
    ok = ok &&
         (write_faces(draft.stream, exports->world, numbers, false) || report_no_memory(report)) &&
         atomic_file_commit(&draft, report);
    atomic_file_discard(&draft);
    arena_free(&scratch);
    return ok;
}

static void write_header(const Exports *exports, const PoseFile *file, int frames) {
    Pc2Header header = pc2_header(file->point_count, frames);
    if (file == &exports->files[POSES_PC2])
        fwrite(&header, sizeof header, 1, file->draft.stream);
    else
        npy_write_header(file->draft.stream, "<f4", (int[]){frames, file->point_count, 3}, 3);
}

static bool open_poses(const Exports *exports, PoseFile *file, const Folder *folder, int frames,
                       Report *report) {
    if (frames > 0)
        return atomic_file_reopen(&file->draft, folder, file->name, pose_offset(file, frames),
                                  report);
    if (!atomic_file_open(&file->draft, folder, file->name, report))
        return false;
    file->draft.precious = true;
    write_header(exports, file, 0);
    return atomic_file_flush(&file->draft, report);
}

// A resumed run leaves these as they are, with any changes that the user has made.
static bool is_kept(const Folder *folder, const char *name, bool resumed) {
    return resumed && folder_file_size(folder, name) > 0;
}

bool exports_open(Exports *exports, const Folder *folder, int frames, bool resumed,
                  Report *report) {
    PoseFile *npy = &exports->files[POSES_NPY];
    PoseFile *pc2 = &exports->files[POSES_PC2];
    Bytes script = {(char *)blender_script, strlen(blender_script)};
    return (!npy->name || ((is_kept(folder, TRIANGLES_NAME, resumed) ||
                            write_triangles(&exports->world->cloth, folder, report)) &&
                           open_poses(exports, npy, folder, frames, report))) &&
           (!pc2->name ||
            ((is_kept(folder, REST_NAME, resumed) || write_rest(exports, folder, report)) &&
             (is_kept(folder, SCRIPT_NAME, resumed) ||
              folder_publish(folder, SCRIPT_NAME, script, report)) &&
             open_poses(exports, pc2, folder, frames, report)));
}

bool exports_add_pose(Exports *exports, const Float3 *positions, Report *report) {
    for (int i = 0; i < exports->files[POSES_PC2].point_count; i++)
        exports->faced_positions[i] = positions[exports->faced[i]];
    for (int i = 0; i < POSE_FILES; i++) {
        PoseFile *file = &exports->files[i];
        if (!file->name)
            continue;
        fwrite(i == POSES_PC2 ? exports->faced_positions : positions, 1, pose_bytes(file),
               file->draft.stream);
        if (!atomic_file_flush(&file->draft, report))
            return false;
    }
    return true;
}

void exports_write_obj(const Exports *exports, const Float3 *positions, FILE *file) {
    for (int i = 0; i < exports->world->cloth.vertex_count; i++)
        obj_write_vertex(file, positions[i]);
    fwrite(exports->faces.data, 1, exports->faces.size, file);
}

void exports_close(Exports *exports, int frames, Report *report) {
    Report echoes = {0};
    for (PoseFile *file = exports->files; file < exports->files + POSE_FILES; file++) {
        FILE *stream = file->draft.stream;
        if (!stream)
            continue;
        __fpurge(stream); // of a frame that was cut short; and rewind forgets its error
        rewind(stream);
        write_header(exports, file, frames);
        if (ftruncate(fileno(stream), pose_offset(file, frames)) == 0)
            atomic_file_commit(&file->draft, report->errors ? &echoes : report);
        else
            folder_fail(file->draft.folder, file->name, report->errors ? &echoes : report);
    }
}
