// What the differences between two tensors have in common. Each phrase is a fact about all of them.
#include <inttypes.h>
#include <math.h>

#include "analysis/comparison.h"
#include "formats/floats.h"

#define CHANCE 0.01 // the most that a pattern's odds may be, if differences struck at random

static void say(comparison *both, const char *phrase)
{
    if (both->phrase_count < MAX_PHRASES) {
        both->phrases[both->phrase_count++] = phrase;
    }
}

static bool is_nan(const comparison *both, int64_t bits)
{
    return has_floats(both) && isnan(float_value(both->type, bits));
}

// The judge and the explainer take a call. One that only moves elements adds no arithmetic.
static exhibit as_exhibit(const qx_tensor *want, void **got)
{
    static const qx_attrs none = QX_ATTRS_INIT;
    exhibit shown = {.vector.call = {.size = sizeof(qx_call),
                                     .op = QX_OP_RESHAPE,
                                     .attrs = &none,
                                     .input_count = 1,
                                     .inputs = want,
                                     .output_count = 1,
                                     .outputs = want},
                     .given.outputs = got};
    shown.judged = judge(&shown.vector, &shown.given);
    return shown;
}

bool size_at(const comparison *both, size_t element, uint64_t *gap)
{
    *gap = gap_at(&both->shown.vector, &both->shown.given, 0, element).size;
    return !is_nan(both, got_at(both, element)) && !is_nan(both, want_at(both, element));
}

static void measure(comparison *both)
{
    for (size_t i = both->first; i < both->count; i++) {
        uint64_t gap = 0;
        if (!differs_at(both, i)) {
            continue;
        }
        if (!size_at(both, i, &gap)) {
            both->with_nan++;
            continue;
        }
        both->widest = gap > both->widest ? gap : both->widest;
        const int size_class = gap == 1 ? 0 : 64 - __builtin_clzll(gap - 1);
        if (both->of_size[size_class]++ == 0 || gap < both->smallest[size_class]) {
            both->smallest[size_class] = gap;
        }
        if (gap > both->largest[size_class]) {
            both->largest[size_class] = gap;
        }
    }
}

// Relations between the two values of an element.

static uint64_t top_bit(const comparison *both)
{
    return UINT64_C(1) << (qx_type_bits(both->type) - 1) % 64;
}

static uint64_t low_bits(const comparison *both, int64_t value)
{
    return (uint64_t)value & (top_bit(both) * 2 - 1);
}

static bool both_zero(const comparison *both, int64_t got, int64_t want)
{
    return has_floats(both) && float_value(both->type, got) == 0 &&
           float_value(both->type, want) == 0;
}

static bool both_nan(const comparison *both, int64_t got, int64_t want)
{
    return is_nan(both, got) && is_nan(both, want);
}

static bool flushed(const comparison *both, int64_t got, int64_t want)
{
    const int exponent = both->type == QX_F64 ? -1022 : both->type == QX_F16 ? -14 : -126;
    return has_floats(both) && float_value(both->type, got) == 0 &&
           fabs(float_value(both->type, want)) < ldexp(1, exponent);
}

static bool negated(const comparison *both, int64_t got, int64_t want)
{
    return has_floats(both) ? low_bits(both, got ^ want) == top_bit(both)
                            : (uint64_t)got + (uint64_t)want == 0;
}

static bool top_bit_flipped(const comparison *both, int64_t got, int64_t want)
{
    return qx_type_in(both->type, QX_BYTE_TYPES) && low_bits(both, got ^ want) == top_bit(both);
}

static bool same_byte(const comparison *both, int64_t got, int64_t want)
{
    return !has_floats(both) && got >= INT8_MIN && got <= UINT8_MAX && want >= INT8_MIN &&
           want <= UINT8_MAX && (uint8_t)got == (uint8_t)want;
}

static bool bytes_reversed(const comparison *both, int64_t got, int64_t want)
{
    const size_t bits = qx_type_bits(both->type);
    return bits > 8 && low_bits(both, got) == __builtin_bswap64((uint64_t)want) >> (64 - bits);
}

