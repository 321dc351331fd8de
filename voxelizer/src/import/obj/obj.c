#include "import/obj/obj.h"

#include "import/readers.h"

#include <stdio.h>

typedef struct obj_reader {
    vxl_import *import;
    vxl_parted_text text;
    VXL_LIST(vxl_obj_part) parts;
    vxl_soup soup;

    vxl_obj_materials materials;
    vxl_table nodes;
    VXL_LIST(char) key;

    /* What the events so far say of the next faces. */
    vxl_obj_name names[VXL_OBJ_LIBRARY];
    uint32_t arrays;
} obj_reader;

/* A line that starts with a letter is no continuation. */
static bool starts_statement(const char *at) {
    return vxl_is_letter(*at);
}

static void count_part(void *argument, size_t index, const char *text) {
    const obj_reader *reader = argument;
    const vxl_text_range *range = &reader->text.parts.at[index];
    reader->parts.at[index] = (vxl_obj_part){range->offset, range->bytes};
    vxl_obj_count(&reader->parts.at[index], text);
}

static void parse_part(void *argument, size_t index, const char *text) {
    obj_reader *reader = argument;
    /* Neighbours in the arrays would share cache lines. */
    vxl_obj_part part = reader->parts.at[index];
    vxl_face_list list = reader->soup.lists.at[index];
    list.status = vxl_obj_parse(&part, text, &reader->soup, &list);
    reader->parts.at[index] = part;
    reader->soup.lists.at[index] = list;
}

static vxl_status make_arrays(obj_reader *reader) {
    vxl_context *context = reader->import->context;
    vxl_soup *soup = &reader->soup;
    for (int array = 0; array < VXL_COLOURS; array++) {
        uint64_t total = 0;
        for (size_t i = 0; i < reader->parts.count; i++) {
            reader->parts.at[i].firsts[array] = total;
            total += reader->parts.at[i].counts[array];
        }
        soup->counts[array] = (uint32_t)vxl_min_size(total, UINT32_MAX);
        if (array != VXL_POSITIONS &&
            (total == 0 || (array == VXL_NORMALS && !vxl_wants_normals(reader->import))))
            continue;
        VXL_TRY(vxl_soup_make_array(context, soup, array, total));
        soup->indexed |= 1U << array;
    }
    VXL_TRY(vxl_soup_make_lists(context, soup, reader->parts.count));
    for (size_t i = 0; i < reader->parts.count; i++)
        soup->lists.at[i].faces[0].capacity = reader->parts.at[i].likely_faces;
    VXL_TRY(vxl_soup_share_block(context, soup));
    return vxl_soup_make_array(context, soup, VXL_COLOURS, soup->counts[VXL_POSITIONS]);
}

/* Fails at the first fault, or else warns of the first problem of each other kind. */
static vxl_status report_parts(const obj_reader *reader) {
    const vxl_import *import = reader->import;
    vxl_text_problem first[VXL_OBJ_PROBLEMS] = {{0}};
    for (size_t i = 0; i < reader->parts.count; i++) {
        for (int kind = 0; kind < VXL_OBJ_PROBLEMS; kind++)
            first[kind] = first[kind].cause ? first[kind] : reader->parts.at[i].problems[kind];
        if (first[VXL_OBJ_FAULT].cause)
            return vxl_fail_in_text(&reader->text, first[VXL_OBJ_FAULT]);
        VXL_TRY(vxl_face_list_failure(import->context, reader->soup.lists.at[i].status));
        import->scene->origin.vertices += reader->soup.lists.at[i].corners;
    }
    for (int kind = VXL_OBJ_UNKNOWN; kind < VXL_OBJ_PROBLEMS; kind++) {
        if (!first[kind].cause || (kind == VXL_OBJ_BAD_NORMAL && !vxl_wants_normals(import)))
            continue;
        const vxl_status status = vxl_fail_in_text(&reader->text, first[kind]);
        if (status != VXL_ERROR_DATA)
            return status;
        VXL_WARN(import, "%s", import->context->message);
    }
    return VXL_OK;
}

static vxl_status report_undefined_materials(const obj_reader *reader) {
    const vxl_obj_materials *known = &reader->materials;
    if (known->undefined_count == 0 || known->lacks_library)
        return VXL_OK;
    const vxl_obj_name name = known->first_undefined;
    vxl_mapping text;
    VXL_TRY(vxl_copy_text_up_to(&reader->text, name.offset, &text));
    VXL_WARN(reader->import, "line %zu: no material library defines '%.*s'%s grey",
             vxl_line_number(&text, text.data + name.offset),
             (int)vxl_min_size(name.word.length, FILENAME_MAX), name.word.start,
             known->undefined_count > 1 ? " or some others, so they are" : ", so it is");
    vxl_unmap(&text);
    return VXL_OK;
}

/* ZBrush's comments hold two hexadecimal digits of mask and six of colour for each vertex in turn. */
static void apply_polypaint(vxl_soup *soup, vxl_word digits, size_t *painted) {
    if (strspn(digits.start, "0123456789abcdefABCDEF") != digits.length)
        return;
    for (size_t i = 0; i + 8 <= digits.length && *painted < soup->counts[VXL_COLOURS]; i += 8) {
        char colour[7] = {0};
        const uint32_t rgb = (uint32_t)strtoul(memcpy(colour, digits.start + i + 2, 6), NULL, 16);
        vxl_soup_set_colour(soup, (*painted)++,
                            (double[]){(rgb >> 16) / 255.0, (rgb >> 8 & 0xFF) / 255.0, (rgb & 0xFF) / 255.0});
    }
}

