// From a scene to the renderer's draw list.
#include "mesh/shapes.h"
#include "world/build.h"

#include <string.h>

// Colliders are drawn a little small, as shares of the cloth's thickness: the cloth's points rest
// on their true surface, and its flat triangles dip below that.
static const double SPHERE_INSET = 0.5;
static const double PLANE_INSET = 0.1;

// Shadows have this many texels across the cloth, or three times as many across a long motion. A
// sphere with a radius of more than this many cloths would make them coarse, so it casts none, like
// the ground.
static const double SHADOW_TEXELS = 300;
static const double GROUND_SIZES = 2;

static const double FADE_DISTANCES = 4; // of the camera's, at which a plane has faded out

static void load_material(const SceneMaterial *material, const char *object, int index,
                          Assets *assets) {
    char owner[32];
    char key[64];
    snprintf(owner, sizeof owner, index < 0 ? "%s" : "%s.%d", object, index);
    snprintf(key, sizeof key, "%s.material.texture", owner);
    if (material->texture)
        assets_texture(assets, material->texture, key);
    snprintf(key, sizeof key, "%s.material.back_texture", owner);
    if (material->back_texture)
        assets_texture(assets, material->back_texture, key);
    snprintf(key, sizeof key, "%s.material.height_map", owner);
    if (material->height_map)
        assets_height_map(assets, material->height_map, key);
}

void looks_load_assets(const Scene *scene, Assets *assets) {
    load_material(&scene->cloth.material, "cloth", -1, assets);
    const SceneSphere *spheres = scene->sphere.items;
    for (int i = 0; i < scene->sphere.count; i++)
        load_material(&spheres[i].material, "sphere", scene->sphere.count > 1 ? i : -1, assets);
    const ScenePlane *planes = scene->plane.items;
    for (int i = 0; i < scene->plane.count; i++)
        load_material(&planes[i].material, "plane", scene->plane.count > 1 ? i : -1, assets);
    if (scene->render.environment)
        assets_environment(assets, scene->render.environment, "render.environment");
}

static Float3 as_light(Vec3 color, bool srgb) {
    return float3_from(
        srgb ? (Vec3){srgb_decode(color.x), srgb_decode(color.y), srgb_decode(color.z)} : color);
}

static Shader shader_named(const char *name) {
    Shader shader = 0;
    while (shader < SHADER_COUNT - 1 && strcmp(shader_name(shader), name) != 0)
        shader++;
    return shader;
}

static Material make_material(const SceneMaterial *from, const char *default_shader, bool has_lines,
                              Assets *assets) {
    Shader shader = shader_named(from->shader ? from->shader : default_shader);
    if (shader_has(shader, DRAWS_LINES) && !has_lines)
        shader = SHADER_PHONG;
    bool textured = shader_has(shader, from->texture ? TAKES_TEXTURE : NEEDS_TEXTURE);
    return (Material){
        .shader = shader,
        .color = as_light(from->color, assets->srgb),
        .ambient = (float)from->ambient,
        .diffuse = (float)from->diffuse,
        .specular = (float)from->specular,
        .shininess = (float)from->shininess,
        .sheen = (float)from->sheen,
        .translucency = (float)from->translucency,
        .texture = textured ? assets_texture(assets, from->texture, "") : NULL,
        .height_map = shader_has(shader, NEEDS_HEIGHTS)
                          ? assets_height_map(assets, from->height_map, "")
                          : NULL,
        .height_scale = (float)from->height_scale,
        .normal_scale = (float)from->normal_scale,
        .uv_scale = {(float)from->uv_scale[0], (float)from->uv_scale[1]},
    };
}

// NULL if the back is like the front.
static Material *make_back(const SceneMaterial *front, const char *default_shader, Assets *assets) {
    if (!is_given(front->back_color))
        return NULL;
    SceneMaterial from = *front;
    from.color = front->back_color;
    from.texture = front->back_texture;
    Material *back = ARENA_NEW(assets->arena, Material, 1);
    if (back)
        *back = make_material(&from, default_shader, true, assets);
    return back;
}

static double cloth_size(const SceneCloth *cloth) {
    return vec3_length((Vec3){cloth->width, cloth->height, 0});
}

static DrawItem cloth_item(World *world, Assets *assets) {
    Material *back = make_back(&world->scene.cloth.material, world->scene.render.shader, assets);
    DrawItem item = {
        .mesh = &world->cloth,
        .placement = PLACEMENT_IDENTITY,
        .material =
            make_material(&world->scene.cloth.material, world->scene.render.shader, true, assets),
        .back = back,
    };
    if (back && world->scene.cloth.orientation == 1 &&
        !shader_has(item.material.shader, DRAWS_LINES)) {
        // A vertical grid's triangles face -z, but its front is the side that the camera sees.
        Material front = item.material;
        item.material = *back;
        *back = front;
    }
    item.casts_shadows = !shader_has(item.material.shader, DRAWS_LINES);
    if (shader_has(item.material.shader, DRAWS_LINES))
        item.lines = sim_list_springs(&world->physics.grid, &world->arena, &item.line_count);
    return item;
}

