/* What slicers keep beside a model about its objects: names, filaments, and which volumes are not printed.
 * Bambu Studio and OrcaSlicer describe an object's components, and PrusaSlicer ranges of its triangles. */
#include "import/3mf/values.h"

#include <string.h>

enum { OBJECT_DEPTH = 2, VOLUME_DEPTH = 3 };

typedef struct settings_reader {
    vxl_3mf *document;
    size_t open[VOLUME_DEPTH + 1]; /* the settings of the open element at each depth */
    uint32_t depth;                /* of the innermost element that has settings, or 0 */
} settings_reader;

static vxl_3mf_role role_named(const char *name) {
    static const struct {
        const char *name;
        vxl_3mf_role role;
    } roles[] = {{"negative_part", VXL_3MF_NEGATIVE},        {"NegativeVolume", VXL_3MF_NEGATIVE},
                 {"modifier_part", VXL_3MF_MODIFIER},        {"ParameterModifier", VXL_3MF_MODIFIER},
                 {"support_blocker", VXL_3MF_SUPPORT_HINT},  {"SupportBlocker", VXL_3MF_SUPPORT_HINT},
                 {"support_enforcer", VXL_3MF_SUPPORT_HINT}, {"SupportEnforcer", VXL_3MF_SUPPORT_HINT}};
    for (size_t i = 0; name && i < VXL_COUNT_OF(roles); i++) {
        if (strcmp(name, roles[i].name) == 0)
            return roles[i].role;
    }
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
