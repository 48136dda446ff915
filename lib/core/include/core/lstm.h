// The operands and the geometry of unidirectional_sequence_lstm.
#ifndef QX_CORE_LSTM_H
#define QX_CORE_LSTM_H

#include <qexact/call.h>

// The order of the weights, of the biases and of the pairs.
enum {
    QX_INPUT_GATE,
    QX_FORGET_GATE,
    QX_CELL_GATE,
    QX_OUTPUT_GATE,
    QX_GATES
};

// Positions among the inputs. The three in the middle have one for each gate.
enum {
    QX_LSTM_INPUT = 0,
    QX_LSTM_WEIGHTS = 1,
    QX_LSTM_RECURRENT_WEIGHTS = 5,
    QX_LSTM_BIASES = 9,
    QX_LSTM_HIDDEN = 13,
    QX_LSTM_CELL = 14,
    QX_LSTM_INPUTS = 15
};

enum {
    QX_LSTM_NEXT_HIDDEN = 1,
    QX_LSTM_NEXT_CELL = 2
};

// The params' lists have a pair for each input from QX_LSTM_WEIGHTS up to QX_LSTM_BIASES.
#define QX_LSTM_PAIRS ((size_t)8)

// Of cell_scale_power. Above it, the argument of the cell's tanh would overflow 32 bits.
#define QX_LEAST_CELL_POWER (-30)
#define QX_MOST_CELL_POWER 2

typedef struct qx_lstm_shape {
    size_t batch;
    size_t steps;
    size_t depth;
    size_t units;
    size_t batch_stride; // in rows of the input, or of the output
    size_t step_stride;
} qx_lstm_shape;

// Of a call whose input has rank 3, and whose first weights have rank 2.
qx_lstm_shape qx_lstm_shape_of(const qx_call *call);

// The input that the weights of a pair multiply.
static inline size_t qx_lstm_source(size_t pair)
{
    return pair < QX_GATES ? QX_LSTM_INPUT : QX_LSTM_HIDDEN;
}

#endif
