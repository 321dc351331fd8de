/* A model part's XML: which element may lie in which, and what reads it. */
#include "import/3mf/parser.h"

#include <stdlib.h>
#include <string.h>

typedef enum element_kind {
    LEAF,
    DOCUMENT,
    MODEL,
    RESOURCES,
    BUILD,
    OBJECT,
    MESH,
    VERTICES,
    TRIANGLES,
    COMPONENTS,
    OBJECT_METADATA,
    BASES,
    COMPOSITES,
    COLOURS,
    UVS,
    MULTIS,
    DISPLAYS
} element_kind;

typedef struct element {
    const char *name;
    vxl_3mf_element_fn *read; /* may be NULL */
    element_kind parent, kind;
} element;

static vxl_3mf_element_fn read_model, read_group;

/* The commonest come first. */
static const element elements[] = {
    {"triangle", vxl_3mf_read_triangle, TRIANGLES},
    {"vertex", vxl_3mf_read_vertex, VERTICES},
    {"tex2coord", vxl_3mf_read_uv, UVS},
    {"color", vxl_3mf_read_colour, COLOURS},
    {"multi", vxl_3mf_read_multi, MULTIS},
    {"model", read_model, DOCUMENT, MODEL},
    {"resources", NULL, MODEL, RESOURCES},
    {"build", NULL, MODEL, BUILD},
    {"item", vxl_3mf_read_item, BUILD},
    {"object", vxl_3mf_read_object, RESOURCES, OBJECT},
    {"mesh", NULL, OBJECT, MESH},
    {"vertices", NULL, MESH, VERTICES},
    {"triangles", NULL, MESH, TRIANGLES},
    {"components", NULL, OBJECT, COMPONENTS},
    {"component", vxl_3mf_read_component, COMPONENTS},
    {"metadata", NULL, OBJECT},
    {"metadatagroup", NULL, OBJECT, OBJECT_METADATA},
    {"metadata", vxl_3mf_read_object_metadata, OBJECT_METADATA},
    {"basematerials", read_group, RESOURCES, BASES},
    {"base", vxl_3mf_read_base, BASES},
    {"compositematerials", vxl_3mf_read_composites, RESOURCES, COMPOSITES},
    {"composite", vxl_3mf_read_composite, COMPOSITES},
    {"colorgroup", read_group, RESOURCES, COLOURS},
    {"texture2d", vxl_3mf_read_texture, RESOURCES},
    {"texture2dgroup", read_group, RESOURCES, UVS},
    {"multiproperties", vxl_3mf_read_multis, RESOURCES, MULTIS},
    {"pbmetallicdisplayproperties", read_group, RESOURCES, DISPLAYS},
    {"pbspeculardisplayproperties", read_group, RESOURCES, DISPLAYS},
    {"translucentdisplayproperties", read_group, RESOURCES, DISPLAYS},
    {"pbmetallic", vxl_3mf_read_metallic, DISPLAYS},
    {"pbspecular", vxl_3mf_read_specular, DISPLAYS},
    {"translucent", vxl_3mf_read_translucent, DISPLAYS},
    {"pbmetallictexturedisplayproperties", vxl_3mf_read_metallic_texture, RESOURCES},
    {"pbspeculartexturedisplayproperties", vxl_3mf_read_specular_texture, RESOURCES}};

static vxl_status read_model(vxl_3mf_parser *parser, const char **attributes) {
    vxl_3mf *document = parser->document;
    VXL_TRY(vxl_3mf_check_required(parser, vxl_xml_attribute(attributes, "requiredextensions")));
    const char *unit = vxl_xml_attribute(attributes, "unit");
    const double metres = vxl_metres_in_xml_unit(vxl_word_of(unit ? unit : "millimeter"));
    double *root_metres = &document->import->scene->origin.metres_per_unit;
    if (parser->part == document->root)
        *root_metres = metres;
    else if (unit && metres > 0 && *root_metres > 0)
        parser->scale = metres / *root_metres;
    if (metres == 0)
        return VXL_WARN_ONCE(document->import,
                             "its unit, '%.200s', is not one of 3MF's; give one with " VXL_NAME("units"),
                             unit);
    return VXL_OK;
}

