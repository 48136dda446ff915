// The JSON report.
#include <jansson.h>

#include "base/capture.h"
#include "explain/describe.h"
#include "matches_json.h"
#include "reports/reports.h"
#include "runner/baseline.h"

#define REPORT_FORMAT 1

static const char *const standing_names[STANDING_COUNT] = {
    [STANDING_PASSED] = "passed",   [STANDING_FAILED] = "failed", [STANDING_SKIPPED] = "skipped",
    [STANDING_EXCUSED] = "excused", [STANDING_KNOWN] = "known",
};

static json_t *with_counts(json_t *object, const tally *counts)
{
    for (size_t kind = 0; kind < STANDING_COUNT; kind++) {
        json_object_set_new(object, standing_names[kind],
                            json_integer((json_int_t)counts->standings[kind]));
    }
    json_object_set_new(object, "elements", json_integer((json_int_t)counts->elements));
    json_t *verdicts = json_object();
    for (verdict kind = 0; kind < VERDICT_COUNT; kind++) {
        json_object_set_new(verdicts, verdict_name(kind),
                            json_integer((json_int_t)counts->verdicts[kind]));
    }
    json_object_set_new(object, "verdicts", verdicts);
    return object;
}

static json_t *cells_of(const score *kept)
{
    json_t *cells = json_array();
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        for (qx_profile profile = 0; profile < QX_PROFILE_COUNT; profile++) {
            if (tally_size(&kept->cells[op][profile]) != 0) {
                json_t *cell =
                    json_pack("{ss ss}", "op", qx_op_name(op), "profile", qx_profile_name(profile));
                json_array_append_new(cells, with_counts(cell, &kept->cells[op][profile]));
            }
        }
    }
    return cells;
}

static json_t *cases_of(const result_log *log, size_t candidate_index)
{
    json_t *cases = json_array();
    for (const logged_result *each = log->first; each != NULL; each = each->next) {
        if (each->candidate_index != candidate_index) {
            continue;
        }
        json_array_append_new(cases, json_pack("{ss ss* ss* ss ss sb ss* ss*}", "id", each->id,
                                               "op", each->op, "profile", each->profile, "verdict",
                                               verdict_name(each->outcome), "counted",
                                               standing_names[each->counted], "project_rule",
                                               each->project_rule, "message", each->headline,
                                               "details", each->details));
    }
    return cases;
}

static json_t *call_as_json(const exhibit *shown, arena *memory)
{
    if (shown == NULL || shown->vector.error != QX_OK) {
        return json_null();
    }
    capture words;
    describe_call(capture_start(&words), &shown->vector.call);
    return json_string(capture_end(&words, memory) + 1);
}

static json_t *with_class(json_t *object, const finding *found, arena *memory)
{
    const explained_class *told = found->studied != NULL ? found->studied : &(explained_class){0};
    json_t *sentences = json_array();
    for (size_t i = 0; i < told->step.count; i++) {
        json_array_append_new(sentences, json_string(told->step.sentences[i]));
    }
    const bool has_others = found->studied != NULL && told->has_siblings;
    json_object_update_new(
        object,
        json_pack("{sb sb ss ss? so so so ss?}", "confirmed", found->studied != NULL,
                  "beside_others", has_others, "verdict",
                  verdict_name(found->example->judged.outcome), "step", stage_name(told->step.step),
                  "observed", sentences, "shrunk", call_as_json(found->shrunk, memory), "twin",
                  call_as_json(told->twin, memory), "twin_change", told->twin_change));
    json_object_set_new(object, "arithmetic", arithmetic_as_json(&found->matching));
    return object;
}

static json_t *finding_as_json(const finding *found, arena *memory)
{
    json_t *ops = json_array();
    for (qx_op op = 0; op < QX_OP_COUNT; op++) {
        json_array_append_new(ops,
                              qx_op_set_has(&found->ops, op) ? json_string(qx_op_name(op)) : NULL);
    }
    return json_pack(
        "{so so sI sI so so so ss}", "ops", ops, "profiles", profiles_as_json(found->profiles),
        "compared", (json_int_t)found->compared, "failed", (json_int_t)found->failed,
        "matching_profiles", profiles_as_json(found->matching.profiles), "matching_mistakes",
        mistakes_as_json(&found->matching), "pattern", pattern_as_json(&found->pattern), "example",
        printable_copy(memory, found->example->vector.id));
}

static json_t *findings_as_json(const finding *found, arena *memory)
{
    json_t *findings = json_array();
    for (; found != NULL; found = found->next) {
        json_array_append_new(findings, with_class(finding_as_json(found, memory), found, memory));
    }
    return findings;
}

void write_json_report(FILE *stream, const result_log *log, const session *run)
{
    json_t *ports = json_array();
    for (size_t i = 0; i < run->candidate_count; i++) {
        const score *kept = &run->scores[i];
        json_t *port =
            json_pack("{ss}", "name", printable_copy(log->memory, run->candidates[i]->name));
        json_object_set_new(with_counts(port, &kept->all), "project_rules",
                            with_counts(json_object(), &kept->project_rules));
        const char *shortfall = session_shortfall(run, i, log->memory);
        json_object_set_new(port, "shortfall",
                            shortfall != NULL ? json_string(printable_copy(log->memory, shortfall))
                                              : json_null());
        json_object_set_new(port, "findings", findings_as_json(log->findings[i], log->memory));
        json_object_set_new(port, "cells", cells_of(kept));
        json_object_set_new(port, "cases", cases_of(log, i));
        json_array_append_new(ports, port);
    }
    const tally total = session_total(run);
    json_t *report =
        json_pack("{si sb sb sb sb}", "format", REPORT_FORMAT, "succeeded", session_succeeded(run),
                  "strict", run->strict, "require", run->require, "partial", run->partial);
    json_object_set_new(report, "known_not_run",
                        json_integer((json_int_t)baseline_not_run(run->known)));
    json_object_set_new(with_counts(report, &total), "ports", ports);
    json_dumpf(report, stream, JSON_INDENT(1));
    fputc('\n', stream);
    json_decref(report);
}
