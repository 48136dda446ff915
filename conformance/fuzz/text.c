// Reads a tensor's text, as the first byte asks. What it accepts must survive writing and reading.
#include <stdlib.h>

#include "core/elements.h"
#include "formats/tensor_text.h"
#include "fuzzer.h"

static bool read_text(const char *bytes, size_t size, const text_request *request, arena *memory,
                      text_tensor *result, problem *trouble)
{
    text_scan scan;
    return tensor_text_scan(bytes, size, request, memory, &scan, trouble) &&
           tensor_text_convert(&scan, request, memory, result, trouble);
}

static void require_round_trip(const qx_tensor *tensor, text_style style, arena *memory)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (stream == NULL) {
        return;
    }
    tensor_text_write(stream, tensor, style, "t");
    (void)fclose(stream);
    const text_request request = {.path = "t", .type = tensor->type, .shape = &tensor->shape};
    text_tensor again;
    problem trouble;
    const bool exact = style == TEXT_HEX || qx_type_in(tensor->type, QX_INTEGER_TYPES); // no NaN
    if (!read_text(text, size, &request, memory, &again, &trouble) ||
        (exact && memcmp(tensor->data, again.tensor.data,
                         qx_bytes_of(tensor->type, qx_elements_of(tensor))) != 0)) {
        abort();
    }
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size == 0) {
        return 0;
    }
    const qx_shape shape = {2, {2, 2}};
    const text_request request = {
        .path = "t",
        .type = (qx_type)((bytes[0] & 15) % (QX_I4 + 1)),
        .style = (bytes[0] & 16) != 0 ? TEXT_HEX : TEXT_PLAIN,
        .name = (bytes[0] & 32) != 0 ? "out" : NULL,
        .shape = (bytes[0] & 64) != 0 ? &shape : NULL,
        .max_bytes = 1024,
    };
    arena memory = {0};
    text_tensor found;
    problem trouble;
    if (read_text((const char *)bytes + 1, size - 1, &request, &memory, &found, &trouble)) {
        require_round_trip(&found.tensor, (text_style)(size % 4), &memory);
    }
    arena_clear(&memory);
    return 0;
}
