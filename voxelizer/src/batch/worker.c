#include "batch/worker.h"

#include "batch/old_records.h"

#include <stdlib.h>

/* Returns false if the worker has seen this text before, for the present source. */
static bool is_new(vxl_batch_worker *worker, const char *text) {
    if (vxl_table_get(&worker->seen, text, strlen(text)) != VXL_ABSENT)
        return false;
    if (vxl_table_set(NULL, &worker->seen, text, strlen(text), 0) != VXL_OK)
        worker->callback_status = VXL_ERROR_MEMORY;
    return true;
}

void vxl_add_input(vxl_batch_worker *worker, const char *path) {
    if (is_new(worker, path) &&
        vxl_record_add_input(NULL, worker->job, &worker->finder, path, &worker->record) != VXL_OK)
        worker->callback_status = VXL_ERROR_MEMORY;
}

static void note_input(void *worker, const char *path) {
    vxl_add_input(worker, path);
}

void vxl_relay_messages(vxl_batch *batch, vxl_batch_source *source) {
    for (size_t at = 0; at < source->messages.count;) {
        const char *text = (const char *)source->messages.at + at + 1;
        vxl_log(batch->caller, (vxl_log_kind)source->messages.at[at], "%s", text);
        at += strlen(text) + 2;
    }
    source->messages.count = 0;
}

/* Among thousands of sources, every message has to name its own. A message that advises an option of the
 * command gets the job's key for it too. */
static void name_the_source(const vxl_batch_source *source, const char *text, char named[VXL_MESSAGE_BYTES]) {
    const bool has_name = strstr(text, source->path);
    snprintf(named, VXL_MESSAGE_BYTES, "%s%s%.*s", has_name ? "" : source->path, has_name ? "" : ": ",
             VXL_MESSAGE_BYTES - 3, text);
}

static void on_log(void *user, vxl_log_kind kind, const char *text) {
    vxl_batch_worker *worker = user;
    if (!worker->source) {
        vxl_log(worker->batch->caller, kind, "%s", text);
        return;
    }
    char message[1 + VXL_MESSAGE_BYTES] = {(char)kind};
    name_the_source(worker->source, text, message + 1);
    if (!is_new(worker, message + 1))
        return;
    if (kind != VXL_LOG_FAILURE && json_array_append_new(worker->warnings, vxl_json_text(message + 1)) != 0)
        worker->callback_status = VXL_ERROR_MEMORY;
    if (VXL_APPEND(NULL, worker->source->messages, message, strlen(message + 1) + 2) != VXL_OK)
        worker->callback_status = VXL_ERROR_MEMORY;
    if (!worker->thread)
        vxl_relay_messages(worker->batch, worker->source);
}

static bool on_progress(void *user, vxl_stage stage, double fraction) {
    const vxl_batch_worker *worker = user;
    const vxl_batch *batch = worker->batch;
    if (worker->thread)
        return vxl_check_cancelled(worker->thread) == VXL_OK;
    const double of_source = worker->done + (stage == VXL_STAGE_VOXELIZE ? fraction * worker->span : 0);
    const double of_all = ((double)batch->done_count + of_source) / (double)batch->own_count;
    return vxl_progress(batch->caller, VXL_STAGE_VOXELIZE,
                        vxl_max(of_all, batch->caller->last_progress.fraction)) == VXL_OK;
}

vxl_status vxl_batch_worker_open(vxl_batch *batch, size_t sharers, vxl_batch_worker *worker) {
    assert(sharers > 0);
    *worker = (vxl_batch_worker){batch, &batch->job};
    const vxl_context_options *all = &batch->resources;
    const uint64_t memory = all->memory || sharers == 1 ? all->memory : VXL_DEFAULT_MEMORY;
    const vxl_context_options options = {sizeof options,  (uint32_t)vxl_max_size(all->threads / sharers, 1),
                                         all->device,     on_log,
                                         on_progress,     worker,
                                         memory / sharers};
    if (vxl_context_create(&options, &worker->context) != VXL_OK)
        return VXL_OUT_OF_MEMORY(batch->caller);
    worker->context->note_input = note_input;
    worker->context->spellings = batch->caller->spellings;
    worker->context->is_in_job = true;
    worker->context->gpu_worth_seconds = batch->caller->gpu_worth_seconds;
    return VXL_OK;
}

void vxl_batch_worker_close(vxl_batch_worker *worker) {
    vxl_context_destroy(worker->context);
    vxl_finder_free(&worker->finder);
}

