/* Octrees in memory, made from volumes. */
#pragma once

#include "octree/octree.h"

/* Encodes the volume. One that comes from a DAG gives a DAG again. */
vxl_status vxl_octree_from_volume(vxl_context *context, vxl_volume *volume, vxl_octree **octree);
