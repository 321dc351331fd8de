/* The entry point of a batch, from its job file to its report. */
#include "batch/files.h"
#include "batch/job_file.h"
#include "batch/report.h"
#include "batch/schedule.h"
#include "formats/writing.h"
#include "tileset/master.h"
#include "tileset/tileset.h"

#include <inttypes.h>
#include <stdlib.h>

static vxl_status read_options(vxl_context *context, const vxl_batch_options *theirs,
                               vxl_batch_options *ours) {
    if (theirs)
        VXL_TRY(vxl_struct_read(context, "vxl_batch_options", theirs, ours, sizeof *ours));
    VXL_TRY(vxl_struct_refuse(context, "vxl_batch_options",
                              ours->flags & ~(uint32_t)(VXL_BATCH_FINISH | VXL_BATCH_ISOLATED)));
    if (ours->shard >= vxl_max_size(ours->shard_count, 1) || ours->shard_count > VXL_MAX_SHARDS ||
        (ours->shard_count > 0 && ours->flags & VXL_BATCH_FINISH))
        return VXL_FAIL(
            context, VXL_ERROR_ARGUMENT,
            "a shard must be below their count, which is at most 1,048,576; finishing takes neither");
    return VXL_OK;
}

static vxl_context_options choose_resources(const vxl_context *context, const vxl_context_options *of_job) {
    return (vxl_context_options){
        .threads =
            of_job->threads && !context->has_chosen_threads ? of_job->threads : (uint32_t)context->threads,
        .device = of_job->device && !context->has_chosen_device ? of_job->device : context->device_id,
        .memory = context->budget.cap ? context->budget.cap : of_job->memory};
}

/* Refuses at the start what would make every source fail. */
static vxl_status check_files(vxl_context *context, const vxl_batch_job *job) {
    if (job->settings.load.texture_dir && !vxl_is_folder(job->settings.load.texture_dir))
        return VXL_FAIL(context, VXL_ERROR_FILE, "%s: there is no texture folder %s", job->path,
                        job->settings.load.texture_dir);
    for (const char *const *folder = job->settings.load.allow_dirs; *folder; folder++) {
        if (!vxl_is_folder(*folder))
            return VXL_FAIL(context, VXL_ERROR_FILE, "%s: \"allowDir\": there is no folder %s", job->path,
                            *folder);
    }
    if (!vxl_exists(job->source))
        return vxl_file_error(context, "open the source", job->source);
    vxl_status status = VXL_OK;
    for (size_t i = 0; i < job->format_count && status == VXL_OK; i++) {
        vxl_destination destination;
        status = vxl_read_destination(context, job->formats[i].format->extension, &job->formats[i].save,
                                      &destination);
        vxl_destination_free(&destination);
    }
    return status;
}

/* The destination comes first, or another shard might make and fill it while this one searches. */
static vxl_status find_sources(vxl_batch *batch) {
    const char *destination = batch->job.destination;
    const bool was_there = vxl_exists(destination);
    vxl_file_name folder;
    VXL_TRY(vxl_name_file(batch->caller, &folder, "%s/", destination));
    VXL_TRY(vxl_make_folders_for(batch->caller, &batch->job, folder.text));
    vxl_status status = vxl_find_job_paths(batch->caller, &batch->job, &batch->paths);
    if (status == VXL_OK)
        status = vxl_find_sources(batch->caller, &batch->job, &batch->paths, &batch->sources);
    if (status != VXL_OK && !was_there)
        vxl_delete_folder(destination);
    return status;
}

static vxl_status check_destination(vxl_context *context, const vxl_batch_job *job) {
    vxl_file_name record;
    VXL_TRY(vxl_name_record(context, job, "", "", &record));
    VXL_TRY(vxl_make_folders_for(context, job, record.text));
    VXL_TRY(vxl_output_check(context, record.text));
    if (job->statistics)
        VXL_TRY(vxl_make_folders_for(context, job, job->statistics));
    return job->statistics ? vxl_output_check(context, job->statistics) : VXL_OK;
}

/* A master that is not written again may be another job's, so it stays. */
static vxl_status write_master(const vxl_batch *batch, const vxl_batch_report *report) {
    if (batch->job.tiles.has_master && report->written + report->skipped > 0)
        return vxl_write_master(batch);
    vxl_file_name path;
    VXL_TRY(vxl_name_file(batch->caller, &path, "%s/tileset.json", batch->job.destination));
    if (report->written + report->failed > 0 && vxl_exists(path.text))
        vxl_log(batch->caller, VXL_LOG_WARNING,
                "%s is from an earlier run, and may no longer fit the tilesets", path.text);
    return VXL_OK;
}

