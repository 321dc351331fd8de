/* Each thread sums its points in a direct-mapped table of tallies. A tally leaves the table when it is full,
 * or when another cell needs its slot, and then waits to be sorted into a run. So where cells have many
 * points, few tallies leave, and where they have one, the table costs only a prefetched look-up. */
#include "voxelize/points/binning.h"

#include "base/task_queue.h"

#include <srgb.h>

enum { MOST_SLOTS = 1 << 19, MOST_WAITING = 1 << 18, FETCHED_AHEAD = 24, LOCAL_BITS = 6 };

typedef struct binner {
    uint64_t *table, *waiting, *spare; /* one allocation */
    size_t waiting_count;
    /* The tallies of one block's points, and their slots. */
    uint64_t tallies[VXL_MOST_TALLY_WORDS][VXL_BLOCK_POINTS];
    uint32_t slots[VXL_BLOCK_POINTS + FETCHED_AHEAD];
} binner;

typedef struct binning {
    vxl_tally_runs *runs;
    const vxl_wanted_cells *wanted;
    binner *binners;
    size_t threads, slot_count, waiting_room;
    uint32_t spread[256]; /* vxl_spread_bits() of each byte */
    uint16_t light[256];  /* of each sRGB value */

    /* A point's place in the lattice, less `first`, is in the grid from `from` up to but not including `to`.
     * Its cell is then clamped to `low` and `last`. */
    vxl_affine world_to_lattice;
    double first[3], from[3], to[3], low[3], last[3];

    const vxl_cloud *cloud; /* the one that is being read */
    uint64_t cloud_number;
    vxl_affine to_lattice, for_normals;
} binning;

/* Places are computed in the whole lattice, so that a point has the same cell in any subgrid. */
static vxl_status find_limits(vxl_context *context, const vxl_voxel_spec *spec,
                              const vxl_placement *placement, binning *job) {
    vxl_placement whole = {spec->scene};
    VXL_TRY(vxl_place_grid(context, spec->grid, &whole));
    const vxl_subgrid *subgrid = spec->subgrid;
    double longest = 0;
    for (int axis = 0; axis < 3; axis++)
        longest = vxl_max(longest, subgrid ? (double)subgrid->sides[axis] : whole.grid.size[axis]);
    const double rounding =
        vxl_point_rounding(vxl_max_abs(whole.grid.origin) / whole.grid.voxel_size + longest);
    job->world_to_lattice = whole.world_to_cell;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t first = subgrid ? subgrid->first[axis] : 0;
        const bool is_border = !subgrid || first + placement->high[axis] >= subgrid->sides[axis];
        job->world_to_lattice.rows[axis][3] += rounding;
        job->first[axis] = (double)first;
        job->low[axis] = placement->low[axis];
        job->last[axis] = placement->high[axis] - 1;
        /* Where a cloud ends at a border, fitting may have left it outside by what it takes for noise. */
        job->from[axis] = placement->low[axis] - (placement->ends_low[axis] ? 0.5 : 0);
        job->to[axis] = placement->high[axis] + (placement->ends_high[axis] ? 0.5
                                                 : is_border                ? 2 * rounding
                                                                            : 0);
        if (placement->high[axis] <= placement->low[axis])
            job->to[axis] = -HUGE_VAL;
    }
    return VXL_OK;
}

/* Finds the first word of each point's tally, which is 0 for a point that is left out. */
static void find_cells(const binning *job, const vxl_point_block *block, uint64_t *restrict words) {
    int32_t cells[3][VXL_BLOCK_POINTS]; /* -1 outside the grid */
    for (int axis = 0; axis < 3; axis++) {
        const double *row = job->to_lattice.rows[axis];
        const double first = job->first[axis];
        const double from = job->from[axis];
        const double to = job->to[axis];
        const double low = job->low[axis];
        const double last = job->last[axis];
        for (size_t i = 0; i < block->count; i++) {
            const double place = row[0] * block->positions[0][i] + row[1] * block->positions[1][i] +
                                 row[2] * block->positions[2][i] + row[3] - first;
            const double cell = vxl_clamp(place, low, last);
            const bool is_inside = (place >= from) & (place < to);
            cells[axis][i] = (int32_t)(is_inside ? cell : -1);
        }
    }
    for (size_t i = 0; i < block->count; i++) {
        uint64_t number = 0;
        for (int axis = 0; axis < 3; axis++)
            number |= (job->spread[cells[axis][i] & 0xFF] |
                       (uint64_t)job->spread[(uint32_t)cells[axis][i] >> 8 & 0xFF] << 24)
                      << axis;
        words[i] = (cells[0][i] | cells[1][i] | cells[2][i]) < 0 ? 0 : number << VXL_TALLY_SHIFT | 1;
    }
    for (size_t i = 0; job->wanted && i < block->count; i++) {
        const vxl_cube cell = {{(uint32_t)cells[0][i], (uint32_t)cells[1][i], (uint32_t)cells[2][i]}};
        if (words[i] && vxl_want_of(job->wanted, &cell) == VXL_WANTS_NONE)
            words[i] = 0;
    }
}

