// Suggestions for misspelt names.
#pragma once

// Returns the Damerau-Levenshtein distance (optimal string alignment): the fewest letters to add,
// drop, change or swap to turn one word into the other. Case is ignored, and only the start of a
// very long word counts.
int spelling_distance(const char *a, const char *b);
