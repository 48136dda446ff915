// A condition as phrases that start with "only".
#include <math.h>

#include "study.h"

static float least_asked(const study *s, size_t f)
{
    float least = INFINITY;
    for (const record *r = s->records; r != NULL; r = r->next) {
        least = r->of_call != NULL ? fminf(least, r->of_call[f]) : least;
    }
    return least;
}

static const char *say_count(const study *s, const literal *one, arena *memory)
{
    const char *noun = s->factors[one->factor].name;
    if (one->least == one->most || (one->most <= 1 && one->most == least_asked(s, one->factor))) {
        return arena_print(memory, "only when %s is %.0f", noun, one->most);
    }
    if (isinf(one->most)) {
        return arena_print(memory, "only when %s is %.0f or more", noun, one->least);
    }
    return isinf(one->least) ? arena_print(memory, "only when %s is at most %.0f", noun, one->most)
                             : arena_print(memory, "only when %s is from %.0f to %.0f", noun,
                                           one->least, one->most);
}

static const char *say_position(const char *things, const literal *one, arena *memory)
{
    if (isinf(one->least)) {
        return one->most == 0
                   ? arena_print(memory, "only in the first of the %s", things)
                   : arena_print(memory, "only in the first %.0f %s", one->most + 1, things);
    }
    if (isinf(one->most)) {
        return one->least == 1
                   ? arena_print(memory, "only in %s after the first", things)
                   : arena_print(memory, "only in %s after the first %.0f", things, one->least);
    }
    return arena_print(memory, "only in %s %.0f to %.0f, counted from 0", things, one->least,
                       one->most);
}

static const char *say_literal(const study *s, const literal *one, arena *memory)
{
    const factor *about = &s->factors[one->factor];
    if (about->kind == FACTOR_FLAG) {
        return arena_print(memory, "only %s", one->least != 0 ? about->name : about->opposite);
    }
    if (about->kind == FACTOR_RESIDUE) {
        return arena_print(memory, "only when %s is %.0f modulo %u", about->name, one->least,
                           about->modulus);
    }
    if (about->kind == FACTOR_BITS) {
        const int bits = (int)one->least - 4;
        return bits <= 16 ? arena_print(memory, "only where %s leaves %d..%d", about->name,
                                        -(1 << (bits - 1)), (1 << (bits - 1)) - 1)
                          : arena_print(memory, "only where %s needs more than %d bits",
                                        about->name, bits);
    }
    return one->factor < s->call_count ? say_count(s, one, memory)
                                       : say_position(about->name, one, memory);
}

void say_condition(const study *s, const condition *c, patterns *said, arena *memory)
{
    for (size_t f = 0; f < s->call_count + s->element_count; f++) {
        literal both = {f, -INFINITY, INFINITY};
        for (size_t i = 0; i < c->count; i++) {
            if (c->each[i].factor == f) {
                both.least = fmaxf(both.least, c->each[i].least);
                both.most = fminf(both.most, c->each[i].most);
            }
        }
        if ((!isinf(both.least) || !isinf(both.most)) && said->count < MAX_PATTERNS) {
            said->phrases[said->count++] = say_literal(s, &both, memory);
        }
    }
}