bool vxl_is_up_to_date(vxl_batch_worker *worker) {
    vxl_context *context = worker->context;
    if (worker->job->forces_update && !vxl_is_finishing(worker->batch))
        return false;
    const vxl_record_state state = vxl_record_verify(
        context, worker->job, &worker->finder, worker->record_path.text, worker->signature, &worker->record);
    if (state != VXL_RECORD_FRESH) {
        const bool is_old = state == VXL_RECORD_ABSENT && vxl_is_finishing(worker->batch) &&
                            vxl_has_old_record(worker->job, worker->source->output);
        if (is_old)
            vxl_set_message(context, "an earlier release made it");
        const bool is_stale = is_old || state == VXL_RECORD_STALE;
        vxl_set_message(context, "%s is %s%s", worker->output_path.text,
                        is_stale ? "out of date: " : "missing: no shard has made it",
                        is_stale ? context->message : "");
        vxl_record_free(&worker->record);
    }
    return state == VXL_RECORD_FRESH;
}

static uint64_t signature_of(const vxl_batch_job *job, const vxl_batch_source *source) {
    const uint64_t hash = vxl_hash_text(job->formats[source->format].signature, source->name);
    return vxl_hash_text(hash, vxl_text_at(job, "source")) | 1;
}

bool vxl_is_other_up_to_date(vxl_batch_worker *worker, const vxl_batch_source *other) {
    const vxl_batch_job *job = worker->job;
    vxl_file_name path;
    vxl_record record = {0};
    const bool is_fresh = !job->forces_update &&
                          vxl_name_record(NULL, job, other->output, "", &path) == VXL_OK &&
                          vxl_record_verify(worker->context, job, &worker->finder, path.text,
                                            signature_of(job, other), &record) == VXL_RECORD_FRESH;
    vxl_record_free(&record);
    return is_fresh;
}

vxl_status vxl_use_model_unit(vxl_batch_worker *worker, double metres_per_unit) {
    if (!worker->job->key_with_unit)
        return VXL_OK;
    worker->converted = worker->batch->job;
    worker->job = &worker->converted;
    return vxl_read_lengths(worker->context, &worker->converted, metres_per_unit);
}

/* Two jobs whose models have the same name would otherwise take turns to replace each other's result. */
static vxl_status check_provenance(const vxl_batch_worker *worker) {
    vxl_provenance earlier;
    VXL_TRY(vxl_load_provenance(worker->context, worker->job, &worker->batch->paths, worker->source->output,
                                &earlier));
    if (!earlier.model_exists || earlier.is_this_job || worker->job->forces_update ||
        vxl_is_same_file(earlier.model.text, worker->source->path))
        return VXL_OK;
    return VXL_FAIL(worker->context, VXL_ERROR_FILE,
                    "%s would be replaced, but another job made it from %s; rename one of the models, "
                    "choose another \"destination\", or set \"forceUpdate\"",
                    worker->output_path.text, earlier.model.text);
}

vxl_status vxl_begin_record(vxl_batch_worker *worker) {
    vxl_record_free(&worker->record);
    worker->record.signature = worker->signature;
    vxl_add_input(worker, worker->source->path);
    worker->record.facts = json_pack("{sO so}", "warnings", worker->warnings, VXL_PROVENANCE_KEY,
                                     vxl_describe_provenance(&worker->batch->paths, worker->source->name));
    return worker->record.facts ? check_provenance(worker) : VXL_OUT_OF_MEMORY(worker->context);
}

vxl_status vxl_inherit_record(vxl_batch_worker *worker, const vxl_record *shared) {
    VXL_TRY(VXL_APPEND(worker->context, worker->record.paths, shared->paths.at, shared->paths.count));
    VXL_TRY(VXL_APPEND(worker->context, worker->record.files, shared->files.at, shared->files.count));
    const json_t *warnings = json_object_get(shared->facts, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        json_t *warning = json_array_get(warnings, i);
        if (is_new(worker, json_string_value(warning)) && json_array_append(worker->warnings, warning) != 0)
            return VXL_OUT_OF_MEMORY(worker->context);
    }
    json_t *own = json_pack("{sO s{sf}}", "warnings", worker->warnings, "seconds", "load", 0.0);
    return vxl_add_facts(worker,
                         vxl_json_joined(vxl_json_joined(json_object(), json_incref(shared->facts)), own));
}

vxl_status vxl_add_facts(vxl_batch_worker *worker, json_t *facts) {
    const bool is_added = json_object_update_recursive(worker->record.facts, facts) == 0;
    json_decref(facts);
    return is_added && worker->callback_status == VXL_OK ? VXL_OK : VXL_OUT_OF_MEMORY(worker->context);
}

