// Solves for real values at which ways of quantizing part.
#ifndef GENERATE_FLOAT_EDGES_H
#define GENERATE_FLOAT_EDGES_H

#include "random.h"
#include "ref/steps.h"

// Where a value is to be quantized.
typedef struct gen_grid {
    qx_profile profile;
    float scale;
    int32_t zero_point;
    ref_range steps; // the codes that don't clamp, minus the zero point; within +-2^30
} gen_grid;

gen_grid gen_grid_of(qx_profile profile, float scale, int32_t zero_point, ref_range codes);

// The float `count` places further from zero. Zero itself stays.
float gen_ulps(float value, int count);

// A value anywhere on the grid.
float gen_inside(gen_random *random, const gen_grid *grid);

// A value whose quotient is step + 1/2 in the grid's profile, or the nearest if there is none.
float gen_tie_after(const gen_grid *grid, int64_t step);

// A tie, or a float within two places of one.
float gen_near_tie(gen_random *random, const gen_grid *grid);

// A scale by which a positive `value` is, in f32, an even step plus 1/2, within a quarter of the
// type's range; then moved by `places` floats.
float gen_scale_for_tie(gen_random *random, double value, qx_type type, int places);

// A way to get from a value to its step that some implementation takes. A profile's own is one.
typedef struct gen_rival {
    const char *name; // completes "differs from ..."
    double (*step)(double value, const gen_grid *grid);
} gen_rival;

#define GEN_RIVAL_COUNT 13
extern const gen_rival gen_rivals[GEN_RIVAL_COUNT];

// The rival that breaks ties by the other of the two usual rules.
const gen_rival *gen_other_tie_rule(qx_profile profile);

// Looks for a value on which the profile and the rival part. False if it found none: the value is
// then near a tie.
bool gen_parting(gen_random *random, const gen_grid *grid, const gen_rival *rival, float *value);

#endif
