// Samples in a text file, which may state neither their type nor where one of them ends.
#include <math.h>

#include "conformance/samples.h"
#include "vectors/floats.h"

// Whether every finite value could be a code of this type, or its unsigned bits.
static bool may_be_codes(const qx_tensor *reals, qx_type type)
{
    const size_t count = qx_elements_of(reals);
    for (size_t i = 0; i < count; i++) {
        const double value = float_value(reals->type, qx_load_element(reals->type, reals->data, i));
        if (isfinite(value) && (value != floor(value) || value < (double)qx_type_min(type) ||
                                value >= ldexp(1, (int)qx_type_bits(type)))) {
            return false;
        }
    }
    return qx_type_in(type, QX_INTEGER_TYPES);
}

// Integers are the input's codes, and fractions are real values to quantize. What is wrong with a
// text shows when it is read with its type.
static bool choose_type(tensor_source *source, const sample_request *asked, qx_type *type,
                        problem *trouble)
{
    const qx_type own = asked->input.type;
    *type = asked->raw_type != QX_ABSENT ? asked->raw_type : own;
    arena passing = {0};
    qx_tensor found = {0};
    bool ambiguous = false;
    // The input's shape settles doubts about one sample. Even a refused text shows its type.
    const tensor_request one = {.shape = &asked->input.shape};
    const bool read =
        asked->raw_type == QX_ABSENT &&
        (tensor_source_read(source, &(tensor_request){0}, &passing, &found, trouble) ||
         tensor_source_read(source, &one, &passing, &found, trouble));
    if (qx_type_in(found.type, QX_FLOAT_TYPES)) {
        *type = source->type_is_guess ? QX_F32 : found.type;
        ambiguous = read && source->type_is_guess && may_be_codes(&found, own);
    }
    arena_clear(&passing);
    return !ambiguous ||
           PROBLEM(trouble,
                   "%s: has floats but no fraction, so it may hold real values or %s codes; say "
                   "which with --input-type f32 or --input-type %s",
                   source->name.path, qx_type_name(own), qx_type_name(own));
}

// Lines that neither divide a sample nor hold whole ones have something else too, such as a label.
static bool stack(qx_tensor *whole, size_t each, const char *path, problem *trouble)
{
    const size_t count = qx_elements_of(whole);
    const size_t line = whole->shape.rank == 2 ? whole->shape.dims[1] : 1;
    if (each % line != 0 && line % each != 0) {
        return PROBLEM(trouble, "%s: has %zu values a line, but a sample has %zu", path, line,
                       each);
    }
    whole->shape = (qx_shape){2, {count / each, each}};
    return count % each == 0 ||
           PROBLEM(trouble, "%s: has %zu values, which is no whole number of samples of %zu", path,
                   count, each);
}

bool samples_read_text(tensor_source *source, const sample_request *asked, arena *memory,
                       qx_tensor *whole, problem *trouble)
{
    tensor_request request = {0};
    if (!choose_type(source, asked, &request.type, trouble)) {
        return false;
    }
    const size_t each = qx_elements_of(&asked->input);
    request.takes_reals = asked->raw_type == QX_ABSENT && asked->input.quantization.scales != NULL;
    request.shape_advice =
        arena_print(memory, "start the file with the line '# tensor: %s [N, %zu]' for N samples",
                    qx_type_name(request.type), each);
    if (!asked->only_one) {
        if (!tensor_source_read(source, &request, memory, whole, trouble)) {
            return false;
        }
        if (each != 0 && qx_elements_of(whole) > each) {
            return !source->shape_is_guess || stack(whole, each, source->name.path, trouble);
        }
    }
    request.shape = &asked->input.shape;
    return tensor_source_read(source, &request, memory, whole, trouble);
}
