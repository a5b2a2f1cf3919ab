#include "formats/gltf_meshes.h"

#include "base/array.h"
#include "formats/gltf_data.h"
#include "formats/gltf_materials.h"

enum { MODE_TRIANGLES = 4, MODE_STRIP, MODE_FAN };
enum { MAX_JOINT_SETS = 8, PRIMITIVE_COST = 1024 };

typedef struct {
    Gltf *gltf;
    Rig *rig;
    const GltfBinding *bindings;
    Affine *nodes; // in the default pose
    bool *is_visited;
    Array(RigVertex) vertices;
    Array(Float2) uvs;
    Array(PolygonCorner) corners;
    IntArray materials; // by triangle
    Array(ModelPart) parts;
    int first_vertex; // of the primitive that is being read
} Builder;

// An attribute, or a morph target's, which must have an element for each vertex.
static GltfArray read_attribute(Gltf *gltf, GltfValue reference, int width, int vertices) {
    GltfArray array = gltf_accessor(gltf, reference, width);
    if (array.numbers && array.count != vertices)
        gltf_refuse(gltf, reference, "it has %d elements, and POSITION has %d", array.count,
                    vertices);
    return gltf->failed ? (GltfArray){0} : array;
}

static GltfValue numbered_member(GltfValue attributes, const char *stem, int number) {
    ShortString key = {""};
    STRING_APPEND(key, "%s_%d", stem, number);
    return gltf_member(attributes, key.text);
}

static const Morph *read_morph(Gltf *gltf, GltfValue primitive, GltfBinding binding, int vertices) {
    GltfValue targets = gltf_member(primitive, "targets");
    int count = json_item_count(targets.json);
    if (count > 0 && count != binding.weight_count)
        gltf_refuse(gltf, targets, "found %d; the mesh's first primitive has %d", count,
                    binding.weight_count);
    gltf_spend(gltf, targets, (int64_t)count * vertices);
    Morph *morph = count > 0 ? GLTF_KEEP(gltf, Morph, 1) : NULL;
    if (!morph)
        return NULL;
    *morph = (Morph){GLTF_KEEP(gltf, const Float3 *, count), count, binding.first_weight};
    FOR_EACH_ELEMENT (target, gltf, targets)
        morph->offsets[target.index] =
            (const Float3 *)read_attribute(gltf, gltf_member(target, "POSITION"), 3, vertices)
                .numbers;
    return morph;
}

typedef struct {
    GltfValue attributes;
    GltfBinding binding;
    const float *joints[MAX_JOINT_SETS], *weights[MAX_JOINT_SETS];
    int sets;
} Skinning;

static Skinning read_skinning(Gltf *gltf, GltfValue attributes, GltfBinding binding, int vertices) {
    Skinning skinning = {attributes, binding, .sets = 0};
    for (int i = 0; binding.joint_count > 0 && i < MAX_JOINT_SETS; i++, skinning.sets++) {
        GltfValue joints = numbered_member(attributes, "JOINTS", i);
        if (!joints.json)
            break;
        GltfValue weights = gltf_required(gltf, numbered_member(attributes, "WEIGHTS", i));
        skinning.joints[i] = read_attribute(gltf, joints, 4, vertices).numbers;
        skinning.weights[i] = read_attribute(gltf, weights, 4, vertices).numbers;
    }
    return skinning;
}

// Returns how many there are. A vertex with no weight at all follows its first joint.
static int list_influences(Gltf *gltf, const Skinning *skinning, int vertex, Influence *list) {
    double total = 0;
    for (int k = 0; k < 4 * skinning->sets; k++)
        total += fmaxf(skinning->weights[k / 4][4 * vertex + k % 4], 0);
    int count = 0;
    for (int k = 0; k < 4 * skinning->sets; k++) {
        float joint = skinning->joints[k / 4][4 * vertex + k % 4];
        double weight = total > 0 ? skinning->weights[k / 4][4 * vertex + k % 4] / total : k == 0;
        if (weight > 0 && (joint < 0 || joint >= (float)skinning->binding.joint_count))
            gltf_refuse(gltf, numbered_member(skinning->attributes, "JOINTS", k / 4),
                        "vertex %d names joint %.0f; its skin has %d", vertex, joint,
                        skinning->binding.joint_count);
        else if (weight > 0)
            list[count++] = (Influence){skinning->binding.first_joint + (int)joint, (float)weight};
    }
    return count;
}

static bool refuse_size(Gltf *gltf, GltfValue primitive) {
    return gltf_refuse(gltf, primitive,
                       "the scene is past the limit of %d vertices and %d triangles; simplify it",
                       MAX_MODEL_VERTICES, MAX_MODEL_TRIANGLES);
}

