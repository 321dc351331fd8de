/* glTF's row in the table of readers: the container and its JSON. */
#include "base/json.h"
#include "import/gltf/primitive.h"
#include "import/isolate.h"
#include "import/readers.h"

#include <inttypes.h>

enum { HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };
enum { ZEROS_IN_ANY_FILE = 1 << 20 };

static const char *const array_names[VXL_GLTF_ARRAY_COUNT] = {
    "accessors", "animations", "buffers", "images", "materials", "meshes",
    "nodes",     "samplers",   "scenes",  "skins",  "textures",  "bufferViews"};

typedef struct text_range {
    size_t start, bytes;
} text_range;

static bool is_binary(const char *head) {
    return memcmp(head, "glTF", 4) == 0;
}

static bool has_signature(const vxl_import *import) {
    return is_binary(import->head) || *vxl_skip_space(import->head) == '{';
}

static vxl_status find_chunks(vxl_gltf *gltf, text_range *text) {
    const vxl_mapping *file = &gltf->file.bytes;
    const size_t length = VXL_UNALIGNED(uint32_t, gltf->import->head + 8);
    for (size_t offset = HEADER_BYTES; offset == HEADER_BYTES || offset + CHUNK_HEADER_BYTES <= length;) {
        const size_t start = offset + CHUNK_HEADER_BYTES;
        VXL_TRY(vxl_lazy_fetch(gltf->context, &gltf->file, file->data + offset, CHUNK_HEADER_BYTES));
        if (start > file->bytes || VXL_UNALIGNED(uint32_t, file->data + offset) > file->bytes - start)
            return VXL_GLTF_FAIL(gltf, "it is truncated: it ends before all that its header announces");
        const vxl_gltf_bytes chunk = {file->data + start, VXL_UNALIGNED(uint32_t, file->data + offset),
                                      &gltf->file};
        if (offset == HEADER_BYTES)
            *text = (text_range){start, chunk.count};
        else if (!gltf->binary_chunk.data && memcmp(chunk.data - 4, "BIN", 4) == 0)
            gltf->binary_chunk = chunk;
        offset = start + chunk.count;
    }
    return VXL_OK;
}

/* Jansson names the fault. It needs the text as it was before the scan. */
static vxl_status explain_syntax(vxl_gltf *gltf, text_range text) {
    vxl_context *context = gltf->context;
    char *start = gltf->file.bytes.data + text.start;
    VXL_TRY(vxl_input_read(context, &gltf->import->file, text.start, start, text.bytes));
    json_t *parsed = NULL;
    json_error_t error;
    const vxl_status status =
        vxl_json_parse(context, start, text.bytes, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &parsed, &error);
    json_decref(parsed);
    if (status == VXL_ERROR_DATA)
        return VXL_GLTF_FAIL(gltf, "line %d of its JSON: %s", error.line, error.text);
    return status == VXL_OK ? VXL_GLTF_FAIL(gltf, "its JSON is not valid") : status;
}

static vxl_status read_json(vxl_gltf *gltf) {
    const vxl_import *import = gltf->import;
    VXL_TRY(vxl_lazy_open(import->context, &import->file, &gltf->file));
    text_range text = {0, import->file.bytes};
    if (is_binary(import->head))
        VXL_TRY(find_chunks(gltf, &text));
    const size_t mark_bytes = vxl_min_size(vxl_mark_length(import->head + text.start), text.bytes);
    text = (text_range){text.start + mark_bytes, text.bytes - mark_bytes};
    char *start = gltf->file.bytes.data + text.start;
    VXL_TRY(vxl_lazy_fetch(import->context, &gltf->file, start, text.bytes + 1));
    text.bytes = vxl_strnlen(start, text.bytes); /* some programs pad with zeros */
    start[text.bytes] = '\0';
    const vxl_status status = vxl_json_scan(import->context, start, text.bytes, &gltf->json);
    return status == VXL_ERROR_DATA ? explain_syntax(gltf, text) : status;
}

