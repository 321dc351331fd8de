/* The formats that we read ourselves: Assimp is slow on them, keeps only floats, and misreads or hangs on
 * files that people really have. */
#pragma once

#include "scene/import/import.h"

/* These read the import's file a piece at a time. */
vxl_status vxl_read_obj(vxl_import *import);
bool vxl_is_binary_stl(const vxl_import *import);
vxl_status vxl_read_binary_stl(vxl_import *import);

/* These take a copy of it, which they may replace or release. */
vxl_status vxl_read_ply(vxl_import *import, vxl_mapping *file);
vxl_status vxl_read_off(vxl_import *import, vxl_mapping *file);
