#include "batch/report.h"

enum { MOST_UNMATCHED_LOGGED = 20 };

static json_t *describe(const vxl_batch *batch, const vxl_batch_source *source) {
    static const char *const outcomes[VXL_OUTCOME_COUNT] = {[VXL_WRITTEN] = "written",
                                                            [VXL_SKIPPED] = "skipped",
                                                            [VXL_FAILED] = "failed",
                                                            [VXL_MISSING] = "missing"};
    vxl_file_name output;
    vxl_name_file(NULL, &output, "%s%s", source->output, batch->job.makes_tiles ? "/tileset.json" : "");
    json_t *entry = json_pack("{so so ss}", "source", vxl_json_text(source->name), "output",
                              vxl_json_text(output.text), "status", outcomes[source->outcome]);
    return source->facts ? vxl_json_joined(entry, json_incref(source->facts)) : entry;
}

json_t *vxl_batch_statistics(const vxl_batch *batch, vxl_batch_report *report) {
    json_int_t counts[VXL_OUTCOME_COUNT] = {0};
    json_t *entries = json_array();
    for (size_t i = 0; i < batch->sources.count; i++) {
        const vxl_batch_source *source = &batch->sources.at[i];
        counts[source->outcome]++;
        if (source->outcome == VXL_WRITTEN || source->outcome == VXL_SKIPPED) {
            report->voxels += vxl_json_count(source->facts, "voxels");
            report->bytes += vxl_json_count(source->facts, "bytes");
        }
        if (source->outcome != VXL_NOT_TRIED)
            entries = vxl_json_longer(entries, describe(batch, source));
    }
    report->written = (uint64_t)counts[VXL_WRITTEN];
    report->skipped = (uint64_t)counts[VXL_SKIPPED];
    report->failed = (uint64_t)counts[VXL_FAILED];
    report->missing = (uint64_t)counts[VXL_MISSING];
    return json_pack("{sI sI sI sI sI sI s{sf} so}", "written", counts[VXL_WRITTEN], "skipped",
                     counts[VXL_SKIPPED], "failed", counts[VXL_FAILED], "missing", counts[VXL_MISSING],
                     "voxels", (json_int_t)report->voxels, "bytes", (json_int_t)report->bytes, "seconds",
                     "total", report->total_seconds, "sources", entries);
}

static bool is_utf8(const char *text) {
    json_t *string = json_string(text);
    json_decref(string);
    return string != NULL;
}

void vxl_warn_of_unmatched_names(const vxl_batch *batch) {
    const vxl_selection_rules *rules = &batch->job.rules;
    bool is_known = false; /* of the present model */
    for (const vxl_batch_source *source = batch->sources.at; source < VXL_END(batch->sources); source++) {
        is_known = (is_known && source->format > 0) || source->was_loaded || source->outcome == VXL_FAILED;
        if (!is_known && source->format + 1 == batch->job.format_count)
            return;
    }
    vxl_warn_of_unmatched_patterns(batch->caller, rules, "skipPattern", "only");
    const vxl_id_names *names = &rules->keep_list.names;
    size_t unmatched = 0;
    for (size_t i = 0; i < names->all.count; i++) {
        const char *name = names->text.at + names->all.at[i].text;
        if (!rules->has_matched[rules->skip_patterns.count + i] && ++unmatched <= MOST_UNMATCHED_LOGGED)
            vxl_log(batch->caller, VXL_LOG_WARNING, "keepList, line %u: no object is named '%s'%s",
                    names->all.at[i].id, name, is_utf8(name) ? "" : "; save the list as UTF-8");
    }
    if (unmatched > MOST_UNMATCHED_LOGGED)
        vxl_log(batch->caller, VXL_LOG_WARNING, "keepList has %zu such lines in all", unmatched);
}
