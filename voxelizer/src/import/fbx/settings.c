/* What a file says of itself: the program that wrote it, its clock, its axes and its unit. */
#include "import/fbx/fbx.h"
#include "scene/axes.h"

#include <stdlib.h>

static const vxl_fbx_object *first_of_class(const vxl_fbx *fbx, vxl_fbx_class class) {
    for (size_t i = 0; i < fbx->objects.all.count; i++) {
        if (fbx->objects.all.at[i].class == class)
            return &fbx->objects.all.at[i];
    }
    return NULL;
}

static bool is_written_by(const vxl_fbx *fbx, const char *program) {
    const vxl_fbx_document *document = &fbx->document;
    const vxl_fbx_record *file = document->records.at;
    const vxl_word names[] = {
        vxl_fbx_field(document, file, "Creator").text,
        vxl_fbx_field(document, vxl_fbx_child(file, "FBXHeaderExtension"), "Creator").text,
        vxl_fbx_string(&fbx->objects, first_of_class(fbx, VXL_FBX_SCENE_INFO), "LastSaved|ApplicationName")};
    bool is_named = false;
    for (size_t i = 0; i < VXL_COUNT_OF(names); i++)
        is_named |= vxl_memmem(names[i].start, names[i].length, program, strlen(program)) != NULL;
    return is_named;
}

/* From header version 1004 on, a file may ask for the clock of FBX 2019.5. The definition 127 is the old one.
 */
static double ticks_per_second(const vxl_fbx_document *document) {
    const vxl_fbx_record *header = vxl_fbx_child(document->records.at, "FBXHeaderExtension");
    const vxl_fbx_value definition =
        vxl_fbx_field(document, vxl_fbx_child(header, "OtherFlags"), "TCDefinition");
    const bool is_new = vxl_fbx_field(document, header, "FBXHeaderVersion").number >= 1004 &&
                        definition.kind == VXL_FBX_NUMBER && definition.number != 127;
    return is_new ? 141120000 : 46186158000;
}

void vxl_fbx_read_header(vxl_fbx *fbx) {
    fbx->is_from_blender = is_written_by(fbx, "Blender");
    fbx->is_from_maya = is_written_by(fbx, "Maya");
    fbx->ticks_per_second = ticks_per_second(&fbx->document);
}

/* The axis that the settings state, counted from 1, and negated if it is reversed. */
static int stated_axis(const vxl_fbx *fbx, const vxl_fbx_object *settings, const char *name, const char *sign,
                       int otherwise) {
    const double axis = vxl_fbx_number(&fbx->objects, settings, name, -1);
    const int number = axis == 0 || axis == 1 || axis == 2 ? (int)axis + 1 : otherwise;
    return vxl_fbx_number(&fbx->objects, settings, sign, 1) < 0 ? -number : number;
}

void vxl_fbx_apply_axes(const vxl_fbx *fbx) {
    vxl_scene *scene = fbx->import->scene;
    const vxl_fbx_object *settings = first_of_class(fbx, VXL_FBX_SETTINGS);
    const double centimetres = vxl_fbx_number(&fbx->objects, settings, "UnitScaleFactor", 0);
    scene->origin.metres_per_unit = isnormal(centimetres) && centimetres > 0 ? centimetres / 100 : 0;

    const int up = stated_axis(fbx, settings, "UpAxis", "UpAxisSign", 2);
    const int front = stated_axis(fbx, settings, "FrontAxis", "FrontAxisSign", 3);
    const int usual_front = up == 3 ? -2 : up == -3 ? 2 : 3;
    scene->conversion = vxl_turn_upright(up, abs(front) != abs(up) ? front : usual_front);

    /* If the file's axis to the right has come to point left, the file is left-handed, and is mirrored. */
    const int right = stated_axis(fbx, settings, "CoordAxis", "CoordAxisSign", 0);
    const vxl_affine turn = vxl_conversion_affine(&scene->conversion);
    if (right != 0 && abs(front) != abs(up) && turn.rows[0][abs(right) - 1] * right < 0)
        scene->conversion = (vxl_conversion){.axes = {(int8_t)right, (int8_t)up, (int8_t)front}};
    scene->nodes.at[0].to_parent = vxl_conversion_affine(&scene->conversion);
}
