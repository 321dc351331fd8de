/* Object ids. They lie beside a tree, not in it, as runs of Morton numbers: a voxel has the id of the run
 * that holds its number. A run passes over empty cells, so there is one only for each change of object. */
#pragma once

#include "base/list.h"
#include "volume/volume.h"

typedef struct vxl_id_run {
    uint64_t first, last;
    uint32_t id;
} vxl_id_run;

typedef VXL_LIST(vxl_id_run) vxl_id_runs;

typedef struct vxl_id_name {
    uint32_t id, text;
} vxl_id_name;

/* Zeroed, there are none. */
typedef struct vxl_id_names {
    VXL_LIST(vxl_id_name) all; /* by rising id */
    VXL_LIST(char) text;
} vxl_id_names;

vxl_status vxl_add_id_name(vxl_context *context, vxl_id_names *names, uint32_t id, const char *name);
/* NULL if it has none. */
const vxl_id_name *vxl_find_id_name(const vxl_id_names *names, uint32_t id);
void vxl_id_names_free(vxl_id_names *names);

typedef struct vxl_ids {
    vxl_id_names names;
    vxl_id_runs runs;
    /* The runs are then a queue. The volume adds those of each chunk before it gives that out, if they are
     * wanted, and empties the queue when it is rewound. */
    bool is_streamed, is_wanted;
} vxl_ids;

void vxl_ids_free(vxl_ids *ids);

/* Appends it. Where it overlaps the last run, which is by one cell at most, the lower id wins. */
vxl_status vxl_add_id_run(vxl_context *context, vxl_id_runs *runs, vxl_id_run run);
/* 0 if no run holds the cell. */
uint32_t vxl_id_at(const vxl_id_runs *runs, uint64_t cell);

/* Takes a volume's ids along with its chunks. */
typedef struct vxl_id_reader {
    vxl_context *context;
    vxl_ids *ids; /* NULL if it has none, and nothing is then taken */
    uint32_t finer_levels;
    size_t next;
} vxl_id_reader;

/* Before the volume's first chunk is pulled. */
vxl_id_reader vxl_read_ids(vxl_context *context, const vxl_volume *volume);
/* Appends the runs of a cube that the volume has given out, and that follows the last one taken. */
vxl_status vxl_take_ids(vxl_id_reader *reader, const vxl_cube *cube, vxl_id_runs *runs);
/* All of them, once it has given out all. `*ids` is from malloc, or NULL if it has none. */
vxl_status vxl_take_all_ids(vxl_id_reader *reader, uint32_t levels, vxl_ids **ids);
