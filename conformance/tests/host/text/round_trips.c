// What is written reads back with the same bits, also after a journey through logs and editors.
#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

#include "command.h"
#include "formats/floats.h"
#include "formats/tensor_text.h"
#include "reading.h"

TestSuite(round_trips, .init = enter_scratch, .fini = leave_scratch);

static unsigned short seed[3] = {1, 2, 3};

static size_t below(size_t limit)
{
    return (size_t)nrand48(seed) % limit;
}

#define ANY(list) (list)[below(sizeof(list) / sizeof *(list))]

static qx_tensor random_tensor(arena *memory)
{
    const double edges[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, -NAN, 7.038531e-26, 5e-324};
    qx_tensor tensor = {.type = (qx_type)(1 + below(QX_I4)), .shape.rank = below(4)};
    for (size_t i = 0; i < tensor.shape.rank; i++) {
        tensor.shape.dims[i] = below(5) + (below(8) != 0);
    }
    const size_t count = qx_elements_of(&tensor);
    tensor.data = arena_take(memory, count, sizeof(int64_t));
    for (size_t i = 0; i < count; i++) {
        const uint64_t random = (uint64_t)jrand48(seed) << 32 ^ (uint32_t)jrand48(seed);
        qx_store_element(tensor.type, tensor.data, i, below(9) != 0 ? (int64_t)random : INT64_MIN);
        const int64_t bits = qx_load_element(tensor.type, tensor.data, i);
        if (qx_type_in(tensor.type, QX_FLOAT_TYPES) &&
            (isnan(float_value(tensor.type, bits)) || below(4) == 0)) {
            qx_store_element(tensor.type, tensor.data, i, float_nearest(tensor.type, ANY(edges)));
        }
    }
    return tensor;
}

static char *written(const qx_tensor *tensor, text_style style, const char *name)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    cr_assert_not_null(stream);
    tensor_text_write(stream, tensor, style, name);
    cr_assert_eq(fclose(stream), 0);
    return text;
}

static void expect_same(const char *text, size_t size, const text_request *request,
                        const qx_tensor *want, arena *memory)
{
    text_tensor found;
    problem trouble;
    cr_assert(read_text(text, size, request, memory, &found, &trouble), "%s in <%s>", trouble.text,
              text);
    cr_assert(found.tensor.type == want->type && qx_same_shape(&found.tensor.shape, &want->shape) &&
                  memcmp(found.tensor.data, want->data,
                         qx_bytes_of(want->type, qx_elements_of(want))) == 0,
              "misread <%s>", text);
}

Test(round_trips, every_style_but_csv_keeps_type_shape_and_bits)
{
    const text_style styles[] = {TEXT_PLAIN, TEXT_C, TEXT_HEX};
    for (int round = 0; round < 3000; round++) {
        arena memory = {0};
        const qx_tensor tensor = random_tensor(&memory);
        char *text = written(&tensor, ANY(styles), "w");
        expect_same(text, strlen(text), &(text_request){.path = "t"}, &tensor, &memory);
        free(text);
        arena_clear(&memory);
    }
}

static const char *decorated(char *text, arena *memory)
{
    const char *const starts[] = {"",
                                  "  ",
                                  "12:34:56.789 -> ",
                                  "\033[1;32m2025-01-02T03:04:05Z ",
                                  "[00:00:01.234,567] <inf> ",
                                  "I (77) ",
                                  "[  12.345678] "};
    const char *const notes[] = {"", "", " // 1, 2", " /* 3 */", "\t", " # 4"};
    const char *const ends[] = {"\n", "\r\n", "\r", "\n\n", "\r\r\n"};
    const char *const titles[] = {"start\n", "Results of run 7 today\n", "left,right\n",
                                  "start /* 1\n2 */\n"};
    const char *start = ANY(starts);
    const char *end = ANY(ends);
    const char *result = arena_print(memory, "%s%s", start, ANY(titles));
    for (char *line = strtok(text, "\n"); line != NULL; line = strtok(NULL, "\n")) {
        result = arena_print(memory, "%s%s%s%s%s", result, start, line, ANY(notes), end);
    }
    return result;
}

Test(round_trips, decoration_changes_no_value)
{
    for (int round = 0; round < 3000; round++) {
        arena memory = {0};
        const qx_tensor tensor = random_tensor(&memory);
        const text_request request = {.path = "t",
                                      .style = (text_style)below(4),
                                      .type = tensor.type,
                                      .shape = &tensor.shape};
        char *clean = written(&tensor, request.style, "w");
        const char *text = decorated(clean, &memory);
        const size_t size = strlen(text);
        expect_same(text, size, &request, &tensor, &memory);

        const size_t low = below(2);
        char *wide = arena_take(&memory, size + 2, 2);
        memcpy(wide, low == 0 ? "\xff\xfe" : "\xfe\xff", 3);
        for (size_t i = 0; i < size; i++) {
            wide[2 + 2 * i + low] = text[i];
        }
        expect_same(wide, 2 + 2 * size, &request, &tensor, &memory);
        free(clean);
        arena_clear(&memory);
    }
}

Test(round_trips, a_compiler_reads_the_same_bits_from_a_c_array)
{
    uint32_t bits[] = {0x80000000, 0x7f800000, 0xff800000, 1, 0x7f7fffff, 0x15ae43fd, 0x15ae43fe};
    const qx_tensor tensor = {.type = QX_F32, .shape = {1, {7}}, .data = bits};
    char *text = written(&tensor, TEXT_C, "1 */ a;\n");
    write_text("w.h", text);
    free(text);
    write_text("main.c", "#include <stdio.h>\n#include \"w.h\"\n"
                         "int main(void) { return fwrite(tensor_1____a__, 4, 7, stdout) != 7; }\n");
    expect_success("cc main.c -o main && ./main >bits");
    cr_expect_arr_eq(read_file("bits", NULL), bits, sizeof bits);
}
