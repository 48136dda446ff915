// Floats are spelled shortly and read back exactly.
#include "formats/floats.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

Test(floats, spellings_are_the_shortest)
{
    cr_expect_str_eq(spell_f32(0.1F).text, "0.1");
    cr_expect_str_eq(spell_f32(-1200).text, "-1200.0");
    cr_expect_str_eq(spell_f32(0.00025F).text, "0.00025");
    cr_expect_str_eq(spell_f32(0.49999997F).text, "0.49999997");
    cr_expect_str_eq(spell_f64(0.1 + 0.2).text, "0.30000000000000004");
    cr_expect_str_eq(spell_f64(0x1p-1074).text, "5e-324");
    // 2^-24 is 5.9604644775390625e-8; of its two 16-digit neighbours only the upper reads back.
    cr_expect_str_eq(spell_f64(0x1p-24).text, "5.960464477539063e-8");
}

Test(floats, spellings_read_back_across_every_exponent)
{
    for (uint32_t bits = 0; bits < 0x7f800000; bits += 65521) {
        const float single = qx_f32_of_bits(bits);
        const double wide = qx_f64_of_bits((uint64_t)bits * 0x100800001);
        if ((float)strtod(spell_f32(single).text, NULL) != single ||
            (isfinite(wide) && strtod(spell_f64(wide).text, NULL) != wide)) {
            cr_assert_fail("%a or %a", single, wide);
        }
    }
}

Test(floats, every_half_is_its_own_nearest_and_ties_go_to_even)
{
    cr_expect_eq(float_value(QX_F16, 0x3c00), 1);
    cr_expect_eq(float_value(QX_BF16, 0xc040), -3);
    for (qx_type type = QX_F16; type <= QX_BF16; type++) {
        for (int64_t bits = 0; isfinite(float_value(type, bits + 1)); bits++) {
            const double value = float_value(type, bits);
            const double tie = (value + float_value(type, bits + 1)) / 2;
            if (float_nearest(type, value) != bits || float_nearest(type, tie) != bits + bits % 2) {
                cr_assert_fail("%s %x", qx_type_name(type), (unsigned)bits);
            }
        }
    }
}
