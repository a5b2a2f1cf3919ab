// The files that are built into the program for its examples. A scene names one as "example:NAME".
#pragma once

#include "base/file.h"

// The result has no data if there is no such file. It may not be changed.
Bytes example_file(const char *path);
