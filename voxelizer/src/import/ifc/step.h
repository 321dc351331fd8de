/* The text form of IFC (ISO 10303-21), indexed so that a few entities can be looked up. */
#pragma once

#include "base/input.h"
#include "base/table.h"
#include "import/words.h"

enum { VXL_SCHEMA_BYTES = 32, VXL_STEP_HEADER_BYTES = 256 };

typedef struct vxl_entity {
    uint64_t id;
    const char *text;         /* such as IFCWALL('a',#5,$); */
    struct vxl_entity *owner; /* see vxl_ifc_find_owners() */
    uint32_t node;            /* VXL_ABSENT until it has one in the scene */
} vxl_entity;

/* The text is the file's, written out again: a plain header, then one entity to a line, without comments, and
 * in capitals and without blanks outside strings. Assimp reads other layouts only in part. */
typedef struct vxl_step {
    vxl_mapping text;
    size_t header_bytes, bytes;
    char schema[VXL_SCHEMA_BYTES]; /* such as IFC2X3 */
    VXL_LIST(vxl_entity) entities; /* by id */
} vxl_step;

/* Indexes a file into `step`, which starts zeroed and must be freed whatever this returns. A file that is cut
 * short is refused. */
vxl_status vxl_step_read(vxl_context *context, const vxl_mapping *file, vxl_step *step);
void vxl_step_free(vxl_step *step);
/* Writes all that comes before the first entity, and returns its length. */
size_t vxl_step_header(const char *schema, char header[VXL_STEP_HEADER_BYTES]);

/* A value is a pointer to its start in the text, and a missing one is "". An entity may be NULL. */
bool vxl_entity_is(const vxl_entity *entity, const char *type);
const char *vxl_entity_argument(const vxl_entity *entity, int index);
/* The first item of a list, or the content of a typed value such as IFCREAL(1.). */
const char *vxl_step_first(const char *list);
const char *vxl_step_next(const char *value);
/* The entity with that id, or that a value such as #5 refers to; else NULL. */
vxl_entity *vxl_step_find(const vxl_step *step, uint64_t id);
vxl_entity *vxl_step_follow(const vxl_step *step, const char *value);

/* Writes a string as Assimp presents it: UTF-8 without blanks, cut to fit. False if it is no string. */
bool vxl_step_name(const char *value, char *name, size_t room);
