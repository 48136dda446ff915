// Walks the families and hands out the cases that a request selects.
#include "vectors/generate.h"

#include <stdlib.h>

#include "own_edges.h"

#define FULL_FACTOR 10

// Those of the golden files, sorted.
static const char *const smoke_ids[] = {
#include "smoke_ids.h"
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
    return (qx_op_set_is_empty(&request->ops) || qx_op_set_has(&request->ops, op)) &&
           (request->profiles == 0 || (request->profiles >> profile & 1) != 0);
}

static size_t case_count(const gen_request *request, qx_op op, const gen_family *family,
                         qx_profile profile)
{
    const bool defined =
        (family->profiles & QX_BIT(profile)) != 0 && qx_op_has_profile(op, profile);
    if (!defined || !gen_selects(request, op, profile)) {
        return 0;
    }
    const size_t count = profile == QX_PROFILE_TFLM ? family->tflm : family->others;
    return request->suite == GEN_FULL ? FULL_FACTOR * count : count;
}

static const char *case_id(gen_builder *b, const gen_family *family)
{
    const char *op = qx_op_name(b->call.op);
    if (b->call.profile == QX_PROFILE_TFLM) {
        return arena_print(&b->memory, "%s/%s/%zu", op, family->name, b->number + 1);
    }
    return arena_print(&b->memory, "%s/%s/%s/%zu", op, qx_profile_name(b->call.profile),
                       family->name, b->number + 1);
}

bool gen_family_cases(const gen_family_list *list, size_t index, const gen_request *request,
                      case_sink sink, void *user)
{
    const gen_family *family = &list->families[index];
    for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
        const size_t count = case_count(request, list->op, family, profile);
        for (size_t number = 0; number < count; number++) {
            gen_builder b;
            gen_begin(&b, list->op, profile, (gen_random){0}, number);
            b.operation = list->operation;
            const char *id = case_id(&b, family);
            bool wants_more = true;
            if (in_suite(request->suite, id)) {
                b.random = gen_stream(request->seed, id);
                gen_build_as_stock(&b, family->build);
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
    arena memory = {0};
    gen_family_list lists[QX_OP_COUNT];
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        lists[op] = gen_families_of(op, gen_operation_of(op), &memory);
    }
    size_t count = 0;
    const gen_place *places = gen_order(lists, &count, &memory);
    bool wants_more = true;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; wants_more && i < count; i++) {
            const gen_family_list *list = &lists[places[i].op];
            const bool leads =
                request->suite == GEN_SMOKE &&
                strcmp(list->families[places[i].index].name, GEN_LEADING_FAMILY) == 0;
            if (leads == (pass == 0)) {
                wants_more = gen_family_cases(list, places[i].index, request, sink, user);
            }
        }
    }
    for (qx_op op = 0; wants_more && op < QX_OP_COUNT; op++) {
        wants_more = gen_own_cases(&lists[op], request, sink, user);
    }
    arena_clear(&memory);
    return wants_more;
}
