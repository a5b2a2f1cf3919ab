// Cloth as a grid of springs.
#pragma once

#include "sim/contacts.h"
#include "sim/obstacles.h"

enum { TETHERS = 2 };

// Keeps each point within reach of one pin.
typedef struct {
    Field3 anchor;
    float *reach; // m; infinite where there is no pin to hold to
} Tether;

typedef struct {
    Lattice lattice;
    float *rest[DIRECTIONS]; // m; 0 where there is no spring
    bool enabled[DIRECTIONS];
    float pull[DIRECTIONS]; // speed gained per metre of stretch, divided by the retention

    Tether tethers[TETHERS];
    int tether_count;

    // The planes and then the spheres that stand still. The body's touches have all the others.
    Obstacle *obstacles;
    int obstacle_count;
    int plane_count;
    float escape_speed; // the fastest that a sphere pushes a point out

    float contact_distance; // m; 0 without self collision
    float contact_push;     // share of the mean push that a point moves by
    float spacing;          // m between neighbours, in the closer direction
    Contacts contacts;
} Springs;

// Gives the vertices their slots.
void springs_lay_out(Body *body);

// Each returns false if memory ran out.
bool springs_build(Body *body, Arena *arena);
bool springs_add_tethers(Body *body, Arena *arena);

// For the whole team: the first starts at this time.
void springs_take_substeps(Body *body, int count, double time, Isa isa, const Worker *worker);

// These also change the band before their own.
ISA_DECLARE(Stage, springs_pull);
ISA_DECLARE(Stage, springs_limit);
ISA_DECLARE(Stage, contacts_push_neighbours);

// These change only their own band.
ISA_DECLARE(Stage, points_blow);
ISA_DECLARE(Stage, points_move);
ISA_DECLARE(Stage, points_collide);
ISA_DECLARE(Stage, points_touch);
ISA_DECLARE(Stage, points_confine);
ISA_DECLARE(Stage, contacts_track_drift);
ISA_DECLARE(Stage, contacts_apply);

typedef float MaxStrain(const Body *body);
ISA_DECLARE(MaxStrain, springs_max_strain);
