// Where a heat map puts a difference, and what it says of it.
#include <math.h>

#include "base/capture.h"
#include "parsed.h"
#include "reports/heat_map.h"

TestSuite(heat_maps, .init = enter_scratch, .fini = leave_scratch);

// Writes map.html, and returns its size.
static size_t draw(qx_type type, qx_shape shape, void *wanted, void *got)
{
    const qx_tensor output = {.type = type, .shape = shape, .data = wanted};
    const vector_case vector = {.id = "t", .call = {.output_count = 1, .outputs = &output}};
    const answer given = {.outputs = (void *[]){got}};
    capture page;
    write_heat_map(capture_start(&page),
                   &(result){.vector = &vector, .given = &given, .judged = judge(&vector, &given)});
    arena memory = {0};
    write_text("map.html", capture_end(&page, &memory));
    arena_clear(&memory);
    return page.size;
}

static int8_t zeros[1 << 20];
static int8_t codes[1 << 20];

Test(heat_maps, a_lone_difference_among_a_million_keeps_its_cell)
{
    // A cell holds 1024 elements, and a line 32768.
    codes[5 * 32768 + 7 * 1024 + 1023] = -1;
    draw(QX_I8, (qx_shape){1, {1 << 20}}, zeros, codes);
    cr_expect_str_eq(parsed("map.html", "div//path[@class='low0']/@d"), "M70 50h10v10h-10z\n");
    cr_expect_str_eq(parsed("map.html", ".//li"), "equal\ntoo low by 1\n");
    expect_contains(parsed("map.html", "figcaption"), "1 of 1048576 differs");
}

Test(heat_maps, an_image_is_drawn_by_place_and_by_channel)
{
    codes[((1 * 3 + 2) * 5 + 4) * 40 + 39] = 1; // [1, 2, 4, 39], which is pixel 29
    draw(QX_I8, (qx_shape){4, {2, 3, 5, 40}}, zeros, codes);
    cr_expect_str_eq(parsed("map.html", ".//p"), "↓ height → width\n↓ pixel → channel, 2 a cell\n");
    cr_expect_str_eq(parsed("map.html", "div//path[@class='high0']/@d"),
                     "M40 20h10v10h-10z\nM190 290h10v10h-10z\n");
}

Test(heat_maps, opposite_differences_in_a_cell_do_not_cancel)
{
    codes[64] = 100;
    codes[65] = -100;
    codes[2] = 3;
    draw(QX_I8, (qx_shape){2, {2, 64}}, zeros, codes);
    cr_expect_str_eq(parsed("map.html", "div//path[@class='both2']/@d"), "M0 10h10v10h-10z\n");
    cr_expect_str_eq(parsed("map.html", ".//li"),
                     "equal\ntoo high by 2 to 16\nboth ways by 17 to 100\n");
}

Test(heat_maps, floats_differ_by_steps_of_the_last_bit)
{
    float wanted[] = {-1, 0, 2};
    float got[] = {nextafterf(-1, -2), -0.0F, nextafterf(nextafterf(2, 3), 3)};
    draw(QX_F32, (qx_shape){1, {3}}, wanted, got);
    cr_expect_str_eq(parsed("map.html", ".//li"), "equal\ntoo high by 2 ulp\ntoo low by 1 ulp\n");
}

Test(heat_maps, the_widest_difference_of_all_has_a_shade)
{
    draw(QX_I64, (qx_shape){0}, &(int64_t){INT64_MIN}, &(int64_t){INT64_MAX});
    cr_expect_str_eq(parsed("map.html", ".//li"),
                     "equal\ntoo high by 4294967297 to 18446744073709551615\n");
}

Test(heat_maps, a_large_tensor_that_is_all_wrong_takes_under_100_kb)
{
    for (size_t i = 0; i < sizeof codes; i++) {
        codes[i] = (int8_t)(i % 2 != 0 ? 5 : -5);
    }
    cr_expect_lt(draw(QX_I8, (qx_shape){4, {1, 128, 128, 64}}, zeros, codes), 100000);
    cr_expect_eq(line_count(parsed("map.html", "div//path[@class='both2']")), 2);
}
