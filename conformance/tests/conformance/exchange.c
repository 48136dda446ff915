// Calls and answers survive the wire, and a broken wire is noticed.
#include <criterion/criterion.h>

#include "calls.h"
#include "ref/ref.h"
#include "runner/exchange.h"
#include "runner/judge.h"
#include "vectors/generate.h"

static _Alignas(QX_MEMORY_ALIGNMENT) uint8_t block[1 << 16];
static uint8_t reply[1 << 16];
static size_t reply_size;

static void collect(void *self, const uint8_t *bytes, size_t count)
{
    (void)self;
    cr_assert_leq(reply_size + count, sizeof reply);
    memcpy(reply + reply_size, bytes, count);
    reply_size += count;
}

static verdict exchange(const vector_case *vector, qx_wire_bytes request, size_t room, size_t lost)
{
    qx_slot left = {block, room};
    qx_trial trial = {.port = &ref_port,
                      .allocator = {qx_take_from_block, &left},
                      .span = QX_MEMORY_ALIGNMENT,
                      .placements = 1};
    const qx_findings found =
        qx_try_request(&(qx_wire_in){qx_get_from_bytes, &request, false}, &trial);
    reply_size = 0;
    qx_put_reply(&(qx_wire_out){.put = collect}, &trial, &found);

    arena memory = {0};
    qx_wire_bytes replied = {reply, reply_size - lost};
    const answer given =
        get_reply(&(qx_wire_in){qx_get_from_bytes, &replied, false}, &vector->call, &memory);
    const verdict outcome = judge(vector, &given).outcome;
    arena_clear(&memory);
    return outcome;
}

static bool check_case(void *user, const vector_case *vector)
{
    arena memory = {0};
    const qx_wire_bytes request = request_of(&vector->call, &memory);
    cr_expect_eq(exchange(vector, request, sizeof block, 0), VERDICT_PASS, "%s", vector->id);
    cr_expect_eq(exchange(vector, request, 200, 0), VERDICT_TOO_LARGE, "%s", vector->id);
    cr_expect_eq(exchange(vector, request, sizeof block, 1), VERDICT_HARNESS_ERROR, "%s",
                 vector->id);
    const qx_wire_bytes cut = {request.next, draw(user) % request.left};
    cr_expect_eq(exchange(vector, cut, sizeof block, 0), VERDICT_HARNESS_ERROR, "%s", vector->id);

    const qx_wire_bytes newer = {LIST(uint8_t, QX_OP_COUNT, 0, 0), 3};
    cr_expect_eq(exchange(vector, newer, sizeof block, 0), VERDICT_UNSUPPORTED);
    arena_clear(&memory);
    return true;
}

Test(exchange, whole_requests_pass_and_cut_oversized_or_newer_ones_get_their_verdict)
{
    uint64_t state = 1;
    cr_assert(gen_cases(&(gen_request){.suite = GEN_SMOKE, .seed = GEN_DEFAULT_SEED}, check_case,
                        &state));
    cr_assert_neq(state, 1);
}

Test(exchange, a_request_has_the_documented_bytes)
{
    const qx_tensor input = VALUES(QX_F32, float, 1);
    const qx_tensor output = list_at(QX_I8, 1, NULL, PER_TENSOR(2, -1));
    qx_attrs attrs = QX_ATTRS_INIT;
    attrs.narrow = true;
    const qx_call call = call_of(QX_OP_QUANTIZE, QX_PROFILE_ONNX, &attrs, 1, &input, 1, &output);
    // clang-format off
    const uint8_t bytes[] = {
        0, 4, 1, 0, 1, 2, 1, 1,                              // quantize, onnx, narrow, two tensors
        2, 1, 1, 0, 0, 0,                                    // f32 [1]
        8, 1, 1, 3, 0, 1, 0, 0, 0, 0x40, 255, 255, 255, 255, // i8 [1], scale 2, zero point -1
        0, 0, 0x80, 0x3f,                                    // the input's data
    };
    // clang-format on
    arena memory = {0};
    const qx_wire_bytes request = request_of(&call, &memory);
    cr_assert_eq(request.left, sizeof bytes);
    cr_expect_arr_eq(request.next, bytes, sizeof bytes);
    cr_expect_eq(fingerprint_of(&call), UINT64_C(0xfcbf2742543cf7c8));
    arena_clear(&memory);
}

static qx_status note_params(void *self, const qx_call *call)
{
    *(bool *)self = call->params != NULL;
    return QX_UNSUPPORTED;
}

Test(exchange, empty_params_reach_the_port_and_stay_out_of_the_fingerprint)
{
    arena memory = {0};
    int8_t code = 1;
    const qx_tensor tensor = {.type = QX_I8, .data = &code};
    const qx_attrs attrs = QX_ATTRS_INIT;
    qx_call call = {.size = sizeof call,
                    .op = QX_OP_RESHAPE,
                    .attrs = &attrs,
                    .input_count = 1,
                    .inputs = &tensor,
                    .output_count = 1,
                    .outputs = &tensor};
    const uint64_t hash = fingerprint_of(&call);
    for (int valid = 0; valid < 2; valid++) {
        bool seen = !valid;
        const qx_port port = {.size = sizeof port, .self = &seen, .run = note_params};
        qx_slot left = {block, sizeof block};
        qx_trial trial = {.port = &port,
                          .allocator = {qx_take_from_block, &left},
                          .span = QX_MEMORY_ALIGNMENT,
                          .placements = 1};
        qx_wire_bytes request = request_of(&call, &memory);
        qx_try_request(&(qx_wire_in){.get = qx_get_from_bytes, .self = &request}, &trial);
        cr_expect_eq(seen, valid != 0);
        attach_params(&call, &memory);
        cr_expect_eq(fingerprint_of(&call), hash);
    }
    arena_clear(&memory);
}
