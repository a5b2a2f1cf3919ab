// What `check` prints.
#include "cli/commands.h"
#include "world/names.h"

static void describe_surface(const RepairedMesh *repaired) {
    Vec3 size = bounds_size(mesh_bounds(&repaired->original));
    printf("%.4g x %.4g x %.4g m, %d vertices, %d triangles from %d faces", size.x, size.y, size.z,
           repaired->original.vertex_count, repaired->original.triangle_count,
           repaired->polygons.count);
}

static void describe_repairs(const RepairedMesh *repaired) {
    const Repairs *repairs = &repaired->repairs;
    const struct {
        int count;
        const char *what;
    } rows[] = {
        {repairs->pieces > 1 ? repairs->pieces : 0, "pieces that share no plain edge"},
        {repairs->welded, "duplicate vertices joined"},
        {repairs->unused, "unused vertices left in place"},
        {repaired->polygons.is_sewn ? 0 : repaired->polygons.stitch_count, "loose edges ignored"},
        {repairs->flat, "zero-area triangles"},
        {repairs->repeated, "repeated triangles ignored"},
        {repairs->flipped, "triangles turned to match their neighbours"},
        {repairs->non_manifold, "non-manifold edges kept"},
    };
    for (int i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].count > 0)
            printf("%13s%s: %d\n", "", rows[i].what, rows[i].count);
    }
}

enum { MAX_LISTED_NAMES = 2000 };

// A name comes from a file, and must not steer a terminal.
static void print_name(const char *name) {
    putchar('"');
    for (; *name; name++)
        putchar(report_plain(*name));
    putchar('"');
}

static void describe_names(const char *title, NameArray *names) {
    for (int i = 0; i < min_int(names->count, MAX_LISTED_NAMES); i++) {
        printf(i == 0 ? "%13s%s: " : "%s, ", "", title);
        print_name(names->items[i]);
    }
    if (names->count > 0)
        puts(names->count > MAX_LISTED_NAMES || names->failed ? ", ..." : "");
    ARRAY_FREE(names);
}

static void describe_parts(const MeshFile *file) {
    NameArray names = {0};
    for (int i = 0; i < file->model.part_count; i++)
        ARRAY_PUSH(&names, file->model.parts[i].name);
    names_sort(&names);
    describe_names("parts", &names);
    if (file->file_vertices)
        names_add_parts(&names, &file->model);
    names_sort(&names);
    describe_names("taken", &names);
}

static void describe_rig(const Model *model, const Deformation *deformation) {
    NameArray names = {0};
    names_add_joints(&names, model);
    describe_names("joints", &names);
    for (int i = 0; i < model->clip_count; i++) {
        printf("%13sanimation %d: ", "", i);
        print_name(model->clips[i].name);
        printf(", %.4g s%s\n", model->clips[i].end,
               deformation->clip == &model->clips[i] ? ", playing" : "");
    }
    if (deformation->lead_in > 0)
        printf("%13slead-in: %.3g s\n", "", deformation->lead_in * deformation->sample_seconds);
}

static void describe_cloth(const World *world, int index) {
    const SceneCloth *from = scene_cloth(&world->scene, index);
    const ClothDef *cloth = &world->physics.cloths[index];
    const MeshFile *file = world->cloth_sources[index].file;
    printf("  %-11s", scene_cloth_path(&world->scene, index).text);
    if (file)
        describe_surface(&file->repaired);
    else
        printf("%g x %g m, %d x %d = %d points", cloth->grid.width, cloth->grid.height,
               cloth->grid.columns, cloth->grid.rows, cloth->mesh.vertex_count);
    int pinned = cloth->pin_count;
    for (int i = 0; i < cloth->attachment_count; i++)
        pinned += cloth->attachments[i].count;
    printf(", %d pinned, self collision %s\n", pinned, from->self_collision);
    if (from->fabric)
        printf("%13sfabric of %g kg/m², stretch %g and %g N/m, shear %g N/m, bend %g N·m\n", "",
               cloth->fabric.density, cloth->fabric.stretch[0], cloth->fabric.stretch[1],
               cloth->fabric.shear, cloth->fabric.bend);
    const Garment *garment = world->cloth_sources[index].garment;
    if (garment)
        printf("%13sto be sewn: %d panel%s, %d pair%s of points\n", "", garment->panel_count,
               plural(garment->panel_count), garment->stitch_count, plural(garment->stitch_count));
    if (cloth->is_sealed)
        printf("%13ssealed, at %g Pa\n", "", cloth->pressure);
    if (file) {
        describe_parts(file);
        describe_repairs(&file->repaired);
    }
    int softened = 0;
    for (int i = 0; cloth->stiffness_scales && i < cloth->mesh.triangle_count; i++)
        softened += cloth->stiffness_scales[i].membrane <= SOFTENED;
    if (softened > 0)
        printf("%13sslivers softened: %d\n", "", softened);
}

static void describe_box(const Mesh *mesh) {
    Bounds box = mesh_bounds(mesh);
    Vec3 size = bounds_size(box);
    printf("%.4g x %.4g x %.4g m, from [%.4g, %.4g, %.4g] to [%.4g, %.4g, %.4g]\n", size.x, size.y,
           size.z, box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z);
}

static void describe_cache(const VertexCache *cache, const Mesh *first_pose,
                           const Mesh *from_file) {
    printf("%13s%d cached poses over %.4g s\n", "", cache->sample_count,
           (cache->sample_count - 1) * cache->sample_seconds);
    printf("%13sthe cache's first pose: ", "");
    describe_box(first_pose);
    printf("%13sthe mesh's own pose: ", "");
    describe_box(from_file);
}

static void describe_colliders(const World *world) {
    const Scene *scene = &world->scene;
    const char *joint = "";
    fputs(world->physics.collider_count > 0 ? "  colliders  " : "  colliders  none", stdout);
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++) {
        int count = scene->colliders[shape].count;
        if (count > 0) {
            printf("%s%d %s", joint, count, shape_name(shape, count));
            joint = ", ";
        }
    }
    putchar('\n');
    for (int i = 0; i < world->scene_collider_count; i++) {
        const ColliderSource *source = &world->collider_sources[i];
        const AnimatedMesh *core = &world->physics.colliders[i].core;
        const MeshFile *file = source->file;
        if (!file)
            continue;
        printf("  %-11s", scene_collider_path(scene, source->shape, source->index).text);
        describe_surface(&file->repaired);
        putchar('\n');
        if (core->deformation.cache.poses)
            describe_cache(&core->deformation.cache, &core->mesh, &file->repaired.original);
        describe_parts(file);
        describe_rig(&file->model, &core->deformation);
        if (source->has_sunken_limb)
            printf(
                "%13sa limb sinks deep into the body, so only cloth that it wears meets its end\n",
                "");
        describe_repairs(&file->repaired);
    }
}

void describe_world(const char *path, const World *world) {
    const Scene *scene = &world->scene;
    printf("%s: ok\n", path);
    for (int i = 0; i < scene->cloth.count; i++)
        describe_cloth(world, i);
    describe_colliders(world);
    printf("  time       %g s at %g fps, %d step%s a frame, %d substep%s a step\n",
           scene->simulation.seconds, scene->simulation.fps, scene->simulation.steps_per_frame,
           plural(scene->simulation.steps_per_frame), world->substeps, plural(world->substeps));
    printf("  pictures   %d x %d, %s, %d light%s\n", scene->render.width, scene->render.height,
           scene->render.shader, scene->lights.count, plural(scene->lights.count));
}
