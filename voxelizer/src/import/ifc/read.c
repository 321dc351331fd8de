/* The IFC reader: unpacks the file, finds its unit and extent, and chooses what makes its triangles. */
#include "import/assimp/read.h"
#include "base/file.h"
#include "import/ifc/ifc.h"
#include "import/readers.h"
#include "platform/workspace.h"
#include "scene/axes.h"

enum { LONGEST_CHAIN = 8, MOST_UNITS = 1024 };

static double factor_of_prefix(const char *prefix) {
    static const struct {
        const char *name;
        double factor;
    } prefixes[] = {{".EXA.", 1e18},  {".PETA.", 1e15},  {".TERA.", 1e12},   {".GIGA.", 1e9},
                    {".MEGA.", 1e6},  {".KILO.", 1e3},   {".HECTO.", 1e2},   {".DECA.", 1e1},
                    {".DECI.", 1e-1}, {".CENTI.", 1e-2}, {".MILLI.", 1e-3},  {".MICRO.", 1e-6},
                    {".NANO.", 1e-9}, {".PICO.", 1e-12}, {".FEMTO.", 1e-15}, {".ATTO.", 1e-18},
                    {"$", 1}};
    for (size_t i = 0; i < VXL_COUNT_OF(prefixes); i++) {
        if (vxl_starts_with(prefix, prefixes[i].name))
            return prefixes[i].factor;
    }
    return 0;
}

/* Reads the number that starts here, or 0, and returns its end. Here a comma is never a decimal one. */
static const char *read_real(const char *at, double *value) {
    char copy[64 + VXL_MAPPING_SLACK] = {0};
    const size_t length = strspn(at, "0123456789.E+-");
    if (!vxl_read_any_number(memcpy(copy, at, vxl_min_size(length, 64)), value))
        *value = 0;
    return at + length;
}

/* A foot may be defined in inches, and an inch in millimetres. */
static double metres_in(const vxl_step *step, const vxl_entity *unit) {
    double product = 1;
    for (int link = 0; link < LONGEST_CHAIN; link++) {
        if (vxl_entity_is(unit, "IFCSIUNIT"))
            return product * factor_of_prefix(vxl_entity_argument(unit, 2));
        const vxl_entity *measure = vxl_step_follow(step, vxl_entity_argument(unit, 3));
        const char *value = vxl_entity_argument(measure, 0);
        double factor = 0;
        read_real(vxl_is_letter(*value) ? vxl_step_first(value) : value, &factor);
        product *= factor;
        unit = vxl_step_follow(step, vxl_entity_argument(measure, 1));
    }
    return 0;
}

/* The metres in the project's unit of length, or 0 if that is not defined in metres. */
static double project_metres(const vxl_step *step) {
    static const char kind[] = ".LENGTHUNIT.";
    const vxl_entity *project = step->entities.at;
    while (project < VXL_END(step->entities) && !vxl_entity_is(project, "IFCPROJECT"))
        project++;
    if (project == VXL_END(step->entities))
        return 0;
    const vxl_entity *assignment = vxl_step_follow(step, vxl_entity_argument(project, 8));
    const char *item = vxl_step_first(vxl_entity_argument(assignment, 0));
    for (int i = 0; *item && i < MOST_UNITS; i++, item = vxl_step_next(item)) {
        const vxl_entity *unit = vxl_step_follow(step, item);
        if (vxl_starts_with(vxl_entity_argument(unit, 1), kind)) {
            const double metres = metres_in(step, unit);
            return metres >= 1e-18 && metres <= 1e18 ? metres : 0;
        }
    }
    return 1;
}

/* The largest coordinate of any point, in the project's unit. */
static double largest_coordinate(const vxl_step *step) {
    double reach = 0;
    for (const vxl_entity *point = step->entities.at; point < VXL_END(step->entities); point++) {
        if (!vxl_entity_is(point, "IFCCARTESIANPOINT"))
            continue;
        for (const char *at = vxl_step_first(vxl_entity_argument(point, 0)); *at;) {
            double value = 0;
            at = vxl_step_next(read_real(at, &value));
            reach = vxl_max(fabs(value), reach);
        }
    }
    return reach;
}

static vxl_status read_with_converter(vxl_import *import, const char *program, const vxl_step *step,
                                      double metres) {
    VXL_TRY(vxl_convert_ifc(import, program, step));
    vxl_scene *scene = import->scene;
    scene->origin.metres_per_unit = metres > 0;
    scene->conversion = VXL_FROM_Z_UP;
    scene->conversion.scale = metres != 1 ? metres : 0;
    for (vxl_node *node = scene->nodes.at; node != VXL_END(scene->nodes); node++) {
        if (node->parent == VXL_ABSENT)
            node->to_parent = vxl_conversion_affine(&scene->conversion);
    }
    return vxl_ifc_warn_of_lost(import, step, "IfcConvert");
}

