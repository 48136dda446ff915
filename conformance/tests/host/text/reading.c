// Compares what texts read as with what they should.
#include "reading.h"

#include <criterion/criterion.h>

#include "formats/floats.h"
#include "formats/tensor_file.h"

static const char *spell_tensor(const qx_tensor *tensor, arena *memory)
{
    const qx_type type = tensor->type;
    const char *text =
        arena_print(memory, "%s %s:", qx_type_name(type), spell_shape(&tensor->shape).text);
    for (size_t i = 0; i < qx_elements_of(tensor); i++) {
        const int64_t element = qx_load_element(type, tensor->data, i);
        text = qx_type_in(type, QX_FLOAT_TYPES)
                   ? arena_print(memory, "%s %.9g", text, float_value(type, element))
                   : arena_print(memory, "%s %lld", text, (long long)element);
    }
    return text;
}

bool read_text(const char *bytes, size_t size, const text_request *request, arena *memory,
               text_tensor *result, problem *trouble)
{
    text_scan scan;
    return tensor_text_scan(bytes, size, request, memory, &scan, trouble) &&
           tensor_text_convert(&scan, request, memory, result, trouble);
}

void expect_outcomes(const text_example *examples, size_t count)
{
    for (const text_example *example = examples; example < examples + count; example++) {
        arena memory = {0};
        text_request request = example->request;
        request.path = "t";
        text_tensor found;
        problem trouble;
        const bool good =
            read_text(example->text, strlen(example->text), &request, &memory, &found, &trouble);
        const char *got = good ? spell_tensor(&found.tensor, &memory) : trouble.text;
        cr_expect(strncmp(got, example->outcome, strlen(example->outcome) + good) == 0,
                  "<%s> gives <%s>, not <%s>", example->text, got, example->outcome);
        arena_clear(&memory);
    }
}
