// The ranges of params that are given and not derived.
#include "stated.h"

#include "core/lstm.h"
#include "reduction.h"
#include "weighted.h"

static bool is_zero_point(qx_type type, int64_t code)
{
    const ref_range allowed =
        type == QX_I8 || type == QX_U8 ? ref_range_of(type, false) : (ref_range){0, 0};
    return code >= allowed.min && code <= allowed.max;
}

static bool filter_offset_is_valid(const evaluation *e)
{
    const bool has_one = qx_op_is_weighted(e->call->op) &&
                         (e->in[1].type == QX_U8 || qx_takes_signed_filter_offset(e->call));
    const ref_range allowed = has_one ? ref_range_of(e->in[1].type, false) : (ref_range){0, 0};
    const int64_t code = -(int64_t)e->params.filter_offset;
    return code >= allowed.min && code <= allowed.max;
}

static bool offsets_are_valid(const evaluation *e)
{
    const qx_params *p = &e->params;
    const qx_type type = e->in[0].type;
    return is_zero_point(type, -(int64_t)p->input_offset) &&
           is_zero_point(e->in[qx_op_is(e->call->op, QX_BROADCASTS)].type,
                         -(int64_t)p->input2_offset) &&
           is_zero_point(e->out[0].type, p->output_offset) &&
           is_zero_point(e->out[e->call->output_count - 1].type, -(int64_t)p->state_offset) &&
           filter_offset_is_valid(e);
}

static bool is_pair(const evaluation *e, int32_t multiplier, int32_t shift, int32_t max_shift)
{
    return multiplier >= 0 && shift >= -31 && shift <= max_shift && shift <= e->steps->max_shift;
}

static bool takes_lists(evaluation *e)
{
    qx_params *p = &e->params;
    if (p->channels != e->channels || p->multipliers == NULL || p->shifts == NULL) {
        return false;
    }
    int32_t *shifts = e->lists + e->channels;
    for (size_t c = 0; c < e->channels; c++) {
        if (!is_pair(e, p->multipliers[c], p->shifts[c], e->wide ? 7 : INT32_MAX)) {
            return false;
        }
        e->lists[c] = p->multipliers[c];
        shifts[c] = p->shifts[c];
    }
    p->multipliers = e->lists;
    p->shifts = shifts;
    return true;
}

static bool takes_lstm_params(evaluation *e)
{
    const qx_params *p = &e->params;
    return takes_lists(e) && is_pair(e, p->forget_multiplier, p->forget_shift, INT32_MAX) &&
           is_pair(e, p->update_multiplier, p->update_shift, INT32_MAX) &&
           is_pair(e, p->output_multiplier, p->output_shift, INT32_MAX) &&
           p->cell_scale_power >= QX_LEAST_CELL_POWER &&
           p->cell_scale_power <= QX_MOST_CELL_POWER && p->cell_min >= INT16_MIN &&
           p->cell_min <= p->cell_max && p->cell_max <= INT16_MAX;
}

static bool takes_pairs(evaluation *e)
{
    qx_params *p = &e->params;
    const qx_op op = e->call->op;
    p->f32_multipliers = NULL;
    if (op == QX_OP_UNIDIRECTIONAL_SEQUENCE_LSTM) {
        return takes_lstm_params(e);
    }
    if (qx_op_is_weighted(op) && e->out[0].type != QX_I32) {
        return takes_lists(e);
    }
    p->channels = 0;
    p->multipliers = p->shifts = NULL;
    if (e->definition->takes_params != NULL) {
        return e->definition->takes_params(e);
    }
    if (qx_op_has_param(op, QX_PARAM_LEFT_SHIFT)) {
        const bool squares = op == QX_OP_SQUARED_DIFFERENCE;
        const bool wide = e->out[0].type == QX_I16;
        return p->left_shift == (squares ? (wide ? 0 : 7) : (wide ? 15 : 20)) &&
               is_pair(e, p->input_multiplier, p->input_shift, 0) &&
               is_pair(e, p->input2_multiplier, p->input2_shift, 0) &&
               is_pair(e, p->output_multiplier, p->output_shift, squares ? INT32_MAX : 1);
    }
    if (op == QX_OP_PRELU && !is_pair(e, p->alpha_multiplier, p->alpha_shift, INT32_MAX)) {
        return false;
    }
    return is_pair(e, p->input_multiplier, p->input_shift, INT32_MAX) &&
           is_pair(e, p->output_multiplier, p->output_shift, e->wide ? 7 : INT32_MAX);
}

qx_status ref_prepare_stated(evaluation *e)
{
    const qx_op op = e->call->op;
    if (qx_op_is_weighted(op)) {
        ref_measure_weighted(e);
    } else if (qx_op_is(op, QX_WINDOWED)) {
        e->window = qx_window_of(e->call);
        e->channels = e->out[0].shape.dims[3];
    } else if (qx_op_is(op, QX_CONTRACTS)) {
        e->wide = e->in[0].type == QX_I16;
    } else if (qx_op_is(op, QX_REDUCES)) {
        ref_measure_reduction(e);
    }
    if (op == QX_OP_SVDF) {
        ref_note_svdf_rules(e);
    } else if (op == QX_OP_UNIDIRECTIONAL_SEQUENCE_LSTM) {
        ref_measure_lstm(e);
    }
    qx_params *p = &e->params;
    *p = *e->call->params;
    qx_clear_other_params(op, p);
    if (!offsets_are_valid(e)) {
        return ref_refuse(e, QX_ERROR_ZERO_POINT, "params",
                          "have an offset that its tensor's type doesn't allow");
    }
    const ref_range codes = ref_range_of(e->out[0].type, false);
    e->has_bounds = qx_op_has_param(op, QX_PARAM_ACTIVATION_MIN);
    if (e->has_bounds && (p->activation_min < codes.min || p->activation_min > p->activation_max ||
                          p->activation_max > codes.max)) {
        return ref_refuse(e, QX_ERROR_ATTRIBUTE, "params",
                          "have activation bounds that are reversed, or outside the output's type");
    }
    if (qx_op_is(op, QX_WINDOWED) && (p->padding_top != e->window.along[0].front ||
                                      p->padding_left != e->window.along[1].front)) {
        return ref_refuse(e, QX_ERROR_ATTRIBUTE, "params",
                          "have another padding than the attribute gives");
    }
    if (!takes_pairs(e)) {
        return ref_refuse(e, QX_ERROR_SCALE, "params",
                          "lack a multiplier, or have a multiplier, shift or cutoff out of range");
    }
    return QX_OK;
}
