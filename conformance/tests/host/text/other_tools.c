// What pandas, spreadsheets, terminals and dump tools write: read rightly, or refused for its
// cause.
#include <stdlib.h>

#include "command.h"
#include "reading.h"

#define MODEL SOURCE_DIR "/conformance/models/sample.tflite"
#define INPUT SOURCE_DIR "/conformance/models/sample.input.bin"

TestSuite(other_tools, .init = enter_scratch, .fini = leave_scratch);

Test(other_tools, an_index_is_never_data)
{
    const text_example examples[] = {
        {",x,y\n817,5,2\n42,7,1", "t:1: the first column has no heading", SHAPED(I16, 1, 6)},
        {"\"\",\"x\"\n\"8\",5\n\"2\",7", "t:1: the first column has no heading", {0}},
        {",0,1\n817,5,2\n42,7,1", "t:1: a cell is empty", {0}},
        {"Unnamed: 0,x\n817,5\n42,7", "t:1: ", {0}},
        {"     x  y\n817  5  2\n42   7  1", "t:2: this row has another number of values", {0}},
        {"     0  1\n817  5  2\n42   7  1", "t:1: the first row counts up", {0}},
        {"817,0.5,0.25\n42,0.75,0.5", "t:1: the first column is unlike the others", {0}},
        {"3,9\n0,7\n4,8\n1,2\n2,5", "t:1: the first column is unlike the others", {0}},
        {"1000,9\n1001,7\n1002,8", "t:1: the first column counts up", {0}},
        {"2,9\n3,7\n7,8\n9,1\n12,0\n20,4\n21,3\n30,3", "t:1: the first column only rises", {0}},
        {"0\n0.05\n-0.4", "t:1: the first row counts up from 0", {0}},
        {"0\n0.05\n-0.4", "f32 [3]: 0 0.0500000007 -0.400000006", SHAPED(F32, 1, 3)},
        {"0 1 2\n3 4 5\n6 7 8\n9 10 11", "i64 [4, 3]: 0 1 2 3 4 5 6 7 8 9 10 11", {0}},
        {" x y\n817 5 2\n42 7 1", "t:2: this row has another number of values", {0}},
        {"run,c0,c1\n817,5,2\n42,7,1", "t:1: the first column may be an index", {0}},
        {"\"digit\";\"p1\";\"p2\"\n8;5;2\n4;7;1", "t:1: the first column may be an index", {0}},
        {"label,x,y\n8,5,2\n4,7,1", "t:1: the first column may be an index", {0}},
        {"c0,c1,c2\n8,5,2\n4,7,1", "i64 [2, 3]: 8 5 2 4 7 1", {0}},
        {"5\n6\n\n7", "t:3: in a single column, a blank line", {.style = TEXT_CSV}},
    };
    EXPECT_OUTCOMES(examples);
}

Test(other_tools, a_time_before_a_row_is_passed_over_or_named)
{
    const text_example examples[] = {
        {"[120 ms] 5 -7\n[131 ms] 9 4", "i64 [2, 2]: 5 -7 9 4", {0}},
        {"( 0.12s) 5 -7\n( 0.13s) 9 4", "i64 [2, 2]: 5 -7 9 4", {0}},
        {"120ms: 5 -7\n131ms: 9 4", "i64 [2, 2]: 5 -7 9 4", {0}},
        {"12/30/2026 10:00:01 5 -7\n12/30/2026 10:00:02 9 4", "i64 [2, 2]: 5 -7 9 4", {0}},
        {"30.12.2026 10:00:01;5;-7\n30.12.2026 10:00:02;9;4", "i64 [2, 2]: 5 -7 9 4", {0}},
        {"(120) 5 -7",
         "t:1: '5' follows the closing bracket: keep only the values, without a log's",
         {0}},
        {"120 -> 5 -7", "t:1: '->' is no number: if it is part of a log's prefix", {0}},
        {"00:01.250 5 -7", "t:1: '00:01.250' is no number: if it is part of a log's prefix", {0}},
        {"T=120 5 -7\nT=131 9 4", "t:1: the first column only rises", {0}},
        {"1798599120.25 5 -7\n1798599121.5 9 4", "t:1: the first column only rises", {0}},
        {"1100000000 5\n1900000000 4", "i64 [2, 2]: 1100000000 5 1900000000 4", {0}},
    };
    EXPECT_OUTCOMES(examples);
}

