// Tells a dump's names from others.
#include "dump_names.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/suggestion.h"

#define DIGITS "0123456789"
#define JOINERS "-_ .#"

// No ending or one; not that of a copy such as tensor-3.bin.orig or tensor-3.txt~.
static bool is_one_ending(const char *rest)
{
    if (*rest == '.') {
        do {
            rest++;
        } while (isalnum((unsigned char)*rest));
    }
    return *rest == '\0';
}

// Of a name in which `word` stands before a number, and `rest` after it.
static dump_name_kind kind_of(const char *word, bool starts_name, const char *rest)
{
    static const char *const tensor[] = {"tensor"};
    if (starts_name && strcmp(word, *tensor) == 0 && is_one_ending(rest)) {
        return DUMP_NAME_TENSOR;
    }
    if (starts_name && strcmp(word, "sample") == 0 && *rest == '\0') {
        return DUMP_NAME_SAMPLE;
    }
    return strstr(word, *tensor) != NULL || nearest_name(word, &(qx_names){tensor, 1}) != NULL
               ? DUMP_NAME_NEAR
               : DUMP_NAME_OTHER;
}

dump_name dump_name_of(const char *text)
{
    for (const char *at = text; *at != '\0';) {
        const bool starts_name = at == text;
        char word[32] = "";
        size_t length = 0;
        for (; isalpha((unsigned char)*at) && length + 1 < sizeof word; at++) {
            word[length++] = (char)tolower((unsigned char)*at);
        }
        const char *number = at + strspn(at, JOINERS);
        const size_t digits = strspn(number, DIGITS);
        const dump_name_kind kind = length != 0 && digits != 0
                                        ? kind_of(word, starts_name, number + digits)
                                        : DUMP_NAME_OTHER;
        if (kind != DUMP_NAME_OTHER) {
            const unsigned long long value = strtoull(number, NULL, 10);
            return (dump_name){text, kind, value < SIZE_MAX ? (size_t)value : SIZE_MAX};
        }
        at += length == 0;
    }
    return (dump_name){.text = text};
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

bool dump_names_in(const char *folder, arena *memory, dump_names *names, problem *trouble)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0) {
        return PROBLEM(trouble, "%s: can't open: %s", folder, strerror(errno));
    }
    *names = (dump_names){arena_take(memory, (size_t)count, sizeof(dump_name)), (size_t)count};
    for (int i = 0; i < count; i++) {
        names->each[i] = dump_name_of(arena_print(memory, "%s", entries[i]->d_name));
        free(entries[i]);
    }
    free((void *)entries);
    return true;
}
