// Finds whether one tensor has the other's values in other places.
#include "analysis/comparison.h"

#define FARTHEST_SHIFT 64
#define MAX_PERMUTED_RANK 6

// Whether `moved` is `still`, of this shape, with its axes in this order.
static bool is_transposed(const comparison *both, const void *moved, const void *still,
                          const qx_shape *shape, const size_t *order)
{
    for (size_t i = 0; i < both->count; i++) {
        size_t at[QX_MAX_RANK] = {0};
        for (size_t axis = shape->rank, rest = i; axis-- > 0; rest /= shape->dims[order[axis]]) {
            at[order[axis]] = rest % shape->dims[order[axis]];
        }
        size_t source = 0;
        for (size_t axis = 0; axis < shape->rank; axis++) {
            source = source * shape->dims[axis] + at[axis];
        }
        if (qx_load_element(both->type, moved, i) != qx_load_element(both->type, still, source)) {
            return false;
        }
    }
    return true;
}

// The `number`th order of the axes, counted as in a dictionary. False past the last.
static bool nth_order(size_t number, size_t rank, size_t *order)
{
    for (size_t place = rank; place-- > 0;) {
        order[place] = number % (rank - place);
        number /= rank - place;
        for (size_t later = place + 1; later < rank; later++) {
            order[later] += order[later] >= order[place];
        }
    }
    return number == 0;
}

// An axis of size 1 can stand anywhere, so it is tried only in its own place.
static bool moves_a_unit_axis(const qx_shape *shape, const size_t *order)
{
    for (size_t axis = 0; axis < shape->rank; axis++) {
        if (shape->dims[axis] == 1 && order[axis] != axis) {
            return true;
        }
    }
    return false;
}

static const char *transposition(const comparison *both, bool of_want, arena *memory)
{
    const qx_shape *shape = &(of_want ? &both->want : &both->got)->tensor.shape;
    qx_shape order = {.rank = shape->rank};
    if (shape->rank < 2 || shape->rank > MAX_PERMUTED_RANK) {
        return NULL;
    }
    for (size_t number = 1; nth_order(number, order.rank, order.dims); number++) {
        if (!moves_a_unit_axis(shape, order.dims) &&
            is_transposed(both, of_want ? both->got_data : both->want_data,
                          of_want ? both->want_data : both->got_data, shape, order.dims)) {
            const bool channels_first = qx_same_shape(&order, &(qx_shape){4, {0, 3, 1, 2}});
            const bool channels_last = qx_same_shape(&order, &(qx_shape){4, {0, 2, 3, 1}});
            return arena_print(memory, "%s is %s transposed, with its axes in the order %s%s",
                               of_want ? "got" : "want", of_want ? "want" : "got",
                               spell_shape(&order).text,
                               channels_first  ? " (as from NHWC to NCHW)"
                               : channels_last ? " (as from NCHW to NHWC)"
                                               : "");
        }
    }
    return NULL;
}

// Whether got[i + late] is want[i + early] wherever both exist, and that says more than that the
// values are all alike.
static bool is_shifted(const comparison *both, size_t late, size_t early)
{
    size_t mended = 0;
    for (size_t i = 0; i + late + early < both->count; i++) {
        if (got_at(both, i + late) != want_at(both, i + early)) {
            return false;
        }
        mended += differs_at(both, i + late) && differs_at(both, i + early) && i != 0 &&
                  want_at(both, i + early) != want_at(both, i + early - 1);
    }
    return mended >= FEWEST;
}

static bool has_pairs_swapped(const comparison *both)
{
    for (size_t i = 0; i < both->count / 2 * 2; i++) {
        if (got_at(both, i) != want_at(both, i ^ 1)) {
            return false;
        }
    }
    return both->differing > FEWEST && (both->count % 2 == 0 || !differs_at(both, both->count - 1));
}

const char *misplacement_of(const comparison *both, arena *memory)
{
    if (qx_elements_of(&both->got.tensor) == qx_elements_of(&both->want.tensor)) {
        const char *phrase = transposition(both, true, memory);
        phrase = phrase != NULL ? phrase : transposition(both, false, memory);
        if (phrase != NULL) {
            return phrase;
        }
    }
    if (has_pairs_swapped(both)) {
        return both->type == QX_I4 ? "the halves of each byte are swapped"
                                   : "the elements of each pair are swapped";
    }
    for (size_t by = 1; by <= FARTHEST_SHIFT && by < both->count / 2; by++) {
        const bool late = is_shifted(both, by, 0);
        if (late || is_shifted(both, 0, by)) {
            return arena_print(memory, "got has want's values %zu element%s %s", by,
                               by == 1 ? "" : "s", late ? "late" : "early");
        }
    }
    return NULL;
}
