/* A store as a .vox: a model for each cube of 256 cells that has a voxel, then the nodes and the palette. */
#include "base/arrays.h"
#include "base/decimal.h"
#include "formats/palette/matcher.h"
#include "formats/vox/vox.h"

#include <stdio.h>

#define LIMIT "the 2 GiB limit of a .vox, about 536 million voxels"

enum { VERSION = 150, ROOT_NODE = 0, GROUP_NODE = 1, NO_ID = -1, WORLD_WIDTH = 2000, WORLD_HEIGHT = 1000 };

typedef struct vox_writer {
    vxl_store *store;
    vxl_stream *stream;
    vxl_matcher matcher;
    VXL_LIST(vxl_cube) models;
    uint64_t chunk_start; /* where the open .vox chunk starts */
} vox_writer;

static void put_word(vox_writer *vox, int64_t word) {
    vxl_put_number(vox->stream, (uint64_t)word, sizeof(int32_t));
}

static void begin_chunk(vox_writer *vox, const char *id) {
    vox->chunk_start = vxl_stream_position(vox->stream);
    vxl_put(vox->stream, id, 4);
    vxl_put_repeated(vox->stream, 0, VXL_VOX_CHUNK_HEADER - 4);
}

/* Ends the open .vox chunk, and returns the bytes of its content. */
static uint32_t end_chunk(vox_writer *vox) {
    const uint32_t bytes =
        (uint32_t)(vxl_stream_position(vox->stream) - vox->chunk_start - VXL_VOX_CHUNK_HEADER);
    vxl_stream_amend(vox->stream, vox->chunk_start + 4, bytes);
    return bytes;
}

/* `texts` has keys and values in turn, and ends with NULL. */
static void put_dictionary(vox_writer *vox, const char *const *texts) {
    int count = 0;
    while (texts[count])
        count++;
    put_word(vox, count / 2);
    for (int i = 0; i < count; i++)
        vxl_put_string(vox->stream, texts[i]);
}

/* Returns the part of the grid that is in the model's cube, in the world's axes. */
static vxl_vox_box box_of_model(const vox_writer *vox, const vxl_cube *model) {
    const vxl_vox_box grid = vxl_box_of_grid(vox->store->size);
    const uint32_t *low = model->corner;
    int64_t high[3];
    for (int axis = 0; axis < 3; axis++)
        high[axis] = (int64_t)vxl_min_size(low[axis] + VXL_MODEL_SIDE, vox->store->size[axis]);
    return (vxl_vox_box){{grid.low[0] + low[0], grid.high[1] - high[2], low[1]},
                         {grid.low[0] + high[0], grid.high[1] - low[2], high[1]}};
}

static void end_model(vox_writer *vox) {
    const uint32_t count = end_chunk(vox) / 4 - 1;
    vxl_stream_amend(vox->stream, vox->chunk_start + VXL_VOX_CHUNK_HEADER, count);
}

static vxl_status begin_model(vox_writer *vox, const vxl_cube *model) {
    if (vox->models.count > 0)
        end_model(vox);
    VXL_TRY(VXL_PUSH(vox->store->context, vox->models, *model));
    const vxl_vox_box box = box_of_model(vox, model);
    begin_chunk(vox, "SIZE");
    for (int axis = 0; axis < 3; axis++)
        put_word(vox, box.high[axis] - box.low[axis]);
    end_chunk(vox);
    begin_chunk(vox, "XYZI");
    put_word(vox, 0);
    return VXL_OK;
}

static vxl_status put_voxels(void *user, const vxl_listed_chunk *listed) {
    vox_writer *vox = user;
    const vxl_leaves *cells = &listed->leaves;
    const vxl_cube model = vxl_cube_around(cells->corner, VXL_MODEL_LEVELS);
    if (vox->models.count == 0 || !vxl_cube_holds(&vox->models.at[vox->models.count - 1], model.corner))
        VXL_TRY(begin_model(vox, &model));
    const vxl_vox_box box = box_of_model(vox, &model);
    const uint32_t last_y = (uint32_t)(box.high[1] - box.low[1] - 1);
    const uint32_t first = cells->corner[0] % VXL_MODEL_SIDE |
                           (last_y - cells->corner[2] % VXL_MODEL_SIDE) << 8 |
                           cells->corner[1] % VXL_MODEL_SIDE << 16;
    for (const vxl_listed_leaf *cell = cells->at; cell < VXL_END(*cells); cell++) {
        const uint32_t colour = vxl_match(&vox->matcher, cell->value, cells->corner) + 1U;
        put_word(vox, first + cell->at[0] - ((uint32_t)cell->at[2] << 8) + ((uint32_t)cell->at[1] << 16) +
                          (colour << 24));
    }
    return vox->stream->status;
}

static void begin_node(vox_writer *vox, const char *kind, int64_t id, const char *const *attributes) {
    begin_chunk(vox, kind);
    put_word(vox, id);
    put_dictionary(vox, attributes);
}

/* Writes a transform node, whose child is the node with the next id. */
static void put_transform(vox_writer *vox, int64_t id, const char *const *attributes,
                          const char *const *frame) {
    begin_node(vox, "nTRN", id, attributes);
    put_word(vox, id + 1);
    put_word(vox, NO_ID);
    put_word(vox, id == ROOT_NODE ? NO_ID : 0); /* its layer */
    put_word(vox, 1);
    put_dictionary(vox, frame);
    end_chunk(vox);
}

static int64_t node_of_model(size_t model) {
    return GROUP_NODE + 1 + 2 * (int64_t)model;
}

