// Cases of space_to_depth.
#include "relatives/copies.h"

const gen_operation gen_space_to_depth_operation = {
    .families = {gen_copy_families},
    .describe = gen_describe_depth_blocks,
    .least_rank = 4,
    .most_rank = 4,
    .scales = GEN_UNREAD_SCALES,
    .faults = {gen_no_block},
};