Test(other_tools, commas_are_decimal_where_semicolons_or_tabs_part_the_cells)
{
    const text_example examples[] = {
        {"0,5;-0,25\n3;1,125", "f64 [2, 2]: 0.5 -0.25 3 1.125", {0}},
        {"a;b;\n\"0,5\";1,5E+02;\n3; 1,125;", "f64 [2, 2]: 0.5 150 3 1.125", {0}},
        {"0,5\t-0,25\n3\t1,125", "f64 [2, 2]: 0.5 -0.25 3 1.125", {0}},
        {"1,234\t5,678", "t:1: a comma may be a decimal comma", {0}},
        {"1.234;0,5", "t:1: among decimal commas, a point", {0}},
        {"5,7,9;4,6,8", "i64 [2, 3]: 5 7 9 4 6 8", {0}},
    };
    EXPECT_OUTCOMES(examples);
}

Test(other_tools, hex_and_offsets_are_never_decimal_data)
{
    const text_example examples[] = {
        {"memory_initialization_radix=16;\nmemory_initialization_vector=\n12,\n34,\n20,\n45;",
         "i8 [4]: 18 52 32 69", AS(I8)},
        {"memory_initialization_radix=10;\nmemory_initialization_vector=\n12,\n34;",
         "i8 [2]: 12 34", AS(I8)},
        {"memory_initialization_radix=2;\nmemory_initialization_vector=\n10,\n11;",
         "t:1: this line gives a radix", AS(I8)},
        {"WIDTH=8;\nDATA_RADIX=HEX;\nCONTENT BEGIN\n0 : 12;\nEND;", "t:2: this line is a mem", {0}},
        {"v2.0 raw\n12 34 56", "t:1: the file's name or this line suggests hex", SHAPED(I8, 1, 3)},
        {"// 0x00000000\n12\n34", "t:1: the file's name or this line suggests hex", AS(I8)},
        {"out (hex): 12 34", "t:1: the file's name or this line suggests hex", AS(I8)},
        {"out (hex): 12 34", "i8 [2]: 18 52", HEX(I8)},
        {"0000000 12 34\n0000002", "t:1: this line starts with an offset", HEX(I8)},
        {"000000 00001234 00005678", "t:1: this line starts with an offset", HEX(I32)},
        {"00000000  23 5b  |#[|", "t:1: this line starts with an offset", HEX(I8)},
        {"0x00 0x12 0x04\n0x02 0x10 0x09\n0x04 0x01 0x02", "t:1: the first column only rises", {0}},
        {"    0    0\n*\n    5   -7", "t:1: this line repeats", {0}},
        {"4f95adbcae4d5e158a98d5ee1ffac3a8",
         "t:1: '4f95adbcae4d5e158a98d5ee1ffac3a8' is many bytes", HEX(I8)},
        {"00000001 00000002", "i32 [2]: 1 2", HEX(I32)},
        {":02000000123488\n:00000001FF", "t:1: this line is Intel HEX", HEX(I8)},
        {"S10500001234B4", "t:1: this line is a Motorola S-record", {0}},
        {"W =\n\n  Columns 1 through 2\n\n 5 7\n", "t:3: this line is part of MATLAB's", {0}},
        {"W =\n\n   1.0e+03 *\n\n 1.5 2.5\n", "t:3: this line is part of MATLAB's", {0}},
        {"q =\n\n  2\u00d72 int8 matrix\n\n 5 -7\n 9 4\n", "i8 [2, 2]: 5 -7 9 4", AS(I8)},
    };
    EXPECT_OUTCOMES(examples);
}

