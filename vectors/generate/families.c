// Finds an operation's generators, and gathers its families.
#include "families.h"

#include "layer_plan.h"

#define QX_OPERATION(ID, name, ...) extern const gen_operation gen_##name##_operation;
#include "core/operation_table.h"

static const gen_operation *const operations[QX_OP_COUNT] = {
#define QX_OPERATION(ID, name, ...) [QX_OP_##ID] = &gen_##name##_operation,
#include "core/operation_table.h"
};

const gen_operation *gen_operation_of(qx_op op)
{
    return operations[op];
}

// The operation's own families, counted through its tables; NULL beyond the last.
static const gen_family *own_family(const gen_operation *operation, size_t index)
{
    for (size_t i = 0; i < GEN_MOST_TABLES && operation->families[i] != NULL; i++) {
        for (const gen_family *family = operation->families[i]; family->name != NULL; family++) {
            if (index-- == 0) {
                return family;
            }
        }
    }
    return NULL;
}

static bool is_replaced(const gen_operation *operation, const gen_family *shared)
{
    const gen_family *own = NULL;
    for (size_t i = 0; (own = own_family(operation, i)) != NULL; i++) {
        if (strcmp(own->name, shared->name) == 0 && (own->profiles & shared->profiles) != 0) {
            return true;
        }
    }
    return false;
}

gen_family_list gen_families_of(qx_op op, const gen_operation *operation, arena *memory)
{
    gen_family shared[GEN_MOST_SHARED_FAMILIES];
    size_t shared_count =
        operation->describe != NULL ? gen_edge_families(op, operation, shared) : 0;
    if (operation->describe != NULL || operation->sound != NULL) {
        shared[shared_count++] = gen_refusal_family(op, operation);
        shared_count += gen_neighbour_families(op, shared + shared_count);
    }
    if (operation->sound == gen_sound_plan && !qx_op_is_weighted(op)) {
        shared[shared_count++] = gen_pooled_types_family(op);
    }
    if (operation->describe != NULL && qx_op_has_profile(op, QX_PROFILE_LITERT_REF)) {
        shared_count += gen_litert_families(op, shared + shared_count);
    }
    size_t own_count = 0;
    while (own_family(operation, own_count) != NULL) {
        own_count++;
    }

    gen_family_list list = {op, operation, 0,
                            arena_take(memory, shared_count + own_count, sizeof(gen_family))};
    for (size_t i = 0; i < shared_count; i++) {
        if (!is_replaced(operation, &shared[i])) {
            list.families[list.count++] = shared[i];
        }
    }
    for (size_t i = 0; i < own_count; i++) {
        list.families[list.count++] = *own_family(operation, i);
    }
    return list;
}
