// Isolates the stages that most layers share: the zero points, the rescale and the clamp.
#include <math.h>

#include "probe_model.h"

probe plain_probe(prober *p, double unit)
{
    const probe made = probe_of(p->call, &p->scratch);
    set_multiplier(&made, unit);
    for (size_t input = 0; input < made.call.input_count; input++) {
        if (is_operand(p->call, input)) {
            set_zero_point(&made, input, 0);
        }
    }
    set_zero_point(&made, THE_OUTPUT, 0);
    silence_inputs(&made);
    return made;
}

probe_result try_plain(prober *p, const probe *made)
{
    const probe_result first = try_probe(p, made);
    if (first != PROBE_WRONG) {
        return first;
    }
    const probe other = probe_of(&made->call, &p->scratch);
    set_multiplier(&other, NEARLY_ONE);
    set_zero_point(&other, THE_OUTPUT, zero_point_in(&made->call, THE_OUTPUT));
    return try_probe(p, &other);
}

// With the input at its zero point, whatever multiplies it counts for nothing.
static probe_result try_at_zero_point(prober *p, const layer_view *view, size_t input,
                                      int32_t zero_point)
{
    const probe made = plain_probe(p, view->form == FORM_REDUCTION ? (double)view->terms / 4 : 1);
    // An error below 0 must show in a u8 too.
    set_zero_point(&made, THE_OUTPUT, made.out->type == QX_U8 ? 64 : 0);
    set_zero_point(&made, input, zero_point);
    if (zero_point_in(&made.call, input) != zero_point) {
        return PROBE_UNANSWERED;
    }
    silence_inputs(&made);
    if (input <= 1 && (view->form & (FORM_WEIGHTED | FORM_PRODUCT)) != 0) {
        fill_with(&made, 1 - input, 1);
    }
    return view->form == FORM_WEIGHTED ? try_plain(p, &made) : try_probe(p, &made);
}

// An output that is stuck at 0 is right too, where everything is 0.
static bool passes_a_value(prober *p)
{
    const probe made = plain_probe(p, 1);
    fill_with(&made, 0, 20);
    if (is_operand(p->call, 1)) {
        fill_with(&made, 1, 1);
    }
    const exhibit *shown = ask_values(p, &made);
    return result_of(p, shown) == PROBE_RIGHT && want_at(shown, 0, p->focus) != 0;
}

// The product of two zero points is a term of its own where a sum is multiplied out.
static bool probe_both_zero_points(prober *p, const layer_view *view)
{
    if ((view->form & (FORM_WEIGHTED | FORM_PRODUCT)) == 0 || zero_point_in(p->call, 0) == 0 ||
        zero_point_in(p->call, 1) == 0) {
        return false;
    }
    for (int32_t which = 3; which > 0; which--) {
        const probe made = plain_probe(p, 1);
        set_zero_point(&made, THE_OUTPUT, made.out->type == QX_U8 ? 64 : 0);
        set_zero_point(&made, 0, 7 * (which % 2));
        set_zero_point(&made, 1, 7 * (which / 2));
        silence_inputs(&made);
        if (try_plain(p, &made) != (which == 3 ? PROBE_WRONG : PROBE_RIGHT)) {
            return false;
        }
    }
    return conclude(p, STAGE_ZERO_POINT,
                    "Where every real value is 0, %s is right if one operand has a zero point of 7 "
                    "and the other of 0, and wrong if both have 7.",
                    focus_name(p));
}

// The case keeps its scales, since a path that leaves the zero point out may need them.
static bool probe_unused_zero_point(prober *p, const layer_view *view)
{
    if (view->form != FORM_SCALED) {
        return false;
    }
    int64_t got[3];
    int64_t want[3];
    for (int32_t k = 0; k < 3; k++) {
        const probe made = probe_of(p->call, &p->scratch);
        set_zero_point(&made, 0, 20);
        set_zero_point(&made, THE_OUTPUT, k == 1 ? 47 : 40);
        fill_with(&made, 0, k == 2 ? 30 : 20);
        const exhibit *shown = ask_values(p, &made);
        if (shown == NULL) {
            return false;
        }
        got[k] = got_at(shown, 0, p->focus);
        want[k] = want_at(shown, 0, p->focus);
    }
    return want[1] != want[0] && got[1] == got[0] && want[2] != want[0] &&
           got[2] - got[0] == want[2] - want[0] &&
           conclude(p, STAGE_ZERO_POINT,
                    "With this case's scales, %s follows the input's code, but not the output's "
                    "zero point.",
                    focus_name(p));
}

