#include "animation/deformation.h"

#include <string.h>

enum { KEPT_SAMPLES = 8 };

// Of a clip's length. A sample that is meant for a loop's start is not taken for its end.
static const double LOOP_ROUNDING = 1e-6;

typedef struct {
    double number;
    uint64_t last_use; // 0 for an empty place
    Float3 *positions;
    bool is_flagged;
} Sample;

struct PoseBuffer {
    Sample samples[KEPT_SAMPLES];
    uint64_t uses;
    double *values[2];
    Affine *scratch;
    SampleFilter *filter; // may be NULL
    void *filter_context;
};

PoseBuffer *pose_buffer_new(const Deformation *deformation, Arena *arena) {
    const Rig *rig = deformation->rig;
    PoseBuffer *buffer = rig ? ARENA_NEW(arena, PoseBuffer, 1) : NULL;
    if (!buffer)
        return NULL;
    for (int i = 0; i < KEPT_SAMPLES; i++)
        buffer->samples[i].positions = ARENA_NEW(arena, Float3, rig->vertex_count);
    for (int i = 0; i < COUNT_OF(buffer->values); i++)
        buffer->values[i] = ARENA_NEW(arena, double, rig->value_count);
    buffer->scratch = rig_scratch_new(rig, arena);
    return buffer;
}

void pose_buffer_set_filter(PoseBuffer *buffer, SampleFilter *filter, void *context) {
    buffer->filter = filter;
    buffer->filter_context = context;
}

static void sample_clip(const Deformation *deformation, double time, double *values) {
    const Rig *rig = deformation->rig;
    memcpy(values, rig->default_values, (size_t)rig->value_count * sizeof *values);
    if (deformation->clip)
        clip_sample(deformation->clip, time, values);
}

static void pose_rig(const Deformation *deformation, PoseBuffer *buffer, double sample,
                     Float3 *positions) {
    const Rig *rig = deformation->rig;
    const Clip *clip = deformation->clip;
    double *values = buffer->values[0];
    double time = fmax(sample, 0) * deformation->sample_seconds * deformation->speed;
    double laps = isinf(deformation->last_sample) ? floor(time / clip->end + LOOP_ROUNDING) : 0;
    time = laps > 0 ? fmax(time - laps * clip->end, 0) : time;
    sample_clip(deformation, time, values);
    // A clip that starts late leaves that time for the way back from its last pose.
    if (laps > 0 && time < clip->start) {
        sample_clip(deformation, clip->end, buffer->values[1]);
        rig_blend(rig, values, buffer->values[1], 1 - time / clip->start);
    }
    if (sample < 0 && deformation->lead_in > 0) {
        double t = fmin(-sample / deformation->lead_in, 1);
        rig_blend(rig, values, rig->bind_values, t * t * (3 - 2 * t));
    }
    rig_pose(rig, values, buffer->scratch, positions);
    // A vertex that a broken clip throws too far goes to the origin, and so stays finite.
    for (int i = 0; i < rig->vertex_count; i++) {
        if (!(vec3_dot(vec3_from(positions[i]), vec3_from(positions[i])) <=
              FARTHEST_VERTEX * FARTHEST_VERTEX))
            positions[i] = (Float3){0};
    }
}

// A new sample of a rig replaces the one that was least recently used.
static Sample sample_of(const Deformation *deformation, PoseBuffer *buffer, double number) {
    const VertexCache *cache = &deformation->cache;
    if (cache->poses)
        return (Sample){.positions = cache->poses +
                                     (int64_t)number % cache->sample_count * cache->point_count};
    Sample *oldest = buffer->samples;
    for (Sample *sample = buffer->samples; sample < buffer->samples + KEPT_SAMPLES; sample++) {
        if (sample->last_use > 0 && sample->number == number) {
            sample->last_use = ++buffer->uses;
            return *sample;
        }
        oldest = sample->last_use < oldest->last_use ? sample : oldest;
    }
    *oldest = (Sample){number, ++buffer->uses, oldest->positions, false};
    pose_rig(deformation, buffer, number, oldest->positions);
    if (buffer->filter)
        oldest->is_flagged = buffer->filter(buffer->filter_context, oldest->positions);
    return *oldest;
}

InterpolatedPose deformation_at(const Deformation *deformation, PoseBuffer *buffer, double time) {
    double place = clamp(deformation->first_sample + time / deformation->sample_seconds,
                         -deformation->lead_in, deformation->last_sample);
    double sample = floor(place);
    Sample from = sample_of(deformation, buffer, sample);
    Sample to = sample_of(deformation, buffer, fmin(sample + 1, deformation->last_sample));
    return (InterpolatedPose){from.positions, to.positions, place - sample, sample,
                              from.is_flagged || to.is_flagged};
}

double deformation_period(const Deformation *deformation) {
    if (isfinite(deformation->last_sample))
        return deformation->last_sample * deformation->sample_seconds;
    return deformation->rig ? deformation->clip->end / deformation->speed
                            : deformation->cache.sample_count * deformation->sample_seconds;
}
