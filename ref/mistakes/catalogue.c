// Lists the mistakes.
#include "groups.h"

static const ref_group *const groups[] = {
    &ref_rounding_mistakes,   &ref_clamping_mistakes,  &ref_zero_point_mistakes,
    &ref_stride_mistakes,     &ref_parameter_mistakes, &ref_layer_mistakes,
    &ref_product_mistakes,    &ref_move_mistakes,      &ref_reduction_mistakes,
    &ref_activation_mistakes, &ref_binary_mistakes,    &ref_narrowing_mistakes,
    &ref_state_mistakes,
};

// Leaves *index counting from the start of the group.
static const ref_group *group_at(size_t *index)
{
    for (size_t g = 0; g < QX_COUNT_OF(groups); g++) {
        if (*index < groups[g]->count) {
            return groups[g];
        }
        *index -= groups[g]->count;
    }
    return NULL;
}

const ref_mistake *ref_mistake_at(size_t index)
{
    const ref_group *group = group_at(&index);
    return group != NULL ? &group->mistakes[index] : NULL;
}

const char *ref_mistake_group(size_t index)
{
    const ref_group *group = group_at(&index);
    return group != NULL ? group->name : NULL;
}

const ref_mistake *ref_mistake_named(const char *name)
{
    size_t index = 0;
    while (ref_mistake_at(index) != NULL && strcmp(ref_mistake_at(index)->name, name) != 0) {
        index++;
    }
    return ref_mistake_at(index);
}

size_t ref_mistake_index(const ref_mistake *mistake)
{
    size_t index = 0;
    while (ref_mistake_at(index) != NULL && ref_mistake_at(index) != mistake) {
        index++;
    }
    return index;
}
