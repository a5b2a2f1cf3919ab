#include "formats/obj.h"

#include <string.h>

// Nine significant digits are enough for any float to read back exactly.
void obj_write_vertex(FILE *file, Float3 position) {
    fprintf(file, "v %.9g %.9g %.9g\n", position.x, position.y, position.z);
}

void obj_write_uvs(FILE *file, const Polygons *polygons) {
    for (int i = 0; i < polygons->uv_count; i++)
        fprintf(file, "vt %.7g %.7g\n", polygons->uvs[i].u, polygons->uvs[i].v);
}

void obj_write_name(FILE *file, const char *name) {
    fputc(' ', file);
    for (const char *c = *name ? name : "_"; *c; c++)
        fputc(strchr(" #\\", report_plain(*c)) ? '_' : *c, file);
}

void obj_write_faces(FILE *file, const Polygons *polygons, ModelPart faces, const int32_t *numbers,
                     int earlier_uvs) {
    for (int i = faces.first; i < faces.end; i++) {
        fputc('f', file);
        for (int k = polygons->starts[i]; k < polygons->starts[i + 1]; k++) {
            PolygonCorner corner = polygons->corners[k];
            fprintf(file, corner.uv < 0 ? " %d" : " %d/%d", numbers[corner.vertex] + 1,
                    earlier_uvs + corner.uv + 1);
        }
        fputc('\n', file);
    }
}
