// Chooses the parent under which most of a port's operations fit.
#include "explain/fit.h"

#include "fit_operation.h"

#define SAMPLING_STRIDE 7

typedef struct inquiry {
    candidate *tested;
    const identity *known;
    gen_request request;
    size_t stride;
    qx_op_set wanted;
    uint32_t labels[QX_OP_COUNT]; // QX_BIT of each in which to fit it
    progress *meter;
    arena *memory;
} inquiry;

// An operation that only ever broke down is tried in any label.
static uint32_t labels_to_fit(const op_identity *known, bool all)
{
    if (all) {
        return known->labels == 0 && known->troubles != 0 ? UINT32_MAX : known->labels;
    }
    uint32_t labels = 0;
    for (qx_profile label = 0; label < QX_PROFILE_COUNT; label++) {
        const reading *read = &known->in[label];
        labels |= read->wrong != 0 && read->matching.profiles == 0 ? QX_BIT(label) : 0;
    }
    return labels;
}

static bool is_answered(const inquiry *asked, qx_op op, qx_profile parent)
{
    return qx_method_of(op, parent) != NULL &&
           (asked->labels[op] & QX_BIT(qx_defining_profile(op, parent))) != 0;
}

// More operations answered, then more of them right already. 0 if it can't be the parent.
static size_t promise_of(const inquiry *asked, qx_profile parent)
{
    size_t promise = 0;
    bool is_told_apart = false; // from the profile that it inherits from
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        if (is_answered(asked, op, parent)) {
            const qx_profile label = qx_defining_profile(op, parent);
            promise += QX_OP_COUNT + 1 + ((asked->known->of[op].right & QX_BIT(label)) != 0);
            is_told_apart |= label == parent && gen_selects(&asked->request, op, parent);
        }
    }
    return is_told_apart && parent != QX_PROFILE_EXACT ? promise : 0;
}

static port_fit *begin_fit(const inquiry *asked, qx_profile parent)
{
    port_fit *fit = arena_take(asked->memory, 1, sizeof *fit);
    fit->tested = asked->tested;
    fit->known = asked->known;
    fit->request = asked->request;
    fit->stride = asked->stride;
    fit->profile.parent = parent;
    return fit;
}

// Weighted layers go first: they show an arithmetic best, and the others may share it.
static void fit_those(const inquiry *asked, port_fit *fit, const qx_op_set *ops)
{
    for (int weighted = 1; weighted >= 0; weighted--) {
        for (qx_op op = 0; op < QX_OP_COUNT; op++) {
            if (qx_op_set_has(ops, op) && qx_op_is_weighted(op) == weighted &&
                is_answered(asked, op, fit->profile.parent)) {
                fit_operation(fit, asked->tested, op, asked->meter, asked->memory);
            }
        }
    }
}

// Another parent is given up at once if it fits none of the operations that failed.
static port_fit *try_parent(const inquiry *asked, qx_profile parent, port_fit *best)
{
    port_fit *fit = begin_fit(asked, parent);
    qx_op_set failed = {{0}};
    qx_op_set rest = {{0}};
    size_t reachable = 0;
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        const bool differs =
            qx_defining_profile(op, parent) != qx_defining_profile(op, best->profile.parent);
        qx_op_set_add(differs && best->of[op].outcome == FIT_FAILED ? &failed : &rest, op);
        reachable += is_answered(asked, op, parent);
    }
    if (reachable > best->fitted) {
        fit_those(asked, fit, &failed);
    }
    if (fit->fitted != 0) {
        fit_those(asked, fit, &rest);
    }
    best->questions = fit->questions += best->questions;
    return fit->fitted > best->fitted ? fit : best;
}

// One file has one parent, so it can't hold what a port answers only in another label.
static void note_other_labels(const inquiry *asked, port_fit *fit)
{
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        if (qx_op_set_has(&asked->wanted, op) && fit->of[op].outcome == FIT_UNANSWERED) {
            fit->of[op].outcome = FIT_FAILED;
            fit->of[op].reason = qx_method_of(op, fit->profile.parent) == NULL
                                     ? "the parent lacks this operation"
                                     : "it answers no case of the suite in the parent's label";
            fit->failed++;
        }
    }
}

port_fit *fit_port(candidate *tested, const identity *known, gen_request request, bool all,
                   progress *meter, arena *memory)
{
    inquiry asked = {tested,         known,
                     request,        all || request.suite == GEN_SMOKE ? 1 : SAMPLING_STRIDE,
                     .meter = meter, .memory = memory};
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        asked.labels[op] = labels_to_fit(&known->of[op], all);
        if (asked.labels[op] != 0) {
            qx_op_set_add(&asked.wanted, op);
        }
    }
    port_fit *best = NULL;
    for (uint32_t tried = 0; best == NULL || best->failed != 0;) {
        qx_profile parent = QX_PROFILE_TFLM;
        size_t most = 0;
        for (qx_profile each = 0; each < QX_PROFILE_COUNT; each++) {
            if ((tried & QX_BIT(each)) == 0 && promise_of(&asked, each) > most) {
                most = promise_of(&asked, each);
                parent = each;
            }
        }
        tried |= QX_BIT(parent);
        if (best == NULL) {
            best = begin_fit(&asked, parent);
            fit_those(&asked, best, &asked.wanted);
        } else if (most != 0) {
            best = try_parent(&asked, parent, best);
        } else {
            break;
        }
    }
    note_other_labels(&asked, best);
    progress_erase(meter);
    return best;
}