static void put_nodes(vox_writer *vox) {
    static const char *const none[] = {NULL};
    const vxl_store *store = vox->store;
    const double *origin = store->lattice.origin;
    const uint32_t *size = store->size;
    const double voxel_size = store->is_placed ? store->lattice.voxel_size : 0;
    const double grid[] = {size[0], size[1], size[2], origin[0], origin[1], origin[2], voxel_size};
    const vxl_decimals grid_text = vxl_decimals_of(grid, VXL_COUNT_OF(grid), ' ');
    const vxl_decimals unit_text = vxl_decimals_of(&store->lattice.metres_per_unit, 1, ' ');
    const char *unit_key = store->lattice.metres_per_unit > 0 ? VXL_UNIT_KEY : NULL;
    put_transform(vox, ROOT_NODE,
                  (const char *[]){VXL_GRID_KEY, grid_text.text, unit_key, unit_text.text, NULL}, none);
    begin_node(vox, "nGRP", GROUP_NODE, none);
    put_word(vox, (int64_t)vox->models.count);
    for (size_t model = 0; model < vox->models.count; model++)
        put_word(vox, node_of_model(model));
    end_chunk(vox);
    for (size_t model = 0; model < vox->models.count; model++) {
        const vxl_vox_box box = box_of_model(vox, &vox->models.at[model]);
        double middle[3];
        for (int axis = 0; axis < 3; axis++)
            middle[axis] = (double)box.low[axis] + floor((double)(box.high[axis] - box.low[axis]) / 2);
        const vxl_decimals translation = vxl_decimals_of(middle, 3, ' ');
        put_transform(vox, node_of_model(model), none, (const char *[]){"_t", translation.text, NULL});
        begin_node(vox, "nSHP", node_of_model(model) + 1, none);
        put_word(vox, 1);
        put_word(vox, (int64_t)model);
        put_dictionary(vox, none);
        end_chunk(vox);
    }
    begin_node(vox, "LAYR", 0, none);
    put_word(vox, NO_ID);
    end_chunk(vox);
}

/* Translucency goes into materials: editors ignore a palette's alpha, or drop voxels that have little. */
static void put_palette(vox_writer *vox, const vxl_palette *palette) {
    begin_chunk(vox, "RGBA");
    for (size_t i = 0; i < VXL_VOX_PALETTE; i++)
        put_word(vox, (i < palette->count ? palette->at[i].colour : 0) | 0xFF000000U);
    end_chunk(vox);
    for (size_t i = 0; i < palette->count; i++) {
        const uint32_t clearness = VXL_LEAF_OPAQUE - vxl_alpha_of_leaf(palette->at[i].colour);
        if (clearness == 0)
            continue;
        char share[16];
        snprintf(share, sizeof share, "0.%04u", clearness * 10000 / VXL_LEAF_OPAQUE);
        begin_node(
            vox, "MATL", (int64_t)i + 1,
            (const char *[]){"_type", "_glass", "_trans", share, "_alpha", share, "_weight", share, NULL});
        end_chunk(vox);
    }
}

static vxl_status put_file(vox_writer *vox, const vxl_palette *palette, vxl_pass pass) {
    vxl_context *context = vox->store->context;
    VXL_TRY(vxl_matcher_for(context, palette, false, &vox->matcher));
    VXL_TRY(vxl_output_reserve(context, vox->stream->output, 4 * vox->store->voxels));
    vxl_put(vox->stream, "VOX ", 4);
    put_word(vox, VERSION);
    begin_chunk(vox, "MAIN");
    const uint64_t children_start = vxl_stream_position(vox->stream);
    VXL_TRY(vxl_store_visit(vox->store, VXL_BY_CELL, pass, put_voxels, vox));
    if (vox->models.count == 0) /* a file needs a model, which may be empty */
        VXL_TRY(begin_model(vox, &(vxl_cube){.levels = VXL_MODEL_LEVELS}));
    end_model(vox);
    put_nodes(vox);
    put_palette(vox, palette);
    const uint64_t end = vxl_stream_position(vox->stream);
    vxl_stream_amend(vox->stream, children_start - 4, (uint32_t)(end - children_start));
    return end > INT32_MAX ? VXL_FAIL(context, VXL_ERROR_LIMIT, "the result would exceed " LIMIT) : VXL_OK;
}

static vxl_status export_vox(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    const uint32_t *size = store->size;
    if (size[0] > WORLD_WIDTH || size[1] > WORLD_HEIGHT || size[2] > WORLD_WIDTH)
        vxl_log(store->context, VXL_LOG_WARNING,
                "%s: %ux%ux%u is larger than MagicaVoxel's world, which is 2000 cells wide and deep and 1000 "
                "high, so the editor may cut it off",
                destination->path, size[0], size[1], size[2]);
    const bool chooses = destination->palette.count == 0;
    vox_writer vox = {store, stream};
    vxl_palette chosen = {0};
    vxl_status status =
        chooses ? vxl_choose_palette(store, (vxl_pass){0, 2}, destination->path, &chosen) : VXL_OK;
    if (status == VXL_OK)
        status = put_file(&vox, chooses ? &chosen : &destination->palette, (vxl_pass){chooses, 1U + chooses});
    vxl_matcher_free(&vox.matcher);
    vxl_palette_free(&chosen);
    free(vox.models.at);
    return status;
}

const vxl_format vxl_vox_format = {".vox",
                                   VXL_TAKES_PALETTE,
                                   .read = vxl_read_vox,
                                   .export = export_vox,
                                   .channels = VXL_WITH_COLOUR,
                                   .limits = {VXL_MOST_VOX_VOXELS, .name = LIMIT}};
