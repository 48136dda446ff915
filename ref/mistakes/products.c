// Mistakes in batch_matmul, transpose_conv and the groups of conv2d.
#include "groups.h"
#include "matmul.h"

static ref_matmul_reading right_reading(const evaluation *e)
{
    return (ref_matmul_reading){ref_broadcast_matrix, e->call->attrs->adj_x, e->call->attrs->adj_y};
}

static int64_t code_as_read(const evaluation *e, size_t i, ref_matmul_reading reading)
{
    const ref_sum sum = ref_matmul_sum(e, i, reading);
    return ref_finish(e, i, ref_matmul_rescaled(e, i, &sum));
}

static int64_t without_adj_x(const evaluation *e, size_t i)
{
    ref_matmul_reading reading = right_reading(e);
    reading.adj_x = false;
    return code_as_read(e, i, reading);
}

static int64_t without_adj_y(const evaluation *e, size_t i)
{
    ref_matmul_reading reading = right_reading(e);
    reading.adj_y = false;
    return code_as_read(e, i, reading);
}

static int64_t always_adj_y(const evaluation *e, size_t i)
{
    ref_matmul_reading reading = right_reading(e);
    reading.adj_y = true;
    return code_as_read(e, i, reading);
}

static size_t repeated_matrix(const qx_shape *operand, const qx_shape *output, size_t batch)
{
    (void)output;
    size_t count = 1;
    for (size_t d = 0; d + 2 < operand->rank; d++) {
        count *= operand->dims[d];
    }
    return batch % count;
}

static int64_t with_repeated_batches(const evaluation *e, size_t i)
{
    ref_matmul_reading reading = right_reading(e);
    reading.matrix = repeated_matrix;
    return code_as_read(e, i, reading);
}

static void drop_second_offset(evaluation *e)
{
    e->params.input2_offset = 0;
}

static void swap_offsets(evaluation *e)
{
    const int32_t first = e->params.input_offset;
    e->params.input_offset = e->params.input2_offset;
    e->params.input2_offset = first;
}

static void keep_padding(evaluation *e)
{
    e->params.padding_top = e->params.padding_left = 0;
}

static size_t first_group(size_t channel, size_t groups, size_t channels)
{
    (void)channel, (void)groups, (void)channels;
    return 0;
}

static size_t interleaved_group(size_t channel, size_t groups, size_t channels)
{
    (void)channels;
    return channel % groups;
}

static bool contracts(qx_op op)
{
    return qx_op_is(op, QX_CONTRACTS);
}

static bool scatters(qx_op op)
{
    return qx_op_is(op, QX_SCATTERS);
}

#define SECOND_LAYOUT "It is [depth, columns], and [columns, depth] only with adj_y."
#define OWN_OFFSETS                                                                                \
    "Add input_offset to the first operand's codes, and input2_offset to the second's."
#define OWN_GROUP                                                                                  \
    "Output channel c is in group c / (output channels / groups), and reads that group's inputs."

static const ref_mistake mistakes[] = {
    {"adj-x-ignored", "The port reads the first operand as [rows, depth] even with adj_x.",
     "With adj_x it is [depth, rows].", ALL(contracts), .faults.element = without_adj_x},
    {"adj-y-ignored", "The port reads the second operand as [depth, columns] even with adj_y.",
     SECOND_LAYOUT, ALL(contracts), .faults.element = without_adj_y},
    {"second-operand-as-a-filter",
     "The port always reads the second operand as [columns, depth], like a fully connected filter.",
     SECOND_LAYOUT, ALL(contracts), .faults.element = always_adj_y, .likelihood = REF_COMMON},
    {"batches-repeated",
     "The port starts an operand's matrices over when they run out, in place of broadcasting.",
     "Give each batch dimension its own stride, which is 0 where its size is 1.", ALL(contracts),
     .faults.element = with_repeated_batches},
    {"second-offset-dropped", "The port takes the second operand to be symmetric, as weights are.",
     OWN_OFFSETS, ALL(contracts), .altered = REF_INPUT_OFFSETS, .alter = drop_second_offset,
     .likelihood = REF_COMMON},
    {"operand-offsets-swapped", "The port adds each operand's offset to the other's codes.",
     OWN_OFFSETS, ALL(contracts), .altered = REF_INPUT_OFFSETS, .alter = swap_offsets},
    {"padding-not-cropped",
     "The port keeps the first rows and columns of a transposed convolution, which its padding "
     "cuts off.",
     "Tap i of input position x goes to output position x * stride + i - padding.", ALL(scatters),
     .alter = keep_padding},
    {"first-group-for-all",
     "The port has every group of a convolution read the first group's inputs.", OWN_GROUP,
     ONLY(QX_OP_CONV2D), .faults.source_channel = first_group, .likelihood = REF_COMMON},
    {"groups-interleaved", "The port puts output channel c of a convolution in group c % groups.",
     OWN_GROUP, ONLY(QX_OP_CONV2D), .faults.source_channel = interleaved_group},
};

const ref_group ref_product_mistakes = {"products", mistakes, QX_COUNT_OF(mistakes)};
