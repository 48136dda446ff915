// The cases that convert a buffer, and their data.
#include <math.h>
#include <stdlib.h>

#include "buffers.h"
#include "core/elements.h"
#include "recipes.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct family {
    const char *name;
    const char *yardstick;
    conversion recipe;
} family;

// In the first-level cache, in the outer ones, and in memory.
static const size_t sizes[] = {4096, 262144, 33554432};

// For the curves: from where the cost of a call shows, to the largest of those.
#define SMALLEST_SIZE 256

static const family at_every_size[] = {
    {"quantize", "xnnpack", {QUANTIZE(QX_I8)}},
    {"dequantize", "xnnpack", {DEQUANTIZE(QX_I8)}},
    {"f16", "xnnpack", {DEQUANTIZE(QX_F16)}},
    {"requantize", "naive", {.op = QX_OP_REQUANTIZE, .from = QX_I8, .to = QX_I8}},
    {"quantize-xnnpack", "xnnpack", {QUANTIZE(QX_I8), .profile = QX_PROFILE_XNNPACK}},
};

static const family in_first_cache[] = {
    {"quantize-ties", "xnnpack", {QUANTIZE(QX_I8), .data = TIES}},
    {"quantize-nans", "xnnpack", {QUANTIZE(QX_I8), .data = NANS}},
    {"quantize-rare-nans", "xnnpack", {QUANTIZE(QX_I8), .data = RARE_NANS}},
    {"quantize-onnx", "xnnpack", {QUANTIZE(QX_I8), .profile = QX_PROFILE_ONNX}},
    {"quantize-i4", "scalar", {QUANTIZE(QX_I4)}},
    {"quantize-i16", "scalar", {QUANTIZE(QX_I16)}},
    {"dequantize-i4", "scalar", {DEQUANTIZE(QX_I4)}},
    {"dequantize-i16", "scalar", {DEQUANTIZE(QX_I16)}},
};

static const family by_channel[] = {
    {"quantize-channels", "scalar", {QUANTIZE(QX_I8), .per_channel = true, .axis = 1}},
    {"dequantize-channels", "scalar", {DEQUANTIZE(QX_I8), .per_channel = true, .axis = 1}},
    {"symmetric-channels", "scalar", {SYMMETRIC, .per_channel = true, .axis = 1}},
};

// Outer, channels and inner, with about 65536 elements each.
static const size_t layouts[][3] = {
    {21845, 3, 1}, {4096, 16, 1}, {978, 67, 1},  {64, 1024, 1}, {512, 64, 2},
    {341, 64, 3},  {1, 7281, 9},  {1, 2427, 27}, {10, 64, 100}, {22, 3, 1000},
};

static float scale_of(size_t channel)
{
    return 0.1F + 0.001F * (float)(channel % 97);
}

// A little wider than i8 holds at the first scale, so that some values are clamped.
static float real_value(flavour data, unsigned short seed[3])
{
    const double steps = erand48(seed) * 270 - 135;
    const double nan_share = data == NANS ? 0.5 : data == RARE_NANS ? 0.01 : 0;
    if (nan_share > 0 && erand48(seed) < nan_share) {
        return NAN;
    }
    return (float)(data == TIES ? floor(steps) + 0.5 : steps) * scale_of(0);
}

static void fill(const qx_tensor *tensor, flavour data)
{
    // Halves lose the top bit of their exponent, so that none is infinite or NaN.
    const int64_t kept_bits = tensor->type == QX_F16 ? 0xbfff : -1;
    unsigned short seed[3] = {1, 2, 3};
    const size_t count = qx_elements_of(tensor);
    for (size_t i = 0; i < count; i++) {
        const int64_t element = tensor->type == QX_F32 ? qx_bits_of_f32(real_value(data, seed))
                                                       : (nrand48(seed) >> 8) & kept_bits;
        qx_store_element(tensor->type, tensor->data, i, element);
    }
}

