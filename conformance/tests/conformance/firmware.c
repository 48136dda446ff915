// qx verify --firmware and --serial, against the pretend board in fixtures/board.c.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE // pseudo-terminals
#endif
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../transports/serial.h"
#include "command.h"
#include "conformance/frame.h"

#define BOARD BUILD_DIR "/conformance/tests/board"

TestSuite(firmware, .init = enter_scratch, .fini = leave_scratch);

// Cases c/1 to c/`count`, each of which quantizes `elements` ones.
static void write_cases(int count, int elements)
{
    FILE *file = fopen("cases.jsonl", "w");
    cr_assert_not_null(file);
    for (int id = 1; id <= count; id++) {
        fprintf(file, "{\"format\":1,\"id\":\"c/%d\",\"op\":\"quantize\"", id);
        for (int side = 0; side < 2; side++) {
            fputs(side == 0 ? ",\"inputs\":[{\"type\":\"f32\""
                            : ",\"outputs\":[{\"type\":\"i8\",\"scale\":[1],\"zero_point\":[0]",
                  file);
            fprintf(file, ",\"shape\":[%d],\"data\":[1", elements);
            for (int i = 1; i < elements; i++) {
                fputs(",1", file);
            }
            fputs("]}]", file);
        }
        fputs("}\n", file);
    }
    fclose(file);
}

static const char *verify_on(const char *settings, const char *options)
{
    return shell("qx verify --firmware \"'%s' %s\" %s", BOARD, settings, options).out;
}

Test(firmware, the_checksum_is_crc_32)
{
    cr_expect_eq(qx_crc32(0, (const uint8_t *)"123456789", 9), 0xcbf43926);
}

Test(firmware, a_guarded_agent_checks_a_case_that_leaves_no_room_for_a_copy)
{
    expect_contains(verify_on("guarded=1", "--suite smoke --strict"), " 0 failed, 0 skipped\n");
    write_cases(1, 2000);
    expect_contains(verify_on("memory=16000", "cases.jsonl"), "1 passed");
    expect_contains(verify_on("memory=16000 guarded=1", "cases.jsonl"), "1 passed");
    expect_contains(verify_on("memory=16000 guarded=1 wrong_at=1", "cases.jsonl"), "1 failed");
    expect_contains(verify_on("memory=16000 guarded=1 over_read=0", "cases.jsonl"), "1 failed");
}

Test(firmware, a_guard_that_forgives_costs_no_restart_and_leaves_no_case_untried)
{
    write_cases(40, 8);
    const char *out = verify_on("guarded=1 forgives=1 over_read=0", "cases.jsonl");
    expect_contains(out, "0 passed, 40 failed, 0 skipped\n");
    expect_contains(out, "read byte 1 past the end of input 0, at address 0x");
    cr_expect_geq(strtol(read_file("cases-run", NULL), NULL, 10), 40);
    expect_contains(verify_on("guarded=1 forgives=1", "cases.jsonl"), "40 passed, 0 failed");
}

Test(firmware, a_run_without_a_guard_says_so)
{
    write_cases(1, 8);
    expect_contains(verify_on("", "cases.jsonl"), "has no guard");
    const char *out = verify_on("guarded=1", "cases.jsonl");
    expect_contains(out, "1 passed");
    cr_expect_null(strstr(out, "has no guard"));
}

Test(firmware, a_known_over_read_hides_no_wrong_value)
{
    write_cases(3, 8);
    verify_on("guarded=1 forgives=1 over_read=0", "cases.jsonl --save-failures known.jsonl");
    const char *options = "cases.jsonl --known known.jsonl";
    expect_contains(verify_on("guarded=1 forgives=1 over_read=0", options), " 0 failed");
    expect_contains(verify_on("guarded=1 forgives=1 over_read=0 wrong_at=2", options), " 1 failed");
}

// The sizes run from too small to ample, so that some leave no spare byte.
Test(firmware, each_input_meets_the_guard_in_any_memory_that_holds_the_case)
{
    expect_success("qx gen --suite smoke --op conv2d --profile tflm | grep -m1 '\"i32\"' >case");
    size_t fitting = 0;
    size_t tried = 0;
    for (int bytes = 1024; fitting < 12 && bytes < 20000; bytes += 40, tried++) {
        char settings[64];
        snprintf(settings, sizeof settings, "memory=%d guarded=1", bytes);
        const char *out = verify_on(settings, "case");
        if (strstr(out, "1 too large") != NULL) {
            continue;
        }
        fitting++;
        expect_contains(out, "1 passed, 0 failed");
        for (int input = 0; input < 3; input++) {
            snprintf(settings, sizeof settings, "memory=%d guarded=1 over_read=%d", bytes, input);
            expect_contains(verify_on(settings, "case"), "0 passed, 1 failed");
        }
    }
    cr_expect(fitting == 12 && tried > fitting);
}

Test(firmware, the_standard_suite_passes)
{
    expect_contains(verify_on("", "--strict"), " passed, 0 failed, 0 skipped\n");
}

Test(firmware, ten_kilobytes_take_every_smoke_case)
{
    expect_contains(verify_on("memory=10240", "--suite smoke --strict"),
                    " passed, 0 failed, 0 skipped\n");
}

Test(firmware, noise_changes_no_verdict_and_runs_no_case_twice)
{
    write_cases(40, 300);
    expect_contains(verify_on("noise=300", "cases.jsonl"), "40 passed, 0 failed, 0 skipped\n");
    cr_expect_str_eq(read_file("cases-run", NULL), "40");
}

