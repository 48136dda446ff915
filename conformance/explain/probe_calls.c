// Makes probes, and puts them to the port.
#include "probe_calls.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/stated.h"

static qx_tensor *copy_tensors(const qx_tensor *tensors, size_t count, bool with_data,
                               arena *memory)
{
    qx_tensor *copies = arena_take(memory, count + 1, sizeof *copies); // with room for a bias
    for (size_t i = 0; i < count; i++) {
        const qx_quantization *given = &tensors[i].quantization;
        copies[i] = tensors[i];
        copies[i].data = with_data && tensors[i].data != NULL
                             ? arena_copy(memory, tensors[i].data, qx_tensor_bytes(&tensors[i]), 1)
                             : NULL;
        if (given->count != 0 && given->scales != NULL) {
            copies[i].quantization.scales =
                arena_copy(memory, given->scales, given->count, sizeof(float));
            copies[i].quantization.zero_points =
                given->zero_points != NULL
                    ? arena_copy(memory, given->zero_points, given->count, sizeof(int32_t))
                    : arena_take(memory, given->count, sizeof(int32_t));
        } else {
            copies[i].quantization = (qx_quantization){0};
        }
    }
    return copies;
}

probe probe_of(const qx_call *call, arena *memory)
{
    probe made = {.call = *call,
                  .in = copy_tensors(call->inputs, call->input_count, true, memory),
                  .out = copy_tensors(call->outputs, call->output_count, false, memory),
                  .attrs = arena_copy(memory, call->attrs, 1, sizeof *call->attrs)};
    if (qx_is_stated_by_params(call)) {
        qx_params *params = arena_copy(memory, call->params, 1, sizeof *params);
        if (params->channels != 0) {
            params->multipliers =
                arena_copy(memory, params->multipliers, params->channels, sizeof(int32_t));
            params->shifts = arena_copy(memory, params->shifts, params->channels, sizeof(int32_t));
        }
        made.params = params;
    }
    made.call.inputs = made.in;
    made.call.outputs = made.out;
    made.call.attrs = made.attrs;
    made.call.params = made.params;
    return made;
}

bool is_bias(const qx_call *call, size_t input)
{
    return qx_op_is_weighted(call->op) && input == THE_BIAS && qx_bias_of(call) != NULL &&
           qx_type_in(call->inputs[input].type, QX_INTEGER_TYPES);
}

bool is_operand(const qx_call *call, size_t input)
{
    return input < call->input_count && !(qx_op_is_weighted(call->op) && input == THE_BIAS) &&
           qx_type_in(call->inputs[input].type, QX_INTEGER_TYPES | QX_ONLY(QX_F32)) &&
           !qx_input_is(call->op, input, QX_INDICES | QX_SHAPE_ONLY);
}

static int32_t *offset_of(qx_params *params, qx_op op, size_t input)
{
    if (input == 1) {
        return qx_op_is_weighted(op) ? &params->filter_offset : &params->input2_offset;
    }
    return input == 0 ? &params->input_offset : NULL;
}

int32_t zero_point_in(const qx_call *call, size_t input)
{
    if (qx_is_stated_by_params(call)) {
        qx_params params = *call->params;
        const int32_t *offset = offset_of(&params, call->op, input);
        return input == THE_OUTPUT ? params.output_offset : offset != NULL ? -*offset : 0;
    }
    const qx_tensor *tensor = input == THE_OUTPUT ? call->outputs : &call->inputs[input];
    return tensor->quantization.count != 0 ? qx_zero_point_of(tensor, 0) : 0;
}

static double step_of(const qx_call *call)
{
    const qx_quantization *codes = &call->outputs->quantization;
    return codes->count != 0 ? fmin(codes->scales[0], 0x1p60) : 1;
}

void set_value(const probe *made, size_t input, size_t element, int64_t value)
{
    const qx_tensor *tensor = &made->in[input];
    if (tensor->type == QX_F32) {
        ((float *)tensor->data)[element] = (float)((double)value * step_of(&made->call));
        return;
    }
    const int64_t least = qx_type_min(tensor->type);
    const int64_t most = qx_type_max(tensor->type);
    qx_store_element(tensor->type, tensor->data, element,
                     value < least  ? least
                     : value > most ? most
                                    : value);
}

int64_t value_in(const qx_call *call, size_t input, size_t element)
{
    return qx_load_element(call->inputs[input].type, call->inputs[input].data, element);
}

void fill_with(const probe *made, size_t input, int64_t value)
{
    for (size_t i = qx_elements_of(&made->in[input]); i-- > 0;) {
        set_value(made, input, i, value);
    }
}

void fill_between(prober *p, const probe *made, size_t input, int64_t least, int64_t most)
{
    const qx_type type = made->in[input].type;
    if (type != QX_F32) {
        least = least < qx_type_min(type) ? qx_type_min(type) : least;
        most = most > qx_type_max(type) ? qx_type_max(type) : most;
    }
    for (size_t i = qx_elements_of(&made->in[input]); i-- > 0;) {
        set_value(made, input, i, random_between(p, least, most));
    }
}

