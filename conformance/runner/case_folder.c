// The names that an exported folder's writer and its reader share.
#include "runner/case_folder.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

const char *id_as_word(const char *id, arena *memory)
{
    char *word = arena_take(memory, strlen(id) + 1, 3);
    char *end = word;
    for (const unsigned char *at = (const unsigned char *)id; *at != '\0'; at++) {
        if (*at > ' ' && *at <= '~' && *at != '%') {
            *end++ = (char)*at;
        } else {
            end += snprintf(end, 4, "%%%02X", *at);
        }
    }
    return word;
}

const char *cases_of_folder(const char *path, arena *memory)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        return NULL;
    }
    return arena_print(memory, "%s%s" FOLDER_CASES, path, path[strlen(path) - 1] == '/' ? "" : "/");
}
