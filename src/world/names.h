// Finds what a scene means by a name: a collider, or a part, joint or animation of a file.
#pragma once

#include "base/array.h"
#include "world/world.h"

typedef Array(const char *) NameArray;

// Returns the known name that is wanted, in any letter case if that is unambiguous. Otherwise it
// reports a fault at the key `path`, and returns NULL. `what` says what kind of name it expects.
const char *names_resolve(const NameArray *known, const char *wanted, const char *path,
                          const char *what, Report *report);

void names_add_parts(NameArray *names, const Model *model);
void names_add_joints(NameArray *names, const Model *model);

// Sorts the names, and drops repeats.
void names_sort(NameArray *names);

// Sets the flag of each polygon of the parts that have exactly this name.
void names_mark_part(const Model *model, const char *name, bool *polygons);

// The index of the collider that a name such as "mesh.0" or "sphere" means, or -1.
int names_find_collider(const World *world, const char *name);
