#include "formats/gltf_rig.h"

#include "formats/gltf_data.h"

// A node with no name gets the one that Blender gives it, so that a scene can name any joint.
static const char *node_name(Gltf *gltf, int index) {
    enum { ROOM = 24 };
    const char *name = gltf_name(gltf, gltf_item(gltf, GLTF_NODES, index));
    char *made = *name ? NULL : GLTF_KEEP(gltf, char, ROOM);
    if (made)
        snprintf(made, ROOM, "Node_%d", index);
    return made ? made : name;
}

static void read_parents(Gltf *gltf, Rig *rig) {
    for (int i = 0; i < rig->node_count; i++)
        rig->nodes[i] = (RigNode){node_name(gltf, i), -1, false};
    for (int i = 0; i < rig->node_count; i++) {
        FOR_EACH_ELEMENT (value, gltf, gltf_member(gltf_item(gltf, GLTF_NODES, i), "children")) {
            int child = gltf_index(gltf, value, GLTF_NODES);
            if (child >= 0 && rig->nodes[child].parent >= 0)
                gltf_refuse(gltf, value, "nodes.%d is a child of nodes.%d already", child,
                            rig->nodes[child].parent);
            else if (child >= 0)
                rig->nodes[child].parent = i;
        }
    }
}

static void order_nodes(Gltf *gltf, Rig *rig) {
    int *depths = GLTF_BORROW(gltf, int, rig->node_count); // from 1, once the node is listed
    int count = 0;
    for (int i = 0; i < rig->node_count && depths && !gltf->failed; i++) {
        int chain[MAX_GLTF_DEPTH];
        int length = 0;
        int node = i;
        for (; node >= 0 && depths[node] == 0 && length < MAX_GLTF_DEPTH;
             node = rig->nodes[node].parent)
            chain[length++] = node;
        int depth = node < 0 ? 0 : depths[node] > 0 ? depths[node] : 1;
        if (depth + length > MAX_GLTF_DEPTH)
            gltf_refuse(gltf, gltf_item(gltf, GLTF_NODES, i),
                        "its parents form a circle, or are past the limit of %d levels",
                        MAX_GLTF_DEPTH);
        while (length > 0 && !gltf->failed)
            depths[rig->order[count++] = chain[--length]] = ++depth;
    }
}

