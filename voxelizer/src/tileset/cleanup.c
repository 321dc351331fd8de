#include "tileset/cleanup.h"

#include "tileset/units.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <unistd.h>

static bool matches(const char *pattern, const char *name) {
    return fnmatch(pattern, name, FNM_EXTMATCH | FNM_PATHNAME) == 0;
}

/* `own` is the end of `path`, within the tileset's folder. */
static vxl_status remove_if_ours(const vxl_batch_worker *worker, const char *path, const char *own) {
    if (matches("L+([0-9])/+([0-9])-+([0-9]).@(svoz|glb)", own) || matches("subtree-+([0-9]).json", own))
        return vxl_remove_result(worker->context, worker->job, path);
    const bool is_temporary =
        matches(".voxelizer-+([0-9a-f])", own) || matches("L+([0-9])/.voxelizer-+([0-9a-f])", own);
    return is_temporary ? vxl_remove_file(worker->context, path) : VXL_OK;
}

vxl_status vxl_remove_stale_files(const vxl_batch_worker *worker, const vxl_table *kept, size_t item_count) {
    vxl_file_name name;
    do
        VXL_TRY(vxl_name_unit_record(worker, item_count++, &name));
    while (unlink(name.text) == 0);
    VXL_TRY(vxl_name_file(worker->context, &name, "%s/%s", worker->job->destination, worker->source->output));
    FTS *tree = fts_open((char *[]){name.text, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    if (!tree)
        return vxl_file_error(worker->context, "list", name.text);
    vxl_status status = VXL_OK;
    for (const FTSENT *entry = NULL; status == VXL_OK && (entry = fts_read(tree));) {
        if (entry->fts_level == 0 || entry->fts_info == FTS_D)
            continue;
        const char *within = entry->fts_path + strlen(worker->job->destination) + 1;
        const char *own = entry->fts_path + strlen(name.text) + 1;
        if (entry->fts_info == FTS_DP && matches("L+([0-9])", own))
            rmdir(entry->fts_path); /* if it is empty */
        else if (vxl_table_get(kept, within, strlen(within)) == VXL_ABSENT && entry->fts_info != FTS_DP)
            status = remove_if_ours(worker, entry->fts_path, own);
    }
    if (status == VXL_OK && errno != 0)
        status = vxl_file_error(worker->context, "list", name.text);
    fts_close(tree);
    return status;
}