static void find_lights(const binning *job, const vxl_point_block *block, bool has_colours,
                        uint64_t *restrict words) {
    const uint64_t grey = job->light[VXL_GREY_LEAF & 0xFF];
    for (size_t i = 0; i < block->count; i++)
        words[i] = has_colours ? 0 : grey | grey << VXL_LIGHT_BITS | grey << 2 * VXL_LIGHT_BITS;
    const bool is_linear = job->cloud->is_linear;
    const float greatest = is_linear ? VXL_FULL_LIGHT : UINT8_MAX;
    for (int part = 0; has_colours && part < 3; part++) {
        const float scale = greatest / job->cloud->full_colour;
        int32_t values[VXL_BLOCK_POINTS];
        for (size_t i = 0; i < block->count; i++) {
            const float value = block->colours[part][i] * scale + 0.5F;
            const float positive = value > 0 ? value : 0;
            values[i] = (int32_t)(positive < greatest ? positive : greatest);
        }
        for (size_t i = 0; i < block->count; i++)
            words[i] |= (uint64_t)(is_linear ? values[i] : job->light[values[i]]) << VXL_LIGHT_BITS * part;
    }
}

static void find_normals(const binning *job, const vxl_point_block *block, bool has_normals,
                         uint64_t *restrict words) {
    for (size_t i = 0; i < block->count; i++) {
        words[i] = job->cloud_number << VXL_TALLY_CLOUD_SHIFT;
        if (!has_normals)
            continue;
        double normal[3];
        vxl_transform(&job->for_normals,
                      (double[]){block->normals[0][i], block->normals[1][i], block->normals[2][i]}, normal);
        const double squared = vxl_dot(normal, normal);
        const double scale = isnormal(squared) ? VXL_TALLY_UNIT / sqrt(squared) : 0;
        for (int axis = 0; axis < 3; axis++) {
            const double part = scale != 0 ? normal[axis] * scale : 0;
            words[i] |= (uint64_t)(int32_t)(part + (VXL_TALLY_UNIT + 0.5)) << VXL_TALLY_NORMAL_BITS * axis;
        }
    }
}

/* Neighbouring cells get neighbouring slots, so that a scan in order stays in the cache. */
static uint32_t slot_of(uint64_t word, size_t slot_count) {
    const uint64_t number = word >> VXL_TALLY_SHIFT;
    return (uint32_t)((((number >> LOCAL_BITS) * 0x9E3779B97F4A7C15U >> 40) + number) & (slot_count - 1));
}

/* Which way each choice here goes cannot be predicted, so it has no branch. */
static inline void add_to_table(binner *own, size_t count, size_t words) {
    uint64_t *restrict table = own->table;
    uint64_t *restrict waiting = own->waiting + words * own->waiting_count;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(table + words * own->slots[i + FETCHED_AHEAD]);
        const uint64_t cell = own->tallies[0][i];
        if (cell == 0)
            continue;
        uint64_t *slot = table + words * own->slots[i];
        /* The difference is the slot's count less 1, if the cell is the same. */
        bool stays = slot[0] - cell < VXL_MOST_TALLIED - 1;
        if (words > 2)
            stays &= (slot[2] ^ own->tallies[2][i]) >> VXL_TALLY_CLOUD_SHIFT == 0;
        const uint64_t kept = stays ? UINT64_MAX : 0;
        memcpy(waiting, slot, words * sizeof *slot);
        waiting += words * (!stays & (slot[0] != 0));
        slot[0] = cell + (words > 1 ? (slot[0] - cell + 1) & kept : 0);
        if (words > 1)
            slot[1] = own->tallies[1][i] + (slot[1] & kept);
        if (words > 2)
            slot[2] = own->tallies[2][i] + (slot[2] & kept & vxl_bit_range(0, VXL_TALLY_CLOUD_SHIFT));
    }
    own->waiting_count = (size_t)(waiting - own->waiting) / words;
}

static vxl_status sort_waiting(vxl_context *context, const binning *job, binner *own) {
    const size_t count = own->waiting_count;
    own->waiting_count = 0;
    return vxl_add_tallies(context, job->runs, own->waiting, own->spare, count);
}

static vxl_status bin_block(void *user, vxl_point_reader *reader) {
    const binning *job = user;
    binner *own = &job->binners[reader->thread];
    const vxl_point_block *block = &reader->block;
    const size_t words = job->runs->words;
    if (!own->table) {
        VXL_TRY(VXL_ALLOCATE_LARGE(&reader->context, own->table,
                                   words * (job->slot_count + 2 * job->waiting_room)));
        own->waiting = own->table + words * job->slot_count;
        own->spare = own->waiting + words * job->waiting_room;
    }
    if (own->waiting_count + block->count > job->waiting_room)
        VXL_TRY(sort_waiting(&reader->context, job, own));
    find_cells(job, block, own->tallies[0]);
    for (size_t i = 0; i < block->count; i++)
        own->slots[i] = slot_of(own->tallies[0][i], job->slot_count);
    if (words > 1)
        find_lights(job, block, reader->pass->attributes & VXL_POINT_COLOURS, own->tallies[1]);
    if (words > 2)
        find_normals(job, block, reader->pass->attributes & VXL_POINT_NORMALS, own->tallies[2]);
    if (words == 1) /* each is compiled for its size */
        add_to_table(own, block->count, 1);
    else if (words == 2)
        add_to_table(own, block->count, 2);
    else
        add_to_table(own, block->count, 3);
    return VXL_OK;
}

