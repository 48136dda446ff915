// Designed questions for layers that sum, and generated cases with other scales for the rest.
#include "fit_questions.h"

#include <math.h>
#include <stdlib.h>

#include "core/stated.h"
#include "vectors/generate.h"

#define CHANNELS 16
#define ROWS 4
#define SUMMING_CHANNELS 8
#define MAX_TAPS 4096
#define MAX_LONG_TAPS (1 << 18) // i8 products that pass 32 bits, and come back
#define MAX_AVERAGED 70000      // i8 codes that pass 24 bits
#define MAX_MODEL_BYTES 2048

// C leaves the order of arguments open, so two draws never stand side by side in one expression.
static int64_t between(fit_questioner *asker, int64_t min, int64_t max)
{
    if (asker->words_drawn % FIT_RANDOM_WORDS == 0) {
        const qx_tensor words = {QX_I64, {1, {FIT_RANDOM_WORDS}}, .data = asker->words};
        gen_any_values(&words, asker->seed + asker->words_drawn, "questions");
    }
    const uint64_t word = asker->words[asker->words_drawn++ % FIT_RANDOM_WORDS];
    return min + (int64_t)(word % (uint64_t)(max - min + 1));
}

static bool one_in(fit_questioner *asker, int64_t count)
{
    return between(asker, 1, count) == 1;
}

// In [1, 2), with the bits of an f32.
static double significand_of(fit_questioner *asker)
{
    return ldexp((double)between(asker, 1 << 23, (1 << 24) - 1), -23);
}

static int64_t limited(int64_t value, int64_t min, int64_t max)
{
    return value < min ? min : value > max ? max : value;
}

// A layer that sums, being designed.
typedef struct design {
    qx_call call;
    qx_attrs *attrs;
    qx_tensor *in; // the input, and in a weighted layer the filter and the bias
    qx_tensor *out;
    size_t taps[3]; // height, width, and the channels that one output reads
    size_t channels;
    double input_scale;
    double output_scale;
} design;

static qx_tensor tensor_of(qx_type type, qx_shape shape, size_t scales, arena *memory)
{
    qx_tensor made = {type, shape, {.count = scales, .per_channel = scales > 1}, NULL};
    made.quantization.scales = arena_take(memory, scales, sizeof(float));
    made.quantization.zero_points = arena_take(memory, scales, sizeof(int32_t));
    made.data = arena_take(memory, qx_bytes_of(type, qx_elements_of(&made)), 1);
    return made;
}

static void set_scale(const qx_tensor *tensor, size_t channel, double scale)
{
    ((float *)tensor->quantization.scales)[channel % tensor->quantization.count] = (float)scale;
}

static int64_t middle_of(qx_type type)
{
    return type == QX_U8 ? 128 : 0;
}

// `offset` from the middle of its codes, where the type may have one.
static void set_zero_point(const qx_tensor *tensor, int64_t offset)
{
    *(int32_t *)tensor->quantization.zero_points =
        tensor->type == QX_I16 ? 0 : (int32_t)(middle_of(tensor->type) + offset);
}

// The code nearest to `steps` from the zero point.
static void put(const qx_tensor *tensor, size_t element, int64_t steps)
{
    const int64_t code = steps + qx_zero_point_of(tensor, 0);
    qx_store_element(tensor->type, tensor->data, element,
                     limited(code, qx_type_min(tensor->type), qx_type_max(tensor->type)));
}

static design begin_design(const fit_questioner *asker, size_t inputs, arena *memory)
{
    design made = {.input_scale = 0x1p-4, .output_scale = 0x1p-4};
    made.attrs = arena_copy(memory, &(qx_attrs)QX_ATTRS_INIT, 1, sizeof *made.attrs);
    made.attrs->padding = QX_PADDING_VALID;
    made.in = arena_take(memory, inputs, sizeof *made.in);
    made.out = arena_take(memory, 1, sizeof *made.out);
    made.call =
        (qx_call){sizeof(qx_call),       asker->search->op, asker->label,      made.attrs,
                  .input_count = inputs, .inputs = made.in, .output_count = 1, .outputs = made.out};
    return made;
}

