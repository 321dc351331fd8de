/* Runs a region on the CPU: plans it, bins its triangles, and queues a task for each chunk. */
#include "voxelize/cpu/backend.h"

#include "voxelize/cpu/chunk_task.h"

#include <srgb.h>

/* A region is split past this many voxels, or its bins would grow with the result. Many triangles raise the
 * limit, since they would make the bins as large anyway, and the split slow. */
enum { REGION_VOXELS = 1 << 26, REGION_VOXELS_PER_TRIANGLE = 256 };

typedef struct instruction_set {
    const char *id, *name;
    const vxl_kernels *kernels;
} instruction_set;

/* A processor that supports one of these also supports those before it. */
static const instruction_set instruction_sets[] = {{"baseline", "CPU (baseline)", &vxl_kernels_baseline},
#if defined(VXL_HAS_X86_SETS)
                                                   {"avx2", "CPU (AVX2)", &vxl_kernels_avx2},
                                                   {"avx512", "CPU (AVX-512)", &vxl_kernels_avx512}
#endif
};

typedef struct cpu_backend {
    vxl_backend backend;
    const vxl_kernels *kernels;
    vxl_cpu_tables tables;
    const vxl_placement *placement;
    /* The region that the bins and the plan are for, so that a second pass can reuse them. Zeroed if none. */
    vxl_cube binned;
    vxl_bins bins;
    vxl_cpu_plan plan;
    vxl_task_queue queue;
    const vxl_surface_chunk *held; /* the chunk that was finished last */
} cpu_backend;

static const instruction_set *best_instruction_set(void) {
#if defined(VXL_HAS_X86_SETS)
    /* VBMI2 also leaves out the first processors with AVX-512, which slow their clock for it. */
    const bool has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                            __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi") &&
                            __builtin_cpu_supports("avx512vbmi2");
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
        __builtin_cpu_supports("popcnt"))
        return &instruction_sets[1 + has_avx512];
#endif
    return &instruction_sets[0];
}

const char *vxl_cpu_name(void) {
    return best_instruction_set()->name;
}

static void make_tables(vxl_cpu_tables *tables) {
    for (uint32_t bit = 0; bit < VXL_BRICK_CELLS; bit++) {
        uint8_t *cell = tables->cells[bit];
        tables->counting[bit] = (uint8_t)bit;
        for (uint32_t axis = 0; axis < 3; axis++) {
            cell[axis] = (uint8_t)vxl_cell_of_bit((int)bit, (int)axis);
            tables->places[bit] |= (uint32_t)cell[axis] << axis * VXL_PLACE_BITS;
        }
        for (uint32_t axis = 0; axis < 3; axis++) {
            const uint32_t square = cell[(axis + 1) % 3] + 4U * cell[(axis + 2) % 3];
            tables->sign_bytes[axis][bit] = (uint8_t)(sizeof(int32_t) * (square + 1) - 1);
            for (uint32_t squares = 0; squares < 256; squares++)
                tables->columns[axis][squares] |= (uint64_t)(squares >> square & 1) << bit;
        }
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        for (uint64_t brick = 0; brick < VXL_MAX_CHUNK_BRICKS; brick++) {
            tables->addresses[axis][brick] = 4 * brick << (32 + axis * VXL_PLACE_BITS);
            for (uint32_t bit = 0; brick >> bit != 0; bit++)
                tables->addresses[axis][brick] |= (brick >> bit & 1) << (3 * bit + axis);
        }
    }
    for (uint32_t byte = 0; byte <= UINT8_MAX; byte++) {
        for (uint32_t bit = 8; bit-- > 0;)
            tables->packings[byte] =
                byte >> bit & 1 ? tables->packings[byte] << 8 | bit : tables->packings[byte];
    }
    for (uint32_t byte = 0, linear = 0; byte <= UINT8_MAX; byte++) {
        const double end = VXL_LINEAR_ONE * vxl_srgb_to_linear((byte + 0.5) / UINT8_MAX);
        for (; linear < end && linear <= VXL_LINEAR_ONE; linear++)
            tables->srgb[linear] = (uint8_t)byte;
    }
}

static void forget_region(cpu_backend *cpu) {
    vxl_bins_free(&cpu->bins);
    vxl_cpu_plan_free(&cpu->plan);
    cpu->binned = (vxl_cube){0};
}

