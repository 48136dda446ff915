// The things about a call that can be changed one at a time, from its operation's traits and roles.
#include <math.h>

#include "core/layers.h"
#include "drafts.h"
#include "factors.h"
#include "shape_knobs.h"

// The settings of choices, in words.
static const qx_names truth = {(const char *const[]){"off", "on"}, 2};
static const qx_names biases = {
    (const char *const[QX_I32 + 1]){[QX_ABSENT] = "absent", [QX_I64] = "i64", [QX_I32] = "i32"},
    QX_I32 + 1};
static const qx_names scalings = {(const char *const[]){"per tensor", "per channel"}, 2};

void add_knob(knob_list *knobs, knob added)
{
    if (knobs->count < MAX_KNOBS) {
        knobs->each[knobs->count++] = added;
    }
}

static float first_scale(const qx_tensor *tensor)
{
    const qx_quantization *encoding = &tensor->quantization;
    return encoding->scales != NULL && encoding->count != 0 ? encoding->scales[0] : 1;
}

static void retype(draft *d, qx_tensor *tensor, qx_type type)
{
    const qx_type old = tensor->type;
    tensor->type = type;
    if (tensor->quantization.count == 0 || !qx_type_in(type, QX_INTEGER_TYPES)) {
        tensor->quantization = (qx_quantization){0};
        return;
    }
    const int32_t moved = qx_zero_point_of(tensor, 0) + 128 * ((type == QX_U8) - (old == QX_U8));
    const bool fits = moved >= qx_type_min(type) && moved <= qx_type_max(type) && type != QX_I16;
    if (tensor->quantization.count == 1 || old == QX_U8 || type == QX_U8) {
        set_encoding(d, tensor, first_scale(tensor), fits ? moved : 0);
    }
}

static void set_bias(draft *d, size_t unused, int64_t type)
{
    (void)unused;
    qx_tensor *inputs = arena_take(d->memory, 3, sizeof *inputs);
    memcpy(inputs, d->in, 2 * sizeof *inputs);
    if (type != QX_ABSENT) {
        inputs[2] = (qx_tensor){.type = (qx_type)type,
                                .shape = {1, {d->out->shape.dims[d->out->shape.rank - 1]}}};
    }
    d->call.inputs = d->in = inputs;
    d->call.input_count = 3;
}

enum {
    WHOLE_LAYER,
    INPUT_ALONE,
    OUTPUT_ALONE,
    FILTER_ALONE
};

static void set_type(draft *d, size_t which, int64_t value)
{
    const qx_type type = (qx_type)value;
    const qx_type old = d->in->type;
    if (which != WHOLE_LAYER) {
        retype(d, which == OUTPUT_ALONE ? d->out : &d->in[which == FILTER_ALONE], type);
        return;
    }
    for (size_t i = 0; i < d->call.input_count; i++) {
        if (d->in[i].type == old && !qx_input_is(d->call.op, i, QX_CONSTANT | QX_INDICES)) {
            retype(d, &d->in[i], type);
        }
    }
    for (size_t i = 0; i < d->call.output_count; i++) {
        if (d->out[i].type == old) {
            retype(d, &d->out[i], type);
        }
    }
    if (qx_op_is_weighted(d->call.op)) {
        if (type == QX_U8 || old == QX_U8) {
            retype(d, &d->in[1], type == QX_U8 ? QX_U8 : QX_I8);
            set_encoding(d, &d->in[1], first_scale(&d->in[1]), type == QX_U8 ? 128 : 0);
        }
        if (qx_bias_of(&d->call) != NULL) {
            set_bias(d, 0, type == QX_I16 ? QX_I64 : QX_I32);
        }
    }
}

static void add_type(knob_list *knobs, const char *name, size_t which, qx_type type)
{
    add_knob(knobs, (knob){name, KNOB_CHOICE, type, QX_I8, QX_I32, QX_I4, &qx_type_names, set_type,
                           which});
}

static void set_per_channel(draft *d, size_t unused, int64_t value)
{
    (void)unused;
    qx_tensor *filter = &d->in[1];
    set_encoding(d, filter, first_scale(filter), qx_zero_point_of(filter, 0));
    filter->quantization.per_channel = value != 0;
    filter->quantization.axis =
        qx_op_is(d->call.op, QX_CHANNELWISE) ? (int32_t)filter->shape.rank - 1 : 0;
}

