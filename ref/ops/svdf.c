// svdf: each filter appends a feature of the input to its history, which is the state. A unit's
// output is the sum over its filters of their histories against the time weights.
#include <float.h>
#include <math.h>

#include "stated.h"
#include "summing.h"

enum {
    INPUT,
    FEATURE_WEIGHTS,
    TIME_WEIGHTS,
    BIAS,
    STATE
};

#define UNTRACED SIZE_MAX

static double multiplier_of(const evaluation *e, size_t data, size_t weights, const qx_tensor *to)
{
    const double first = ref_scale_of(&e->in[data], 0);
    const double second = ref_scale_of(&e->in[weights], 0);
    return e->method->f32_ratios ? ref_fl32(ref_fl32(first * second) / ref_scale_of(to, 0))
                                 : e->steps->ratio(first, second, ref_scale_of(to, 0));
}

void ref_note_svdf_rules(evaluation *e)
{
    ref_rule(e, qx_elements_of(&e->in[STATE]) == 0, "a state may be empty");
    ref_rule(e, e->in[BIAS].type == QX_ABSENT, "svdf may lack a bias");
}

static qx_status prepare(evaluation *e)
{
    QX_TRY(ref_begin_params(e, e->call->input_count));
    for (size_t k = FEATURE_WEIGHTS; k <= TIME_WEIGHTS; k++) {
        const char *name = qx_subject_of_input(e->call, k);
        QX_TRY(ref_check_encoding(e, &e->in[k], name));
        if (qx_zero_point_of(&e->in[k], 0) != 0) {
            return ref_refuse(e, QX_ERROR_ZERO_POINT, name, "must have a zero point of 0");
        }
    }
    const qx_tensor *state = &e->in[STATE];
    if (ref_scale_of(&e->out[1], 0) != ref_scale_of(state, 0)) {
        return ref_refuse(e, QX_ERROR_SCALE, "next state", "must have the state's scale");
    }
    if (qx_zero_point_of(&e->out[1], 0) != qx_zero_point_of(state, 0)) {
        return ref_refuse(e, QX_ERROR_ZERO_POINT, "next state", "must have the state's zero point");
    }
    ref_note_svdf_rules(e);
    e->params.state_offset = -qx_zero_point_of(state, 0);
    if (ref_is_exact(e)) {
        return QX_OK;
    }
    const double into_state = multiplier_of(e, INPUT, FEATURE_WEIGHTS, state);
    const double into_output = multiplier_of(e, STATE, TIME_WEIGHTS, &e->out[0]);
    if (fmax(into_state, into_output) > FLT_MAX) {
        return ref_refuse(e, QX_ERROR_SCALE, "scales", "make a multiplier overflow");
    }
    ref_set_pair(e, into_state, &e->params.input_multiplier, &e->params.input_shift);
    ref_set_pair(e, into_output, &e->params.output_multiplier, &e->params.output_shift);
    return QX_OK;
}

// The code that a filter appends for a row of the input.
static int64_t feature(const evaluation *e, size_t row, size_t filter, size_t traced)
{
    const size_t depth = e->in[INPUT].shape.dims[1];
    ref_sum terms = ref_begin_sum(e, 0);
    for (size_t c = 0; c < depth; c++) {
        ref_add_term(&terms, ref_centred(e, row * depth + c) *
                                 ref_code(&e->in[FEATURE_WEIGHTS], filter * depth + c));
    }
    const int64_t sum = ref_end_sum(e, traced, &terms);
    const ref_range codes = ref_range_of(e->in[STATE].type, false);
    const double min = (double)codes.min;
    const double max = (double)codes.max;
    if (ref_is_exact(e)) {
        const double real = ref_real(e, FEATURE_WEIGHTS, ref_real(e, INPUT, (double)sum));
        const double steps = ref_away(real / ref_scale_of(&e->in[STATE], 0));
        return (int64_t)fmin(fmax(steps - e->params.state_offset, min), max);
    }
    // The zero point comes after the clamp, and the sum wraps around the state's type.
    const double steps = ref_rescale_for(e, traced, ref_held(e, traced, sum), ref_input_pair(e), 0);
    const int64_t code = (int64_t)fmin(fmax(ref_note(e, traced, "rescaled", steps), min), max) -
                         e->params.state_offset;
    const int64_t span = codes.max - codes.min + 1;
    return (code - codes.min + span) % span + codes.min;
}

// Element i of the next state.
static int64_t history(const evaluation *e, size_t i, size_t traced)
{
    const size_t filters = e->in[TIME_WEIGHTS].shape.dims[0];
    const size_t steps = e->in[TIME_WEIGHTS].shape.dims[1];
    return i % steps < steps - 1 ? (int64_t)ref_note(e, traced, "code of the next step",
                                                     (double)ref_code(&e->in[STATE], i + 1))
                                 : feature(e, i / steps / filters, i / steps % filters, traced);
}

static int64_t output(const evaluation *e, size_t i)
{
    const size_t unit = i % e->out[0].shape.dims[1];
    const size_t taps = (size_t)e->call->attrs->rank * e->in[TIME_WEIGHTS].shape.dims[1];
    ref_sum sum =
        ref_begin_sum(e, e->in[BIAS].type != QX_ABSENT ? ref_code(&e->in[BIAS], unit) : 0);
    for (size_t t = 0; t < taps; t++) {
        ref_add_term(&sum, (history(e, i * taps + t, UNTRACED) + e->params.state_offset) *
                               ref_code(&e->in[TIME_WEIGHTS], unit * taps + t));
    }
    if (ref_is_exact(e)) {
        const double real = ref_real(e, STATE, (double)ref_end_sum(e, i, &sum));
        return ref_finish(e, i, ref_in_output_steps(e, ref_real(e, TIME_WEIGHTS, real)));
    }
    return ref_finish(e, i, ref_rescale_sum(e, i, &sum, ref_output_pair(e)));
}

static int64_t element(const evaluation *e, size_t i)
{
    return e->output == 0 ? output(e, i) : history(e, i, i);
}

const ref_definition ref_svdf_definition = {
    .prepare = prepare, .element = element, .shared_steps = REF_SUMS | REF_ADDS_BIAS};
