/* The unit and the up axis that a file states, and what Assimp has already done about them. */
#include "scene/assimp/assimp.h"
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

/* COLLADA's root has no transform of its own, so it holds just what Assimp made of the unit and up axis. */
static vxl_conversion collada_conversion(const vxl_affine *root) {
    vxl_conversion found = root->rows[1][0] != 0   ? vxl_turn_upright(1, 3)
                           : root->rows[1][2] != 0 ? VXL_FROM_Z_UP
                                                   : (vxl_conversion){0};
    found.scale = vxl_max_abs(root->rows[1]);
    return found;
}

/* These formats are z-up by definition, and Assimp turns them. */
static bool is_turned_from_z_up(const struct aiScene *source) {
    static const char *const readers[] = {"3DS",        "ASE Importer",  "(DXF)",
                                          "(IFC)",      "Quake II Mesh", "MD5",
                                          "Quake Mesh", "Inter-Quake",   "Quake III Mesh"};
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++) {
        if (strstr(vxl_assimp_reader(source), readers[i]))
            return true;
    }
    return false;
}

void vxl_assimp_units(vxl_import *import, const struct aiScene *source, vxl_dialect dialect) {
    vxl_scene *scene = import->scene;
    vxl_affine *root = &scene->nodes.at[0].to_parent;
    vxl_conversion done = is_turned_from_z_up(source) ? VXL_FROM_Z_UP : (vxl_conversion){0};
    if (dialect == VXL_COLLADA)
        done = collada_conversion(root);
    if (dialect == VXL_IFC)
        done.scale = cbrt(fabs(vxl_determinant(root)));
    if (dialect == VXL_COLLADA || dialect == VXL_IFC)
        scene->origin.metres_per_unit = 1;
    if (dialect == VXL_FBX) {
        const double centimetres = vxl_assimp_number(source, "UnitScaleFactor", 0);
        scene->origin.metres_per_unit = isnormal(centimetres) && centimetres > 0 ? centimetres / 100 : 0;
        done = fbx_turn(source);
        const vxl_affine turn = vxl_conversion_affine(&done);
        *root = vxl_compose(&turn, root);
    }
    done.scale = isnormal(done.scale) && done.scale != 1 ? done.scale : 0;
    scene->conversion = done;
}
