/* Sums each cell's tallies, and makes standard chunks of the cells. */
#include "voxelize/points/points.h"

#include "volume/normal.h"
#include "volume/rechunk.h"
#include "voxelize/points/binning.h"
#include "voxelize/points/refusals.h"

#define BINNING_SHARE 0.7 /* of the progress */

typedef struct point_volume {
    vxl_volume volume;
    vxl_context *context;
    vxl_voxel_spec spec;
    vxl_placement placement;
    double *seconds;
    bool has_colours, is_binned;
    vxl_tally_runs runs;
    vxl_merger merger;
    uint64_t merged; /* tallies, in this pass */
    vxl_srgb_tables srgb;

    /* The arrays of the last chunk. `cells` has Morton numbers within it. */
    vxl_value_list cells, colours, normals;
    vxl_bytes masks;
    vxl_run_list ids;
} point_volume;

typedef struct cell_sums {
    uint64_t points, lights[3], normal[3];
    uint32_t id;
} cell_sums;

/* Takes all tallies of the next cell. */
static inline vxl_status sum_cell(point_volume *self, cell_sums *sums) {
    vxl_merger *merger = &self->merger;
    const uint64_t cell = vxl_next_cell(merger);
    do {
        const uint64_t *tally = vxl_next_tally(merger);
        sums->points += vxl_count_of_tally(tally);
        for (int i = 0; i < 3 && self->runs.words > 1; i++)
            sums->lights[i] += tally[1] >> VXL_LIGHT_BITS * i & vxl_bit_range(0, VXL_LIGHT_BITS);
        if (self->runs.words > 2) {
            for (int i = 0; i < 3; i++)
                sums->normal[i] += (uint16_t)(tally[2] >> VXL_TALLY_NORMAL_BITS * i);
            const uint32_t id = self->spec.scene->clouds.at[tally[2] >> VXL_TALLY_CLOUD_SHIFT].id;
            sums->id = id - 1 < sums->id - 1 ? id : sums->id; /* the least but 0 */
        }
        self->merged++;
        VXL_TRY(vxl_skip_tally(merger));
    } while (vxl_next_cell(merger) == cell && !vxl_merger_is_done(merger));
    return VXL_OK;
}

static uint32_t colour_of(const vxl_srgb_tables *srgb, const cell_sums *sums) {
    const double scale = 1 / (VXL_FULL_LIGHT * (double)(int64_t)sums->points);
    uint32_t colour = (uint32_t)VXL_LEAF_OPAQUE << 24;
    for (int i = 0; i < 3; i++) {
        const float light = (float)((double)(int64_t)sums->lights[i] * scale);
        const uint32_t byte = srgb->bytes[(uint32_t)(light * VXL_SRGB_STEPS)];
        colour |= (byte + (light >= srgb->ends[byte])) << 8 * i;
    }
    return colour;
}

static uint32_t normal_of(const cell_sums *sums) {
    float normal[3];
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = (float)((int64_t)sums->normal[axis] - VXL_TALLY_UNIT * (int64_t)sums->points);
    return vxl_pack_normal(normal);
}

static vxl_status make_room(point_volume *self) {
    VXL_TRY(VXL_RESERVE(self->context, self->cells, 1));
    if (self->has_colours)
        VXL_TRY(VXL_RESERVE(self->context, self->colours, self->cells.capacity));
    return self->volume.channels & VXL_WITH_NORMAL
               ? VXL_RESERVE(self->context, self->normals, self->cells.capacity)
               : VXL_OK;
}

/* Lists the voxels of the chunk that has the next cell. */
static vxl_status list_voxels(point_volume *self, uint32_t levels, vxl_detail detail) {
    const vxl_merger *merger = &self->merger;
    const uint64_t first = vxl_next_cell(merger) & ~(vxl_cells_in(levels) - 1);
    self->cells.count = self->ids.count = 0;
    for (uint64_t cell = 0;
         !vxl_merger_is_done(merger) && (cell = vxl_next_cell(merger)) < first + vxl_cells_in(levels);) {
        if (self->cells.count == self->cells.capacity)
            VXL_TRY(make_room(self));
        const size_t voxel = self->cells.count++;
        self->cells.at[voxel] = (uint32_t)(cell - first);
        cell_sums sums = {0};
        VXL_TRY(sum_cell(self, &sums));
        if (detail == VXL_COUNTS)
            continue;
        if (self->has_colours)
            self->colours.at[voxel] = colour_of(&self->srgb, &sums);
        if (self->volume.channels & VXL_WITH_NORMAL)
            self->normals.at[voxel] = normal_of(&sums);
        if (self->volume.channels & VXL_WITH_ID)
            VXL_TRY(vxl_append_run(self->context, &self->ids, (vxl_label_run){cell, cell, sums.id}));
    }
    return VXL_OK;
}

/* Makes the masks from the last block to the first. Each level's blocks replace their children in `cells`. */
static vxl_status make_masks(point_volume *self, vxl_chunk *chunk) {
    size_t count = self->cells.count;
    const size_t room = vxl_min_size(count * chunk->cube.levels, vxl_cells_in(chunk->cube.levels));
    VXL_TRY(VXL_RESERVE(self->context, self->masks, room));
    uint8_t *masks = self->masks.at + room;
    uint32_t *end = self->cells.at + count;
    for (uint32_t level = chunk->cube.levels; level-- > 0;) {
        uint32_t *parents = end;
        uint32_t last = UINT32_MAX;
        uint32_t mask = 0;
        for (size_t i = 1; i <= count; i++) {
            const uint32_t child = *(end - i);
            const bool is_new = child >> 3 != last;
            last = child >> 3;
            mask = (mask & (is_new - 1U)) | 1U << (child & 7);
            *(masks -= is_new) = (uint8_t)mask;
            *(parents -= is_new) = last;
        }
        count = (size_t)(end - parents);
        chunk->blocks[level] = (uint32_t)count;
    }
    chunk->child_masks = masks;
    return VXL_OK;
}

