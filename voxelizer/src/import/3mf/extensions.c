/* XML namespaces, and the extensions of 3MF that they stand for. */
#include "import/3mf/parser.h"

#include <stdlib.h>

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

vxl_status vxl_3mf_declare_prefixes(vxl_3mf_parser *parser, const char **attributes, uint32_t depth) {
    for (; *attributes; attributes += 2) {
        const char *name = *attributes;
        if (name[0] == 'x' && name[1] == 'm' && strncmp(name, "xmlns", 5) == 0 &&
            (!name[5] || name[5] == ':'))
            VXL_TRY(declare(parser, name + 5 + (name[5] == ':'), attributes[1], depth));
    }
    return VXL_OK;
}

void vxl_3mf_forget_prefixes(vxl_3mf_parser *parser, uint32_t depth) {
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

vxl_status vxl_3mf_check_required(const vxl_3mf_parser *parser, const char *prefixes) {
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

vxl_status vxl_3mf_tell_of_skipping(const vxl_3mf_parser *parser, const char *name) {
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