// Pools and moves have one encoding throughout.
static bool shares_encoding(qx_op op)
{
    return qx_op_is(op, QX_ONLY_MOVES) || (qx_op_is(op, QX_WINDOWED) && !qx_op_is_weighted(op));
}

static void set_zero_point(draft *d, size_t operand, int64_t value)
{
    const size_t inputs = d->call.input_count;
    for (size_t i = 0; i < inputs + d->call.output_count; i++) {
        qx_tensor *tensor = i < inputs ? &d->in[i] : &d->out[i - inputs];
        if (shares_encoding(d->call.op) || i == (operand == 2 ? inputs : operand)) {
            int32_t *list = arena_take(d->memory, tensor->quantization.count, sizeof *list);
            for (size_t c = 0; c < tensor->quantization.count; c++) {
                list[c] = (int32_t)value;
            }
            tensor->quantization.zero_points = tensor->quantization.count != 0 ? list : NULL;
        }
    }
}

static void add_zero_point(knob_list *knobs, const draft *d, const char *name, size_t operand)
{
    const qx_tensor *tensor = operand == 2 ? d->out : &d->in[operand];
    const bool symmetric = (tensor->type == QX_I16 && qx_op_is_layer(d->call.op)) ||
                           (operand == 1 && qx_op_is_weighted(d->call.op) && tensor->type != QX_U8);
    const int32_t zero_point = operand_zero_point(&d->call, operand);
    if (tensor->quantization.count != 0 && qx_type_in(tensor->type, QX_SMALL_TYPES)) {
        add_knob(knobs,
                 (knob){name, KNOB_CODE, zero_point, 0, symmetric ? 0 : qx_type_min(tensor->type),
                        symmetric ? 0 : qx_type_max(tensor->type), NULL, set_zero_point, operand});
    }
}

enum {
    SCALE_AS_IT_IS,
    SCALE_OF_INPUT,
    SCALE_DOUBLED,
    SCALE_HALVED,
    SCALE_LARGER,
    SCALE_SMALLER
};
static const qx_names scale_changes = {(const char *const[]){"its own", "the input's", "doubled",
                                                             "halved", "64 times as large",
                                                             "64 times as small"},
                                       6};

static void set_output_scale(draft *d, size_t unused, int64_t change)
{
    (void)unused;
    static const float factors[] = {1, 1, 2, 0.5F, 64, 0x1p-6F};
    set_encoding(d, d->out,
                 first_scale(change == SCALE_OF_INPUT ? d->in : d->out) * factors[change],
                 qx_zero_point_of(d->out, 0));
}

// `which` is the attribute's number, times QX_ATTR_MAX_WORDS, plus that of its word.
static void set_word(draft *d, size_t which, int64_t value)
{
    const qx_attr attr = (qx_attr)(which / QX_ATTR_MAX_WORDS);
    int32_t words[QX_ATTR_MAX_WORDS] = {0};
    const size_t count = qx_attr_get(d->attrs, attr, words);
    if ((attr == QX_ATTR_ADJ_X || attr == QX_ATTR_ADJ_Y) && words[0] != value) {
        qx_shape *shape = &d->in[attr == QX_ATTR_ADJ_Y].shape;
        const size_t last = shape->dims[shape->rank - 1];
        shape->dims[shape->rank - 1] = shape->dims[shape->rank - 2];
        shape->dims[shape->rank - 2] = last;
    }
    words[which % QX_ATTR_MAX_WORDS] = (int32_t)value;
    qx_attr_set(d->attrs, attr, words, count);
    if (attr == QX_ATTR_PADDING && value != QX_PADDING_EXPLICIT) {
        d->attrs->paddings = (qx_list){0};
    }
    make_room_for_window(d);
}

