// Writes requests and reads replies.
#include "runner/exchange.h"

#include "core/elements.h"
#include "core/layers.h"
#include "core/stated.h"

static void put_attrs(const qx_wire_out *out, const qx_call *call)
{
    qx_attr given[QX_ATTR_COUNT];
    size_t count = 0;
    for (qx_attr attr = 0; attr < QX_ATTR_COUNT; attr++) {
        if (qx_reads_attr(call->op, call->attrs, attr) && !qx_attr_is_default(call->attrs, attr)) {
            given[count++] = attr;
        }
    }
    qx_put_number(out, count);
    for (size_t i = 0; i < count; i++) {
        int32_t words[QX_ATTR_MAX_WORDS];
        const size_t length = qx_attr_get(call->attrs, given[i], words);
        qx_put_number(out, given[i]);
        qx_put_number(out, length);
        for (size_t w = 0; w < length; w++) {
            qx_put_signed(out, words[w]);
        }
    }
}

static bool has_zero_points(const qx_tensor *tensor)
{
    for (size_t channel = 0; channel < tensor->quantization.count; channel++) {
        if (qx_zero_point_of(tensor, channel) != 0) {
            return true;
        }
    }
    return false;
}

// Absent zero points and zeros go alike, so that a fingerprint doesn't depend on the spelling.
static void put_description(const qx_wire_out *out, const qx_tensor *tensor, int flags)
{
    qx_put_number(out, tensor->type);
    if (tensor->type == QX_ABSENT) {
        return;
    }
    qx_put_number(out, tensor->shape.rank);
    for (size_t d = 0; d < tensor->shape.rank; d++) {
        qx_put_number(out, tensor->shape.dims[d]);
    }
    const qx_quantization *quantization = &tensor->quantization;
    const bool scales = quantization->count != 0 && quantization->scales != NULL;
    const bool zero_points = has_zero_points(tensor);
    qx_put_number(out, flags | (scales ? QX_WIRE_SCALES : 0) |
                           (zero_points ? QX_WIRE_ZERO_POINTS : 0) |
                           (quantization->per_channel ? QX_WIRE_PER_CHANNEL : 0));
    qx_put_signed(out, quantization->per_channel ? quantization->axis : 0);
    qx_put_number(out, quantization->count);
    qx_put_elements(out, QX_F32, quantization->scales, scales ? quantization->count : 0);
    qx_put_elements(out, QX_I32, quantization->zero_points, zero_points ? quantization->count : 0);
}

static void put_params(const qx_wire_out *out, const qx_call *call)
{
    qx_put_number(out, call->params != NULL);
    if (call->params == NULL) {
        return;
    }
    size_t length = 0;
    size_t count = 0;
    for (qx_param param = 0; param < QX_PARAM_COUNT; param++) {
        count += qx_param_values(call, param, &length) != NULL;
    }
    qx_put_number(out, count);
    for (qx_param param = 0; param < QX_PARAM_COUNT; param++) {
        const int32_t *values = qx_param_values(call, param, &length);
        if (values == NULL) {
            continue;
        }
        qx_put_number(out, param);
        qx_put_number(out, length);
        for (size_t i = 0; i < length; i++) {
            qx_put_signed(out, values[i]);
        }
    }
}

static void put_request(const qx_wire_out *out, const qx_call *call)
{
    qx_put_number(out, call->op);
    qx_put_number(out, call->profile);
    put_attrs(out, call);
    qx_put_number(out, call->input_count);
    qx_put_number(out, call->output_count);
    for (size_t i = 0; i < call->input_count; i++) {
        put_description(out, &call->inputs[i], 0);
    }
    const bool empty_params = call->params != NULL && qx_operation_of(call->op)->params == NULL;
    for (size_t i = 0; i < call->output_count; i++) {
        put_description(out, &call->outputs[i], empty_params ? QX_WIRE_EMPTY_PARAMS : 0);
    }
    if (qx_operation_of(call->op)->params != NULL) {
        put_params(out, call);
    }
    for (size_t i = 0; i < call->input_count; i++) {
        const qx_tensor *input = &call->inputs[i];
        if (qx_op_reads_data(call->op, i) && qx_tensor_bytes(input) != 0) {
            qx_put_elements(out, input->type, input->data, qx_elements_of(input));
        }
    }
}

void append_to_slot(void *self, const uint8_t *bytes, size_t count)
{
    qx_slot *filled = self;
    if (filled->start != NULL) {
        memcpy(filled->start + filled->size, bytes, count);
    }
    filled->size += count;
}

qx_wire_bytes request_of(const qx_call *call, arena *memory)
{
    qx_slot filled = {0};
    const qx_wire_out out = {append_to_slot, &filled};
    put_request(&out, call);
    filled = (qx_slot){.start = arena_take(memory, filled.size, 1)};
    put_request(&out, call);
    return (qx_wire_bytes){filled.start, filled.size};
}

static void mix(void *self, const uint8_t *bytes, size_t count)
{
    uint64_t *hash = self;
    for (size_t i = 0; i < count; i++) {
        *hash = (*hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    }
}

// FNV-1a of the request without the params that follow from the rest, which may grow in number.
uint64_t fingerprint_of(const qx_call *call)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    qx_call bare = *call;
    bare.params = qx_is_stated_by_params(call) ? call->params : NULL;
    put_request(&(qx_wire_out){mix, &hash}, &bare);
    return hash;
}

uint32_t variation_of(const vector_case *vector)
{
    return qx_digest(QX_DIGEST_START, vector->id, strlen(vector->id));
}

static answer get_findings(qx_wire_in *in, const qx_call *call, arena *memory)
{
    answer given = {.outputs = arena_take(memory, call->output_count, sizeof(void *))};
    given.found.status = (qx_status)qx_get_signed(in);
    given.found.misdeed = (qx_misdeed)qx_get_number(in, QX_MISDEED_COUNT - 1);
    given.found.slot = (size_t)qx_get_number(in, call->input_count + call->output_count);
    given.found.input_offset = (size_t)qx_get_number(in, UINT16_MAX);
    given.found.output_offset = (size_t)qx_get_number(in, UINT16_MAX);
    char subject[QX_WIRE_TEXT_MAX + 1];
    char cause[QX_WIRE_TEXT_MAX + 1];
    qx_get_text(in, subject);
    qx_get_text(in, cause);
    if (subject[0] != '\0' && cause[0] != '\0') {
        given.detail = arena_print(memory, "%s %s", subject, cause);
    }
    for (size_t i = 0; given.found.status == QX_OK && i < call->output_count; i++) {
        const qx_tensor *output = &call->outputs[i];
        const size_t bytes = qx_tensor_bytes(output);
        given.outputs[i] = arena_take(memory, bytes, 1);
        qx_get_elements(in, output->type, given.outputs[i],
                        bytes != 0 ? qx_elements_of(output) : 0);
    }
    return given;
}

answer get_reply(qx_wire_in *in, const qx_call *call, arena *memory)
{
    const qx_outcome outcome = (qx_outcome)qx_get_number(in, QX_GARBLED);
    answer given = {.transport_status = VERDICT_TOO_LARGE};
    if (outcome == QX_TRIED) {
        given = get_findings(in, call, memory);
    }
    if (in->broken || outcome == QX_GARBLED) {
        return (answer){.transport_status = VERDICT_HARNESS_ERROR,
                        .detail = in->broken ? "the reply is cut short or malformed"
                                             : "the target couldn't read the request"};
    }
    return given;
}
