// Ids, ports' names and tensors' names stay text, whatever they are written into.
#include <stdlib.h>

#include "base/capture.h"
#include "base/markup.h"
#include "parsed.h"

#define HOSTILE "'" MODELS "hostile-names.tflite' "
#define INPUT "--input '" MODELS "sample.input.bin' "

// As JSON spells it, and as a reader of our reports gets it back.
#define ID_IN_JSON                                                                                 \
    "</pre><script>x</script>]]> --> &amp; '\\\" */ ?\?/ %n \\u001b[2J \\u202e\\n\\\\"
#define ID_AS_TEXT                                                                                 \
    "</pre><script>x</script>]]> --> &amp; '\" */ ?\?/ %n \\x1b[2J \\xe2\\x80\\xae\n\\"
#define PORT_AS_TEXT "' onclick='x\" <b>&\\x1b\\xff"

TestSuite(hostile_names, .init = enter_scratch, .fini = leave_scratch);

static void expect_no_controls(const char *text)
{
    cr_expect_null(strpbrk(text, "\x1b\x07\r\xff"), "%s", text);
    cr_expect_null(strstr(text, "\xe2\x80\xae"));
    cr_expect_null(strstr(text, "\xc2\x9b"));
}

static void write_case(void)
{
    write_text("case.jsonl",
               "{\"format\":1,\"id\":\"" ID_IN_JSON "\",\"why\":\"" ID_IN_JSON "\",\"op\":"
               "\"quantize\",\"inputs\":[{\"type\":\"f32\",\"shape\":[1],\"data\":[2.5]}],"
               "\"outputs\":[{\"type\":\"i8\",\"shape\":[1],\"scale\":[1],\"data\":[3]}]}\n");
}

Test(hostile_names, markup_escapes_and_cuts_only_strings)
{
    arena memory = {0};
    capture words;
    markup(capture_start(&words), "<a b='%s'>%.3s|%.3s|%zu%% %.1f %g", "<&>\"'\n\t\xc3", "abc",
           "abé", (size_t)7, 0.25 + 1e-3, 1.5);
    cr_expect_str_eq(capture_end(&words, &memory),
                     "<a b='&#60;&#38;&#62;&#34;&#39;&#10;\\x09\\xc3'>abc|ab…|7% 0.3 1.5");
    arena_clear(&memory);
}

Test(hostile_names, an_id_and_a_port_stay_text_in_every_report)
{
    write_case();
    // A program's name is its command.
    cr_assert_eq(setenv("NAME", "' onclick='x\" <b>&\x1b\xff", 1), 0);
    const outcome run = shell("qx verify case.jsonl --exec \"exit 3 # $NAME\" --port wrong:floor "
                              "--html p.html --junit j.xml --json r.json");
    cr_assert_eq(run.status, 1, "%s", run.err);
    expect_no_controls(run.out);
    expect_no_controls(read_file("p.html", NULL));
    expect_contains(parsed("p.html", ".//h2/code"), PORT_AS_TEXT "\n");
    cr_expect_str_eq(parsed("p.html", ".//article/p/code"), ID_AS_TEXT "\n" ID_AS_TEXT "\n");
    cr_expect_str_eq(parsed("p.html", ".//figcaption/code"), ID_AS_TEXT "\n");
    expect_contains(parsed("j.xml", "testsuite/@name"), PORT_AS_TEXT "\n");
    cr_expect_str_eq(parsed("j.xml", ".//testcase/@name"), ID_AS_TEXT "\n" ID_AS_TEXT "\n");
    const char *names =
        expect_success("python3 -c 'import json\nfor p in json.load(open(\"r.json\"))[\"ports\"]: "
                       "print(p[\"name\"], p[\"cases\"][0][\"id\"])'");
    expect_contains(names, PORT_AS_TEXT " " ID_AS_TEXT "\n");
}

Test(hostile_names, a_tensor_name_stays_text_in_a_model_page)
{
    expect_success("qx run " HOSTILE INPUT "--dump '<i>' --port wrong:bias-dropped");
    expect_no_controls(shell("qx diff " HOSTILE INPUT "--against '<i>' --html p.html").out);
    expect_no_controls(read_file("p.html", NULL));
    expect_contains(parsed("p.html", ".//header//code"), "\n<i>\n");
    static const char name[] =
        "</script><b> é override \\xe2\\x80\\xae csi \\xc2\\x9b broken \\xff\\xc3\n";
    expect_contains(parsed("p.html", ".//td/code"), name);
    expect_contains(parsed("p.html", ".//td/@title"), name);
}

Test(hostile_names, an_id_stays_text_in_an_exported_program)
{
    write_case();
    write_text("port.c",
               "#include <qexact/port.h>\n"
               "static qx_status run(void *self, const qx_call *call) { return QX_OK; }\n"
               "const qx_port *qx_port_entry(void) { static const qx_port port = "
               "{sizeof port, QX_PORT_ABI_VERSION, \"idle\", .run = run}; return &port; }\n");
    expect_success("qx export case.jsonl --format c -o check.c && cc -std=c11 -I'" SOURCE_DIR
                   "/lib/include' check.c port.c -o check");
    expect_no_controls(read_file("check.c", NULL));
    const char *printed = shell("./check").out;
    expect_no_controls(printed);
    expect_contains(printed, "</pre><script>x</script>]]> --> &amp; '\" */ ?\?/ %n \\x1b[2J");
}