static void add_vertices(Builder *builder, GltfValue primitive, GltfBinding binding) {
    Gltf *gltf = builder->gltf;
    GltfValue attributes = gltf_member(primitive, "attributes");
    GltfArray positions = gltf_accessor(gltf, gltf_member(attributes, "POSITION"), 3);
    int count = positions.count;
    builder->first_vertex = builder->vertices.count;
    if (builder->vertices.count + count > MAX_MODEL_VERTICES)
        refuse_size(gltf, primitive);
    const Morph *morph = read_morph(gltf, primitive, binding, count);
    Skinning skinning = read_skinning(gltf, attributes, binding, count);
    Influence *next = GLTF_KEEP(gltf, Influence, 4 * skinning.sets * count + 1);
    if (next)
        *next = (Influence){binding.own_bone, 1};
    for (int i = 0; i < count && next && !gltf->failed; i++) {
        int influences = skinning.sets > 0 ? list_influences(gltf, &skinning, i, next) : 1;
        ARRAY_PUSH(&builder->vertices,
                   (RigVertex){((const Float3 *)positions.numbers)[i], influences, next, morph, i});
        next += skinning.sets > 0 ? influences : 0;
    }
}

// Returns the index of the first, or -1 if the primitive has none.
static int add_uvs(Builder *builder, GltfValue primitive, GltfValue material, int vertices) {
    Gltf *gltf = builder->gltf;
    UvMapping mapping = gltf_uv_mapping(gltf, material);
    GltfValue set = numbered_member(gltf_member(primitive, "attributes"), "TEXCOORD", mapping.set);
    GltfArray uvs = read_attribute(gltf, set, 2, vertices);
    int first = builder->uvs.count;
    for (int i = 0; i < uvs.count; i++) {
        Vec3 uv = transform_point(&mapping.transform,
                                  (Vec3){uvs.numbers[2 * i], uvs.numbers[2 * i + 1], 0});
        ARRAY_PUSH(&builder->uvs, (Float2){(float)uv.x, (float)(1 - uv.y)});
    }
    return uvs.numbers ? first : -1;
}

// The place of a triangle's corner among a primitive's indices.
static int corner_place(int mode, int triangle, int corner) {
    if (mode == MODE_FAN)
        return corner == 2 ? 0 : triangle + 1 + corner;
    if (mode == MODE_STRIP)
        return triangle + (corner > 0 && triangle % 2 ? 3 - corner : corner);
    return 3 * triangle + corner;
}

static void add_triangles(Builder *builder, GltfValue primitive, int mode, GltfValue material,
                          bool is_mirrored) {
    Gltf *gltf = builder->gltf;
    int vertices = builder->vertices.count - builder->first_vertex;
    GltfValue reference = gltf_member(primitive, "indices");
    GltfArray indices = gltf_accessor(gltf, reference, 1);
    int places = reference.json ? indices.count : vertices;
    int count = mode == MODE_TRIANGLES ? places / 3 : places - 2;
    if (builder->materials.count + count > MAX_MODEL_TRIANGLES)
        refuse_size(gltf, primitive);
    gltf_spend(gltf, primitive, PRIMITIVE_COST + 2 * (int64_t)vertices);
    int first_uv = add_uvs(builder, primitive, material, vertices);
    for (int i = 0; i < count && !gltf->failed; i++) {
        for (int k = 0; k < 3; k++) {
            int place = corner_place(mode, i, is_mirrored ? (3 - k) % 3 : k);
            float index = indices.numbers ? indices.numbers[place] : (float)place;
            if (index < 0 || index >= (float)vertices)
                gltf_refuse(gltf, reference, "element %d is %.0f; there are %d vertices", place,
                            index, vertices);
            else
                ARRAY_PUSH(&builder->corners,
                           (PolygonCorner){builder->first_vertex + (int)index,
                                           first_uv < 0 ? -1 : first_uv + (int)index});
        }
        ARRAY_PUSH(&builder->materials,
                   material.json ? material.index : gltf->counts[GLTF_MATERIALS]);
    }
}

// Names the triangles from `first` on after an object, if it has a name.
static void add_part(Builder *builder, GltfValue object, int first) {
    const char *name = builder->materials.count > first ? gltf_name(builder->gltf, object) : "";
    if (*name)
        ARRAY_PUSH(&builder->parts, (ModelPart){name, first, builder->materials.count, false});
}

static bool have_same(GltfValue a, GltfValue b, const char *key) {
    const Json *first = json_member(a.json, key);
    const Json *second = json_member(b.json, key);
    return first && second ? json_equal(first, second) : first == second;
}

