/* Listing all the files below a folder. */
#pragma once

#include "import/files/names.h"

/* Adds them to the index. It follows links, and passes over names that start with a dot and folders that it
 * cannot list. Each folder is noted as an input, since a new file in it can change what a search finds. */
vxl_status vxl_index_folder(vxl_context *context, const char *folder, vxl_path_index *index);
