/* The resident scenes of <voxelizer/gl.h>, whose instances and vertices the caller may move. */
#include "voxelize/gl/caller_context.h"

#include <inttypes.h>
#include <shader_sources.h>

enum { POSITION_BYTES = 3 * sizeof(float) };

static void free_scene(vxl_device *device, vxl_gl_scene *resident) {
    vxl_device_scene_free(device, &resident->on_device);
    VXL_FREE_ALL(resident->meshes.at, resident);
}

static vxl_status upload_all_faces(vxl_device *device, const vxl_scene *scene, vxl_device_scene *onto) {
    vxl_spans spans = {0};
    VXL_TRY(VXL_RESERVE(device->context, spans, scene->instances.count));
    for (uint32_t i = 0; i < scene->instances.count; i++)
        spans.at[spans.count++] =
            (vxl_span){i, 0, vxl_faces_to_try(&scene->meshes.at[scene->instances.at[i].mesh], true)};
    const vxl_status status = vxl_upload_spans(device, scene, &spans, onto);
    free(spans.at);
    return status;
}

static vxl_status upload_scene(vxl_device *device, const vxl_scene *scene, vxl_gl_scene *resident) {
    const uint64_t largest = vxl_largest_geometry_buffer(scene);
    if (largest > device->binding_limit)
        return VXL_FAIL(device->context, VXL_ERROR_LIMIT,
                        "a resident scene needs a buffer of %" PRIu64
                        " bytes, but one buffer holds %zu; use vxl_gl_voxelize()",
                        largest, device->binding_limit);
    resident->appearances = vxl_inspect_appearances(scene, true);
    resident->lacks = vxl_scene_lacks(scene);
    resident->projected_area = scene->totals.projected_area;
    resident->instance_count = scene->instances.count;
    resident->float_count = scene->floats.count;
    for (const vxl_mesh *mesh = scene->meshes.at; mesh != VXL_END(scene->meshes); mesh++)
        VXL_TRY(VXL_PUSH(device->context, resident->meshes,
                         (vxl_gl_mesh_layout){(uint32_t)mesh->first_float, mesh->vertex_count, mesh->stride,
                                              mesh->offsets[VXL_SLOT_NORMAL]}));
    VXL_TRY(vxl_upload_geometry(device, scene, &resident->on_device));
    VXL_TRY(upload_all_faces(device, scene, &resident->on_device));
    const bool may_be_textured = resident->appearances.varying != VXL_WITH_NORMAL;
    VXL_TRY(vxl_upload_texels(device, scene, may_be_textured, &resident->on_device));
    return vxl_device_check(device);
}

vxl_status vxl_gl_scene_create(vxl_context *context, vxl_gl *gl, const vxl_scene *scene,
                               vxl_gl_scene **resident) {
    VXL_REQUIRE_TO_CREATE(context, resident, gl && scene);
    VXL_TRY(vxl_refuse_clouds(context, &scene->clouds, "a resident scene", "use vxl_voxelize()"));
    VXL_TRY(VXL_ALLOCATE(context, *resident, 1));
    (*resident)->owner = gl;
    vxl_device *device = vxl_gl_enter(context, gl);
    const vxl_status status = upload_scene(device, scene, *resident);
    if (status != VXL_OK) {
        free_scene(device, *resident);
        *resident = NULL;
    }
    return vxl_gl_leave(gl, status);
}

void vxl_gl_scene_destroy(vxl_gl *gl, vxl_gl_scene *resident) {
    if (!gl || !resident)
        return;
    /* A submission that fails here stays pending, and says so when it is next polled. */
    vxl_context quiet = {0};
    for (vxl_gl_voxels *voxels = resident->owner->results; voxels; voxels = voxels->next) {
        if (voxels->latest.scene == resident) {
            vxl_gl_collect(&quiet, voxels, true);
            voxels->latest.scene = NULL;
        }
    }
    free_scene(&resident->owner->regions.engine.device, resident);
}

/* A submission that is not done may need a second try, so it gets a copy of what is about to change. */
static vxl_status copy_for_submissions(vxl_gl *gl, const vxl_gl_scene *resident, bool of_vertices) {
    vxl_device *device = &gl->regions.engine.device;
    const vxl_buffer *from = of_vertices ? &resident->on_device.vertices : &resident->on_device.transforms;
    const size_t bytes =
        of_vertices ? resident->float_count * sizeof(float) : resident->instance_count * sizeof(vxl_affine);
    for (vxl_gl_voxels *voxels = gl->results; voxels; voxels = voxels->next) {
        vxl_gl_submission *latest = &voxels->latest;
        vxl_buffer *copy = of_vertices ? &latest->vertices : &latest->transforms;
        bool *has_copy = of_vertices ? &latest->has_vertices : &latest->has_transforms;
        if (latest->scene != resident || !voxels->is_pending || *has_copy)
            continue;
        VXL_TRY(vxl_buffer_copy(device, copy, 0, bytes, from));
        *has_copy = true;
    }
    return VXL_OK;
}

static vxl_status set_transforms(vxl_gl *gl, vxl_gl_scene *resident, size_t first, size_t count,
                                 const double *transforms) {
    vxl_device *device = &gl->regions.engine.device;
    VXL_TRY(copy_for_submissions(gl, resident, false));
    VXL_TRY(vxl_buffer_upload(device, &resident->on_device.transforms, first * sizeof(vxl_affine),
                              count * sizeof(vxl_affine), transforms));
    return vxl_device_check(device);
}

