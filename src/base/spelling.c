#include "base/spelling.h"

#include "base/vec.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { MAX_WORD = 32 };

static bool same(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

int spelling_distance(const char *a, const char *b) {
    int rows = (int)strnlen(a, MAX_WORD);
    int columns = (int)strnlen(b, MAX_WORD);
    int cost[MAX_WORD + 1][MAX_WORD + 1] = {{0}}; // between the first i letters and the first j
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = min_int(cost[i - 1][j - 1] + !same(a[i - 1], b[j - 1]),
                                 min_int(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                cost[i][j] = min_int(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}