static bool reaches_grid(void *user, const vxl_bounds *part) {
    const binning *job = user;
    const vxl_bounds box = vxl_transform_bounds(&job->to_lattice, part);
    bool misses = false;
    for (int axis = 0; axis < 3; axis++)
        misses |= box.high[axis] - job->first[axis] < job->from[axis] - 1 ||
                  box.low[axis] - job->first[axis] > job->to[axis] + 1;
    return !misses;
}

static vxl_status empty_table(void *argument, size_t task, const vxl_pool_thread *thread) {
    (void)thread;
    const binning *job = argument;
    binner *own = &job->binners[task];
    const size_t words = job->runs->words;
    for (size_t i = 0; own->table && i < job->slot_count; i++) {
        if (own->waiting_count == job->waiting_room)
            VXL_TRY(sort_waiting(NULL, job, own));
        for (size_t word = 0; word < words; word++)
            own->waiting[words * own->waiting_count + word] = own->table[words * i + word];
        own->waiting_count += own->table[words * i] != 0;
    }
    return sort_waiting(NULL, job, own);
}

/* Gives a third of each thread's memory to its table, and the rest to the tallies that wait. */
static void share_out_memory(const vxl_context *context, const vxl_clouds *clouds, binning *job) {
    for (size_t i = 0; i < clouds->count; i++)
        job->threads = vxl_max_size(job->threads, vxl_point_threads(context, clouds->at[i].source));
    const size_t room = context->budget.bins / job->threads / 3 / (job->runs->words * sizeof(uint64_t));
    const size_t points = vxl_count_points(clouds);
    job->slot_count = VXL_BLOCK_POINTS;
    while (2 * job->slot_count <= vxl_min_size(vxl_min_size(room, points / job->threads), MOST_SLOTS))
        job->slot_count *= 2;
    job->waiting_room = vxl_min_size(vxl_min_size(room, points), MOST_WAITING) + VXL_BLOCK_POINTS;
}

static vxl_status bin_clouds(vxl_context *context, const vxl_voxel_spec *spec, double share, binning *job) {
    const vxl_clouds *clouds = &spec->scene->clouds;
    const double share_of_point = share / (double)vxl_count_points(clouds);
    double done = 0;
    for (job->cloud = clouds->at; job->cloud != VXL_END(*clouds); job->cloud++, job->cloud_number++) {
        const vxl_cloud *cloud = job->cloud;
        job->to_lattice = vxl_compose(&job->world_to_lattice, &cloud->to_world);
        job->for_normals = job->to_lattice; /* it scales all axes alike */
        for (int axis = 0; axis < 3; axis++)
            job->for_normals.rows[axis][3] = 0;
        vxl_point_pass pass = {bin_block,
                               job,
                               vxl_point_threads(context, cloud->source),
                               (cloud->full_colour > 0 && !spec->is_colourless ? VXL_POINT_COLOURS : 0U) |
                                   (spec->shape.channels & VXL_WITH_NORMAL ? VXL_POINT_NORMALS : 0U),
                               VXL_STAGE_VOXELIZE,
                               done,
                               done + share_of_point * (double)cloud->points,
                               reaches_grid};
        VXL_TRY(vxl_read_points(context, cloud->source, &pass));
        done = pass.to;
    }
    const vxl_status status = vxl_run_tasks(context, empty_table, job, job->threads, job->threads);
    return status == VXL_ERROR_FILE ? VXL_FAIL(context, status, "%s", job->runs->spool_context.message)
                                    : status;
}

vxl_status vxl_bin_points(vxl_context *context, const vxl_voxel_spec *spec, const vxl_placement *placement,
                          double share, vxl_tally_runs *runs) {
    const bool wants_all = vxl_want_of(spec->wanted, &(vxl_cube){.levels = runs->levels}) == VXL_WANTS_ALL;
    binning job = {runs, wants_all ? NULL : spec->wanted, .threads = 1};
    VXL_TRY(find_limits(context, spec, placement, &job));
    for (uint32_t byte = 0; byte < 256; byte++) {
        job.spread[byte] = vxl_spread_bits(byte);
        job.light[byte] = (uint16_t)lround(VXL_FULL_LIGHT * vxl_srgb_to_linear(byte / 255.0));
    }
    share_out_memory(context, &spec->scene->clouds, &job);
    VXL_TRY(VXL_ALLOCATE(context, job.binners, job.threads));
    const vxl_status status = bin_clouds(context, spec, share, &job);
    for (size_t i = 0; i < job.threads; i++)
        free(job.binners[i].table);
    free(job.binners);
    return status;
}
