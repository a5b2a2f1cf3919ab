// What a simulation keeps of its colliders as time passes: the side of each plane and mesh that
// each point is on, and the boxes of meshes that deform. All cloths share it.
#pragma once

#include "collision/collider.h"
#include "collision/mesh_query.h"

typedef struct {
    const Collider *collider;
    // For a plane or a mesh, by point: `side_bit` is set for points that belong behind the plane,
    // or that are on their way out of the mesh. NULL for other shapes.
    int32_t *sides;
    int32_t side_bit;

    // The rest is for a mesh.
    PoseBuffer *poses;
    Bvh bvh;                    // if the mesh deforms, this holds it between two samples
    double fitted_sample;       // the first of those; NaN at first
    double sample_displacement; // m; the farthest that a vertex moves between them
    Float4 *samples[2];         // scratch for refitting
} ColliderState;

typedef struct {
    ColliderState *states; // planes first
    int count;
    int32_t *inside; // the `sides` that all meshes share; NULL if there is no mesh
} ColliderSet;

// Returns false if memory ran out.
bool collider_set_build(ColliderSet *set, const Collider *colliders, int count, int point_count,
                        Arena *arena);

// Only one thread may call this at a time.
static inline MeshPose collider_state_at(const ColliderState *state, double time) {
    return animated_mesh_at(&state->collider->core, state->poses, time);
}

// Whether two surfaces could close on cloth.
bool collider_set_can_pinch(const ColliderSet *set);

// Whether a list such as a ClothDef's `meets` has the collider with this index.
static inline bool meets_collider(const bool *meets, ptrdiff_t index) {
    return !meets || meets[index];
}

// A cloth at time 0, and the number of the point that each of its vertices is.
typedef struct {
    const Mesh *mesh;
    const int32_t *weld_map; // may be NULL
    const int32_t *slot_of;  // by vertex; negative for a vertex that is no point
    int first_point;         // added to a slot
    const bool *meets;       // by collider; NULL if it meets all
} PlacedCloth;

// Sets the sides that a cloth's points start on. `enclosing_meshes` gets the side bit of each mesh
// that contains the cloth. Returns false if memory ran out.
bool collider_set_place_cloth(const ColliderSet *set, PlacedCloth cloth, Vec3 gravity,
                              int32_t *enclosing_meshes);

// A mesh collider in one pose, ready for queries in its own frame. This refits the shared boxes if
// they hold another interval between samples, so use the result before any other pose is asked for.
PosedMesh collider_state_pose(ColliderState *state, InterpolatedPose vertices);

// The farthest that any vertex of a mesh moves between two poses, in metres.
double mesh_max_displacement(const Mesh *mesh, InterpolatedPose from, InterpolatedPose to);

// 1 if the point belongs in front of the plane, and -1 if behind.
static inline double plane_side(const ColliderState *plane, int point) {
    return plane->sides[point] & plane->side_bit ? -1 : 1;
}
