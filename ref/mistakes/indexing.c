// Mistakes in finding an element: its channel, its half of a byte, its place in a vector loop.
#include <math.h>

#include "groups.h"

// Elements in one step of the vector loop that these mistakes imagine.
#define LANES 16

static size_t as_if_first_axis(const qx_layout *layout, size_t element)
{
    return element / (layout->outer * layout->inner);
}

static size_t as_if_last_axis(const qx_layout *layout, size_t element)
{
    return element % layout->channels;
}

static size_t channel_in_8_bits(const qx_layout *layout, size_t element)
{
    return element / layout->inner % layout->channels % 256;
}

static double first_scale(const qx_tensor *codes, size_t channel)
{
    (void)channel;
    return codes->quantization.scales[0];
}

static bool in_tail(const qx_call *call, size_t element)
{
    return element >= qx_elements_of(call->outputs) / LANES * LANES;
}

static bool in_body(const qx_call *call, size_t element)
{
    return !in_tail(call, element);
}

static double round_to_even(double quotient)
{
    return ref_steps_of(QX_PROFILE_ONNX)->round(quotient);
}

static double truncate(double quotient)
{
    return isnan(quotient) ? 0 : trunc(quotient);
}

// The elements that a loop would peel off to reach an aligned output.
static bool before_alignment(const qx_call *call, size_t element)
{
    const size_t bytes = (0 - (uintptr_t)call->outputs->data) % LANES;
    return element * qx_type_bits(call->outputs->type) < bytes * 8;
}

static void write_one_more(const qx_call *call)
{
    const size_t count = qx_elements_of(call->outputs);
    if (count % LANES != 0) {
        ((uint8_t *)call->outputs->data)[qx_bytes_of(call->outputs->type, count)] = 0;
    }
}

// The spare half of a last byte reads as 0.
static int64_t read_other_half(const qx_tensor *old, size_t element)
{
    return (element ^ 1) < qx_elements_of(old) ? qx_load_element(QX_I4, old->data, element ^ 1) : 0;
}

static int64_t read_half_unsigned(const qx_tensor *old, size_t element)
{
    return qx_load_element(QX_I4, old->data, element) & 0xf;
}

static void reread_halves(ref_misreading *copy, qx_type type,
                          int64_t (*read)(const qx_tensor *, size_t))
{
    const size_t packed = qx_op_is_weighted(copy->call.op) ? 1 : 0;
    if (copy->inputs[packed].type == QX_I4) {
        ref_recode_input(copy, packed, type, read);
    }
}

static void read_halves_swapped(ref_misreading *copy)
{
    reread_halves(copy, QX_I4, read_other_half);
}

static void read_halves_unsigned(ref_misreading *copy)
{
    reread_halves(copy, QX_I8, read_half_unsigned);
}

static void write_halves_swapped(const qx_call *call)
{
    uint8_t *bytes = call->outputs->data;
    const size_t count =
        call->outputs->type == QX_I4 ? qx_bytes_of(QX_I4, qx_elements_of(call->outputs)) : 0;
    for (size_t i = 0; i < count; i++) {
        bytes[i] = (uint8_t)(bytes[i] << 4 | bytes[i] >> 4);
    }
}

#define PER_CHANNEL QUANTIZERS, QX_OP_DEQUANTIZE
#define FIND_THE_CHANNEL                                                                           \
    "Element i is in channel (i / inner) % channels, where inner is the product of the "           \
    "dimensions after the axis."
#define ONE_ARITHMETIC "Give the vector loop and the scalar code beside it the same rounding."

static bool has_i4_filter(qx_op op)
{
    return qx_op_is_weighted(op) && qx_type_in(QX_I4, qx_input_operand(op, 1)->types);
}

static const ref_mistake mistakes[] = {
    {"axis-0-assumed",
     "The port takes the channels for contiguous blocks, as if the axis were always 0.",
     FIND_THE_CHANNEL, ONLY(PER_CHANNEL), .faults.channel = as_if_first_axis},
    {"last-axis-assumed",
     "The port changes channel with every element, as if the axis were always the last.",
     FIND_THE_CHANNEL, ONLY(PER_CHANNEL), .faults.channel = as_if_last_axis,
     .likelihood = REF_COMMON},
    {"channel-in-8-bits",
     "The port counts channels in 8 bits, so channel 256 gets channel 0's parameters.",
     "Count channels in a size_t.", ONLY(PER_CHANNEL), .faults.channel = channel_in_8_bits,
     .likelihood = REF_RARE},
    {"first-scale-for-all", "The port uses channel 0's scale in every channel.",
     "Index the scales by channel.", ONLY(QX_OP_QUANTIZE, QX_OP_DEQUANTIZE),
     .faults.scale = first_scale},
    {"tail-skipped", "The port never writes the last n mod 16 elements.",
     "Finish the elements that don't fill a vector.", ALL(ref_op_has_tail),
     .symptom = REF_LEAVES_UNWRITTEN, .where = in_tail, .likelihood = REF_COMMON},
    {"tail-truncates",
     "The port's scalar code for the last n mod 16 elements casts where it should round.",
     ONE_ARITHMETIC, ONLY(QX_OP_QUANTIZE), .steps.round = truncate, .where = in_tail},
    {"tail-ties-to-even", "The port rounds ties to even in the last n mod 16 elements.",
     ONE_ARITHMETIC, ONLY(QX_OP_QUANTIZE), ref_in_fixed_point, .steps.round = round_to_even,
     .where = in_tail, .likelihood = REF_RARE},
    {"body-ties-to-even",
     "The port rounds ties to even in its vector loop, and rightly only in the last n mod 16 "
     "elements.",
     ONE_ARITHMETIC, ONLY(QX_OP_QUANTIZE), ref_in_fixed_point, .steps.round = round_to_even,
     .where = in_body, .likelihood = REF_RARE},
    {"wrong-when-misaligned", "The port's answer depends on where its buffers lie.",
     "Use unaligned loads and stores, or give the code that reaches alignment the same arithmetic.",
     ONLY(QX_OP_QUANTIZE), .symptom = REF_DEPENDS_ON_ALIGNMENT, .steps.round = truncate,
     .where = before_alignment},
    {"writes-past-the-end",
     "The port writes behind its output, as when it stores a whole vector for the last few "
     "elements.",
     "Mask the last store, or pass it through a buffer of your own.", ALL(ref_op_converts),
     .symptom = REF_WRITES_PAST_END, .miswrite = write_one_more},
    {"i4-nibbles-swapped", "The port takes the high half of a byte for the first i4 element.",
     "The first element is in the low half.", ALL_AND(has_i4_filter, PER_CHANNEL),
     .misread = read_halves_swapped, .miswrite = write_halves_swapped},
    {"i4-unsigned", "The port reads i4 codes as 0..15.", "Sign-extend each half of a byte.",
     ALL_AND(has_i4_filter, QX_OP_DEQUANTIZE), .misread = read_halves_unsigned},
};

const ref_group ref_stride_mistakes = {"strides", mistakes, QX_COUNT_OF(mistakes)};
