// How a mesh changes shape with time. It moves in straight lines between evenly spaced samples,
// which a vertex cache holds, or which a rig makes as they are needed.
#pragma once

#include "animation/clip.h"
#include "animation/rig.h"
#include "animation/vertex_cache.h"

#define FARTHEST_VERTEX 1e7 // m from the origin

// All zeros is a rigid mesh.
typedef struct {
    double sample_seconds;
    double first_sample; // the one at time 0; a whole number, like the next two
    double last_sample;  // after which the mesh stays still; infinite for a loop

    VertexCache cache; // its samples repeat after `sample_count`

    const Rig *rig;
    const Clip *clip; // NULL to hold the default pose
    double speed;
    double lead_in; // the samples before sample 0 in which the rig eases from its bind pose
} Deformation;

// A pose that is `fraction` of the way from one set of positions to another.
typedef struct {
    const Float3 *from, *to;
    double fraction;
    double sample;   // the number of `from`
    bool is_flagged; // by the buffer's filter, at either sample
} InterpolatedPose;

static inline InterpolatedPose still_pose(const Float3 *positions) {
    return (InterpolatedPose){.from = positions, .to = positions};
}

// The last few samples that a rig made. Each thread that poses the rig needs its own.
typedef struct PoseBuffer PoseBuffer;

// NULL if the deformation needs none. Check the arena afterwards.
PoseBuffer *pose_buffer_new(const Deformation *deformation, Arena *arena);

// From now on, each new sample is passed through a function that may change it, and that returns
// whether to flag it.
typedef bool SampleFilter(void *context, Float3 *positions);
void pose_buffer_set_filter(PoseBuffer *buffer, SampleFilter *filter, void *context);

// The positions last until the buffer has been used for three more poses.
InterpolatedPose deformation_at(const Deformation *deformation, PoseBuffer *buffer, double time);

// The length of its cache or clip as it plays, in seconds.
double deformation_period(const Deformation *deformation);

static inline Vec3 interpolated_point(const InterpolatedPose *pose, int point) {
    return vec3_mix(vec3_from(pose->from[point]), vec3_from(pose->to[point]), pose->fraction);
}
