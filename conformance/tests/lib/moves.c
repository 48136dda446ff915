// The moves on indices and sizes that no suite has: every back end against the reference.
#include <criterion/criterion.h>

#include "calls.h"
#include "conformance/trial.h"
#include "vectors/generate.h"

// Returns the reference's status. The call's outputs have no data yet.
static qx_status expect_as_the_reference(qx_call call)
{
    arena memory = {0};
    qx_tensor *outputs = arena_copy(&memory, call.outputs, call.output_count, sizeof *outputs);
    size_t count = 0;
    for (size_t k = 0; k < call.output_count; k++) {
        outputs[k].data = arena_take(&memory, qx_tensor_bytes(&outputs[k]) + 1, 1);
        count += qx_elements_of(&outputs[k]);
    }
    call.outputs = outputs;
    const qx_status status = compute_on("ref", &call);
    int64_t *values = arena_take(&memory, count + 1, sizeof *values);
    int64_t *next = values;
    for (size_t k = 0; k < call.output_count; k++) {
        for (size_t i = 0; i < qx_elements_of(&outputs[k]); i++) {
            *next++ = qx_load_element(outputs[k].type, outputs[k].data, i);
        }
    }
    if (status == QX_OK) {
        expect_everywhere(&call, count, values);
    } else {
        expect_refused_everywhere(&call, status);
    }
    arena_clear(&memory);
    return status;
}

Test(moves, integers_find_the_nearest_pixels_that_f32_does)
{
    static int32_t positions[40000];
    for (int32_t i = 0; i < (int32_t)QX_COUNT_OF(positions); i++) {
        positions[i] = i;
    }
    uint64_t state = 1;
    for (int round = 0; round < 1200; round++) {
        const int64_t most = round % 100 == 0 ? (int64_t)QX_COUNT_OF(positions)
                             : round % 3 == 0 ? 6
                                              : 200;
        const size_t from = (size_t)draw_between(&state, 1, most);
        const size_t to = (size_t)draw_between(&state, 1, most);
        qx_attrs attrs = QX_ATTRS_INIT;
        attrs.align_corners = draw_between(&state, 0, 1) != 0;
        attrs.half_pixel_centers = draw_between(&state, 0, 1) != 0;
        const qx_tensor inputs[] = {{QX_I32, {4, {1, 1, from, 1}}, .data = positions},
                                    VALUES(QX_I32, int32_t, 1, (int32_t)to)};
        const qx_tensor output = {.type = QX_I32, .shape = {4, {1, 1, to, 1}}};
        cr_assert_eq(expect_as_the_reference(call_of(QX_OP_RESIZE_NEAREST_NEIGHBOR, QX_PROFILE_TFLM,
                                                     &attrs, 2, inputs, 1, &output)),
                     QX_OK);
    }
}

typedef struct tally {
    uint64_t state;
    size_t taken;
    size_t refused;
} tally;

static bool try_other_indices(void *user, const vector_case *vector)
{
    static const int64_t far[] = {INT32_MIN, INT32_MAX, INT64_MIN, INT64_MAX, INT64_C(1) << 32};
    tally *seen = user;
    const qx_call *call = &vector->call;
    for (size_t input = 1;
         vector->error == QX_OK && qx_elements_of(call->outputs) < 200 && input < call->input_count;
         input++) {
        const qx_tensor *list = &call->inputs[input];
        const size_t count = qx_elements_of(list);
        for (int round = 0; round < 3 && count != 0; round++) {
            const size_t at = draw(&seen->state) % count;
            const int64_t sound = qx_load_element(list->type, list->data, at);
            const int64_t other =
                round == 0 ? far[draw(&seen->state) % QX_COUNT_OF(far)]
                           : draw_between(&seen->state, -4, 4) + (round == 1 ? sound : 0);
            qx_store_element(list->type, list->data, at, other);
            const qx_status status = expect_as_the_reference(*call);
            qx_store_element(list->type, list->data, at, sound);
            cr_assert(status == QX_OK || status == QX_ERROR_INDEX, "%s", vector->id);
            seen->taken += status == QX_OK;
            seen->refused += status != QX_OK;
        }
    }
    return true;
}

Test(moves, any_index_gives_the_references_answer_or_is_refused_with_nothing_written)
{
    gen_request request = {.seed = 5};
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        if (qx_op_is(op, QX_ONLY_MOVES) && qx_input_is(op, 1, QX_INDICES)) {
            qx_op_set_add(&request.ops, op);
        }
    }
    tally seen = {.state = 1};
    gen_cases(&request, try_other_indices, &seen);
    cr_expect(seen.taken > 500 && seen.refused > 500, "%zu and %zu", seen.taken, seen.refused);
}

Test(moves, u8_codes_are_joined_alike_at_any_ratio_of_scales)
{
    uint8_t codes[256];
    for (size_t i = 0; i < sizeof codes; i++) {
        codes[i] = (uint8_t)i;
    }
    qx_attrs attrs = QX_ATTRS_INIT;
    attrs.has_axis = true;
    uint64_t state = 1;
    size_t refused = 0;
    for (int round = 0; round < 400; round++) {
        const int reach = round % 2 == 0 ? 2 : 100;
        const float scale = draw_scale(&state, -reach, reach);
        const float output_scale = draw_scale(&state, -reach, reach);
        const int32_t zx = (int32_t)draw_between(&state, 0, 255);
        const int32_t zy = (int32_t)draw_between(&state, 0, 255);
        const qx_tensor input = list_at(QX_U8, sizeof codes, codes, PER_TENSOR(scale, zx));
        const qx_tensor output = list_at(QX_U8, sizeof codes, NULL, PER_TENSOR(output_scale, zy));
        refused += expect_as_the_reference(call_of(QX_OP_CONCATENATION, QX_PROFILE_TFLM, &attrs, 1,
                                                   &input, 1, &output)) == QX_ERROR_SCALE;
    }
    cr_expect(refused > 20 && refused < 200, "%zu", refused);
}
