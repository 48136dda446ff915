// Finds a call that passes, and differs from a class's shrunk case in one thing.
#include "steering.h"

static const char *spell_setting(const knob *turned, int64_t value, arena *memory)
{
    return turned->words != NULL ? qx_name_of(turned->words, (int32_t)value)
                                 : arena_print(memory, "%lld", (long long)value);
}

static bool try_twin(study *s, const turn *change, explained_class *told, arena *memory)
{
    const qx_call call = draft_filled(&change->to, FILL_KEPT, &s->random);
    const record *asked = study_ask(s, &call, change->to.memory);
    if (asked == NULL || asked->shown->judged.outcome != VERDICT_PASS) {
        return false;
    }
    told->twin = asked->shown;
    told->twin_change = arena_print(memory, "%s (%s, not %s)", change->turned.name,
                                    spell_setting(&change->turned, change->value, memory),
                                    spell_setting(&change->turned, change->turned.value, memory));
    return true;
}

// Across a literal if a knob leads there; otherwise a step towards a plainer call.
void find_twin(study *s, const failure_class *c, explained_class *told, arena *memory)
{
    if (!record_can_be_varied(c->shrunk)) {
        return;
    }
    arena scratch = {0};
    const draft d = draft_of(&c->shrunk->shown->vector.call, &scratch);
    turn change = {0};
    bool found = false;
    for (size_t i = 0; !found && i < c->holds.count; i++) {
        found = can_steer(s, &c->holds.each[i]) &&
                steer(s, &c->holds, i, &d, JUST_OUTSIDE, 1, &change) &&
                try_twin(s, &change, told, memory);
    }
    knob_list knobs;
    list_knobs(&d, &knobs);
    for (size_t i = knobs.count; !found && i-- > 0;) {
        change.turned = knobs.each[i];
        change.value =
            change.turned.kind == KNOB_SIZE ? change.turned.value - 1 : change.turned.plain;
        found = draft_turn(&d, &change.turned, change.value, &change.to) &&
                try_twin(s, &change, told, memory);
    }
    if (!found && c->shrunk->wrong_count != 0 && qx_type_in(d.in->type, QX_INTEGER_TYPES)) {
        const qx_call halved = draft_filled(&d, FILL_HALVED, &s->random);
        const record *asked = study_ask(s, &halved, &scratch);
        found = asked != NULL && asked->shown->judged.outcome == VERDICT_PASS;
        told->twin = found ? asked->shown : NULL;
        told->twin_change = found ? "the input's values (halved)" : NULL;
    }
    for (size_t i = 0; !found && c->shrunk->wrong_count != 0 && i < knobs.count; i++) {
        change.turned = knobs.each[i];
        change.value =
            change.turned.value + (change.turned.value == 0 && change.turned.most > 1 ? 2 : 1);
        found = draft_turn(&d, &change.turned, change.value, &change.to) &&
                try_twin(s, &change, told, memory);
    }
    arena_clear(&scratch);
}
