// Sound calls with one operand changed, for each operand of the operation's row.
#include "families.h"
#include "layer_families.h"
#include "ref/ref.h"

typedef struct operand {
    qx_tensor *tensor;
    const char *name;
} operand;

static size_t operand_count(qx_op op)
{
    return (size_t)qx_operation_of(op)->input_operands + qx_operation_of(op)->output_operands;
}

// Inputs, then outputs; the last of a repeated one. It gets lists that no other tensor shares.
static operand operand_at(gen_builder *b, size_t index)
{
    const size_t inputs = qx_operation_of(b->call.op)->input_operands;
    const bool input = index < inputs;
    const size_t place = input ? index : index - inputs;
    const size_t last = (input ? b->call.input_count : b->call.output_count) - 1;
    const qx_operand *row = (input ? qx_input_operand : qx_output_operand)(b->call.op, place);
    const size_t at = (row->roles & QX_REPEATED) != 0 || place > last ? last : place;
    qx_tensor *tensor = (input ? b->inputs : b->outputs) + at;
    gen_unshare_quantization(b, tensor);
    return (operand){tensor, (input ? qx_input_operand : qx_output_operand)(b->call.op, at)->name};
}

static bool is_refused(const gen_builder *b)
{
    return ref_compute(&b->call, &(ref_run){0}) != QX_OK;
}

enum {
    OTHER_TYPE,
    HIGHER_RANK,
    LONGER_FIRST,
    LONGER_LAST,
    BAD_SCALE, // this and the rest need a quantized tensor
    BAD_ZERO_POINT,
    NEXT_ZERO_POINT,
    NO_QUANTIZATION,
    CHANGE_COUNT,
};

static const char *change(gen_builder *b, operand subject, size_t kind)
{
    qx_tensor *tensor = subject.tensor;
    qx_shape *shape = &tensor->shape;
    const char *how = "has no scale";
    if (kind == BAD_SCALE || kind == BAD_ZERO_POINT) {
        gen_spoil_encoding(b, tensor, subject.name,
                           kind == BAD_SCALE ? gen_below(&b->random, GEN_SCALE_FAULTS)
                                             : GEN_SCALE_FAULTS + gen_below(&b->random, 2));
        return b->why;
    }
    if (kind == OTHER_TYPE) {
        tensor->type = tensor->type == QX_F64 ? QX_I64 : QX_F64;
        how = "has a type of 64 bits";
    } else if (kind == HIGHER_RANK) {
        shape->dims[shape->rank++] = 1;
        how = "has a dimension too many";
    } else if (kind == LONGER_FIRST || kind == LONGER_LAST) {
        shape->dims[kind == LONGER_FIRST ? 0 : shape->rank - 1]++;
        how = kind == LONGER_FIRST ? "is 1 too long in its first dimension"
                                   : "is 1 too long in its last dimension";
    } else if (kind == NEXT_ZERO_POINT) {
        gen_zero_points(tensor)[tensor->quantization.count - 1]++;
        how = "has a zero point that is 1 too large";
    }
    if (kind == OTHER_TYPE || kind == NO_QUANTIZATION) {
        tensor->quantization = (qx_quantization){0};
    }
    if (kind < BAD_SCALE && tensor->data != NULL) {
        tensor->data = arena_take(&b->memory, qx_elements_of(tensor), sizeof(int64_t));
    }
    return arena_print(&b->memory, "the operand '%s' %s", subject.name, how);
}

static bool can_change(const qx_tensor *tensor, size_t kind)
{
    return tensor->type != QX_ABSENT && tensor->shape.rank != 0 &&
           tensor->shape.rank < QX_MAX_RANK &&
           (kind < BAD_SCALE ||
            (tensor->quantization.count != 0 && tensor->quantization.zero_points != NULL));
}

// Where the operation takes a change, the case has the next one that it refuses.
static void operand_refusals(gen_builder *b)
{
    gen_build_sound(b);
    const size_t count = operand_count(b->call.op) * CHANGE_COUNT;
    for (size_t i = b->number; i < b->number + count; i++) {
        const operand subject = operand_at(b, i % count / CHANGE_COUNT);
        const qx_tensor sound = *subject.tensor;
        if (can_change(&sound, i % CHANGE_COUNT)) {
            gen_unshare_quantization(b, subject.tensor);
            b->why = change(b, subject, i % CHANGE_COUNT);
            if (is_refused(b)) {
                return;
            }
            *subject.tensor = sound;
        }
    }
}

// Moves a positive number towards 0 or infinity, to just before or just after the call is refused.
static void move_to_limit(gen_builder *b, float *value, bool up, bool refused)
{
    uint32_t inside = qx_bits_of_f32(*value);
    uint32_t outside = up ? 0x7f800000 : 0;
    uint32_t trial = up ? outside - 1 : 1; // most numbers go all the way
    while (inside + 1 != outside && outside + 1 != inside) {
        *value = qx_f32_of_bits(trial);
        *(is_refused(b) ? &outside : &inside) = trial;
        trial = (inside + outside) / 2;
    }
    *value = qx_f32_of_bits(refused ? outside : inside);
}

static bool has_float_attribute(qx_op op)
{
    return qx_op_has_attr(op, QX_ATTR_ALPHA) || qx_op_has_attr(op, QX_ATTR_BETA);
}

static void limits(gen_builder *b)
{
    gen_build_sound(b);
    const qx_op op = b->call.op;
    const size_t count = operand_count(op);
    const size_t index = b->number / 4 % (count + has_float_attribute(op));
    const bool alpha = qx_op_has_attr(op, QX_ATTR_ALPHA);
    float *value = alpha ? &b->attrs.alpha : &b->attrs.beta;
    const char *name = alpha ? "alpha" : "beta";
    if (index < count) {
        operand subject = operand_at(b, index);
        subject = subject.tensor->quantization.count != 0 ? subject : operand_at(b, 0);
        value = gen_scales(subject.tensor) + subject.tensor->quantization.count - 1;
        name = arena_print(&b->memory, "last scale of '%s'", subject.name);
    }
    const bool refused = b->number % 2 == 1;
    const bool up = b->number / 2 % 2 == 0;
    move_to_limit(b, value, up, refused);
    b->rule = "the limits of scales and attributes";
    if (refused && !is_refused(b)) {
        b->why = arena_print(&b->memory, "the %s isn't read, and may be anything", name);
        return;
    }
    b->why = arena_print(&b->memory, "the %s is %sthe %s that is accepted", name,
                         refused ? "one place beyond " : "", up ? "greatest" : "least");
}

size_t gen_neighbour_families(qx_op op, gen_family *families)
{
    const uint32_t tflm = QX_BIT(QX_PROFILE_TFLM);
    const size_t operands = operand_count(op);
    families[0] =
        (gen_family){tflm, "operand-refusals", operand_refusals, operands * CHANGE_COUNT, 0};
    const size_t count = 4 * (operands + has_float_attribute(op));
    families[1] = (gen_family){tflm | GEN_F64 | GEN_ONNX, "limits", limits, count, count};
    return 2;
}