void silence_inputs(const probe *made)
{
    for (size_t i = 0; i < made->call.input_count; i++) {
        if (is_operand(&made->call, i) || is_bias(&made->call, i)) {
            fill_with(made, i, zero_point_in(&made->call, i));
        }
    }
}

// Whether the output's scale and zero point are the caller's to choose.
static bool requantizes(qx_op op)
{
    return qx_op_is_weighted(op) || qx_op_has_param(op, QX_PARAM_OUTPUT_MULTIPLIER) ||
           qx_operation_of(op)->is_conversion;
}

void set_zero_point(const probe *made, size_t input, int32_t zero_point)
{
    const qx_op op = made->call.op;
    const qx_tensor *tensor = input == THE_OUTPUT ? made->out : &made->in[input];
    const bool is_filter = qx_op_is_weighted(op) && input == 1;
    const bool has_offset =
        is_filter && tensor->quantization.count <= 1 && qx_takes_signed_filter_offset(&made->call);
    const qx_types filter_types = has_offset ? QX_SMALL_TYPES : QX_ONLY(QX_U8);
    const qx_types with_zero_point = is_filter                            ? filter_types
                                     : qx_operation_of(op)->is_conversion ? QX_SMALL_TYPES
                                                                          : QX_BYTE_TYPES;
    if (!qx_type_in(tensor->type, with_zero_point) ||
        !(requantizes(op) || (input != THE_OUTPUT && qx_op_has_param(op, QX_PARAM_INPUT_OFFSET)))) {
        return;
    }
    if (made->params != NULL && input == THE_OUTPUT) {
        made->params->output_offset = zero_point;
    } else if (made->params != NULL && offset_of(made->params, op, input) != NULL) {
        *offset_of(made->params, op, input) = -zero_point;
    }
    for (size_t c = 0; c < tensor->quantization.count; c++) {
        ((int32_t *)tensor->quantization.zero_points)[c] = zero_point;
    }
}

void open_clamp(const probe *made)
{
    made->attrs->activation = QX_ACTIVATION_NONE;
    if (made->params != NULL && qx_op_has_param(made->call.op, QX_PARAM_ACTIVATION_MIN)) {
        made->params->activation_min = (int32_t)qx_type_min(made->out->type);
        made->params->activation_max = (int32_t)qx_type_max(made->out->type);
    }
}

static void set_pair(double real, const int32_t *multiplier, const int32_t *shift)
{
    const ref_pair pair = ref_steps_of(QX_PROFILE_TFLM)->quantize_multiplier(real);
    *(int32_t *)multiplier = pair.multiplier;
    *(int32_t *)shift = pair.shift;
}

static void set_scales(const qx_tensor *tensor, double scale)
{
    for (size_t c = 0; c < tensor->quantization.count; c++) {
        ((float *)tensor->quantization.scales)[c] = (float)scale;
    }
}

bool set_multiplier(const probe *made, double multiplier)
{
    open_clamp(made);
    if (!requantizes(made->call.op)) {
        return false;
    }
    set_zero_point(made, THE_OUTPUT, made->out->type == QX_U8 ? 128 : 0);
    qx_params *params = made->params;
    if (params == NULL) {
        for (size_t i = 0; i < made->call.input_count; i++) {
            set_scales(&made->in[i], 1);
        }
        set_scales(made->out, 1 / multiplier);
    } else if (qx_op_is_weighted(made->call.op)) {
        for (size_t c = 0; c < params->channels; c++) {
            set_pair(multiplier, &params->multipliers[c], &params->shifts[c]);
        }
    } else {
        if (qx_op_has_param(made->call.op, QX_PARAM_LEFT_SHIFT)) {
            set_pair(0.5, &params->input_multiplier, &params->input_shift);
            set_pair(0.5, &params->input2_multiplier, &params->input2_shift);
            multiplier = ldexp(multiplier, 1 - params->left_shift);
        }
        set_pair(multiplier, &params->output_multiplier, &params->output_shift);
    }
    return true;
}

static void scale_pair(const int32_t *multiplier, const int32_t *shift, double factor)
{
    set_pair(ldexp(*multiplier * factor, (*shift < 40 ? *shift : 40) - 31), multiplier, shift);
}

static void scale_scale(const qx_tensor *tensor, size_t channel, double factor)
{
    float *scale = (float *)&tensor->quantization.scales[channel];
    *scale = (float)fmin(*scale * factor, 0x1p127);
}

bool scale_multiplier(const probe *made, size_t channel, double factor)
{
    const qx_params *params = made->params;
    if (!requantizes(made->call.op) || (params == NULL && made->out->quantization.count == 0)) {
        return false;
    }
    if (params != NULL && qx_op_is_weighted(made->call.op)) {
        for (size_t c = 0; c < params->channels; c++) {
            if (channel == SIZE_MAX || c == channel) {
                scale_pair(&params->multipliers[c], &params->shifts[c], factor);
            }
        }
    } else if (params != NULL) {
        scale_pair(&params->output_multiplier, &params->output_shift, factor);
    } else if (channel == SIZE_MAX) {
        for (size_t c = 0; c < made->out->quantization.count; c++) {
            scale_scale(made->out, c, 1 / factor);
        }
    } else if (qx_op_is_weighted(made->call.op) && made->in[1].quantization.count > 1 &&
               channel < made->in[1].quantization.count) {
        scale_scale(&made->in[1], channel, factor);
    } else {
        return false;
    }
    return true;
}

