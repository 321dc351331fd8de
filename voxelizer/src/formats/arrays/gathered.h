/* A volume whose chunks arrive in any order while a file is read, and are set aside. What exceeds the memory
 * budget goes to a nameless file in the folder for temporary files. */
#pragma once

#include "base/input.h"
#include "formats/arrays/cell_grid.h"
#include "volume/store.h"

typedef struct vxl_gathered_volume {
    vxl_volume volume; /* the reader sets its size, lattice and band */
    vxl_context *context;
    const char *path; /* for messages while the file is read */
    vxl_id_names names;
    vxl_cell_grid grid;
    vxl_output scratch; /* never opened: it says where scratch files go */
    bool may_use_disk;
    vxl_store store;
    size_t next;
} vxl_gathered_volume;

/* Reads a file into a new volume, as a format's `open` does. `read` need not name the file in its messages.
 */
typedef vxl_status vxl_gather_fn(const vxl_input *input, vxl_gathered_volume *volume);
vxl_status vxl_open_gathered(vxl_context *context, const vxl_input *input, const char *path,
                             vxl_gather_fn *read, vxl_volume **volume);

/* Starts, or starts again, with no cells. The grid gets values for these channels, which need not include the
 * colour. The volume's size must be set. */
vxl_status vxl_begin_gathering(vxl_gathered_volume *own, vxl_channel_set channels);
/* Takes the grid's cells as the chunk that holds `cell`. If a cell comes again, the last one counts. */
vxl_status vxl_gather_cells(vxl_gathered_volume *own, const uint32_t cell[3]);
/* A spool for what the reader itself sets aside. */
vxl_spool vxl_spool_for_reading(const vxl_gathered_volume *own);
