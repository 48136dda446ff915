// Mistakes in the activations, and in the other functions of one operand.
#include <math.h>

#include "curves16.h"
#include "groups.h"
#include "rectifier.h"

static int64_t right_code(const evaluation *e, size_t i)
{
    const ref_definition *definition = e->definition;
    return definition->element != NULL ? definition->element(e, i)
                                       : ref_finish(e, i, definition->rescaled(e, i));
}

static int64_t bounded_only(const evaluation *e, size_t i)
{
    return e->steps->clamp((double)ref_code(&e->in[0], i), ref_activation_of(e));
}

// A call that is stated by its params has no scales to go by.
static void relu6_as_litert(evaluation *e)
{
    evaluation changed = *e;
    if (e->in[0].quantization.count != 0 &&
        ref_prepare_rectifier(&changed, QX_ACTIVATION_RELU6) == QX_OK) {
        e->params = changed.params;
    }
}

static void bound_at_code_zero(evaluation *e)
{
    e->params.activation_min = e->params.activation_max < 0 ? e->params.activation_max : 0;
}

static int64_t abs_of_code(const evaluation *e, size_t i)
{
    const int32_t code = (int32_t)ref_code(&e->in[0], i);
    const int32_t size = code < 0 ? -code : code;
    return ref_finish(e, i, ref_to_output_steps(e, i, size + e->params.input_offset));
}

static int64_t abs_within_type(const evaluation *e, size_t i)
{
    const int32_t d = ref_centred(e, i);
    const int32_t most = (int32_t)qx_type_max(e->in[0].type);
    const int32_t size = d < 0 ? -d : d;
    return ref_finish(e, i, ref_to_output_steps(e, i, size > most ? size - 2 * (most + 1) : size));
}

static int64_t zero_at_zero(const evaluation *e, size_t i)
{
    return ref_centred(e, i) == 0 ? ref_finish(e, i, 0) : right_code(e, i);
}

static int64_t at_entry_below(const evaluation *e, size_t i)
{
    if (e->in[0].type != QX_I16) {
        return right_code(e, i);
    }
    const int64_t v = ref_curve16_argument(e, i);
    return e->call->op == QX_OP_TANH ? ref_tanh16(v - v % 256) : ref_logistic16(v - v % 512);
}

static void as_if_q3_12(evaluation *e)
{
    if (e->in[0].type == QX_I16) {
        e->params.input_multiplier = 3;
        e->params.input_shift = 0;
    }
}

static int64_t cast_rounded(const evaluation *e, size_t i)
{
    const qx_type to = e->out[0].type;
    const int64_t right = right_code(e, i);
    if (e->in[0].type != QX_F32 || !qx_type_in(to, QX_INTEGER_TYPES)) {
        return right;
    }
    const double x = qx_f32_of_bits((uint32_t)ref_code(&e->in[0], i));
    return fabs(x) < 0x1p23 ? e->steps->clamp(ref_away(x), ref_range_of(to, false)) : right;
}

static int64_t cast_saturated(const evaluation *e, size_t i)
{
    if (!qx_type_in(e->in[0].type, QX_INTEGER_TYPES) ||
        !qx_type_in(e->out[0].type, QX_INTEGER_TYPES)) {
        return right_code(e, i);
    }
    const ref_range range = ref_range_of(e->out[0].type, false);
    const int64_t value = ref_code(&e->in[0], i);
    return value < range.min ? range.min : value > range.max ? range.max : value;
}

static int64_t root_truncated(const evaluation *e, size_t i)
{
    const int64_t bits = right_code(e, i);
    const double root = qx_f32_of_bits((uint32_t)bits);
    return bits - (root * root > qx_f32_of_bits((uint32_t)ref_code(&e->in[0], i)));
}

static void byte_shares_widened(const qx_call *call)
{
    const qx_tensor *output = call->outputs;
    for (size_t i = 0; qx_is_offset_i16(call, output) && i < qx_elements_of(output); i++) {
        const int64_t share = ref_shift_up(ref_code(output, i), 8);
        qx_store_element(QX_I16, output->data, i, 256 * (share < INT8_MAX ? share : INT8_MAX));
    }
}

static const ref_mistake mistakes[] = {
    {"relu-without-rescale",
     "The port only clamps the codes, as if the output had the input's scale and zero point.",
     "Subtract the input's zero point, rescale, and add the output's before the clamp.",
     ONLY(QX_OP_RELU, QX_OP_RELU_N1_TO_1), .faults.element = bounded_only,
     .likelihood = REF_COMMON},
    {"relu-at-code-zero", "The port clamps at code 0, not at the code of the real 0.",
     "Clamp at activation_min, which is the zero point.", ONLY(QX_OP_RELU, QX_OP_RELU6),
     .alter = bound_at_code_zero},
    {"relu6-rescaled",
     "The port brings relu6 to the output's scale, as LiteRT does and TFLite Micro doesn't.",
     "Clamp the input's codes to those of 0 and 6 in the input's scale.", ONLY(QX_OP_RELU6),
     .alter = relu6_as_litert},
    {"abs-of-the-code",
     "The port takes the magnitude of the code before it subtracts the zero point.",
     "Subtract the zero point first.", ONLY(QX_OP_ABS), .faults.element = abs_of_code},
    {"abs-wraps", "The port keeps a magnitude in the input's type, where the largest ones wrap.",
     "Keep the magnitude in 32 bits until the clamp.", ONLY(QX_OP_ABS),
     .faults.element = abs_within_type},
    {"rsqrt-of-zero", "The port gives 0 for the inverse root of 0.", "Give the largest code.",
     ONLY(QX_OP_RSQRT), .faults.element = zero_at_zero},
    {"table-not-interpolated", "The port reads an i16 curve at the table's entry below the input.",
     "Add the input's low bits times the step to the next entry.", ONLY(QX_OP_LOGISTIC, QX_OP_TANH),
     .faults.element = at_entry_below},
    {"input-taken-for-q3-12", "The port takes every i16 input of a curve to have 12 fraction bits.",
     "Apply input_multiplier and input_shift first.", ONLY(QX_OP_LOGISTIC, QX_OP_TANH),
     .alter = as_if_q3_12},
    {"softmax-widened-from-bytes",
     "The port computes an i16 softmax of bytes in 8 bits, and shifts it left.",
     "Shift each share right by 8 places fewer.", ONLY(QX_OP_SOFTMAX),
     .miswrite = byte_shares_widened},
    {"cast-rounds", "The port rounds a float to the nearest integer.", "Drop the fraction.",
     ONLY(QX_OP_CAST), .faults.element = cast_rounded},
    {"cast-saturates", "The port clamps an integer to the narrower type.", "Keep its low bits.",
     ONLY(QX_OP_CAST), .faults.element = cast_saturated},
    {"root-truncated", "The port drops the bits of a square root that an f32 can't hold.",
     "Compute one more bit, and round to nearest.", ONLY(QX_OP_SQRT),
     .faults.element = root_truncated},
};

const ref_group ref_activation_mistakes = {"activations", mistakes, QX_COUNT_OF(mistakes)};
