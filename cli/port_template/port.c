// A port to edit. `run` is the one function that qx needs: put your kernels behind it, and answer
// QX_UNSUPPORTED to whatever you don't have. As it stands, it computes TensorFlow Lite Micro's
// per-tensor int8 quantize and its int32 rescale.
#include <float.h>
#include <qexact/port.h>

static size_t element_count(const qx_tensor *tensor)
{
    size_t count = 1;
    for (size_t i = 0; i < tensor->shape.rank; i++) {
        count *= tensor->shape.dims[i];
    }
    return count;
}

static bool same_shape(const qx_tensor *a, const qx_tensor *b)
{
    bool same = a->shape.rank == b->shape.rank;
    for (size_t i = 0; same && i < a->shape.rank; i++) {
        same = a->shape.dims[i] == b->shape.dims[i];
    }
    return same;
}

static int32_t clamp(int64_t value, int32_t low, int32_t high)
{
    return (int32_t)(value < low ? low : value > high ? high : value);
}

// Ties go away from zero. NaN gives 0, and whatever is far outside int8 gives +-1024.
static int32_t round_quotient(float quotient)
{
    if (!(quotient > -1024 && quotient < 1024)) {
        return 1024 * ((quotient > 0) - (quotient < 0));
    }
    const int32_t whole = (int32_t)quotient;
    const float rest = quotient - (float)whole;
    return whole + (rest >= 0.5F) - (rest <= -0.5F);
}

static qx_status quantize(const qx_tensor *input, const qx_tensor *output, bool narrow)
{
    const qx_quantization *encoding = &output->quantization;
    if (input->type != QX_F32 || output->type != QX_I8 || encoding->per_channel ||
        encoding->count != 1 || encoding->scales == NULL || !same_shape(input, output)) {
        return QX_UNSUPPORTED;
    }
    const float scale = encoding->scales[0];
    const int32_t zero_point = encoding->zero_points != NULL ? encoding->zero_points[0] : 0;
    if (!(scale > 0 && scale <= FLT_MAX)) {
        return QX_ERROR_SCALE;
    }
    if (zero_point < INT8_MIN || zero_point > INT8_MAX) {
        return QX_ERROR_ZERO_POINT;
    }
    if (input->data == NULL && element_count(input) != 0) {
        return QX_ERROR_OVERFLOW; // only a tensor too large to exist comes without its data
    }
    const float *values = input->data;
    int8_t *codes = output->data;
    for (size_t i = 0; i < element_count(input); i++) {
        const int32_t code = round_quotient(values[i] / scale) + zero_point;
        codes[i] = (int8_t)clamp(code, INT8_MIN + narrow, INT8_MAX);
    }
    return QX_OK;
}

// accumulator * multiplier * 2^(shift - 31), rounded twice: ties up, then ties away from zero.
static int32_t rescale_one(int32_t accumulator, int32_t multiplier, int32_t shift)
{
    const int64_t factor = INT64_C(1) << clamp(shift, 0, 31);
    const int64_t product = (int64_t)clamp(accumulator * factor, INT32_MIN, INT32_MAX) * multiplier;
    const int64_t high = clamp((product + (INT64_C(1) << 30)) >> 31, INT32_MIN, INT32_MAX);
    const int64_t divisor = INT64_C(1) << -clamp(shift, -31, 0);
    return (int32_t)((high + (high < 0 ? -divisor : divisor) / 2) / divisor);
}

static qx_status rescale(const qx_tensor *inputs, const qx_tensor *output)
{
    for (size_t i = 0; i < 3; i++) {
        if (inputs[i].type != QX_I32 || output->type != QX_I32 || !same_shape(&inputs[i], output)) {
            return QX_UNSUPPORTED;
        }
    }
    const int32_t *accumulators = inputs[0].data;
    const int32_t *multipliers = inputs[1].data;
    const int32_t *shifts = inputs[2].data;
    int32_t *results = output->data;
    // A call that is refused must have written nothing, so check first.
    for (size_t i = 0; i < element_count(output); i++) {
        if (shifts[i] < -31) {
            return QX_ERROR_SCALE;
        }
    }
    for (size_t i = 0; i < element_count(output); i++) {
        results[i] = rescale_one(accumulators[i], multipliers[i], shifts[i]);
    }
    return QX_OK;
}

static qx_status run(void *self, const qx_call *call)
{
    (void)self;
    if (call->profile != QX_PROFILE_TFLM) {
        return QX_UNSUPPORTED;
    }
    switch (call->op) {
    case QX_OP_QUANTIZE:
        return quantize(call->inputs, call->outputs, call->attrs->narrow);
    case QX_OP_RESCALE:
        return rescale(call->inputs, call->outputs);
    default:
        return QX_UNSUPPORTED;
    }
}

const qx_port *qx_port_entry(void)
{
    static const qx_port port = {
        .size = sizeof(qx_port),
        .abi_version = QX_PORT_ABI_VERSION,
        .name = "my-port",
        .run = run,
    };
    return &port;
}
