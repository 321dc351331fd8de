/* The colours of a slicer project's filaments. */
#include "base/json.h"
#include "import/3mf/values.h"

#include <stdio.h>
#include <string.h>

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
