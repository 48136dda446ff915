// Writing a case as one line, with the same bytes on every machine.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for fopencookie
#define _GNU_SOURCE
#include <inttypes.h>
#include <math.h>

#include "formats/floats.h"
#include "formats/lines.h"
#include "formats/tensor_file.h"
#include "json_case.h"
#include "vectors/jsonl.h"

// No case with fewer elements and channels comes near the limit of a line.
#define FEW_NUMBERS (LINE_MAX_BYTES / 128)
#define HASH_FIELD_BYTES 32 // an exported question has one

// Most of a file is integers, and fprintf takes several times as long over one.
static void write_integer(FILE *stream, int64_t value)
{
    char digits[20];
    size_t count = 0;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do {
        digits[count++] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest != 0);
    if (value < 0) {
        putc_unlocked('-', stream);
    }
    while (count > 0) {
        putc_unlocked(digits[--count], stream);
    }
}

void json_write_element(FILE *stream, qx_type type, int64_t element)
{
    if (!qx_type_in(type, QX_FLOAT_TYPES)) {
        write_integer(stream, element);
        return;
    }
    const double value = float_value(type, element);
    if (isnan(value)) {
        fprintf(stream, "\"0x%0*" PRIx64 "\"", (int)qx_type_bits(type) / 4, (uint64_t)element);
    } else if (isinf(value)) {
        fputs(value < 0 ? "\"-inf\"" : "\"inf\"", stream);
    } else {
        const float_text spelled = type == QX_F64 ? spell_f64(value) : spell_f32((float)value);
        fputs(spelled.text, stream);
    }
}

static void write_text(FILE *stream, const char *name, const char *text)
{
    if (text == NULL) {
        return;
    }
    fprintf(stream, ",\"%s\":\"", name);
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        if (*at < 0x20) {
            fprintf(stream, "\\u%04x", *at);
        } else if (*at == '"' || *at == '\\') {
            fprintf(stream, "\\%c", *at);
        } else {
            putc_unlocked(*at, stream);
        }
    }
    fputc('"', stream);
}

static void write_list(FILE *stream, const char *name, qx_type type, const void *data, size_t count,
                       const bool *any_nan)
{
    fprintf(stream, ",\"%s\":[", name);
    for (size_t i = 0; i < count; i++) {
        if (i != 0) {
            putc_unlocked(',', stream);
        }
        if (any_nan != NULL && any_nan[i]) {
            fputs("\"nan\"", stream);
        } else {
            json_write_element(stream, type, qx_load_element(type, data, i));
        }
    }
    fputc(']', stream);
}

static void write_tensor(FILE *stream, const qx_tensor *tensor, bool filled, const bool *any_nan)
{
    if (tensor->type == QX_ABSENT) {
        fputs("null", stream);
        return;
    }
    fprintf(stream, "{\"type\":\"%s\",\"shape\":[", qx_type_name(tensor->type));
    for (size_t i = 0; i < tensor->shape.rank; i++) {
        fprintf(stream, "%s%zu", i != 0 ? "," : "", tensor->shape.dims[i]);
    }
    fputc(']', stream);
    const qx_quantization *quantization = &tensor->quantization;
    if (quantization->scales != NULL) {
        write_list(stream, "scale", QX_F32, quantization->scales, quantization->count, NULL);
    }
    if (quantization->zero_points != NULL) {
        write_list(stream, "zero_point", QX_I32, quantization->zero_points, quantization->count,
                   NULL);
    }
    if (quantization->per_channel) {
        fprintf(stream, ",\"axis\":%" PRId32, quantization->axis);
    }
    size_t count = 0;
    if (filled && qx_element_count(&tensor->shape, &count) == QX_OK &&
        (tensor->data != NULL || count == 0)) {
        write_list(stream, "data", tensor->type, tensor->data, count, any_nan);
    }
    fputc('}', stream);
}

static void write_line(FILE *stream, const vector_case *vector, bool with_outputs)
{
    const qx_call *call = &vector->call;
    fprintf(stream, "{\"format\":%d", CASE_FORMAT);
    write_text(stream, "id", vector->id);
    write_text(stream, "op", qx_op_name(call->op));
    write_text(stream, "profile", qx_profile_name(call->profile));
    write_text(stream, "why", vector->why);
    write_text(stream, "source", vector->source);
    json_write_attrs(stream, call);
    json_write_params(stream, call);
    fputs(",\"inputs\":[", stream);
    for (size_t i = 0; i < call->input_count; i++) {
        fputs(i != 0 ? "," : "", stream);
        write_tensor(stream, &call->inputs[i], qx_op_reads_data(call->op, i), NULL);
    }
    fputs("],\"outputs\":[", stream);
    for (size_t i = 0; i < call->output_count; i++) {
        fputs(i != 0 ? "," : "", stream);
        write_tensor(stream, &call->outputs[i], with_outputs, case_any_nan(vector, i));
    }
    fputc(']', stream);
    write_text(stream, "error", vector->error != QX_OK ? qx_status_name(vector->error) : NULL);
    fputs("}\n", stream);
}

void jsonl_write_case(FILE *stream, const vector_case *vector)
{
    write_line(stream, vector, vector->error == QX_OK);
}

void jsonl_write_question(FILE *stream, const vector_case *vector)
{
    write_line(stream, &(vector_case){.id = vector->id, .call = vector->call}, false);
}

static ssize_t count_bytes(void *total, const char *bytes, size_t size)
{
    (void)bytes;
    *(uint64_t *)total += size;
    return (ssize_t)size;
}

static bool line_fits(const vector_case *vector, problem *trouble)
{
    uint64_t bytes = HASH_FIELD_BYTES;
    FILE *counter = fopencookie(&bytes, "wb", (cookie_io_functions_t){.write = count_bytes});
    if (counter == NULL) {
        return PROBLEM(trouble, "there is no memory for case %s", vector->id);
    }
    jsonl_write_case(counter, vector);
    fclose(counter);
    return bytes <= LINE_MAX_BYTES ||
           PROBLEM(trouble,
                   "case %s: would take %" PRIu64 " MiB, above the limit of %zu MiB a line",
                   vector->id, bytes >> 20, LINE_MAX_BYTES >> 20);
}

bool jsonl_case_fits(const vector_case *vector, problem *trouble)
{
    const qx_call *call = &vector->call;
    uint64_t numbers = 0;
    for (size_t i = 0; i < call->input_count + call->output_count; i++) {
        const bool is_input = i < call->input_count;
        const qx_tensor *tensor =
            is_input ? &call->inputs[i] : &call->outputs[i - call->input_count];
        size_t bytes = 0;
        numbers += tensor->quantization.count;
        if (tensor->type == QX_ABSENT || (is_input && !qx_op_reads_data(call->op, i)) ||
            qx_byte_count(tensor->type, &tensor->shape, &bytes) != QX_OK) {
            continue;
        }
        if (bytes > CASE_MAX_TENSOR_BYTES) {
            return PROBLEM(
                trouble,
                "case %s: %s of %s takes more than a vector file's limit of %zu MiB a tensor",
                vector->id, spell_shape(&tensor->shape).text, qx_type_name(tensor->type),
                CASE_MAX_TENSOR_BYTES >> 20);
        }
        numbers += qx_elements_of(tensor);
    }
    return numbers <= FEW_NUMBERS || line_fits(vector, trouble);
}
