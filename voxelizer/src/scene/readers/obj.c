#include "scene/readers/obj.h"

#include "base/parallel.h"
#include "scene/readers/readers.h"

#include <stdlib.h>

enum { CHUNK_BYTES = 1 << 19 };

typedef struct obj_reader {
    vxl_import *import;
    vxl_mapping *file;
    VXL_LIST(vxl_obj_chunk) chunks;
    vxl_soup soup;

    vxl_obj_materials materials;
    vxl_table nodes;
    VXL_LIST(char) key;
} obj_reader;

/* A line that starts with a letter is no continuation. */
static const char *next_statement(const char *at, const char *end) {
    while (at < end && !vxl_is_letter(*(at = vxl_skip_space(vxl_line_end(at)))))
        at += *at == '\0';
    return at < end ? at : end;
}

static vxl_status cut_into_chunks(obj_reader *reader) {
    const char *end = vxl_text_end(reader->file);
    for (const char *at = reader->file->data; at < end;) {
        const char *next = end - at > CHUNK_BYTES ? next_statement(at + CHUNK_BYTES, end) : end;
        VXL_TRY(VXL_RESERVE(reader->import->context, reader->chunks, 1));
        reader->chunks.at[reader->chunks.count++] = (vxl_obj_chunk){at, next};
        at = next;
    }
    return vxl_soup_make_pages(reader->import->context, &reader->soup, reader->chunks.count);
}

static void count_chunk(void *argument, size_t index) {
    vxl_obj_count(&((obj_reader *)argument)->chunks.at[index]);
}

/* All of it but its events' names, and the margins that a scanner may look into. */
static void let_go_of_chunk(const obj_reader *reader, const vxl_obj_chunk *chunk) {
    const char *unneeded = chunk->begin + VXL_MAPPING_SLACK;
    for (size_t i = 0; i < chunk->events.count; i++) {
        const vxl_word name = chunk->events.at[i].name;
        if (!name.start)
            continue;
        vxl_mapping_let_go(reader->file, unneeded, name.start);
        unneeded = name.start + name.length + VXL_MAPPING_SLACK;
    }
    vxl_mapping_let_go(reader->file, unneeded, chunk->end);
}

/* For a message, which quotes the line at `at` and counts the lines before it. */
static vxl_status read_again(const obj_reader *reader, const char *at) {
    enum { LINE_BYTES = 256 };
    const vxl_mapping *file = reader->file;
    const vxl_import *import = reader->import;
    if (!file->is_file)
        return VXL_OK;
    VXL_TRY(vxl_input_read(import->context, &import->file, 0, file->data,
                           vxl_min_size((size_t)(at - file->data) + LINE_BYTES, file->bytes)));
    return vxl_input_check(import->context, &import->file);
}

static void parse_chunk(void *argument, size_t index) {
    obj_reader *reader = argument;
    /* Neighbours in the arrays would share cache lines. */
    vxl_obj_chunk chunk = reader->chunks.at[index];
    vxl_page page = reader->soup.pages.at[index];
    page.status = vxl_obj_parse(&chunk, &reader->soup, &page);
    reader->chunks.at[index] = chunk;
    reader->soup.pages.at[index] = page;
    let_go_of_chunk(reader, &chunk);
}

static vxl_status make_pools(obj_reader *reader) {
    vxl_context *context = reader->import->context;
    vxl_soup *soup = &reader->soup;
    for (int pool = 0; pool < VXL_COLOURS; pool++) {
        uint64_t total = 0;
        for (size_t i = 0; i < reader->chunks.count; i++) {
            reader->chunks.at[i].firsts[pool] = total;
            total += reader->chunks.at[i].counts[pool];
        }
        soup->counts[pool] = (uint32_t)vxl_min_size(total, UINT32_MAX);
        if (pool != VXL_POSITIONS && (total == 0 || (pool == VXL_NORMALS && reader->import->for_voxels_only)))
            continue;
        VXL_TRY(vxl_soup_make_pool(context, soup, pool, total));
        soup->indexed |= 1U << pool;
    }
    for (size_t i = 0; i < reader->chunks.count; i++)
        soup->pages.at[i].faces[0].capacity = reader->chunks.at[i].likely_faces;
    VXL_TRY(vxl_soup_lend_room(context, soup));
    return vxl_soup_make_pool(context, soup, VXL_COLOURS, soup->counts[VXL_POSITIONS]);
}

