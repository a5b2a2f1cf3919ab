#include "animation/clip.h"

#include "animation/affine.h"

#include <stddef.h>

// Times are stored as floats, so a keyframe that is meant for a frame may seem this fraction late.
static const double TIME_ROUNDING = 2e-7;

// The last keyframe that is due, or the first if none is.
static int find_key(const Channel *channel, double time) {
    int key = 0;
    for (int end = channel->count; key + 1 < end;) {
        int middle = (key + end) / 2;
        if (channel->times[middle] <= time * (1 + TIME_ROUNDING))
            key = middle;
        else
            end = middle;
    }
    return key;
}

static const float *key_values(const Channel *channel, int key) {
    ptrdiff_t row = channel->interpolation == INTERPOLATION_CUBIC ? 3 * key + 1 : key;
    return channel->keys + row * channel->width;
}

static void sample_channel(const Channel *channel, double time, double *values) {
    int key = find_key(channel, time);
    int next = min_int(key + 1, channel->count - 1);
    const float *from = key_values(channel, key);
    const float *to = key_values(channel, next);
    double span = (double)channel->times[next] - channel->times[key];
    double t = span > 0 && channel->interpolation != INTERPOLATION_STEP
                   ? clamp((time - channel->times[key]) / span, 0, 1)
                   : 0;
    int width = channel->width;
    if (channel->interpolation == INTERPOLATION_CUBIC) {
        for (int i = 0; i < width; i++)
            values[i] = from[i] + t * t * (3 - 2 * t) * ((double)to[i] - from[i]) +
                        span * t * (1 - t) * ((1 - t) * from[i + width] - t * to[i - width]);
    } else if (channel->is_rotation) {
        quaternion_slerp((double[]){from[0], from[1], from[2], from[3]},
                         (double[]){to[0], to[1], to[2], to[3]}, t, values);
    } else {
        for (int i = 0; i < width; i++)
            values[i] = from[i] + t * ((double)to[i] - from[i]);
    }
}

void clip_sample(const Clip *clip, double time, double *values) {
    for (int i = 0; i < clip->channel_count; i++)
        sample_channel(&clip->channels[i], time, values + clip->channels[i].first_value);
}

static bool channel_moves(const Channel *channel) {
    const float *first = key_values(channel, 0);
    int width = channel->width;
    for (int key = 1; key < channel->count; key++) {
        const float *before = key_values(channel, key - 1);
        const float *own = key_values(channel, key);
        for (int i = 0; i < width; i++) {
            if (own[i] != first[i] || (channel->interpolation == INTERPOLATION_CUBIC &&
                                       (before[i + width] != 0 || own[i - width] != 0)))
                return true;
        }
    }
    return false;
}

bool clip_moves(const Clip *clip) {
    for (int i = 0; i < clip->channel_count; i++) {
        if (channel_moves(&clip->channels[i]))
            return true;
    }
    return false;
}