static vxl_values values_of(const uint32_t *values, size_t count) {
    return (vxl_values){vxl_are_all_equal(values, count) ? NULL : values, values[0]};
}

static vxl_status make_chunk(point_volume *self, vxl_detail detail, vxl_chunk *chunk) {
    const uint32_t levels = vxl_chunk_levels(self->volume.size);
    const vxl_cube cube = vxl_cube_at(vxl_next_cell(&self->merger), levels);
    VXL_TRY(list_voxels(self, levels, detail));
    const size_t voxels = self->cells.count;
    *chunk = (vxl_chunk){cube, .voxels = voxels, .colour.uniform = VXL_GREY_LEAF};
    if (detail == VXL_VOXELS && self->has_colours)
        chunk->colour = values_of(self->colours.at, voxels);
    if (detail == VXL_VOXELS && self->volume.channels & VXL_WITH_NORMAL)
        chunk->channels[VXL_CHANNEL_NORMAL] = values_of(self->normals.at, voxels);
    chunk->id.runs = vxl_runs_in(&self->ids);
    VXL_TRY(make_masks(self, chunk));
    const double share = (double)self->merged / (double)self->runs.tallies;
    return vxl_progress(self->context, VXL_STAGE_VOXELIZE, BINNING_SHARE + (1 - BINNING_SHARE) * share);
}

static vxl_status next_chunk(vxl_volume *volume, vxl_detail detail, vxl_chunk *chunk) {
    point_volume *self = (point_volume *)volume;
    const double start = vxl_seconds();
    *chunk = (vxl_chunk){0};
    const vxl_status status = vxl_merger_is_done(&self->merger) ? VXL_OK : make_chunk(self, detail, chunk);
    *self->seconds += vxl_seconds() - start;
    return status;
}

static vxl_status start_pass(point_volume *self) {
    if (!self->is_binned)
        VXL_TRY(vxl_bin_points(self->context, &self->spec, &self->placement, BINNING_SHARE, &self->runs));
    self->is_binned = true;
    self->merged = 0;
    if (self->runs.tallies == 0 && !self->spec.may_be_empty)
        return VXL_FAIL(self->context, VXL_ERROR_EMPTY,
                        "no point lies within the bounds, so the result would be empty");
    return vxl_merger_begin(self->context, &self->runs, &self->merger);
}

static vxl_status rewind_chunks(vxl_volume *volume) {
    point_volume *self = (point_volume *)volume;
    const double start = vxl_seconds();
    const vxl_status status = start_pass(self);
    *self->seconds += vxl_seconds() - start;
    return status;
}

static void close_volume(vxl_volume *volume) {
    point_volume *self = (point_volume *)volume;
    vxl_merger_free(&self->merger);
    vxl_tally_runs_free(&self->runs);
    VXL_FREE_ALL(self->cells.at, self->colours.at, self->normals.at, self->masks.at, self->ids.at, self);
}

/* Bounds the chunks' bytes, for points that each have a voxel and a branch of the chunk to themselves. */
static uint64_t bytes_to_hold(const point_volume *self) {
    const uint32_t *size = self->volume.size;
    const uint64_t cells = (uint64_t)size[0] * size[1] * size[2];
    const uint64_t voxels = vxl_min_size(vxl_count_points(&self->spec.scene->clouds), cells);
    const uint64_t chunks =
        vxl_min_size(voxels, (uint64_t)(size[0] / VXL_CHUNK_SIDE + 1) * (size[1] / VXL_CHUNK_SIDE + 1) *
                                 (size[2] / VXL_CHUNK_SIDE + 1));
    return voxels * (VXL_CHUNK_LEVELS + 2 * sizeof(uint32_t)) + chunks * sizeof(vxl_chunk);
}

vxl_status vxl_points_begin(vxl_context *context, const vxl_voxel_spec *spec, double *seconds,
                            vxl_volume **volume) {
    *volume = NULL;
    VXL_TRY(vxl_check_points(context, spec));
    vxl_placement placement;
    VXL_TRY(vxl_place(context, spec, &placement));
    point_volume *self = NULL;
    VXL_TRY(VXL_ALLOCATE(context, self, 1));
    const vxl_scene *scene = spec->scene;
    const vxl_grid *grid = &placement.grid;
    self->volume = (vxl_volume){{grid->size[0], grid->size[1], grid->size[2]},
                                {{grid->origin[0], grid->origin[1], grid->origin[2]},
                                 grid->voxel_size,
                                 scene->origin.metres_per_unit},
                                VXL_WITH_COLOUR | (spec->shape.channels & VXL_WITH_NORMAL) |
                                    (spec->has_ids ? VXL_WITH_ID : 0),
                                spec->has_ids ? scene->id_names : NULL,
                                .rewind = rewind_chunks,
                                .next = next_chunk,
                                .close = close_volume};
    self->context = context;
    self->spec = *spec;
    self->placement = placement;
    self->seconds = seconds;
    for (size_t i = 0; i < scene->clouds.count; i++)
        self->has_colours |= scene->clouds.at[i].full_colour > 0 && !spec->is_colourless;
    self->volume.bytes_to_hold = bytes_to_hold(self);
    vxl_tabulate_srgb(&self->srgb);
    const size_t words = self->volume.channels != VXL_WITH_COLOUR ? 3 : self->has_colours ? 2 : 1;
    vxl_tally_runs_begin(context, spec->scratch, words, vxl_levels_for(grid->size), &self->runs);
    *volume = &self->volume;
    return VXL_OK;
}
