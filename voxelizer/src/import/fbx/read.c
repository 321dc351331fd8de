/* The FBX reader, for versions 6.1 and 7, binary and text, and the settings that apply to a whole file. */
#include "import/fbx/fbx.h"
#include "import/readers.h"
#include "scene/axes.h"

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

/* From header version 1004 on, a file may ask for FBX 2019.5's clock. Definition 127 is the old one. */
static double ticks_per_second(const vxl_fbx_document *document) {
    const vxl_fbx_record *header = vxl_fbx_child(document->records.at, "FBXHeaderExtension");
    const vxl_fbx_value definition =
        vxl_fbx_field(document, vxl_fbx_child(header, "OtherFlags"), "TCDefinition");
    const bool is_new = vxl_fbx_field(document, header, "FBXHeaderVersion").number >= 1004 &&
                        definition.kind == VXL_FBX_NUMBER && definition.number != 127;
    return is_new ? 141120000 : 46186158000;
}

/* The axis that the settings state, counted from 1, and negated if it is reversed. */
static int stated_axis(const vxl_fbx *fbx, const vxl_fbx_object *settings, const char *name, const char *sign,
                       int otherwise) {
    const double axis = vxl_fbx_number(&fbx->objects, settings, name, -1);
    const int number = axis == 0 || axis == 1 || axis == 2 ? (int)axis + 1 : otherwise;
    return vxl_fbx_number(&fbx->objects, settings, sign, 1) < 0 ? -number : number;
}

/* Sets the scene's unit, and turns its root upright. */
static void apply_axes(const vxl_fbx *fbx) {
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

enum { OLDEST_VERSION = 6100, FIRST_UNKNOWN_VERSION = 8000 };

static bool has_signature(const vxl_import *import) {
    return vxl_fbx_is_binary(import->head) || vxl_fbx_is_text(import->head);
}

static vxl_status check_version(const vxl_fbx_document *document) {
    const uint32_t version = document->version;
    if ((version >= OLDEST_VERSION && version < FIRST_UNKNOWN_VERSION) ||
        (version == 0 && !document->is_binary))
        return VXL_OK;
    return VXL_FAIL(document->context, VXL_ERROR_DATA,
                    "it is FBX %u.%u, and only 6.1 and 7 are read; export it again as FBX 2011 to 2020%s",
                    version / 1000, version / 100 % 10,
                    version < OLDEST_VERSION ? ", or convert it with Autodesk's FBX Converter" : "");
}

static vxl_status parse(vxl_fbx_document *document) {
    VXL_TRY(vxl_fbx_is_binary(document->file->data) ? vxl_fbx_read_binary_header(document)
                                                    : vxl_fbx_read_text_header(document));
    VXL_TRY(check_version(document));
    VXL_TRY(vxl_fbx_open_record(document, (vxl_fbx_record){0}, 0));
    VXL_TRY(document->is_binary ? vxl_fbx_parse_binary(document) : vxl_fbx_parse_text(document));
    vxl_fbx_close_record(document, 0);
    return vxl_progress(document->context, VXL_STAGE_LOAD, 0.1);
}

static vxl_status read_scene(vxl_fbx *fbx) {
    VXL_TRY(parse(&fbx->document));
    VXL_TRY(vxl_fbx_read_objects(&fbx->objects));
    fbx->is_from_blender = is_written_by(fbx, "Blender");
    fbx->is_from_maya = is_written_by(fbx, "Maya");
    fbx->ticks_per_second = ticks_per_second(&fbx->document);
    VXL_TRY(vxl_fbx_read_nodes(fbx));
    apply_axes(fbx);
    VXL_TRY(vxl_fbx_find_textures(fbx));
    VXL_TRY(vxl_fbx_read_geometries(fbx));
    VXL_TRY(vxl_fbx_read_materials(fbx));
    VXL_TRY(vxl_import_textures(fbx->import));
    VXL_TRY(vxl_fbx_read_meshes(fbx));
    return fbx->import->is_still ? VXL_OK : vxl_fbx_read_animations(fbx);
}

static vxl_status read_file(vxl_import *import, vxl_mapping *file) {
    vxl_fbx fbx = {import, import->context, {import->context, file}, {&fbx.document}};
    const vxl_status status = read_scene(&fbx);
    for (size_t i = 0; i < fbx.geometries.count; i++)
        vxl_fbx_geometry_free(&fbx.geometries.at[i]);
    VXL_FREE_POINTERS(fbx.images);
    VXL_FREE_ALL(fbx.objects.all.at, fbx.objects.identifiers.entries, fbx.objects.properties.entries,
                 fbx.objects.links);
    VXL_FREE_ALL(fbx.document.records.at, fbx.nodes.at, fbx.uses.at, fbx.geometries.at, fbx.layers.at,
                 fbx.group_materials.at, fbx.materials.entries, fbx.uv_sets.entries, fbx.videos.entries,
                 fbx.shapes.at, fbx.saved_percents.at, fbx.channels.entries);
    return status;
}

const vxl_reader vxl_fbx_reader = {VXL_NAMES(".fbx"), has_signature, .read_copy = read_file};
