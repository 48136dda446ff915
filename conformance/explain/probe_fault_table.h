// The faults that the model can make. Of those that no probe parts, the earliest is told.
//
// A row is FAULT(KIND, stage, forms, the values of a, the values of b, words). probe_faults.c
// spells out the values. In the words, {a} and {b} stand for them, and {second} for the second
// input.

// clang-format off
FAULT(FLIPS_FILTER, ADDRESSING, CONVOLVING, AXES, NONE, "it flipped the filter in {a}")
FAULT(TRANSPOSES_FILTER, ADDRESSING, FORM_WEIGHTED, NONE, NONE, "it read the filter transposed")
FAULT(CONFUSES_STRIDES, ADDRESSING, SLIDING, STRIDES, NONE, "{a}")
FAULT(CONFUSES_DILATIONS, ADDRESSING, CONVOLVING, DILATIONS, NONE, "{a}")
FAULT(PADS_WRONG_SIDE, ADDRESSING, SLIDING, NONE, NONE, "it swapped the padding in front with that behind")
FAULT(CONFUSES_PADDINGS, ADDRESSING, SLIDING, PADDINGS, NONE, "{a}")
FAULT(POOLS_PADDING, ADDRESSING, POOLS, NONE, NONE, "it took the padding into the window, as the zero point")
FAULT(SWAPS_WINDOW, ADDRESSING, POOLS, NONE, NONE, "it swapped the window's height and width")
FAULT(READS_FIRST_IMAGE, ADDRESSING, FORM_WEIGHTED | POOLS, NONE, NONE, "it read the batch's first entry for all")
FAULT(CHANNEL_MODULO, ADDRESSING, CONVOLVING, NONE, NONE, "output channel c read input channel c mod their number")
FAULT(POSITION_WRAPS, ADDRESSING, SLIDING, BYTES, NONE, "a window's position wrapped in {a} bits")
FAULT(INPUT_INDEX_WRAPS, ADDRESSING, CODES, INDEX_BITS, NONE, "the input's index wrapped in {a} bits")
FAULT(FILTER_INDEX_WRAPS, ADDRESSING, FORM_WEIGHTED, INDEX_BITS, NONE, "the filter's index wrapped in {a} bits")
FAULT(SWAPS_HALF_BYTES, ADDRESSING, FORM_WEIGHTED, NONE, NONE, "it swapped the halves of each byte of the filter")
FAULT(REPEATS_OPERANDS, ADDRESSING, BINARY, NONE, NONE, "it broadcast by reading element i mod the operand's size")
FAULT(SWAPS_OPERANDS, ADDRESSING, FORM_ADDITION, NONE, NONE, "it swapped the operands")

FAULT(FLIPS_INPUT_SIGN, PRODUCTS, CODES, NONE, TAIL, "it read {b} with the other signedness")
FAULT(WEIGHTS_UNSIGNED, PRODUCTS, FORM_WEIGHTED, PARITY, NONE, "it read {a} with the other signedness")
FAULT(WEIGHTS_CLIPPED, PRODUCTS, FORM_WEIGHTED, NONE, NONE, "it took a weight of -128 for -127")
FAULT(OPERAND_OVERFLOWS, PRODUCTS, CENTRED, BYTES, OVERFLOW, "a code less its zero point {b} in {a} bits")
FAULT(WEIGHT_OVERFLOWS, PRODUCTS, MULTIPLYING, BYTES, OVERFLOW, "a code of {second} less its zero point {b} in {a} bits")
FAULT(PRODUCT_OVERFLOWS, PRODUCTS, MULTIPLYING, BYTES, OVERFLOW, "each product {b} in {a} bits")

