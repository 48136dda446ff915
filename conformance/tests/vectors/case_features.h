// What a case is good for: the survey that chooses the smoke suite and the tests that hold it agree
// on these.
#ifndef TESTS_CASE_FEATURES_H
#define TESTS_CASE_FEATURES_H

#include "ref/mistakes.h"
#include "runner/judge.h"

// Ways of being unusual, which a mistake may need in order to show.
typedef enum feature {
    FEATURE_BATCH,
    FEATURE_CHANNELS_OVER_64, // the output's last dimension
    FEATURE_CHANNELS_OVER_256,
    FEATURE_SCALES_OVER_256,
    FEATURE_DEPTH_OVER_64, // the input's last dimension
    FEATURE_DEPTH_OVER_256,
    FEATURE_WIDTH_OVER_64,
    FEATURE_WIDTH_OVER_256,
    FEATURE_HEIGHT_OVER_256,
    FEATURE_LONG_TAIL, // 15 channels after one or more whole vectors of 16
    FEATURE_UNEQUAL_STRIDES,
    FEATURE_UNEQUAL_DILATIONS,
    FEATURE_DEPTH_MULTIPLIER,
    FEATURE_PADDING,
    FEATURE_ACCUMULATOR_OVER_2_24,
    FEATURE_ACTIVATION,
    FEATURE_BROADCAST,
    FEATURE_RANK_OVER_4,
    FEATURE_NEGATIVE_AXIS,
    FEATURE_LOWEST_ZERO_POINT,
    FEATURE_HIGHEST_ZERO_POINT,
    FEATURE_OUTPUT_ZERO_POINT_AT_END,
    FEATURE_COUNT
} feature;

// QX_BIT of each. None unless the case binds every i8 port of tflm and its outputs vary.
uint32_t features_of(const vector_case *vector);

// Whether the case expects an answer that rests on no rule of this project.
bool binds_every_port(const vector_case *vector);

// Whether all that is quantized in the call is i8, a bias aside, as the commonest ports need.
bool is_plain_i8(const qx_call *call);

// Whether the mistake applies to the case, and the case may be held against a port that makes it.
bool may_catch(const vector_case *vector, const ref_mistake *mistake);

// Whether the reference in `other` answers the call too, and otherwise than the case expects.
bool parts_from(const vector_case *vector, qx_profile other);

// Within 6 KB of data, scales and params. A tensor beyond the eighth counts 256 bytes more, as an
// agent holds its description too.
bool fits_smoke(const qx_call *call);

// The data, scales and params.
size_t bytes_of_call(const qx_call *call);

#endif