static void read_trs(Gltf *gltf, GltfValue node, double trs[TRS_VALUES]) {
    double matrix[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    gltf_numbers(gltf, gltf_member(node, "matrix"), matrix, COUNT_OF(matrix));
    Affine affine = affine_from_matrix(matrix);
    affine_to_trs(&affine, trs);
    gltf_numbers(gltf, gltf_member(node, "translation"), trs + TRS_TRANSLATION, 3);
    gltf_numbers(gltf, gltf_member(node, "rotation"), trs + TRS_ROTATION, 4);
    gltf_numbers(gltf, gltf_member(node, "scale"), trs + TRS_SCALE, 3);
}

static GltfValue mesh_of(Gltf *gltf, GltfValue node) {
    return gltf_follow(gltf, gltf_member(node, "mesh"), GLTF_MESHES);
}

static void read_values(Gltf *gltf, Rig *rig, GltfBinding *bindings) {
    rig->value_count = TRS_VALUES * rig->node_count;
    for (int i = 0; i < rig->node_count && !gltf->failed; i++) {
        GltfValue mesh = mesh_of(gltf, gltf_item(gltf, GLTF_NODES, i));
        GltfValue primitive = gltf_first(gltf, gltf_member(mesh, "primitives"));
        int count = json_item_count(gltf_member(primitive, "targets").json);
        bindings[i].first_weight = rig->value_count;
        bindings[i].weight_count = gltf_spend(gltf, mesh, 16 * (int64_t)count) ? count : 0;
        rig->value_count += bindings[i].weight_count;
    }
    rig->default_values = GLTF_KEEP(gltf, double, rig->value_count);
    for (int i = 0; i < rig->node_count && !gltf->failed; i++) {
        GltfValue node = gltf_item(gltf, GLTF_NODES, i);
        GltfValue weights = gltf_member(node, "weights");
        read_trs(gltf, node, rig->default_values + TRS_VALUES * i);
        if (bindings[i].weight_count > 0)
            gltf_numbers(gltf, weights.json ? weights : gltf_member(mesh_of(gltf, node), "weights"),
                         rig->default_values + bindings[i].first_weight, bindings[i].weight_count);
    }
}

static int count_joints(Gltf *gltf, GltfValue skin) {
    GltfValue joints = gltf_member(skin, "joints");
    int count = json_item_count(joints.json);
    if (count == 0 || count > MAX_GLTF_JOINTS)
        gltf_refuse(gltf, joints, "found %d; expected from 1 to the limit of %d", count,
                    MAX_GLTF_JOINTS);
    return gltf_spend(gltf, joints, 64 * (int64_t)count) ? count : 0;
}

static void read_skin(Gltf *gltf, Rig *rig, GltfValue skin, int count) {
    GltfValue reference = gltf_member(skin, "inverseBindMatrices");
    GltfArray matrices = gltf_accessor(gltf, reference, 16);
    if (matrices.numbers && matrices.count < count)
        gltf_refuse(gltf, reference, "it has %d matrices for %d joints", matrices.count, count);
    FOR_EACH_ELEMENT (joint, gltf, gltf_member(skin, "joints")) {
        double matrix[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
        for (int k = 0; matrices.numbers && k < COUNT_OF(matrix); k++)
            matrix[k] = matrices.numbers[COUNT_OF(matrix) * joint.index + k];
        int node = gltf_index(gltf, joint, GLTF_NODES);
        if (node >= 0)
            rig->nodes[node].is_joint = true;
        rig->bones[rig->bone_count++] = (Bone){node, skin.index, affine_from_matrix(matrix)};
    }
}

// The skins' bones come first, and then one for each node that has a mesh.
static void read_bones(Gltf *gltf, Rig *rig, GltfBinding *bindings) {
    rig->skin_count = gltf->counts[GLTF_SKINS];
    rig->skin_nodes = GLTF_KEEP(gltf, int32_t, rig->skin_count);
    int *starts = GLTF_BORROW(gltf, int, rig->skin_count + 1);
    if (!starts)
        return;
    for (int i = 0; i < rig->skin_count; i++)
        starts[i + 1] = starts[i] + count_joints(gltf, gltf_item(gltf, GLTF_SKINS, i));
    rig->bones = GLTF_KEEP(gltf, Bone, starts[rig->skin_count] + rig->node_count);
    for (int i = 0; i < rig->skin_count && !gltf->failed; i++)
        read_skin(gltf, rig, gltf_item(gltf, GLTF_SKINS, i), starts[i + 1] - starts[i]);
    for (int i = 0; i < rig->node_count && !gltf->failed; i++) {
        GltfValue node = gltf_item(gltf, GLTF_NODES, i);
        if (!mesh_of(gltf, node).json)
            continue;
        int skin = gltf_index(gltf, gltf_member(node, "skin"), GLTF_SKINS);
        bindings[i].own_bone = rig->bone_count;
        rig->bones[rig->bone_count++] = (Bone){i, -1, TRANSFORM_IDENTITY};
        if (skin < 0)
            continue;
        rig->skin_nodes[skin] = i;
        bindings[i].first_joint = starts[skin];
        bindings[i].joint_count = starts[skin + 1] - starts[skin];
    }
}

// Sets the values that a channel animates. Its width stays 0 if it is none that we read.
static void aim_channel(Gltf *gltf, GltfValue target, const GltfBinding *bindings,
                        Channel *channel) {
    int node = gltf_index(gltf, gltf_member(target, "node"), GLTF_NODES);
    if (node < 0)
        return;
    const struct {
        const char *path;
        int first, width;
    } paths[] = {{"translation", TRS_VALUES * node + TRS_TRANSLATION, 3},
                 {"rotation", TRS_VALUES * node + TRS_ROTATION, 4},
                 {"scale", TRS_VALUES * node + TRS_SCALE, 3},
                 {"weights", bindings[node].first_weight, bindings[node].weight_count}};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        if (strcmp(json_member_string(target.json, "path"), paths[i].path) == 0)
            *channel = (Channel){paths[i].first, paths[i].width, .is_rotation = i == 1};
    }
}

static Interpolation read_interpolation(Gltf *gltf, GltfValue sampler) {
    static const char *const names[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    GltfValue value = gltf_member(sampler, "interpolation");
    for (Interpolation i = 0; names[i]; i++) {
        if (!value.json || strcmp(json_member_string(sampler.json, "interpolation"), names[i]) == 0)
            return i;
    }
    gltf_refuse(gltf, value, "expected %s", list_choices(names).text);
    return INTERPOLATION_LINEAR;
}

static void read_keyframes(Gltf *gltf, GltfValue sampler, bool has_weights, Channel *channel) {
    GltfValue input = gltf_required(gltf, gltf_member(sampler, "input"));
    GltfValue output = gltf_required(gltf, gltf_member(sampler, "output"));
    GltfArray times = gltf_accessor(gltf, input, 1);
    GltfArray keys = gltf_accessor(gltf, output, has_weights ? 1 : channel->width);
    channel->interpolation = read_interpolation(gltf, sampler);
    channel->count = times.count;
    channel->times = times.numbers;
    channel->keys = keys.numbers;
    int64_t needed = (int64_t)times.count * channel->width *
                     (channel->interpolation == INTERPOLATION_CUBIC ? 3 : 1);
    if (times.count == 0 || (int64_t)keys.count * keys.width != needed)
        gltf_refuse(gltf, output, "it has %d elements, which does not fit %d times", keys.count,
                    times.count);
    gltf_spend(gltf, sampler, needed / 16);
    for (int i = 0; i < times.count && !gltf->failed; i++) {
        if (times.numbers[i] < (i > 0 ? times.numbers[i - 1] : 0))
            gltf_refuse(gltf, input, "time %d is %g; expected times that rise from 0", i,
                        times.numbers[i]);
    }
}

static Clip read_clip(Gltf *gltf, GltfValue animation, const Rig *rig,
                      const GltfBinding *bindings) {
    GltfValue list = gltf_member(animation, "samplers");
    int count = json_item_count(list.json);
    GltfValue *samplers = GLTF_BORROW(gltf, GltfValue, count);
    FOR_EACH_ELEMENT (sampler, gltf, list)
        samplers[sampler.index] = sampler;
    list = gltf_member(animation, "channels");
    Channel *channels = GLTF_KEEP(gltf, Channel, json_item_count(list.json));
    Clip clip = {gltf_name(gltf, animation), channels, .start = INFINITY};
    FOR_EACH_ELEMENT (value, gltf, list) {
        Channel channel = {0};
        aim_channel(gltf, gltf_required(gltf, gltf_member(value, "target")), bindings, &channel);
        if (count == 0)
            gltf_refuse(gltf, gltf_member(animation, "samplers"), "there are none");
        int sampler =
            gltf_integer(gltf, gltf_required(gltf, gltf_member(value, "sampler")), count - 1, 0);
        if (channel.width > 0 && !gltf->failed)
            read_keyframes(gltf, samplers[sampler],
                           channel.first_value >= TRS_VALUES * rig->node_count, &channel);
        if (!channel.times || gltf->failed)
            continue;
        channels[clip.channel_count++] = channel;
        clip.start = fmin(clip.start, channel.times[0]);
        clip.end = fmax(clip.end, channel.times[channel.count - 1]);
    }
    clip.start = fmin(clip.start, clip.end);
    return clip;
}

GltfBinding *gltf_read_rig(Gltf *gltf, Model *model) {
    int count = gltf->counts[GLTF_NODES];
    if (count > MAX_GLTF_NODES)
        gltf_refuse(gltf, gltf_member(gltf_root(gltf), "nodes"), "found %d, past the limit of %d",
                    count, MAX_GLTF_NODES);
    RigNode *nodes = GLTF_KEEP(gltf, RigNode, count);
    int32_t *order = GLTF_KEEP(gltf, int32_t, count);
    GltfBinding *bindings = GLTF_BORROW(gltf, GltfBinding, count);
    model->clips = GLTF_KEEP(gltf, Clip, gltf->counts[GLTF_ANIMATIONS]);
    Rig *rig = model->rig = GLTF_KEEP(gltf, Rig, 1);
    if (!rig)
        return NULL;
    *rig = (Rig){nodes, order, count, .placement = TRANSFORM_IDENTITY};
    read_parents(gltf, rig);
    order_nodes(gltf, rig);
    read_values(gltf, rig, bindings);
    read_bones(gltf, rig, bindings);
    for (int i = 0; i < gltf->counts[GLTF_ANIMATIONS] && !gltf->failed; i++)
        model->clips[model->clip_count++] =
            read_clip(gltf, gltf_item(gltf, GLTF_ANIMATIONS, i), rig, bindings);
    return gltf->failed ? NULL : bindings;
}
