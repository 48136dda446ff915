// A user's own profile: a parent, and for each operation the steps in which a chip departs from it.
// docs/profile-files.md defines each setting.
#ifndef REF_PROFILE_H
#define REF_PROFILE_H

#include "core/names.h"
#include "core/operations.h"

// In each of these, 0 is "not stated": the parent's way, or the default that is named.
typedef enum ref_rounding {
    REF_FLOOR = 1,
    REF_CEILING,
    REF_TOWARD_ZERO,
    REF_AWAY_FROM_ZERO,
    REF_TIES_UP,
    REF_TIES_DOWN,
    REF_TIES_AWAY,
    REF_TIES_TOWARD_ZERO,
    REF_TIES_EVEN,
    REF_TIES_ODD,
    REF_TO_ODD,           // whatever is inexact takes its odd neighbour
    REF_NEAREST_EXPONENT, // only for a multiplier that is a power of two: up from sqrt(2)
} ref_rounding;

typedef enum ref_multiplier_form {
    REF_BITS = 1, // the leading multiplier_bits of the pair's 31
    REF_POWER_OF_TWO,
    REF_FRACTION_BITS, // a multiple of 2^-multiplier_bits; needs `rounding`, and has no first one
    REF_F32,           // the product is an f32 too; likewise
} ref_multiplier_form;

typedef enum ref_multiplier_source {
    REF_FROM_PAIR = 1, // the default
    REF_FROM_SCALES,
} ref_multiplier_source;

// What becomes of a multiplier that rounds up to 2^bits.
typedef enum ref_carry {
    REF_CARRY_RENORMALIZES = 1, // the default
    REF_CARRY_STAYS,            // differs from that only under two roundings
    REF_CARRY_SATURATES,
} ref_carry;

typedef enum ref_overflow {
    REF_WRAPS = 1,
    REF_SATURATES_EACH_STEP,
    REF_SATURATES_AT_END,
} ref_overflow;

// The loops of a sum, from the outermost.
typedef enum ref_order {
    REF_HEIGHT_WIDTH_CHANNEL = 1, // the default
    REF_CHANNEL_HEIGHT_WIDTH,
    REF_WIDTH_HEIGHT_CHANNEL,
    REF_CHANNEL_WIDTH_HEIGHT,
} ref_order;

typedef enum ref_bias_place {
    REF_BIAS_LAST = 1, // the default
    REF_BIAS_FIRST,
    REF_BIAS_AFTER_RESCALE, // rescaled apart from the sum, in the same way
} ref_bias_place;

typedef enum ref_output_zero_point {
    REF_AFTER_ROUNDING = 1, // the default
    REF_BEFORE_ROUNDING,
} ref_output_zero_point;

typedef enum ref_input_zero_point {
    REF_SUBTRACTED = 1, // the default
    REF_IN_BIAS,
} ref_input_zero_point;

// All zero is the parent's arithmetic.
typedef struct ref_arithmetic {
    uint8_t multiplier;          // a ref_multiplier_form, which the next four need
    uint8_t multiplier_bits;     // 1..31, or 1..62 fraction bits
    uint8_t multiplier_rounding; // a ref_rounding; by default ties up, and ties even for f32
    uint8_t multiplier_from;     // a ref_multiplier_source
    uint8_t multiplier_carry;    // a ref_carry
    uint8_t first_rounding;      // after the multiply and before the shift; needs `rounding`
    uint8_t rounding;            // the last one, and without first_rounding the only one
    uint8_t accumulator_bits;    // 2..48; it and `overflow` need each other
    uint8_t overflow;            // a ref_overflow
    uint8_t order;               // a ref_order
    uint8_t bias;                // a ref_bias_place
    uint8_t output_zero_point;   // a ref_output_zero_point
    uint8_t input_zero_point;    // a ref_input_zero_point
} ref_arithmetic;

// Chips often have other arithmetic for 16-bit activations: a first input of i16, or of i64.
typedef enum ref_width {
    REF_8_BIT,
    REF_16_BIT,
    REF_WIDTH_COUNT,
} ref_width;

#define REF_MAX_NAME 64

typedef struct ref_profile {
    char name[REF_MAX_NAME + 1];
    const char *path; // NULL, or of the file that it was read from
    qx_profile parent;
    ref_arithmetic arithmetic[QX_OP_COUNT][REF_WIDTH_COUNT]; // each passes ref_check_arithmetic
} ref_profile;

// A field of ref_arithmetic, as files spell it.
typedef struct ref_setting {
    const char *key;
    size_t offset;
    qx_names values; // names[v - 1] is the name of value v; none for a number,
    uint8_t least;   // which lies between these
    uint8_t most;
    unsigned steps; // an operation takes it if it has one of these shared steps
} ref_setting;

#define REF_SETTING_COUNT sizeof(ref_arithmetic)
extern const ref_setting ref_settings[REF_SETTING_COUNT];

static inline uint8_t ref_setting_value(const ref_arithmetic *own, const ref_setting *setting)
{
    return ((const uint8_t *)own)[setting->offset];
}

static inline void ref_set_setting(ref_arithmetic *own, const ref_setting *setting, uint8_t value)
{
    ((uint8_t *)own)[setting->offset] = value;
}

bool ref_states_nothing(const ref_arithmetic *own);

// Whether the operation has the step that the setting is about.
bool ref_op_takes(qx_op op, const ref_setting *setting);

// Whether it multiplies by a pair in the shared way, and so takes a multiplier and two roundings.
bool ref_op_shares_rescale(qx_op op);

typedef struct ref_objection {
    const char *key;   // NULL if there is none
    const char *cause; // follows the key in a sentence
} ref_objection;

// The first setting that the operation can't honour under this parent, alone or with the others.
ref_objection ref_check_arithmetic(const ref_arithmetic *own, qx_op op, qx_profile parent);

// Whether the profile stands for this label: its parent, or one that shares methods with the parent
// by inheritance, as tflm and tflm-f64 do.
bool ref_profile_stands_for(const ref_profile *profile, qx_profile label);

ref_width ref_width_of(const qx_call *call);

// What the profile states for a call whose structure is checked. NULL if nothing, or for no
// profile.
const ref_arithmetic *ref_arithmetic_of(const ref_profile *profile, const qx_call *call);

// States nothing: as ref_run.profile, it gives every label its own arithmetic.
extern const ref_profile ref_stock_profile;

// From now on, a run that names no profile follows this one, which must stay alive; NULL ends that.
// Call it while no other thread computes.
void ref_use_profile(const ref_profile *profile);
const ref_profile *ref_profile_in_use(void);

// Between these two no profile is in use. If none was, they write nothing, and any thread may call
// them.
static inline const ref_profile *ref_pause_profile(void)
{
    const ref_profile *paused = ref_profile_in_use();
    if (paused != NULL) {
        ref_use_profile(NULL);
    }
    return paused;
}

static inline void ref_resume_profile(const ref_profile *paused)
{
    if (paused != NULL) {
        ref_use_profile(paused);
    }
}

#endif
