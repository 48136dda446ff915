// softmax: each exponential's share of the sum of its row, which is the last dimension.
#include <math.h>

#include "curves.h"

static qx_status prepare(evaluation *e)
{
    QX_TRY(ref_begin_curve(e, 0x1p-8, -128));
    const double real = ldexp(ref_scale_of(&e->in[0], 0), 26) * e->call->attrs->beta;
    if (!(real > 1)) {
        return ref_refuse(e, QX_ERROR_SCALE, "input",
                          "has a scale whose product with beta isn't above 2^-26");
    }
    if (!ref_is_exact(e)) {
        ref_set_cutoff(e, fmin(real, (e->method->rescaling == QX_ROUND_ONCE ? 0x1p30 : 0x1p31) - 1),
                       31 * 0x1p26);
    }
    return QX_OK;
}

// `distance` is a code less the largest of its row.
static int64_t weight_of(const evaluation *e, int64_t distance)
{
    if (distance < -e->params.cutoff) {
        return 0;
    }
    return ref_exponential(e->steps->rescale((int32_t)distance, ref_input_pair(e)), 26);
}

static void softmax_row(const evaluation *e, size_t first, size_t end, int64_t largest)
{
    int64_t sum = 0;
    for (size_t i = first; i < end; i++) {
        sum += ref_shift_away(weight_of(e, ref_code(&e->in[0], i) - largest), 12);
    }
    const int bits = ilogb((double)sum) + 1;
    ref_rule(e, bits > 28, "a softmax sum may exceed 28 bits");
    const int64_t normalized = bits <= 32 ? sum << (32 - bits) : sum >> (bits - 32);
    const int64_t reciprocal = ref_raised(ref_inverse(normalized - REF_ONE), 1);
    for (size_t i = first; i < end; i++) {
        const int64_t weight = weight_of(e, ref_code(&e->in[0], i) - largest);
        ref_note(e, i, "exponential", (double)weight);
        ref_note(e, i, "sum", (double)sum);
        ref_note(e, i, "reciprocal", (double)reciprocal);
        const int64_t share = ref_shift_away(ref_times(reciprocal, weight), bits + 3);
        ref_store_code(&e->out[0], i, ref_curve_code(e, i, (double)share - 128));
    }
}

static double exact_weight_of(const evaluation *e, int64_t distance)
{
    return distance == 0
               ? 1
               : exp((double)distance * ref_scale_of(&e->in[0], 0) * e->call->attrs->beta);
}

static void exact_softmax_row(const evaluation *e, size_t first, size_t end, int64_t largest)
{
    double sum = 0;
    for (size_t i = first; i < end; i++) {
        sum += exact_weight_of(e, ref_code(&e->in[0], i) - largest);
    }
    for (size_t i = first; i < end; i++) {
        const double weight = exact_weight_of(e, ref_code(&e->in[0], i) - largest);
        ref_store_code(&e->out[0], i, ref_curve_code(e, i, ref_away(256 * weight / sum) - 128));
    }
}

static qx_status compute(evaluation *e)
{
    const qx_tensor *input = &e->in[0];
    const size_t length = input->shape.dims[input->shape.rank - 1];
    const size_t count = qx_elements_of(input);
    for (size_t first = 0; first < count; first += length) {
        int64_t largest = INT8_MIN;
        for (size_t i = first; i < first + length; i++) {
            largest = ref_code(input, i) > largest ? ref_code(input, i) : largest;
        }
        if (ref_is_exact(e)) {
            exact_softmax_row(e, first, first + length, largest);
        } else {
            softmax_row(e, first, first + length, largest);
        }
    }
    return QX_OK;
}

const ref_definition ref_softmax_definition = {.prepare = prepare, .compute = compute};
