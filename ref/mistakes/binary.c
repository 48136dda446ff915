// Mistakes in the element-wise layers of two operands.
#include <math.h>

#include "groups.h"
#include "plain_arithmetic.h"

// Element i as the call's own definition gives it.
static int64_t right_element(const evaluation *e, size_t i)
{
    return e->definition->rescaled != NULL ? ref_finish(e, i, e->definition->rescaled(e, i))
                                           : e->definition->element(e, i);
}

static void drop_second_offset(evaluation *e)
{
    e->params.input2_offset = 0;
}

static void one_pair_for_both_sides(evaluation *e)
{
    e->params.output_multiplier = e->params.alpha_multiplier;
    e->params.output_shift = e->params.alpha_shift;
}

static int64_t first_element(const qx_tensor *old, size_t element)
{
    (void)element;
    return ref_code(old, 0);
}

static void repeat_first_slope(ref_misreading *copy)
{
    ref_recode_input(copy, 1, copy->inputs[1].type, first_element);
}

// An integer quotient is one more or less where it is below 0 and not whole.
static int64_t rounded_the_other_way(const evaluation *e, size_t i)
{
    const int64_t first = ref_plain_operand(e, 0, i);
    const int64_t second = ref_plain_operand(e, 1, i);
    const bool floors = e->call->op == QX_OP_FLOOR_DIV;
    if (e->out[0].type == QX_F32 || e->definition->rescaled != NULL || second == 0 ||
        first % second == 0 || (first < 0) == (second < 0)) {
        return right_element(e, i);
    }
    return ref_combine_plain(e, first / second - !floors, 1);
}

static int64_t by_reciprocal(const evaluation *e, size_t i)
{
    if (e->out[0].type != QX_F32) {
        return right_element(e, i);
    }
    const double first = qx_f32_of_bits((uint32_t)ref_plain_operand(e, 0, i));
    const double second = qx_f32_of_bits((uint32_t)ref_plain_operand(e, 1, i));
    const float product = (float)ref_fl32(first * ref_fl32(1 / second));
    return ref_combine_plain(e, qx_bits_of_f32(product), qx_bits_of_f32(1));
}

// Gives the right element of one operand, but where their top bits differ, of the wrong one.
static int64_t with_other_signedness(const evaluation *e, size_t i)
{
    const int64_t first = ref_plain_operand(e, 0, i);
    const int64_t second = ref_plain_operand(e, 1, i);
    const int64_t right = ref_combine_plain(e, first, second);
    const bool parts = qx_type_in(e->out[0].type, QX_BYTE_TYPES) && ((first ^ second) & 0x80) != 0;
    return parts ? first + second - right : right;
}

static int64_t in_real_values(const evaluation *e, size_t i)
{
    if (e->in[0].quantization.count == 0 || e->in[1].quantization.count == 0 ||
        e->out[0].quantization.count == 0) {
        return right_element(e, i);
    }
    double reals[2];
    for (size_t k = 0; k < 2; k++) {
        reals[k] =
            ref_real(e, k, (double)(ref_plain_operand(e, k, i) - qx_zero_point_of(&e->in[k], 0)));
    }
    const double real = (e->call->op == QX_OP_MINIMUM ? fmin : fmax)(reals[0], reals[1]);
    return e->steps->clamp(ref_in_output_steps(e, real) + qx_zero_point_of(e->out, 0),
                           ref_range_of(e->out[0].type, false));
}

static const ref_mistake mistakes[] = {
    {"input2-offset-dropped",
     "The port ignores the zero point of the slopes or the second operand.",
     "Add input2_offset to its codes.", ONLY(QX_OP_PRELU, QX_OP_DIV, QX_OP_SQUARED_DIFFERENCE),
     .altered = REF_INPUT_OFFSETS, .alter = drop_second_offset},
    {"one-pair-for-both-sides", "The port rescales prelu's positive inputs with the slopes' pair.",
     "Use the output's pair from 0 up.", ONLY(QX_OP_PRELU), .alter = one_pair_for_both_sides,
     .likelihood = REF_RARE},
    {"first-slope-for-all", "The port uses prelu's first slope everywhere, as leaky_relu would.",
     "Broadcast the slopes over the input.", ONLY(QX_OP_PRELU), .misread = repeat_first_slope},
    {"floor-div-truncates", "The port rounds floor_div towards zero, as C's division does.",
     "Subtract 1 where there is a remainder and the operands' signs differ.", ONLY(QX_OP_FLOOR_DIV),
     .faults.element = rounded_the_other_way, .likelihood = REF_COMMON},
    {"integer-div-floors", "The port rounds an i32 div down, as Python's division does.",
     "Round towards zero.", ONLY(QX_OP_DIV), .faults.element = rounded_the_other_way},
    {"f32-div-by-reciprocal", "The port multiplies by an f32 reciprocal, and so rounds twice.",
     "Divide, and build without -ffast-math and -freciprocal-math.", ONLY(QX_OP_DIV),
     .faults.element = by_reciprocal},
    {"compared-with-wrong-sign", "The port compares i8 codes as unsigned, or u8 codes as signed.",
     "Use the comparison of the tensors' own type.", ONLY(QX_OP_MINIMUM, QX_OP_MAXIMUM),
     .faults.element = with_other_signedness},
    {"real-values-compared",
     "The port compares real values, and requantizes the one that it picks.",
     "Compare and copy the codes, whatever their scales.", ONLY(QX_OP_MINIMUM, QX_OP_MAXIMUM),
     .faults.element = in_real_values},
};

const ref_group ref_binary_mistakes = {"binary layers", mistakes, QX_COUNT_OF(mistakes)};
