/* An IFC's unit of length, and how far from the origin it reaches. */
#include "base/text.h"
#include "import/ifc/ifc.h"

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
        if (strncmp(prefix, prefixes[i].name, strlen(prefixes[i].name)) == 0)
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

double vxl_ifc_metres(const vxl_step *step) {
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
        if (strncmp(vxl_entity_argument(unit, 1), kind, strlen(kind)) == 0) {
            const double metres = metres_in(step, unit);
            return metres >= 1e-18 && metres <= 1e18 ? metres : 0;
        }
    }
    return 1;
}

double vxl_ifc_reach(const vxl_step *step) {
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