static qx_quantization quantization_of(const conversion *recipe, float factor, int32_t zero_point,
                                       arena *memory)
{
    const size_t count = recipe->per_channel ? recipe->shape.dims[recipe->axis] : 1;
    float *scales = arena_take(memory, count, sizeof *scales);
    int32_t *zero_points = arena_take(memory, count, sizeof *zero_points);
    for (size_t c = 0; c < count; c++) {
        scales[c] = scale_of(c) * factor;
        zero_points[c] = zero_point + (int32_t)(c % 7);
    }
    return (qx_quantization){count, scales, zero_points, recipe->per_channel, recipe->axis};
}

workload build_conversion(const void *opaque, arena *memory)
{
    const conversion *recipe = opaque;
    const bool chooses_scales = recipe->op == QX_OP_QUANTIZE_SYMMETRIC;
    qx_attrs attrs = QX_ATTRS_INIT;
    qx_tensor input = {.type = recipe->from, .shape = recipe->shape};
    qx_tensor outputs[2] = {{.type = recipe->to, .shape = recipe->shape}};
    input.data = input_buffer(memory, tensor_bytes(&input));
    fill(&input, recipe->data);
    if (qx_type_in(input.type, QX_INTEGER_TYPES)) {
        input.quantization = quantization_of(recipe, 1, -3, memory);
    }
    if (chooses_scales) {
        attrs.has_axis = true;
        attrs.axis = recipe->axis;
        outputs[1] = (qx_tensor){.type = QX_F32, .shape = {1, {input.shape.dims[attrs.axis]}}};
    } else if (recipe->op == QX_OP_QUANTIZE) {
        outputs[0].quantization = quantization_of(recipe, 1, -3, memory);
    } else if (recipe->op == QX_OP_REQUANTIZE) {
        outputs[0].quantization = quantization_of(recipe, 1.37F, 5, memory);
    }
    const qx_call call = {
        .size = sizeof call,
        .op = recipe->op,
        .profile = recipe->profile,
        .attrs = arena_copy(memory, &attrs, 1, sizeof attrs),
        .input_count = 1,
        .inputs = arena_copy(memory, &input, 1, sizeof input),
        .output_count = chooses_scales ? 2 : 1,
        .outputs = arena_copy(memory, outputs, 2, sizeof outputs[0]),
    };
    return (workload){.call = call, .work = (double)qx_elements_of(&input), .unit = "Gelem/s"};
}

static void add(case_list *list, const family *row, const char *variant, qx_shape shape,
                size_t size)
{
    conversion *recipe = arena_copy(&list->memory, &row->recipe, 1, sizeof *recipe);
    recipe->shape = shape;
    const char *name = arena_print(&list->memory, "%s/%s", row->name, variant);
    case_list_add(list, (bench_case){name, row->yardstick, build_conversion, recipe, size});
}

static void add_flat(case_list *list, const family *row, size_t count, bool on_curve)
{
    add(list, row, arena_print(&list->memory, "%zu", count), (qx_shape){1, {count}},
        on_curve ? count : 0);
}

bool is_usual_size(size_t size)
{
    return size == sizes[0] || size == sizes[1] || size == sizes[2];
}

void add_conversion_cases(case_list *list)
{
    for (size_t f = 0; f < COUNT_OF(at_every_size); f++) {
        for (size_t size = SMALLEST_SIZE; size <= sizes[2]; size *= 2) {
            if (list->every_size || is_usual_size(size)) {
                add_flat(list, &at_every_size[f], size, true);
            }
        }
    }
    for (int32_t axis = 0; axis < 2; axis++) {
        const family row = {"symmetric", "naive", {SYMMETRIC, .per_channel = true, .axis = axis}};
        add(list, &row, axis == 0 ? "first" : "last", (qx_shape){2, {1024, 1024}}, 0);
    }
    for (size_t f = 0; f < COUNT_OF(in_first_cache); f++) {
        add_flat(list, &in_first_cache[f], sizes[0], false);
    }
    for (size_t f = 0; f < COUNT_OF(by_channel); f++) {
        for (size_t s = 0; s < COUNT_OF(layouts); s++) {
            const size_t *dims = layouts[s];
            add(list, &by_channel[f],
                arena_print(&list->memory, "%zux%zux%zu", dims[0], dims[1], dims[2]),
                (qx_shape){3, {dims[0], dims[1], dims[2]}}, 0);
        }
    }
}
