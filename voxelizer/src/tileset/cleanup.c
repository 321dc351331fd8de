#include "tileset/cleanup.h"

#include "tileset/plan.h"

#define DIGITS "0123456789"

/* Whether the name is `start`, then one or more of `digits`, and then `end`. */
static bool has_form(const char *name, const char *start, const char *digits, const char *end) {
    const size_t count = strncmp(name, start, strlen(start)) == 0 ? strspn(name + strlen(start), digits) : 0;
    return count > 0 && strcmp(name + strlen(start) + count, end) == 0;
}

/* Cleans the tileset's own folder or a level's. */
static vxl_status clean_folder(const vxl_batch_worker *worker, const vxl_table *kept, const char *folder) {
    vxl_listing listing;
    vxl_status status =
        vxl_listing_open(folder, &listing) ? VXL_OK : vxl_file_error(worker->context, "list", folder);
    vxl_file_name path;
    for (const char *entry = NULL;
         status == VXL_OK && (entry = vxl_listing_next(&listing)) &&
         (status = vxl_name_file(worker->context, &path, "%s/%s", folder, entry)) == VXL_OK;) {
        const char *output = vxl_output_of_path(worker->job, path.text);
        const char *name = output + strlen(worker->source->output) + 1;
        if (vxl_table_get(kept, output, strlen(output)) != VXL_ABSENT)
            continue;
        if (vxl_info_of_entry(path.text).kind == VXL_FOLDER) {
            if (has_form(name, "L", DIGITS, "") && (status = clean_folder(worker, kept, path.text)) == VXL_OK)
                vxl_delete_folder(path.text); /* only if it is empty now */
        } else if (vxl_is_tile_name(name) || has_form(name, "subtree-", DIGITS, ".json")) {
            status = vxl_remove_result(worker->context, worker->job, path.text);
        } else if (has_form(entry, ".voxelizer-", DIGITS "abcdef", "")) { /* a killed run's temporary file */
            status = vxl_remove_file(worker->context, path.text);
        }
    }
    vxl_listing_close(&listing);
    return status;
}

vxl_status vxl_remove_stale_files(const vxl_batch_worker *worker, const vxl_table *kept, size_t item_count) {
    vxl_file_name name;
    do
        VXL_TRY(vxl_name_item_record(worker, item_count++, &name));
    while (vxl_delete_file(name.text));
    return clean_folder(worker, kept, worker->output_path.text);
}
