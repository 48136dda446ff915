// Turns what a function prints into a string.
#include "base/capture.h"

#include <stdlib.h>

static _Noreturn void give_up(void)
{
    fputs("qx: out of memory\n", stderr);
    exit(2);
}

FILE *capture_start(capture *words)
{
    words->stream = open_memstream(&words->text, &words->size);
    if (words->stream == NULL) {
        give_up();
    }
    return words->stream;
}

const char *capture_end(capture *words, arena *memory)
{
    if (fclose(words->stream) != 0 || words->text == NULL) {
        give_up();
    }
    const char *kept = arena_copy(memory, words->text, words->size + 1, 1);
    free(words->text);
    return kept;
}