static qx_type draw_type(fit_questioner *asker)
{
    return asker->search->width == REF_16_BIT                         ? QX_I16
           : qx_op_is_weighted(asker->search->op) && one_in(asker, 4) ? QX_U8
                                                                      : QX_I8;
}

// Each channel has `rows` outputs, and each of those its own row of the input, or rows.
static design design_weighted(fit_questioner *asker, qx_type type, const size_t taps[3],
                              size_t channels, size_t rows, arena *memory)
{
    design made = begin_design(asker, 3, memory);
    const bool channelwise = qx_op_is(made.call.op, QX_CHANNELWISE);
    const size_t height = taps[0];
    const size_t width = taps[1] * (channelwise ? taps[2] : 1);
    const size_t depth = channelwise ? 1 : taps[2];
    memcpy(made.taps, (size_t[]){height, width, depth}, sizeof made.taps);
    made.channels = channels;
    qx_shape input = {2, {rows, height * width * depth}};
    qx_shape filter = {2, {channels, height * width * depth}};
    qx_shape output = {2, {rows, channels}};
    if (qx_op_is(made.call.op, QX_WINDOWED)) {
        const size_t last = channelwise ? channels : depth;
        input = (qx_shape){4, {1, height + rows - 1, width, last}};
        filter = (qx_shape){4, {channelwise ? 1 : channels, height, width, last}};
        output = (qx_shape){4, {1, rows, 1, channels}};
    }
    if (qx_op_is(made.call.op, QX_SCATTERS)) {
        // Every tap reaches one of these outputs.
        made.attrs->padding = QX_PADDING_SAME;
        output = (qx_shape){4, {1, height + rows - 1, width, channels}};
    }
    const size_t scales = type == QX_U8 || one_in(asker, 4) ? 1 : channels;
    made.in[0] = tensor_of(type, input, 1, memory);
    made.in[1] = tensor_of(type == QX_U8 ? QX_U8 : QX_I8, filter, scales, memory);
    made.in[1].quantization.axis = channelwise && scales > 1 ? 3 : 0;
    made.in[2] = tensor_of(type == QX_I16 && !one_in(asker, 3) ? QX_I64 : QX_I32,
                           (qx_shape){1, {channels}}, scales, memory);
    made.out[0] = tensor_of(type, output, 1, memory);
    set_zero_point(&made.in[0], 0);
    set_zero_point(&made.in[1], 0);
    set_zero_point(&made.out[0], between(asker, -20, 20));
    return made;
}

static void set_filter_scale(const design *layer, size_t channel, double scale)
{
    set_scale(&layer->in[0], 0, layer->input_scale);
    set_scale(&layer->in[1], channel, scale);
    set_scale(&layer->in[2], channel, layer->input_scale * (float)scale);
    set_scale(&layer->out[0], 0, layer->output_scale);
}

static void set_multiplier(const design *layer, size_t channel, double multiplier)
{
    set_filter_scale(layer, channel, multiplier * layer->output_scale / layer->input_scale);
}

static void put_weight(const design *layer, size_t channel, size_t tap, int64_t weight)
{
    const size_t count = layer->taps[0] * layer->taps[1] * layer->taps[2];
    put(&layer->in[1],
        qx_op_is(layer->call.op, QX_CHANNELWISE) ? tap * layer->channels + channel
                                                 : channel * count + tap,
        limited(weight, -127, 127));
}

// One tap, whose input in row r is first + r.
static design design_one_tap(fit_questioner *asker, int64_t first, arena *memory)
{
    const design made =
        design_weighted(asker, draw_type(asker), (size_t[]){1, 1, 1}, CHANNELS, ROWS, memory);
    const size_t count = qx_elements_of(&made.in[0]);
    for (size_t i = 0; i < count; i++) {
        put(&made.in[0], i, first + (int64_t)(i / (count / ROWS)));
    }
    return made;
}

// Small sums and powers of two, which every accumulator holds and every multiplier is exact in.
static qx_call ask_roundings(fit_questioner *asker, arena *memory)
{
    const design made = design_one_tap(asker, between(asker, -6, 3), memory);
    const int64_t reach = INT64_C(8) << between(asker, 0, 3);
    for (size_t c = 0; c < CHANNELS; c++) {
        set_multiplier(&made, c, ldexp(1, (int)between(asker, -4, -1)));
        put_weight(&made, c, 0, between(asker, -7, 7));
        put(&made.in[2], c, between(asker, -reach, reach));
    }
    return made.call;
}

