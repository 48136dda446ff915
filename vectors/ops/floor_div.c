// Cases of floor_div.
#include "relatives/binary.h"

const gen_operation gen_floor_div_operation = {
    .families = {gen_pair_families, gen_unscaled_pair_families, gen_plain_arithmetic_families},
    .scales = GEN_UNREAD_SCALES,
    .sound = gen_sound_pair,
    .fill = gen_fill_plain,
};
