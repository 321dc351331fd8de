/* A text file of object names, one on each line. A name's line number is its id. */
#pragma once

#include "base/id_names.h"
#include "base/table.h"

typedef struct vxl_keep_list {
    vxl_id_names names;
    vxl_table ids; /* by name */
} vxl_keep_list;

/* Follow it with vxl_keep_list_free() whatever it returns. */
vxl_status vxl_keep_list_read(vxl_context *context, const char *path, vxl_keep_list *list);
void vxl_keep_list_free(vxl_keep_list *list);

/* Returns the name's id, or 0 if it is not listed. Blanks around it do not count. Any thread may call it. */
uint32_t vxl_listed_id(const vxl_keep_list *list, const char *name);
