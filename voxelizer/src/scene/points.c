/* Passes over a source of points, and the source that holds its points in memory. */
#include "scene/points.h"

#include "base/arrays.h"
#include "base/task_queue.h"

/* Each thread of a pass needs about this much memory for its part, its block and its own results. */
enum { BYTES_PER_THREAD = 1 << 20 };

vxl_status vxl_deliver_points(vxl_point_reader *reader) {
    reader->points += reader->block.count;
    const vxl_status status =
        reader->block.count > 0 ? reader->pass->take(reader->pass->user, reader) : VXL_OK;
    reader->block.count = 0;
    return status;
}

vxl_status vxl_read_point_bytes(vxl_point_reader *reader, size_t offset, size_t bytes, const char **data) {
    VXL_TRY(VXL_RESERVE(&reader->context, reader->buffer, bytes + VXL_READ_ALIGNMENT + VXL_MAPPING_SLACK));
    char *start = vxl_place_to_read(reader->buffer.at, offset);
    memset(start + bytes, 0, VXL_MAPPING_SLACK);
    *data = start;
    return vxl_input_read(&reader->context, reader->input, offset, start, bytes);
}

size_t vxl_point_threads(const vxl_context *context, const vxl_point_source *source) {
    const size_t most = vxl_min_size(source->parts, context->budget.cpu_chunks / BYTES_PER_THREAD);
    return vxl_max_size(1, vxl_min_size(context->threads, most));
}

typedef struct running_pass {
    const vxl_point_source *source;
    vxl_point_reader *readers;
    vxl_mutex lock; /* guards the first failure, which is all below */
    size_t failed_part;
    vxl_status failure;
    const char *message;
} running_pass;

static vxl_status read_part(void *argument, size_t part, const vxl_pool_thread *thread) {
    running_pass *run = argument;
    vxl_point_reader *reader = &run->readers[thread->number];
    const vxl_point_pass *pass = reader->pass;
    if (pass->wants && !pass->wants(pass->user, &run->source->part_bounds[part]))
        return VXL_OK;
    reader->part = part;
    const vxl_status status = run->source->read(run->source, reader);
    if (status == VXL_OK)
        return VXL_OK;
    vxl_mutex_lock(&run->lock);
    if (part < run->failed_part) {
        run->failed_part = part;
        run->failure = status;
        run->message = reader->context.message;
    }
    vxl_mutex_unlock(&run->lock);
    return status;
}

static vxl_status read_parts(vxl_context *context, running_pass *run, const vxl_point_pass *pass) {
    const size_t parts = run->source->parts;
    vxl_task_queue queue;
    vxl_task_queue_start(context,
                         (vxl_task_plan){read_part, run, parts, pass->threads, 8 * pass->threads,
                                         run->source->close_decoder ? VXL_LARGE_STACK_BYTES : 0},
                         &queue);
    vxl_status status = VXL_OK;
    while (queue.taken < parts && status == VXL_OK) {
        status = vxl_task_queue_take(&queue);
        const double share = (double)queue.taken / (double)parts;
        if (status == VXL_OK)
            status = vxl_progress(context, pass->stage, pass->from + share * (pass->to - pass->from));
    }
    vxl_task_queue_stop(&queue);
    return run->message && status != VXL_CANCELLED ? VXL_FAIL(context, run->failure, "%s", run->message)
                                                   : status;
}

static vxl_status read_input(vxl_context *context, const vxl_point_source *source, const vxl_input *input,
                             vxl_point_pass *pass) {
    running_pass run = {source, .failed_part = SIZE_MAX};
    VXL_TRY(VXL_ALLOCATE(context, run.readers, pass->threads));
    for (size_t i = 0; i < pass->threads; i++) {
        run.readers[i].context.threads = 1;
        run.readers[i].pass = pass;
        run.readers[i].input = input;
        run.readers[i].thread = i;
    }
    const vxl_status status = read_parts(context, &run, pass);
    for (vxl_point_reader *reader = run.readers; reader < run.readers + pass->threads; reader++) {
        pass->points += reader->points;
        pass->announced += reader->announced;
        if (reader->decoder)
            source->close_decoder(reader->decoder);
        free(reader->buffer.at);
    }
    free(run.readers);
    return status;
}