static void add_attribute(knob_list *knobs, const draft *d, qx_attr attr, bool choices)
{
    const qx_attribute *about = &qx_attributes[attr];
    int32_t words[QX_ATTR_MAX_WORDS] = {0};
    const size_t count = qx_attr_get(d->attrs, attr, words);
    const size_t first = (size_t)attr * QX_ATTR_MAX_WORDS;
    const int64_t rank = (int64_t)d->in->shape.rank;
    knob added = {about->name, KNOB_CHOICE, words[0], 0, 0, 1, &truth, set_word, first};
    if (about->kind == QX_KIND_NAME) {
        added.most = (int64_t)about->names->count - 1;
        added.words = about->names;
        added.plain = attr == QX_ATTR_PADDING ? QX_PADDING_VALID : 0;
    } else if (attr == QX_ATTR_AXIS && qx_op_is_layer(d->call.op)) {
        added = (knob){"axis", KNOB_CHOICE, words[0], 0, -rank, rank - 1, NULL, set_word, first};
    } else if (about->kind != QX_KIND_BOOL) {
        const int64_t least = about->kind == QX_KIND_PAIR;
        const bool are_sizes = least != 0 || about->kind == QX_KIND_PAIRS ||
                               (about->kind == QX_KIND_I32 && attr != QX_ATTR_AXIS);
        for (size_t i = 0; !choices && are_sizes && i < count; i++) {
            const char *name = about->kind == QX_KIND_PAIRS ? arena_print(d->memory, "%s[%zu][%zu]",
                                                                          about->name, i / 2, i % 2)
                               : least != 0 ? arena_print(d->memory, "the %s along the %s",
                                                          about->name, i == 0 ? "height" : "width")
                                            : about->name;
            add_knob(knobs, (knob){name, KNOB_SIZE, words[i], least, least, MOST_OF_A_SIZE, NULL,
                                   set_word, first + i});
        }
        return;
    }
    if (choices) {
        add_knob(knobs, added);
    }
}

static void add_attributes(knob_list *knobs, const draft *d, bool choices)
{
    for (qx_attr attr = 0; attr < QX_ATTR_COUNT; attr++) {
        const bool idle =
            attr == QX_ATTR_ACCUMULATOR && (d->in->type != QX_I16 || qx_bias_of(&d->call) != NULL);
        if (qx_reads_attr(d->call.op, d->attrs, attr) && !idle) {
            add_attribute(knobs, d, attr, choices);
        }
    }
}

static void add_weighted_choices(knob_list *knobs, const draft *d)
{
    const qx_tensor *bias = qx_bias_of(&d->call);
    const qx_type type = bias != NULL ? bias->type : QX_ABSENT;
    // Two knobs, since the types between are none that a bias has.
    add_knob(knobs, (knob){"the bias", KNOB_CHOICE, type, type, bias != NULL ? QX_ABSENT : QX_I32,
                           bias != NULL ? QX_ABSENT : QX_I32, &biases, set_bias, 0});
    add_knob(knobs,
             (knob){"the bias", KNOB_CHOICE, type, QX_I32, QX_I64, QX_I32, &biases, set_bias, 0});
    add_type(knobs, "the filter's type", FILTER_ALONE, d->in[1].type);
    add_knob(knobs, (knob){"the filter's scales", KNOB_CHOICE, d->in[1].quantization.per_channel, 0,
                           0, 1, &scalings, set_per_channel, 0});
}

void list_knobs(const draft *of, knob_list *knobs)
{
    const qx_op op = of->call.op;
    knobs->count = 0;
    if (qx_type_in(of->in->type, QX_INTEGER_TYPES)) {
        add_type(knobs, "the type", WHOLE_LAYER, of->in->type);
    }
    if (!qx_op_is_layer(op) && qx_type_in(of->in->type, QX_INTEGER_TYPES)) {
        add_type(knobs, "the input's type", INPUT_ALONE, of->in->type);
    }
    if (qx_type_in(of->out->type, QX_INTEGER_TYPES)) {
        add_type(knobs, "the output's type", OUTPUT_ALONE, of->out->type);
        if (qx_op_is_layer(op) && of->out->type == of->in->type) {
            knobs->each[knobs->count - 1].plain = of->out->type;
        }
    }
    if (qx_op_is_weighted(op)) {
        add_weighted_choices(knobs, of);
    }
    add_attributes(knobs, of, true);
    if (!shares_encoding(op) && of->out->quantization.count == 1) {
        add_knob(knobs, (knob){"the output's scale", KNOB_CHOICE, 0, 0, 0, SCALE_SMALLER,
                               &scale_changes, set_output_scale, 0});
    }
    add_zero_point(knobs, of, shares_encoding(op) ? "the zero point" : "the input's zero point", 0);
    if (qx_op_is(op, QX_WEIGHTED | QX_BROADCASTS | QX_CONTRACTS)) {
        add_zero_point(
            knobs, of,
            qx_op_is_weighted(op) ? "the filter's zero point" : "the second input's zero point", 1);
    }
    if (!shares_encoding(op)) {
        add_zero_point(knobs, of, "the output's zero point", 2);
    }
    add_shape_knobs(knobs, of);
    add_attributes(knobs, of, false);
}
