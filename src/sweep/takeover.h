// Decides whether a sweep joins, continues or replaces the sweep that its folder already holds.
#pragma once

#include "sweep/sweep_options.h"

// Opens the folder, and writes sweep.json. To join or continue an earlier sweep, it changes
// `options` and `source`, which is the plan's, to match that sweep. Fails, with nothing changed, if
// two sweeps would be mixed or work would be lost unasked.
bool takeover_open_folder(Folder *folder, SweepOptions *options, SceneSource *source,
                          Origin *origin, bool *replaced, Report *report);
