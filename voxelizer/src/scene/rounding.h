/* Whether a scene's floats are those of its file, or have lost digits that the file had. */
#pragma once

#include "scene/scene.h"

typedef enum vxl_rounding {
    VXL_NOT_ROUNDED,   /* the file has floats itself, or its numbers were recentred first */
    VXL_PARTS_ROUNDED, /* each vertex and each node's move became a float */
    VXL_MAP_ROUNDED    /* positions in the world became floats too, as in an IFC that Assimp read */
} vxl_rounding;

/* From here on floats step by a thousandth: a millimetre, if the unit is a metre. */
#define VXL_FAR_FROM_ORIGIN 8192.0

/* The advice that messages give for VXL_MAP_ROUNDED. */
#define VXL_INSTALL_IFC_CONVERT                                                                              \
    "install IfcOpenShell (conda-forge's package ifcopenshell) so that its IfcConvert is on PATH"