bool probe_zero_points(prober *p)
{
    const layer_view view = view_of(p->call, &p->scratch);
    const size_t tensors[] = {THE_OUTPUT, 0, 1};
    for (size_t i = 0; i < QX_COUNT_OF(tensors) && view.form != FORM_UNKNOWN; i++) {
        const size_t input = tensors[i];
        if ((input != THE_OUTPUT && !is_operand(p->call, input)) ||
            zero_point_in(p->call, input) == 0) {
            continue;
        }
        if (try_at_zero_point(p, &view, input, 7) == PROBE_WRONG &&
            try_at_zero_point(p, &view, input, 0) == PROBE_RIGHT &&
            (input != THE_OUTPUT || passes_a_value(p))) {
            const char *name =
                input == THE_OUTPUT ? "output" : qx_input_operand(p->call->op, input)->name;
            return conclude(p, STAGE_ZERO_POINT,
                            "Where every real value of the %s is 0, %s is right with a zero point "
                            "of 0, and wrong with 7.",
                            name, focus_name(p));
        }
    }
    return probe_both_zero_points(p, &view) || probe_unused_zero_point(p, &view);
}

// The result stays far from the clamp, and a code as large of either sign comes out right.
static bool is_lowest_code_alone_wrong(prober *p, const layer_view *view, size_t input)
{
    const qx_type type = p->call->inputs[input].type;
    const int64_t codes[] = {qx_type_min(type), qx_type_min(type) + 1, qx_type_max(type)};
    for (size_t k = 0; k < QX_COUNT_OF(codes); k++) {
        const probe made = plain_probe(p, 0.25);
        if (view->form == FORM_PRODUCT) {
            fill_with(&made, 1 - input, 1);
        }
        fill_with(&made, input, codes[k]);
        const exhibit *shown = ask_values(p, &made);
        if (shown == NULL ||
            (gap_at(&shown->vector, &shown->given, 0, p->focus).size > 1) != (k == 0)) {
            return false;
        }
    }
    return true;
}

bool probe_lowest_codes(prober *p)
{
    const layer_view view = view_of(p->call, &p->scratch);
    const bool applies = (view.form & (FORM_ADDITION | FORM_PRODUCT | FORM_SCALED)) != 0;
    for (size_t input = 0; applies && input < 2 && is_operand(p->call, input); input++) {
        const qx_tensor *operand = &p->call->inputs[input];
        if (!qx_type_in(operand->type, QX_ONLY(QX_I8) | QX_ONLY(QX_I16))) {
            continue;
        }
        const int64_t lowest = qx_type_min(operand->type);
        bool occurs = false;
        for (size_t i = 0; i < qx_elements_of(operand); i++) {
            occurs = occurs || value_in(p->call, input, i) == lowest;
        }
        if (occurs && is_lowest_code_alone_wrong(p, &view, input)) {
            return conclude(p, STAGE_PRODUCTS,
                            "With zero points of 0, the code %lld in %s comes out wrong, and %lld "
                            "and %lld don't.",
                            (long long)lowest, qx_input_operand(p->call->op, input)->name,
                            (long long)lowest + 1, (long long)qx_type_max(operand->type));
        }
    }
    return false;
}

static bool is_inside(const prober *p, const exhibit *shown)
{
    const qx_type type = p->call->outputs->type;
    const int64_t want = want_at(shown, 0, p->focus);
    return want > qx_type_min(type) + 1 && want < qx_type_max(type);
}

// Whether this very multiplier gives right answers to small values of both signs. One beside it
// may take another path through the port.
static bool is_right_unscaled(prober *p, const layer_view *view, double unit)
{
    for (int round = 0; round < 3; round++) {
        const probe made = probe_of(p->call, &p->scratch);
        set_multiplier(&made, unit);
        for (size_t input = 0; input < made.call.input_count; input++) {
            if (is_operand(p->call, input)) {
                const int64_t zero = zero_point_in(p->call, input);
                fill_between(p, &made, input, zero - 9, zero + 9);
            }
        }
        // The mean of equal codes needs no rounding.
        if ((view->form & (FORM_AVERAGE | FORM_REDUCTION)) != 0) {
            fill_with(&made, 0, zero_point_in(p->call, 0) + 30 * (round - 1));
        }
        if (try_probe(p, &made) != PROBE_RIGHT) {
            return false;
        }
    }
    return true;
}

