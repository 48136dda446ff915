// Tensors of codes for quantize and dequantize.
#include "codes.h"

static void add_pair(gen_builder *b, qx_tensor codes, qx_tensor values)
{
    const bool quantizes = b->call.op == QX_OP_QUANTIZE;
    gen_input(b, quantizes ? values : codes);
    gen_output(b, quantizes ? codes : values);
}

// The reference knows what each runtime has; ask it with a small call.
static qx_types runtime_types(const gen_builder *b, bool per_channel)
{
    gen_builder probe;
    gen_begin(&probe, b->call.op, b->call.profile, (gen_random){0}, 0);
    probe.attrs.narrow = b->attrs.narrow;
    const gen_frame frame = {{1, {2}}, per_channel ? 0 : GEN_PER_TENSOR};
    add_pair(&probe, gen_quantized(&probe, QX_I64, frame), gen_list(QX_F32, 2));
    qx_tensor *codes = b->call.op == QX_OP_QUANTIZE ? probe.outputs : probe.inputs;
    qx_types types = 0;
    for (qx_type type = QX_I64; type <= QX_I4; type++) {
        codes->type = type;
        types |= gen_is_runtime_behaviour(&probe) ? QX_ONLY(type) : 0;
    }
    arena_clear(&probe.memory);
    return types;
}

qx_tensor gen_runtime_codes(gen_builder *b, qx_types types, gen_frame frame)
{
    qx_types present = types & runtime_types(b, frame.axis != GEN_PER_TENSOR);
    if (present == 0) {
        frame.axis = GEN_PER_TENSOR;
        present = types & runtime_types(b, false);
    }
    return gen_quantized(b, gen_type_turn(b, present), frame);
}

static qx_tensor explained_codes(gen_builder *b, gen_frame frame, const char *why)
{
    const qx_tensor codes = gen_runtime_codes(b, QX_INTEGER_TYPES, frame);
    if (!codes.quantization.per_channel) {
        frame.axis = GEN_PER_TENSOR;
    }
    b->why = arena_print(&b->memory, "%s: %s", gen_frame_text(b, frame), why);
    return codes;
}

qx_tensor gen_zero_point_codes(gen_builder *b)
{
    const gen_frame frame = gen_turn(b, 2) == 0 ? gen_any_axis(&b->random) : gen_row(37);
    const qx_tensor codes = gen_runtime_codes(b, QX_SMALL_TYPES, frame);
    gen_extreme_zero_points(b, &codes);
    b->why = codes.quantization.per_channel
                 ? "each channel has its own zero point, out to the ends of the type"
                 : arena_print(&b->memory, "a zero point of %d keeps its sign and all its bits",
                               (int)qx_zero_point_of(&codes, 0));
    return codes;
}

qx_tensor gen_strided_codes(gen_builder *b)
{
    return explained_codes(b, gen_axis_turn(b), "each element takes its own channel's scale");
}

qx_tensor gen_many_channel_codes(gen_builder *b)
{
    return explained_codes(b, gen_channels_turn(b),
                           "channels don't line up with vectors, nor fit a small counter");
}

// Half of them leave their zero points out, which stands for zeros.
qx_tensor gen_large_codes(gen_builder *b)
{
    qx_tensor codes = explained_codes(b, gen_large_turn(b), "it takes more than one tile");
    if (b->number % 2 == 0) {
        codes.quantization.zero_points = NULL;
    }
    return codes;
}

qx_tensor gen_long_run_codes(gen_builder *b)
{
    static const size_t lengths[] = {81, 130, 1025};
    const gen_frame frame = {{2, {3, GEN_TURN_OF(b, lengths)}}, 0};
    return explained_codes(b, frame, "a channel's long run may start inside a byte or a vector");
}

