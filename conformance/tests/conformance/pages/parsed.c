// Reads a report with a parser that isn't ours.
#include "parsed.h"

const char *parsed(const char *file, const char *path)
{
    const outcome read = shell("python3 -S '" SOURCE_DIR
                               "/conformance/tests/conformance/pages/read_markup.py' %s \"%s\"",
                               file, path);
    cr_assert_eq(read.status, 0, "%s: %s", file, read.err);
    return read.out;
}

size_t line_count(const char *text)
{
    size_t count = 0;
    for (; *text != '\0'; text++) {
        count += *text == '\n';
    }
    return count;
}
