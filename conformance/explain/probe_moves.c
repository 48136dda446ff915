// Finds which element a move put where, from inputs that spell out their own positions.
#include "probe_calls.h"

// A move's inputs, one after another, hold one digit of their elements' numbers from 1 on. Truth
// values hold one bit of them.
static size_t write_digits(const probe *made, size_t base, size_t unit)
{
    size_t number = 0;
    for (size_t input = 0; input < made->call.input_count; input++) {
        for (size_t i = 0; is_operand(&made->call, input) && i < qx_elements_of(&made->in[input]);
             i++) {
            const int64_t digit =
                (int64_t)(number++ / unit % base) + (made->in[input].type != QX_BOOL);
            qx_store_element(made->in[input].type, made->in[input].data, i,
                             made->in[input].type == QX_F32 ? qx_bits_of_f32((float)digit) : digit);
        }
    }
    return number;
}

static const char *numbered_element(prober *p, size_t number)
{
    for (size_t input = 0; input < p->call->input_count; input++) {
        const size_t count =
            is_operand(p->call, input) ? qx_elements_of(&p->call->inputs[input]) : 0;
        if (number < count) {
            return input_element_name(p, input, number);
        }
        number -= count;
    }
    return NULL;
}

// What a move puts at the focus: an element's number, or else the same value whatever they hold.
typedef struct origin {
    size_t number;
    int64_t value;
    bool constant;
} origin;

// The reference's and the port's, from digits in one base. False if a question goes unanswered.
static bool read_origins(prober *p, size_t base, origin found[2])
{
    const probe made = probe_of(p->call, &p->scratch);
    const bool real = made.out[p->output].type == QX_F32;
    const size_t count = write_digits(&made, base, 1);
    // A last bit, which is 0 in every element, tells the last of them from padding with 1.
    const bool truth = made.out[p->output].type == QX_BOOL;
    for (size_t unit = 1; unit == 1 || unit < (truth ? 2 * count : count); unit *= base) {
        write_digits(&made, base, unit);
        const exhibit *shown = ask_values(p, &made);
        for (size_t side = 0; side < 2 && shown != NULL; side++) {
            const int64_t value = (side == 0 ? want_at : got_at)(shown, p->output, p->focus);
            const double digit = real ? qx_f32_of_bits((uint32_t)value) : (double)value + truth;
            found[side].constant = found[side].constant && value == found[side].value;
            found[side].number = digit >= 1 && digit <= (double)base && found[side].number < count
                                     ? found[side].number + ((size_t)digit - 1) * unit
                                     : SIZE_MAX;
        }
        if (shown == NULL) {
            return false;
        }
    }
    return true;
}

bool probe_moves(prober *p)
{
    if (!qx_op_is(p->call->op, QX_ONLY_MOVES) || !is_operand(p->call, 0)) {
        return false;
    }
    const int64_t values[2] = {want_at(p->failing, p->output, p->focus),
                               got_at(p->failing, p->output, p->focus)};
    origin one[2] = {{0, values[0], true}, {0, values[1], true}};
    origin two[2] = {one[0], one[1]};
    const bool truth = p->call->inputs->type == QX_BOOL;
    const probe made = probe_of(p->call, &p->scratch);
    for (size_t input = 0; input < p->call->input_count; input++) {
        if (is_operand(p->call, input)) {
            fill_between(p, &made, input, truth ? 1 : 101, 127);
        }
    }
    const exhibit *high = ask_values(p, &made);
    if (high == NULL || !read_origins(p, truth ? 2 : 100, one) ||
        !read_origins(p, truth ? 2 : 7, two)) {
        return false;
    }
    const char *sources[2];
    for (size_t side = 0; side < 2; side++) {
        one[side].constant =
            one[side].constant && two[side].constant &&
            (side == 0 ? want_at : got_at)(high, p->output, p->focus) == values[side];
        sources[side] = one[side].constant ? "padding"
                        : one[side].number == two[side].number
                            ? numbered_element(p, one[side].number)
                            : NULL;
    }
    if (one[0].constant && one[1].constant) {
        return conclude(p, STAGE_ZERO_POINT, "It fills %s with %lld, and not with %lld.",
                        focus_name(p), (long long)values[1], (long long)values[0]);
    }
    if (sources[0] == NULL || sources[1] == NULL || strcmp(sources[0], sources[1]) == 0) {
        return false;
    }
    if (one[1].constant) {
        return conclude(p, STAGE_ADDRESSING,
                        "It puts %lld at %s whatever the input holds; %s belongs there.",
                        (long long)values[1], focus_name(p), sources[0]);
    }
    return conclude(p, STAGE_ADDRESSING, "It puts %s at %s, where %s belongs.", sources[1],
                    focus_name(p), sources[0]);
}
