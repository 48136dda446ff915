// What serial monitors and loggers put in front of a line.
#include <stdlib.h>

#include "formats/text_cleaning.h"

#define LONGEST_PREFIX 160
#define EARLIEST_TIME 16 // a lower first number in brackets is more likely an index

#define CLOCK "[0-9]+:[0-9]{2}:[0-9]{2}"
#define TIME CLOCK "([.:][0-9]+)?(Z|[-+][0-9]{2}:?[0-9]{2}| [AP]M)?"
#define DATE "[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}"
#define LOCAL_DATE "[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}"
#define DAY "(" DATE "[T ]|" LOCAL_DATE " |[0-9]{2}-[0-9]{2} |[A-Z][a-z]{2} [ 0-9][0-9] )?"
#define LOGCAT_IDS "( +[0-9]+ +[0-9]+ [VDIWEF] | +[0-9]+-[0-9]+ +[^ ]+ +[^ ]+ +[VDIWEF] )"

// A prefix is any number of these.
static const char stamps[] =
    "^(" DAY TIME LOGCAT_IDS "?" // Arduino IDE, PlatformIO, syslog, logcat
    "|" DAY CLOCK ",([0-9]{3}[ \t]|[0-9]+ *([|:>]|->))|" DATE // Python
    "|\\[[^][]*" CLOCK "[^][]*\\]|\\[" DATE "\\]"             // minicom, Tera Term, Zephyr
    "|[[(] *[0-9.]+ ?[mun]?s *[])]|[0-9]+[mun]s:"             // an uptime with its unit
    "|[EWIDV] \\(([0-9]+|" TIME ")\\)"                        // ESP-IDF
    "|[IW][0-9]{4} " TIME " +[0-9]+ [^] ]+\\]"                // TensorFlow's and Abseil's
    "|\\[[EWIDV]\\]|\\[[^][ ]+\\.[a-z]+:[0-9]+\\]"            // Arduino-ESP32
    "|\\[(INFO|[Ii]nfo|DEBUG|[Dd]ebug) *\\]|<(inf|dbg|wrn|err|info|debug)>"
    "|[0-9]{1,2}> "              // SEGGER RTT
    "|0x[0-9a-f]+( <[^>]*>)?:\t" // gdb's x
    // The banners of PuTTY, PlatformIO, minicom, J-Link and the ESP32's boot ROM.
    "|=~=~=.*=~=|(--- (Terminal|Miniterm|esp-idf-monitor|idf_monitor)|Welcome to minicom|J-Link ).*"
    "|(rst:0x[0-9a-f]+ \\(|configsip:|SPIWP:|clk_drv:|mode:[DQ](IO|OUT),|load:0x[0-9a-f]+,len:).*"
    "|ho [0-9]+ tail [0-9]+ room [0-9]+$|entry 0x4[0-9a-f]{7}$"
    "|[0-9]+((x|\u00d7)[0-9]+)+ [a-z0-9 ]*(matrix|array|vector)$)"; // MATLAB's size

typedef struct log_reader {
    regex_t stamps;
    bool has_uptimes;
    bool comma_is_fraction; // in "12:00:01,250,7", since on some line a zero follows it
    bool comma_leads_value; // since on some line it has other than 3 digits
    const char *comma;      // the first that may be either
    const char *dash;       // the first in "12:00:01 - 5"
    bool lacks_dash;        // some line does, so the dash may be a sign
    size_t last_count;      // of the values on the line before, if that had a number in brackets
    uint64_t last_number;
    size_t steps_of_one;
    log_notes *notes;
} log_reader;

// The 3 of "[3] 5" is a time, which never falls, or an index, which also starts at 0 or 1 and rises
// by 1 or by the values of a line.
static void take_line_number(log_reader *in, const char *line, uint64_t number, size_t count)
{
    const bool first = in->last_count == 0;
    const uint64_t before = first ? 0 : in->last_number;
    const bool is_low = (first ? number : before) < EARLIEST_TIME;
    if (!first && number < before + is_low) {
        span *misplaced = &in->notes->misplaced;
        *misplaced = (span){misplaced->start != NULL ? misplaced->start : line, line};
    } else if ((is_low || in->steps_of_one > 1) && number - before > 1 &&
               number - before != in->last_count) {
        raise_doubt(&in->notes->unsure, line,
                    "the number in brackets may be an index, and then a line before it is lost");
    }
    in->steps_of_one += count == 1 && number - before == 1;
    in->last_number = number;
    in->last_count = count;
}

