// Suggestions for misspelt names.
#pragma once

// The fewest letters to add, drop, change or swap to turn one word into the other, in any letter
// case. Only the start of a very long word counts.
int spelling_distance(const char *a, const char *b);
