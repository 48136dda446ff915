// Prints a comparison, for people or as JSON.
#include <inttypes.h>

#include "formats/floats.h"
#include "json_output.h"
#include "report.h"

#define CONTEXT 2 // elements on each side of a difference

static qx_shape place_of(const qx_shape *shape, size_t element)
{
    qx_shape place = {.rank = shape->rank};
    for (size_t axis = shape->rank; axis-- > 0; element /= shape->dims[axis]) {
        place.dims[axis] = element % shape->dims[axis];
    }
    return place;
}

static float_text spell_value(qx_type type, int64_t bits)
{
    if (qx_type_in(type, QX_FLOAT_TYPES)) {
        const double value = float_value(type, bits);
        return type == QX_F64 ? spell_f64(value) : spell_f32((float)value);
    }
    float_text spelled;
    snprintf(spelled.text, sizeof spelled.text, "%" PRId64, bits);
    return spelled;
}

static float_text spell_bits(qx_type type, int64_t bits)
{
    float_text spelled;
    snprintf(spelled.text, sizeof spelled.text, "0x%0*" PRIx64, (int)(qx_type_bits(type) / 4 % 32),
             (uint64_t)bits);
    return spelled;
}

static void print_operand(const char *role, const operand *side, const char *other)
{
    printf("%-5s ", role);
    print_as_text(stdout, side->source.name.path);
    if (side->source.name.member != NULL) {
        putchar(':');
        print_as_text(stdout, side->source.name.member);
    }
    printf(": %s %s", qx_type_name(side->tensor.type), spell_shape(&side->tensor.shape).text);
    if (side->took_type || side->took_shape) {
        printf(" (%s from %s)",
               !side->took_shape ? "type"
               : side->took_type ? "type and shape"
                                 : "shape",
               other);
    }
    puts(side->source.type_is_guess ? " (no type stated; see --input-type)" : "");
}

static void print_descriptions(const comparison *both)
{
    const size_t got = qx_elements_of(&both->got.tensor);
    const size_t want = qx_elements_of(&both->want.tensor);
    if (!both->same_type) {
        printf("The types differ. Below, the values are compared as %s.\n",
               qx_type_name(both->type));
    }
    if (got != want) {
        printf("The shapes differ: got has %zu element%s and want %zu", got, got == 1 ? "" : "s",
               want);
        const size_t most = got > want ? got : want;
        if (both->count != 0 && most % both->count == 0) {
            printf(", so %s has %zu times as many", got > want ? "got" : "want",
                   most / both->count);
        }
        if (both->count != 0) {
            printf(". Below, the first %zu are compared", both->count);
        }
        puts(".");
    } else if (!both->same_shape) {
        puts("The shapes differ, but not the counts. Below, the elements are compared in their "
             "order.");
    }
}

static void print_sizes(const comparison *both)
{
    const char *unit = has_floats(both) ? " ulp" : "";
    printf("%zu of %zu elements differ%s", both->differing, both->count,
           both->differing == 1 ? "s" : "");
    if (both->with_nan == 0 && (both->widest == 1 || both->differing == 1)) {
        printf(", %sby %" PRIu64 "%s\n", both->differing != 1 ? "all " : "", both->widest, unit);
        return;
    }
    const char *separator = ": ";
    for (size_t size_class = 0; size_class < SIZE_CLASSES; size_class++) {
        if (both->of_size[size_class] != 0) {
            printf("%s%zu by %" PRIu64, separator, both->of_size[size_class],
                   both->smallest[size_class]);
            if (both->largest[size_class] != both->smallest[size_class]) {
                printf("..%" PRIu64, both->largest[size_class]);
            }
            fputs(unit, stdout);
            separator = ", ";
        }
    }
    if (both->with_nan != 0) {
        printf("%s%zu with a NaN", separator, both->with_nan);
    }
    putchar('\n');
}

enum {
    PLACE,
    GOT,
    WANT,
    GAP,
    COLUMNS
};

typedef struct table_row {
    const char *cells[COLUMNS];
} table_row;

static const char *value_cell(const comparison *both, int64_t bits, arena *memory)
{
    return arena_print(memory, "%s%s%s", spell_value(both->type, bits).text,
                       has_floats(both) ? " " : "",
                       has_floats(both) ? spell_bits(both->type, bits).text : "");
}

static const char *gap_cell(const comparison *both, size_t element, arena *memory)
{
    uint64_t gap = 0;
    if (!differs_at(both, element)) {
        return "";
    }
    if (!size_at(both, element, &gap)) {
        return "NaN";
    }
    const int64_t got = got_at(both, element);
    const int64_t want = want_at(both, element);
    if (!has_floats(both)) {
        return arena_print(memory, "%c%" PRIu64, got > want ? '+' : '-', gap);
    }
    const double excess = float_value(both->type, got) - float_value(both->type, want);
    return arena_print(memory, "%+.3g (%" PRIu64 " ulp)", excess, gap);
}

// Widens the columns to fit the row, or prints it.
static void lay_out(const table_row *row, char mark, int *widths, bool prints)
{
    if (prints) {
        printf("%c %-*s  %*s  %*s%s%s\n", mark, widths[PLACE], row->cells[PLACE], widths[GOT],
               row->cells[GOT], widths[WANT], row->cells[WANT],
               *row->cells[GAP] != '\0' ? "  " : "", row->cells[GAP]);
    }
    for (size_t i = 0; i < COLUMNS; i++) {
        const int width = (int)strlen(row->cells[i]);
        widths[i] = width > widths[i] ? width : widths[i];
    }
}

