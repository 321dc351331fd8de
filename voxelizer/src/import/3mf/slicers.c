/* What slicers keep beside a model: the colours of filaments, and their objects' names, filaments, and
 * volumes that are not printed. Bambu Studio and OrcaSlicer describe an object's components, and PrusaSlicer
 * ranges of its triangles. */
#include "base/json.h"
#include "import/3mf/document.h"

#include <stdio.h>

enum { MAX_SETTINGS_MIB = 16 };

/* Text that is no colour leaves the filament as it was. Filaments come in order, counted from 0. */
static vxl_status set_colour(vxl_3mf *document, size_t filament, const char *text) {
    if (filament >= VXL_3MF_MAX_FILAMENTS)
        return VXL_OK;
    if (filament == document->filaments.count)
        VXL_TRY(VXL_APPEND(document->context, document->filaments, &(vxl_3mf_colour){{0}}, 1));
    float *rgba = document->filaments.at[filament].rgba;
    if (vxl_3mf_is_colour(document, text, rgba))
        rgba[3] = 1;
    return VXL_OK;
}

/* Reads the settings of Bambu Studio and OrcaSlicer. Their `extruder_colour` is not what they show. */
static vxl_status read_json(vxl_3mf *document, const vxl_mapping *file) {
    json_t *settings = NULL;
    json_error_t error;
    vxl_status status = vxl_json_parse(document->context, file->data, file->bytes, 0, &settings, &error);
    if (status == VXL_ERROR_DATA)
        return VXL_WARN_ONCE(
            document->import,
            "its filaments' colours are left out, since the slicer's settings are not JSON: %s", error.text);
    const json_t *colours = json_object_get(settings, "filament_colour");
    for (size_t i = 0; i < json_array_size(colours) && status == VXL_OK; i++)
        status = set_colour(document, i, json_string_value(json_array_get(colours, i)));
    json_decref(settings);
    return status;
}

/* Reads a line such as `; filament_colour = #FF8000;"";#0000FF`. */
static vxl_status read_line(vxl_3mf *document, const char *text, const char *start) {
    const char *at = strstr(text, start);
    if (!at)
        return VXL_OK;
    at += strlen(start);
    for (size_t filament = 0;; filament++) {
        char colour[16];
        at += strspn(at, " \"");
        snprintf(colour, sizeof colour, "%.*s", (int)strcspn(at, "\";\r\n"), at);
        VXL_TRY(set_colour(document, filament, colour));
        at += strcspn(at, ";\n");
        if (*at++ != ';')
            return VXL_OK;
    }
}

/* Reads the settings of PrusaSlicer, which shows an extruder's own colour if it has one. */
static vxl_status read_lines(vxl_3mf *document, const vxl_mapping *file) {
    VXL_TRY(read_line(document, file->data, "; filament_colour ="));
    return read_line(document, file->data, "; extruder_colour =");
}

/* Of the commands that a slicer inserts between layers, type 0 changes the colour and type 2 the tool. */
static vxl_status read_command(void *user, const vxl_xml *xml, const char *name, const char **attributes) {
    (void)xml, (void)name;
    const uint32_t type = vxl_3mf_optional_index(attributes, "type");
    if (type != 0 && type != 2)
        return VXL_OK;
    return VXL_WARN_ONCE(((vxl_3mf *)user)->import,
                         "its changes of filament at given heights change no colour");
}

/* Warns of filament changes. That is all that this part is read for, so damage to it does no harm. */
static vxl_status tell_of_changes(vxl_3mf *document, const char *name) {
    const uint32_t part = vxl_archive_find(document->archive, name);
    if (part == VXL_ABSENT)
        return VXL_OK;
    const vxl_status status = vxl_3mf_parse_xml(document, part, &(vxl_xml_handlers){read_command}, document);
    return status == VXL_ERROR_DATA ? VXL_OK : status;
}

vxl_status vxl_3mf_read_filaments(vxl_3mf *document) {
    VXL_TRY(tell_of_changes(document, "Metadata/custom_gcode_per_layer.xml"));
    VXL_TRY(tell_of_changes(document, "Metadata/Prusa_Slicer_custom_gcode_per_print_z.xml"));
    const uint32_t json = vxl_archive_find(document->archive, "Metadata/project_settings.config");
    const uint32_t part =
        json != VXL_ABSENT ? json : vxl_archive_find(document->archive, "Metadata/Slic3r_PE.config");
    if (part == VXL_ABSENT || vxl_archive_bytes(document->archive, part) == 0)
        return VXL_OK;
    if (vxl_archive_bytes(document->archive, part) > (uint64_t)MAX_SETTINGS_MIB << 20)
        return VXL_WARN_ONCE(
            document->import,
            "its filaments' colours are left out, since the slicer's settings take over %d MiB",
            MAX_SETTINGS_MIB);
    vxl_mapping file;
    VXL_TRY(vxl_archive_copy(document->context, document->archive, part, &file));
    const vxl_status status = part == json ? read_json(document, &file) : read_lines(document, &file);
    vxl_unmap(&file);
    return status;
}

enum { OBJECT_DEPTH = 2, VOLUME_DEPTH = 3 };

