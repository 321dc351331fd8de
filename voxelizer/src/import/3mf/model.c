/* A model part's XML: its namespaces, which element may lie in which, and what reads it. */
#include "import/3mf/parser.h"

static const vxl_3mf_extension extensions[] = {
    {"/3dmanufacturing/core/", "core", VXL_3MF_READ},
    {"/3dmanufacturing/2013/01", "core", VXL_3MF_READ},
    {"/3dmanufacturing/material/", "materials", VXL_3MF_READ},
    {"/3dmanufacturing/production/alternatives/", "production alternatives", VXL_3MF_LACKED},
    {"/3dmanufacturing/production/", "production", VXL_3MF_READ},
    {"/3dmanufacturing/trianglesets/", "triangle sets", VXL_3MF_HARMLESS},
    {"/beamlattice/", "beam lattice", VXL_3MF_LACKED},
    {"/slice/", "slice", VXL_3MF_LACKED},
    {"/booleanoperations/", "boolean operations", VXL_3MF_LACKED},
    {"/displacement/", "displacement", VXL_3MF_LACKED},
    {"/volumetric/", "volumetric", VXL_3MF_LACKED},
    {"/implicit/", "implicit", VXL_3MF_LACKED},
    {"/securecontent/", "secure content", VXL_3MF_LACKED},
    {"/mirroring/", "mirroring", VXL_3MF_LACKED},
    {"/toolpath/", "toolpath", VXL_3MF_LACKED},
    {"", NULL, VXL_3MF_LACKED}};

static const vxl_3mf_extension *extension_of(const char *uri) {
    const vxl_3mf_extension *extension = extensions;
    while (*uri && !strstr(uri, extension->uri))
        extension++;
    return extension;
}

static vxl_status declare(vxl_3mf_parser *parser, const char *prefix, const char *uri, uint32_t depth) {
    vxl_context *context = parser->document->context;
    if (parser->prefixes.count == VXL_3MF_MAX_PREFIXES)
        return VXL_FAIL(context, VXL_ERROR_LIMIT, "it declares more than %d namespaces, which is the limit",
                        VXL_3MF_MAX_PREFIXES);
    VXL_TRY(VXL_RESERVE(context, parser->prefixes, 1));
    vxl_3mf_prefix *declared = &parser->prefixes.at[parser->prefixes.count++];
    *declared =
        (vxl_3mf_prefix){vxl_strdup(prefix), vxl_strdup(uri), strlen(prefix), depth, extension_of(uri)};
    return declared->prefix && declared->uri ? VXL_OK : VXL_OUT_OF_MEMORY(context);
}

/* Prefixes are resolved here and not by Expat, which refuses a file that leaves one undeclared, as some of
 * the 3MF Consortium's own samples do. Such a name counts as one of 3MF's. */
static vxl_status declare_prefixes(vxl_3mf_parser *parser, const char **attributes, uint32_t depth) {
    for (; *attributes; attributes += 2) {
        const char *name = *attributes;
        if (name[0] == 'x' && name[1] == 'm' && strncmp(name, "xmlns", 5) == 0 &&
            (!name[5] || name[5] == ':'))
            VXL_TRY(declare(parser, name + 5 + (name[5] == ':'), attributes[1], depth));
    }
    return VXL_OK;
}

/* Forgets the prefixes that were declared at this depth or below it. */
static void forget_prefixes(vxl_3mf_parser *parser, uint32_t depth) {
    while (parser->prefixes.count > 0 && parser->prefixes.at[parser->prefixes.count - 1].depth >= depth) {
        const vxl_3mf_prefix *last = &parser->prefixes.at[--parser->prefixes.count];
        free(last->prefix);
        free(last->uri);
    }
}

/* The innermost declaration of that prefix, or NULL. */
static const vxl_3mf_prefix *find_prefix(const vxl_3mf_parser *parser, vxl_word prefix) {
    for (size_t i = parser->prefixes.count; i-- > 0;) {
        const vxl_3mf_prefix *declared = &parser->prefixes.at[i];
        if (declared->length == prefix.length && memcmp(declared->prefix, prefix.start, prefix.length) == 0)
            return declared;
    }
    return NULL;
}

