// The serial logs that qx diff takes.
#include "analysis/device_dump.h"
#include "command.h"

TestSuite(serial_logs, .init = enter_scratch, .fini = leave_scratch);

// Tensor 0 is i8 [4], 1 is i16 [2] and 2 is f32 [1].
static bool read_log(const char *text, device_dump *dump, arena *memory, problem *trouble)
{
    static const qx_tensor tensors[] = {{.type = QX_I8, .shape = {1, {4}}},
                                        {.type = QX_I16, .shape = {1, {2}}},
                                        {.type = QX_F32, .shape = {1, {1}}}};
    *dump = (device_dump){.count = 3, .tensors = tensors};
    write_text("log", text);
    return device_dump_read("log", dump, memory, trouble);
}

Test(serial_logs, a_log_may_spell_a_tensor_in_many_ways)
{
    static const char *const logs[] = {
        "tensor-0: 1 -2 16 -128\n42\n",
        "tensor-0: 1, 254, 16, 128,\r\n",
        "tensor-0: 0x1 0xfffffffe 0X10 0x80\n",
        "tensor-0 hex: 01FE1080\n",
        "tensor-0 hex: 1 fe\n10 80\n",
        "tensor-0:\n1 -2\ntemperature: 42\n16 -128\n",
        "tensor-0: 1 -2\rtensor-0: 16 -128\rtensor-0: 1 -2 16 -128\r",
        "\033[32mI (9) app: tensor-0: 1 -2\033[0m\nI (10) wifi: 3\nI (11) app: 16 -128\n",
        "1000 tensor-0: 1 -2\n1001 16 -128\n",
        "tensor-0: 1 -2 16 -128",
        "tensor-0: 1\n\u22122 16\n\u2212128\n",
        "\xff\xfc\xe0tensor-0: 1 -2\n16 -128\n",
        "tensor_0: 1 -2 16 -128\n",
        "Tensor 0:\n1 -2 16 -128\nTensor 1: 4 bytes\n",
        "tensor[0] = [1, -2, 16, -128]\n",
        "TENSOR#0 1 -2 16 -128\n",
        "00> tensor-0: 1 -2\n00> 16 -128\n",
        "[Wed May 01 10:11:59.999 2024] tensor-0: 1 -2\n[Thu May 02 00:00:00.001 2024] 16 -128\n",
        "[  12][I][a.cpp:4] dump(): tensor-0: 1 -2\n[  13][I][a.cpp:5] dump(): 16 -128\n",
    };
    for (size_t i = 0; i < sizeof logs / sizeof *logs; i++) {
        arena memory = {0};
        device_dump dump;
        problem trouble = {""};
        cr_assert(read_log(logs[i], &dump, &memory, &trouble), "%s: %s", logs[i], trouble.text);
        cr_expect_arr_eq(dump.values[0], ((int8_t[]){1, -2, 16, -128}), 4, "%s", logs[i]);
        arena_clear(&memory);
    }
}

Test(serial_logs, a_doubtful_log_is_never_read_in_silence)
{
    static const char *const logs[][2] = {
        {"boot\ntensor-0: 1 2 3\ntensor-1: 1 2\n",
         "log:2: tensor 0 has 4 elements, but the log gives 3"},
        {"tensor-0: 1 2\n\ufffd3 4\n", "the log gives 2"},
        {"tensor-0: 1 2 3 4 5\n", "more values"},
        {"tensor-0: 1 2\n42\n3\n4\n", "log:4: tensor 0 gets more values"},
        {"tensor-0: 1 2 3 256\n", "outside i8"},
        {"tensor-0: 1 2 3 0x100\n", "outside i8"},
        {"tensor-0: -1 2 3 200\n", "both below 0 and above 127"},
        {"tensor-0: 01 02 03 10\n", "leading zero"},
        {"tensor-0: 1 2 3.5 4\n", "'3.5' is no value"},
        {"tensor-0: 1 2 3 4\ntensor-0: 1 2 3 5\n", "comes again with other values"},
        {"tensor-1 hex: 34 12 78 56\n", "more values"},
        {"tensor-1 hex: 34127856\n", "outside i16"},
        {"tensor-2: 1\n", "bits, in hex"},
        {"tensor-3: 1\n", "no tensor 3"},
        {"tensor-0: 1 2 3 -12", "log:1: the last line has no end"},
        {"tensor-0 hex: 01 02 03 1", "may be cut short"},
        {"tensor-1: 1 2\ntensor_0: 1 2 ovf 4\n", "log:2: 'ovf' is no value"},
        {"tensor-1: 1 2\ntensr-0: 1 2 3 4\n", "log:2: 'tensr-0' is no tag"},
        {"nothing here\n", "has no line"},
    };
    arena memory = {0};
    device_dump dump;
    problem trouble = {""};
    for (size_t i = 0; i < sizeof logs / sizeof *logs; i++) {
        cr_expect_not(read_log(logs[i][0], &dump, &memory, &trouble), "%s", logs[i][0]);
        expect_contains(trouble.text, logs[i][1]);
    }
    arena_clear(&memory);
}
