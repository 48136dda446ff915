// Whether the numbers of lines such as "[3] 5" are times, or indices that show a fault.
#include "cleaning.h"

#define EARLIEST_TIME 16 // a lower first number is more likely an index

typedef struct numbering {
    const line_number *first;
    const line_number *last;
    size_t last_values;
    size_t steps;
    size_t index_steps; // of 1, or of the values on the line before
    const char *gap;    // the first line with each kind of other step
    const char *repeat;
    const char *fall;
} numbering;

static void take_line(numbering *seen, const line_number *next, size_t values)
{
    if (seen->first == NULL) {
        seen->first = next;
    } else {
        const uint64_t step = next->value - seen->last->value;
        const char **kind = next->value < seen->last->value ? &seen->fall
                            : step == 0                     ? &seen->repeat
                                                            : &seen->gap;
        seen->steps++;
        if (step == 1 || step == seen->last_values) {
            seen->index_steps++;
        } else if (*kind == NULL) {
            *kind = next->line;
        }
    }
    seen->last = next;
    seen->last_values = values;
}

bool check_line_numbers(const log_style *style, span values, doubt *unsure, fault *found)
{
    numbering seen = {0};
    for (size_t i = 0; i < style->number_count && values.start != NULL; i++) {
        const char *line = style->numbers[i].line;
        const char *end = line + strcspn(line, "\n");
        const size_t count = most_values(
            (span){line > values.start ? line : values.start, end < values.end ? end : values.end});
        if (count != 0) {
            take_line(&seen, &style->numbers[i], count);
        }
    }
    if (seen.first == NULL) {
        return true;
    }
    const bool like_indices = seen.first->value < EARLIEST_TIME ||
                              (seen.index_steps > 1 && 2 * seen.index_steps > seen.steps);
    const char *misplaced = seen.fall != NULL || !like_indices ? seen.fall : seen.repeat;
    if (misplaced != NULL) {
        return FAULT(found, misplaced,
                     "the number in brackets may be an index, and is out of order: put the lines "
                     "in order, or remove those numbers");
    }
    if (like_indices && (seen.gap != NULL || seen.first->value > 1)) {
        raise_doubt(unsure, seen.gap != NULL ? seen.gap : seen.first->line,
                    "the number in brackets may be an index, and then a line before it is lost");
    }
    return true;
}