static vxl_word prefix_of(const char *name) {
    const char *colon = strchr(name, ':');
    return (vxl_word){name, colon ? (size_t)(colon - name) : 0};
}

const char *vxl_3mf_local_name(const vxl_3mf_parser *parser, const char *name) {
    const vxl_word prefix = prefix_of(name);
    const vxl_3mf_prefix *declared = find_prefix(parser, prefix);
    if (declared && declared->extension->support != VXL_3MF_READ)
        return NULL;
    return name + prefix.length + (prefix.length > 0);
}

static const char *shown_name(const vxl_3mf_prefix *declared) {
    return declared->extension->name ? declared->extension->name : declared->uri;
}

static vxl_status check_required(const vxl_3mf_parser *parser, const char *prefixes) {
    vxl_context *context = parser->document->context;
    for (vxl_word prefix; prefixes && (prefix = vxl_take_word(&prefixes)).length > 0;) {
        const vxl_3mf_prefix *declared = find_prefix(parser, prefix);
        if (!declared)
            return VXL_FAIL(context, VXL_ERROR_DATA,
                            "it requires the extension '%.*s', but never declares it", VXL_SHOWN(prefix));
        if (declared->extension->support == VXL_3MF_LACKED)
            return VXL_FAIL(context, VXL_ERROR_DATA,
                            "it requires 3MF's %.200s extension, which voxelizer does not read; export it as "
                            "a plain triangle mesh",
                            shown_name(declared));
    }
    return VXL_OK;
}

/* Warns of a skipped element, unless it is known to change nothing. */
static vxl_status tell_of_skipping(const vxl_3mf_parser *parser, const char *name) {
    vxl_3mf *document = parser->document;
    const vxl_3mf_prefix *declared = find_prefix(parser, prefix_of(name));
    const vxl_3mf_extension *extension = declared ? declared->extension : extensions;
    if (extension->support == VXL_3MF_HARMLESS ||
        vxl_table_get(&document->told, &extension, sizeof extension) == 0)
        return VXL_OK;
    if (declared && extension->support == VXL_3MF_LACKED)
        VXL_WARN(document->import,
                 "its <%.200s> is left out, since voxelizer does not read 3MF's %.200s extension", name,
                 shown_name(declared));
    else
        VXL_WARN(document->import, "its <%.200s> is left out, since voxelizer does not know that element",
                 name);
    return vxl_table_set(document->context, &document->told, &extension, sizeof extension, 0);
}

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
    VXL_TRY(check_required(parser, vxl_xml_attribute(attributes, "requiredextensions")));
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

static vxl_status start_element(void *user, const vxl_xml *xml, const char *name, const char **attributes) {
    vxl_3mf_parser *parser = user;
    const uint32_t depth = vxl_xml_depth(xml);
    if (depth != parser->depth + 1)
        return VXL_OK;
    VXL_TRY(declare_prefixes(parser, attributes, depth));
    const element_kind parent = parser->path[parser->depth];
    const element *found = find_element(parent, vxl_3mf_local_name(parser, name));
    if (!found && parent == DOCUMENT)
        return VXL_FAIL(parser->document->context, VXL_ERROR_DATA,
                        "it starts with <%.200s>, not 3MF's <model>", name);
    const bool may_hold_content = parent != LEAF && parent != MODEL && parent != OBJECT_METADATA;
    if (!found)
        return may_hold_content ? tell_of_skipping(parser, name) : VXL_OK;
    parser->path[++parser->depth] = (uint8_t)found->kind;
    return found->read ? found->read(parser, attributes) : VXL_OK;
}

static vxl_status end_element(void *user, const vxl_xml *xml, const char *name) {
    (void)name;
    vxl_3mf_parser *parser = user;
    const uint32_t depth = vxl_xml_depth(xml);
    forget_prefixes(parser, depth);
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
    forget_prefixes(&parser, 0);
    free(parser.prefixes.at);
    return status;
}
