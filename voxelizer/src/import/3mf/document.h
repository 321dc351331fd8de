/* What a 3MF package's parts say, as it is parsed and before any of it is in the scene. A part is one member
 * of the archive, and goes by that member's number. An id is unique only within its part. */
#pragma once

#include "import/containers/xml.h"
#include "import/containers/zip.h"
#include "import/import.h"

enum {
    VXL_3MF_MAX_LAYERS = 64, /* of a multi-property, and materials of a composite */
    VXL_3MF_MAX_FILAMENTS = 256
};

typedef struct vxl_3mf_id {
    uint32_t part, id;
} vxl_3mf_id;

/* A property group's id, or VXL_ABSENT, and an entry of that group for each corner of a triangle. */
typedef struct vxl_3mf_properties {
    uint32_t group_id, entries[3];
} vxl_3mf_properties;

/* A component of an object, or an item of the build. */
typedef struct vxl_3mf_component {
    vxl_3mf_id target;
    uint32_t object; /* the target, once it is looked up */
    vxl_affine transform;
} vxl_3mf_component;

/* What a slicer does with an object, or with some of one. */
typedef enum vxl_3mf_role {
    VXL_3MF_PRINTED,
    VXL_3MF_NEGATIVE,
    VXL_3MF_MODIFIER,
    VXL_3MF_SUPPORT_HINT, /* a blocker or an enforcer */
    VXL_3MF_OTHER         /* the object type of that name */
} vxl_3mf_role;

typedef struct vxl_3mf_object {
    vxl_3mf_id id;
    uint32_t name; /* in the scene's text, as all names here are */
    vxl_3mf_role role;
    vxl_3mf_properties defaults;
    size_t first_component, component_count;

    VXL_LIST(double) points;
    VXL_LIST(vxl_face) faces;
    /* These two end after the last face that has any. `paint` holds offsets into the document's paint. */
    VXL_LIST(vxl_3mf_properties) properties;
    VXL_LIST(uint32_t) paint;

    enum { VXL_3MF_UNSEEN, VXL_3MF_OPEN, VXL_3MF_COUNTED } state;
    uint64_t node_count; /* the nodes that one use of it takes */
    float *positions;    /* replace `points` once they are recentred */
    double centre[3];
} vxl_3mf_object;

typedef enum vxl_3mf_group_kind {
    VXL_3MF_BASES, /* composites too, which are mixed as they are read */
    VXL_3MF_COLOURS,
    VXL_3MF_UVS,
    VXL_3MF_MULTIS,
    VXL_3MF_DISPLAYS
} vxl_3mf_group_kind;

/* A property group. Its entries lie in the document's list for its kind. A multi-property has one number
 * there for each layer. */
typedef struct vxl_3mf_group {
    vxl_3mf_id id;
    vxl_3mf_group_kind kind;
    uint32_t first, count;
    uint32_t display_id, texture_id;
    uint32_t first_layer, layer_count;
    uint32_t name;     /* of a multi-property's materials, once one is made */
    uint32_t material; /* the one that its entries share, or its last baked one; VXL_ABSENT until then */
} vxl_3mf_group;

typedef struct vxl_3mf_layer {
    uint32_t group_id;
    uint32_t group; /* once it is looked up; else VXL_ABSENT */
    bool multiplies;
} vxl_3mf_layer;

typedef struct vxl_3mf_base {
    uint32_t name, display_id;
    float colour[4];   /* linear, as all colours here are */
    uint32_t material; /* once it is made; else VXL_ABSENT */
} vxl_3mf_base;

typedef struct vxl_3mf_display {
    bool is_specular;
    float metallic, roughness, opacity;
    float specular[4], factor[4];
    uint32_t metallic_id,
        roughness_id; /* textures' ids; for a specular display, of specular and glossiness */
} vxl_3mf_display;

typedef struct vxl_3mf_texture {
    uint32_t name;
    uint32_t member; /* or VXL_ABSENT if the archive lacks it */
    uint32_t wrap[2];
    bool has_border[2]; /* the tile style "none": it is transparent outside 0 to 1 */
} vxl_3mf_texture;

/* A slicer's settings for an object, or for a volume of one: a component, or a range of its triangles. */
typedef struct vxl_3mf_settings {
    uint32_t name;
    uint32_t filament; /* from 1; 0 leaves it to the object, and then to the first */
    vxl_3mf_role role;
    uint32_t object_id; /* of the component, or VXL_ABSENT */
    uint32_t first_face, last_face;
    size_t volume_count; /* an object's volumes follow it in the list */
} vxl_3mf_settings;

