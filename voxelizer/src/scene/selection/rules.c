/* The globs that choose parts by name. */
#include "base/globs.h"
#include "scene/selection/selection.h"

static vxl_status add_all(vxl_context *context, const char *const *globs, const char *option,
                          vxl_texts *patterns) {
    vxl_status status = VXL_OK;
    for (; globs && *globs && status == VXL_OK; globs++)
        status = vxl_add_globs(context, *globs, patterns);
    return status == VXL_OK ? VXL_OK : VXL_FAIL(context, status, "%s: %s", option, context->message);
}

static size_t first_of_only(const vxl_selection_rules *rules) {
    return rules->skip_patterns.count + rules->keep_list.names.all.count;
}

vxl_status vxl_rules_take_options(vxl_context *context, const vxl_load_options *options,
                                  vxl_selection_rules *rules) {
    rules->ids = options->ids;
    VXL_TRY(add_all(context, options->skip, VXL_NAME("skipPattern"), &rules->skip_patterns));
    VXL_TRY(add_all(context, options->only, VXL_NAME("only"), &rules->only_patterns));
    rules->has_matched = calloc(first_of_only(rules) + rules->only_patterns.count + 1, sizeof(atomic_bool));
    return rules->has_matched ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}

void vxl_rules_free(vxl_selection_rules *rules) {
    vxl_texts_free(&rules->skip_patterns);
    vxl_texts_free(&rules->only_patterns);
    vxl_keep_list_free(&rules->keep_list);
    free(rules->has_matched);
}

/* A name also matches itself, so that one such as "Wall [1042]" can be given as it is listed. */
static bool matches_any(const vxl_texts *patterns, const char *name, atomic_bool *has_matched) {
    bool matches = false;
    for (size_t i = 0; i < patterns->count; i++) {
        if (!vxl_matches_glob(patterns->at[i], name, false) && strcmp(patterns->at[i], name) != 0)
            continue;
        has_matched[i] = true;
        matches = true;
    }
    return matches;
}

bool vxl_is_skipped(const vxl_selection_rules *rules, const char *name) {
    return matches_any(&rules->skip_patterns, name, rules->has_matched);
}

bool vxl_is_wanted(const vxl_selection_rules *rules, const char *name) {
    return matches_any(&rules->only_patterns, name, rules->has_matched + first_of_only(rules));
}

static void warn_of_each(vxl_context *context, const char *option, const vxl_texts *patterns,
                         const atomic_bool *has_matched) {
    for (size_t i = 0; i < patterns->count; i++) {
        if (!has_matched[i])
            vxl_log(context, VXL_LOG_WARNING,
                    "%s '%s' matches no object's whole name; " VXL_NAME("listObjects") " lists the names",
                    option, patterns->at[i]);
    }
}

void vxl_warn_of_unmatched_patterns(vxl_context *context, const vxl_selection_rules *rules, const char *skip,
                                    const char *only) {
    warn_of_each(context, skip, &rules->skip_patterns, rules->has_matched);
    warn_of_each(context, only, &rules->only_patterns, rules->has_matched + first_of_only(rules));
}
