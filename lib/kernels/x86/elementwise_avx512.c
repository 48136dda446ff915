// The AVX-512 kernels of add, sub, mul, pooling and mean.
#define QX_LANE_BITS 512

#include "avx512.h"
#include "binary_lanes.h"
#include "patches_lanes.h"

void qx_avx512_binary(const qx_binary *how, const void *first, const void *second, size_t count,
                      void *output)
{
    qx_lanes_binary(how, first, second, count, output);
}

void qx_avx512_sum_patches(const qx_patches *patches, uint32_t bias, const qx_code_rule *rule,
                           void *output)
{
    qx_lanes_sum_patches(patches, bias, rule, output);
}

void qx_avx512_max_patches(const qx_patches *patches, const qx_code_rule *rule, void *output)
{
    qx_lanes_max_patches(patches, rule, output);
}
