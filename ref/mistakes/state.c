// Mistakes in the layers that keep a state.
#include "core/lstm.h"
#include "groups.h"

#define LSTM ONLY(QX_OP_UNIDIRECTIONAL_SEQUENCE_LSTM)

static int64_t at_rest(const qx_tensor *state, size_t element)
{
    (void)element;
    return state->quantization.count != 0 ? qx_zero_point_of(state, 0) : 0;
}

static void forget_cell(ref_misreading *copy)
{
    ref_recode_input(copy, QX_LSTM_CELL, QX_I16, at_rest);
}

static void swap_gates(ref_misreading *copy)
{
    for (size_t first = QX_LSTM_WEIGHTS; first < QX_LSTM_HIDDEN; first += QX_GATES) {
        const qx_tensor kept = copy->inputs[first + QX_INPUT_GATE];
        copy->inputs[first + QX_INPUT_GATE] = copy->inputs[first + QX_FORGET_GATE];
        copy->inputs[first + QX_FORGET_GATE] = kept;
    }
}

// What a port reads in this place if it takes the batch to come first.
static int64_t batch_major(const qx_tensor *input, size_t element)
{
    const size_t *dims = input->shape.dims;
    const size_t row = element / dims[2];
    return ref_code(input, (row % dims[1] * dims[0] + row / dims[1]) * dims[2] + element % dims[2]);
}

static void ignore_time_major(ref_misreading *copy)
{
    if (copy->attrs.time_major) {
        ref_recode_input(copy, QX_LSTM_INPUT, copy->inputs[QX_LSTM_INPUT].type, batch_major);
    }
}

static void drop_clip(evaluation *e)
{
    e->params.cell_min = INT16_MIN;
    e->params.cell_max = INT16_MAX;
}

static void clip_to_zero(evaluation *e)
{
    if (e->params.cell_min == INT16_MIN) {
        e->params.cell_min = e->params.cell_max = 0;
    }
}

static void fix_cell_scale(evaluation *e)
{
    e->params.cell_scale_power = -12;
}

static void share_pairs(evaluation *e)
{
    for (size_t g = 0; g < QX_GATES; g++) {
        e->lists[QX_GATES + g] = e->lists[g];
        e->lists[QX_LSTM_PAIRS + QX_GATES + g] = e->lists[QX_LSTM_PAIRS + g];
    }
}

static void drop_hidden_offset(evaluation *e)
{
    e->params.output_offset = 0;
}

static const ref_mistake mistakes[] = {
    {"cell-state-reset", "The port starts an LSTM's cell at 0 in every call.",
     "Start from the cell state that the call gives.", LSTM, .misread = forget_cell,
     .likelihood = REF_COMMON},
    {"gates-swapped", "The port takes an LSTM's input gate for its forget gate, and the reverse.",
     "The operands' order is input, forget, cell, output; CMSIS-NN's struct starts with forget.",
     LSTM, .misread = swap_gates},
    {"time-major-ignored", "The port reads a time-major input as if the batch came first.",
     "With time_major, step t of sequence b is row t * batch + b.", LSTM,
     .misread = ignore_time_major},
    {"cell-clip-ignored", "The port doesn't clip an LSTM's cell.",
     "Clamp the cell to cell_min and cell_max at every step.", LSTM, .alter = drop_clip,
     .likelihood = REF_COMMON},
    {"cell-clipped-to-zero", "The port takes a cell_clip of 0 for a bound, and not for no clip.",
     "Clamp the cell to cell_min and cell_max at every step.", LSTM, .alter = clip_to_zero},
    {"cell-scale-fixed", "The port takes the tanh of an LSTM's cell as if its scale were 2^-12.",
     "Shift the cell by cell_scale_power + 12 first.", LSTM, .alter = fix_cell_scale},
    {"recurrent-multiplier-shared",
     "The port rescales a gate's recurrent sum with the multiplier of its input's sum.",
     "Rescale each of the two sums with its own pair, and then add them.", LSTM,
     .alter = share_pairs, .likelihood = REF_RARE},
    {"hidden-offset-dropped", "The port ignores the zero point of an LSTM's hidden state.",
     "Subtract output_offset before the recurrent sums, and add it to the result.", LSTM,
     .alter = drop_hidden_offset},
};

const ref_group ref_state_mistakes = {"state", mistakes, QX_COUNT_OF(mistakes)};
