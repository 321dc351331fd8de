/* Buffers and their views. Each buffer is loaded when it is first needed. */
#include "import/gltf/gltf.h"

enum { BLOCK_BYTES = 1 << 18 };

vxl_status vxl_lazy_open(vxl_context *context, const vxl_input *input, vxl_lazy_copy *copy) {
    *copy = (vxl_lazy_copy){input, .has_block = calloc(input->bytes / BLOCK_BYTES + 1, sizeof(bool))};
    return copy->has_block ? vxl_map_zeros(context, input->bytes, &copy->bytes) : VXL_OUT_OF_MEMORY(context);
}

vxl_status vxl_lazy_fetch(vxl_context *context, const vxl_lazy_copy *copy, const char *start, size_t count) {
    if (!copy)
        return VXL_OK;
    const size_t offset = (size_t)(start - copy->bytes.data);
    const size_t end = (vxl_min_size(offset + count, copy->bytes.bytes) + BLOCK_BYTES - 1) / BLOCK_BYTES;
    for (size_t block = offset / BLOCK_BYTES; block < end; block++) {
        const size_t first = block;
        while (block < end && !copy->has_block[block])
            block++;
        if (block == first)
            continue;
        const size_t from = first * BLOCK_BYTES;
        VXL_TRY(vxl_input_read(context, copy->input, from, copy->bytes.data + from,
                               vxl_min_size(block * BLOCK_BYTES, copy->bytes.bytes) - from));
        memset(copy->has_block + first, true, block - first);
    }
    return VXL_OK;
}

void vxl_lazy_close(vxl_lazy_copy *copy) {
    vxl_unmap(&copy->bytes);
    free(copy->has_block);
    *copy = (vxl_lazy_copy){0};
}

enum { ZEROS_PER_BYTE = 256 }; /* room for hundreds of sparse morph targets */
enum { MAX_OPEN_FILES = 8 };   /* further buffers are read whole, and closed */
struct vxl_gltf_buffer_file {
    vxl_input input;
    bool is_open;
    vxl_lazy_copy copy;
};

vxl_status vxl_gltf_content_of(vxl_gltf *gltf, vxl_gltf_array array, const vxl_json *item,
                               vxl_gltf_content **content) {
    if (!gltf->contents[array])
        VXL_TRY(VXL_ALLOCATE(gltf->context, gltf->contents[array], vxl_gltf_length(gltf, array) + 1));
    *content = &gltf->contents[array][vxl_gltf_number_of(gltf, array, item)];
    return VXL_OK;
}

static void free_content(vxl_gltf_content *content) {
    if (content->file && content->file->is_open)
        vxl_input_close(&content->file->input);
    if (content->file)
        vxl_lazy_close(&content->file->copy);
    VXL_FREE_ALL(content->file, content->decoded);
}

void vxl_gltf_free_contents(vxl_gltf *gltf) {
    for (vxl_gltf_array array = 0; array < VXL_GLTF_ARRAY_COUNT; array++) {
        for (size_t i = 0; gltf->contents[array] && i < vxl_gltf_length(gltf, array); i++)
            free_content(&gltf->contents[array][i]);
        free(gltf->contents[array]);
    }
}

vxl_status vxl_gltf_data_uri(vxl_gltf *gltf, vxl_gltf_array array, const vxl_json *item,
                             vxl_gltf_bytes *bytes) {
    const char *const marker = ";base64,";
    vxl_gltf_content *content = NULL;
    VXL_TRY(vxl_gltf_content_of(gltf, array, item, &content));
    if (!content->bytes.data && !content->is_broken) {
        char *found = strstr(vxl_json_member(item, "uri")->text, marker);
        size_t length = 0;
        const bool is_valid = found && vxl_decode_base64(found + strlen(marker), false, &length);
        content->bytes = (vxl_gltf_bytes){is_valid ? found + strlen(marker) : NULL, length};
        content->is_broken = !content->bytes.data;
    }
    *bytes = content->bytes;
    return content->is_broken ? VXL_GLTF_FAIL(gltf, "a data URI is not valid base64") : VXL_OK;
}

static vxl_status open_buffer_file(vxl_gltf *gltf, const char *path, vxl_gltf_content *content) {
    vxl_context *context = gltf->context;
    free_content(content); /* from a try that failed */
    VXL_TRY(VXL_ALLOCATE(context, content->file, 1));
    struct vxl_gltf_buffer_file *file = content->file;
    VXL_TRY(vxl_import_open(gltf->import, context, path, &file->input));
    file->is_open = true;
    VXL_TRY(vxl_lazy_open(context, &file->input, &file->copy));
    vxl_gltf_bytes bytes = {file->copy.bytes.data, file->copy.bytes.bytes, &file->copy};
    if (gltf->open_file_count++ >= MAX_OPEN_FILES) {
        VXL_TRY(vxl_gltf_fetch(gltf, &bytes));
        vxl_input_close(&file->input);
        file->is_open = false;
        bytes.unfetched = NULL;
    }
    content->bytes = bytes;
    return VXL_OK;
}