static void lay_out_element(const comparison *both, size_t element, int *widths, bool prints)
{
    arena memory = {0};
    const qx_shape place = place_of(&both->shape, element);
    const shape_text spelled = spell_shape(&place);
    const table_row row = {{spelled.text, value_cell(both, got_at(both, element), &memory),
                            value_cell(both, want_at(both, element), &memory),
                            gap_cell(both, element, &memory)}};
    lay_out(&row, differs_at(both, element) ? '>' : ' ', widths, prints);
    arena_clear(&memory);
}

static void lay_out_table(const comparison *both, size_t shown, int *widths, bool prints)
{
    lay_out(&(table_row){{"index", "got", "want", "got - want"}}, ' ', widths, prints);
    size_t next = 0; // the first element that has no row yet
    for (size_t i = both->first, listed = 0; i < both->count && listed < shown; i++) {
        if (!differs_at(both, i)) {
            continue;
        }
        if (i > next + CONTEXT) {
            if (prints && listed != 0) {
                puts("  ...");
            }
            next = i - CONTEXT;
        }
        listed++;
        for (; next <= i || (next <= i + CONTEXT && next < both->count && !differs_at(both, next));
             next++) {
            lay_out_element(both, next, widths, prints);
        }
    }
}

void print_comparison(const comparison *both, size_t shown)
{
    print_operand("got", &both->got, "want");
    print_operand("want", &both->want, "got");
    print_descriptions(both);
    if (both->count == 0) {
        puts("No element was compared, so this is no pass.");
        return;
    }
    if (both->differing == 0) {
        printf("%s %zu elements %s\n", is_equal(both) ? "All" : "Those", both->count,
               is_equal(both) ? "have the same bits." : "are equal.");
        return;
    }
    print_sizes(both);
    for (size_t i = 0; i < both->phrase_count; i++) {
        printf("%s%s\n", i == 0 ? "Pattern: " : "         ", both->phrases[i]);
    }
    if (shown == 0) {
        return;
    }
    putchar('\n');
    int widths[COLUMNS] = {0};
    lay_out_table(both, shown, widths, false);
    lay_out_table(both, shown, widths, true);
    if (both->differing > shown) {
        printf("  and %zu more (--show N lists them)\n", both->differing - shown);
    }
}

static void print_operand_as_json(const char *role, const operand *side)
{
    const tensor_name *name = &side->source.name;
    printf(",\"%s\":{\"file\":", role);
    print_json(text_as_json(name->path));
    if (name->member != NULL) {
        fputs(",\"tensor\":", stdout);
        print_json(text_as_json(name->member));
    }
    printf(",\"format\":\"%s\",\"type\":\"%s\",\"shape\":%s}", tensor_format_name(name->format),
           qx_type_name(side->tensor.type), spell_shape(&side->tensor.shape).text);
}

// A float is a string, as JSON has no NaN and no infinity.
static void print_value_as_json(const comparison *both, const char *role, int64_t bits)
{
    if (has_floats(both)) {
        printf(",\"%s\":\"%s\",\"%s_bits\":\"%s\"", role, spell_value(both->type, bits).text, role,
               spell_bits(both->type, bits).text);
    } else {
        printf(",\"%s\":%" PRId64, role, bits);
    }
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

void print_comparison_as_json(const comparison *both, size_t shown)
{
    printf("{\"format\":1,\"equal\":%s,\"same_type\":%s,\"same_shape\":%s", truth(is_equal(both)),
           truth(both->same_type), truth(both->same_shape));
    print_operand_as_json("got", &both->got);
    print_operand_as_json("want", &both->want);
    printf(",\"compared\":%zu,\"differing\":%zu,\"widest\":%" PRIu64
           ",\"with_nan\":%zu,\"sizes\":[",
           both->count, both->differing, both->widest, both->with_nan);
    for (size_t size_class = 0, listed = 0; size_class < SIZE_CLASSES; size_class++) {
        if (both->of_size[size_class] != 0) {
            printf("%s{\"from\":%" PRIu64 ",\"to\":%" PRIu64 ",\"count\":%zu}",
                   listed++ != 0 ? "," : "", both->smallest[size_class], both->largest[size_class],
                   both->of_size[size_class]);
        }
    }
    fputs("],\"pattern\":[", stdout);
    for (size_t i = 0; i < both->phrase_count; i++) {
        fputs(i != 0 ? "," : "", stdout);
        print_json(text_as_json(both->phrases[i]));
    }
    fputs("],\"differences\":[", stdout);
    for (size_t i = both->first, listed = 0; i < both->count && listed < shown; i++) {
        if (differs_at(both, i)) {
            const qx_shape place = place_of(&both->shape, i);
            printf("%s\n{\"index\":%s", listed++ != 0 ? "," : "", spell_shape(&place).text);
            print_value_as_json(both, "got", got_at(both, i));
            print_value_as_json(both, "want", want_at(both, i));
            putchar('}');
        }
    }
    puts("]}");
}
