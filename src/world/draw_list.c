#include "world/draw_list.h"

#include "mesh/shapes.h"
#include "mesh/split_vertices.h"
#include "mesh/topology.h"
#include "world/camera.h"
#include "world/cloths.h"
#include "world/colliders.h"
#include "world/materials.h"

#include <string.h>

// Colliders are drawn smaller by these fractions of the cloth's thickness. The cloth's points rest
// on their true surface, and its flat triangles dip below that.
static const double SPHERE_INSET = 0.5;
static const double PLANE_INSET = 0.1;

// Shadows have this many texels across the cloth, or three times as many across a long motion. A
// solid with a radius of more than this many cloths would make them coarse, so it casts none, like
// the ground.
static const double SHADOW_TEXELS = 300;
static const double GROUND_SIZES = 2;

static const double WALL_SINE = 0.7;    // a plane whose normal rises by less than this is a wall
static const double FADE_DISTANCES = 4; // of the camera's, at which a plane has faded out

typedef struct {
    World *world;
    const FramingPoints *framing_points;
    Assets *assets;
    double size;      // m across the largest cloth
    double thickness; // m; the least that any cloth has
    Mesh *ball;       // of radius 1, for all spheres
} DrawListBuilder;

static Edge *list_edges(const Mesh *mesh, const int32_t *twin_edges, Arena *arena, int *count) {
    Edge *edges = ARENA_NEW(arena, Edge, 3 * mesh->triangle_count);
    for (int side = 0; edges && side < 3 * mesh->triangle_count; side++) {
        if (twin_edges[side] < 0 || twin_edges[side] > side)
            edges[(*count)++] = (Edge){{side_vertex(mesh, side, 1), side_vertex(mesh, side, 2)}};
    }
    return edges;
}

// NULL if memory ran out.
static Mesh *render_mesh_of(const RepairedMesh *repaired, bool sharp, Animation *animation,
                            Arena *arena) {
    RenderMesh *render_mesh = ARENA_NEW(arena, RenderMesh, 1);
    if (!render_mesh || !split_vertices(repaired, sharp, render_mesh, arena))
        return NULL;
    animation->source = render_mesh->source;
    return &render_mesh->mesh;
}

static DrawItem cloth_item(const DrawListBuilder *builder, int index, Animation *animation) {
    World *world = builder->world;
    const SceneCloth *from = scene_cloth(&world->scene, index);
    const ClothDef *cloth = &world->physics.cloths[index];
    const RepairedMesh *repaired = world->cloth_sources[index].repaired;
    animation->first_vertex = world->cloth_sources[index].first_vertex;
    DrawItem item = {.mesh = repaired ? render_mesh_of(repaired, false, animation, &world->arena)
                                      : &cloth->mesh,
                     .placement = PLACEMENT_IDENTITY};
    // A vertical grid's triangles face -z, but its front is the side that the camera sees.
    materials_make_cloth(&item, &from->material, world->scene.render.shader,
                         !repaired && from->orientation == 1, builder->assets);
    item.casts_shadows = !shader_has(item.material.shader, DRAWS_LINES);
    if (item.mesh && shader_has(item.material.shader, DRAWS_LINES))
        item.lines =
            cloth->model->list_springs
                ? cloth->model->list_springs(cloth, &world->arena, &item.line_count)
                : list_edges(item.mesh, cloth->twin_edges, &world->arena, &item.line_count);
    return item;
}

// The radius to draw a sphere with, so that it does not show through any grid of springs.
static double drawn_radius(const SimDef *physics, double radius, Shader shader) {
    double inset = 0;
    for (const ClothDef *cloth = physics->cloths; cloth < physics->cloths + physics->cloth_count;
         cloth++) {
        if (cloth->model != &SPRINGS_MODEL || cloth->surface_contact)
            continue;
        Vec3 cell = {cloth->grid.width / (cloth->grid.columns - 1),
                     cloth->grid.height / (cloth->grid.rows - 1), 0};
        double dip = vec3_dot(cell, cell) / (4 * radius); // twice that of a cell's diagonal
        inset = fmax(inset, shader_has(shader, MOVES_VERTICES)
                                ? cloth->thickness
                                : clamp(dip, SPHERE_INSET * cloth->thickness, cloth->thickness));
    }
    return radius - fmin(inset, 0.05 * radius);
}