// Products that rise and come back along one axis of the filter, from a bias of 0 or near 2^reach.
static void design_swing(fit_questioner *asker, const design *layer, size_t c, int reach,
                         int64_t input)
{
    const size_t *taps = layer->taps;
    const size_t count = taps[0] * taps[1] * taps[2];
    const int exponent = reach - one_in(asker, 4);
    const double size = ldexp(significand_of(asker), exponent);
    const int64_t weight =
        limited((int64_t)(2 * size / (double)count / (double)llabs(input)), 1, 127);
    const int64_t swing = weight * llabs(input) * (int64_t)count;
    const size_t axis = (size_t)between(asker, 0, 2);
    const size_t turn = one_in(asker, 3) ? taps[axis] : (taps[axis] + 1) / 2;
    const int64_t sign = one_in(asker, 2) ? 1 : -1;
    for (size_t tap = 0; tap < count; tap++) {
        const size_t at[3] = {tap / taps[2] / taps[1], tap / taps[2] % taps[1], tap % taps[2]};
        put_weight(layer, c, tap, (at[axis] < turn ? sign : -sign) * (weight - one_in(asker, 4)));
    }
    const int64_t biases[] = {0, (int64_t)size, (INT64_C(1) << reach) - swing / 8,
                              (INT64_C(1) << reach) - 1};
    const int64_t bias = biases[between(asker, 0, QX_COUNT_OF(biases) - 1)];
    put(&layer->in[2], c, one_in(asker, 2) ? bias : -bias);
    const int shown = layer->out[0].type == QX_I16 ? 14 : 6;
    const int extent = bias != 0 ? reach : ilogb(fmin((double)swing + 1, size));
    set_multiplier(layer, c, ldexp(1, (int)limited(shown - extent - one_in(asker, 2), -31, 0)));
}

static qx_call ask_weighted_sums(fit_questioner *asker, int reach, bool is_long, arena *memory)
{
    const qx_type type = draw_type(asker);
    // log2 of the input and of the number of taps. A weight gives the other 7 bits.
    const int input_bits = (int)limited(reach - 7, 1, type == QX_I16 ? 15 : 8);
    int tap_bits =
        (int)limited(reach + 2 - 7 - input_bits, 3, ilogb(is_long ? MAX_LONG_TAPS : MAX_TAPS));
    size_t taps[3] = {2, 2, 2};
    for (; tap_bits > 3; tap_bits--) {
        taps[qx_op_is(asker->search->op, QX_SCATTERS) ? 2 : between(asker, 0, 2)] *= 2;
    }
    const design made =
        design_weighted(asker, type, taps, is_long ? 2 : SUMMING_CHANNELS, 1, memory);
    const int64_t sign = one_in(asker, 2) ? 1 : -1;
    const int64_t input = sign * ((INT64_C(1) << input_bits) - 1);
    set_zero_point(&made.in[0],
                   input_bits == 8 ? (sign > 0 ? -128 : 127) : -sign * between(asker, 0, 127));
    for (size_t i = qx_elements_of(&made.in[0]); i-- > 0;) {
        put(&made.in[0], i, input);
    }
    for (size_t c = 0; c < made.channels; c++) {
        design_swing(asker, &made, c, reach, input);
    }
    return made.call;
}

