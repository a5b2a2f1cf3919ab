// Describes every scene key: as JSON Schema, and as a Markdown page.
#pragma once

#include <stdio.h>

void scene_write_schema(FILE *file);
void scene_write_reference(FILE *file);