FAULT(DROPS_TERMS, SUM, FORM_WEIGHTED | FORM_REDUCTION, NONE, DROPPED, "it left out {b}")
FAULT(TOTAL_OVERFLOWS, SUM, FORM_WEIGHTED, SUM_BITS, OVERFLOW, "the accumulator {b} in {a} bits")
FAULT(SUM_OVERFLOWS, SUM, SUMMING, SUM_BITS, OVERFLOW, "the sum of the terms {b} in {a} bits")
FAULT(SUM_SATURATES_EARLY, SUM, SUMMING, SUM_BITS, NONE, "the sum saturated in {a} bits after each term")
FAULT(TOTAL_SATURATES_EARLY, SUM, FORM_WEIGHTED, SUM_BITS, NONE, "the accumulator started at the bias, and saturated in {a} bits after each term")
FAULT(CODE_SUM_OVERFLOWS, SUM, FORM_REDUCTION, SUM_BITS, OVERFLOW, "the sum of the codes {b} in {a} bits")
FAULT(PAIRS_SATURATE, SUM, FORM_WEIGHTED, NONE, NONE, "the sum of each two products saturated in 16 bits")
FAULT(NEGATES_SECOND, SUM, FORM_ADDITION, NONE, NONE, "the second operand had the other sign")
FAULT(LARGEST_STARTS_AT_0, SUM, FORM_LARGEST, NONE, NONE, "the running maximum started at 0")

FAULT(SCALES_BIAS, BIAS, FORM_WEIGHTED, TIMES, NONE, "it {a} the bias")
FAULT(BIAS_OVERFLOWS, BIAS, FORM_WEIGHTED, SUM_BITS, OVERFLOW, "the bias {b} in {a} bits")
FAULT(ADDS_BIAS_LATE, BIAS, FORM_WEIGHTED, NONE, NONE, "it added the bias after the rescale")
FAULT(RESCALES_BIAS_APART, BIAS, FORM_WEIGHTED, NONE, NONE, "it rescaled the bias and the sum apart")

FAULT(SCALES_INPUT_OFFSET, ZERO_POINT, CENTRED, TIMES, TAIL, "it {a} the offset of {b}")
FAULT(SCALES_SECOND_OFFSET, ZERO_POINT, MULTIPLYING | BINARY, TIMES, NONE, "it {a} the offset of {second}")
FAULT(SHARES_OFFSET, ZERO_POINT, BINARY, SHARED, NONE, "it {a} offset")
FAULT(OFFSETS_ONCE, ZERO_POINT, FORM_REDUCTION, NONE, NONE, "it subtracted the input's zero point once, and not for each term")
FAULT(INPUT_OFFSET_WRAPS, ZERO_POINT, CENTRED, NONE, NONE, "it held each input's offset in 8 signed bits")
FAULT(ZERO_POINT_WRAPS, ZERO_POINT, REQUANTIZING, NONE, NONE, "it held each zero point in 8 signed bits")
FAULT(PADS_WITH_0, ZERO_POINT, CONVOLVING | FORM_LARGEST, SIDES, NONE, "it padded {a}with code 0")
FAULT(PADS_WITH_OFFSET, ZERO_POINT, CONVOLVING, SIDES, NONE, "it padded {a}with minus the zero point")
FAULT(SCALES_OUTPUT_OFFSET, ZERO_POINT, REQUANTIZING, TIMES, NONE, "it {a} the output's zero point")
FAULT(DROPS_BOTH_OFFSETS, ZERO_POINT, CENTRED, NONE, NONE, "it left out the zero points of the input and the output")

