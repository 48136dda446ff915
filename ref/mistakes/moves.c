// Mistakes of the layers that only move elements. Those that would read outside the input wrap.
#include "../moves.h"

#include "groups.h"

static int64_t code_at(const qx_tensor *input, ref_place place)
{
    return ref_code(input, ref_element_at(&input->shape, place.at));
}

static int64_t slice_in_steps_of_one(const evaluation *e, size_t i)
{
    const ref_place first = ref_sliced_from(e, 0);
    ref_place place = ref_sliced_from(e, i);
    for (size_t d = 0; d < e->in->shape.rank; d++) {
        if (e->slicing.entries[d] != QX_NO_ENTRY) {
            const int64_t distance = (int64_t)place.at[d] - (int64_t)first.at[d];
            const int64_t stride = ref_code(&e->in[3], e->slicing.entries[d]);
            place.at[d] = first.at[d] + (size_t)(distance / (stride < 0 ? -stride : stride));
        }
    }
    return code_at(e->in, place);
}

static int64_t slice_without_begin_mask(const evaluation *e, size_t i)
{
    qx_attrs attrs = *e->call->attrs;
    attrs.begin_mask = 0;
    qx_call call = *e->call;
    call.attrs = &attrs;
    evaluation unmasked = *e;
    unmasked.call = &call;
    ref_place place = ref_sliced_from(&unmasked, i);
    for (size_t d = 0; d < e->in->shape.rank; d++) {
        const size_t length = e->in->shape.dims[d];
        place.at[d] = (place.at[d] + length) % length;
    }
    return code_at(e->in, place);
}

static int64_t slice_as_one_run(const evaluation *e, size_t i)
{
    ref_place first = {{0}};
    for (size_t d = 0; d < e->in->shape.rank; d++) {
        first.at[d] = (size_t)ref_code(&e->in[1], d);
    }
    return ref_code(e->in, ref_element_at(&e->in->shape, first.at) + i);
}

static int64_t pieces_end_to_end(const evaluation *e, size_t i)
{
    if (e->call->op == QX_OP_PACK) {
        const qx_tensor *input = e->in;
        for (; i >= qx_elements_of(input); input++) {
            i -= qx_elements_of(input);
        }
        return ref_code(input, i);
    }
    for (size_t k = 0; k < e->output; k++) {
        i += qx_elements_of(&e->out[k]);
    }
    return ref_code(e->in, i);
}

static int64_t each_element_repeated(const evaluation *e, size_t i)
{
    ref_place place = ref_output_place(e, i);
    for (size_t d = 0; d < e->in->shape.rank; d++) {
        place.at[d] /= e->out->shape.dims[d] / e->in->shape.dims[d];
    }
    return code_at(e->in, place);
}

static int64_t whole_input_repeated(const evaluation *e, size_t i)
{
    ref_place place = {{0}};
    ref_coordinates(&e->in->shape, i, place.at); // which wraps
    return code_at(e->in, place);
}

static int64_t blocks_inside_channels(const evaluation *e, size_t i)
{
    const size_t b = (size_t)e->call->attrs->block_size;
    const ref_place p = ref_output_place(e, i);
    if (e->call->op == QX_OP_SPACE_TO_DEPTH) {
        return code_at(e->in, (ref_place){{p.at[0], p.at[1] * b + p.at[3] / b % b,
                                           p.at[2] * b + p.at[3] % b, p.at[3] / b / b}});
    }
    return code_at(e->in, (ref_place){{p.at[0], p.at[1] / b, p.at[2] / b,
                                       (p.at[3] * b + p.at[1] % b) * b + p.at[2] % b}});
}

static int64_t read_zero(const qx_tensor *old, size_t element)
{
    (void)old;
    (void)element;
    return 0;
}

// The margins in front move behind, so that the shapes still fit.
static int64_t read_margins_behind(const qx_tensor *old, size_t element)
{
    const int64_t both = ref_code(old, element & ~(size_t)1) + ref_code(old, element | 1);
    return element % 2 == 0 ? 0 : both;
}

static void without_front_margins(ref_misreading *copy)
{
    ref_recode_input(copy, 2, QX_I32, read_margins_behind);
}

static void without_value(ref_misreading *copy)
{
    ref_recode_input(copy, 1, copy->inputs[1].type, read_zero);
}

static void always_symmetric(ref_misreading *copy)
{
    copy->attrs.mode = QX_MODE_SYMMETRIC;
}

static void first_axis_only(ref_misreading *copy)
{
    copy->attrs.axes.count = copy->attrs.axes.count != 0;
}

static void without_half_pixels(ref_misreading *copy)
{
    copy->attrs.half_pixel_centers = false;
}

static void without_corners(ref_misreading *copy)
{
    copy->attrs.align_corners = false;
}

static void with_the_outputs_encoding(ref_misreading *copy)
{
    for (size_t k = 0; qx_concatenation_rescales(&copy->call) && k < copy->call.input_count; k++) {
        copy->inputs[k].quantization = copy->call.outputs->quantization;
    }
}

