/* The child sends whole blocks, then an empty one, and then its outcome. */
#include "import/points/child_part.h"

#include "import/isolate.h"

#include <voxelizer/model.h>

#define MOST_BYTES 2e9
enum { WAIT_MILLISECONDS = 100, STALL_SECONDS = 60 };

typedef struct child_part {
    const vxl_child_decoder *decoder;
    const vxl_point_source *source;
    vxl_point_reader *reader;
    vxl_child process;
} child_part;

static void send(vxl_file pipe, const void *data, size_t bytes) {
    if (!vxl_write_next(pipe, data, bytes))
        _Exit(EXIT_FAILURE);
}

static vxl_status send_block(void *pipe, vxl_point_reader *reader) {
    send(*(const vxl_file *)pipe, &reader->block, sizeof reader->block);
    return VXL_OK;
}

static void run_child(void *argument, vxl_file pipe) {
    const child_part *part = argument;
    vxl_point_reader *reader = part->reader;
    vxl_child_set_limits((vxl_process_limits){part->decoder->most_seconds, MOST_BYTES});
    reader->pass = &(vxl_point_pass){send_block, &pipe, 1, reader->pass->attributes};
    const vxl_status status = part->decoder->read(part->source, reader);
    reader->block.count = 0;
    send_block(&pipe, reader);
    send(pipe, &status, sizeof status);
    send(pipe, reader->context.message, sizeof reader->context.message);
}

static vxl_status receive(child_part *part, void *data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        done += vxl_child_read(&part->process, (char *)data + done, bytes - done, WAIT_MILLISECONDS);
        if (part->process.idle_milliseconds >= 1000 * STALL_SECONDS)
            return VXL_FAIL(&part->reader->context, VXL_ERROR_LIMIT,
                            "%s did nothing for a minute, waiting for storage or for a lock of this program; "
                            "copy the file to a local disk, or use " VXL_NAME("inProcess"),
                            part->decoder->name);
        if (!vxl_file_is_open(part->process.pipe))
            return VXL_ERROR_DATA; /* the caller says why it has gone */
    }
    part->process.idle_milliseconds = 0;
    return VXL_OK;
}

static vxl_status receive_points(child_part *part) {
    vxl_point_reader *reader = part->reader;
    for (;;) {
        VXL_TRY(receive(part, &reader->block, sizeof reader->block));
        if (reader->block.count == 0)
            break;
        reader->block.count = vxl_min_size(reader->block.count, VXL_BLOCK_POINTS);
        VXL_TRY(vxl_deliver_points(reader));
    }
    vxl_status status = VXL_OK;
    char message[sizeof reader->context.message + 1] = "";
    VXL_TRY(receive(part, &status, sizeof status));
    VXL_TRY(receive(part, message, sizeof message - 1));
    return status == VXL_OK ? VXL_OK : VXL_FAIL(&reader->context, status, "%s", message);
}

vxl_status vxl_read_part_in_child(const vxl_child_decoder *decoder, const vxl_point_source *source,
                                  vxl_point_reader *reader) {
    const bool needs_child = decoder->load_flags & VXL_LOAD_ISOLATED;
    const bool may_fork = needs_child || !(decoder->load_flags & VXL_LOAD_IN_PROCESS);
    child_part part = {decoder, source, reader};
    if (!may_fork || !vxl_child_start(&part.process, run_child, &part))
        return needs_child ? VXL_FAIL(&reader->context, VXL_ERROR_MEMORY,
                                      "cannot start a process to read it: %s", vxl_last_error().text)
                           : decoder->read(source, reader);
    const vxl_status status = receive_points(&part);
    const bool died = !vxl_file_is_open(part.process.pipe);
    const vxl_process_end end = vxl_child_end(&part.process, status != VXL_OK);
    return died ? vxl_explain_death(&reader->context, decoder->name, end) : status;
}