// "[  1.234]" or "[3]" before something else. Alone it is data, unless lines above had one.
static const char *after_uptime(log_reader *in, const char *line, const char *open)
{
    const char *digits = after(open + 1, " ");
    const char *whole = after(digits, DIGITS);
    const char *close = *whole == '.' ? after(whole + 1, DIGITS) : whole;
    if (whole == digits || *close != ']') {
        return NULL;
    }
    const char *next = after(close + 1, BLANKS);
    const bool before_list = *next == '[' && !is_letter(next[1]) && close - whole < 4;
    const bool alone = *next == '\0' || is_among(*next, "\n#/}") || before_list;
    if (is_among(*next, ",;])=") || (alone && !(in->has_uptimes && open == line))) {
        return NULL;
    }
    in->has_uptimes = true;
    const char *end = next + strcspn(next, "\n");
    const char *values = end;
    while (values > next && !is_among(values[-1], ":=")) {
        values--;
    }
    if (close == whole && is_digit(*after(values, BLANKS "+-."))) {
        take_line_number(in, line, strtoull(digits, NULL, 10), count_words((span){values, end}));
    }
    return close + 1;
}

static const char *after_separator(log_reader *in, const char *stamp)
{
    if (*stamp == ',' && stamp[-3] == ':') {
        const char *end = after(stamp + 1, DIGITS);
        in->comma_leads_value |= (end - stamp != 4 && !is_among(*end, BLANKS)) || *end == '.';
        in->comma = in->comma != NULL ? in->comma : stamp;
        stamp = in->comma_is_fraction && end - stamp == 4 ? end : stamp;
    }
    const char *at = after(stamp, BLANKS);
    if (at[0] == '-' && at[1] == ' ') {
        in->dash = in->dash == NULL && is_digit(at[2]) ? at : in->dash;
        return at + 1;
    }
    in->lacks_dash |= is_digit(*at);
    return is_among(at[0], "-=") && at[1] == '>' ? at + 2 : at + is_among(*at, ">:|,;");
}

static const char *after_prefix(log_reader *in, const char *line, const char *line_end)
{
    const char *reach = line_end - line > LONGEST_PREFIX ? line + LONGEST_PREFIX : line_end;
    for (const char *end = line;;) {
        const char *at = after(end, BLANKS);
        const char *stamp = end == line && *at == '[' ? after_uptime(in, line, at) : NULL;
        // Most lines go on with a number, which no pattern needs to see.
        const char *whole = after(at + (*at == '-'), DIGITS);
        const char *digits_end = *whole == '.' ? after(whole + 1, DIGITS) : whole;
        const bool is_value = digits_end == line_end || is_among(*digits_end, ",; \t") ||
                              (*whole == '.' && *digits_end != '.'); // or it may be a date
        if (stamp == NULL && !is_value && at < reach) {
            stamp = pattern_find(&in->stamps, (span){at, reach}).end;
        }
        if (stamp == NULL && end != line && span_among(name_at(at), "info debug")) {
            stamp = name_at(at).end;
        }
        if (stamp == NULL) {
            return end;
        }
        end = after_separator(in, stamp);
    }
}

// Respells a logger's tag, "[app] 5" or Arduino-ESP32's "loop(): [app] 5", as the label "app:".
static void respell_tag(char *rest)
{
    const char *function = name_at(after(rest, BLANKS)).end;
    const char *open = strncmp(function, "(): ", 4) == 0 ? function + 4 : after(rest, BLANKS);
    const span tag = *open == '[' && is_letter(open[1]) ? name_at(open + 1) : (span){open, open};
    if (tag.end != open && strncmp(tag.end, "] ", 2) == 0 && !span_among(tag, "nan inf") &&
        is_digit(tag.end[2 + (tag.end[2] == '-')])) {
        blank_out(rest, tag.start);
        rest[tag.end - rest] = ':';
    }
}

void blank_log_prefixes(char *text, log_notes *notes)
{
    log_reader in = {.notes = notes,
                     .comma_is_fraction = find_once(CLOCK ",0[0-9]{2},", text) != NULL};
    pattern_compile(&in.stamps, stamps, 0);
    for (char *line = text; *line != '\0';) {
        char *end = line + strcspn(line, "\n");
        char *rest = line + (after_prefix(&in, line, end) - line);
        blank_out(line, rest);
        in.last_count = end != line && end[-1] == ':' ? 0 : in.last_count; // a label starts anew
        respell_tag(rest);
        line = end + (*end == '\n');
    }
    regfree(&in.stamps);
    if (in.comma != NULL && !in.comma_leads_value && !in.comma_is_fraction) {
        raise_doubt(&notes->unsure, in.comma,
                    "the digits after the time's comma may be a value or a fraction of a second "
                    "(write 12:00:01.250)");
    }
    if (in.dash != NULL && in.lacks_dash) {
        raise_doubt(&notes->unsure, in.dash, "the dash after the time may be a minus sign");
    }
}