FAULT(ROUNDS_ONCE, RESCALE, REQUANTIZING | FORM_AVERAGE, RULE, NONE, "it rounded once, {a}")
FAULT(ROUNDS_TWICE, RESCALE, CENTRED, RULE, RULE, "it rounded the high multiply {a}, and the right shift {b}")
FAULT(SCALES_IN_F32, RESCALE, CENTRED, RULE, NONE, "it multiplied in f32, and rounded {a}")
FAULT(TAKES_WIDE_RULE, RESCALE, CENTRED, NONE, NONE, "it took the rule for 64-bit accumulators, which keeps 15 bits of the multiplier")
FAULT(ROUNDS_MULTIPLIER, RESCALE, CENTRED, MULTIPLIER_BITS, ANY_RULE, "it rounded the multiplier to {a}{b}")
FAULT(CUTS_MULTIPLIER, RESCALE, CENTRED, MULTIPLIER_BITS, ANY_RULE, "it truncated the multiplier to {a}{b}")
FAULT(IGNORES_LEFT_SHIFT, RESCALE, CENTRED, NONE, NONE, "it ignored a left shift")
FAULT(SHIFTS_LEFT_LATE, RESCALE, CENTRED, NONE, NONE, "it shifted left after the multiplication")
FAULT(LEFT_SHIFT_WRAPS, RESCALE, CENTRED, NONE, NONE, "the left shift wrapped in 32 bits")
FAULT(NEGATES_SHIFT, RESCALE, CENTRED, NONE, NONE, "it shifted in the other direction")
FAULT(MISCOUNTS_SHIFT, RESCALE, CENTRED, STEP, NONE, "the shift were {a}")
FAULT(TAKES_OTHER_PAIR, RESCALE, FORM_WEIGHTED, CHANNEL, PAIR_PART, "it took channel {a}'s {b}")
FAULT(SHARES_PAIR, RESCALE, FORM_ADDITION, SHARED, NONE, "it {a} multiplier")
FAULT(IGNORES_OPERAND_SHIFT, RESCALE, FORM_ADDITION, NONE, NONE, "it ignored the shifts of the operands' own multipliers")
FAULT(TAKES_OTHER_LEFT_SHIFT, RESCALE, FORM_ADDITION, SUM_BITS, NONE, "it shifted the operands left by {a}, in 32 bits")
FAULT(COUNTS_PADDING, RESCALE, FORM_AVERAGE, NONE, NONE, "it divided by the whole window, padding included")
FAULT(DIVIDES_BY, RESCALE, FORM_AVERAGE, DIVISOR, NONE, "it divided by {a}")
FAULT(TAKES_RECIPROCAL, RESCALE, FORM_QUOTIENT, RULE, NONE, "it multiplied by the scale's reciprocal, and rounded {a}")
FAULT(DIVIDES_IN_DOUBLE, RESCALE, FORM_QUOTIENT, RULE, NONE, "it divided in double, and rounded {a}")
FAULT(TAKES_OTHER_CHANNEL, ADDRESSING, FORM_QUOTIENT, CHANNEL, NONE, "it took the element for one of channel {a}")
FAULT(TAKES_OTHER_SCALE, RESCALE, FORM_QUOTIENT, CHANNEL, NONE, "it took channel {a}'s scale")
FAULT(TAKES_OTHER_ZERO_POINT, ZERO_POINT, FORM_QUOTIENT, CHANNEL, NONE, "it took channel {a}'s zero point")

// Where a plain rounding gives the same answers, these two add nothing to it.
FAULT(ROUNDS_BIAS_APART, BIAS, FORM_WEIGHTED, RULE, NONE, "it rescaled the bias and the sum apart, rounding each {a}")
FAULT(OFFSETS_BEFORE_ROUNDING, ZERO_POINT, REQUANTIZING, RULE, NONE, "it added the output's zero point first, and then rounded {a}")

FAULT(LOSES_BOUNDS, CLAMP, ALL, BOUNDS, NONE, "it ignored the activation's {a}")
FAULT(NEVER_CLAMPS, CLAMP, ALL, NONE, NONE, "it didn't clamp, so that the result wrapped")
FAULT(NARROWS_FIRST, CLAMP, ALL, BYTES, NONE, "the result wrapped in {a} bits before the clamp")
FAULT(NARROWS_BEFORE_OFFSET, CLAMP, REQUANTIZING, BYTES, OVERFLOW, "the rescaled value {b} in {a} bits before it got the zero point")
FAULT(CLAMPS_EARLY, CLAMP, REQUANTIZING, AGAIN, NONE, "it clamped before adding the zero point{a}")
FAULT(BOUNDS_BELOW_AT, CLAMP, ALL, ANSWER, NONE, "the lower bound were {a}")
FAULT(BOUNDS_ABOVE_AT, CLAMP, ALL, ANSWER, NONE, "the upper bound were {a}")
// clang-format on

#undef FAULT
