#include "import/points/loading.h"

#include "scene/axes.h"

#include <inttypes.h>

vxl_status vxl_copy_range(vxl_context *context, const vxl_input *input, size_t offset, size_t most,
                          vxl_mapping *copy) {
    *copy = (vxl_mapping){0};
    VXL_TRY(vxl_map_zeros(context, vxl_min_size(input->bytes - offset, most), copy));
    return vxl_input_read(context, input, offset, copy->data, copy->bytes);
}

vxl_status vxl_read_as_utf8(vxl_import *import, vxl_status (*read)(vxl_import *import)) {
    if (!vxl_is_utf16(import->head))
        return read(import);
    vxl_mapping text;
    VXL_TRY(vxl_load_input(import->context, &import->file, &text));
    vxl_status status = vxl_decode_text(import->context, &text);
    const vxl_input file = import->file;
    import->file = vxl_input_from_memory(import->path, text.data, text.bytes);
    if (status == VXL_OK)
        status = read(import);
    import->file = file;
    vxl_unmap(&text);
    return status;
}

static vxl_status check_count(const vxl_import *import, const vxl_cloud_file *file,
                              const vxl_point_pass *pass) {
    if (file->has_count && pass->points != file->count)
        return VXL_FAIL(import->context, VXL_ERROR_DATA,
                        "its header announces %" PRIu64 " points, but it has %" PRIu64 "; %s", file->count,
                        pass->points,
                        pass->points < file->count ? "it is truncated" : "one of the two is wrong");
    if (pass->announced > 0 && pass->points != pass->announced)
        VXL_WARN(import, "it announces %" PRIu64 " points, but has %" PRIu64 "%s", pass->announced,
                 pass->points, pass->points < pass->announced ? ", so it may be truncated" : "");
    return VXL_OK;
}

static float full_colour_of(vxl_colour_scale scale, float brightest) {
    if (scale == VXL_WHOLE_OR_UNUSED && brightest == 0)
        return 0;
    if (scale == VXL_ANY_SCALE && brightest <= VXL_BRIGHTEST_SHARE)
        return 1;
    return brightest <= 2 * UINT8_MAX ? UINT8_MAX : UINT16_MAX;
}

/* Memory that the source does not own lasts only as long as the import. */
static bool must_hold(const vxl_import *import, const vxl_cloud_file *file, unsigned attributes) {
    const vxl_input *input = &file->source->input;
    return !(import->flags & VXL_LOAD_STREAM_POINTS) || (input->data && !input->owns_data) ||
           (file->is_slow &&
            file->count <= import->context->budget.cpu_chunks / vxl_held_point_bytes(attributes));
}

static vxl_status read_cloud(vxl_import *import, const vxl_cloud_file *file, vxl_cloud *cloud) {
    vxl_context *context = import->context;
    const unsigned attributes = cloud->source->attributes &
                                (VXL_POINT_COLOURS | (vxl_wants_normals(import) ? VXL_POINT_NORMALS : 0U));
    const vxl_point_pass blank = {.threads = vxl_point_threads(context, cloud->source),
                                  .attributes = attributes & VXL_POINT_COLOURS,
                                  .stage = VXL_STAGE_LOAD,
                                  .to = 0.9};
    vxl_point_pass first = blank;
    if (!file->is_held && must_hold(import, file, attributes)) {
        vxl_point_pass second = blank;
        first.attributes = attributes;
        first.to = second.from = 0.8;
        VXL_TRY(vxl_hold_points(context, &cloud->source, &first));
        VXL_TRY(vxl_measure_cloud(context, cloud, &second));
    } else {
        VXL_TRY(vxl_measure_cloud(context, cloud, &first));
    }
    VXL_TRY(check_count(import, file, &first));
    if (cloud->points == 0)
        return VXL_FAIL(context, VXL_ERROR_EMPTY, "%s",
                        first.points > 0 ? "none of its points is valid" : "it has no points");
    if (cloud->points < first.points && !file->has_gaps)
        VXL_WARN(import, "points that are not finite are skipped: %" PRIu64 " of %" PRIu64,
                 first.points - cloud->points, first.points);
    if (attributes & VXL_POINT_COLOURS)
        cloud->full_colour = full_colour_of(file->scale, cloud->brightest);
    return VXL_OK;
}

typedef struct cell_search {
    double least_step; /* between one point and the next, along any axis */
    size_t parts;
} cell_search;

static bool is_first_part(void *user, const vxl_bounds *part) {
    (void)part;
    return ((cell_search *)user)->parts++ == 0;
}

static vxl_status measure_steps(void *user, vxl_point_reader *reader) {
    cell_search *own = user;
    for (int axis = 0; axis < 3; axis++) {
        const double *places = reader->block.positions[axis];
        for (size_t i = 1; i < reader->block.count; i++) {
            const double step = fabs(places[i] - places[i - 1]);
            own->least_step = step > 0 && step < own->least_step ? step : own->least_step;
        }
    }
    return VXL_OK;
}

/* For a cloud of cells' centres, in which neighbours follow each other. */
static vxl_status measure_cells(vxl_context *context, vxl_cloud *cloud) {
    cell_search own = {HUGE_VAL};
    VXL_TRY(vxl_read_points(
        context, cloud->source,
        &(vxl_point_pass){measure_steps, &own, 1, 0, VXL_STAGE_LOAD, 0.9, 0.9, is_first_part}));
    cloud->cell_size = isfinite(own.least_step) ? own.least_step : 0;
    /* Centres may all lie on the boundaries of a new grid, where rounding must not put some below them. */
    const double step = cloud->float_step;
    return vxl_clouds_transform(context, &(vxl_clouds){cloud, 1},
                                &(vxl_affine){{{1, 0, 0, step}, {0, 1, 0, step}, {0, 0, 1, step}}});
}

static vxl_status add_cloud(vxl_import *import, const vxl_cloud_file *file, vxl_cloud *cloud) {
    cloud->name = vxl_strdup(import->path);
    if (!cloud->name)
        return VXL_OUT_OF_MEMORY(import->context);
    vxl_point_source *source = cloud->source;
    if (!source->input.data && !file->is_held)
        source->input = (vxl_input){cloud->name, .bytes = import->file.bytes, .version = import->file.version,
                                    .data = import->file.data};
    if (file->is_z_up) {
        import->scene->conversion = VXL_FROM_Z_UP;
        cloud->to_world = vxl_conversion_affine(&import->scene->conversion);
    }
    VXL_TRY(read_cloud(import, file, cloud));
    VXL_TRY(file->has_centres ? measure_cells(import->context, cloud) : VXL_OK);
    return vxl_clouds_add(import->context, &import->scene->clouds, cloud);
}

vxl_status vxl_import_cloud(vxl_import *import, vxl_cloud_file file) {
    vxl_cloud cloud = {file.source, .to_world = VXL_IDENTITY, .has_floats = file.has_floats};
    const vxl_status status = add_cloud(import, &file, &cloud);
    vxl_cloud_free(&cloud);
    return status;
}
