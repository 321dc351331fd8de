/* Parsing one model part. model.c finds each element's reader in a table, and the other files have those. */
#pragma once

#include "import/3mf/document.h"

enum { VXL_3MF_MAX_PREFIXES = 256, VXL_3MF_KNOWN_DEPTH = 8 };

/* What we know of a namespace. */
typedef struct vxl_3mf_extension {
    const char *uri; /* the part of it that tells it from the others */
    const char *name;
    enum { VXL_3MF_READ, VXL_3MF_HARMLESS, VXL_3MF_LACKED } support;
} vxl_3mf_extension;

typedef struct vxl_3mf_prefix {
    char *prefix, *uri;
    size_t length;
    uint32_t depth; /* of the element that declares it */
    const vxl_3mf_extension *extension;
} vxl_3mf_prefix;

typedef struct vxl_3mf_parser {
    vxl_3mf *document;
    uint32_t part;
    double scale; /* from its unit to that of the root part */
    VXL_LIST(vxl_3mf_prefix) prefixes;
    uint8_t path[VXL_3MF_KNOWN_DEPTH]; /* the kind of the open element at each depth */
    uint32_t depth;                    /* of the innermost one that is not skipped */
    uint32_t constituents[VXL_3MF_MAX_LAYERS], constituent_count; /* the bases of the open composite group */
    vxl_3mf_role role_if_true;                                    /* what the open metadata would mean */
} vxl_3mf_parser;

typedef vxl_status vxl_3mf_element_fn(vxl_3mf_parser *parser, const char **attributes);

/* model.c. The name without its prefix, or NULL if the name is from a namespace that we do not read. */
const char *vxl_3mf_local_name(const vxl_3mf_parser *parser, const char *name);

/* Reads an element's id, and enters it with the number of the record that it is about to get. */
vxl_status vxl_3mf_define_id(vxl_3mf_parser *parser, const char **attributes, vxl_table *ids, size_t number,
                             vxl_3mf_id *id);

/* objects.c */
vxl_3mf_element_fn vxl_3mf_read_object, vxl_3mf_read_vertex, vxl_3mf_read_triangle, vxl_3mf_read_component,
    vxl_3mf_read_item, vxl_3mf_read_object_metadata;
vxl_status vxl_3mf_read_metadata_text(void *user, const vxl_xml *xml, const char *text, size_t bytes);

/* properties.c */
vxl_3mf_element_fn vxl_3mf_read_base, vxl_3mf_read_composites, vxl_3mf_read_composite, vxl_3mf_read_colour,
    vxl_3mf_read_texture, vxl_3mf_read_uv, vxl_3mf_read_multis, vxl_3mf_read_multi, vxl_3mf_read_metallic,
    vxl_3mf_read_specular, vxl_3mf_read_translucent, vxl_3mf_read_metallic_texture,
    vxl_3mf_read_specular_texture;
/* Appends a group without entries. */
vxl_status vxl_3mf_add_group(vxl_3mf_parser *parser, const char **attributes, vxl_3mf_group_kind kind);

static inline vxl_3mf_group *vxl_3mf_open_group(const vxl_3mf_parser *parser) {
    return &parser->document->groups.at[parser->document->groups.count - 1];
}