typedef struct settings_reader {
    vxl_3mf *document;
    size_t open[VOLUME_DEPTH + 1]; /* the settings of the open element at each depth */
    uint32_t depth;                /* of the innermost element that has settings, or 0 */
} settings_reader;

static vxl_3mf_role role_named(const char *name) {
    if (name && VXL_IS_ONE_OF(name, "negative_part", "NegativeVolume"))
        return VXL_3MF_NEGATIVE;
    if (name && VXL_IS_ONE_OF(name, "modifier_part", "ParameterModifier"))
        return VXL_3MF_MODIFIER;
    if (name &&
        VXL_IS_ONE_OF(name, "support_blocker", "SupportBlocker", "support_enforcer", "SupportEnforcer"))
        return VXL_3MF_SUPPORT_HINT;
    return VXL_3MF_PRINTED;
}

static vxl_status add_settings(settings_reader *reader, uint32_t depth, const char **attributes) {
    vxl_3mf *document = reader->document;
    const vxl_3mf_settings settings = {.role = role_named(vxl_xml_attribute(attributes, "subtype")),
                                       .object_id = vxl_3mf_optional_index(attributes, "id"),
                                       .first_face = vxl_3mf_optional_index(attributes, "firstid"),
                                       .last_face = vxl_3mf_optional_index(attributes, "lastid")};
    const size_t number = reader->open[reader->depth = depth] = document->settings.count;
    VXL_TRY(VXL_APPEND(document->context, document->settings, &settings, 1));
    if (depth == VOLUME_DEPTH) {
        const uint32_t key[2] = {(uint32_t)reader->open[OBJECT_DEPTH], settings.object_id};
        document->settings.at[key[0]].volume_count++;
        return vxl_table_set(document->context, &document->volume_ids, key, sizeof key, (uint32_t)number);
    }
    const vxl_3mf_id id = {document->root, settings.object_id};
    return vxl_table_set(document->context, &document->settings_ids, &id, sizeof id, (uint32_t)number);
}

static vxl_status read_setting(vxl_3mf *document, vxl_3mf_settings *settings, const char **attributes) {
    const char *key = vxl_xml_attribute(attributes, "key");
    const char *value = vxl_xml_attribute(attributes, "value");
    if (!key || !value)
        return VXL_OK;
    if (strcmp(key, "name") == 0)
        return vxl_scene_add_name(document->context, document->import->scene, vxl_word_of(value),
                                  &settings->name);
    if (strcmp(key, "extruder") == 0)
        vxl_3mf_is_index(value, &settings->filament);
    else if (strcmp(key, "volume_type") == 0 || strcmp(key, "part_type") == 0)
        settings->role = role_named(value);
    else if (strcmp(key, "modifier") == 0 && strcmp(value, "1") == 0)
        settings->role = VXL_3MF_MODIFIER;
    return VXL_OK;
}

static vxl_status start_element(void *user, const vxl_xml *xml, const char *name, const char **attributes) {
    settings_reader *reader = user;
    const uint32_t depth = vxl_xml_depth(xml);
    if (depth == OBJECT_DEPTH && strcmp(name, "object") == 0)
        return add_settings(reader, depth, attributes);
    if (reader->depth == 0 || depth != reader->depth + 1)
        return VXL_OK;
    if (depth == VOLUME_DEPTH && (strcmp(name, "part") == 0 || strcmp(name, "volume") == 0))
        return add_settings(reader, depth, attributes);
    if (strcmp(name, "metadata") != 0)
        return VXL_OK;
    return read_setting(reader->document, &reader->document->settings.at[reader->open[reader->depth]],
                        attributes);
}

static vxl_status end_element(void *user, const vxl_xml *xml, const char *name) {
    (void)name;
    settings_reader *reader = user;
    if (vxl_xml_depth(xml) == reader->depth)
        reader->depth = reader->depth == VOLUME_DEPTH ? OBJECT_DEPTH : 0;
    return VXL_OK;
}

/* Slicers have written these with names unescaped. The model is whole without them, so that is a warning. */
vxl_status vxl_3mf_read_settings(vxl_3mf *document) {
    uint32_t part = vxl_archive_find(document->archive, "Metadata/model_settings.config");
    if (part == VXL_ABSENT)
        part = vxl_archive_find(document->archive, "Metadata/Slic3r_PE_model.config");
    if (part == VXL_ABSENT &&
        vxl_archive_find(document->archive, "Metadata/PrusaSlicer3_project.json") != VXL_ABSENT)
        return VXL_WARN_ONCE(document->import,
                             "PrusaSlicer 3's settings are not read, so filaments and paint give no colours, "
                             "and any modifiers count as part of the model");
    if (part == VXL_ABSENT)
        return VXL_OK;
    static const vxl_xml_handlers handlers = {start_element, end_element};
    const vxl_status status = vxl_3mf_parse_xml(document, part, &handlers, &(settings_reader){document});
    if (status != VXL_ERROR_DATA)
        return status;
    vxl_table_free(&document->settings_ids);
    return VXL_WARN_ONCE(
        document->import,
        "the slicer's settings are left out, so any modifiers count as part of the model: %s",
        document->context->message);
}