static DrawItem sphere_item(const Scene *scene, const SceneSphere *sphere, const Mesh *mesh,
                            Assets *assets) {
    DrawItem item = {
        .mesh = mesh,
        .placement = PLACEMENT_IDENTITY,
        .material = make_material(&sphere->material, scene->render.shader, false, assets),
        .casts_shadows = sphere->radius < GROUND_SIZES * cloth_size(&scene->cloth),
        .one_sided = true,
    };
    const SceneCloth *cloth = &scene->cloth;
    Vec3 cell = {cloth->width / (cloth->num_width_points - 1),
                 cloth->height / (cloth->num_height_points - 1), 0};
    double dip = vec3_dot(cell, cell) / (4 * sphere->radius); // twice that of a cell's diagonal
    double inset = shader_has(item.material.shader, MOVES_VERTICES)
                       ? cloth->thickness
                       : clamp(dip, SPHERE_INSET * cloth->thickness, cloth->thickness);
    item.placement.origin = sphere->origin;
    item.placement.scale = sphere->radius - fmin(inset, 0.05 * sphere->radius);
    return item;
}

// A plane is a wide square under the action. It is seen only from the cloth's side, so that a
// wall or ceiling never hides the cloth.
static DrawItem plane_item(World *world, int index, const Outline *outline, Assets *assets) {
    const Scene *scene = &world->scene;
    const Collider *plane = &world->physics.colliders[index];
    int side = physics_side_of(world, plane);
    Vec3 up = vec3_scale(plane->normal, side                                                  ? side
                                        : vec3_dot(plane->normal, world->physics.gravity) > 0 ? -1
                                                                                              : 1);
    Vec3 x = vec3_perpendicular(up);
    Vec3 z = vec3_cross(x, up);
    Vec3 offset = vec3_sub(outline->centre, plane->point);
    Vec3 centre = vec3_add(plane->point, vec3_across(offset, up));
    double radius =
        FADE_DISTANCES * (vec3_distance(world->looks.camera.position, centre) + outline->radius);
    Mesh *mesh = ARENA_NEW(&world->arena, Mesh, 1);
    if (mesh)
        shape_square(mesh, &world->arena,
                     (Float2){(float)vec3_dot(offset, x), (float)vec3_dot(offset, z)},
                     (float)radius);
    DrawItem item = {
        .mesh = mesh,
        .placement = {vec3_along(centre, up, -PLANE_INSET * scene->cloth.thickness), radius, x, up,
                      z},
        .material = make_material(&((const ScenePlane *)scene->plane.items)[index].material,
                                  "phong", false, assets),
        .one_sided = side != 0,
        .fade_radius = (float)radius,
    };
    if (item.material.shader == SHADER_DISPLACEMENT)
        item.material.shader = SHADER_BUMP; // four corners have no relief to show
    return item;
}

static bool add_items(World *world, const Outline *outline, Assets *assets) {
    const Scene *scene = &world->scene;
    DrawList *looks = &world->looks;
    DrawItem *items =
        ARENA_NEW(&world->arena, DrawItem, 1 + scene->sphere.count + scene->plane.count);
    Mesh *ball = ARENA_NEW(&world->arena, Mesh, 1);
    if (!items || !ball)
        return false;
    looks->items = items;
    items[looks->item_count++] = cloth_item(world, assets);
    if (scene->sphere.count > 0)
        shape_sphere(ball, &world->arena, scene->render.sphere_latitudes,
                     scene->render.sphere_longitudes);
    for (int i = 0; i < scene->sphere.count; i++)
        items[looks->item_count++] =
            sphere_item(scene, (const SceneSphere *)scene->sphere.items + i, ball, assets);
    for (int i = 0; i < scene->plane.count; i++)
        items[looks->item_count++] = plane_item(world, i, outline, assets);
    bool needs_environment = looks->backdrop == BACKDROP_ENVIRONMENT;
    for (int i = 0; i < looks->item_count; i++)
        needs_environment |= shader_has(items[i].material.shader, NEEDS_ENVIRONMENT);
    if (needs_environment)
        looks->environment = assets_environment(assets, scene->render.environment, "");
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

bool looks_build(World *world, const Outline *outline, Assets *assets) {
    const Scene *scene = &world->scene;
    const char *backdrop = scene->render.background.name;
    world->looks = (DrawList){
        .width = scene->render.width,
        .height = scene->render.height,
        .samples = scene->render.samples,
        .srgb = scene->render.srgb,
        .camera = world_camera(world, 0),
        .lights = make_lights(&scene->lights, scene->render.shadows, &world->arena),
        .light_count = scene->lights.count,
        .sky = as_light(scene->render.sky, scene->render.srgb),
        .ground = as_light(scene->render.ground, scene->render.srgb),
        .shadow_texel =
            fmax(cloth_size(&scene->cloth) / SHADOW_TEXELS, outline->radius / SHADOW_TEXELS / 1.5),
        .shadow_focus = outline->centre,
        .backdrop = !backdrop                              ? BACKDROP_COLOR
                    : strcmp(backdrop, "transparent") == 0 ? BACKDROP_TRANSPARENT
                                                           : BACKDROP_ENVIRONMENT,
        .background = as_light(scene->render.background.color, scene->render.srgb),
    };
    return add_items(world, outline, assets);
}