static bool same_offset(const comparison *both, int64_t got, int64_t want)
{
    const int64_t first_got = got_at(both, both->first);
    const int64_t first_want = want_at(both, both->first);
    return !has_floats(both) && (got > want) == (first_got > first_want) &&
           (uint64_t)got - (uint64_t)want == (uint64_t)first_got - (uint64_t)first_want;
}

static bool same_got(const comparison *both, int64_t got, int64_t want)
{
    (void)want;
    return got == got_at(both, both->first);
}

static bool wants_negative(const comparison *both, int64_t got, int64_t want)
{
    (void)got;
    return has_floats(both) ? float_value(both->type, want) < 0 : want < 0;
}

static bool wants_positive(const comparison *both, int64_t got, int64_t want)
{
    (void)got;
    return has_floats(both) ? float_value(both->type, want) > 0 : want > 0;
}

typedef bool (*relation)(const comparison *both, int64_t got, int64_t want);

static bool all_differences(const comparison *both, relation holds)
{
    for (size_t i = both->first; i < both->count; i++) {
        if (differs_at(both, i) && !holds(both, got_at(both, i), want_at(both, i))) {
            return false;
        }
    }
    return true;
}

static void say_sign(comparison *both, relation holds, const char *phrase)
{
    if (!all_differences(both, holds)) {
        return;
    }
    size_t holding = 0;
    for (size_t i = 0; i < both->count; i++) {
        holding += holds(both, got_at(both, i), want_at(both, i));
    }
    if (pow((double)holding / (double)both->count, (double)both->differing) < CHANCE) {
        say(both, phrase);
    }
}

// Returns whether one relation accounts for the values that differ.
static bool say_relation(comparison *both, arena *memory)
{
    static const struct {
        relation holds;
        size_t fewest;
        const char *phrase;
    } relations[] = {
        {both_zero, 1, "only in the sign of zero"},
        {both_nan, 1, "only in the sign or payload of NaNs"},
        {flushed, 1, "subnormal values are flushed to zero"},
        {negated, FEWEST, "the sign is flipped"},
        {same_byte, 1, "the bytes are the same, read once as signed and once as unsigned"},
        {top_bit_flipped, FEWEST, "the top bit is flipped: an offset of 128, as between i8 and u8"},
        {bytes_reversed, FEWEST, "the bytes of each element are in reverse order"},
    };
    for (size_t i = 0; i < QX_COUNT_OF(relations); i++) {
        if (both->differing >= relations[i].fewest && all_differences(both, relations[i].holds)) {
            say(both, relations[i].phrase);
            return true;
        }
    }
    const int64_t got = got_at(both, both->first);
    if (both->differing >= FEWEST && all_differences(both, same_offset)) {
        say(both, arena_print(memory, "got is want %c %" PRIu64 "%s",
                              got > want_at(both, both->first) ? '+' : '-', both->widest,
                              both->widest == 128 ? ": the offset between i8 and u8" : ""));
        return true;
    }
    if (both->differing >= FEWEST && all_differences(both, same_got)) {
        say(both, has_floats(both) ? arena_print(memory, "got is always %s there",
                                                 spell_f64(float_value(both->type, got)).text)
                                   : arena_print(memory, "got is always %" PRId64 " there", got));
    }
    return false;
}

// Where the differences are.

static size_t index_along(const qx_shape *shape, size_t axis, size_t element)
{
    for (size_t later = axis + 1; later < shape->rank; later++) {
        element /= shape->dims[later];
    }
    return element % shape->dims[axis];
}

static void say_one_index(comparison *both, size_t axis, arena *memory)
{
    const qx_shape *shape = &both->shape;
    const size_t index = index_along(shape, axis, both->first);
    if (pow((double)shape->dims[axis], 1 - (double)both->differing) >= CHANCE) {
        return;
    }
    for (size_t i = both->first; i < both->count; i++) {
        if (differs_at(both, i) && index_along(shape, axis, i) != index) {
            return;
        }
    }
    say(both, axis + 1 == shape->rank
                  ? arena_print(memory, "only in channel %zu (axis %zu)", index, axis)
                  : arena_print(memory, "only at index %zu of axis %zu", index, axis));
}

