// Saves and restores a Sim. Each vertex has a record of four-byte words.
#include "sim/clash.h"

#include <string.h>

enum { WORD = 4, MOST_WORDS = 13 };

// It comes after the records, and is followed by the memories and the tangles.
typedef struct {
    int32_t memories, tangles, unsure;
} ClashHead;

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

static size_t record_bytes(const Sim *sim) {
    size_t words = 0;
    for (const Body *body = sim->bodies; body < sim->bodies + sim->spec->cloth_count; body++)
        words += (size_t)body->cloth->mesh.vertex_count *
                 (size_t)list_arrays(body, (void *[MOST_WORDS]){0});
    return WORD * words;
}

static ClashHead head_of(const Clash *clash) {
    return (ClashHead){clash->memories.count, clash->tangles.count, clash->unsure};
}

static size_t clash_bytes(ClashHead head) {
    return sizeof head + (uint32_t)head.memories * sizeof(Memory) +
           (uint32_t)head.tangles * sizeof(Tangle);
}

size_t sim_state_bytes(const Sim *sim) {
    return record_bytes(sim) + (sim->clash ? clash_bytes(head_of(sim->clash)) : 0);
}

static char *save_items(char *to, const void *items, int count, size_t size) {
    return count > 0 ? mempcpy(to, items, (size_t)count * size) : to;
}

void sim_save(const Sim *sim, char *state) {
    memset(state, 0, record_bytes(sim));
    transfer(sim, state, true);
    if (sim->clash) {
        ClashHead head = head_of(sim->clash);
        state = mempcpy(state + record_bytes(sim), &head, sizeof head);
        state = save_items(state, sim->clash->memories.items, head.memories, sizeof(Memory));
        save_items(state, sim->clash->tangles.items, head.tangles, sizeof(Tangle));
    }
}

static Status restore_clash(Clash *clash, Bytes state) {
    ClashHead head = {0};
    memcpy(&head, state.data, state.size < sizeof head ? 0 : sizeof head);
    if (state.size != clash_bytes(head))
        return STATUS_BAD_INPUT;
    clash->memories.count = clash->tangles.count = 0;
    if (!ARRAY_RESERVE(&clash->memories, head.memories + 1) ||
        !ARRAY_RESERVE(&clash->tangles, head.tangles + 1))
        return STATUS_SIMULATION_FAILED;
    size_t memory_bytes = (size_t)(clash->memories.count = head.memories) * sizeof(Memory);
    memcpy(clash->memories.items, state.data + sizeof head, memory_bytes);
    memcpy(clash->tangles.items, state.data + sizeof head + memory_bytes,
           (size_t)(clash->tangles.count = head.tangles) * sizeof(Tangle));
    clash->unsure = head.unsure;
    int features = MAX_LANES * clash->features.leaf_count;
    for (int i = 0; i < clash->tangles.count; i++) {
        const Tangle *tangle = (const Tangle *)clash->tangles.items + i;
        if (tangle->feature < 0 || tangle->feature >= features || tangle->other >= features)
            return STATUS_BAD_INPUT;
    }
    return clash->memories.failed || clash->tangles.failed ? STATUS_SIMULATION_FAILED : STATUS_OK;
}

Status sim_restore(Sim *sim, int64_t steps, Bytes state) {
    size_t records = record_bytes(sim);
    if (sim->clash ? state.size < records : state.size != records)
        return STATUS_BAD_INPUT;
    sim->steps = steps;
    transfer(sim, state.data, false);
    Status status =
        sim->clash ? restore_clash(sim->clash, (Bytes){state.data + records, state.size - records})
                   : STATUS_OK;
    if (sim->clash && status == STATUS_OK)
        clash_resume(sim);
    return status;
}
