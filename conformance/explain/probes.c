// Chooses the probes that suit a failing call, by its operation's traits.
#include "explain/probes.h"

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

located_step locate_step(struct experimenter *lab, const exhibit *shrunk, arena *memory)
{
    (void)lab;
    (void)shrunk;
    (void)memory;
    return (located_step){0};
}