vxl_status vxl_gl_scene_set_transforms(vxl_context *context, vxl_gl *gl, vxl_gl_scene *resident,
                                       uint64_t first, uint64_t count, const double *transforms) {
    enum { NUMBERS = sizeof(vxl_affine) / sizeof(double) };
    VXL_REQUIRE(context, gl && resident && (transforms || count == 0));
    VXL_TRY(vxl_gl_check_owner(context, gl, resident->owner));
    if (first > resident->instance_count || count > resident->instance_count - first)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "%" PRIu64 " transforms from instance %" PRIu64 " on pass the scene's %zu instances",
                        count, first, resident->instance_count);
    for (size_t i = 0; i < count * NUMBERS; i++) {
        if (!isfinite(transforms[i]))
            return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                            "the transform of instance %" PRIu64 " is not finite", first + i / NUMBERS);
    }
    vxl_gl_enter(context, gl);
    return vxl_gl_leave(gl, set_transforms(gl, resident, (size_t)first, (size_t)count, transforms));
}

/* Positions go through a buffer of ours, which frees the caller from the limits and the alignment of a
 * binding. */
static vxl_status stage_positions(vxl_gl *gl, const vxl_gl_positions *positions) {
    vxl_device *device = &gl->regions.engine.device;
    const uint64_t bytes = (uint64_t)(positions->vertex_count - 1) * positions->stride + POSITION_BYTES;
    if (positions->data)
        return vxl_buffer_upload(device, &gl->new_positions, 0, bytes, positions->data);
    VXL_TRY(vxl_check_callers_buffer(device, "the array of positions", positions->buffer, positions->offset,
                                     bytes));
    VXL_TRY(vxl_buffer_reserve(device, &gl->new_positions, bytes, 0));
    device->gl.CopyNamedBufferSubData(positions->buffer, gl->new_positions.name, (GLintptr)positions->offset,
                                      0, (GLsizeiptr)bytes);
    return VXL_OK;
}

/* `offset` is that of the position or the normal in each vertex. */
static vxl_status copy_vectors(vxl_gl *gl, vxl_gl_scene *resident, const vxl_gl_mesh_layout *mesh,
                               uint32_t offset, const vxl_gl_positions *positions) {
    vxl_device *device = &gl->regions.engine.device;
    VXL_TRY(stage_positions(gl, positions));
    VXL_TRY(copy_for_submissions(gl, resident, true));
    const vxl_gl_pass pass = {
        VXL_SHADER(copy_positions),
        /* The shader ignores the counters, but their binding must have a buffer. */
        {&gl->new_positions, &resident->on_device.vertices, [VXL_COUNTERS_BINDING] = &gl->new_positions},
        {.pass_list = VXL_NO_LIST,
         .element_count = positions->vertex_count,
         .own = {positions->stride / sizeof(float),
                 mesh->first_float + positions->first_vertex * mesh->stride + offset, mesh->stride}}};
    device->is_uninterruptible = true;
    const vxl_status status =
        vxl_device_run(device, &pass, vxl_groups_for(positions->vertex_count, VXL_GROUP_SIZE), 1);
    device->is_uninterruptible = false;
    return status == VXL_OK ? vxl_device_check(device) : status;
}

static vxl_status set_vectors(vxl_context *context, vxl_gl *gl, vxl_gl_scene *resident, uint64_t mesh,
                              bool are_normals, const vxl_gl_positions *positions) {
    VXL_TRY(vxl_gl_check_owner(context, gl, resident->owner));
    vxl_gl_positions ours;
    VXL_TRY(vxl_struct_read(context, "vxl_gl_positions", positions, &ours, sizeof ours));
    VXL_TRY(vxl_struct_refuse(context, "vxl_gl_positions", ours.reserved));
    ours.stride = ours.stride ? ours.stride : POSITION_BYTES;
    if (mesh >= resident->meshes.count)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "there is no mesh %" PRIu64 ": the scene has %zu", mesh,
                        resident->meshes.count);
    const vxl_gl_mesh_layout *layout = &resident->meshes.at[mesh];
    if (are_normals && !layout->normal_offset)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "mesh %" PRIu64 " has no normals; it uses those of its faces", mesh);
    if ((uint64_t)ours.first_vertex + ours.vertex_count > layout->vertex_count)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "%" PRIu32 " positions from vertex %" PRIu32 " on pass the mesh's %" PRIu32
                        " vertices",
                        ours.vertex_count, ours.first_vertex, layout->vertex_count);
    if (!ours.data == !ours.buffer || ours.stride < POSITION_BYTES || ours.stride % sizeof(float) != 0)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT,
                        "vxl_gl_positions needs either `data` or `buffer`, and a stride that is 0, or a "
                        "multiple of 4 from 12 on");
    if (ours.data && ours.offset != 0)
        return VXL_FAIL(context, VXL_ERROR_ARGUMENT, "vxl_gl_positions.offset is for `buffer` only");
    if (ours.vertex_count == 0)
        return VXL_OK;
    vxl_gl_enter(context, gl);
    return vxl_gl_leave(gl,
                        copy_vectors(gl, resident, layout, are_normals ? layout->normal_offset : 0, &ours));
}

vxl_status vxl_gl_scene_set_positions(vxl_context *context, vxl_gl *gl, vxl_gl_scene *resident, uint64_t mesh,
                                      const vxl_gl_positions *positions) {
    VXL_REQUIRE(context, gl && resident && positions);
    return set_vectors(context, gl, resident, mesh, false, positions);
}

vxl_status vxl_gl_scene_set_normals(vxl_context *context, vxl_gl *gl, vxl_gl_scene *resident, uint64_t mesh,
                                    const vxl_gl_positions *normals) {
    VXL_REQUIRE(context, gl && resident && normals);
    return set_vectors(context, gl, resident, mesh, true, normals);
}
