// --profile-file, through the real program.
#include "command.h"
#include "models.h"

TestSuite(profile_files, .init = enter_scratch, .fini = leave_scratch);

#define FILE_WITH(entry)                                                                           \
    "{\"format\":1,\"name\":\"t\",\"parent\":\"tflm\",\"arithmetic\":[{" entry "}]}"
#define ROUNDING(rule) FILE_WITH("\"operations\":[\"rescaling\"],\"rounding\":\"" rule "\"")
#define FORMAT_1 " --profile-file '" SOURCE_DIR "/conformance/tests/recorded/profile-1.json'"
#define MUL " --op mul --suite smoke "

Test(profile_files, a_fault_in_the_file_is_named)
{
    static const char *const rows[][2] = {
        {FILE_WITH("\"operations\":[\"add\"],\"roundng\":\"floor\""), "did you mean 'rounding'"},
        {FILE_WITH("\"operations\":[\"add\"],\"parent\":\"tflm\""),
         "\"parent\" belongs at the top"},
        {FILE_WITH("\"operations\":[\"conv\"]"), "unknown operation 'conv'"},
        {FILE_WITH("\"operations\":[\"add\"],\"bias\":\"first\""),
         "for add, \"bias\" is about a step"},
        {FILE_WITH("\"operations\":[\"softmax\"],\"rounding\":\"floor\""),
         "for softmax, \"rounding\""},
        {FILE_WITH("\"operations\":[\"mean\"],\"accumulator_bits\":49"), "from 2 to 48"},
        {FILE_WITH("\"operations\":[\"mean\"],\"accumulator_bits\":24"), "needs \"overflow\""},
        {FILE_WITH("\"operations\":[\"mul\"],\"multiplier_bits\":8"), "needs \"multiplier\""},
        {"{\"format\":2,\"new\":1}", "has format 2"},
        {"{\"format\":1,\"rounding\":\"floor\"}", "\"rounding\" belongs in an entry"},
        {"{\"format\":1,\n\"name\"}", "f: bad JSON in line 2"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        write_text("f", rows[i][0]);
        expect_refusal("qx gen --profile-file f" MUL, rows[i][1]);
    }
    expect_refusal("head -c 1048577 /dev/zero >f; qx gen --profile-file f", "1 MiB");
}

Test(profile_files, a_file_of_format_1_keeps_its_meaning)
{
    cr_expect_str_eq(
        expect_success("qx run " SAMPLE FORMAT_1 " --dump d -o out && cat d/tensor-* | cksum"),
        "2078997074 4007\n");
    expect_contains(expect_success("qx gen" MUL FORMAT_1 " -o v && grep -o -m1 'npu[^)]*)' v"),
                    "npu-1.0 (arithmetic cbaf093b)");
}

Test(profile_files, one_rounding_with_ties_up_is_tflm_single)
{
    write_text("f", ROUNDING("ties_up"));
    expect_success("qx run " SAMPLE " --profile-file f --dump a && qx diff " SAMPLE
                   " --against a --profile-file f");
    expect_success("qx gen --op mul --op add --profile tflm-single --suite smoke | sed "
                   "'s/\"profile\":\"tflm-single\"/\"profile\":\"tflm\"/' >v"
                   " && qx verify v --port ref --profile-file f && ! qx verify v --port ref");
}

Test(profile_files, the_parents_bits_never_pass_for_the_files)
{
    write_text("f", ROUNDING("floor"));
    expect_refusal("qx verify --profile-file f", "needs a port");
    expect_refusal("qx run " SAMPLE " --profile-file f --port lib", "only the stock profiles");
    expect_refusal("qx gen --profile-file f --profile onnx", "no effect");
    expect_refusal(
        "qx gen --op quantize --profile onnx --suite smoke >v; qx eval v --profile-file f -o w",
        "no case is in profile tflm");
    expect_refusal("qx gen --profile-file f -o f" MUL, "f: ");
    expect_success(
        "qx gen" MUL
        "-o stock && qx verify stock --port lib && ! qx verify stock --port lib --profile-file f");
    expect_success("! qx verify --model " SAMPLE
                   " --op conv2d --port lib --profile-file f --profile tflm-f64");
    expect_success("qx run " SAMPLE " --dump a && ! qx diff " SAMPLE
                   " --against a --profile-file f");
    expect_contains(
        expect_success("qx export stock --profile-file f --format hex -o d && cat d/cases.jsonl"),
        "under profile file t (arithmetic ");
}

Test(profile_files, the_references_steps_are_shown_only_where_they_lead_to_what_is_wanted)
{
    write_text("f", ROUNDING("floor"));
    expect_success("qx gen --profile-file f -o v" MUL);
    expect_success("qx verify v --port lib --profile-file f | grep -q reference:");
    expect_success("qx verify v --port lib >out; grep -q ', want ' out && ! grep reference: out");
}

Test(profile_files, a_group_takes_settings_about_scales_though_rescale_has_none)
{
    write_text(
        "f", FILE_WITH("\"operations\":[\"rescaling\"],\"output_zero_point\":\"before_rounding\""));
    expect_success("qx gen --profile-file f" MUL "| grep -c own-");
    write_text("f",
               FILE_WITH("\"operations\":[\"rescale\"],\"output_zero_point\":\"before_rounding\""));
    expect_refusal("qx gen --profile-file f", "for rescale, \"output_zero_point\"");
}

Test(profile_files, a_baseline_holds_only_under_its_own_settings)
{
    write_text("f", ROUNDING("floor"));
    write_text("g", ROUNDING("toward_zero"));
    expect_success("! qx verify --port lib --profile-file f --save-failures known" MUL);
    expect_success("qx verify --port lib --profile-file f --known known" MUL);
    expect_success("qx verify known --port ref --profile-file f");
    expect_success("! qx verify --port lib --profile-file g --known known" MUL);
}