typedef struct vxl_3mf_colour {
    float rgba[4];
} vxl_3mf_colour;

typedef struct vxl_3mf_uv {
    float uv[2];
} vxl_3mf_uv;

typedef struct vxl_3mf {
    vxl_import *import;
    vxl_context *context;
    vxl_archive *archive;
    uint32_t root;
    vxl_table parsed_parts;
    uint64_t parsed_bytes, model_bytes; /* for progress */
    float linear[256];                  /* of each sRGB byte */
    vxl_table told;                     /* the extensions and lost textures that have been warned of */

    vxl_table object_ids, group_ids, texture_ids;
    VXL_LIST(vxl_3mf_object) objects;
    VXL_LIST(vxl_3mf_component) components, items;
    VXL_LIST(char) paint; /* the codes of painted triangles, each ending in a zero; the first is empty */

    VXL_LIST(vxl_3mf_group) groups;
    VXL_LIST(vxl_3mf_base) bases;
    VXL_LIST(vxl_3mf_colour) colours;
    VXL_LIST(vxl_3mf_uv) uvs;
    VXL_LIST(uint32_t) multis;
    VXL_LIST(vxl_3mf_layer) layers;
    VXL_LIST(vxl_3mf_display) displays;
    VXL_LIST(vxl_3mf_texture) textures;

    vxl_table settings_ids; /* of objects, by their vxl_3mf_id */
    vxl_table volume_ids;   /* by the number of their object's settings, and their own `object_id` */
    VXL_LIST(vxl_3mf_settings) settings;
    VXL_LIST(vxl_3mf_colour) filaments; /* with alpha 0 where the colour is not stated */
} vxl_3mf;

/* package.c */
vxl_status vxl_3mf_open(vxl_import *import, vxl_3mf *document);
void vxl_3mf_close(vxl_3mf *document);
/* The part that a path in the part `from` names, or VXL_ABSENT. */
uint32_t vxl_3mf_find_part(const vxl_3mf *document, uint32_t from, const char *path);
vxl_status vxl_3mf_parse_xml(vxl_3mf *document, uint32_t part, const vxl_xml_handlers *handlers, void *user);

static inline uint32_t vxl_3mf_look_up(const vxl_table *ids, uint32_t part, uint32_t id) {
    return vxl_table_get(ids, &(vxl_3mf_id){part, id}, sizeof(vxl_3mf_id));
}

/* model.c. A part that has been read already is not read again. */
vxl_status vxl_3mf_read_part(vxl_3mf *document, uint32_t part);

/* slicers.c */
vxl_status vxl_3mf_read_settings(vxl_3mf *document);
vxl_status vxl_3mf_read_filaments(vxl_3mf *document);

/* values.c. Each of these moves `*at` past one value of a list and the blanks around it. It is false if the
 * text there is something else, or has ended. An index is below 2^31. */
bool vxl_3mf_take_number(const char **at, double *value);
bool vxl_3mf_take_index(const char **at, uint32_t *index);

/* These read a text that is exactly one such value. For NULL or anything else they return false, and leave
 * the result unchanged. */
bool vxl_3mf_is_number(const char *text, double *value);
bool vxl_3mf_is_index(const char *text, uint32_t *index);
/* Reads #RRGGBB or #RRGGBBAA as a linear colour, in the same way. */
bool vxl_3mf_is_colour(const vxl_3mf *document, const char *text, float rgba[4]);

/* Fails because the attribute `name` has this text, or is missing if that is NULL. `expected` is such as "a
 * number". */
vxl_status vxl_3mf_fail_attribute(const vxl_3mf *document, const char *name, const char *text,
                                  const char *expected);
vxl_status vxl_3mf_required_index(const vxl_3mf *document, const char **attributes, const char *name,
                                  uint32_t *index);
/* The attribute's value as an index, or VXL_ABSENT if it is missing or is not one. */
uint32_t vxl_3mf_optional_index(const char **attributes, const char *name);
/* Adds a name to the scene's text. If `text` is NULL or empty, the name is "<stem>_<number>". */
vxl_status vxl_3mf_add_name(const vxl_3mf *document, const char *text, const char *stem, uint32_t number,
                            uint32_t *name);
