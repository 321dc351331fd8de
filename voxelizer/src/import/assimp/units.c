/* The unit and the up axis that a file states, and what Assimp has already done about them. */
#include "import/assimp/assimp.h"
#include "scene/axes.h"

#include <stdlib.h>

/* Of FBX, counted from 1 and with its sign. */
static int stated_axis(const struct aiScene *source, const char *key, const char *sign_key, int usual) {
    const double axis = vxl_assimp_number(source, key, -1);
    const int number = axis == 0 || axis == 1 || axis == 2 ? (int)axis + 1 : usual;
    return vxl_assimp_number(source, sign_key, 1) < 0 ? -number : number;
}

static vxl_conversion fbx_turn(const struct aiScene *source) {
    const int up = stated_axis(source, "UpAxis", "UpAxisSign", 2);
    const int front = stated_axis(source, "FrontAxis", "FrontAxisSign", 3);
    /* Assimp reports z for a file that names no front. */
    return vxl_turn_upright(up, abs(front) != abs(up) ? front : up == 3 ? -2 : up == -3 ? 2 : 3);
}

static int main_axis(const double row[3]) {
    const int axis = fabs(row[0]) == vxl_max_abs(row) ? 0 : fabs(row[1]) == vxl_max_abs(row) ? 1 : 2;
    return row[axis] < 0 ? -axis - 1 : axis + 1;
}

static vxl_conversion turn_in(const vxl_affine *root) {
    const vxl_conversion turn = vxl_turn_upright(main_axis(root->rows[1]), main_axis(root->rows[2]));
    return vxl_is_conversion(&turn) ? turn : (vxl_conversion){0};
}

/* In these formats the root has no turn of its own. It holds just the one with which Assimp stands them up.
 */
static bool is_turned_by_assimp(const struct aiScene *source) {
    static const char *const readers[] = {"Collada", "3DS",   "ASE Importer", "(DXF)",
                                          "MD5",     "Quake", "Wolfenstein"};
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++) {
        if (strstr(vxl_assimp_importer_name(source), readers[i]))
            return true;
    }
    return false;
}

static vxl_status unit_in_file(const vxl_import *import, vxl_dialect dialect, double *metres) {
    vxl_mapping file;
    VXL_TRY(vxl_map_input(import->context, &import->file, &file));
    vxl_status status = VXL_OK;
    if (dialect == VXL_3MF)
        status = vxl_unit_of_3mf(import->context, &file, metres);
    else
        *metres = vxl_converted_unit_of_ifc(&file);
    vxl_unmap(&file);
    return status;
}

static void convert_root(vxl_scene *scene, vxl_conversion conversion) {
    const vxl_affine affine = vxl_conversion_affine(&conversion);
    scene->nodes.at[0].to_parent = vxl_compose(&affine, &scene->nodes.at[0].to_parent);
}

/* Assimp scales metric units to metres, and may leave feet and inches as they are. */
static vxl_status scale_ifc_to_metres(vxl_import *import) {
    vxl_scene *scene = import->scene;
    double metres = 0;
    scene->conversion.scale = cbrt(fabs(vxl_determinant(&scene->nodes.at[0].to_parent)));
    scene->origin.metres_per_unit = 1;
    if (fabs(scene->conversion.scale - 1) > 1e-3)
        return VXL_OK;
    VXL_TRY(unit_in_file(import, VXL_IFC, &metres));
    scene->origin.metres_per_unit = metres > 0;
    scene->conversion.scale = metres;
    scene->origin.step *= metres > 0 ? metres : 1;
    convert_root(scene, (vxl_conversion){.scale = metres});
    return VXL_OK;
}

vxl_status vxl_assimp_units(vxl_import *import, const struct aiScene *source, vxl_dialect dialect) {
    vxl_scene *scene = import->scene;
    vxl_conversion *done = &scene->conversion;
    double *metres = &scene->origin.metres_per_unit;
    const vxl_affine *root = &scene->nodes.at[0].to_parent;
    if (is_turned_by_assimp(source))
        *done = turn_in(root);
    if (dialect == VXL_COLLADA) {
        done->scale = vxl_max_abs(root->rows[0]);
        *metres = 1;
    } else if (dialect == VXL_IFC) {
        *done = VXL_FROM_Z_UP;
        VXL_TRY(scale_ifc_to_metres(import));
    } else if (dialect == VXL_FBX) {
        const double centimetres = vxl_assimp_number(source, "UnitScaleFactor", 0);
        *metres = isnormal(centimetres) && centimetres > 0 ? centimetres / 100 : 0;
        convert_root(scene, *done = fbx_turn(source));
    } else if (dialect == VXL_3MF) {
        VXL_TRY(unit_in_file(import, dialect, metres));
        convert_root(scene, *done = VXL_FROM_Z_UP);
    } else if (strstr(vxl_assimp_importer_name(source), "(AMF)")) {
        *metres = vxl_unit_of_element(import->head, "<amf");
    }
    done->scale = isnormal(done->scale) && done->scale != 1 ? done->scale : 0;
    return VXL_OK;
}