// Points and lines are passed over. Primitives that name the same vertices share them.
static void add_mesh(Builder *builder, GltfValue mesh, int node) {
    Gltf *gltf = builder->gltf;
    GltfBinding binding = builder->bindings[node];
    bool is_mirrored = binding.joint_count == 0 && affine_determinant(&builder->nodes[node]) < 0;
    GltfValue before = {0};
    FOR_EACH_ELEMENT (primitive, gltf, gltf_member(mesh, "primitives")) {
        int mode = gltf_integer(gltf, gltf_member(primitive, "mode"), MODE_FAN, MODE_TRIANGLES);
        GltfValue attributes = gltf_required(gltf, gltf_member(primitive, "attributes"));
        if (!gltf_spend(gltf, primitive, PRIMITIVE_COST) || mode < MODE_TRIANGLES ||
            !gltf_member(attributes, "POSITION").json)
            continue;
        if (!have_same(primitive, before, "attributes") || !have_same(primitive, before, "targets"))
            add_vertices(builder, primitive, binding);
        GltfValue material = gltf_follow(gltf, gltf_member(primitive, "material"), GLTF_MATERIALS);
        int first = builder->materials.count;
        if (!builder->vertices.failed)
            add_triangles(builder, primitive, mode, material, is_mirrored);
        add_part(builder, material, first);
        before = primitive;
    }
}

static void add_node(Builder *builder, int index) {
    Gltf *gltf = builder->gltf;
    if (index < 0 || builder->is_visited[index])
        return;
    builder->is_visited[index] = true;
    GltfValue node = gltf_item(gltf, GLTF_NODES, index);
    GltfValue mesh = gltf_follow(gltf, gltf_member(node, "mesh"), GLTF_MESHES);
    int first = builder->materials.count;
    add_mesh(builder, mesh, index);
    add_part(builder, mesh, first);
    FOR_EACH_ELEMENT (child, gltf, gltf_member(node, "children"))
        add_node(builder, gltf_index(gltf, child, GLTF_NODES));
    add_part(builder, node, first);
}

// A file with no scene shows all its nodes.
static void add_scene(Builder *builder) {
    Gltf *gltf = builder->gltf;
    int scene = max_int(gltf_index(gltf, gltf_member(gltf_root(gltf), "scene"), GLTF_SCENES), 0);
    for (int i = 0; gltf->counts[GLTF_SCENES] == 0 && i < builder->rig->node_count; i++) {
        if (builder->rig->nodes[i].parent < 0)
            add_node(builder, i);
    }
    if (gltf->counts[GLTF_SCENES] == 0)
        return;
    FOR_EACH_ELEMENT (root, gltf, gltf_member(gltf_item(gltf, GLTF_SCENES, scene), "nodes"))
        add_node(builder, gltf_index(gltf, root, GLTF_NODES));
}

// Moves an array's items to the model's arena.
static void *keep(Gltf *gltf, void *items, int count, size_t size, bool has_failed) {
    if (has_failed)
        gltf->failed = !report_no_memory(gltf->report);
    void *copy = gltf_alloc(gltf, gltf->arena, count, size);
    if (copy && items)
        memcpy(copy, items, (size_t)count * size);
    free(items);
    return copy;
}
#define KEEP(gltf, array)                                                                          \
    keep(gltf, (array).items, (array).count, sizeof *(array).items, (array).failed)

void gltf_read_meshes(Gltf *gltf, Model *model, const GltfBinding *bindings) {
    Rig *rig = model->rig;
    Builder builder = {gltf, rig, bindings, GLTF_BORROW(gltf, Affine, rig->node_count),
                       .is_visited = GLTF_BORROW(gltf, bool, rig->node_count)};
    if (gltf->failed)
        return;
    rig_pose_nodes(rig, rig->default_values, &TRANSFORM_IDENTITY, builder.nodes);
    add_scene(&builder);
    Polygons *polygons = &model->polygons;
    polygons->vertex_count = rig->vertex_count = builder.vertices.count;
    polygons->uv_count = builder.uvs.count;
    polygons->count = builder.materials.count;
    model->part_count = builder.parts.count;
    rig->vertices = KEEP(gltf, builder.vertices);
    polygons->uvs = KEEP(gltf, builder.uvs);
    polygons->corners = KEEP(gltf, builder.corners);
    model->polygon_materials = KEEP(gltf, builder.materials);
    model->parts = KEEP(gltf, builder.parts);
    polygons->starts = GLTF_KEEP(gltf, int32_t, polygons->count + 1);
    for (int i = 0; polygons->starts && i <= polygons->count; i++)
        polygons->starts[i] = 3 * i;
    if (polygons->count == 0)
        gltf_refuse(gltf, gltf_root(gltf), "its scene has no triangles");
}
