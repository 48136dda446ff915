// Walks the families and hands out the cases that a request selects.
#include "vectors/generate.h"

#include <stdlib.h>

#include "families.h"

#define FULL_FACTOR 10

static const gen_family *const tables[] = {
    gen_quantize_families,    gen_dequantize_families,   gen_requantize_families,
    gen_symmetric_families,   gen_choose_scale_families, gen_multiplier_families,
    gen_rescale_families,     gen_activation_families,   gen_convolution_families,
    gen_broadcast_families,   gen_weighted_families,     gen_window_families,
    gen_binary_families,      gen_curve_families,        gen_move_families,
    gen_combination_families, gen_output_scale_families, gen_layer_refusal_families,
};

// Sorted.
static const char *const smoke_ids[] = {
#include "smoke_ids.inc"
};

static int compare_id(const void *id, const void *entry)
{
    return strcmp(id, *(const char *const *)entry);
}

static bool in_suite(gen_suite suite, const char *id)
{
    return suite != GEN_SMOKE ||
           bsearch(id, smoke_ids, QX_COUNT_OF(smoke_ids), sizeof *smoke_ids, compare_id) != NULL;
}

bool gen_selects(const gen_request *request, qx_op op, qx_profile profile)
{
    return (request->ops == 0 || (request->ops >> op & 1) != 0) &&
           (request->profiles == 0 || (request->profiles >> profile & 1) != 0);
}

static size_t case_count(const gen_request *request, const gen_family *family, qx_profile profile)
{
    const bool defined =
        (family->profiles & QX_BIT(profile)) != 0 && qx_op_has_profile(family->op, profile);
    if (!defined || !gen_selects(request, family->op, profile)) {
        return 0;
    }
    const size_t count = profile == QX_PROFILE_TFLM ? family->tflm : family->others;
    return request->suite == GEN_FULL ? FULL_FACTOR * count : count;
}

static const char *case_id(gen_builder *b, const gen_family *family)
{
    const char *op = qx_op_name(family->op);
    if (b->call.profile == QX_PROFILE_TFLM) {
        return arena_print(&b->memory, "%s/%s/%zu", op, family->name, b->number + 1);
    }
    return arena_print(&b->memory, "%s/%s/%s/%zu", op, qx_profile_name(b->call.profile),
                       family->name, b->number + 1);
}

static bool hand_out_family(const gen_request *request, const gen_family *family, case_sink sink,
                            void *user)
{
    for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
        const size_t count = case_count(request, family, profile);
        for (size_t number = 0; number < count; number++) {
            gen_builder b;
            gen_begin(&b, family->op, profile, (gen_random){0}, number);
            const char *id = case_id(&b, family);
            bool wants_more = true;
            if (in_suite(request->suite, id)) {
                b.random = gen_stream(request->seed, id);
                family->build(&b);
                const vector_case next = gen_finish(&b, id);
                wants_more = sink(user, &next);
            }
            arena_clear(&b.memory);
            if (!wants_more) {
                return false;
            }
        }
    }
    return true;
}

bool gen_cases(const gen_request *request, case_sink sink, void *user)
{
    for (size_t i = 0; i < QX_COUNT_OF(tables); i++) {
        for (const gen_family *family = tables[i]; family->name != NULL; family++) {
            if (!hand_out_family(request, family, sink, user)) {
                return false;
            }
        }
    }
    return true;
}
