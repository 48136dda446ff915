// Chooses the probes that suit a failing call, by its operation's traits.
#include "probe_calls.h"

const char *stage_name(stage step)
{
    static const char *const names[STAGE_COUNT] = {
        [STAGE_ADDRESSING] = "addressing", [STAGE_PRODUCTS] = "the products",
        [STAGE_SUM] = "the sum",           [STAGE_BIAS] = "the bias",
        [STAGE_RESCALE] = "the rescale",   [STAGE_ZERO_POINT] = "the zero point",
        [STAGE_CLAMP] = "the clamp",
    };
    return names[step];
}

static bool tell_trespass(prober *p, size_t slot, const char *deed)
{
    const qx_call *call = p->call;
    if (slot >= call->input_count + call->output_count) {
        return conclude(p, STAGE_ADDRESSING, "It %s the memory that it asked for.", deed);
    }
    const qx_operand *operand = slot < call->input_count
                                    ? qx_input_operand(call->op, slot)
                                    : qx_output_operand(call->op, slot - call->input_count);
    return conclude(p, is_bias(call, slot) ? STAGE_BIAS : STAGE_ADDRESSING, "It %s %s %s.", deed,
                    (operand->roles & QX_REPEATED) != 0 ? "an" : "the", operand->name);
}

// What the guards around the buffers saw.
static bool probe_guards(prober *p)
{
    const answer *given = &p->failing->given;
    if (given->transport_status == VERDICT_CRASH && given->trespass >= 4) {
        static const char *const deeds[] = {"reads past the end of", "writes past the end of",
                                            "reads before the start of",
                                            "writes before the start of"};
        return tell_trespass(p, given->trespass / 4 - 1, deeds[given->trespass % 4]);
    }
    const qx_misdeed misdeed = given->found.misdeed;
    return given->transport_status == VERDICT_PASS &&
           (misdeed == QX_MISDEED_WROTE_BEFORE || misdeed == QX_MISDEED_WROTE_AFTER) &&
           tell_trespass(p, given->found.slot,
                         misdeed == QX_MISDEED_WROTE_AFTER ? "writes past the end of"
                                                           : "writes before the start of");
}

static bool probe_absent_bias(prober *p)
{
    if (!qx_op_is_weighted(p->call->op) || qx_bias_of(p->call) != NULL) {
        return false;
    }
    probe made = probe_of(p->call, &p->scratch);
    add_bias(&made, &p->scratch);
    const exhibit *shown = qx_bias_of(&made.call) != NULL ? ask_anything(p, &made) : NULL;
    return shown != NULL && exhibit_has_values(shown) &&
           conclude(p, STAGE_BIAS, "With a bias of zeros in place of none, it doesn't crash.");
}

// A loop that runs on whatever the values, the zero points and the multiplier are counts positions.
static bool probe_hang(prober *p)
{
    for (size_t round = 0; round < 2; round++) {
        const probe made = round == 0 ? plain_probe(p, 1) : probe_of(p->call, &p->scratch);
        for (size_t input = 0; round != 0 && input < made.call.input_count; input++) {
            if (is_operand(p->call, input)) {
                fill_between(p, &made, input, -100, 100);
            }
        }
        if (round != 0) {
            set_multiplier(&made, 0x1.8p-7);
        }
        const exhibit *shown = ask_anything(p, &made);
        if (shown == NULL || shown->judged.outcome != VERDICT_TIMEOUT) {
            return false;
        }
    }
    return conclude(p, STAGE_ADDRESSING,
                    "It hangs on these shapes with other values too, zeros among them, as when a "
                    "loop over positions misses its end.");
}

static bool holds_poison(const exhibit *shown, size_t output, size_t element)
{
    const qx_type type = shown->vector.call.outputs[output].type;
    static const uint64_t poison = UINT64_C(0x0101010101010101) * QX_OTHER_POISON;
    return got_at(shown, output, element) ==
           qx_load_element(type, &poison, element % 2 * (type == QX_I4));
}