static vxl_status report_chunks(const obj_reader *reader) {
    vxl_context *context = reader->import->context;
    const char *unknown = NULL;
    for (size_t i = 0; i < reader->chunks.count; i++) {
        const vxl_obj_chunk *chunk = &reader->chunks.at[i];
        if (chunk->fault) {
            VXL_TRY(read_again(reader, chunk->fault_at));
            return vxl_fail_at(context, reader->file, chunk->fault_at, chunk->fault);
        }
        VXL_TRY(vxl_page_failure(context, reader->soup.pages.at[i].status));
        reader->import->scene->origin.vertices += reader->soup.pages.at[i].corners;
        unknown = unknown ? unknown : chunk->first_unknown;
    }
    if (unknown) {
        VXL_TRY(read_again(reader, unknown));
        vxl_fail_at(context, reader->file, unknown,
                    "this and any other statement that is not for polygons was skipped");
        vxl_log(context, VXL_LOG_WARNING, "%s: %s", reader->import->path, context->message);
    }
    return VXL_OK;
}

/* ZBrush's comments hold two hexadecimal digits of mask and six of colour for each vertex in turn. */
static void apply_polypaint(vxl_soup *soup, vxl_word digits, size_t *painted) {
    if (strspn(digits.start, "0123456789abcdefABCDEF") != digits.length)
        return;
    for (size_t i = 0; i + 8 <= digits.length && *painted < soup->counts[VXL_COLOURS]; i += 8) {
        char colour[7] = {0};
        const unsigned long rgb = strtoul(memcpy(colour, digits.start + i + 2, 6), NULL, 16);
        const float values[4] = {(float)(rgb >> 16) / 255, (float)(rgb >> 8 & 0xFF) / 255,
                                 (float)(rgb & 0xFF) / 255, 1};
        memcpy(soup->values[VXL_COLOURS] + 4 * (*painted)++, values, sizeof values);
    }
}

/* The pool's bit if any vertex has a colour. */
static unsigned settle_colours(obj_reader *reader) {
    bool has_colours = false;
    size_t painted = 0;
    for (const vxl_obj_chunk *chunk = reader->chunks.at; chunk < VXL_END(reader->chunks); chunk++) {
        has_colours |= chunk->has_colours;
        for (size_t i = 0; i < chunk->events.count; i++) {
            if (chunk->events.at[i].kind == VXL_OBJ_POLYPAINT)
                apply_polypaint(&reader->soup, chunk->events.at[i].name, &painted);
        }
    }
    if (has_colours)
        vxl_soup_scale_colours(&reader->soup, false);
    return has_colours || painted > 0 ? 1U << VXL_COLOURS : 0;
}

static vxl_status node_named(obj_reader *reader, uint32_t parent, vxl_word name, uint32_t *node) {
    vxl_context *context = reader->import->context;
    const size_t bytes = sizeof parent + name.length;
    VXL_TRY(VXL_RESERVE(context, reader->key, bytes));
    memcpy(mempcpy(reader->key.at, &parent, sizeof parent), name.start, name.length);
    *node = vxl_table_get(&reader->nodes, reader->key.at, bytes);
    if (*node != VXL_ABSENT)
        return VXL_OK;
    VXL_TRY(vxl_import_node(reader->import, name.start, name.length, parent, node));
    return vxl_table_set(context, &reader->nodes, reader->key.at, bytes, *node);
}

/* What the statements so far say of the next faces. */
typedef struct obj_state {
    vxl_word names[VXL_OBJ_LIBRARY];
    uint32_t pools;
} obj_state;

