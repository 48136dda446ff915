// Suggesting what a mistyped name meant.
#include "vectors/nearest_name.h"

#include <ctype.h>
#include <string.h>

#define LONGEST_NAME 96 // the rest of a name is not compared

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

// The insertions, deletions, replacements and swaps that turn `text` into `name`, ignoring case.
static size_t edit_distance(const char *text, const char *name)
{
    const size_t rows = strnlen(text, LONGEST_NAME);
    const size_t columns = strnlen(name, LONGEST_NAME);
    size_t edits[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t r = 0; r <= rows; r++) {
        for (size_t c = 0; c <= columns; c++) {
            if (r == 0 || c == 0) {
                edits[r][c] = r + c;
                continue;
            }
            const bool differs = tolower((unsigned char)text[r - 1]) != tolower((unsigned char)name[c - 1]);
            edits[r][c] =
                least(edits[r - 1][c - 1] + differs, least(edits[r - 1][c], edits[r][c - 1]) + 1);
            if (r > 1 && c > 1 && text[r - 1] == name[c - 2] && text[r - 2] == name[c - 1]) {
                edits[r][c] = least(edits[r][c], edits[r - 2][c - 2] + 1);
            }
        }
    }
    return edits[rows][columns];
}

const char *nearest_name(const char *text, const qx_names *names)
{
    const char *nearest = NULL;
    size_t fewest = strlen(text) / 3 + 2;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->names[i];
        const size_t shared = least(strlen(text), strlen(name));
        const bool same_start = shared >= 3 && strncmp(text, name, shared) == 0;
        const size_t edits = least(edit_distance(text, name), same_start ? 2 : SIZE_MAX);
        if (edits < fewest) {
            fewest = edits;
            nearest = name;
        }
    }
    return nearest;
}