// An output that is read before it is written may keep its poison too, but not for all inputs.
static bool probe_unwritten(prober *p)
{
    const exhibit *shown[3] = {p->failing};
    for (size_t end = 1; end <= 2; end++) {
        const probe made = probe_of(p->call, &p->scratch);
        for (size_t input = 0; input < made.call.input_count; input++) {
            if (is_operand(p->call, input)) {
                fill_with(&made, input, end == 1 ? -200 : 200);
            }
        }
        shown[end] = ask_anything(p, &made);
        if (shown[end] == NULL || !exhibit_has_values(shown[end])) {
            return false;
        }
    }
    const size_t count = qx_elements_of(&p->call->outputs[p->output]);
    size_t unwritten = 0;
    for (size_t i = count; i-- > 0;) {
        bool kept = false;
        for (size_t each = 0; each < 3; each++) {
            kept =
                kept || !element_matches(&shown[each]->vector, &shown[each]->given, p->output, i);
        }
        for (size_t each = 0; each < 3; each++) {
            kept = kept && holds_poison(shown[each], p->output, i);
        }
        p->focus = kept ? i : p->focus;
        unwritten += kept;
    }
    if (unwritten <= 1) {
        return unwritten == 1 &&
               conclude(p, STAGE_ADDRESSING, "It never writes %s.", focus_name(p));
    }
    return conclude(p, STAGE_ADDRESSING, "It never writes %zu of the %zu outputs; the first is %s.",
                    unwritten, count, focus_name(p));
}

// A curve has no stages that a probe could isolate, but its ends show a wrong clamp. A row of one
// element is always at the top.
static bool probe_wrapped_end(prober *p)
{
    const qx_type type = p->call->outputs[p->output].type;
    if (!qx_type_in(type, QX_SMALL_TYPES) || qx_op_is(p->call->op, QX_ONLY_MOVES) ||
        !qx_op_is(p->call->op, QX_ELEMENTWISE | QX_ROWWISE) || p->call->input_count != 1) {
        return false;
    }
    const int64_t end = want_at(p->failing, p->output, p->focus);
    const int64_t instead = got_at(p->failing, p->output, p->focus);
    const bool wraps = end == qx_type_max(type) && instead == qx_type_min(type);
    if (!wraps && (end != qx_type_min(type) || instead != end + 1)) {
        return false;
    }
    const probe made = probe_of(p->call, &p->scratch);
    const exhibit *shown = p->failing;
    size_t right = 0;
    for (int round = 0; round < 16 && shown != NULL; round++) {
        for (size_t i = qx_elements_of(&p->call->outputs[p->output]); i-- > 0;) {
            const int64_t want = want_at(shown, p->output, i);
            const int64_t got = got_at(shown, p->output, i);
            if (want == end && !wraps ? got != instead
                                      : got != want && (want != end || got != instead)) {
                return false;
            }
            right += got == want;
        }
        fill_between(p, &made, 0, -8 * round - 8, 8 * round + 8);
        shown = ask_values(p, &made);
    }
    return shown != NULL && (right != 0 || (wraps && qx_op_is(p->call->op, QX_ROWWISE))) &&
           conclude(p, STAGE_CLAMP,
                    "In these probes its only error is %lld in place of %lld, as when %s.",
                    (long long)instead, (long long)end,
                    wraps ? "a result above that wraps" : "its lower bound is one too high");
}

static bool probe_values(prober *p)
{
    if (qx_op_is(p->call->op, QX_ONLY_MOVES)) {
        return probe_moves(p);
    }
    if (p->output != 0) {
        return false;
    }
    if (probe_hypotheses(p) || probe_foreign_reads(p) || probe_missing_reads(p)) {
        return true;
    }
    if (qx_op_is_weighted(p->call->op)) {
        return probe_weighted_stages(p);
    }
    return probe_zero_points(p) || probe_lowest_codes(p) || probe_last_stages(p) ||
           probe_wrapped_end(p) || probe_row(p);
}

static bool probe_failure(prober *p)
{
    const exhibit *failing = p->failing;
    if (probe_guards(p)) {
        return true;
    }
    if (failing->given.transport_status == VERDICT_CRASH) {
        return probe_absent_bias(p);
    }
    if (failing->given.transport_status == VERDICT_TIMEOUT) {
        return probe_hang(p);
    }
    if (!exhibit_has_values(failing) || failing->judged.differing == 0 || !can_experiment(p->lab)) {
        return false;
    }
    const qx_misdeed misdeed = failing->given.found.misdeed;
    if (misdeed == QX_MISDEED_UNSTABLE) {
        return probe_unwritten(p);
    }
    return misdeed != QX_MISDEED_ALIGNMENT && probe_values(p);
}

located_step locate_step(experimenter *lab, const exhibit *shrunk, arena *memory)
{
    prober p = {.lab = lab,
                .failing = shrunk,
                .call = &shrunk->vector.call,
                .output = shrunk->judged.output,
                .focus = shrunk->judged.element,
                .random = 1,
                .memory = memory};
    if (shrunk->vector.error == QX_OK && qx_check_call(p.call) == QX_OK) {
        probe_failure(&p);
    }
    arena_clear(&p.scratch);
    return p.found;
}
