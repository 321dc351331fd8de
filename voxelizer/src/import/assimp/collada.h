/* What is changed in a COLLADA file before Assimp reads it. Assimp refuses a whole file for a fault in any
 * part of it, and its versions differ over images and UV sets. */
#pragma once

#include "import/assimp/read.h"
#include "import/containers/xml.h"

/* An edit is made at its own level and at those after it. */
typedef enum vxl_edit_level {
    VXL_EDIT_ALWAYS,
    VXL_EDIT_IF_STILL, /* no animation is wanted */
    VXL_EDIT_IF_FAULTY /* Assimp has failed, so it gets only what voxels need */
} vxl_edit_level;

/* `text` and `id` are offsets into the survey's texts, where 0 is the empty one. */
typedef struct vxl_edit {
    vxl_xml_range range;
    size_t text; /* takes the range's place */
    vxl_edit_level level;
    size_t id; /* if there is one, the edit is made only if nothing refers to it */
} vxl_edit;

typedef struct vxl_collada_survey {
    VXL_LIST(vxl_edit) edits; /* in no order; one may lie within another */
    VXL_LIST(char) texts;
    VXL_LIST(vxl_collada_image) images;
    vxl_table used_ids; /* of geometries and controllers */
    bool has_morphs;    /* whose targets are not among those */
} vxl_collada_survey;

/* Scans a file into `survey`, which starts zeroed and must be freed whatever this returns. `encoding` is as
 * for vxl_xml_handlers. */
vxl_status vxl_survey_collada(vxl_context *context, const vxl_mapping *file, const char *encoding,
                              vxl_collada_survey *survey);
/* Frees the survey, and leaves it zeroed. */
void vxl_collada_survey_free(vxl_collada_survey *survey);
/* An attribute that is inserted at the start of a tag wins over one of the same name that is there. */
vxl_status vxl_insert_text(vxl_context *context, vxl_collada_survey *survey, size_t offset, const char *text);

static inline const char *vxl_collada_attribute(const char **attributes, const char *name) {
    const char *value = vxl_xml_attribute(attributes, name);
    return value ? value : "";
}

/* A <texture> and the name of its UV set, or a <bind_vertex_input> and the name that it binds. */
typedef struct vxl_uv_name {
    uint32_t owner, name; /* the effect's or the material's id, and that name, by their numbers */
    size_t value;         /* the texture's offset in the file, or the set that is bound */
} vxl_uv_name;

/* Which UV set each texture uses. Set the context, and zero the rest. */
typedef struct vxl_uv_bindings {
    vxl_context *context;
    vxl_table numbers; /* of ids and names */
    uint32_t number_count;
    uint32_t owner;    /* of the elements that come next */
    vxl_table effects; /* from a material's number to its effect's */
    VXL_LIST(vxl_uv_name) textures, inputs;
} vxl_uv_bindings;

/* collada_bindings.c. vxl_note_binding() takes each start tag; vxl_apply_bindings() adds the edits. */
vxl_status vxl_note_binding(vxl_uv_bindings *bindings, const vxl_xml *xml, const char *name,
                            const char **attributes);
vxl_status vxl_apply_bindings(const vxl_uv_bindings *bindings, vxl_collada_survey *survey);
void vxl_uv_bindings_free(vxl_uv_bindings *bindings);