static const char *way_to_converter(const vxl_import *import) {
    return import->flags & VXL_LOAD_IN_PROCESS
               ? "load it without " VXL_NAME("inProcess") ", so that IfcConvert can run"
               : VXL_INSTALL_IFC_CONVERT;
}

static vxl_status read_step(vxl_import *import, const vxl_step *step) {
    vxl_context *context = import->context;
    const double metres = project_metres(step);
    char program[VXL_PATH_BYTES];
    const bool has_converter =
        !(import->flags & VXL_LOAD_IN_PROCESS) && vxl_find_program("IfcConvert", program);
    const bool suits_assimp = VXL_HAS_ASSIMP && strncmp(step->schema, "IFC2", 4) == 0;
    if (has_converter &&
        (!suits_assimp || largest_coordinate(step) * (metres > 0 ? metres : 1) >= VXL_FAR_FROM_ORIGIN))
        return read_with_converter(import, program, step, metres);
    if (!suits_assimp)
        return VXL_FAIL(context, VXL_ERROR_DATA, "it is %s, which %s; %s", step->schema,
                        VXL_HAS_ASSIMP ? "Assimp cannot read (IFC4 and later)"
                                       : "this voxelizer, built without Assimp, cannot read alone",
                        way_to_converter(import));
    vxl_status status =
        vxl_run_assimp(import, &(vxl_assimp_job){step->text.data, step->bytes, ".ifc", .metres = metres});
    if (status == VXL_OK)
        status = vxl_ifc_warn_of_lost(import, step, "Assimp");
    if (!vxl_assimp_gave_up(import, status))
        return status;
    if (!has_converter)
        return VXL_FAIL(context, status, "%s; or %s", context->message, way_to_converter(import));
    VXL_NOTE(import, "Assimp cannot read it, so IfcConvert does");
    return read_with_converter(import, program, step, metres);
}

static vxl_status refuse_xml(vxl_context *context) {
    return VXL_FAIL(context, VXL_ERROR_DATA, "it is ifcXML, which is not read; export it as a plain .ifc");
}

static vxl_status unpack_only_model(vxl_context *context, vxl_archive *zip, vxl_mapping *file) {
    uint32_t model = 0;
    uint32_t count = 0;
    bool has_xml = false;
    for (uint32_t i = 0; i < vxl_archive_count(zip); i++) {
        const char *name = vxl_archive_name(zip, i);
        has_xml |= vxl_path_ends_in(name, ".ifcxml");
        /* macOS adds a hidden file of the same ending for each. */
        if (vxl_path_ends_in(name, ".ifc") && name[vxl_path_folder_length(name)] != '.' && count++ == 0)
            model = i;
    }
    if (count == 0 && has_xml)
        return refuse_xml(context);
    if (count != 1)
        return VXL_FAIL(context, VXL_ERROR_DATA,
                        "it holds %u .ifc files instead of one; unpack it, and name the model", count);
    return vxl_archive_copy(context, zip, model, file);
}

static vxl_status copy_text(vxl_import *import, vxl_mapping *file) {
    vxl_context *context = import->context;
    if (!vxl_is_zip(import->head))
        return vxl_load_input(context, &import->file, file);
    vxl_archive *zip = NULL;
    VXL_TRY(vxl_archive_open(context, &import->file, &zip));
    const vxl_status status = unpack_only_model(context, zip, file);
    vxl_archive_close(zip);
    return status;
}

static vxl_status read_ifc(vxl_import *import) {
    vxl_mapping file = {0};
    vxl_step step = {0};
    vxl_status status = copy_text(import, &file);
    if (status == VXL_OK)
        status = vxl_decode_text(import->context, &file);
    if (status == VXL_OK)
        status = *vxl_skip_space(file.data) == '<' ? refuse_xml(import->context)
                                                   : vxl_step_read(import->context, &file, &step);
    vxl_unmap(&file);
    if (status == VXL_OK)
        status = read_step(import, &step);
    vxl_step_free(&step);
    return status;
}

/* STEP starts in the same way, and a long header may put the schema beyond the head. */
static bool has_signature(const vxl_import *import) {
    if (!vxl_starts_with(vxl_skip_space(import->head), "ISO-10303-21"))
        return false;
    const char *schema = strstr(import->head, "FILE_SCHEMA");
    const char *quote = schema ? strchr(schema, '\'') : NULL;
    return quote ? vxl_strncasecmp(quote + 1, "IFC", 3) == 0 : vxl_path_ends_in(import->path, ".ifc");
}

const vxl_reader vxl_ifc_reader = {VXL_NAMES(".ifc", ".ifczip", ".ifcxml"), has_signature, read_ifc,
                                   .may_fork = true};
