// The sections of a saved state that belong to surface contact.
#pragma once

#include "base/file.h"
#include "contact/contact.h"

void contact_state_save(Bytes *state, const Contact *contact);

// The sections, with their primitives found again.
typedef struct {
    bool is_present;
    ImpulseCache impulses; // in the order of their keys
    IntersectionArray intersections;
    bool needs_intersection_test;
    int32_t max_ticks, settling_ticks;
} SavedContact;

// Takes the sections off `rest`, and returns whether they fit. Check `scratch` and the two arrays
// afterwards.
bool contact_state_take(SavedContact *saved, Bytes *rest, const Contact *contact, Arena *scratch);

// Call this once the particles are restored. It swaps its list of intersections with that of
// `saved`.
void contact_state_restore(Contact *contact, SavedContact *saved, double time);
