// The groups of mistakes, and what their variations share.
#ifndef REF_MISTAKES_GROUPS_H
#define REF_MISTAKES_GROUPS_H

#include "evaluation.h"
#include "ref/mistakes.h"

typedef struct ref_group {
    const char *name;
    const ref_mistake *mistakes;
    size_t count;
} ref_group;

extern const ref_group ref_rounding_mistakes;
extern const ref_group ref_clamping_mistakes;
extern const ref_group ref_zero_point_mistakes;
extern const ref_group ref_stride_mistakes;
extern const ref_group ref_move_mistakes;
extern const ref_group ref_parameter_mistakes;
extern const ref_group ref_product_mistakes;
extern const ref_group ref_layer_mistakes;
extern const ref_group ref_reduction_mistakes;
extern const ref_group ref_activation_mistakes;
extern const ref_group ref_binary_mistakes;
extern const ref_group ref_narrowing_mistakes;
extern const ref_group ref_state_mistakes;

// A call whose structure is checked, and whose parts can be changed.
typedef struct ref_misreading {
    qx_call call;
    qx_attrs attrs;
    qx_tensor *inputs;
    qx_tensor output;             // room for another description of a sole output
    void *recoded[REF_MAX_PARTS]; // freed afterwards
    size_t recoded_count;
} ref_misreading;

// Gives one input new data of `type`, each element as `read` finds it in the old.
void ref_recode_input(ref_misreading *copy, size_t input, qx_type type,
                      int64_t (*read)(const qx_tensor *old, size_t element));

// As ref_compute, by a kernel that has the steps, faults and altered params of all the parts. Of
// two that replace one step, the later counts.
qx_status ref_compute_with_faults(const ref_combination *made, const qx_call *call,
                                  ref_trace *trace);

// As ref_run.profile: a named profile is the stock one, also where a profile file is in use.
static inline const ref_profile *ref_file_beneath(const ref_combination *made)
{
    return made->has_profile ? &ref_stock_profile : NULL;
}

// Whether they can't both be made on one element.
bool ref_replace_one_step(const ref_mistake *one, const ref_mistake *other);

// A rescale that rounds twice, by any two rules.
int32_t ref_round_twice(int32_t accumulator, ref_pair pair, ref_shift_rule *product,
                        ref_shift_rule *last);

bool ref_scope_has(const ref_scope *scope, qx_op op);

// A mistake's scope: some operations, all that have a trait, or both.
#define LISTED(...)                                                                                \
    .ops = (const qx_op[]){__VA_ARGS__}, .count = sizeof((qx_op[]){__VA_ARGS__}) / sizeof(qx_op)
#define ONLY(...) {LISTED(__VA_ARGS__)}
#define ALL(has) {.trait = (has)}
#define ALL_AND(has, ...) {.trait = (has), LISTED(__VA_ARGS__)}

#define QUANTIZERS QX_OP_QUANTIZE, QX_OP_QUANTIZE_SYMMETRIC

// The traits. A layer finishes if its definition gives a value to which finish adds the zero point.
bool ref_op_converts(qx_op op);
bool ref_op_convolves(qx_op op);
bool ref_op_dilates(qx_op op);
bool ref_op_slides(qx_op op);
bool ref_op_multiplies_matrices(qx_op op);
bool ref_op_finishes(qx_op op);
bool ref_op_rescales(qx_op op); // finishes, after a multiplier and a shift
bool ref_op_has_tail(qx_op op); // converts, or is element-wise and finishes
bool ref_op_has_input_offset(qx_op op);
bool ref_op_has_activation(qx_op op);
bool ref_op_fuses_activation(qx_op op);

// The methods in which a mistake can be made.
bool ref_in_fixed_point(const qx_method *method);
bool ref_rounding_twice(const qx_method *method);
bool ref_rounding_once(const qx_method *method);
bool ref_dividing(const qx_method *method);
bool ref_by_reciprocal(const qx_method *method);
bool ref_to_even(const qx_method *method);

#endif
