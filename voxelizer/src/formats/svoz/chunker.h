/* Dice are gathered into chunks. A few chunks at a time are encoded side by side, and handed on in order. */
#pragma once

#include "formats/svoz/svoz.h"

typedef struct vxl_chunk {
    vxl_builder builder;
    vxl_chunk_coder coder; /* its `packed` are the chunk's bytes */
    vxl_id_runs runs;
    vxl_id_set ids;
    vxl_svoz_entry entry; /* but for the offset */
    uint64_t last_cell;
} vxl_chunk;

typedef vxl_status (*vxl_chunk_fn)(void *user, const vxl_chunk *chunk);

typedef struct vxl_chunker {
    vxl_context *context;
    vxl_chunk_fn take;
    void *user;
    uint32_t levels;
    vxl_id_reader ids;
    vxl_chunk *slots;
    size_t slot_count, ended_slots;
    size_t chunk_count; /* that were begun */
    bool is_open;
} vxl_chunker;

/* Set the first three fields and zero the rest. Follow it with vxl_chunker_free() whatever it returns. */
vxl_status vxl_chunker_begin(vxl_chunker *chunker, const vxl_source *source, size_t most_at_once,
                             int compression_level);
vxl_status vxl_chunker_add(vxl_chunker *chunker, const vxl_subtree *die);
/* The next die begins a chunk. */
vxl_status vxl_chunker_cut(vxl_chunker *chunker);
/* The same, and hands on all that wait. */
vxl_status vxl_chunker_flush(vxl_chunker *chunker);
void vxl_chunker_free(vxl_chunker *chunker);