static const Mesh *solid_mesh(const DrawListBuilder *builder, const ColliderSource *source,
                              Animation *animation, bool tangents) {
    const SceneRender *render = &builder->world->scene.render;
    const Collider *collider = animation->collider;
    Arena *arena = &builder->world->arena;
    if (source->shape == SHAPE_SPHERE)
        return builder->ball;
    Mesh *mesh = source->repaired ? render_mesh_of(source->repaired, true, animation, arena)
                                  : ARENA_NEW(arena, Mesh, 1);
    if (mesh && source->shape == SHAPE_BOX)
        shape_box(mesh, arena, collider->half_extents);
    else if (mesh && source->shape == SHAPE_CAPSULE)
        shape_capsule(mesh, arena, render->sphere_latitudes, render->sphere_longitudes,
                      collider->radius, collider->half_extents.y);
    else if (mesh && !animated_mesh_deforms(&collider->core) &&
             mesh_add_directions(mesh, tangents, arena))
        mesh_update_normals(mesh);
    return mesh;
}

static DrawItem solid_item(const DrawListBuilder *builder, const ColliderSource *source,
                           Animation *animation) {
    const World *world = builder->world;
    const Collider *collider = animation->collider;
    Material material =
        materials_make_solid(&scene_collider(&world->scene, source->shape, source->index)->material,
                             world->scene.render.shader, builder->assets);
    if (source->shape == SHAPE_BOX && material.shader == SHADER_DISPLACEMENT)
        material.shader = SHADER_BUMP; // as for a plane
    Vec3 size = bounds_size(collider_extent(collider));
    double scale = source->shape == SHAPE_SPHERE
                       ? drawn_radius(&world->physics, collider->radius, material.shader)
                       : 1;
    return (DrawItem){
        .mesh = solid_mesh(builder, source, animation, shader_has(material.shader, NEEDS_HEIGHTS)),
        .placement = {collider->core.frame, scale},
        .material = material,
        .casts_shadows = fmax(size.x, fmax(size.y, size.z)) / 2 < GROUND_SIZES * builder->size,
        .one_sided = source->shape != SHAPE_MESH,
    };
}

// A plane is a wide square under the action. It is seen only from the cloth's side, so that a
// wall or ceiling never hides the cloth.
static DrawItem plane_item(const DrawListBuilder *builder, const ColliderSource *source,
                           const Collider *plane) {
    World *world = builder->world;
    const FramingPoints *framing_points = builder->framing_points;
    int side = colliders_side_of(world, plane);
    int top = vec3_dot(plane->core.frame.y, world->physics.gravity) > 0 ? -1 : 1;
    Transform frame = transform_from_y_axis(plane->core.frame.origin,
                                            vec3_scale(plane->core.frame.y, side ? side : top));
    Vec3 downhill = vec3_unit(vec3_reject((Vec3){0, -1, 0}, frame.y));
    if (fabs(frame.y.y) < WALL_SINE && vec3_dot(frame.z, downhill) < 0.999 &&
        !world->began_in_1_0) // a picture stands upright
        frame = (Transform){frame.origin, vec3_cross(frame.y, downhill), frame.y, downhill};
    Vec3 offset = vec3_sub(framing_points->centre, frame.origin);
    Vec3 centre = vec3_add(frame.origin, vec3_reject(offset, frame.y));
    double radius = FADE_DISTANCES * (vec3_distance(world->draw_list.camera.position, centre) +
                                      framing_points->radius);
    Mesh *mesh = ARENA_NEW(&world->arena, Mesh, 1);
    if (mesh)
        shape_square(mesh, &world->arena,
                     (Float2){(float)vec3_dot(offset, frame.x), (float)vec3_dot(offset, frame.z)},
                     (float)radius);
    DrawItem item = {
        .mesh = mesh,
        .placement = {{vec3_mul_add(centre, frame.y, -PLANE_INSET * builder->thickness), frame.x,
                       frame.y, frame.z},
                      radius},
        .material = materials_make_solid(
            &scene_collider(&world->scene, SHAPE_PLANE, source->index)->material, "phong",
            builder->assets),
        .one_sided = side != 0,
        .fade_radius = (float)radius,
    };
    if (item.material.shader == SHADER_DISPLACEMENT)
        item.material.shader = SHADER_BUMP; // four corners have no relief to show
    return item;
}

