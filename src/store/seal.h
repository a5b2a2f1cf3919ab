// Marks a file as ours, and as unchanged, where no ledger can: a video or a sheet may lie anywhere,
// and outlive its run's folder. The mark is a comment, in the file's own format.
#pragma once

#include "store/folder.h"

// This text alone, near a file's start or end, says that we made the file.
#define SIGNATURE "Made by clothsim-batch"

// A seal is the signature followed by a checksum. It lies in a file's last SEAL_REACH bytes, and
// the checksum covers the file's size and all the bytes before those.
enum { SEAL_LENGTH = sizeof SIGNATURE + 16, SEAL_REACH = 96 };

typedef struct {
    char text[SEAL_LENGTH + 1];
} Seal;

// Computes the seal of an open file that will have this size once it is sealed. Returns 0 or an
// errno value.
int seal_for_file(int descriptor, off_t size, Seal *seal);

// Finds whether an open file has a seal that matches its content. Returns 0 or an errno value.
int seal_check(int descriptor, bool *intact);

// Takes ownership of a PNG, and returns it sealed. Free the data with free(); they are NULL if
// memory ran out.
Bytes seal_png(Bytes png);

// Makes the file's folder, and checks that the file can be written there. Without `force`, a file
// that exists must have an intact seal, or a signature with no checksum.
bool file_check_replaceable(const char *path, bool force, Report *report);
