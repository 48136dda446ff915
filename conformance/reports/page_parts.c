// What the pages have in common.
#include "reports/page_parts.h"

#include "base/capture.h"
#include "base/embedded.h"
#include "base/markup.h"
#include "explain/describe.h"

extern const embedded_file page_style[];

void open_page(FILE *stream, const char *command, bool succeeded, const char *verdict_text)
{
    markup(stream,
           "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'/>\n"
           "<meta name='viewport' content='width=device-width, initial-scale=1'/>\n"
           "<meta http-equiv='Content-Security-Policy' "
           "content=\"default-src 'none'; style-src 'unsafe-inline'\"/>\n"
           "<title>%s: %s</title>\n<style>\n",
           command, verdict_text);
    fputs(page_style->bytes, stream);
    markup(stream,
           "</style>\n</head>\n<body>\n<header class='%s'>\n<p class='command'>%s</p>\n"
           "<h1>%s %s</h1>\n",
           succeeded ? "good" : "bad", command, succeeded ? "✓" : "✗", verdict_text);
}

void close_page(FILE *stream)
{
    fputs("</main>\n</body>\n</html>\n", stream);
}

void write_explanation(FILE *stream, const finding *found)
{
    arena memory = {0};
    capture words;
    print_conclusion(capture_start(&words), found);
    for (const char *line = capture_end(&words, &memory); *line != '\0';) {
        const size_t length = strcspn(line, "\n");
        markup(stream, "<p>%s</p>\n", arena_print(&memory, "%.*s", (int)length, line));
        line += length + (line[length] == '\n');
    }
    for (size_t i = 0; i < mistakes_worth_telling(found); i++) {
        const ref_mistake *mistake = found->matching.mistakes[i];
        markup(stream, "<div class='mistake'><p><b>%s:</b> %s</p><p><b>Fix:</b> %s</p></div>\n",
               mistake->name, mistake->cause, mistake->fix);
    }
    arena_clear(&memory);
}

// Ends the capture. The terminal's lines are indented, and the page's are not.
static void write_block(FILE *stream, capture *words)
{
    arena memory = {0};
    const char *text = capture_end(words, &memory);
    if (*text != '\0') {
        fputs("<pre>", stream);
        while (*text != '\0') {
            text += strspn(text, " ");
            const size_t length = strcspn(text, "\n");
            markup(stream, "%.1000s\n", arena_print(&memory, "%.*s", (int)length, text));
            text += length + (text[length] == '\n');
        }
        fputs("</pre>\n", stream);
    }
    arena_clear(&memory);
}

void write_elements(FILE *stream, const result *failed, size_t most)
{
    capture words;
    describe_elements(capture_start(&words), failed, most, false);
    write_block(stream, &words);
}

void write_lines(FILE *stream, describer *describe, const result *failed)
{
    capture words;
    describe(capture_start(&words), failed);
    write_block(stream, &words);
}

void write_words(FILE *stream, describer *describe, const result *failed)
{
    arena memory = {0};
    capture words;
    describe(capture_start(&words), failed);
    markup(stream, "%.1000s", capture_end(&words, &memory));
    arena_clear(&memory);
}

void write_trace(FILE *stream, const result *failed)
{
    if (failed->judged.differing == 0) {
        return;
    }
    const ref_trace trace =
        trace_of(&failed->vector->call, failed->judged.output, failed->judged.element, true);
    if (trace.count == 0) {
        return;
    }
    fputs("<p class='note'>The reference’s steps to the first element that differs:</p>"
          "<ol class='steps'>",
          stream);
    for (size_t i = 0; i < trace.count; i++) {
        markup(stream, "<li><span>%s</span> <code>", trace.steps[i].name);
        describe_real(stream, trace.steps[i].value, false);
        fputs("</code></li>", stream);
    }
    fputs("</ol>\n", stream);
}
