// Cases of reduce_max.
#include "relatives/reductions.h"

const gen_operation gen_reduce_max_operation = {
    .families = {gen_extreme_families},
    .describe = gen_describe_any_reduction,
    .scales = GEN_SAME_SCALES,
    .fill = gen_fill_extremes,
    .faults = {gen_reduce_nothing},
};