Test(firmware, a_slow_boot_and_a_long_case_are_not_taken_for_loss)
{
    write_cases(3, 100);
    expect_contains(verify_on("boot=500 sleep_at=2 sleep=500", "cases.jsonl"),
                    "3 passed, 0 failed, 0 skipped\n");
    cr_expect_str_eq(read_file("cases-run", NULL), "3");
}

static const char *expect_only_the_third_to_fail(const char *settings, const char *headline)
{
    write_cases(5, 8);
    const char *out = verify_on(settings, "cases.jsonl --timeout 2");
    expect_contains(out, "FAIL c/3 on port board: ");
    expect_contains(out, headline);
    expect_contains(out, "4 passed, 1 failed, 0 skipped\n");
    return out;
}

Test(firmware, a_reset_is_a_crash_of_one_case)
{
    expect_only_the_third_to_fail("reset_at=3", "crash: the target was reset");
}

Test(firmware, a_fault_is_a_crash_of_one_case_with_its_last_words)
{
    expect_contains(expect_only_the_third_to_fail("fault_at=3", "crash: "), "hard fault");
}

Test(firmware, a_hang_is_a_timeout_of_one_case)
{
    expect_only_the_third_to_fail("sleep_at=3 sleep=100000", "timeout: no answer within 2 s");
}

Test(firmware, a_wrong_answer_is_shown_with_what_the_port_printed)
{
    expect_contains(expect_only_the_third_to_fail("wrong_at=3", "1 of 8 elements differs"),
                    "rounding my own way");
}

Test(firmware, a_case_beyond_the_memory_is_too_large)
{
    // The first is refused by the host; the second's data fits, but not with its guards.
    const int elements[] = {1000, 370};
    for (size_t i = 0; i < 2; i++) {
        write_cases(2, elements[i]);
        const char *out = verify_on("memory=2048", "cases.jsonl --require");
        expect_contains(out, i == 0 ? "c/2 on port board: too large: its tensors take 5000 bytes"
                                    : "c/2 on port board: too large\n");
        cr_expect_str_eq(read_file("cases-run", NULL), "0");
    }
}

Test(firmware, a_target_that_cannot_be_used_is_refused_with_the_reason)
{
    expect_refusal("qx verify --firmware '" BOARD " port=0'", "was given no port");
    expect_refusal("qx verify --firmware '" BOARD " abi=7'", "the port has ABI version 7");
    expect_refusal("qx verify --firmware '" BOARD " version=9'", "frames have version 9");
    expect_refusal("qx verify --firmware '" BOARD " memory=100'", "at least 1024 bytes");
    expect_refusal("qx verify --firmware 'echo no image; exit 3'",
                   "exited with status 3 before an agent answered; it printed: no image");
    expect_refusal("qx verify --firmware cat --timeout 0.1", "only echoes");
    write_text("plain", "");
    expect_refusal("qx verify --serial plain", "plain: not a serial device");
    expect_refusal("qx verify --serial missing", "missing: No such file");
    expect_refusal("qx verify --serial plain --baud 1234", "1234 is not a standard rate");
}

Test(firmware, every_rate_of_termios_reaches_the_line)
{
    const int board_side = posix_openpt(O_RDWR | O_NOCTTY);
    cr_assert(board_side >= 0 && grantpt(board_side) == 0 && unlockpt(board_side) == 0);
    const char *device = ptsname(board_side);
    cr_assert_not_null(device);
    const int held = open(device, O_RDWR | O_NOCTTY | O_CLOEXEC);
    const char *rates =
        expect_success("python3 -c 'import termios; print(*(n[1:] for n in "
                       "dir(termios) if n[0] == \"B\" and n[1] in \"123456789\"))'");
    size_t count = 0;
    char *rest = NULL;
    for (long rate = 0; (rate = strtol(rates, &rest, 10)) != 0; rates = rest, count++) {
        problem trouble;
        child *line = serial_open(device, rate, &trouble);
        cr_assert_not_null(line, "%s", trouble.text);
        cr_expect_eq(strtol(shell("stty -F %s speed", device).out, NULL, 10), rate);
        child_stop(line, 0);
    }
    cr_expect_geq(count, 18);
    close(held);
    close(board_side);
}

Test(firmware, a_serial_board_is_greeted_again_after_a_reset)
{
    const int board_side = posix_openpt(O_RDWR | O_NOCTTY);
    cr_assert(board_side >= 0 && grantpt(board_side) == 0 && unlockpt(board_side) == 0);
    const char *device = ptsname(board_side);
    cr_assert_not_null(device);
    // Held open, so that the board sees no hang-up while qx reopens the device.
    const int held = open(device, O_RDWR | O_NOCTTY | O_CLOEXEC);
    cr_assert_geq(held, 0);
    const pid_t board = fork();
    cr_assert_geq(board, 0);
    if (board == 0) {
        dup2(board_side, STDIN_FILENO);
        dup2(board_side, STDOUT_FILENO);
        execl(BOARD, BOARD, "reset_at=3", "memory=10240", (char *)NULL);
        _exit(1);
    }
    write_cases(20, 500);
    const char *out = shell("qx verify cases.jsonl --serial %s --baud 921600", device).out;
    expect_contains(out, "FAIL c/3 on port board: crash: the target was reset");
    expect_contains(out, "19 passed, 1 failed, 0 skipped\n");
    close(held);
    close(board_side);
}
