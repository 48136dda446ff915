// Reads a vector file, and makes a request of each small case, which touches every input.
#include "vectors/jsonl.h"
#include "fuzzer.h"
#include "runner/exchange.h"

static bool touch_case(void *user, const vector_case *next)
{
    size_t largest = 0;
    for (size_t i = 0; next->unknown == NULL && i < next->call.input_count; i++) {
        const size_t bytes = qx_tensor_bytes(&next->call.inputs[i]);
        largest = bytes > largest ? bytes : largest;
    }
    if (next->unknown == NULL && largest < 1 << 16) {
        (void)request_of(&next->call, user);
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    arena memory = {0};
    problem trouble;
    (void)jsonl_read_file(path_holding(bytes, size), touch_case, &memory, &trouble);
    arena_clear(&memory);
    return 0;
}
