// Reads a testbench's .hex output as four elements, of a type that the first byte picks.
#include "../transports/recording.h"
#include "fuzzer.h"

#include <qexact/shape.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const qx_type types[] = {QX_I8, QX_U8, QX_I4, QX_I16, QX_I32, QX_I64, QX_F16, QX_F32};
    if (size == 0) {
        return 0;
    }
    qx_tensor tensor = {.type = types[bytes[0] % (sizeof types / sizeof *types)],
                        .shape = {1, {4}}};
    size_t data_bytes = 0;
    FILE *stream = fopen(path_holding(bytes + 1, size - 1), "rb");
    if (stream == NULL || qx_byte_count(tensor.type, &tensor.shape, &data_bytes) != QX_OK) {
        abort();
    }
    tensor.data = calloc(1, data_bytes); // exactly, so that the sanitizer sees a byte too far
    arena memory = {0};
    problem trouble;
    size_t line = 0;
    (void)read_hex_memory(stream, &tensor, tensor.data, &line, &memory, &trouble);
    arena_clear(&memory);
    free(tensor.data);
    (void)fclose(stream);
    return 0;
}
