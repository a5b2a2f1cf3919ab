#include "compare/run_reader.h"

#include "formats/npy.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

static int by_number(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static bool list_pictures(RunReader *side, Arena *arena, Report *report) {
    DIR *listing = opendir(side->path);
    if (!listing)
        return folder_fail_to_read(&side->folder, "", errno, report);
    int room = 0;
    while (readdir(listing))
        room++;
    rewinddir(listing);
    side->pictures = ARENA_NEW(arena, int, room);
    for (const struct dirent *entry;
         side->pictures && side->picture_count < room && (entry = readdir(listing));) {
        side->pictures[side->picture_count] = frame_file_number(FILE_PICTURE, entry->d_name);
        side->picture_count += side->pictures[side->picture_count] >= 0;
    }
    closedir(listing);
    if (!side->pictures)
        return report_no_memory(report);
    qsort(side->pictures, (size_t)side->picture_count, sizeof(int), by_number);
    return true;
}

static ShortString find_fault(const RunReader *side) {
    ShortString fault = {""};
    const char *status = json_member_string(side->record, "status");
    double frames = json_member_number(side->record, "frames");
    if (!side->record && folder_file_size(&side->folder, MANIFEST_NAME) >= 0)
        STRING_APPEND(fault,
                      "has a " MANIFEST_NAME " that is damaged, or is not the record of a run");
    else if (side->record && strcmp(status, run_status_name(RUN_COMPLETE)) != 0)
        STRING_APPEND(fault, "is an unfinished run: its status is \"%.20s\"", status);
    else if (side->table.bad_line)
        STRING_APPEND(fault, "has a " FRAME_LOG_NAME " that is damaged at line %d",
                      side->table.bad_line);
    else if (side->record && frames != side->table.count)
        STRING_APPEND(fault, "should have %.0f rows in " FRAME_LOG_NAME ", and has %d", frames,
                      side->table.count);
    else if (side_next_frame(side, -1) < 0)
        STRING_APPEND(fault, "holds no frames");
    return fault;
}

bool side_open(RunReader *side, const char *path, bool may_be_missing, Arena *arena,
               Report *report) {
    *side = (RunReader){.path = path, .folder.descriptor = -1};
    struct stat about;
    bool exists = stat(path, &about) == 0;
    if (!exists && errno == ENOENT && may_be_missing) {
        side->fault = (ShortString){"does not exist yet"};
        return true;
    }
    if (exists && !S_ISDIR(about.st_mode)) {
        side->is_image = true;
        side->pictures = ARENA_NEW(arena, int, 1); // frame 0
        side->picture_count = 1;
        return side->pictures || report_no_memory(report);
    }
    bool ok = folder_look(&side->folder, path, report) &&
              manifest_read_record(&side->folder, MANIFEST_NAME, &side->record, report) &&
              frame_log_read(&side->table, &side->folder, arena, report) &&
              list_pictures(side, arena, report);
    if (ok && side_next_frame(side, -1) < 0 &&
        folder_file_size(&side->folder, SWEEP_MANIFEST_NAME) >= 0)
        return report_error(report, STATUS_BAD_INPUT,
                            "%s is a sweep; compare the folders of its runs", path);
    if (ok)
        side->fault = find_fault(side);
    return ok;
}

void side_close(RunReader *side) {
    json_free(side->record);
    folder_close(&side->folder);
}

// The place in `pictures` of the first that is not before this frame.
static int find_picture(const RunReader *side, int frame) {
    int low = 0;
    for (int high = side->picture_count; low < high;) {
        int middle = low + (high - low) / 2;
        if (side->pictures[middle] < frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool side_has_picture(const RunReader *side, int frame) {
    int place = find_picture(side, frame);
    return place < side->picture_count && side->pictures[place] == frame;
}

bool side_is_drawn(const RunReader *side) {
    return side->picture_count > 0 || (side->table.count > 0 && side->table.rows[0].drawn);
}

const FrameRecord *side_row(const RunReader *side, int frame) {
    return frame < side->table.count ? &side->table.rows[frame] : NULL;
}

int side_next_frame(const RunReader *side, int frame) {
    if (side_row(side, frame + 1))
        return frame + 1;
    int place = find_picture(side, frame + 1);
    return place < side->picture_count ? side->pictures[place] : -1;
}

// NULL if memory ran out.
static const char *picture_path(const RunReader *side, int frame, Arena *arena) {
    return side->is_image ? side->path
                          : arena_format(arena, "%s%s%s", side->path, path_separator(side->path),
                                         picture_name(frame).text);
}

bool side_load_picture(const RunReader *side, int frame, DeepImage *image, Report *report) {
    Arena arena = {0};
    const char *path = picture_path(side, frame, &arena);
    bool ok = path ? image_load(path, "compare", 4, image, report) : report_no_memory(report);
    arena_free(&arena);
    return ok;
}

bool side_has_file(const RunReader *side, FrameFile kind, int frame) {
    return folder_file_size(&side->folder, frame_file_name(kind, frame).text) >= 0;
}

// Each gives no data if it fails.
static Bytes load_mask(const char *path, Arena *arena, Report *report) {
    DeepImage deep = {0};
    Image mask = image_load(path, "compare", 3, &deep, report) ? image_from_deep(&deep, 1, arena)
                                                               : (Image){0};
    free(deep.pixels);
    return (Bytes){(char *)mask.pixels, image_size(&mask)};
}

static Bytes load_array(const char *path, Arena *arena) {
    Bytes file = {0};
    return file_read(path, SIZE_MAX / 2, arena, &file) == 0 ? npy_data(file) : (Bytes){0};
}

bool side_hash_pass(const RunReader *side, PassKind kind, int frame, uint64_t *hash,
                    Report *report) {
    Arena arena = {0};
    const char *path =
        arena_format(&arena, "%s/%s", side->path, frame_file_name((FrameFile)kind, frame).text);
    Bytes pixels = !path               ? (Bytes){0}
                   : kind == PASS_MASK ? load_mask(path, &arena, report)
                                       : load_array(path, &arena);
    if (pixels.data)
        *hash = XXH3_64bits(pixels.data, pixels.size);
    if (arena.failed)
        report_no_memory(report);
    arena_free(&arena);
    return pixels.data != NULL;
}

Json *side_read_cameras(const RunReader *side, Report *report) {
    Arena arena = {0};
    Bytes text = {0};
    Report parsing = {0};
    int error = folder_read(&side->folder, CAMERAS_NAME, SIZE_MAX / 2, &arena, &text);
    Json *cameras = error ? NULL : json_parse(text, CAMERAS_NAME, &parsing);
    if (error == ENOMEM || report_lacks_memory(&parsing))
        report_no_memory(report);
    arena_free(&arena);
    return cameras;
}