static qx_call ask_averaged_sums(fit_questioner *asker, int reach, arena *memory)
{
    design made = begin_design(asker, 1, memory);
    const qx_type type = draw_type(asker);
    const int64_t top = qx_type_max(type);
    // Long sums are costly, so they seek only the likeliest width and the one that was found.
    const bool goes_far = reach == 23 || reach + 1 == asker->search->best.accumulator_bits;
    const size_t count =
        (size_t)limited(INT64_C(3) << limited(reach - ilogb((double)top + 1), 0, 30), 4,
                        goes_far ? MAX_AVERAGED : MAX_TAPS / ROWS);
    const size_t channels = count > MAX_TAPS ? 1 : ROWS;
    made.in[0] = tensor_of(type, (qx_shape){4, {1, 2, count / 2, channels}}, 1, memory);
    made.out[0] = tensor_of(type, (qx_shape){4, {1, 1, 1, channels}}, 1, memory);
    set_scale(&made.in[0], 0, made.input_scale);
    set_scale(&made.out[0], 0, made.input_scale);
    made.attrs->axes = (qx_list){2, {1, 2}};
    made.attrs->window[0] = 2;
    made.attrs->window[1] = (int32_t)(count / 2);
    for (size_t c = 0; c < channels; c++) {
        const int64_t code =
            limited((INT64_C(3) << reach) / (int64_t)count, 1, top) * (one_in(asker, 2) ? 1 : -1);
        const size_t turn = c % 2 == 0 ? count : count * 3 / 4;
        for (size_t i = 0; i < count / 2 * 2; i++) {
            put(&made.in[0], i * channels + c, i < turn ? code : -code);
        }
    }
    return made.call;
}

// What a bisection turns in one channel: its bias, or the bits of its filter's scale.
typedef struct knob {
    bool is_scale;
    int64_t low;
    int64_t high;
    int64_t code_at_low;
} knob;

static void turn(const design *layer, size_t channel, const knob *turned, int64_t value)
{
    if (turned->is_scale) {
        set_filter_scale(layer, channel, qx_f32_of_bits((uint32_t)value));
    } else {
        put(&layer->in[2], channel, value);
    }
}

// Leaves each channel just before or after a step of the output of the row whose input is 0.
static void bisect(fit_questioner *asker, const design *layer, knob *knobs)
{
    const qx_tensor *output = layer->out;
    for (bool first = true, open = true; open; first = false) {
        for (size_t c = 0; c < CHANNELS; c++) {
            turn(layer, c, &knobs[c],
                 first ? knobs[c].low : knobs[c].low + (knobs[c].high - knobs[c].low) / 2);
        }
        if (!fit_compute(asker->search, &asker->search->best, &layer->call, NULL)) {
            return;
        }
        open = false;
        for (size_t c = 0; c < CHANNELS; c++) {
            knob *each = &knobs[c];
            const int64_t code = qx_load_element(output->type, output->data, CHANNELS + c);
            const int64_t middle = each->low + (each->high - each->low) / 2;
            if (first) {
                each->code_at_low = code;
            } else {
                *(code == each->code_at_low ? &each->low : &each->high) = middle;
            }
            open |= each->high - each->low > 1;
        }
    }
    for (size_t c = 0; c < CHANNELS; c++) {
        turn(layer, c, &knobs[c], one_in(asker, 2) ? knobs[c].low : knobs[c].high);
    }
}

// The larger the accumulator at a step of the output, the more of the multiplier's bits it shows.
static qx_call ask_multipliers(fit_questioner *asker, arena *memory)
{
    design made = design_one_tap(asker, -1, memory);
    // With powers of two here, the multiplier has the scale's 24 bits, and so meets ties.
    if (!one_in(asker, 3)) {
        made.input_scale *= significand_of(asker);
        made.output_scale *= significand_of(asker);
    }
    const int held = asker->search->best.accumulator_bits;
    const int most =
        (int)limited(held != 0 ? held - 2 : 47, 1, made.in[2].type == QX_I64 ? 38 : 30);
    const bool per_channel = made.in[1].quantization.per_channel;
    const int shown = made.out[0].type == QX_I16 ? 13 : 5;
    knob knobs[CHANNELS];
    int bits = 0;
    double multiplier = 0;
    for (size_t c = 0; c < CHANNELS; c++) {
        if (per_channel || c == 0) {
            bits = one_in(asker, 2) ? most : (int)between(asker, 1, most);
            const int exponent =
                (int)limited(shown - bits - (one_in(asker, 4) ? between(asker, 0, 5) : 0), -31, 1);
            // Just below a power of two, rounding the multiplier carries.
            const int closeness = (int)between(asker, 1, 24);
            const double shortfall = ldexp(significand_of(asker), -closeness);
            multiplier = ldexp(one_in(asker, 4) ? 2 - shortfall : significand_of(asker), exponent);
            set_multiplier(&made, c, multiplier);
        }
        const int64_t size = between(asker, INT64_C(1) << (bits - 1), INT64_C(1) << bits);
        const int64_t bias = one_in(asker, 2) ? size : -size;
        put_weight(&made, c, 0, 1);
        put(&made.in[2], c, bias);
        const int64_t scale = qx_bits_of_f32(made.in[1].quantization.scales[per_channel ? c : 0]);
        const int64_t step = limited((int64_t)(1.5 / multiplier), 1, size);
        knobs[c] = per_channel && one_in(asker, 3) ? (knob){true, scale, scale + (1 << 23), 0}
                                                   : (knob){false, bias - step, bias + step / 2, 0};
    }
    bisect(asker, &made, knobs);
    return made.call;
}