static void say_last_channels(comparison *both, arena *memory)
{
    const size_t channels = both->shape.dims[both->shape.rank - 1];
    size_t lowest = channels;
    size_t highest = 0;
    for (size_t i = both->first; i < both->count; i++) {
        if (differs_at(both, i)) {
            lowest = i % channels < lowest ? i % channels : lowest;
            highest = i % channels > highest ? i % channels : highest;
        }
    }
    // Any of the channels could have been the first, hence the factor.
    const double share = (double)(channels - lowest) / (double)channels;
    if (lowest < highest && highest + 1 == channels &&
        pow(share, (double)both->differing) * (double)channels < CHANCE) {
        say(both, arena_print(memory, "only in the last %zu of %zu channels", channels - lowest,
                              channels));
    }
}

static bool at_end_of(const qx_shape *shape, size_t axis, size_t element)
{
    const size_t index = index_along(shape, axis, element);
    return index == 0 || index + 1 == shape->dims[axis];
}

// Of the image that this axis and the next one span.
static void say_border(comparison *both, size_t axis, arena *memory)
{
    const qx_shape *shape = &both->shape;
    const double rows = (double)shape->dims[axis];
    const double columns = (double)shape->dims[axis + 1];
    if (rows < 3 || columns < 3 ||
        pow(1 - (rows - 2) * (columns - 2) / (rows * columns), (double)both->differing) >= CHANCE) {
        return;
    }
    bool needs[2] = {false, false};
    for (size_t i = both->first; i < both->count; i++) {
        if (!differs_at(both, i)) {
            continue;
        }
        const bool ends[2] = {at_end_of(shape, axis, i), at_end_of(shape, axis + 1, i)};
        if (!ends[0] && !ends[1]) {
            return;
        }
        needs[0] = needs[0] || !ends[1];
        needs[1] = needs[1] || !ends[0];
    }
    if (needs[0] && needs[1]) {
        say(both, arena_print(memory, "only on the border of axes %zu and %zu", axis, axis + 1));
    }
}

static void say_places(comparison *both, arena *memory)
{
    const size_t tail = both->count - both->first;
    if (both->differing > 1 &&
        pow((double)tail / (double)both->count, (double)both->differing) < CHANCE &&
        both->differing * 4 >= tail * 3) {
        say(both, arena_print(memory, "only in the last %zu elements", tail));
    }
    for (size_t axis = 0; axis < both->shape.rank; axis++) {
        say_one_index(both, axis, memory);
    }
    if (both->shape.rank > 1 && tail > both->shape.dims[both->shape.rank - 1]) {
        say_last_channels(both, memory);
    }
    for (size_t axis = 0; axis + 1 < both->shape.rank; axis++) {
        say_border(both, axis, memory);
    }
}

void study_differences(comparison *both, arena *memory)
{
    const qx_tensor want = {.type = both->type, .shape = both->shape, .data = both->want_data};
    both->shown = as_exhibit(arena_copy(memory, &want, 1, sizeof want),
                             arena_copy(memory, &both->got_data, 1, sizeof both->got_data));
    both->differing = both->shown.judged.differing;
    both->first = both->shown.judged.element;
    if (both->differing == 0) {
        return;
    }
    measure(both);
    const char *order = misplacement_of(both, memory);
    if (order != NULL) {
        say(both, order);
        return;
    }
    const bool related = say_relation(both, memory);
    say_sign(both, wants_negative, "only where want is negative");
    say_sign(both, wants_positive, "only where want is positive");
    const size_t before = both->phrase_count;
    say_places(both, memory);
    const bool placed = both->phrase_count != before;
    // The explainer's first phrase is on the size, which the report has in more detail.
    const patterns found = find_patterns(&(scope){&both->shown, ~UINT32_C(0), true}, memory);
    for (size_t i = 1; i < found.count; i++) {
        if (strncmp(found.phrases[i], "only", 4) == 0 ? !placed : !related) {
            say(both, found.phrases[i]);
        }
    }
}