void add_bias(probe *made, arena *memory)
{
    if (qx_bias_of(&made->call) != NULL || made->in->type == QX_F32) {
        return;
    }
    const qx_weighted_shape shape = qx_weighted_shape_of(&made->call);
    qx_tensor *bias = &made->in[THE_BIAS];
    *bias = (qx_tensor){.type = shape.wide ? QX_I64 : QX_I32,
                        .shape = {1, {shape.channels}},
                        .data = arena_take(memory, shape.channels, sizeof(int64_t))};
    const qx_quantization *filter = &made->in[1].quantization;
    if (filter->count != 0 && made->in->quantization.count != 0) {
        float *scales = arena_take(memory, filter->count, sizeof *scales);
        for (size_t c = 0; c < filter->count; c++) {
            scales[c] = made->in->quantization.scales[0] * filter->scales[c];
        }
        bias->quantization =
            (qx_quantization){.count = filter->count,
                              .scales = scales,
                              .zero_points = arena_take(memory, filter->count, sizeof(int32_t)),
                              .per_channel = filter->per_channel};
    }
    made->call.input_count = made->call.input_count > THE_BIAS ? made->call.input_count : 3;
}

const exhibit *ask_anything(prober *p, const probe *made)
{
    if (p->asked == MAX_PROBES) {
        return NULL;
    }
    p->asked++;
    arena scratch = {0};
    const exhibit *shown = case_rests_on_project_rule(&p->failing->vector)
                               ? experiment_on_rules(p->lab, &made->call, &scratch)
                               : experiment(p->lab, &made->call, &scratch);
    arena_clear(&scratch);
    return shown;
}

const exhibit *ask_values(prober *p, const probe *made)
{
    const exhibit *shown = ask_anything(p, made);
    return shown != NULL && exhibit_has_values(shown) &&
                   shown->given.found.misdeed != QX_MISDEED_UNSTABLE &&
                   shown->given.found.misdeed != QX_MISDEED_ALIGNMENT
               ? shown
               : NULL;
}

int64_t got_at(const exhibit *shown, size_t output, size_t element)
{
    return qx_load_element(shown->vector.call.outputs[output].type, shown->given.outputs[output],
                           element);
}

int64_t want_at(const exhibit *shown, size_t output, size_t element)
{
    const qx_tensor *wanted = &shown->vector.call.outputs[output];
    return qx_load_element(wanted->type, wanted->data, element);
}

probe_result result_of(const prober *p, const exhibit *shown)
{
    if (shown == NULL) {
        return PROBE_UNANSWERED;
    }
    return element_matches(&shown->vector, &shown->given, p->output, p->focus) ? PROBE_RIGHT
                                                                               : PROBE_WRONG;
}

probe_result try_probe(prober *p, const probe *made)
{
    return result_of(p, ask_values(p, made));
}

int64_t random_between(prober *p, int64_t least, int64_t most)
{
    // The upper bits of a linear congruential generator, folded into its weak lower ones.
    p->random = p->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    const uint64_t bits = p->random ^ p->random >> 29 ^ p->random >> 47;
    const uint64_t span = (uint64_t)most - (uint64_t)least + 1;
    return (int64_t)((uint64_t)least + (span != 0 ? bits % span : bits));
}

static const char *element_name(prober *p, const qx_operand *operand, size_t position,
                                const qx_shape *shape, size_t element)
{
    const char *place = "";
    for (size_t d = shape->rank; d-- > 0; element /= shape->dims[d]) {
        place = arena_print(&p->scratch, "%s%zu%s%s", d == 0 ? "[" : ", ", element % shape->dims[d],
                            d + 1 == shape->rank ? "]" : "", place);
    }
    if ((operand->roles & QX_REPEATED) != 0) {
        return arena_print(&p->scratch, "%s %zu%s%s", operand->name, position,
                           shape->rank != 0 ? " at " : "", place);
    }
    return arena_print(&p->scratch, "%s%s%s", shape->rank != 0 ? "" : "the ", operand->name, place);
}

const char *input_element_name(prober *p, size_t input, size_t element)
{
    return element_name(p, qx_input_operand(p->call->op, input), input,
                        &p->call->inputs[input].shape, element);
}

const char *focus_name(prober *p)
{
    return element_name(p, qx_output_operand(p->call->op, p->output), p->output,
                        &p->call->outputs[p->output].shape, p->focus);
}

bool conclude(prober *p, stage step, const char *format, ...)
{
    char sentence[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    p->found.step = step;
    if (p->found.count < MAX_STEP_SENTENCES) {
        p->found.sentences[p->found.count++] = arena_print(p->memory, "%s", sentence);
    }
    return true;
}
