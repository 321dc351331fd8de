/* Removing what an earlier plan left in a tileset's folder, and nothing that is not named as ours are. */
#include "batch/tiles/hierarchy.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <unistd.h>

static bool is_ours(const char *name) {
    static const char *const patterns[] = {"L+([0-9])/+([0-9])-+([0-9]).@(svoz|glb)", "subtree-+([0-9]).json",
                                           ".voxelizer-+([0-9a-f])", "L+([0-9])/.voxelizer-+([0-9a-f])"};
    for (size_t i = 0; i < sizeof patterns / sizeof patterns[0]; i++) {
        if (fnmatch(patterns[i], name, FNM_EXTMATCH | FNM_PATHNAME) == 0)
            return true;
    }
    return false;
}

vxl_status vxl_sweep_tileset(const vxl_batch_worker *worker, const vxl_table *kept, size_t unit_count) {
    vxl_file_name name;
    do
        VXL_TRY(vxl_name_unit_record(worker, unit_count++, &name));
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
        if (entry->fts_info == FTS_DP && fnmatch("L+([0-9])", own, FNM_EXTMATCH) == 0)
            rmdir(entry->fts_path); /* if it is empty */
        else if (vxl_table_get(kept, within, strlen(within)) == VXL_ABSENT && is_ours(own))
            status = vxl_remove_file(worker->context, entry->fts_path);
    }
    if (status == VXL_OK && errno != 0)
        status = vxl_file_error(worker->context, "list", name.text);
    fts_close(tree);
    return status;
}
