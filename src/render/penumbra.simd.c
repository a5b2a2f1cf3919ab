// These are plain loops, which the compiler vectorises.
#include "render/penumbra.h"

#include "base/lanes.h"

static int32_t *row_of(const Penumbra *penumbra, int level, int y) {
    return penumbra->texels + penumbra->firsts[level] +
           (y + PENUMBRA_BORDER) * penumbra->widths[level] + PENUMBRA_BORDER;
}

static inline int32_t merge(const int32_t texels[4]) {
    int32_t coverage = 0;
    int32_t sum = 0;
    int32_t nearest = 0;
    for (int k = 0; k < 4; k++) {
        int32_t own = texels[k] >> PENUMBRA_COVERAGE_SHIFT;
        int32_t mean = texels[k] & PENUMBRA_MEAN_MASK;
        coverage += own;
        sum += own * mean;
        nearest = max_int(nearest, mean + PENUMBRA_RISE_UNIT * (texels[k] >> PENUMBRA_RISE_SHIFT &
                                                                PENUMBRA_RISE_MASK));
    }
    int32_t mean = (int32_t)((float)sum / (float)max_int(coverage, 1));
    int32_t rise = min_int((nearest - mean) / PENUMBRA_RISE_UNIT, PENUMBRA_RISE_MASK);
    return mean | rise << PENUMBRA_RISE_SHIFT | (coverage + 3) / 4 << PENUMBRA_COVERAGE_SHIFT;
}

void KERNEL(penumbra_build)(Penumbra *penumbra, const int16_t *levels, int width, int height) {
    int count = 0;
    for (int level = 0; level < PENUMBRA_LEVELS; level++) {
        penumbra->firsts[level] = count;
        penumbra->widths[level] =
            ceil_div(penumbra->left + width, 1 << level) + 2 * PENUMBRA_BORDER;
        penumbra->heights[level] =
            ceil_div(penumbra->top + height, 1 << level) + 2 * PENUMBRA_BORDER;
        count += penumbra->widths[level] * penumbra->heights[level];
    }
    memset(penumbra->texels, 0, (size_t)count * sizeof *penumbra->texels);
    for (int y = 0; y < height; y++, levels += width) {
        int32_t *restrict row = row_of(penumbra, 0, penumbra->top + y) + penumbra->left;
        for (int x = 0; x < width; x++)
            row[x] = levels[x] < 0 ? 0 : levels[x] | PENUMBRA_FULL << PENUMBRA_COVERAGE_SHIFT;
    }
    for (int level = 1; level < PENUMBRA_LEVELS; level++) {
        int columns = penumbra->widths[level] - 2 * PENUMBRA_BORDER;
        for (int y = 0; y < penumbra->heights[level] - 2 * PENUMBRA_BORDER; y++) {
            const int32_t *upper = row_of(penumbra, level - 1, 2 * y);
            const int32_t *lower = row_of(penumbra, level - 1, 2 * y + 1);
            int32_t *restrict row = row_of(penumbra, level, y);
            for (int x = 0; x < columns; x++)
                row[x] = merge(
                    (int32_t[]){upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]});
        }
    }
}
