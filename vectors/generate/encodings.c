// Scales and zero points for generated tensors.
#include "encodings.h"

float gen_ordinary_scale(gen_random *random)
{
    return gen_f32(random, -11, 1);
}

qx_tensor gen_quantized(gen_builder *b, qx_type type, gen_frame frame)
{
    const bool per_channel = frame.axis != GEN_PER_TENSOR;
    const size_t count = per_channel ? frame.shape.dims[frame.axis] : 1;
    float *scales = arena_take(&b->memory, count, sizeof *scales);
    int32_t *zero_points = arena_take(&b->memory, count, sizeof *zero_points);
    for (size_t c = 0; c < count; c++) {
        scales[c] = gen_ordinary_scale(&b->random);
        if (qx_type_in(type, QX_SMALL_TYPES) && !b->attrs.narrow) {
            const int64_t margin = (qx_type_max(type) - qx_type_min(type)) / 4;
            zero_points[c] = (int32_t)gen_between(&b->random, qx_type_min(type) + margin,
                                                  qx_type_max(type) - margin);
        }
    }
    qx_tensor tensor = gen_plain(type, frame.shape);
    tensor.quantization =
        (qx_quantization){count, scales, zero_points, per_channel, per_channel ? frame.axis : 0};
    return tensor;
}

float *gen_scales(const qx_tensor *tensor)
{
    return (float *)tensor->quantization.scales;
}

int32_t *gen_zero_points(const qx_tensor *tensor)
{
    return (int32_t *)tensor->quantization.zero_points;
}

void gen_unshare_quantization(gen_builder *b, qx_tensor *tensor)
{
    qx_quantization *lists = &tensor->quantization;
    if (lists->count != 0) {
        lists->scales = arena_copy(&b->memory, lists->scales, lists->count, sizeof(float));
    }
    if (lists->count != 0 && lists->zero_points != NULL) {
        lists->zero_points =
            arena_copy(&b->memory, lists->zero_points, lists->count, sizeof(int32_t));
    }
}

void gen_extreme_zero_points(gen_builder *b, const qx_tensor *tensor)
{
    if (!qx_type_in(tensor->type, QX_SMALL_TYPES)) {
        return;
    }
    const int64_t min = qx_type_min(tensor->type);
    const int64_t max = qx_type_max(tensor->type);
    const int64_t extremes[] = {min, max, min + 1, 128, max - 1, -129, 0, 256, -1, 127, 1};
    const size_t first = gen_turn(b, QX_COUNT_OF(extremes));
    for (size_t c = 0; c < tensor->quantization.count; c++) {
        const int64_t extreme = extremes[(first + c) % QX_COUNT_OF(extremes)];
        const bool fits = extreme >= min && extreme <= max;
        gen_zero_points(tensor)[c] = (int32_t)(fits ? extreme : gen_between(&b->random, min, max));
    }
}

void gen_end_zero_point(gen_builder *b, const qx_tensor *tensor)
{
    if (!gen_one_in(&b->random, 3)) {
        *gen_zero_points(tensor) = gen_one_in(&b->random, 2) ? INT8_MIN : INT8_MAX;
    }
}

size_t gen_channel_of(const qx_tensor *tensor, size_t element)
{
    const qx_quantization *quantization = &tensor->quantization;
    if (!quantization->per_channel) {
        return 0;
    }
    for (size_t d = (size_t)quantization->axis + 1; d < tensor->shape.rank; d++) {
        element /= tensor->shape.dims[d];
    }
    return element % quantization->count;
}

void gen_fill_codes(gen_builder *b, const qx_tensor *codes)
{
    const int64_t min = qx_type_min(codes->type);
    const int64_t max = qx_type_max(codes->type);
    const size_t count = qx_elements_of(codes);
    for (size_t i = 0; i < count; i++) {
        const int64_t edges[] = {min, max, qx_zero_point_of(codes, gen_channel_of(codes, i))};
        const size_t kind = gen_below(&b->random, 16);
        const int64_t code = kind < QX_COUNT_OF(edges) ? edges[kind]
                             : kind < 7                ? gen_any_size(&b->random, min, max)
                                                       : gen_between(&b->random, min, max);
        qx_store_element(codes->type, codes->data, i, code);
    }
}

void gen_count_codes(gen_builder *b, const qx_tensor *codes)
{
    const size_t stride = codes->type == QX_I16 ? 256 : 1;
    const size_t first = gen_turn(b, stride);
    const size_t count = qx_elements_of(codes);
    for (size_t i = 0; i < count; i++) {
        qx_store_element(codes->type, codes->data, i, (int64_t)(first + stride * i));
    }
    b->why = arena_print(&b->memory, "every %scode of %s", stride == 1 ? "" : "256th ",
                         qx_type_name(codes->type));
}

void gen_spoil_encoding(gen_builder *b, const qx_tensor *tensor, const char *subject, size_t fault)
{
    static const struct {
        uint32_t bits;
        const char *name;
    } scales[GEN_SCALE_FAULTS] = {
        {0x00000000, "zero"},     {0xbe800000, "negative"},      {0x7fc00000, "NaN"},
        {0x7f800000, "infinite"}, {0x80000000, "negative zero"},
    };
    const size_t last = tensor->quantization.count - 1;
    if (fault < GEN_SCALE_FAULTS) {
        gen_scales(tensor)[last] = qx_f32_of_bits(scales[fault].bits);
        b->why = arena_print(&b->memory, "the %s's last scale is %s", subject, scales[fault].name);
        return;
    }
    const bool wide = qx_type_in(tensor->type, QX_WIDE_TYPES);
    const bool above = fault == GEN_SCALE_FAULTS;
    const int64_t end = above ? qx_type_max(tensor->type) : qx_type_min(tensor->type);
    gen_zero_points(tensor)[last] = (int32_t)(wide ? 0 : end) + (above ? 1 : -1);
    b->why = arena_print(&b->memory, "the %s's last zero point is 1 %s what %s allows", subject,
                         above ? "above" : "below", qx_type_name(tensor->type));
}

void gen_spoil_shape(gen_builder *b, qx_tensor *tensor)
{
    qx_shape *shape = &tensor->shape;
    if (gen_turn(b, 2) == 0) {
        shape->dims[shape->rank++] = 1;
        b->why = "the shapes have the same number of elements, but not the same rank";
    } else {
        shape->dims[shape->rank - 1]--;
        b->why = "the shapes differ in their last dimension";
    }
}
