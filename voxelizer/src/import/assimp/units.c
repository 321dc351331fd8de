/* The unit and the up axis that a file states, and what Assimp has already done about them. */
#include "import/assimp/assimp.h"
#include "scene/axes.h"

static int main_axis(const double row[3]) {
    const int axis = fabs(row[0]) == vxl_max_abs(row) ? 0 : fabs(row[1]) == vxl_max_abs(row) ? 1 : 2;
    return row[axis] < 0 ? -axis - 1 : axis + 1;
}

static vxl_conversion turn_in(const vxl_affine *root) {
    const vxl_conversion turn = vxl_turn_upright(main_axis(root->rows[1]), main_axis(root->rows[2]));
    return vxl_is_conversion(&turn) ? turn : (vxl_conversion){0};
}

/* In these formats the root's only rotation is the one with which Assimp turns them upright. */
static bool is_turned_by_assimp(const char *importer) {
    static const char *const readers[] = {"Collada", "3DS",   "ASE Importer", "(DXF)",
                                          "MD5",     "Quake", "Wolfenstein"};
    for (size_t i = 0; i < VXL_COUNT_OF(readers); i++) {
        if (strstr(importer, readers[i]))
            return true;
    }
    return false;
}

/* `name` is a unit's name and then a quotation mark. Returns 0 for an unknown unit. */
static double metres_in(const char *name) {
    const vxl_word word = {name, strcspn(name, "\"'")};
    return vxl_word_is(word, "feet")   ? 0.3048
           : vxl_word_is(word, "yard") ? 0.9144
                                       : vxl_metres_in_xml_unit(word);
}

/* Finds an AMF's unit, which Assimp ignores. Without one it is a millimetre. */
static double unit_of_amf(const char *head) {
    const char *at = strstr(head, "<amf");
    if (!at)
        return 0;
    for (; *at && *at != '>'; at++) {
        if (!vxl_ends_word(*at) || strncmp(at + 1, "unit", 4) != 0)
            continue;
        const char *sign = vxl_skip_space(at + 5);
        const char *quote = *sign == '=' ? vxl_skip_space(sign + 1) : "";
        if (*quote)
            return metres_in(quote + 1);
    }
    return *at ? metres_in("millimeter") : 0;
}

/* Which units Assimp converts depends on its version. Placements in IFC are rigid, so any scale in the root
 * is Assimp's, and the file's own unit takes its place. */
static void scale_ifc_to_metres(vxl_scene *scene, double metres) {
    vxl_affine *root = &scene->nodes.at[0].to_parent;
    const double applied = cbrt(fabs(vxl_determinant(root)));
    const double lacking = (metres > 0 ? metres : 1) / applied;
    scene->origin.metres_per_unit = metres > 0;
    scene->conversion.scale = applied;
    if (!isnormal(lacking) || fabs(lacking - 1) < 1e-6)
        return;
    const vxl_affine scaling = vxl_conversion_affine(&(vxl_conversion){.scale = lacking});
    *root = vxl_compose(&scaling, root);
    scene->conversion.scale = metres;
    scene->origin.step *= lacking;
}

/* The binary formats that are left to Assimp hold floats or less. */
static vxl_rounding rounding_of(const vxl_import *import, const vxl_assimp_result *result) {
    const bool is_text = !memchr(import->head, 0, vxl_min_size(import->file.bytes, VXL_HEAD_BYTES));
    if (result->is_ifc)
        return VXL_MAP_ROUNDED;
    return is_text || result->is_collada ? VXL_PARTS_ROUNDED : VXL_NOT_ROUNDED;
}

void vxl_assimp_units(vxl_import *import, const vxl_assimp_result *result) {
    vxl_scene *scene = import->scene;
    vxl_conversion *done = &scene->conversion;
    const vxl_affine *root = &scene->nodes.at[0].to_parent;
    if (is_turned_by_assimp(result->importer))
        *done = turn_in(root);
    if (result->is_collada) {
        done->scale = vxl_max_abs(root->rows[0]);
        scene->origin.metres_per_unit = 1;
    } else if (result->is_ifc) {
        *done = VXL_FROM_Z_UP;
        scale_ifc_to_metres(scene, result->job->metres);
    } else if (strstr(result->importer, "(AMF)")) {
        scene->origin.metres_per_unit = unit_of_amf(import->head);
    }
    done->scale = isnormal(done->scale) && done->scale != 1 ? done->scale : 0;
    scene->conversion.rounding = (uint8_t)rounding_of(import, result);
}