static bool keep_model(void *user, const vector_case *vector)
{
    fit_questioner *asker = user;
    const qx_call *call = &vector->call;
    if (vector->error == QX_OK && !case_rests_on_project_rule(vector) &&
        ref_width_of(call) == asker->search->width && call_bytes(call) <= MAX_MODEL_BYTES &&
        qx_elements_of(&call->outputs[0]) >= ROWS) {
        const answer none = {.transport_status = VERDICT_UNSUPPORTED};
        asker->models[asker->model_count++] =
            &exhibit_of(vector, &none, asker->search->memory)->vector.call;
    }
    return asker->model_count < FIT_MAX_MODELS;
}

static const qx_tensor *with_powers_of_two(const qx_tensor *tensors, size_t count, arena *memory)
{
    qx_tensor *copies = arena_copy(memory, tensors, count, sizeof *copies);
    for (qx_tensor *each = copies; each < copies + count; each++) {
        const float *given = each->quantization.scales;
        float *scales = arena_take(memory, each->quantization.count, sizeof *scales);
        for (size_t c = 0; given != NULL && c < each->quantization.count; c++) {
            scales[c] = ldexpf(1, ilogbf(given[c]));
        }
        each->quantization.scales = given != NULL ? scales : NULL;
    }
    return copies;
}

static qx_call ask_like_the_suite(fit_questioner *asker, bool powers_of_two, arena *memory)
{
    if (!asker->has_models) {
        asker->has_models = true;
        gen_cases(&(gen_request){GEN_STANDARD, asker->seed, qx_op_set_of(asker->search->op),
                                 QX_BIT(asker->label)},
                  keep_model, asker);
    }
    if (asker->model_count == 0) {
        return (qx_call){0};
    }
    qx_call call = *asker->models[between(asker, 0, (int64_t)asker->model_count - 1)];
    if (powers_of_two && !qx_is_stated_by_params(&call)) {
        call.inputs = with_powers_of_two(call.inputs, call.input_count, memory);
        call.outputs = with_powers_of_two(call.outputs, call.output_count, memory);
    }
    return call;
}

qx_call fit_draw_long_sum(fit_questioner *asker, int reach, arena *memory)
{
    return ask_weighted_sums(asker, reach, true, memory);
}

int fit_opening_reach(const fit_questioner *asker, size_t nth)
{
    static const int reaches[] = {11, 15, 19, 23, 26, 29, 38, 45};
    return reaches[nth % (QX_COUNT_OF(reaches) - (asker->search->width == REF_8_BIT ? 2 : 0))];
}

int fit_any_reach(fit_questioner *asker)
{
    const int held = asker->search->best.accumulator_bits;
    if (held != 0 && !one_in(asker, 4)) {
        return held - 1;
    }
    return (int)between(asker, 4, asker->search->width == REF_16_BIT ? 47 : 30);
}

qx_call fit_draw_question(fit_questioner *asker, fit_stage stage, int reach, arena *memory)
{
    const qx_op op = asker->search->op;
    if (qx_op_is_weighted(op)) {
        return stage == FIT_ROUNDINGS ? ask_roundings(asker, memory)
               : stage == FIT_SUMS    ? ask_weighted_sums(asker, reach, false, memory)
                                      : ask_multipliers(asker, memory);
    }
    if (stage == FIT_SUMS && qx_op_is(op, QX_AVERAGES) && reach < 40) {
        return ask_averaged_sums(asker, reach, memory);
    }
    const bool has_multiplier = fit_has_stage(asker->search, FIT_MULTIPLIER);
    return ask_like_the_suite(asker, stage == FIT_ROUNDINGS && has_multiplier, memory);
}