/* Parses the import's file. What it allocates must be freed whatever this returns. */
static vxl_status open_document(vxl_import *import, vxl_gltf *gltf) {
    *gltf = (vxl_gltf){import, import->context, .zeros_allowed = ZEROS_IN_ANY_FILE};
    if (is_binary(import->head) && VXL_UNALIGNED(uint32_t, import->head + 4) == 1)
        return VXL_OK;
    VXL_TRY(read_json(gltf));
    const char *version = vxl_gltf_text(vxl_json_member(&gltf->json.root, "asset"), "version");
    if (*version > '2')
        return VXL_GLTF_FAIL(gltf, "it is glTF %s, which is not supported; export it as glTF 2", version);
    /* glTF 1 has its meshes in an object. */
    if (*version != '2' &&
        (*version || !vxl_json_is(vxl_json_member(&gltf->json.root, "meshes"), VXL_JSON_ARRAY)))
        return VXL_OK;
    gltf->root = &gltf->json.root;
    for (int array = 0; array < VXL_GLTF_ARRAY_COUNT; array++)
        gltf->arrays[array] = vxl_json_member(gltf->root, array_names[array]);
    return vxl_gltf_read_requirements(gltf);
}

vxl_status vxl_gltf_find(const vxl_gltf *gltf, vxl_gltf_array array, const vxl_json *index,
                         const vxl_json **item) {
    const int64_t number = vxl_json_natural(index);
    *item = vxl_json_element(gltf->arrays[array], (size_t)number);
    if (vxl_json_is(*item, VXL_JSON_OBJECT))
        return VXL_OK;
    return number >= 0
               ? VXL_GLTF_FAIL(gltf, "it refers to %s[%" PRId64 "], which it lacks", array_names[array],
                               number)
               : VXL_GLTF_FAIL(gltf,
                               "a reference to one of its %s is missing, negative or not a whole number",
                               array_names[array]);
}

vxl_status vxl_gltf_item(const vxl_gltf *gltf, vxl_gltf_array array, const vxl_json *index,
                         const vxl_json **item) {
    VXL_TRY(vxl_gltf_find(gltf, array, index, item));
    return vxl_gltf_check_extensions(gltf, *item);
}

vxl_status vxl_gltf_numbers(const vxl_gltf *gltf, const vxl_json *object, const char *key, size_t count,
                            double *values) {
    const vxl_json *stated = vxl_json_member(object, key);
    for (size_t i = 0; stated && i < count; i++) {
        const bool is_bare = count == 1 && !vxl_json_is(stated, VXL_JSON_ARRAY);
        const double number = vxl_json_number(is_bare ? stated : vxl_json_element(stated, i));
        if (isnan(number))
            return VXL_GLTF_FAIL(gltf, "a \"%s\" is not %zu number%s", key, count, count == 1 ? "" : "s");
        values[i] = number;
    }
    return VXL_OK;
}

static vxl_status read_document(vxl_gltf *gltf) {
    VXL_TRY(vxl_import_start_other_work(gltf->import));
    gltf->import->scene->origin.metres_per_unit = 1;
    VXL_TRY(vxl_gltf_nodes(gltf));
    VXL_TRY(vxl_gltf_materials(gltf));
    VXL_TRY(vxl_gltf_meshes(gltf));
    return gltf->import->is_still ? VXL_OK : vxl_gltf_animations(gltf);
}

static vxl_status read_with_draco(vxl_import *import, const void *argument) {
    vxl_gltf *gltf = *(vxl_gltf *const *)argument;
    gltf->context = import->context; /* a child process has its own */
    return read_document(gltf);
}

static vxl_status read_gltf(vxl_import *import) {
    const bool starts_blank = vxl_skip_space(import->head) == import->head + VXL_HEAD_BYTES;
    if (!has_signature(import) && !starts_blank)
        return VXL_FAIL(import->context, VXL_ERROR_DATA,
                        "not readable as glTF: it starts with neither JSON nor a GLB's header");
    vxl_gltf gltf;
    vxl_status status = open_document(import, &gltf);
    const bool is_version_1 = status == VXL_OK && !gltf.root;
    /* Draco allocates whatever a damaged stream announces, so it gets a process with limits. */
    const vxl_isolated_reader draco = {"Draco", read_with_draco, &(vxl_gltf *){&gltf}};
    if (status == VXL_OK && !is_version_1)
        status = vxl_gltf_needs_draco(&gltf) ? vxl_run_isolated(import, &draco) : read_document(&gltf);
    vxl_gltf_free_contents(&gltf);
    VXL_FREE_POINTERS(gltf.made_images);
    VXL_FREE_ALL(gltf.nodes, gltf.shown, gltf.copies);
    vxl_table_free(&gltf.unknown_extensions);
    VXL_FREE_POINTERS(gltf.json.blocks);
    vxl_lazy_close(&gltf.file);
    return is_version_1 ? vxl_assimp_reader.read(import) : status;
}

const vxl_reader vxl_gltf_reader = {VXL_NAMES(".gltf", ".glb"), has_signature, read_gltf, .may_fork = true};
