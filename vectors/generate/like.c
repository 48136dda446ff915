// Cases with the description of a given call, and data that seeks its edges.
#include "vectors/generate.h"

#include "core/stated.h"
#include "layer_data.h"
#include "own_edges.h"
#include "ref/ref.h"

// After the styles comes the variant that keeps the given constants.
#define OWN_CONSTANTS GEN_STYLE_COUNT

static const struct {
    const char *name;
    const char *why;
} variants[] = {
    [GEN_SPREAD] = {"spread", "random data that spreads the outputs over their range"},
    [GEN_TIES] = {"ties", "data on and beside rounding ties"},
    [GEN_EXTREMES] = {"extremes", "data at the ends of its types"},
    [GEN_PAIR_SUMS] = {"pair-sums", "runs of the ends of the types, for the largest sums"},
    [OWN_CONSTANTS] = {"own-weights", "new inputs for the given weights and bias"},
};

static void copy_description(gen_builder *b, const qx_call *model)
{
    b->given = model;
    b->attrs = *model->attrs;
    for (size_t i = 0; i < model->input_count; i++) {
        qx_tensor *input = gen_input(b, model->inputs[i]);
        if (qx_input_is(model->op, i, QX_INDICES) && model->inputs[i].data != NULL) {
            input->data = model->inputs[i].data;
        }
    }
    for (size_t i = 0; i < model->output_count; i++) {
        gen_output(b, model->outputs[i]);
    }
}

void gen_keep_given_data(gen_builder *b, size_t first)
{
    for (size_t i = first; i < b->given->input_count; i++) {
        if (b->given->inputs[i].data != NULL) {
            b->inputs[i].data = b->given->inputs[i].data;
        }
    }
}

static void fill(gen_builder *b, gen_style style)
{
    const ref_profile *profile = ref_pause_profile();
    gen_fill_layer(b, style == OWN_CONSTANTS ? GEN_SPREAD : style);
    if (style == OWN_CONSTANTS) {
        gen_keep_given_data(b, 1);
        gen_fill_for_weights(b);
    }
    ref_resume_profile(profile);
}

qx_status gen_like_check(const qx_call *model, qx_reason *reason)
{
    qx_call bare = *model;
    bare.reason = reason;
    QX_TRY(qx_check_description(&bare));
    if (qx_is_stated_by_params(model)) {
        return qx_refuse(reason, QX_ERROR_SCALE, "params",
                         "alone can't guide new data; give the tensors scales");
    }
    gen_builder b;
    gen_begin(&b, model->op, model->profile, (gen_random){0}, 0);
    copy_description(&b, model);
    attach_params(&b.call, &b.memory);
    b.call.reason = reason;
    for (size_t i = 0; i < model->input_count; i++) {
        if (qx_input_is(model->op, i, QX_INDICES) && model->inputs[i].data == NULL) {
            gen_fill_layer(&b, GEN_SPREAD); // zeros may be no valid indices
            break;
        }
    }
    gen_keep_given_data(&b, 1);
    const qx_status status = b.call.params != NULL ? QX_OK : ref_compute(&b.call, &(ref_run){0});
    arena_clear(&b.memory);
    return status;
}

static size_t variant_count(const qx_call *model)
{
    if (!qx_op_reads_data(model->op, 0)) {
        return 1;
    }
    if (!qx_op_is_layer(model->op)) {
        return GEN_PAIR_SUMS;
    }
    return GEN_STYLE_COUNT + (qx_op_is_weighted(model->op) && model->inputs[1].data != NULL);
}

// Further cases, which aim at the arithmetic of the profile in use.
static bool give_own_edges(const qx_call *model, const char *id, const gen_request *request,
                           size_t count, bool keeps_constants, case_sink sink, void *user)
{
    const ref_arithmetic *own = ref_arithmetic_of(ref_profile_in_use(), model);
    if (own == NULL) {
        return true;
    }
    const gen_neighbours near =
        gen_neighbours_of(own, model->op, model->profile, ref_width_of(model));
    const bool keeps_weights = keeps_constants && variant_count(model) > OWN_CONSTANTS;
    bool wanted = true;
    for (size_t i = 0; wanted && i < count; i++) {
        gen_builder b;
        gen_begin(&b, model->op, model->profile, (gen_random){0}, i);
        const char *own_id =
            arena_print(&b.memory, "%s/%s/%zu", id, gen_own_family(own, &b.memory), i + 1);
        b.random = gen_stream(request->seed, own_id);
        b.why = "data on which the profile file's arithmetic parts from its neighbours";
        copy_description(&b, model);
        fill(&b, keeps_weights ? OWN_CONSTANTS : GEN_TIES);
        if (keeps_constants) {
            gen_keep_given_data(&b, 1);
        }
        gen_aim_data(&b, &near, keeps_constants);
        if (keeps_constants) {
            gen_keep_given_data(&b, 0);
        }
        const vector_case next = gen_finish(&b, own_id);
        wanted = sink(user, &next);
        arena_clear(&b.memory);
    }
    return wanted;
}

static bool give_variants(const qx_call *model, const char *id, const gen_request *request,
                          bool keeps_constants, case_sink sink, void *user)
{
    static const size_t rounds[] = {[GEN_SMOKE] = 1, [GEN_STANDARD] = 4, [GEN_FULL] = 40};
    const size_t styles = variant_count(model);
    const size_t count = styles == 1 ? 1 : styles * rounds[request->suite];
    bool wanted = true;
    for (size_t i = 0; wanted && i < count; i++) {
        // These two reach their aim by choosing the weights.
        if (keeps_constants && styles > OWN_CONSTANTS &&
            (i % styles == GEN_SPREAD || i % styles == GEN_TIES)) {
            continue;
        }
        gen_builder b;
        gen_begin(&b, model->op, model->profile, (gen_random){0}, i / styles);
        const char *own_id =
            arena_print(&b.memory, "%s/%s/%zu", id, variants[i % styles].name, b.number + 1);
        b.random = gen_stream(request->seed, own_id);
        b.why = styles == 1 ? "the given call, which reads no data" : variants[i % styles].why;
        copy_description(&b, model);
        fill(&b, (gen_style)(i % styles));
        if (keeps_constants) {
            gen_keep_given_data(&b, 0);
        }
        const vector_case next = gen_finish(&b, own_id);
        wanted = sink(user, &next);
        arena_clear(&b.memory);
    }
    return wanted &&
           give_own_edges(model, id, request, rounds[request->suite], keeps_constants, sink, user);
}

bool gen_like(const qx_call *model, const char *id, const gen_request *request, case_sink sink,
              void *user)
{
    return give_variants(model, id, request, false, sink, user);
}

bool gen_for_constants(const qx_call *model, const char *id, const gen_request *request,
                       case_sink sink, void *user)
{
    return give_variants(model, id, request, true, sink, user);
}

void gen_any_values(const qx_tensor *tensor, uint64_t seed, const char *name)
{
    gen_random random = gen_stream(seed, name);
    for (size_t i = qx_elements_of(tensor); i-- > 0;) {
        if (tensor->type == QX_F32) {
            gen_put_f32(tensor, i, gen_fraction(&random) * 8 - 4);
        } else if (tensor->type == QX_BOOL) {
            gen_put(tensor, i, gen_one_in(&random, 2));
        } else if (qx_type_in(tensor->type, QX_INTEGER_TYPES)) {
            qx_store_element(tensor->type, tensor->data, i, (int64_t)gen_bits(&random));
        }
    }
}
