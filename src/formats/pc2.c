#include "formats/pc2.h"

#include <string.h>

static const float LARGEST_NUMBER = 1e15F;

Pc2Header pc2_header(int points, int samples) {
    return (Pc2Header){"POINTCACHE2", 1, points, 0, 1, samples};
}

bool pc2_parse(VertexCache *cache, Bytes file, double fps, const char *name, Report *report) {
    Pc2Header header = pc2_header(0, 0);
    if (file.size < sizeof header || memcmp(file.data, header.magic, sizeof header.magic) != 0)
        return report_error(report, STATUS_BAD_INPUT, "%s is not a PC2 point cache", name);
    memcpy(&header, file.data, sizeof header);
    if (header.points < 1 || header.samples < 1 ||
        (file.size - sizeof header) / sizeof(Float3) / (size_t)header.points <
            (size_t)header.samples)
        return report_error(report, STATUS_BAD_INPUT,
                            "%s is empty or cut short: its header lists %d samples of %d points",
                            name, header.samples, header.points);
    float *numbers = (float *)(file.data + sizeof header);
    size_t per_sample = 3 * (size_t)header.points;
    for (size_t i = 0; i < per_sample * (size_t)header.samples; i++) {
        if (!(fabsf(numbers[i]) <= LARGEST_NUMBER))
            return report_error(report, STATUS_BAD_INPUT,
                                "%s: in sample %zu, point %zu is not a number up to 1e15", name,
                                i / per_sample, i % per_sample / 3);
    }
    bool has_rate = header.frames_per_sample > 1e-6F && header.frames_per_sample < 1e6F;
    *cache = (VertexCache){(Float3 *)numbers, header.points, header.samples,
                           (has_rate ? header.frames_per_sample : 1) / fps};
    return true;
}