static vxl_status read_group(vxl_3mf_parser *parser, const char **attributes) {
    static const vxl_3mf_group_kind kinds[] = {[BASES] = VXL_3MF_BASES,
                                               [COLOURS] = VXL_3MF_COLOURS,
                                               [UVS] = VXL_3MF_UVS,
                                               [DISPLAYS] = VXL_3MF_DISPLAYS};
    return vxl_3mf_add_group(parser, attributes, kinds[parser->path[parser->depth]]);
}

vxl_status vxl_3mf_define_id(vxl_3mf_parser *parser, const char **attributes, vxl_table *ids, size_t number,
                             vxl_3mf_id *id) {
    vxl_context *context = parser->document->context;
    id->part = parser->part;
    VXL_TRY(vxl_3mf_required_index(parser->document, attributes, "id", &id->id));
    if (vxl_table_get(ids, id, sizeof *id) != VXL_ABSENT)
        return VXL_FAIL(context, VXL_ERROR_DATA, "two resources have the id %u", id->id);
    return vxl_table_set(context, ids, id, sizeof *id, (uint32_t)number);
}

static const element *find_element(element_kind parent, const char *name) {
    for (size_t i = 0; name && i < VXL_COUNT_OF(elements); i++) {
        if (elements[i].parent == parent && strcmp(elements[i].name, name) == 0)
            return &elements[i];
    }
    return NULL;
}

static vxl_status skip_element(const vxl_3mf_parser *parser, element_kind parent, const char *name) {
    if (parent == DOCUMENT)
        return VXL_FAIL(parser->document->context, VXL_ERROR_DATA,
                        "it starts with <%.200s>, not 3MF's <model>", name);
    const bool may_hold_content = parent != LEAF && parent != MODEL && parent != OBJECT_METADATA;
    return may_hold_content ? vxl_3mf_tell_of_skipping(parser, name) : VXL_OK;
}

static vxl_status start_element(void *user, const vxl_xml *xml, const char *name, const char **attributes) {
    vxl_3mf_parser *parser = user;
    const uint32_t depth = vxl_xml_depth(xml);
    if (depth != parser->depth + 1)
        return VXL_OK;
    VXL_TRY(vxl_3mf_declare_prefixes(parser, attributes, depth));
    const element_kind parent = parser->path[parser->depth];
    const element *found = find_element(parent, vxl_3mf_local_name(parser, name));
    if (!found)
        return skip_element(parser, parent, name);
    parser->path[++parser->depth] = (uint8_t)found->kind;
    return found->read ? found->read(parser, attributes) : VXL_OK;
}

static vxl_status end_element(void *user, const vxl_xml *xml, const char *name) {
    (void)name;
    vxl_3mf_parser *parser = user;
    const uint32_t depth = vxl_xml_depth(xml);
    vxl_3mf_forget_prefixes(parser, depth);
    parser->depth -= depth == parser->depth;
    parser->role_if_true = VXL_3MF_PRINTED;
    return VXL_OK;
}

vxl_status vxl_3mf_read_part(vxl_3mf *document, uint32_t part) {
    if (vxl_table_get(&document->parsed_parts, &part, sizeof part) != VXL_ABSENT)
        return VXL_OK;
    VXL_TRY(vxl_table_set(document->context, &document->parsed_parts, &part, sizeof part, 0));
    static const vxl_xml_handlers handlers = {start_element, end_element, vxl_3mf_read_metadata_text};
    vxl_3mf_parser parser = {document, part, .scale = 1, .path = {DOCUMENT}};
    const vxl_status status = vxl_3mf_parse_xml(document, part, &handlers, &parser);
    vxl_3mf_forget_prefixes(&parser, 0);
    free(parser.prefixes.at);
    return status;
}
