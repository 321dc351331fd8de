/* The libraries that an OBJ file names, and the materials that it uses. */
#include "base/file.h"
#include "import/obj/obj.h"

#include <stdio.h>

typedef enum library_state { LOADED, NOT_FOUND, OUTSIDE } library_state;

static vxl_status load_library(vxl_obj_materials *known, vxl_word name, library_state *state) {
    vxl_import *import = known->import;
    char *own_name = vxl_strndup(name.start, name.length);
    vxl_location found = {0};
    vxl_status status =
        own_name ? vxl_import_locate(import, &(vxl_reference){own_name, false, import->path}, &found)
                 : VXL_OUT_OF_MEMORY(import->context);
    char *path = found.path;
    *state = path ? LOADED : found.is_outside ? OUTSIDE : NOT_FOUND;
    if (path && vxl_table_get(&known->libraries, path, strlen(path) + 1) == VXL_ABSENT) {
        status = vxl_table_set(import->context, &known->libraries, path, strlen(path) + 1, 0);
        if (status == VXL_OK)
            status = vxl_read_mtl(import, path, &known->numbers);
    }
    VXL_FREE_ALL(own_name, path);
    return status;
}

/* Renaming a model and its library leaves the old name inside. */
static vxl_status load_namesake(vxl_obj_materials *known, library_state *state) {
    const char *path = known->import->path;
    const char *name = path + vxl_path_folder_length(path);
    char namesake[FILENAME_MAX];
    snprintf(namesake, sizeof namesake, "%.*s.mtl", (int)(vxl_path_extension(name) - name), name);
    return load_library(known, vxl_word_of(namesake), state);
}

static vxl_status report_lost_library(vxl_obj_materials *known, vxl_word name, bool is_outside) {
    library_state namesake = NOT_FOUND;
    VXL_TRY(load_namesake(known, &namesake));
    known->lacks_library = true;
    VXL_WARN(known->import, "material library %.*s %s, so %s%s", (int)vxl_min_size(name.length, FILENAME_MAX),
             name.start, is_outside ? "is outside the model's folders" : "was not found",
             namesake == LOADED ? "the one with the model's name is used" : "its materials are grey",
             is_outside ? "; allow its folder with " VXL_NAME("allowDir") : "");
    return VXL_OK;
}

/* Loads an mtllib line: one name that may hold blanks, or else several that each end in .mtl. */
static vxl_status load_libraries(vxl_obj_materials *known, vxl_word names) {
    if (names.length == 0 || vxl_table_get(&known->libraries, names.start, names.length) != VXL_ABSENT)
        return VXL_OK;
    VXL_TRY(vxl_table_set(known->import->context, &known->libraries, names.start, names.length, 0));
    known->has_library = true;
    library_state whole = NOT_FOUND;
    VXL_TRY(load_library(known, names, &whole));
    const char *end = names.start + names.length;
    for (const char *at = names.start, *start = at; whole != LOADED && at < end;) {
        const vxl_word word = vxl_take_word(&at);
        const size_t length = word.length - (at[-1] == '"');
        if (at < end && (length < 4 || !vxl_word_is((vxl_word){word.start + length - 4, 4}, ".mtl")))
            continue;
        const vxl_word name = {start, (size_t)(at - start)};
        library_state state = NOT_FOUND;
        VXL_TRY(load_library(known, name, &state));
        if (state != LOADED)
            VXL_TRY(report_lost_library(known, name, state == OUTSIDE));
        start = vxl_skip_blanks(at);
    }
    return VXL_OK;
}

vxl_status vxl_obj_load_libraries(vxl_obj_materials *known, const vxl_obj_part *parts, size_t count) {
    for (size_t number = 0; number < count; number++) {
        const vxl_obj_part *part = &parts[number];
        for (size_t i = 0; i < part->events.count; i++) {
            known->uses_materials |= part->events.at[i].kind == VXL_OBJ_MATERIAL;
            if (part->events.at[i].kind == VXL_OBJ_LIBRARY)
                VXL_TRY(load_libraries(known, part->events.at[i].name.word));
        }
    }
    const size_t defined = known->import->materials.count;
    if (!known->uses_materials && defined > 1)
        VXL_WARN(known->import, "it has no usemtl line, so none of its %zu materials is used", defined);
    return known->uses_materials && !known->has_library ? load_namesake(known, &(library_state){0}) : VXL_OK;
}

vxl_status vxl_obj_material_named(vxl_obj_materials *known, vxl_obj_name named, uint32_t *material) {
    const vxl_word name = named.word;
    vxl_import *import = known->import;
    const char *comment = vxl_memmem(name.start, name.length, " #", 2);
    *material = vxl_table_get(&known->numbers, name.start, name.length);
    if (*material == VXL_ABSENT && comment && !vxl_is_digit(comment[2]))
        *material = vxl_table_get(&known->numbers, name.start, (size_t)(comment - name.start));
    if (!known->uses_materials && import->materials.count == 1)
        *material = 0;
    if (*material != VXL_ABSENT || name.length == 0 || vxl_word_is(name, "(null)") ||
        vxl_word_is(name, "none"))
        return VXL_OK;
    if (known->undefined_count++ == 0)
        known->first_undefined = named;
    VXL_TRY(vxl_import_material(import, name, material));
    return vxl_table_set(import->context, &known->numbers, name.start, name.length, *material);
}
