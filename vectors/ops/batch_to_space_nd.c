// Cases of batch_to_space_nd.
#include "relatives/copies.h"

const gen_operation gen_batch_to_space_nd_operation = {
    .families = {gen_copy_families, gen_index_families},
    .describe = gen_describe_batch_blocks,
    .least_rank = 3,
    .most_rank = 4,
    .scales = GEN_UNREAD_SCALES,
};
