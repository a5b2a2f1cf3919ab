// The inside of a Sim, and the stages that make up a substep.
#pragma once

#include "sim/contacts.h"
#include "sim/model.h"

#include <stdatomic.h>

// All that changes and cannot be rebuilt.
typedef struct {
    int64_t steps;
    Field3 position; // m, from the model's origin
    // Metres moved in the last substep. Verlet's x - x_prev would lose most of its digits.
    Field3 motion;
} State;

struct Sim {
    Arena arena;
    Model model;
    State state;
    Contacts contacts;
    Courtesy courtesy;
    atomic_bool diverged; // some position is not finite
};

// Works on one band.
typedef void Stage(Sim *sim, int band);

// These also change the band before their own.
ISA_DECLARE(Stage, springs_pull);
ISA_DECLARE(Stage, springs_limit);
ISA_DECLARE(Stage, contacts_push_neighbours);

// These keep to their own band.
ISA_DECLARE(Stage, points_move);
ISA_DECLARE(Stage, points_collide);
ISA_DECLARE(Stage, points_confine);
ISA_DECLARE(Stage, contacts_track_drift);
ISA_DECLARE(Stage, contacts_apply);

typedef float MaxStrain(const Sim *sim);
ISA_DECLARE(MaxStrain, springs_max_strain);
