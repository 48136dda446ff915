// Reads every tensor of an archive of FUZZED_FORMAT, and finds it again by its name.
#include "formats/archive.h"
#include "fuzzer.h"

#include <stdlib.h>

#define MAX_BYTES ((size_t)1 << 20)

static void require(bool truth)
{
    if (!truth) {
        abort();
    }
}

static void read_tensor(archive *opened, size_t index)
{
    size_t found = 0;
    require(archive_has(opened, archive_name(opened, index), &found) && found == index);

    arena memory = {0};
    qx_tensor tensor;
    problem trouble = {0};
    if (archive_read(opened, index, MAX_BYTES, &memory, &tensor, &trouble)) {
        touch_tensor(&tensor);
    } else {
        require(trouble.text[0] != '\0');
    }
    arena_clear(&memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    FILE *stream = fopen(path_holding(bytes, size), "rb");
    require(stream != NULL);
    problem trouble = {0};
    archive *opened = archive_open(stream, FUZZED_FORMAT, &trouble);
    require(opened != NULL || trouble.text[0] != '\0');
    if (opened != NULL) {
        for (size_t i = 0; i < archive_count(opened); i++) {
            read_tensor(opened, i);
        }
        size_t index = 0;
        (void)archive_find(opened, "weight", &index, &trouble); // it looks for the nearest name
    }
    archive_close(opened);
    (void)fclose(stream);
    return 0;
}