static vxl_status set_scene(vxl_context *context, vxl_backend *backend, const vxl_placement *placement) {
    (void)context;
    cpu_backend *cpu = (cpu_backend *)backend;
    forget_region(cpu);
    cpu->placement = placement;
    backend->region_voxels =
        REGION_VOXELS + REGION_VOXELS_PER_TRIANGLE * placement->scene->totals.usable_triangles;
    return VXL_OK;
}

static vxl_status voxelize_chunk(void *argument, size_t number, const vxl_pool_thread *thread) {
    const cpu_backend *cpu = argument;
    const vxl_cpu_plan *plan = &cpu->plan;
    const uint32_t *starts = &cpu->bins.chunk_starts.at[number];
    const vxl_chunk_task task = {.plan = plan,
                                 .bins = &cpu->bins.all.at[starts[0]],
                                 .bin_count = starts[1] - starts[0],
                                 .cube = cpu->bins.all.at[starts[0]].cube,
                                 .detail = cpu->backend.detail,
                                 .thread = thread,
                                 .scratch = &plan->scratch[thread->number],
                                 .out = &plan->chunks[number % plan->lookahead]};
    VXL_TRY(vxl_allocate_scratch(plan, thread->number));
    return cpu->kernels->voxelize_chunk(&task);
}

static vxl_status start_chunks(vxl_context *context, cpu_backend *cpu) {
    if (memcmp(&cpu->binned, &cpu->backend.region->cube, sizeof cpu->binned) != 0) {
        forget_region(cpu);
        cpu->plan = (vxl_cpu_plan){&cpu->tables, cpu->placement};
        VXL_TRY(vxl_cpu_plan_make(context, cpu->backend.region, &cpu->plan));
        const vxl_binner binner = {context, cpu->placement, cpu->kernels->snap, &cpu->bins};
        VXL_TRY(vxl_bins_fill(&binner, cpu->backend.region, cpu->plan.levels));
        cpu->binned = cpu->backend.region->cube;
    }
    const vxl_task_plan tasks = {voxelize_chunk, cpu, cpu->bins.chunk_starts.count - 1, cpu->plan.threads,
                                 cpu->plan.lookahead};
    vxl_task_queue_start(context, tasks, &cpu->queue);
    return VXL_OK;
}

static vxl_status next(vxl_context *context, vxl_backend *backend, vxl_chunk *counts, double *done) {
    cpu_backend *cpu = (cpu_backend *)backend;
    vxl_task_queue *queue = &cpu->queue;
    if (!queue->context)
        VXL_TRY(start_chunks(context, cpu));
    const size_t number = queue->taken;
    *counts = (vxl_chunk){0};
    if (queue->pool.plan.tasks > 0) {
        VXL_TRY(vxl_task_queue_take(queue));
        cpu->held = &cpu->plan.chunks[number % cpu->plan.lookahead];
        *counts = cpu->held->chunk;
    }
    *done = number + 1 < queue->pool.plan.tasks ? (double)(number + 1) / (double)queue->pool.plan.tasks : 1;
    return VXL_OK;
}

static void stop(vxl_backend *backend) {
    vxl_task_queue_stop(&((cpu_backend *)backend)->queue);
}

static vxl_status read_chunk(vxl_context *context, vxl_backend *backend, const vxl_surface_chunk **surface) {
    (void)context;
    *surface = ((cpu_backend *)backend)->held;
    return VXL_OK;
}

static void destroy(vxl_backend *backend) {
    cpu_backend *cpu = (cpu_backend *)backend;
    forget_region(cpu);
    free(cpu);
}

static const vxl_backend_calls calls = {NULL, set_scene, NULL, next, stop, read_chunk, destroy};

const vxl_kernels *vxl_kernels_for(const vxl_backend *backend) {
    return backend->calls == &calls ? ((const cpu_backend *)backend)->kernels
                                    : best_instruction_set()->kernels;
}

vxl_status vxl_cpu_open(vxl_context *context, const char *set_id, vxl_backend **backend) {
    const instruction_set *set = best_instruction_set();
    for (; set_id && strcmp(set_id, set->id) != 0; set--) {
        if (set == instruction_sets)
            return VXL_FAIL(context, VXL_ERROR_DEVICE, "there is no device cpu:%s here; the best is cpu:%s",
                            set_id, best_instruction_set()->id);
    }
    cpu_backend *cpu = NULL;
    VXL_TRY(VXL_ALLOCATE(context, cpu, 1));
    cpu->backend = (vxl_backend){&calls, set->name, .overlaps_writing = true, .region_triangles = UINT64_MAX};
    cpu->kernels = set->kernels;
    make_tables(&cpu->tables);
    *backend = &cpu->backend;
    return VXL_OK;
}