// Whether the failing codes give the right answer, to within 1, under a power of two.
static bool is_right_coarsely(prober *p, const layer_view *view)
{
    if ((view->form & (FORM_PRODUCT | FORM_ADDITION | FORM_SCALED)) == 0) {
        return false;
    }
    const probe made = probe_of(p->call, &p->scratch);
    const double size = view->form == FORM_ADDITION
                            ? 4.0 * (double)qx_type_max(made.in->type)
                            : fabs((double)model_sum(view, p->focus, (fault){0}));
    const double room = (double)qx_type_max(made.out->type) / (made.out->type == QX_U8 ? 2 : 1);
    set_multiplier(&made, exp2(-fmax(1, ceil(log2((size + 1) / room)))));
    const exhibit *shown = ask_values(p, &made);
    return shown != NULL && gap_at(&shown->vector, &shown->given, 0, p->focus).size <= 1;
}

bool probe_last_stages(prober *p)
{
    const layer_view view = view_of(p->call, &p->scratch);
    const qx_type type = p->call->outputs->type;
    if (view.form == FORM_UNKNOWN || !qx_type_in(type, QX_SMALL_TYPES)) {
        return false;
    }
    const int64_t want = want_at(p->failing, 0, p->focus);
    const int64_t got = got_at(p->failing, 0, p->focus);
    const probe made = probe_of(p->call, &p->scratch);
    open_clamp(&made);
    const exhibit *open = ask_values(p, &made);
    if (result_of(p, open) == PROBE_RIGHT && is_inside(p, open)) {
        return conclude(p, STAGE_CLAMP,
                        "Without the activation's bounds %s is right, %lld. With them it is %lld, "
                        "not %lld.",
                        focus_name(p), (long long)want_at(open, 0, p->focus), (long long)got,
                        (long long)want);
    }
    if (view.form >= FORM_ELEMENT || view.form == FORM_LARGEST ||
        result_of(p, open) != PROBE_WRONG || !is_inside(p, open)) {
        return false;
    }
    const uint64_t gap = gap_at(&open->vector, &open->given, 0, p->focus).size;
    if (view.form != FORM_WEIGHTED && gap != 1 && !(gap > 4 && is_right_coarsely(p, &view))) {
        return false;
    }
    // Only a weighted layer has had its earlier stages cleared, so that its left shift may be
    // wrong.
    const bool right_at_1 = is_right_unscaled(p, &view, 1);
    if (!right_at_1 && !(view.form == FORM_WEIGHTED && is_right_unscaled(p, &view, NEARLY_ONE))) {
        return false;
    }
    // A zero point that goes in before the rounding, or a bias that is rounded apart, errs by 1
    // too.
    set_zero_point(&made, THE_OUTPUT, 0);
    const exhibit *plain = ask_values(p, &made);
    if (result_of(p, plain) != PROBE_WRONG || !is_inside(p, plain) ||
        gap_at(&plain->vector, &plain->given, 0, p->focus).size != gap) {
        return false;
    }
    if (is_bias(p->call, THE_BIAS)) {
        const size_t channel = channel_of(&view, p->focus);
        const int64_t bias = value_in(p->call, THE_BIAS, channel);
        if (bias != 0) {
            silence_inputs(&made);
            set_value(&made, THE_BIAS, channel, bias + model_sum(&view, p->focus, (fault){0}));
            if (try_probe(p, &made) != PROBE_WRONG) {
                return false;
            }
        }
    }
    if (view.form == FORM_QUOTIENT) {
        return conclude(
            p, STAGE_RESCALE,
            "In these probes whole numbers of steps come out right, but %s is off by 1.",
            focus_name(p));
    }
    return conclude(p, STAGE_RESCALE, "In these probes %s, but with this case's %s is off by %llu.",
                    view.form == FORM_AVERAGE ? "equal codes give the right average"
                    : right_at_1              ? "a multiplier of 1 gives right answers"
                                              : "a multiplier just below 1 gives right answers",
                    arena_print(&p->scratch, "%s %s",
                                view.form == FORM_AVERAGE ? "codes" : "multiplier", focus_name(p)),
                    (unsigned long long)gap);
}
