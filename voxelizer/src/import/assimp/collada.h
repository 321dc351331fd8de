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
