// Suggests what a mistyped name meant.
#include "base/suggestion.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define LONGEST_NAME 96 // the rest of a name is not compared

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t edit_distance(const char *text, const char *name)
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
            const bool differs =
                tolower((unsigned char)text[r - 1]) != tolower((unsigned char)name[c - 1]);
            edits[r][c] =
                least(edits[r - 1][c - 1] + differs, least(edits[r - 1][c], edits[r][c - 1]) + 1);
            if (r > 1 && c > 1 && text[r - 1] == name[c - 2] && text[r - 2] == name[c - 1]) {
                edits[r][c] = least(edits[r][c], edits[r - 2][c - 2] + 1);
            }
        }
    }
    return edits[rows][columns];
}

// The name for a type that is spelled as NumPy or C would, such as "uint8_t"; otherwise NULL.
static const char *type_meant(const char *text, const qx_names *names)
{
    static const char *const stems[][2] = {{"int", "i"},   {"s", "i"},  {"uint", "u"},
                                           {"float", "f"}, {"fp", "f"}, {"bfloat", "bf"}};
    const size_t letters = strcspn(text, "0123456789");
    for (size_t i = 0; i < QX_COUNT_OF(stems); i++) {
        if (strlen(stems[i][0]) == letters && strncasecmp(text, stems[i][0], letters) == 0) {
            char shortened[8];
            snprintf(shortened, sizeof shortened, "%s%.*s", stems[i][1],
                     (int)least(strspn(text + letters, "0123456789"), 3), text + letters);
            const int32_t value = qx_value_named(names, shortened);
            return value >= 0 ? names->names[value] : NULL;
        }
    }
    return NULL;
}

static const char *next_letter(const char *at)
{
    while (ispunct((unsigned char)*at) || isspace((unsigned char)*at)) {
        at++;
    }
    return at;
}

const char *respelled_name(const char *text, const qx_names *names)
{
    for (size_t i = 0; i < names->count; i++) {
        const char *a = next_letter(text);
        const char *b = next_letter(names->names[i]);
        while (*a != '\0' && tolower((unsigned char)*a) == tolower((unsigned char)*b)) {
            a = next_letter(a + 1);
            b = next_letter(b + 1);
        }
        if (*a == '\0' && *b == '\0') {
            return names->names[i];
        }
    }
    return type_meant(text, names);
}

const char *nearest_name(const char *text, const qx_names *names)
{
    const char *type = type_meant(text, names);
    if (type != NULL) {
        return type;
    }
    const char *nearest = NULL;
    size_t fewest = strlen(text) / 3 + 2;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->names[i];
        const size_t shared = least(strlen(text), strlen(name));
        const bool same_start = shared >= 3 && strncmp(text, name, shared) == 0;
        const size_t edits = least(edit_distance(text, name), same_start ? 2 : SIZE_MAX);
        // Of two that are as near, one of the same length wins: letters were swapped or mistyped.
        if (edits < fewest || (edits == fewest && nearest != NULL && strlen(name) == strlen(text) &&
                               strlen(nearest) != strlen(text))) {
            fewest = edits;
            nearest = name;
        }
    }
    return nearest;
}

void problem_unknown(problem *trouble, const char *what, const char *text, const qx_names *names)
{
    char list[1024] = "";
    for (size_t i = 0; i < names->count; i++) {
        const size_t length = strlen(list);
        snprintf(list + length, sizeof list - length, "%s%s", i != 0 ? ", " : "", names->names[i]);
    }
    const char *nearest = nearest_name(text, names);
    if (nearest != NULL) {
        problem_write(trouble, "unknown %s '%.200s'; did you mean '%s'? (there are: %s)", what,
                      text, nearest, list);
        return;
    }
    problem_write(trouble, "unknown %s '%.200s' (there are: %s)", what, text, list);
}
