// Computes one output element, with one step done wrongly.
#include "probe_model.h"

#include <math.h>

// No value in the model goes beyond this, so no sum of two overflows.
#define HUGE_VALUE (INT64_C(1) << 60)

static int64_t held(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static int64_t in_bits(int64_t value, int bits, bool saturates)
{
    const int64_t half = INT64_C(1) << held(bits - 1, 0, 60);
    if (saturates) {
        return held(value, -half, half - 1);
    }
    return (int64_t)(((uint64_t)value + (uint64_t)half) % (2 * (uint64_t)half)) - half;
}

static int64_t overflowed(int64_t value, fault wrong, fault_kind kind)
{
    return wrong.kind == kind ? in_bits(value, wrong.a, wrong.b != 0) : value;
}

static int64_t times(int64_t value, fault wrong, fault_kind kind)
{
    return wrong.kind == kind ? value * wrong.a : value;
}

// `excess` has the sign of the fraction less a half.
static int64_t by_rule(int64_t below, bool exact, int excess, int32_t rule)
{
    const bool negative = below < 0;
    if (exact || rule == ROUNDS_DOWN || rule == ROUNDS_TO_ZERO) {
        return below + (!exact && rule == ROUNDS_TO_ZERO && negative);
    }
    const bool tie_goes_up[] = {[TIES_UP] = true,
                                [TIES_AWAY] = !negative,
                                [TIES_EVEN] = below % 2 != 0,
                                [TIES_TO_ZERO] = negative};
    return below + (excess > 0 || (excess == 0 && tie_goes_up[rule]));
}

static int64_t divided(int64_t value, int64_t divisor, int32_t rule)
{
    const int64_t rest = value % divisor + (value % divisor < 0 ? divisor : 0);
    return by_rule(value / divisor - (value % divisor < 0), rest == 0,
                   (rest > divisor - rest) - (rest < divisor - rest), rule);
}

static int64_t rounded(double value, int32_t rule)
{
    value = isnan(value) ? 0 : fmax(fmin(value, (double)HUGE_VALUE), -(double)HUGE_VALUE);
    const double below = floor(value);
    return by_rule((int64_t)below, value == below, (value > below + 0.5) - (value < below + 0.5),
                   rule);
}

// value * multiplier / 2^(31 - shift) + offset, rounded once. Exact for 32-bit values.
static int64_t scaled_once(int64_t value, int64_t multiplier, int32_t shift, int32_t offset,
                           int32_t rule)
{
    if (value != ref_sat32(value) || shift > 30 || (offset != 0 && shift < -12)) {
        return rounded(ldexp((double)value * (double)multiplier, shift - 31) + offset, rule);
    }
    const int64_t divisor = INT64_C(1) << (31 - shift);
    return held(divided(value * multiplier + offset * divisor, divisor, rule), -HUGE_VALUE,
                HUGE_VALUE);
}

static int64_t scaled_rightly(const layer_view *view, int64_t value, ref_pair pair)
{
    if (view->params.f32_multipliers != NULL) {
        const double multiplier = ldexp(pair.multiplier, pair.shift - 31);
        return rounded(ref_fl32(ref_fl32((double)value) * multiplier), TIES_EVEN);
    }
    pair.shift = (int32_t)held(pair.shift, -31, view->wide ? 7 : view->steps->max_shift);
    return view->wide ? view->steps->rescale_wide(value, pair)
                      : view->steps->rescale((int32_t)in_bits(value, 32, false), pair);
}

static int64_t with_short_multiplier(const layer_view *view, int64_t value, ref_pair pair,
                                     fault wrong)
{
    const int64_t unit = INT64_C(1) << (31 - wrong.a);
    const int64_t multiplier =
        unit *
        divided(pair.multiplier, unit, wrong.kind == CUTS_MULTIPLIER ? ROUNDS_DOWN : TIES_UP);
    return wrong.b == ROUNDING_RULES
               ? scaled_rightly(view, value, (ref_pair){ref_sat32(multiplier), pair.shift})
               : scaled_once(value, multiplier, pair.shift, 0, wrong.b);
}

static int64_t scaled(const layer_view *view, int64_t value, ref_pair pair, fault wrong)
{
    pair.shift = (int32_t)held(pair.shift, -31, 200);
    const int64_t left = INT64_C(1) << held(pair.shift, 0, 31);
    const int32_t right = pair.shift < 0 ? -pair.shift : 0;
    const int32_t offset = view->params.output_offset;
    switch (wrong.kind) {
    case ROUNDS_ONCE:
    case ROUNDS_BIAS_APART:
        return scaled_once(value, pair.multiplier, pair.shift, 0, wrong.a);
    case OFFSETS_BEFORE_ROUNDING:
        return scaled_once(value, pair.multiplier, pair.shift, offset, wrong.a) - offset;
    case ROUNDS_TWICE:
        return divided(scaled_once(value, pair.multiplier, pair.shift + right, 0, wrong.a),
                       INT64_C(1) << right, wrong.b);
    case SCALES_IN_F32:
        return rounded(
            ref_fl32(ref_fl32((double)value) *
                     ref_fl32(ldexp(pair.multiplier, (int)held(pair.shift, -31, 60) - 31))),
            wrong.a);
    case TAKES_WIDE_RULE:
        return view->steps->rescale_wide(
            value, (ref_pair){pair.multiplier, (int32_t)held(pair.shift, -31, 7)});
    case ROUNDS_MULTIPLIER:
    case CUTS_MULTIPLIER:
        return with_short_multiplier(view, value, pair, wrong);
    case IGNORES_LEFT_SHIFT:
        return scaled_rightly(view, value, (ref_pair){pair.multiplier, -right});
    case SHIFTS_LEFT_LATE:
        return ref_sat32(scaled_rightly(view, value, (ref_pair){pair.multiplier, -right})) *
               (left < INT32_MAX / 8 ? left : INT32_MAX / 8);
    case LEFT_SHIFT_WRAPS:
        return scaled_rightly(view, ref_sat32(value) * left, (ref_pair){pair.multiplier, -right});
    case NEGATES_SHIFT:
        return scaled_rightly(view, value, (ref_pair){pair.multiplier, -pair.shift});
    case MISCOUNTS_SHIFT:
        return scaled_rightly(view, value, (ref_pair){pair.multiplier, pair.shift + wrong.a});
    default:
        return scaled_rightly(view, value, pair);
    }
}

static ref_pair pair_of_channel(const layer_view *view, size_t channel)
{
    const qx_params *params = &view->params;
    if (params->f32_multipliers != NULL) {
        return view->steps->quantize_multiplier(
            qx_f32_of_bits((uint32_t)params->f32_multipliers[channel]));
    }
    return params->multipliers != NULL
               ? (ref_pair){params->multipliers[channel], params->shifts[channel]}
               : (ref_pair){params->output_multiplier, params->output_shift};
}

double model_multiplier(const layer_view *view, size_t element)
{
    const ref_pair pair = pair_of_channel(view, channel_of(view, element));
    return ldexp(pair.multiplier, (int)held(pair.shift, -31, 200) - 31);
}

static int64_t code_of(const layer_view *view, size_t input, size_t element, bool flips_sign)
{
    const qx_type type = view->call->inputs[input].type;
    if (element >= view->counts[input]) {
        // What lies beyond a tensor is unknown, and must not pass for a term that was left out.
        return type == QX_I4 && element == view->counts[input] && element % 2 != 0 ? 0 : 1009;
    }
    const int64_t code = value_in(view->call, input, element);
    if (!flips_sign || !qx_type_in(type, QX_SMALL_TYPES)) {
        return held(code, INT32_MIN, INT32_MAX);
    }
    const int bits = (int)qx_type_bits(type);
    return type == QX_U8 ? in_bits(code, bits, false) : code < 0 ? code + (1 << bits) : code;
}

static bool is_in_tail(const layer_view *view, size_t k, fault wrong, fault_kind kind)
{
    return wrong.kind == kind && (wrong.b == 0 || view->depth - k % view->depth <= (size_t)wrong.b);
}

static int64_t narrowed_offset(int64_t offset, fault wrong)
{
    return wrong.kind == INPUT_OFFSET_WRAPS ? in_bits(offset, 8, false)
           : wrong.kind == ZERO_POINT_WRAPS ? -in_bits(-offset, 8, false)
                                            : offset;
}

static int64_t first_operand(const layer_view *view, term at, size_t k, fault wrong)
{
    int64_t offset = view->params.input_offset;
    if (at.outside != 0) {
        return wrong.kind == PADS_WITH_OFFSET ? 2 * offset : offset;
    }
    if (is_in_tail(view, k, wrong, SCALES_INPUT_OFFSET)) {
        offset *= wrong.a;
    } else if (wrong.kind == DROPS_BOTH_OFFSETS || wrong.kind == CODE_SUM_OVERFLOWS ||
               (wrong.kind == OFFSETS_ONCE && k != 0) ||
               (view->form & (FORM_AVERAGE | FORM_LARGEST)) != 0) {
        offset = 0;
    } else if (wrong.kind == SHARES_OFFSET && (wrong.a & 2) != 0) {
        offset = view->params.input2_offset;
    }
    const int64_t code = code_of(view, 0, at.x, is_in_tail(view, k, wrong, FLIPS_INPUT_SIGN));
    return overflowed(code + narrowed_offset(offset, wrong), wrong, OPERAND_OVERFLOWS);
}

static int64_t second_operand(const layer_view *view, term at, fault wrong)
{
    const qx_params *params = &view->params;
    const bool weighted = view->form == FORM_WEIGHTED;
    const int64_t offset = weighted ? params->filter_offset
                           : wrong.kind == SHARES_OFFSET && (wrong.a & 1) != 0
                               ? params->input_offset
                               : params->input2_offset;
    int64_t code =
        code_of(view, 1, at.w, wrong.kind == WEIGHTS_UNSIGNED && (wrong.a >> at.w % 2 & 1) != 0);
    code += wrong.kind == WEIGHTS_CLIPPED && code == -128;
    code += times(narrowed_offset(offset, wrong), wrong, SCALES_SECOND_OFFSET);
    return overflowed(weighted ? code : overflowed(code, wrong, OPERAND_OVERFLOWS), wrong,
                      WEIGHT_OVERFLOWS);
}

static bool is_counted(const layer_view *view, term at, size_t k, fault wrong)
{
    if (at.outside != 0) {
        return wrong.kind == POOLS_PADDING ||
               ((wrong.kind == PADS_WITH_0 || wrong.kind == PADS_WITH_OFFSET) &&
                (at.outside & (unsigned)wrong.a) != 0);
    }
    return !is_in_tail(view, k, wrong, DROPS_TERMS);
}

static int64_t added(const layer_view *view, size_t element, fault wrong)
{
    const qx_params *params = &view->params;
    const term at = term_of(view, element, 0, wrong);
    const int64_t operands[2] = {first_operand(view, at, 0, wrong),
                                 second_operand(view, at, wrong)};
    const ref_pair pairs[2] = {{params->input_multiplier, params->input_shift},
                               {params->input2_multiplier, params->input2_shift}};
    const int32_t shift = wrong.kind == TAKES_OTHER_LEFT_SHIFT ? wrong.a : params->left_shift;
    int64_t parts[2];
    for (size_t i = 0; i < 2; i++) {
        const int64_t raised = in_bits(operands[i] * (INT64_C(1) << held(shift, 0, 31)), 32, false);
        const bool rounds_otherwise = wrong.kind == ROUNDS_ONCE || wrong.kind == ROUNDS_TWICE;
        ref_pair pair = pairs[i ^ (wrong.kind == SHARES_PAIR && (wrong.a >> (1 - i) & 1) != 0)];
        pair.shift = wrong.kind == IGNORES_OPERAND_SHIFT ? 0 : pair.shift;
        parts[i] = scaled(view, raised, pair, rounds_otherwise ? wrong : (fault){0});
    }
    const size_t first = wrong.kind == SWAPS_OPERANDS;
    return parts[first] +
           (wrong.kind == NEGATES_SECOND ? -view->sign : view->sign) * parts[1 - first];
}

// Also counts the terms.
static int64_t summed(const layer_view *view, size_t element, fault wrong, int64_t sum,
                      int64_t *count)
{
    const bool saturates = wrong.kind == SUM_SATURATES_EARLY || wrong.kind == TOTAL_SATURATES_EARLY;
    int64_t previous = 0;
    for (size_t k = 0; k < view->terms; k++) {
        const term at = term_of(view, element, k, wrong);
        if (!is_counted(view, at, k, wrong)) {
            previous = 0;
            continue;
        }
        int64_t value = first_operand(view, at, k, wrong);
        if ((view->form & (FORM_WEIGHTED | FORM_PRODUCT)) != 0) {
            value = overflowed(value * second_operand(view, at, wrong), wrong, PRODUCT_OVERFLOWS);
        } else if (at.outside != 0) {
            value = wrong.kind == POOLS_PADDING ? zero_point_in(view->call, 0) : 0;
        }
        if (wrong.kind == PAIRS_SATURATE && (k % 2 != 0 || k + 1 == view->terms)) {
            value = in_bits(previous + value, 16, true) - previous;
        }
        previous = k % 2 == 0 ? value : 0;
        sum = view->form != FORM_LARGEST ? sum + value : value > sum ? value : sum;
        sum = saturates ? in_bits(sum, wrong.a, true) : sum;
        ++*count;
    }
    if (wrong.kind == CODE_SUM_OVERFLOWS) {
        return overflowed(sum, wrong, CODE_SUM_OVERFLOWS) + *count * view->params.input_offset;
    }
    return overflowed(sum, wrong, SUM_OVERFLOWS);
}

int64_t model_sum(const layer_view *view, size_t element, fault wrong)
{
    int64_t count = 0;
    return view->form == FORM_ADDITION ? added(view, element, wrong)
                                       : summed(view, element, wrong, 0, &count);
}

static int64_t pooled(const layer_view *view, size_t element, fault wrong)
{
    int64_t count = 0;
    if (view->form == FORM_LARGEST) {
        return summed(view, element, wrong, wrong.kind == LARGEST_STARTS_AT_0 ? 0 : -HUGE_VALUE,
                      &count);
    }
    const int64_t sum = summed(view, element, wrong, 0, &count);
    count = wrong.kind == COUNTS_PADDING ? (int64_t)view->terms
            : wrong.kind == DIVIDES_BY   ? wrong.a
                                         : count;
    return count != 0 ? divided(sum, count, wrong.kind == ROUNDS_ONCE ? wrong.a : TIES_AWAY) : 0;
}

static int64_t weighted(const layer_view *view, size_t element, fault wrong)
{
    const size_t channel = channel_of(view, element);
    int64_t bias = is_bias(view->call, THE_BIAS) ? value_in(view->call, THE_BIAS, channel) : 0;
    bias = times(held(bias, -HUGE_VALUE, HUGE_VALUE), wrong, SCALES_BIAS);
    bias = overflowed(bias, wrong, BIAS_OVERFLOWS);
    int64_t count = 0;
    const bool bias_first = wrong.kind == TOTAL_SATURATES_EARLY;
    const int64_t sum =
        summed(view, element, wrong, bias_first ? in_bits(bias, wrong.a, true) : 0, &count);
    const int64_t total = overflowed(bias_first ? sum : sum + bias, wrong, TOTAL_OVERFLOWS);
    if (view->call->outputs->type == QX_I32) {
        return in_bits(total, 32, false);
    }
    ref_pair pair = pair_of_channel(view, channel);
    if (wrong.kind == TAKES_OTHER_PAIR && (size_t)wrong.a < view->channels) {
        const ref_pair other = pair_of_channel(view, (size_t)wrong.a);
        pair = (ref_pair){(wrong.b & 1) != 0 ? other.multiplier : pair.multiplier,
                          (wrong.b & 2) != 0 ? other.shift : pair.shift};
    }
    if (wrong.kind == RESCALES_BIAS_APART || wrong.kind == ROUNDS_BIAS_APART) {
        return scaled(view, sum, pair, wrong) + scaled(view, bias, pair, wrong);
    }
    return wrong.kind == ADDS_BIAS_LATE ? scaled(view, sum, pair, wrong) + bias
                                        : scaled(view, total, pair, wrong);
}

static size_t channel_under(const layer_view *view, size_t element, fault wrong, fault_kind kind)
{
    return (wrong.kind == kind || wrong.kind == TAKES_OTHER_CHANNEL) &&
                   (size_t)wrong.a < view->channels
               ? (size_t)wrong.a
               : channel_of(view, element);
}

static int64_t quantized(const layer_view *view, size_t element, fault wrong, int64_t offset)
{
    const double value = ((const float *)view->call->inputs->data)[element];
    const double scale = view->call->outputs->quantization
                             .scales[channel_under(view, element, wrong, TAKES_OTHER_SCALE)];
    const double quotient = view->steps->quotient(value, scale);
    switch (wrong.kind) {
    case ROUNDS_ONCE:
        return rounded(quotient, wrong.a);
    case OFFSETS_BEFORE_ROUNDING:
        return rounded(ref_fl32(quotient + (double)offset), wrong.a) - offset;
    case TAKES_RECIPROCAL:
        return rounded(ref_fl32(value * ref_fl32(1 / scale)), wrong.a);
    case DIVIDES_IN_DOUBLE:
        return rounded(value / scale, wrong.a);
    default:
        return rounded(view->steps->round(quotient), ROUNDS_DOWN);
    }
}

static int64_t clamped(const layer_view *view, int64_t value, int64_t offset, fault wrong)
{
    const qx_type type = view->call->outputs->type;
    const int lost = wrong.kind == LOSES_BOUNDS ? wrong.a : 0;
    const int64_t least = wrong.kind == BOUNDS_BELOW_AT ? wrong.a
                          : (lost & 1) != 0             ? qx_type_min(type)
                                                        : view->params.activation_min;
    const int64_t most = wrong.kind == BOUNDS_ABOVE_AT ? wrong.a
                         : (lost & 2) != 0             ? qx_type_max(type)
                                                       : view->params.activation_max;
    value = overflowed(value, wrong, NARROWS_BEFORE_OFFSET);
    value = (wrong.kind == CLAMPS_EARLY ? held(value, least, most) : value) + offset;
    const int64_t middle = type == QX_U8 ? 128 : 0;
    if (wrong.kind == NARROWS_FIRST) {
        value = wrong.a == 8 ? in_bits(value - middle, 8, false) + middle
                             : in_bits(value, wrong.a, false);
    }
    if (wrong.kind == NEVER_CLAMPS || (wrong.kind == CLAMPS_EARLY && wrong.a == 0)) {
        return in_bits(value - middle, (int)qx_type_bits(type), false) + middle;
    }
    return held(value, least, most);
}

int64_t model_output(const layer_view *view, size_t element, fault wrong)
{
    const qx_params *params = &view->params;
    int64_t offset = params->output_offset;
    int64_t value = 0;
    if ((view->form & (FORM_AVERAGE | FORM_LARGEST)) != 0) {
        return clamped(view, pooled(view, element, wrong), 0, wrong);
    }
    if (view->form == FORM_WEIGHTED) {
        value = weighted(view, element, wrong);
    } else if (view->form == FORM_QUOTIENT) {
        offset = qx_zero_point_of(view->call->outputs,
                                  channel_under(view, element, wrong, TAKES_OTHER_ZERO_POINT));
        value = quantized(view, element, wrong, offset);
    } else {
        ref_pair pair = pair_of_channel(view, 0);
        int64_t sum = model_sum(view, element, wrong);
        if (wrong.kind == TAKES_OTHER_LEFT_SHIFT) {
            pair.shift += params->left_shift - wrong.a;
        }
        const bool below = sum < 0 && qx_op_has_param(view->call->op, QX_PARAM_ALPHA_MULTIPLIER);
        const int64_t sign = below && params->alpha_multiplier < 0 ? -1 : 1;
        if (below) {
            pair = (ref_pair){ref_sat32(sign * params->alpha_multiplier), params->alpha_shift};
        }
        value = sign * scaled(view, sum, pair, wrong);
    }
    offset = wrong.kind == ZERO_POINT_WRAPS ? in_bits(offset, 8, false) : offset;
    offset = wrong.kind == DROPS_BOTH_OFFSETS ? 0 : times(offset, wrong, SCALES_OUTPUT_OFFSET);
    return clamped(view, value, offset, wrong);
}
