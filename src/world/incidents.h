// What can go wrong during a run. Each kind is warned of once.
#pragma once

#include "world/world.h"

typedef enum {
    INCIDENT_PENETRATION,
    INCIDENT_OVERSTRETCH,

    INCIDENT_KINDS
} IncidentKind;

// Starts as all zeros.
typedef struct {
    ShortString warnings[INCIDENT_KINDS]; // empty for a kind that has not happened
} Incidents;

// Gives the warning, unless it is empty or its kind has had one. With `strict`, that fails.
bool incidents_add(Incidents *incidents, IncidentKind kind, ShortString warning, bool strict,
                   Report *report);

// Adds what the simulation has seen: cloth that went through something, or was stretched far.
bool incidents_check(Incidents *incidents, const World *world, const Sim *sim, bool strict,
                     Report *report);

bool incidents_any(const Incidents *incidents);

// A place for a message, to the millimetre.
ShortString describe_place(Vec3 place);