/* If the statistics or the master cannot be written, the other still is, and the caller gets the report. */
static vxl_status count_unwritten(vxl_context *context, vxl_status status, int *count) {
    if (status != VXL_ERROR_FILE)
        return status;
    vxl_log(context, VXL_LOG_FAILURE, "%s", context->message);
    ++*count;
    return VXL_OK;
}

static vxl_status report_on(vxl_batch *batch, vxl_batch_report *report) {
    vxl_context *context = batch->caller;
    json_t *statistics = vxl_batch_statistics(batch, report);
    free(context->batch_statistics);
    report->statistics = context->batch_statistics = vxl_json_print(statistics, 0);
    if (batch->job.makes_tiles)
        report->tile_content =
            vxl_tile_format(&batch->job) == &vxl_svoz_format ? VXL_TILE_VOXELS : VXL_TILE_MESH;
    vxl_status status = report->statistics ? VXL_OK : VXL_OUT_OF_MEMORY(context);
    const bool is_shard = batch->options.shard_count > 0;
    if (status == VXL_OK && batch->job.statistics && !is_shard)
        status = vxl_write_json(context, &batch->job, batch->job.statistics, json_incref(statistics),
                                JSON_INDENT(1), NULL, &(uint64_t){0});
    json_decref(statistics);
    int unwritten = 0;
    VXL_TRY(count_unwritten(context, status, &unwritten));
    if (batch->job.makes_tiles && !is_shard && report->missing == 0)
        VXL_TRY(count_unwritten(context, write_master(batch, report), &unwritten));
    const size_t count = batch->own_count * batch->job.format_count;
    const char *counted = batch->job.format_count > 1 ? "files" : "sources";
    if (report->missing > 0)
        return VXL_FAIL(context, VXL_ERROR_INCOMPLETE,
                        "%" PRIu64
                        " of %zu %s are not all there; run the shards again, which skip what is done",
                        report->missing, count, counted);
    if (report->failed > 0)
        return VXL_FAIL(context, VXL_ERROR_INCOMPLETE, "%" PRIu64 " of %zu %s failed", report->failed, count,
                        counted);
    if (unwritten > 0)
        return VXL_FAIL(context, VXL_ERROR_INCOMPLETE, "every source is done, but %s not be written",
                        unwritten == 1 ? "one file could" : "two files could");
    return VXL_OK;
}

static vxl_status run(vxl_batch *batch, const char *job_path, vxl_batch_report *report) {
    vxl_context *context = batch->caller;
    const double start = vxl_seconds();
    VXL_TRY(vxl_progress(context, VXL_STAGE_LOAD, 0));
    VXL_TRY(vxl_batch_job_read(context, job_path, batch->options.text, &batch->job));
    VXL_TRY(check_files(context, &batch->job));
    VXL_TRY(find_sources(batch));
    if (batch->options.shard_count > 0)
        VXL_TRY(vxl_share_out_sources(context, &batch->job, batch->options.shard_count, &batch->sources));
    VXL_TRY(check_destination(context, &batch->job));
    batch->resources = choose_resources(context, &batch->job.settings.context);
    batch->make_results = batch->job.makes_tiles ? vxl_make_tileset : vxl_make_files;
    VXL_TRY(vxl_work_on_all(batch));
    vxl_warn_of_unmatched_names(batch);
    report->total_seconds = vxl_seconds() - start;
    return report_on(batch, report);
}

vxl_status vxl_run_batch(vxl_context *context, const char *job_path, const vxl_batch_options *options,
                         vxl_batch_report *report) {
    VXL_REQUIRE(context, job_path);
    vxl_batch batch = {context};
    VXL_TRY(read_options(context, options, &batch.options));
    if (report)
        VXL_TRY(vxl_struct_check(context, "vxl_batch_report", report));
    vxl_batch_report facts = {0};
    context->is_in_job = true;
    const vxl_status status = run(&batch, job_path, &facts);
    context->is_in_job = false;
    vxl_sources_free(&batch.sources);
    vxl_batch_job_free(&batch.job);
    if (report && (status == VXL_OK || status == VXL_ERROR_INCOMPLETE))
        vxl_struct_write(context, "vxl_batch_report", report, &facts, sizeof facts);
    return status == VXL_CANCELLED ? VXL_FAIL(context, status, "cancelled") : status;
}