/* A group within an object is its child. */
static vxl_status add_run(obj_reader *reader, const obj_state *state, vxl_run_of_faces run) {
    const vxl_word object = state->names[VXL_OBJ_OBJECT];
    const vxl_word group = state->names[VXL_OBJ_GROUP];
    if (run.face_count == 0)
        return VXL_OK;
    run.pools |= state->pools;
    VXL_TRY(node_named(reader, VXL_ABSENT, object.length > 0 ? object : group, &run.node));
    if (object.length > 0 && group.length > 0)
        VXL_TRY(node_named(reader, run.node, group, &run.node));
    VXL_TRY(vxl_obj_material_named(&reader->materials, state->names[VXL_OBJ_MATERIAL], &run.material));
    return vxl_soup_add_run(reader->import->context, &reader->soup, run);
}

static void apply_event(obj_state *state, const vxl_obj_event *event) {
    if (event->kind == VXL_OBJ_POOLS)
        state->pools = event->pools;
    else if (event->kind < VXL_OBJ_LIBRARY)
        state->names[event->kind] = event->name;
    if (event->kind == VXL_OBJ_OBJECT)
        state->names[VXL_OBJ_GROUP].length = 0;
}

static vxl_status find_runs(obj_reader *reader) {
    const unsigned colours = settle_colours(reader);
    obj_state state = {.names = {{""}, {""}, {""}}};
    for (uint32_t page = 0; page < reader->chunks.count; page++) {
        const vxl_obj_chunk *chunk = &reader->chunks.at[page];
        uint32_t first = 0;
        for (size_t i = 0; i <= chunk->events.count; i++) {
            const bool is_last = i == chunk->events.count;
            const uint32_t end = is_last ? (uint32_t)reader->soup.pages.at[page].faces[0].count
                                         : chunk->events.at[i].faces_before;
            VXL_TRY(
                add_run(reader, &state,
                        (vxl_run_of_faces){
                            .pools = colours, .page = page, .first_face = first, .face_count = end - first}));
            first = end;
            if (!is_last)
                apply_event(&state, &chunk->events.at[i]);
        }
    }
    if (reader->materials.undefined_count > 0 && !reader->materials.lacks_library) {
        VXL_TRY(read_again(reader, reader->materials.first_undefined.start));
        vxl_obj_report_undefined(&reader->materials, reader->file);
    }
    return VXL_OK;
}

static vxl_status read_obj(obj_reader *reader) {
    vxl_context *context = reader->import->context;
    VXL_TRY(vxl_decode_text(context, reader->file));
    VXL_TRY(cut_into_chunks(reader));
    VXL_TRY(vxl_parallel(context, (vxl_progress_range){VXL_STAGE_LOAD, 0, 0.1}, reader->chunks.count,
                         count_chunk, reader));
    VXL_TRY(make_pools(reader));
    VXL_TRY(vxl_parallel(context, (vxl_progress_range){VXL_STAGE_LOAD, 0.1, 0.45}, reader->chunks.count,
                         parse_chunk, reader));
    VXL_TRY(report_chunks(reader));
    VXL_TRY(vxl_obj_load_libraries(&reader->materials, reader->chunks.at, reader->chunks.count));
    VXL_TRY(find_runs(reader));
    vxl_unmap(reader->file);
    return vxl_soup_import(reader->import, &reader->soup);
}

vxl_status vxl_read_obj(vxl_import *import, vxl_mapping *file) {
    obj_reader reader = {import, file, .materials.import = import};
    const vxl_status status = read_obj(&reader);
    for (size_t i = 0; i < reader.chunks.count; i++)
        free(reader.chunks.at[i].events.at);
    free(reader.chunks.at);
    free(reader.key.at);
    vxl_soup_free(&reader.soup);
    vxl_table_free(&reader.materials.libraries);
    vxl_table_free(&reader.materials.numbers);
    vxl_table_free(&reader.nodes);
    return status;
}