vxl_status vxl_read_points(vxl_context *context, const vxl_point_source *source, vxl_point_pass *pass) {
    assert(pass->threads > 0 && !(pass->attributes & ~source->attributes));
    const vxl_input *stated = &source->input;
    if (stated->data || !stated->path)
        return read_input(context, source, stated, pass);
    vxl_input input;
    VXL_TRY(vxl_input_open(context, stated->path, &input));
    input.version = stated->version;
    vxl_status status = vxl_input_check(context, &input);
    if (status == VXL_OK)
        status = read_input(context, source, &input, pass);
    if (status != VXL_CANCELLED && vxl_input_check(context, &input) != VXL_OK)
        status = VXL_ERROR_FILE; /* whatever else went wrong may come of that */
    vxl_input_close(&input);
    return status;
}

void vxl_point_source_free(vxl_point_source *source) {
    if (!source)
        return;
    if (source->release)
        source->release(source);
    vxl_input_close(&source->input);
    VXL_FREE_ALL(source->part_bounds, source);
}

/* A held block is its count, followed by that many values of each component. */
typedef struct held_source {
    vxl_point_source source;
    vxl_bytes parts[];
} held_source;

typedef struct block_array {
    void *values;
    size_t value_bytes;
} block_array;

/* Lists the block's arrays for those attributes, and returns their number. */
static size_t list_arrays(vxl_point_block *block, unsigned attributes, block_array arrays[9]) {
    size_t count = 0;
    for (int i = 0; i < 3; i++) {
        arrays[count++] = (block_array){block->positions[i], sizeof(double)};
        if (attributes & VXL_POINT_COLOURS)
            arrays[count++] = (block_array){block->colours[i], sizeof(float)};
        if (attributes & VXL_POINT_NORMALS)
            arrays[count++] = (block_array){block->normals[i], sizeof(float)};
    }
    return count;
}

size_t vxl_held_point_bytes(unsigned attributes) {
    return sizeof(double[3]) + (attributes & VXL_POINT_COLOURS ? sizeof(float[3]) : 0) +
           (attributes & VXL_POINT_NORMALS ? sizeof(float[3]) : 0);
}

static vxl_status keep_block(void *user, vxl_point_reader *reader) {
    held_source *held = user;
    vxl_bytes *part = &held->parts[reader->part];
    const size_t count = reader->block.count;
    block_array arrays[9];
    const size_t array_count = list_arrays(&reader->block, held->source.attributes, arrays);
    VXL_TRY(VXL_APPEND(&reader->context, *part, &count, sizeof count));
    for (size_t i = 0; i < array_count; i++)
        VXL_TRY(VXL_APPEND(&reader->context, *part, arrays[i].values, count * arrays[i].value_bytes));
    return VXL_OK;
}

static vxl_status read_held(const vxl_point_source *source, vxl_point_reader *reader) {
    const vxl_bytes *part = &((const held_source *)source)->parts[reader->part];
    block_array arrays[9];
    const size_t array_count = list_arrays(&reader->block, source->attributes, arrays);
    for (size_t at = 0; at < part->count;) {
        const size_t count = reader->block.count = VXL_UNALIGNED(size_t, part->at + at);
        at += sizeof count;
        for (size_t i = 0; i < array_count; i++) {
            memcpy(arrays[i].values, part->at + at, count * arrays[i].value_bytes);
            at += count * arrays[i].value_bytes;
        }
        VXL_TRY(vxl_deliver_points(reader));
    }
    return VXL_OK;
}

static void release_held(vxl_point_source *source) {
    for (size_t i = 0; i < source->parts; i++)
        free(((held_source *)source)->parts[i].at);
}

vxl_status vxl_hold_points(vxl_context *context, vxl_point_source **source, vxl_point_pass *pass) {
    const size_t parts = (*source)->parts;
    held_source *held = calloc(1, sizeof *held + parts * sizeof *held->parts);
    if (!held)
        return VXL_OUT_OF_MEMORY(context);
    held->source = (vxl_point_source){read_held, .release = release_held, .parts = parts,
                                      .attributes = pass->attributes};
    pass->take = keep_block;
    pass->user = held;
    const vxl_status status = vxl_read_points(context, *source, pass);
    vxl_point_source_free(status == VXL_OK ? *source : &held->source);
    if (status == VXL_OK)
        *source = &held->source;
    return status;
}