/* A model that cannot be loaded fails in the same way for each of its outputs. */
static bool has_failed_alike(const vxl_batch_source *source, const char *message) {
    for (size_t back = 1; back <= source->format; back++) {
        const char *earlier = json_string_value(json_object_get((source - back)->facts, "error"));
        if (earlier && strcmp(earlier, message) == 0)
            return true;
    }
    return false;
}

/* The failure gets a record of its own, which lets finishing tell it from what was never tried. */
static void report_failure(vxl_batch_worker *worker, const char *failure_path, vxl_status status) {
    vxl_record *record = &worker->record;
    const bool is_finishing = vxl_is_finishing(worker->batch);
    char message[VXL_MESSAGE_BYTES];
    name_the_source(worker->source, worker->context->message, message);
    worker->source->outcome = status == VXL_ERROR_INCOMPLETE ? VXL_MISSING : VXL_FAILED;
    if (is_finishing && status == VXL_ERROR_INCOMPLETE) {
        const bool has_failed = vxl_record_verify(worker->context, worker->job, &worker->finder, failure_path,
                                                  worker->signature, record) == VXL_RECORD_FRESH;
        const char *recorded = json_string_value(json_object_get(record->facts, "error"));
        if (has_failed && recorded) {
            name_the_source(worker->source, recorded, message);
            worker->source->outcome = VXL_FAILED;
        } else {
            vxl_record_free(record);
        }
    }
    if (!has_failed_alike(worker->source, message))
        vxl_log(worker->context, VXL_LOG_FAILURE, "%s", message);
    record->facts = record->facts ? record->facts : json_object();
    json_object_set_new(record->facts, "error", vxl_json_text(message));
    if (*failure_path && !is_finishing && status != VXL_ERROR_INCOMPLETE)
        vxl_record_write(worker->context, worker->job, failure_path, record);
}

/* A job with "outputOutliers" exists to list them, so a skipped source repeats its warnings. */
static void repeat_outliers(vxl_batch_worker *worker) {
    const json_t *warnings = json_object_get(worker->record.facts, "warnings");
    if (!worker->job->rules.keeps_outliers || worker->source->was_loaded || worker->source->format > 0 ||
        json_array_size(json_object_get(worker->record.facts, "outliers")) == 0)
        return;
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        if (json_is_string(json_array_get(warnings, i)))
            vxl_log(worker->context, VXL_LOG_WARNING, "%s", json_string_value(json_array_get(warnings, i)));
    }
}

static vxl_status begin_result(vxl_batch_worker *worker, vxl_file_name *failure_path) {
    const vxl_batch_job *job = worker->job;
    worker->signature = signature_of(job, worker->source);
    VXL_TRY(vxl_name_record(worker->context, job, worker->source->output, "", &worker->record_path));
    VXL_TRY(vxl_name_record(worker->context, job, worker->source->output, "-failed", failure_path));
    VXL_TRY(vxl_name_file(worker->context, &worker->output_path, "%s/%s", job->destination,
                          worker->source->output));
    worker->scratch = (vxl_output){job->destination, {worker->record_path.text}};
    if (worker->source->would_replace_source)
        return VXL_FAIL(worker->context, VXL_ERROR_FILE,
                        "%s would be replaced by the result of %s, but it is a source; choose another "
                        "\"destination\", or leave one out with \"exclude\"",
                        worker->output_path.text, worker->source->path);
    return VXL_OK;
}

vxl_status vxl_work_on(vxl_batch_worker *worker, vxl_batch_source *source, vxl_make_fn make, void *user) {
    worker->source = source;
    worker->job = &worker->batch->job;
    worker->warnings = json_array();
    worker->callback_status = VXL_OK;
    worker->done = 0;
    worker->span = 1;
    worker->is_deferred = worker->has_voxelized = false;
    vxl_file_name failure = {0};
    vxl_status status = begin_result(worker, &failure);
    if (status == VXL_OK)
        status = make(worker, user);
    if (worker->is_deferred)
        source->messages.count = 0;
    else if (status != VXL_OK && status != VXL_CANCELLED)
        report_failure(worker, failure.text, status);
    else
        repeat_outliers(worker);
    if (source->outcome == VXL_WRITTEN)
        vxl_delete_file(failure.text);
    json_object_del(worker->record.facts, VXL_PROVENANCE_KEY);
    json_decref(source->facts);
    source->facts = json_incref(worker->record.facts);
    vxl_record_free(&worker->record);
    vxl_table_free(&worker->seen);
    json_decref(worker->warnings);
    worker->source = NULL;
    return status == VXL_CANCELLED && !worker->is_deferred ? VXL_CANCELLED : VXL_OK;
}
