// Reads a profile file, and checks that what it writes of it reads back as the same.
#include "base/capture.h"
#include "fuzzer.h"
#include "vectors/profile_file.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    ref_profile first;
    ref_profile second;
    problem trouble;
    if (size == 0 || !profile_file_parse((const char *)bytes, size, &first, &trouble)) {
        return 0;
    }
    arena memory = {0};
    capture words;
    profile_file_write(capture_start(&words), &first);
    const char *text = capture_end(&words, &memory);
    if (!profile_file_parse(text, strlen(text), &second, &trouble) ||
        first.parent != second.parent ||
        memcmp(first.arithmetic, second.arithmetic, sizeof first.arithmetic) != 0) {
        abort();
    }
    arena_clear(&memory);
    return 0;
}
