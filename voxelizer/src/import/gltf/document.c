/* The container, its JSON and its buffers. */
#include "base/text.h"
#include "import/gltf/gltf.h"

#include <resolv.h>
#include <stdlib.h>

enum { HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };
enum { ZEROS_IN_ANY_FILE = 1 << 20, ZEROS_PER_BYTE = 256 }; /* room for hundreds of sparse morph targets */

static uint32_t word_at(const char *bytes) {
    uint32_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static bool is_binary(const char *head) {
    return memcmp(head, "glTF", 4) == 0 && word_at(head + 4) == 2;
}

static vxl_status find_chunks(vxl_gltf *gltf, const vxl_mapping *file, vxl_gltf_bytes *text) {
    const size_t length = word_at(file->data + 8);
    for (size_t offset = HEADER_BYTES; offset == HEADER_BYTES || offset + CHUNK_HEADER_BYTES <= length;) {
        const size_t start = offset + CHUNK_HEADER_BYTES;
        if (start > file->bytes || word_at(file->data + offset) > file->bytes - start)
            return VXL_GLTF_FAIL(gltf, "it is truncated: it ends before all that its header announces");
        const vxl_gltf_bytes chunk = {file->data + start, word_at(file->data + offset)};
        if (offset == HEADER_BYTES)
            *text = (vxl_gltf_bytes){chunk.data, strnlen(chunk.data, chunk.count)};
        else if (memcmp(chunk.data - 4, "BIN", 4) == 0)
            gltf->binary_chunk = chunk;
        offset = start + chunk.count;
    }
    return VXL_OK;
}

vxl_status vxl_gltf_item(const vxl_gltf *gltf, const char *array, const json_t *index, json_t **item) {
    *item = json_is_integer(index)
                ? json_array_get(json_object_get(gltf->root, array), (size_t)json_integer_value(index))
                : NULL;
    if (json_is_object(*item))
        return VXL_OK;
    return json_is_integer(index)
               ? VXL_GLTF_FAIL(gltf, "it refers to %s[%lld], which it lacks", array,
                               json_integer_value(index))
               : VXL_GLTF_FAIL(gltf, "a reference to one of its %s is missing or not a whole number", array);
}

vxl_status vxl_gltf_numbers(const vxl_gltf *gltf, const json_t *object, const char *key, size_t count,
                            double *values) {
    const json_t *stated = json_object_get(object, key);
    for (size_t i = 0; stated && i < count; i++) {
        const json_t *number = json_is_array(stated) ? json_array_get(stated, i) : count == 1 ? stated : NULL;
        if (!json_is_number(number))
            return VXL_GLTF_FAIL(gltf, "a \"%s\" is not %zu number%s", key, count, count == 1 ? "" : "s");
        values[i] = json_number_value(number);
    }
    return VXL_OK;
}

vxl_status vxl_gltf_count(const vxl_gltf *gltf, const json_t *object, const char *key, size_t *value) {
    const json_t *stated = json_object_get(object, key);
    if (stated &&
        (!json_is_integer(stated) || json_integer_value(stated) < 0 || json_integer_value(stated) >> 40))
        return VXL_GLTF_FAIL(gltf, "a \"%s\" is not a count", key);
    *value = stated ? (size_t)json_integer_value(stated) : *value;
    return VXL_OK;
}

vxl_status vxl_gltf_view(const vxl_gltf *gltf, const json_t *index, vxl_gltf_bytes *bytes) {
    json_t *view = NULL;
    json_t *buffer = NULL;
    size_t offset = 0;
    *bytes = (vxl_gltf_bytes){0};
    VXL_TRY(vxl_gltf_item(gltf, "bufferViews", index, &view));
    VXL_TRY(vxl_gltf_item(gltf, "buffers", json_object_get(view, "buffer"), &buffer));
    VXL_TRY(vxl_gltf_count(gltf, view, "byteOffset", &offset));
    VXL_TRY(vxl_gltf_count(gltf, view, "byteLength", &bytes->count));
    const vxl_gltf_bytes whole = gltf->buffers.at[json_integer_value(json_object_get(view, "buffer"))];
    if (!whole.data || offset + bytes->count > whole.count)
        return VXL_GLTF_FAIL(gltf, "bufferViews[%lld] reaches past its buffer", json_integer_value(index));
    bytes->data = whole.data + offset;
    return VXL_OK;
}

static vxl_status add_mapping(vxl_gltf *gltf, vxl_mapping **mapping) {
    VXL_TRY(VXL_RESERVE(gltf->import->context, gltf->mappings, 1));
    *mapping = &gltf->mappings.at[gltf->mappings.count++];
    **mapping = (vxl_mapping){0};
    return VXL_OK;
}

vxl_status vxl_gltf_data_uri(vxl_gltf *gltf, const char *uri, vxl_gltf_bytes *bytes) {
    const char *const marker = ";base64,";
    const char *digits = strstr(uri, marker);
    vxl_mapping *room = NULL;
    VXL_TRY(add_mapping(gltf, &room));
    VXL_TRY(vxl_map_zeros(gltf->import->context, strlen(uri), room));
    const int count =
        digits ? b64_pton(digits + strlen(marker), (unsigned char *)room->data, room->bytes) : -1;
    *bytes = (vxl_gltf_bytes){room->data, count < 0 ? 0 : (size_t)count};
    return count < 0 ? VXL_GLTF_FAIL(gltf, "a data URI is not valid base64") : VXL_OK;
}

static vxl_status map_buffer_file(vxl_gltf *gltf, const char *uri, vxl_gltf_bytes *bytes) {
    vxl_import *import = gltf->import;
    vxl_mapping *file = NULL;
    vxl_location found;
    VXL_TRY(add_mapping(gltf, &file));
    VXL_TRY(vxl_import_locate(import, &(vxl_reference){uri, true, import->path}, &found));
    const vxl_status status =
        found.path ? vxl_import_copy(import, found.path, file)
                   : VXL_FAIL(import->context, VXL_ERROR_FILE, "its buffer %s %s", uri,
                              found.is_outside ? VXL_IS_OUTSIDE : "was not found; put it beside the model");
    free(found.path);
    *bytes = (vxl_gltf_bytes){file->data, file->bytes};
    return status;
}

static vxl_status load_buffer(vxl_gltf *gltf, const json_t *buffer) {
    const char *uri = vxl_gltf_text(buffer, "uri");
    const bool is_inline = strncmp(uri, "data:", 5) == 0;
    vxl_gltf_bytes bytes = gltf->buffers.count == 0 ? gltf->binary_chunk : (vxl_gltf_bytes){0};
    if (*uri)
        VXL_TRY(is_inline ? vxl_gltf_data_uri(gltf, uri, &bytes) : map_buffer_file(gltf, uri, &bytes));
    size_t stated = bytes.count;
    VXL_TRY(vxl_gltf_count(gltf, buffer, "byteLength", &stated));
    if (bytes.data && stated > bytes.count)
        return VXL_GLTF_FAIL(gltf, "its buffer %s is truncated: it has %zu of %zu bytes",
                             *uri && !is_inline ? uri : "within", bytes.count, stated);
    VXL_TRY(VXL_RESERVE(gltf->import->context, gltf->buffers, 1));
    gltf->buffers.at[gltf->buffers.count++] = bytes;
    gltf->zeros_allowed += ZEROS_PER_BYTE * bytes.count;
    return VXL_OK;
}

/* Lights, and the materials' other layers, cannot change a base colour. */
static bool is_supported(const char *extension) {
    static const char *const prefixes[] = {VXL_GLTF_DRACO,
                                           "KHR_mesh_quantization",
                                           "KHR_texture_transform",
                                           "EXT_mesh_gpu_instancing",
                                           "KHR_materials_",
                                           "KHR_lights_",
                                           "EXT_lights_"};
    bool found = false;
    for (size_t i = 0; i < sizeof prefixes / sizeof prefixes[0]; i++) {
        const size_t length = strlen(prefixes[i]);
        found |= strncmp(extension, prefixes[i], length) == 0 &&
                 (!extension[length] || prefixes[i][length - 1] == '_');
    }
    return found && strcmp(extension, "KHR_materials_common") != 0;
}

static vxl_status check_extensions(const vxl_gltf *gltf) {
    const json_t *required = json_object_get(gltf->root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (name && !is_supported(name))
            return VXL_GLTF_FAIL(
                gltf, "it requires the glTF extension %s, which is not supported; export it without", name);
    }
    return VXL_OK;
}

static bool is_whole(const json_t *value) {
    return json_is_real(value) && fabs(json_real_value(value)) < 1e15 &&
           json_real_value(value) == floor(json_real_value(value));
}

/* glTF may write 4 as 4.0, and its extras may hold numbers too large for an integer. So all are read as
 * reals. False if memory runs out. */
static bool restore_integers(json_t *parent) {
    bool done = true;
    for (size_t i = 0; done && i < json_array_size(parent); i++) {
        json_t *value = json_array_get(parent, i);
        done = is_whole(value)
                   ? json_array_set_new(parent, i, json_integer((json_int_t)json_real_value(value))) == 0
                   : restore_integers(value);
    }
    for (void *entry = json_object_iter(parent); done && entry;
         entry = json_object_iter_next(parent, entry)) {
        json_t *value = json_object_iter_value(entry);
        done = is_whole(value) ? json_object_iter_set_new(
                                     parent, entry, json_integer((json_int_t)json_real_value(value))) == 0
                               : restore_integers(value);
    }
    return done;
}

vxl_status vxl_gltf_open(vxl_import *import, vxl_gltf *gltf) {
    *gltf = (vxl_gltf){import};
    if (!is_binary(import->head) && *vxl_skip_space(import->head) != '{')
        return VXL_OK;
    VXL_TRY(vxl_map_input(import->context, &import->file, &gltf->file));
    const vxl_mapping *file = &gltf->file;
    const size_t mark = vxl_mark_length(file->data);
    vxl_gltf_bytes text = {file->data + mark, file->bytes - mark};
    if (is_binary(file->data))
        VXL_TRY(find_chunks(gltf, file, &text));
    json_error_t error;
    const vxl_status status = vxl_json_parse(gltf->import->context, text.data, text.count,
                                             JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &gltf->root, &error);
    if (status != VXL_OK)
        return status == VXL_ERROR_DATA
                   ? VXL_GLTF_FAIL(gltf, "line %d of its JSON: %s", error.line, error.text)
                   : status;
    if (*vxl_gltf_text(json_object_get(gltf->root, "asset"), "version") != '2') {
        json_decref(gltf->root);
        gltf->root = NULL;
        return VXL_OK;
    }
    if (!restore_integers(gltf->root))
        return VXL_OUT_OF_MEMORY(gltf->import->context);
    gltf->zeros_allowed = ZEROS_IN_ANY_FILE;
    VXL_TRY(check_extensions(gltf));
    const json_t *buffers = json_object_get(gltf->root, "buffers");
    for (size_t i = 0; i < json_array_size(buffers); i++)
        VXL_TRY(load_buffer(gltf, json_array_get(buffers, i)));
    return VXL_OK;
}

bool vxl_gltf_is_compressed(const vxl_gltf *gltf) {
    const json_t *meshes = json_object_get(gltf->root, "meshes");
    for (size_t i = 0; i < json_array_size(meshes); i++) {
        const json_t *primitives = json_object_get(json_array_get(meshes, i), "primitives");
        for (size_t k = 0; k < json_array_size(primitives); k++) {
            if (vxl_gltf_extension(json_array_get(primitives, k), VXL_GLTF_DRACO))
                return true;
        }
    }
    return false;
}

void vxl_gltf_close(vxl_gltf *gltf) {
    vxl_unmap(&gltf->file);
    json_decref(gltf->root);
    for (size_t i = 0; i < gltf->mappings.count; i++)
        vxl_unmap(&gltf->mappings.at[i]);
    free(gltf->mappings.at);
    free(gltf->buffers.at);
    free(gltf->nodes);
    free(gltf->shown);
}
