// Recovers the pose in which a rig's skins were bound, which is the one that garments fit.
//
// A file's nodes may stand in any pose. The inverse bind matrices give the joints' places relative
// to each other, but not where the whole skin stands.
#pragma once

#include "animation/rig.h"

// Fills in the rig's `bind_values`. Returns false if memory ran out.
bool bind_pose_recover(Rig *rig, Arena *arena);
