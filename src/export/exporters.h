// The exporters that one run uses. Each function calls its namesake in export/exporter.h on all of
// them.
#pragma once

#include "export/exporter.h"

enum { MAX_EXPORTERS = EXPORT_COUNT + 4 }; // with passes, pictures, cameras and video

typedef struct {
    const Exporter *exporter;
    void *state;
} ActiveExporter;

typedef struct {
    Arena arena;
    ExportJob job;
    ActiveExporter active[MAX_EXPORTERS];
    int count;
} Exporters;

// Chooses the exporters that the job asks for. Call exporters_free afterwards, whatever the result.
bool exporters_prepare(Exporters *exporters, const ExportJob *job, Report *report);
void exporters_free(Exporters *exporters);

bool exporters_open(Exporters *exporters, Report *report);
bool exporters_add_frame(Exporters *exporters, const Frame *frame, FrameFiles *files,
                         Report *report);
bool exporters_stream_picture(Exporters *exporters, const Image *picture);
void exporters_close(Exporters *exporters, const Manifest *manifest, Report *report);

// Returns 0, or an errno value and the name of the file at fault.
int exporters_check_kept(const ExportJob *job, const FrameRecord *rows, const char **name);
