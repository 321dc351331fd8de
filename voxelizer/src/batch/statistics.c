/* A run's report. See docs/batch.md. */
#include "batch/worker.h"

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
    for (size_t i = 0; i < batch->sources.all.count; i++) {
        const vxl_batch_source *source = &batch->sources.all.at[i];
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