static int64_t nearest_in_integers(const evaluation *e, size_t i)
{
    const qx_attrs *attrs = e->call->attrs;
    ref_place place = ref_output_place(e, i);
    for (size_t d = 1; d <= 2; d++) {
        const uint64_t from = e->in->shape.dims[d];
        const uint64_t to = e->out->shape.dims[d];
        const uint64_t corners = attrs->align_corners && to > 1;
        const uint64_t halves =
            (2 * place.at[d] + attrs->half_pixel_centers) * (from - corners) / (to - corners);
        const uint64_t source = (halves + attrs->align_corners) / 2;
        place.at[d] = (size_t)(source < from ? source : from - 1);
    }
    return code_at(e->in, place);
}

static const ref_mistake mistakes[] = {
    {"slice-in-steps-of-one", "The port slices in steps of 1 or -1, whatever the strides.",
     "Copy a run in one piece only where the stride is 1.", ONLY(QX_OP_STRIDED_SLICE),
     .faults.element = slice_in_steps_of_one},
    {"begin-mask-ignored",
     "The port starts at `begin` where begin_mask says to start at an end of the dimension.",
     "Where a bit is set, start at 0, or at the last index if the stride is negative.",
     ONLY(QX_OP_STRIDED_SLICE), .faults.element = slice_without_begin_mask},
    {"slice-as-one-run", "The port copies a slice as one run from its first element.",
     "Step from row to row by the input's dimensions.", ONLY(QX_OP_SLICE),
     .faults.element = slice_as_one_run},
    {"pieces-end-to-end", "The port lays the pieces end to end, as if the axis were always 0.",
     "Copy a part of each piece for every position in front of the axis.",
     ONLY(QX_OP_PACK, QX_OP_UNPACK, QX_OP_SPLIT_V), .faults.element = pieces_end_to_end},
    {"tile-repeats-elements", "The port repeats each element, not the whole dimension.",
     "Position p comes from p modulo the input's length.", ONLY(QX_OP_TILE),
     .faults.element = each_element_repeated},
    {"whole-input-repeated",
     "The port repeats the whole input, as if only the first dimension grew.",
     "Repeat along each dimension in turn.", ONLY(QX_OP_TILE, QX_OP_BROADCAST_TO),
     .faults.element = whole_input_repeated},
    {"pixel-shuffle-order",
     "The port keeps a block's pixels together within each channel, as PyTorch's pixel_shuffle "
     "does.",
     "Keep each pixel's channels together: channel (i * block_size + j) * C + c.",
     ONLY(QX_OP_SPACE_TO_DEPTH, QX_OP_DEPTH_TO_SPACE), .faults.element = blocks_inside_channels,
     .likelihood = REF_COMMON},
    {"front-margins-ignored", "The port pads or crops only behind.",
     "Start the blocks at minus the margin in front.",
     ONLY(QX_OP_SPACE_TO_BATCH_ND, QX_OP_BATCH_TO_SPACE_ND), .misread = without_front_margins},
    {"pad-value-ignored", "The port pads with code 0, not with the given value.",
     "Pad with the value's code.", ONLY(QX_OP_PADV2), .misread = without_value},
    {"reflection-repeats-the-edge", "The port repeats the element at the edge in mode reflect.",
     "In mode reflect, position -1 comes from position 1.", ONLY(QX_OP_MIRROR_PAD),
     .misread = always_symmetric},
    {"one-axis-reversed", "The port reverses only the first of the axes.",
     "Reverse each axis in the list.", ONLY(QX_OP_REVERSE), .misread = first_axis_only},
    {"nearest-without-half-pixels",
     "The port ignores half_pixel_centers when it picks the nearest pixel.",
     "Add 0.5 to the output's position before scaling it.", ONLY(QX_OP_RESIZE_NEAREST_NEIGHBOR),
     .misread = without_half_pixels, .likelihood = REF_COMMON},
    {"nearest-without-corners", "The port ignores align_corners when it picks the nearest pixel.",
     "Scale by (n - 1) / (m - 1), and round in place of the floor.",
     ONLY(QX_OP_RESIZE_NEAREST_NEIGHBOR), .misread = without_corners},
    {"nearest-in-integers",
     "The port picks the nearest pixel in exact arithmetic, where the runtime has f32.",
     "Round the scale to f32, and then its product with the position.",
     ONLY(QX_OP_RESIZE_NEAREST_NEIGHBOR), .faults.element = nearest_in_integers},
    {"u8-joined-unscaled",
     "The port concatenates u8 codes without bringing them to the output's scale.",
     "Rescale each input whose scale or zero point isn't the output's.", ONLY(QX_OP_CONCATENATION),
     .misread = with_the_outputs_encoding},
};

const ref_group ref_move_mistakes = {"moves", mistakes, QX_COUNT_OF(mistakes)};