static bool add_items(DrawListBuilder *builder) {
    World *world = builder->world;
    const Scene *scene = &world->scene;
    const SimDef *physics = &world->physics;
    DrawList *draw_list = &world->draw_list;
    draw_list->item_count = physics->cloth_count + physics->collider_count;
    DrawItem *item = ARENA_NEW(&world->arena, DrawItem, draw_list->item_count);
    Animation *animation = world->animations =
        ARENA_NEW(&world->arena, Animation, draw_list->item_count);
    builder->ball = ARENA_NEW(&world->arena, Mesh, 1);
    if (world->arena.failed)
        return false;
    draw_list->items = item;
    for (int i = 0; i < physics->cloth_count; i++)
        *item++ = cloth_item(builder, i, animation++);
    if (scene->colliders[SHAPE_SPHERE].count > 0)
        shape_sphere(builder->ball, &world->arena, scene->render.sphere_latitudes,
                     scene->render.sphere_longitudes);
    for (int turn = 0; turn < physics->collider_count; turn++, animation++) {
        int i =
            (turn + scene->colliders[SHAPE_PLANE].count) % physics->collider_count; // planes last
        const ColliderSource *source = &world->collider_sources[i];
        animation->collider = &physics->colliders[i];
        *item++ = source->shape == SHAPE_PLANE ? plane_item(builder, source, animation->collider)
                                               : solid_item(builder, source, animation);
    }
    bool needs_environment = draw_list->backdrop == BACKDROP_ENVIRONMENT;
    for (int i = 0; i < draw_list->item_count; i++)
        needs_environment |= shader_has(draw_list->items[i].material.shader, NEEDS_ENVIRONMENT);
    if (needs_environment)
        draw_list->environment = assets_environment(builder->assets, scene->render.environment, "");
    return !world->arena.failed;
}

static const Light *make_lights(const SceneList *list, bool shadows, Arena *arena) {
    const SceneLight *from = list->items;
    Light *lights = ARENA_NEW(arena, Light, list->count);
    for (int i = 0; lights && i < list->count; i++) {
        lights[i] = (Light){.directional = is_given(from[i].direction),
                            .position = from[i].position,
                            .direction = vec3_unit(from[i].direction),
                            .intensity = float3_from(from[i].intensity),
                            .casts_shadows = shadows && from[i].shadows};
    }
    return lights;
}

bool draw_list_build(World *world, const FramingPoints *framing_points, Assets *assets) {
    const Scene *scene = &world->scene;
    const char *backdrop = scene->render.background.name;
    DrawListBuilder builder = {
        .world = world, .framing_points = framing_points, .assets = assets, .thickness = INFINITY};
    for (int i = 0; i < world->physics.cloth_count; i++) {
        builder.size = fmax(builder.size, cloth_size(&world->physics.cloths[i]));
        builder.thickness = fmin(builder.thickness, world->physics.cloths[i].thickness);
    }
    world->draw_list = (DrawList){
        .width = scene->render.width,
        .height = scene->render.height,
        .samples = scene->render.samples,
        .srgb = scene->render.srgb,
        .camera = world_camera(world, 0),
        .lights = make_lights(&scene->lights, scene->render.shadows, &world->arena),
        .light_count = scene->lights.count,
        .sky = materials_decode_color(scene->render.sky, scene->render.srgb),
        .ground = materials_decode_color(scene->render.ground, scene->render.srgb),
        .shadow_texel =
            fmax(builder.size / SHADOW_TEXELS, framing_points->radius / SHADOW_TEXELS / 1.5),
        .shadow_focus = framing_points->centre,
        .backdrop = !backdrop                              ? BACKDROP_COLOR
                    : strcmp(backdrop, "transparent") == 0 ? BACKDROP_TRANSPARENT
                                                           : BACKDROP_ENVIRONMENT,
        .background = materials_decode_color(scene->render.background.color, scene->render.srgb),
    };
    return add_items(&builder);
}

ShortString world_item_name(const World *world, int item) {
    const Collider *collider = world->animations[item].collider;
    const ColliderSource *source =
        collider ? &world->collider_sources[collider - world->physics.colliders] : NULL;
    ShortString name = {""};
    STRING_APPEND(name, "%s.%d", source ? shape_name(source->shape, 1) : "cloth",
                  source ? source->index : item);
    return name;
}
