// Mistakes in reductions, l2_normalization and resize_bilinear.
#include <math.h>

#include "groups.h"
#include "interpolation.h"
#include "reduction.h"

static int64_t last_of_equals(const evaluation *e, size_t i)
{
    const size_t first = ref_reduction_start(e, i);
    size_t index = (size_t)ref_extreme_index(e, i);
    const double best = ref_compared(e, first + ref_reduction_offset(e, index));
    for (size_t k = index; k < e->reduction.size; k++) {
        index = ref_compared(e, first + ref_reduction_offset(e, k)) == best ? k : index;
    }
    return (int64_t)index;
}

static int64_t index_in_a_byte(const evaluation *e, size_t i)
{
    return ref_extreme_index(e, i) % 256;
}

static int64_t extreme_from_zero(const evaluation *e, size_t i)
{
    const int64_t best = ref_extreme_element(e, i);
    const double value = e->in->type == QX_F32 ? qx_f32_of_bits((uint32_t)best) : (double)best;
    return (ref_seeks_least(e) ? value < 0 : value > 0) ? best : 0;
}

static int64_t offset_added_once(const evaluation *e, size_t i)
{
    if (!qx_type_in(e->in->type, QX_ACTIVATION_TYPES)) {
        return e->definition->element(e, i);
    }
    const int64_t sum =
        ref_sum_of_centred(e, i) - ((int64_t)e->reduction.size - 1) * e->params.input_offset;
    return ref_finish(e, i, ref_rescale(e, i, ref_wrap32(e, sum), ref_output_pair(e)));
}

static int64_t rounded_in_each_direction(const evaluation *e, size_t i)
{
    const ref_neighbours around = ref_neighbours_of(e, i);
    const double top = ref_blend(around.codes[0][0], around.codes[0][1], around.weights[1]);
    const double bottom = ref_blend(around.codes[1][0], around.codes[1][1], around.weights[1]);
    return (int64_t)ref_away(ref_blend(ref_away(top), ref_away(bottom), around.weights[0]));
}

static void drop_half_pixels(ref_misreading *copy)
{
    copy->attrs.half_pixel_centers = false;
}

static void drop_corners(ref_misreading *copy)
{
    copy->attrs.align_corners = false;
}

static void compute_in_real_numbers(ref_misreading *copy)
{
    copy->call.profile = QX_PROFILE_EXACT;
}

#define SEARCHES QX_OP_ARG_MAX, QX_OP_ARG_MIN
#define ROUND_THE_BLEND "Add half, with the sum's sign, before dividing by 2^20."

static const ref_mistake mistakes[] = {
    {"last-of-equals", "The port gives the index of the last of several equal extremes.",
     "Replace the best so far only by one that is strictly better.", ONLY(SEARCHES),
     .faults.element = last_of_equals, .likelihood = REF_COMMON},
    {"index-in-8-bits", "The port keeps an extreme's index in a byte, which wraps.",
     "Keep indices in 32 bits, or search in blocks of 256.", ONLY(SEARCHES),
     .faults.element = index_in_a_byte, .likelihood = REF_RARE},
    {"extreme-starts-from-zero", "The port starts its search for an extreme from 0.",
     "Start from the first element, or from the other end of the type.",
     ONLY(QX_OP_REDUCE_MAX, QX_OP_REDUCE_MIN), .faults.element = extreme_from_zero,
     .likelihood = REF_COMMON},
    {"sum-offset-added-once", "The port takes the zero point from a sum once, not for each term.",
     "Add the offset times the number of terms.", ONLY(QX_OP_SUM),
     .faults.element = offset_added_once},
    {"bilinear-half-pixels-ignored", "The port interpolates as if half_pixel_centers were false.",
     "Add half a step to each position, and take off half a pixel.", ONLY(QX_OP_RESIZE_BILINEAR),
     .misread = drop_half_pixels, .likelihood = REF_COMMON},
    {"bilinear-corners-ignored", "The port interpolates as if align_corners were false.",
     "Take 1 from both sizes before dividing them.", ONLY(QX_OP_RESIZE_BILINEAR),
     .misread = drop_corners, .likelihood = REF_COMMON},
    {"bilinear-truncates", "The port truncates an interpolated code.", ROUND_THE_BLEND,
     ONLY(QX_OP_RESIZE_BILINEAR), ref_rounding_twice, .steps.round = trunc},
    {"bilinear-ties-up", "The port rounds an interpolated code's negative ties up.",
     ROUND_THE_BLEND, ONLY(QX_OP_RESIZE_BILINEAR), ref_rounding_twice, .steps.round = ref_up},
    {"bilinear-rounds-twice",
     "The port rounds to codes after interpolating along the width, and again along the height.",
     "Keep all 10 fraction bits between the two passes.", ONLY(QX_OP_RESIZE_BILINEAR),
     .faults.element = rounded_in_each_direction},
    {"bilinear-real-positions",
     "The port interpolates at real positions, which is more accurate than the runtime, but not "
     "the same.",
     "Round the step between positions as the runtime does, and multiply by that.",
     ONLY(QX_OP_RESIZE_BILINEAR), .misread = compute_in_real_numbers, .likelihood = REF_COMMON},
};

const ref_group ref_reduction_mistakes = {"reductions", mistakes, QX_COUNT_OF(mistakes)};
