// Cases of relu.
#include "relatives/functions.h"

const gen_operation gen_relu_operation = {
    .families = {gen_function_families, gen_rescaling_function_families, gen_rectifier_families},
    .describe = gen_describe_elementwise,
    .faults = {gen_overflowing_ratio},
};
