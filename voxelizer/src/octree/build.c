#include "octree/build.h"

#include "octree/dag.h"
#include "octree/encoder.h"

#include <stdlib.h>
#include <string.h>

typedef struct memory_sink {
    vxl_node_sink sink;
    vxl_context *context;
    vxl_octree *octree;
} memory_sink;

static vxl_status allocate_nodes(vxl_node_sink *sink, const vxl_chunk *counts) {
    memory_sink *memory = (memory_sink *)sink;
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): there is always a block
    memory->octree->nodes = malloc((size_t)vxl_node_bytes(counts));
    return memory->octree->nodes ? VXL_OK : VXL_OUT_OF_MEMORY(memory->context);
}

static vxl_status copy_nodes(vxl_node_sink *sink, uint64_t first_node, const uint32_t *nodes, size_t count) {
    memcpy(((memory_sink *)sink)->octree->nodes + first_node, nodes, count * sizeof *nodes);
    return VXL_OK;
}

vxl_status vxl_octree_from_volume(vxl_context *context, vxl_volume *volume, vxl_octree **octree) {
    vxl_octree *made = malloc(sizeof *made);
    if (!made)
        return VXL_OUT_OF_MEMORY(context);
    *made = (vxl_octree){{volume->size[0], volume->size[1], volume->size[2]},
                         volume->lattice,
                         .has_ids = vxl_has_channel(volume->channels, VXL_CHANNEL_ID)};
    memory_sink memory = {
        {allocate_nodes, copy_nodes, .id_runs = made->has_ids ? &made->id_runs : NULL}, context, made};
    vxl_status status =
        (volume->key_of ? vxl_encode_dag : vxl_encode_octree)(context, volume, &memory.sink, &made->counts);
    if (status == VXL_OK)
        status = vxl_copy_id_names(context, volume->id_names, &made->id_names);
    if (status == VXL_OK)
        *octree = made;
    else
        vxl_octree_destroy(made);
    return status;
}
