// Families and data of the binary layers on numbers as they stand.
#include <float.h>
#include <math.h>

#include "binary.h"

static bool divides(const gen_builder *b)
{
    return b->call.op == QX_OP_DIV || b->call.op == QX_OP_FLOOR_DIV;
}

// Operands up to this size give no result beyond the type.
static int64_t safe_size(const gen_builder *b, qx_type type)
{
    switch (b->call.op) {
    case QX_OP_ADD:
    case QX_OP_SUB:
        return INT32_MAX / 2;
    case QX_OP_MUL:
        return 46340;
    case QX_OP_SQUARED_DIFFERENCE:
        return 46340 / 2;
    default:
        return qx_type_max(type);
    }
}

static int64_t draw_integer(gen_builder *b, qx_type type, gen_style style)
{
    const int64_t max = safe_size(b, type);
    const int64_t min = type == QX_U8 ? 0 : -max;
    if (style == GEN_EXTREMES) {
        const int64_t inwards = gen_int(&b->random, 0, 2);
        return gen_one_in(&b->random, 2) ? min + inwards : max - inwards;
    }
    if (style == GEN_TIES || b->attrs.activation != QX_ACTIVATION_NONE) {
        return gen_int(&b->random, -9, 9);
    }
    return type == QX_U8 ? gen_between(&b->random, min, max) : gen_any_size(&b->random, min, max);
}

// With the ties, tenths and whole numbers: their quotients lie on and beside integers.
static double draw_real(gen_builder *b, gen_style style)
{
    const int sign = gen_sign(&b->random);
    if (style == GEN_EXTREMES) {
        static const double ends[] = {0, FLT_TRUE_MIN, FLT_MIN, 1, 0x1p24, FLT_MAX};
        return sign * (gen_one_in(&b->random, 2) ? ends[gen_below(&b->random, QX_COUNT_OF(ends))]
                                                 : gen_f32(&b->random, -126, 127));
    }
    if (style == GEN_TIES) {
        const int count = gen_int(&b->random, 0, 40);
        return sign * (count / (gen_one_in(&b->random, 2) ? 10.0 : 1.0));
    }
    return sign * (double)gen_f32(&b->random, -6, 5);
}

void gen_fill_plain(gen_builder *b, gen_style style)
{
    for (size_t k = 0; k < 2; k++) {
        const qx_tensor *operand = &b->inputs[k];
        const bool is_divisor = k == 1 && divides(b);
        for (size_t i = qx_elements_of(operand); i-- > 0;) {
            if (operand->type == QX_F32) {
                const double value = draw_real(b, style);
                gen_put_f32(operand, i, is_divisor && value == 0 ? 3 : value);
            } else {
                const int64_t value = draw_integer(b, operand->type, style);
                gen_put(operand, i, is_divisor && value == 0 ? 3 : value);
            }
        }
    }
}

static qx_types plain_types_of(const gen_builder *b)
{
    return qx_input_operand(b->call.op, 0)->types & ~QX_ACTIVATION_TYPES;
}

static void numbers(gen_builder *b)
{
    const qx_type type = gen_type_turn(b, plain_types_of(b));
    const gen_style style = (gen_style)gen_turn(b, GEN_EXTREMES + 1);
    qx_shape shapes[2];
    gen_pair_shapes(b, shapes);
    gen_describe_pair(b, type, shapes[0], shapes[1]);
    gen_fill_plain(b, style);
    gen_explain(b, "numbers that have no scale");
}

// Every pair of the values at which arithmetic ends.
static void extensions(gen_builder *b)
{
    static const int64_t reals[] = {0,          0x80000000, 0x3f800000, 0xc0400000, 0x7f7fffff,
                                    0x7f800000, 0xff800000, 0xffc00001, 0x7f800001};
    const bool compares = b->call.op == QX_OP_MINIMUM || b->call.op == QX_OP_MAXIMUM;
    const qx_types codes = b->call.op == QX_OP_FLOOR_DIV ? gen_types_of(b->call.op) : 0;
    const qx_type type = compares ? QX_F32 : gen_type_turn(b, plain_types_of(b) | codes);
    const int64_t min = qx_type_min(type);
    const int64_t max = qx_type_max(type);
    const int64_t integers[QX_COUNT_OF(reals)] = {0, 1, -1, 2, -7, 46341, max, min, min + 1};
    const size_t count = QX_COUNT_OF(reals);
    gen_describe_pair(b, type, (qx_shape){2, {count, 1}}, (qx_shape){1, {count}});
    for (size_t i = 0; i < 2 * count; i++) {
        const qx_tensor *operand = &b->inputs[i / count];
        if (type == QX_F32) {
            qx_store_element(type, operand->data, i % count, reals[i % count]);
        } else {
            gen_put(operand, i % count, integers[i % count]);
        }
    }
    gen_explain(b, "overflow, division by zero and NaN");
}

const gen_family gen_plain_arithmetic_families[] = {
    {GEN_TFLM | GEN_F64, "numbers", numbers, 24, 6},
    {GEN_LITERT, "numbers", numbers, 0, 24},
    {QX_BIT(QX_PROFILE_TFLM), "extensions", extensions, 4, 0},
    {0},
};
