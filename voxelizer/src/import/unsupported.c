/* Formats that people bring and that no reader here takes, each refused by name with the way out. */
#include "import/readers.h"

static bool is_usd(const vxl_import *import) {
    return vxl_starts_with(import->head, "PXR-USDC") || vxl_starts_with(import->head, "#usda ");
}

/* IFC has the same form, and names itself as the schema. */
static bool is_step(const vxl_import *import) {
    const char *schema = strstr(import->head, "FILE_SCHEMA");
    const char *name = schema ? strchr(schema, '\'') : NULL;
    return strstr(import->head, "ISO-10303-21;") && name && vxl_strncasecmp(name, "'IFC", 4) != 0;
}

const vxl_reader vxl_usd_reader = {
    VXL_NAMES(".usd", ".usda", ".usdc", ".usdz"), is_usd,
    .refusal =
        "it is USD, which is not read; open it in a program such as Blender, and export it as glTF (.glb)"};
const vxl_reader vxl_step_reader = {VXL_NAMES(".step", ".stp", ".p21"), is_step,
                                    .refusal = "it is STEP, which is not read; open it in a CAD program such "
                                               "as FreeCAD, and export it as glTF, 3MF or STL"};
const vxl_reader vxl_other_archive_reader = {
    VXL_NAMES(".7z", ".rar", ".tar", ".tar.gz", ".tgz"),
    .refusal =
        "it is an archive other than a .zip, which is not read; unpack it, and name the model that it holds"};
const vxl_reader vxl_other_scan_reader = {VXL_NAMES(".e57", ".ptx", ".rcp", ".rcs", ".fls"),
                                          .refusal =
                                              "it is a scanner's format that is not read; open it in a "
                                              "program such as CloudCompare, and export it as LAS or PLY"};
