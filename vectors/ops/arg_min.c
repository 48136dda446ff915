// Cases of arg_min.
#include "relatives/reductions.h"

const gen_operation gen_arg_min_operation = {
    .families = {gen_search_families},
    .describe = gen_describe_any_reduction,
    .least_rank = 1,
    .scales = GEN_UNREAD_SCALES,
    .fill = gen_fill_extremes,
    .faults = {gen_reduce_nothing},
};
