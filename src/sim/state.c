// Saves and restores a Sim. Each vertex has a record of four-byte words.
#include "sim/body.h"

#include <string.h>

enum { WORD = 4, MOST_WORDS = 13 };

size_t sim_state_bytes(const SimSpec *spec) {
    bool has_meshes = false;
    for (int i = 0; i < spec->collider_count; i++)
        has_meshes |= spec->colliders[i].shape == COLLIDER_MESH;
    size_t words = 0;
    for (const ClothSpec *cloth = spec->cloths; cloth < spec->cloths + spec->cloth_count; cloth++)
        words += (size_t)cloth->mesh.vertex_count * ((cloth->is_fabric ? 12U : 6U) + has_meshes);
    return WORD * words;
}

// The arrays that a record's words come from. Returns how many there are.
static int list_arrays(const Body *body, void *arrays[MOST_WORDS]) {
    const Field3 fields[] = {body->state.position, body->state.motion, body->shell.offset,
                             body->shell.settled};
    int count = 0;
    for (int i = 0; i < COUNT_OF(fields) && fields[i].x; i++) {
        arrays[count++] = fields[i].x;
        arrays[count++] = fields[i].y;
        arrays[count++] = fields[i].z;
    }
    if (body->touches.inside)
        arrays[count++] = body->touches.inside;
    return count;
}

static void transfer(const Sim *sim, char *state, bool saving) {
    for (const Body *body = sim->bodies; body < sim->bodies + sim->spec->cloth_count; body++) {
        void *arrays[MOST_WORDS];
        int count = list_arrays(body, arrays);
        for (int i = 0; i < body->cloth->mesh.vertex_count; i++, state += WORD * count) {
            for (int k = 0; k < count && body->slot_of[i] >= 0; k++) {
                char *own = (char *)arrays[k] + WORD * body->slot_of[i];
                memcpy(saving ? state + WORD * k : own, saving ? own : state + WORD * k, WORD);
            }
        }
    }
}

void sim_save(const Sim *sim, char *state) {
    memset(state, 0, sim_state_bytes(sim->spec));
    transfer(sim, state, true);
}

void sim_restore(Sim *sim, int64_t steps, const char *state) {
    sim->steps = steps;
    transfer(sim, (char *)state, false);
}
