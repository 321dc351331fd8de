#include "batch/job_formats.h"

static vxl_status add_format(vxl_context *context, vxl_batch_job *job, const char *given) {
    char extension[16];
    snprintf(extension, sizeof extension, ".%s", given + (*given == '.'));
    const vxl_format *format = vxl_find_format(extension);
    if (vxl_strcasecmp(given, "tiles") == 0)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "\"format\" lists \"tiles\" with other formats, but a tileset has grids of its own; "
                        "give it another job file, which may have the same \"destination\"");
    if (!format || vxl_strcasecmp(extension, format->extension) != 0) {
        vxl_set_message(context, "\"format\" is \"%.80s\", but must be \"tiles\" or one of", given);
        vxl_list_extensions(context, false);
        return VXL_ERROR_DATA;
    }
    for (size_t i = 0; i < job->format_count; i++) {
        if (job->formats[i].format == format)
            return VXL_FAIL(context, VXL_ERROR_DATA, "\"format\" lists %s twice", format->extension);
    }
    job->formats[job->format_count++].format = format;
    return VXL_OK;
}

vxl_status vxl_read_formats(vxl_context *context, vxl_batch_job *job) {
    const json_t *list = json_object_get(job->document, "format");
    const char *first = json_string_value(vxl_json_item(list, 0));
    if (!first)
        return VXL_FAIL(context, VXL_ERROR_DATA, "\"format\" is an empty list; name one, such as \"svoz\"");
    job->makes_tiles = vxl_strcasecmp(first, "tiles") == 0 && !vxl_json_item(list, 1);
    if (job->makes_tiles)
        return add_format(context, job, vxl_has_key(job, "content") ? vxl_text_at(job, "content") : "svoz");
    for (size_t i = 0; vxl_json_item(list, i); i++)
        VXL_TRY(add_format(context, job, json_string_value(vxl_json_item(list, i))));
    return VXL_OK;
}

size_t vxl_format_taking(const vxl_batch_job *job, const vxl_option *option) {
    size_t i = option->format ? 0 : job->format_count;
    while (i < job->format_count && strcmp(option->format, job->formats[i].format->extension) != 0)
        i++;
    return i;
}

vxl_status vxl_check_job_channels(vxl_context *context, const vxl_batch_job *job) {
    const bool has_with = job->settings.shape.channels != 0;
    const char *of_ids = job->settings.load.ids         ? "\"ids\""
                         : vxl_has_key(job, "keepList") ? "\"keepList\""
                                                        : "";
    char keys[32];
    snprintf(keys, sizeof keys, "%s%s%s", has_with ? "\"with\"" : "", has_with && *of_ids ? " and " : "",
             of_ids);
    for (size_t i = 0; i < job->format_count; i++) {
        vxl_destination destination = {keys, job->formats[i].format};
        if (vxl_require_channels(context, &destination, vxl_job_channels(job)) == VXL_OK)
            continue;
        if (job->makes_tiles)
            vxl_set_message(context,
                            "\"with\": tiles of %s cannot hold these channels; set \"content\" to \"svoz\"",
                            destination.format->extension + 1);
        else if (vxl_has_key(job, "keepList"))
            vxl_set_message(context, "%s; \"only\" selects parts without giving them ids", context->message);
        return VXL_ERROR_DATA;
    }
    return VXL_OK;
}

/* Returns the job's keys with only that one of its formats. NULL if memory ran out. */
static json_t *keys_for(const vxl_batch_job *job, size_t format) {
    json_t *keys = json_object();
    for (const vxl_option *option = vxl_options; option->name; option++) {
        json_t *value = json_object_get(job->document, option->name);
        if (json_is_array(value) && strcmp(option->name, "format") == 0)
            value = json_array_get(value, format);
        const size_t taker = vxl_format_taking(job, option);
        if (value && (taker == format || taker == job->format_count))
            keys = vxl_json_with(keys, option->name, json_incref(value));
    }
    return keys;
}

vxl_status vxl_sign_formats(vxl_context *context, vxl_batch_job *job, uint64_t start) {
    for (size_t i = 0; i < job->format_count; i++) {
        json_t *keys = keys_for(job, i);
        job->formats[i].signature = start;
        const vxl_status status =
            keys ? vxl_hash_keys(context, keys, &job->formats[i].signature) : VXL_OUT_OF_MEMORY(context);
        json_decref(keys);
        VXL_TRY(status);
    }
    return VXL_OK;
}