/* Completes the vertex colours. Returns the bit for VXL_COLOURS if any vertex has one. */
static unsigned finish_colours(obj_reader *reader) {
    bool has_colours = false;
    size_t painted = 0;
    for (const vxl_obj_part *part = reader->parts.at; part < VXL_END(reader->parts); part++) {
        has_colours |= part->has_colours;
        for (size_t i = 0; i < part->events.count; i++) {
            if (part->events.at[i].kind == VXL_OBJ_POLYPAINT)
                apply_polypaint(&reader->soup, part->events.at[i].name.word, &painted);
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
    memcpy(vxl_mempcpy(reader->key.at, &parent, sizeof parent), name.start, name.length);
    *node = vxl_table_get(&reader->nodes, reader->key.at, bytes);
    if (*node != VXL_ABSENT)
        return VXL_OK;
    VXL_TRY(vxl_import_node(reader->import, name, parent, node));
    return vxl_table_set(context, &reader->nodes, reader->key.at, bytes, *node);
}

/* Adds the run up to face `end`. A group within an object is its child. */
static vxl_status add_run(obj_reader *reader, vxl_run_of_faces run, size_t end) {
    const vxl_word object = reader->names[VXL_OBJ_OBJECT].word;
    const vxl_word group = reader->names[VXL_OBJ_GROUP].word;
    run.face_count = (uint32_t)end - run.first_face;
    if (run.face_count == 0)
        return VXL_OK;
    run.arrays |= reader->arrays;
    VXL_TRY(node_named(reader, VXL_ABSENT, object.length > 0 ? object : group, &run.node));
    if (object.length > 0 && group.length > 0)
        VXL_TRY(node_named(reader, run.node, group, &run.node));
    VXL_TRY(vxl_obj_material_named(&reader->materials, reader->names[VXL_OBJ_MATERIAL], &run.material));
    return vxl_soup_add_run(reader->import->context, &reader->soup, run);
}

static void apply_event(obj_reader *reader, const vxl_obj_event *event) {
    if (event->kind == VXL_OBJ_ARRAYS)
        reader->arrays = event->arrays;
    else if (event->kind < VXL_OBJ_LIBRARY)
        reader->names[event->kind] = event->name;
    if (event->kind == VXL_OBJ_OBJECT)
        reader->names[VXL_OBJ_GROUP].word.length = 0;
}

static vxl_status find_runs(obj_reader *reader) {
    const unsigned colours = finish_colours(reader);
    for (uint32_t list = 0; list < reader->parts.count; list++) {
        const vxl_obj_part *part = &reader->parts.at[list];
        vxl_run_of_faces run = {.arrays = colours, .list = list};
        for (const vxl_obj_event *event = part->events.at; event != VXL_END(part->events); event++) {
            VXL_TRY(add_run(reader, run, event->faces_before));
            run.first_face = event->faces_before;
            apply_event(reader, event);
        }
        VXL_TRY(add_run(reader, run, reader->soup.lists.at[list].faces[0].count));
    }
    return report_undefined_materials(reader);
}

static vxl_status read_obj(obj_reader *reader) {
    VXL_TRY(vxl_parted_text_open(reader->import, starts_statement, &reader->text));
    VXL_TRY(VXL_ALLOCATE(reader->import->context, reader->parts.at, reader->text.parts.count + 1));
    reader->parts.count = reader->text.parts.count;
    VXL_TRY(vxl_read_parts(&reader->text, 0, 0.1, count_part, reader));
    VXL_TRY(make_arrays(reader));
    VXL_TRY(vxl_read_parts(&reader->text, 0.1, 0.45, parse_part, reader));
    VXL_TRY(report_parts(reader));
    reader->soup.counts[VXL_NORMALS] += VXL_OBJ_FIRST_NORMAL; /* so far it was the file's own count */
    VXL_TRY(vxl_obj_load_libraries(&reader->materials, reader->parts.at, reader->parts.count));
    VXL_TRY(find_runs(reader));
    vxl_parted_text_close(&reader->text);
    return vxl_soup_import(reader->import, &reader->soup);
}

static vxl_status read_file(vxl_import *import) {
    obj_reader reader = {import, .materials.import = import, .names = {{{""}}, {{""}}, {{""}}}};
    const vxl_status status = read_obj(&reader);
    vxl_parted_text_close(&reader.text);
    for (size_t i = 0; i < reader.parts.count; i++)
        VXL_FREE_ALL(reader.parts.at[i].events.at, reader.parts.at[i].names);
    VXL_FREE_ALL(reader.parts.at, reader.key.at);
    vxl_soup_free(&reader.soup);
    vxl_table_free(&reader.materials.libraries);
    vxl_table_free(&reader.materials.numbers);
    vxl_table_free(&reader.nodes);
    return status;
}

const vxl_reader vxl_obj_reader = {VXL_NAMES(".obj"), NULL, read_file};
