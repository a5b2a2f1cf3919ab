// Keyframed animation of a rig's values, as glTF defines it.
#pragma once

#include <stdbool.h>

typedef enum { INTERPOLATION_LINEAR, INTERPOLATION_STEP, INTERPOLATION_CUBIC } Interpolation;

// The keyframes of some consecutive values.
typedef struct {
    int first_value, width;
    bool is_rotation;
    Interpolation interpolation;
    int count;
    const float *times; // s, in order
    const float *keys;  // `width` for each time; a cubic has a tangent before and after those
} Channel;

typedef struct {
    const char *name; // may be empty
    const Channel *channels;
    int channel_count;
    double start, end; // s: the first and the last keyframe
} Clip;

// Sets the values that the clip animates. Outside its keyframes, a channel holds the nearest.
void clip_sample(const Clip *clip, double time, double *values);

// Whether any value changes with time.
bool clip_moves(const Clip *clip);