Test(other_tools, every_terminal_gives_the_same_values)
{
    static const char *const logs[][2] = {
        {"", "10:11:12.345 -> "},
        {"", "[  1200][I][main.cpp:42] loop(): "},
        {"", "I (1200) main: "},
        {"=~=~=~=~= PuTTY log 2024.05.01 10:11:12 =~=~=~=~=\n", ""},
        {"", "00> "},
        {"J-Link OB V1.0, SN=682000000\n", " 0> "},
        {"ets Jul 29 2019 12:21:46\nrst:0x1 (POWERON_RESET),boot:0x13\nload:0x3fff0030,len:1184\n"
         "entry 0x400805e4\n",
         "[  1200][I][main.cpp:42] loop(): [app] "},
        {"Port /dev/ttyUSB0, 10:11:12\n", "[app] "},
        {"", "I0501 10:11:12.345678 1234 main.cc:42] "},
        {"Welcome to minicom 2.8\n", "[2024-05-01 10:11:12] "},
        {"", "[Wed May 01 10:11:12.345 2024] "},
        {"", "[0 00:00:01.234] "},
        {"--- Terminal on /dev/ttyUSB0 | 115200 8-N-1\n", "10:11:12.345 > "},
        {"*** Booting Zephyr OS build v3.5.0 ***\n", "[00:00:01.234,567] <inf> app: "},
        {"", "<info> app: "},
        {"--------- beginning of main\n", "05-01 10:11:12.345  1234  1240 I tflite  : "},
        {"", "2024-05-01 10:11:12.345  1234-1240  tflite   com.example.app   I  "},
        {"", "05-01 10:11:12.345 I/tflite  ( 1234): "},
        {"", "May  1 10:11:12 "},
        {"(gdb) x/6db out\n", "0x20000100 <out+8>:\t"},
    };
    unsigned short seed[3] = {4, 5, 6};
    for (size_t round = 0; round < 20 * sizeof logs / sizeof *logs; round++) {
        const char *const *log = logs[round / 20];
        int v[6];
        for (size_t i = 0; i < 6; i++) {
            v[i] = (int)(nrand48(seed) % 256) - 128;
        }
        char text[512];
        char want[64];
        snprintf(text, sizeof text, "%s%s%d %d %d\r\n%s%d %d %d\r\n", log[0], log[1], v[0], v[1],
                 v[2], log[1], v[3], v[4], v[5]);
        snprintf(want, sizeof want, "i8 [2, 3]: %d %d %d %d %d %d", v[0], v[1], v[2], v[3], v[4],
                 v[5]);
        expect_outcomes(&(text_example){text, want, AS(I8)}, 1);
    }
}

Test(other_tools, a_model_asks_whether_unsigned_values_are_pixels_or_bytes)
{
    expect_success("od -An -v -tu1 " INPUT " >u.txt && sed 's/[0-9][0-9]*/&.0/g' u.txt >f.txt && "
                   "(echo 'uint8_t image[] = {'; sed 's/[0-9][0-9]*/&,/g' u.txt; echo '};') >u.h");
    for (const char *const *name = (const char *const[]){"u.txt", "u.h", NULL}; *name; name++) {
        const outcome asked = shell("qx run " MODEL " --input %s", *name);
        cr_expect_eq(asked.status, 2);
        expect_contains(asked.err, "pixel values or the bytes of i8 codes");
        cr_expect_str_eq(shell("qx run " MODEL " --input %s --input-type i8", *name).out,
                         expect_success("qx run " MODEL " --input " INPUT));
        cr_expect_str_eq(shell("qx run " MODEL " --input %s --input-type f32", *name).out,
                         expect_success("qx run " MODEL " --input f.txt --input-type f32"));
    }
}

Test(other_tools, a_faulty_first_sample_is_no_title_though_one_sample_remains)
{
    expect_refusal("(printf NA; yes ,-1 | head -767 | tr -d '\\n'; echo; yes -- -1 | head -768 | "
                   "paste -sd,) >x.csv; qx run " MODEL " --input x.csv",
                   "x.csv:1: this line is no row");
}

Test(other_tools, a_c_array_of_bytes_takes_the_sign_of_the_other_side)
{
    write_text("a.h", "unsigned char a[] = {0xea, 0x18};\nunsigned int a_len = 2;\n");
    write_text("b.txt", "# tensor: i8 [2]\n-22 24\n");
    expect_success("qx compare a.h b.txt && qx compare b.txt a.h");
}

Test(other_tools, comparing_nothing_is_no_pass)
{
    write_text("none.txt", "[]\n");
    const outcome text = shell("qx compare none.txt none.txt");
    const outcome json = shell("qx compare none.txt none.txt --json");
    cr_expect(text.status == 1 && json.status == 1);
    expect_contains(text.out, "No element was compared");
    expect_contains(json.out, "\"equal\":false");
}