qx_tensor gen_long_codes(gen_builder *b)
{
    const qx_shape shape = gen_long_shape(b);
    const int32_t axis = gen_one_in(&b->random, 3) ? GEN_PER_TENSOR : (int32_t)shape.rank - 1;
    const qx_tensor codes = gen_runtime_codes(b, QX_ONLY(QX_I8), (gen_frame){shape, axis});
    gen_end_zero_point(b, &codes);
    b->why = GEN_LONG_AIM;
    return codes;
}

qx_tensor gen_empty_codes(gen_builder *b)
{
    return explained_codes(b, gen_empty_turn(b), "no elements is valid, and nothing is written");
}

qx_tensor gen_tail_codes(gen_builder *b)
{
    return explained_codes(b, gen_tail_turn(b), "the tail of a loop computes as its body does");
}

qx_tensor gen_extended_codes(gen_builder *b)
{
    const size_t form = gen_turn(b, b->call.op == QX_OP_QUANTIZE ? 3 : 2);
    gen_frame frame = form == 1 ? gen_any_axis(&b->random) : gen_body_and_tail(&b->random);
    qx_types lacking = QX_INTEGER_TYPES & ~runtime_types(b, form == 1);
    if (form == 2) {
        lacking = QX_SMALL_TYPES;
        frame = gen_one_in(&b->random, 2) ? gen_any_axis(&b->random) : frame;
    }
    const qx_tensor codes = gen_quantized(b, gen_type_turn(b, lacking), frame);
    if (form == 2) {
        b->attrs.narrow = true;
        gen_zero_points(&codes)[0] = codes.type == QX_U8 ? 1 : (int32_t)qx_type_min(codes.type);
    }
    b->why = arena_print(&b->memory, "the profile's formula holds for %s%s on %s",
                         form == 2 ? "a zero point with narrow " : "", qx_type_name(codes.type),
                         gen_frame_text(b, frame));
    return codes;
}

static void spoil_structure(gen_builder *b, qx_tensor *codes, qx_tensor *values, size_t fault)
{
    qx_quantization *quantization = &codes->quantization;
    switch (fault) {
    case 0:
    case 1:
        quantization->axis = fault == 0 ? (int32_t)codes->shape.rank : -1;
        b->why = fault == 0 ? "the axis equals the rank" : "the axis is negative";
        break;
    case 2:
        quantization->count--;
        b->why = "there is one scale fewer than channels";
        break;
    case 3:
        codes->shape.dims[quantization->axis]--;
        values->shape = codes->shape;
        b->why = "there is one scale more than channels";
        break;
    case 4:
        gen_spoil_shape(b, values);
        break;
    case 5:
        values->type = QX_F64;
        b->why = "the real values aren't f32";
        break;
    case 6:
        *codes = gen_quantized(b, QX_F32, (gen_frame){codes->shape, GEN_PER_TENSOR});
        b->why = "the codes are f32";
        break;
    default:
        codes->shape.dims[quantization->axis == 0 ? 1 : 0] = 0;
        values->shape = codes->shape;
        gen_scales(codes)[0] = 0;
        b->why = "a scale of zero is refused even when there are no elements";
    }
}

void gen_refused_conversion(gen_builder *b)
{
    const size_t fault = gen_turn(b, GEN_CONVERSION_FAULTS);
    const bool of_encoding = fault < GEN_ENCODING_FAULTS;
    gen_frame frame = {{2, {3, 5}}, gen_int(&b->random, 0, 1)};
    if (of_encoding && gen_turn(b, 2) == 0) {
        frame.axis = GEN_PER_TENSOR;
    }
    qx_tensor codes = gen_runtime_codes(b, QX_INTEGER_TYPES, frame);
    qx_tensor values = gen_plain(QX_F32, frame.shape);
    if (of_encoding) {
        gen_spoil_encoding(b, &codes, b->call.op == QX_OP_QUANTIZE ? "output" : "input", fault);
    } else {
        codes = gen_quantized(b, codes.type, frame);
        spoil_structure(b, &codes, &values, fault - GEN_ENCODING_FAULTS);
    }
    add_pair(b, codes, values);
}
