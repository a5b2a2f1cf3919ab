// A cloth that is sewn from panels before frame 0. docs/sewing.md describes the stages.
#pragma once

#include "cloth/cloth_def.h"
#include "collision/collider.h"
#include "mesh/repair.h"

typedef struct Garment Garment;

// Why a garment is not finished.
typedef struct {
    enum {
        NO_FAULT,
        FAULT_OPEN_SEAM,
        FAULT_TANGLED,
        FAULT_TOO_TIGHT,
        FAULT_FELL,
        FAULT_BURST
    } kind;
    const Garment *garment;
    int seam;
    double amount; // m of gap or of fall, a strain, or Pa
    Vec3 place;
    int vertex; // of the cloth, in the piece that fell
} GarmentFault;

struct Garment {
    ClothDef *cloth;                      // it has the same triangles, with the seams closed
    Mesh panels;                          // apart, where the scene places them
    const int32_t *weld_map, *twin_edges; // of those
    int32_t *panel_of;                    // by vertex; -1 unless a triangle has it
    int panel_count;
    Stitch *stitches; // between vertices that triangles have
    int stitch_count;
    double edge;          // m; the mean
    Float3 *shown;        // where its pose goes for the recording; NULL if that is not shown
    const Collider *body; // that it is sewn around, or NULL
    GarmentFault tangle;  // the last that was found in its seams, if any
};

// Takes the panels of a sewn mesh. Returns false if memory ran out.
bool garment_init(Garment *garment, ClothDef *cloth, const RepairedMesh *sewn, Arena *arena);

// The cloth of one fabric with soft yarns, and with no pins or friction. It is quick to simulate,
// and gives way to the stitches. It has yet to be planned.
ClothDef garment_softened(const Garment *garment);

// A panel's vertex as it is placed.
static inline Vec3 garment_point(const Garment *garment, int vertex) {
    return vec3_from(garment->panels.positions[vertex]);
}
