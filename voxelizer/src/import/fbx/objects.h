/* An FBX's objects, their properties, and the connections that make a scene of them. */
#pragma once

#include "import/fbx/document.h"
#include "import/fbx/index.h"

typedef enum vxl_fbx_class {
    VXL_FBX_MODEL,
    VXL_FBX_GEOMETRY,
    VXL_FBX_NODE_ATTRIBUTE,
    VXL_FBX_DISPLAY_LAYER,
    VXL_FBX_MATERIAL,
    VXL_FBX_TEXTURE,
    VXL_FBX_LAYERED_TEXTURE,
    VXL_FBX_VIDEO,
    VXL_FBX_DEFORMER,
    VXL_FBX_STACK,
    VXL_FBX_LAYER,
    VXL_FBX_CURVE_NODE,
    VXL_FBX_CURVE,
    VXL_FBX_SETTINGS,
    VXL_FBX_SCENE_INFO,
    VXL_FBX_CLASS_COUNT
} vxl_fbx_class;

/* One end's view of a connection. */
typedef struct vxl_fbx_link {
    struct vxl_fbx_object *other;
    vxl_word property; /* of the target; empty if the source is connected to the target as a whole */
} vxl_fbx_link;

/* An object's connections in one direction, in file order. FBX calls their ends source and target. */
typedef struct vxl_fbx_links {
    vxl_fbx_link *at;
    size_t count;
} vxl_fbx_links;

typedef struct vxl_fbx_object {
    const vxl_fbx_record *record;
    vxl_word name, type;            /* the type is what the class leaves open, such as "Mesh" or "Cluster" */
    vxl_fbx_links sources, targets; /* a child is a source of its parent, and a texture of its material */
    const struct vxl_fbx_object *parent; /* of a model: the last that it is connected to, or NULL */
    uint64_t name_lengths; /* a bit for each property's, which spares looking up most that it lacks */
    vxl_fbx_class class;
    uint32_t number;   /* the number of what has been made of it, by its class; VXL_ABSENT until then */
    uint32_t geometry; /* the number of its geometry, which in version 6 a model has as well */
    bool is_textured;  /* a model that has a texture, itself or through a material */
} vxl_fbx_object;

typedef struct vxl_fbx_objects {
    const vxl_fbx_document *document;
    VXL_LIST(vxl_fbx_object) all; /* the first is the root model */
    vxl_fbx_index identifiers, properties;
    uint64_t template_name_lengths[VXL_FBX_CLASS_COUNT];
    vxl_fbx_link *links;
} vxl_fbx_objects;

vxl_status vxl_fbx_read_objects(vxl_fbx_objects *objects);

/* Finds an object by its number, or in version 6 its name. NULL if it is absent, or of a class that is not
 * listed above. */
vxl_fbx_object *vxl_fbx_find_object(const vxl_fbx_objects *objects, vxl_fbx_value identifier);
/* The first linked object of that class, or NULL. */
vxl_fbx_object *vxl_fbx_first_linked(vxl_fbx_links links, vxl_fbx_class class);

/* The values of a property, of which there are none if the object lacks it. vxl_fbx_property() falls back on
 * the file's template for the class. `object` and `name` may be NULL. */
vxl_fbx_values vxl_fbx_own_property(const vxl_fbx_objects *objects, const vxl_fbx_object *object,
                                    const char *name);
vxl_fbx_values vxl_fbx_property(const vxl_fbx_objects *objects, const vxl_fbx_object *object,
                                const char *name);
vxl_fbx_values vxl_fbx_property_named(const vxl_fbx_objects *objects, const vxl_fbx_object *object,
                                      vxl_word name);
/* The name and the values of a record in a list of properties. */
vxl_fbx_values vxl_fbx_split_property(const vxl_fbx_document *document, const vxl_fbx_record *record,
                                      vxl_word *name);
/* The record's list of properties, or NULL. */
const vxl_fbx_record *vxl_fbx_property_list(const vxl_fbx_record *record);

/* Writes up to `count` of the values, and returns how many were numbers. */
int vxl_fbx_numbers(vxl_fbx_values values, double *numbers, int count);

static inline double vxl_fbx_number(const vxl_fbx_objects *objects, const vxl_fbx_object *object,
                                    const char *name, double otherwise) {
    vxl_fbx_numbers(vxl_fbx_property(objects, object, name), &otherwise, 1);
    return otherwise;
}

static inline vxl_word vxl_fbx_string(const vxl_fbx_objects *objects, const vxl_fbx_object *object,
                                      const char *name) {
    vxl_fbx_values values = vxl_fbx_property(objects, object, name);
    return vxl_fbx_take(&values).text;
}
