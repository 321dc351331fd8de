/* IFC. Assimp or IfcOpenShell's IfcConvert makes the triangles. The unit, and all that must not depend on
 * which of them did, is read from the file itself. */
#pragma once

#include "import/ifc/step.h"
#include "import/import.h"

enum { VXL_IFC_NAME_BYTES = 1024, VXL_IFC_MOST_NOT_PHYSICAL = 32 };

/* products.c */
/* Writes the names of the file's classes that are not physical, and returns their count. */
size_t vxl_ifc_list_not_physical(const vxl_step *step, const char **names);
/* Gives each product the one that contains it, and each part of a surface style that style. */
void vxl_ifc_find_owners(const vxl_step *step);
/* Adds a node for the product and for each of its owners, named as Assimp names them: IfcWall_Name_GUID. */
vxl_status vxl_ifc_add_node(vxl_import *import, vxl_entity *product);
/* Warns of the physical products that have a body in the file, and no triangles in the scene. */
vxl_status vxl_ifc_warn_of_lost(vxl_import *import, const vxl_step *step, const char *reader);

/* converter.c. Runs IfcConvert, and fills the scene in the file's own axes and unit. Starts the import's
 * other work. */
vxl_status vxl_convert_ifc(vxl_import *import, const char *program, const vxl_step *step);

/* converted.c. Fills the scene from the OBJ and the MTL that IfcConvert wrote. */
vxl_status vxl_read_converted_ifc(vxl_import *import, const vxl_step *step, const char *obj, const char *mtl);