static vxl_status find_buffer_file(vxl_gltf *gltf, const char *uri, vxl_gltf_content *content) {
    vxl_import *import = gltf->import;
    vxl_location found;
    VXL_TRY(vxl_import_locate(import, &(vxl_reference){uri, true, import->path}, &found));
    const vxl_status status =
        found.path ? open_buffer_file(gltf, found.path, content)
                   : VXL_FAIL(import->context, VXL_ERROR_FILE, "its buffer %s %s", uri,
                              found.is_outside ? VXL_IS_OUTSIDE : "was not found; put it beside the model");
    free(found.path);
    return status;
}

static vxl_status load_buffer(vxl_gltf *gltf, const vxl_json *buffer, vxl_gltf_content *content) {
    const char *uri = vxl_gltf_text(buffer, "uri");
    const size_t number = vxl_gltf_number_of(gltf, VXL_GLTF_BUFFERS, buffer);
    const bool is_file = *uri && !vxl_starts_with(uri, "data:");
    if (*uri)
        VXL_TRY(is_file ? find_buffer_file(gltf, uri, content)
                        : vxl_gltf_data_uri(gltf, VXL_GLTF_BUFFERS, buffer, &content->bytes));
    else if (number == 0)
        content->bytes = gltf->binary_chunk;
    if (!content->bytes.data)
        return VXL_GLTF_FAIL(gltf, "buffers[%zu] has no data", number);
    size_t stated = 0;
    VXL_TRY(vxl_gltf_count(gltf, buffer, "byteLength", &stated));
    if (stated > content->bytes.count)
        return VXL_GLTF_FAIL(gltf, "its %s%s is truncated: it has %zu of %zu bytes",
                             is_file ? "buffer " : "embedded buffer", is_file ? uri : "",
                             content->bytes.count, stated);
    gltf->zeros_allowed += ZEROS_PER_BYTE * content->bytes.count;
    return VXL_OK;
}

vxl_status vxl_gltf_range(vxl_gltf *gltf, const vxl_json *view, const vxl_json *range,
                          vxl_gltf_bytes *bytes) {
    const vxl_json *buffer = NULL;
    vxl_gltf_content *content = NULL;
    size_t offset = 0;
    size_t count = 0;
    VXL_TRY(vxl_gltf_item(gltf, VXL_GLTF_BUFFERS, vxl_json_member(range, "buffer"), &buffer));
    VXL_TRY(vxl_gltf_count(gltf, range, "byteOffset", &offset));
    VXL_TRY(vxl_gltf_count(gltf, range, "byteLength", &count));
    VXL_TRY(vxl_gltf_content_of(gltf, VXL_GLTF_BUFFERS, buffer, &content));
    if (!content->bytes.data)
        VXL_TRY(load_buffer(gltf, buffer, content));
    if (offset + count > content->bytes.count)
        return VXL_GLTF_FAIL(gltf, "bufferViews[%zu] reaches past its buffer",
                             vxl_gltf_number_of(gltf, VXL_GLTF_VIEWS, view));
    *bytes = (vxl_gltf_bytes){content->bytes.data + offset, count, content->bytes.unfetched};
    return VXL_OK;
}

bool vxl_gltf_has_buffer(const vxl_gltf *gltf, const vxl_json *view) {
    const size_t number = (size_t)vxl_json_natural(vxl_json_member(view, "buffer"));
    const vxl_gltf_content *buffers = gltf->contents[VXL_GLTF_BUFFERS];
    return buffers && number < vxl_gltf_length(gltf, VXL_GLTF_BUFFERS) && buffers[number].bytes.data;
}

vxl_status vxl_gltf_locate_view(vxl_gltf *gltf, const vxl_json *view, vxl_gltf_bytes *bytes) {
    const vxl_json *extensions = vxl_json_member(view, "extensions");
    const vxl_json *meshopt = vxl_json_member(extensions, "KHR_meshopt_compression");
    meshopt = meshopt ? meshopt : vxl_json_member(extensions, "EXT_meshopt_compression");
    return meshopt ? vxl_gltf_meshopt_view(gltf, view, meshopt, bytes)
                   : vxl_gltf_range(gltf, view, view, bytes);
}

vxl_status vxl_gltf_view(vxl_gltf *gltf, const vxl_json *view, vxl_gltf_bytes *bytes) {
    VXL_TRY(vxl_gltf_locate_view(gltf, view, bytes));
    return vxl_gltf_fetch(gltf, bytes);
}
