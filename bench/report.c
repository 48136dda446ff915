// The table and the JSON lines.
#include "report.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "reports/reports.h"

static void print_processor(void)
{
    static const char key[] = "model name\t: ";
    char line[256];
    const char *name = "unknown";
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (file != NULL) {
        while (fgets(line, sizeof line, file) != NULL) {
            if (strncmp(line, key, strlen(key)) == 0) {
                line[strcspn(line, "\n")] = '\0';
                name = line + strlen(key);
                break;
            }
        }
        fclose(file);
    }
    print_as_text(stdout, name);
}

void report_table_heading(const qx_context *lib, bool held_to_avx2, bool compares)
{
    printf("Processor: ");
    print_processor();
    printf("\nBack end of lib: %s%s; %zu thread%s\n\n", qx_context_backend(lib),
           held_to_avx2 ? " (peers held to AVX2 too)" : "", lib->threads,
           lib->threads == 1 ? "" : "s for lib, and one for the others");
    printf("%-32s %-8s %14s %16s %17s  %7s  %s%s\n", "case", "port", "ns", "throughput",
           "speed against", "of peak", compares ? "x saved  " : "", "outputs");
}

// NULL if that port sat the case out.
static const measurement *measurement_of(const char *port, const measurements *results)
{
    for (size_t i = 0; i < results->count; i++) {
        if (strcmp(results->of[i].who->port.name, port) == 0) {
            return &results->of[i];
        }
    }
    return NULL;
}

// A build without the case's yardstick compares with the scalar back end.
static const measurement *yardstick_of(const bench_case *which, const measurements *results)
{
    const measurement *named = measurement_of(which->yardstick, results);
    const measurement *scalar = measurement_of("scalar", results);
    return named != NULL ? named : scalar != NULL ? scalar : &results->of[0];
}

void report_table_rows(const bench_case *which, const workload *load, const measurements *results,
                       const json_t *earlier)
{
    const measurement *yardstick = yardstick_of(which, results);
    const measurement *peak = measurement_of(PEAK_PORT, results);
    const bool long_name = strlen(which->name) > 32;
    if (long_name) {
        puts(which->name);
    }
    for (size_t i = 0; i < results->count; i++) {
        const measurement *row = &results->of[i];
        const double ratio = yardstick->ns / row->ns;
        const char *name = row->who->port.name;
        printf("%-32s ", long_name ? "" : which->name);
        print_as_text(stdout, name);
        printf("%*s %14.1f %8.3f %-7s %8.*fx %-7s  ", strlen(name) < 8 ? 8 - (int)strlen(name) : 0,
               "", row->ns, load->work / row->ns, load->unit, ratio < 0.1 ? 4 : 2, ratio,
               yardstick->who->port.name);
        if (peak != NULL) {
            printf("%6.1f%%  ", 100 * peak->ns / row->ns);
        } else {
            printf("%7s  ", "-");
        }
        const double before = saved_ns(earlier, which->name, name);
        if (before != 0) {
            printf("%6.2fx  ", before / row->ns);
        } else if (earlier != NULL) {
            printf("%7s  ", "-");
        }
        if (row->differing > 0) {
            printf("%zu differ\n", row->differing);
        } else {
            puts(row->who->outputs == COMPUTES_NOTHING ? "-" : "exact");
        }
    }
    putchar('\n');
}

static json_t *line_of(const bench_case *which, const workload *load, const measurements *results,
                       const measurement *row)
{
    // A user's port may have any bytes for a name, and JSON takes only UTF-8.
    arena memory = {0};
    json_t *line =
        json_pack("{s:s,s:s,s:f,s:i,s:I,s:s,s:s}", "case", which->name, "port",
                  printable_copy(&memory, row->who->port.name), "ns", round(row->ns * 10) / 10,
                  "format", SAVED_RUN_FORMAT, "work", (json_int_t)load->work, "unit", load->unit,
                  "yardstick", yardstick_of(which, results)->who->port.name);
    arena_clear(&memory);
    if (which->size != 0) {
        json_object_set_new(line, "size", json_integer((json_int_t)which->size));
    }
    if (row->who->outputs != COMPUTES_NOTHING) {
        json_object_set_new(line, "differing", json_integer((json_int_t)row->differing));
    }
    return line;
}

void report_json_lines(FILE *stream, const bench_case *which, const workload *load,
                       const measurements *results, const json_t *earlier)
{
    for (size_t i = 0; i < results->count; i++) {
        const measurement *row = &results->of[i];
        json_t *line = line_of(which, load, results, row);
        const double before = saved_ns(earlier, which->name, row->who->port.name);
        if (before != 0) {
            json_object_set_new(line, "saved_ns", json_real(before));
        }
        json_dumpf(line, stream, JSON_COMPACT | JSON_REAL_PRECISION(15));
        json_decref(line);
        fputc('\n', stream);
    }
}

void report_to_run(json_t *run, const bench_case *which, const workload *load,
                   const measurements *results)
{
    for (size_t i = 0; i < results->count; i++) {
        json_t *line = line_of(which, load, results, &results->of[i]);
        saved_run_add(run, line);
        json_decref(line);
    }
}
