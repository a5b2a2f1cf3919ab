#include "export/frame.h"

#include "store/seal.h"

#include <stdlib.h>
#include <xxhash.h>

bool frame_encode(Frame *frame, bool with_picture) {
    const Passes *passes = frame->passes;
    frame->row.drawn = frame->image != NULL;
    if (frame->image)
        frame->row.pixel_hash = XXH3_64bits(frame->image->pixels, image_size(frame->image));
    for (PassKind kind = 0; kind < PASS_COUNT && passes; kind++)
        frame->row.pass_hashes[kind] =
            XXH3_64bits(passes->pixels[kind].data, passes->pixels[kind].size);
    uint8_t *mask = passes ? (uint8_t *)passes->pixels[PASS_MASK].data : NULL;
    if (mask)
        frame->mask_png =
            seal_png(image_encode_png(&(Image){passes->width, passes->height, 1, mask}));
    if (with_picture)
        frame->png = seal_png(image_encode_png(frame->image));
    return (frame->png.data || !with_picture) && (frame->mask_png.data || !mask);
}

void frame_free_encoded(Frame *frame) {
    free(frame->png.data);
    free(frame->mask_png.data);
    frame->png = frame->mask_png = (Bytes){0};
}
