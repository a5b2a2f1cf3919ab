// checkpoint.bin: all that a run needs in order to go on. docs/resuming.md has the format.
#pragma once

#include "run/run_options.h"
#include "world/incidents.h"

// When a checkpoint is written, every frame before its step is in the folder already.
typedef struct {
    int64_t step;
    int64_t last_moved;  // the step of the last frame at which the cloth was not still
    Incidents incidents; // that the run has warned of
    // If the run has flow: the positions at the last frame before its step, or at step 0.
    const Float3 *earlier;
    Bytes state;            // as sim_save gives it; NULL if there is no checkpoint
    bool is_format_1;       // the state needs migrating
    bool is_of_another_run; // reading failed as it has another scene or outputs, or a later step
} Checkpoint;

// Returns the options that decide what the frames so far are, as a user would type them.
ShortString checkpoint_options(const RunOptions *options);

// Writes the checkpoint with the Sim's state. `checkpoint->state` is not used.
bool checkpoint_write(const Checkpoint *checkpoint, const Sim *sim, const World *world,
                      const RunOptions *options, const Folder *folder, Report *report);

// Reads the folder's checkpoint, and changes no file. Fails if it is damaged or belongs to another
// run, but not if the folder has none.
bool checkpoint_read(Checkpoint *checkpoint, const World *world, const RunOptions *options,
                     const Folder *folder, Arena *arena, Report *report);

// Does nothing if there is no checkpoint.
bool checkpoint_restore(const Checkpoint *checkpoint, Sim *sim, const Folder *folder,
                        Report *report);

// Reports why the folder's run cannot go on, and returns false.
PRINTF_LIKE(3)
bool checkpoint_refuse(const Folder *folder, Report *report, const char *format, ...);
