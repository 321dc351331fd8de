/* KHR_draco_mesh_compression: primitives whose indices and attributes Draco decodes. */
#include "base/library.h"
#include "base/task_queue.h"
#include "import/gltf/primitive.h"

static const vxl_json *extension_of(const vxl_json *primitive) {
    return vxl_gltf_extension(primitive, VXL_GLTF_DRACO);
}

/* In real files the accessors' counts and types can differ from the stream's, so the stream decides. */
vxl_status vxl_gltf_draco_attribute(const vxl_gltf *gltf, const vxl_gltf_primitive *primitive,
                                    const char *name, vxl_gltf_accessor *accessor) {
    const vxl_json *id = vxl_json_member(vxl_json_member(extension_of(primitive->json), "attributes"), name);
    const vxl_draco_mesh *mesh = primitive->draco;
    if (!id)
        return VXL_OK;
    for (size_t i = 0; i < mesh->attribute_count; i++) {
        const vxl_draco_attribute *found = &mesh->attributes[i];
        if (found->id == vxl_json_natural(id) && found->type != 0) {
            *accessor = (vxl_gltf_accessor){found->values,         .count = mesh->vertex_count,
                                            .width = found->width, .stride = found->stride,
                                            .type = found->type,   .normalized = accessor->normalized};
            return VXL_OK;
        }
    }
    return VXL_GLTF_FAIL(gltf, "the Draco data of meshes[%zu] has no %s of a type that glTF allows",
                         vxl_gltf_mesh_number(gltf, primitive), name);
}

#ifdef VXL_HAS_DRACO

typedef struct draco_job {
    vxl_gltf_primitive *primitive;
    vxl_gltf_bytes stream;
    vxl_draco_result result;
} draco_job;

typedef VXL_LIST(draco_job) draco_jobs;

bool vxl_gltf_needs_draco(const vxl_gltf *gltf) {
    for (size_t i = 0; i < vxl_gltf_length(gltf, VXL_GLTF_MESHES); i++) {
        const vxl_json *primitives =
            vxl_json_member(&gltf->arrays[VXL_GLTF_MESHES]->children[i], "primitives");
        for (size_t k = 0; k < vxl_json_length(primitives); k++) {
            if (extension_of(&primitives->children[k]))
                return true;
        }
    }
    return false;
}

static vxl_status add_job(vxl_gltf *gltf, vxl_gltf_primitive *primitive, draco_jobs *jobs) {
    const vxl_json *view = NULL;
    draco_job job = {primitive};
    VXL_TRY(vxl_gltf_item(gltf, VXL_GLTF_VIEWS, vxl_json_member(extension_of(primitive->json), "bufferView"),
                          &view));
    VXL_TRY(vxl_gltf_view(gltf, view, &job.stream));
    primitive->mode = VXL_GLTF_TRIANGLES; /* as Draco gives even what was a strip */
    return VXL_APPEND(gltf->context, *jobs, &job, 1);
}

static void run_job(void *jobs, size_t index) {
    draco_job *job = (draco_job *)jobs + index;
    job->result = vxl_draco_decode(job->stream.data, job->stream.count, &job->primitive->draco);
}

static vxl_status review_job(const vxl_gltf *gltf, const draco_job *job) {
    static const char *const causes[] = {
        [VXL_DRACO_DAMAGED] = "is damaged; export it again",
        [VXL_DRACO_OTHER_VERSION] = "is of a version that this build's Draco lacks; export it without Draco",
        [VXL_DRACO_NO_MEMORY] = "ran Draco out of memory, so it is damaged or too large"};
    if (job->result == VXL_DRACO_OK)
        return VXL_OK;
    return VXL_FAIL(gltf->context, job->result == VXL_DRACO_NO_MEMORY ? VXL_ERROR_MEMORY : VXL_ERROR_DATA,
                    "the Draco data of meshes[%zu] %s", vxl_gltf_mesh_number(gltf, job->primitive),
                    causes[job->result]);
}

static void limit_process(const vxl_import *import, uint64_t bytes) {
    if (import->allow)
        import->allow(bytes);
}

static vxl_status decode_all(vxl_gltf *gltf, vxl_gltf_primitive *primitives, size_t count, draco_jobs *jobs) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (!extension_of(primitives[i].json))
            continue;
        VXL_TRY(add_job(gltf, &primitives[i], jobs));
        bytes += jobs->at[jobs->count - 1].stream.count;
    }
    limit_process(gltf->import, bytes);
    const vxl_status status = vxl_parallel(gltf->context, (vxl_progress_range){VXL_STAGE_LOAD, 0.1, 0.4},
                                           jobs->count, run_job, jobs->at);
    limit_process(gltf->import, UINT64_MAX);
    VXL_TRY(status);
    for (size_t i = 0; i < jobs->count; i++)
        VXL_TRY(review_job(gltf, &jobs->at[i]));
    return VXL_OK;
}

vxl_status vxl_gltf_decode_draco(vxl_gltf *gltf, vxl_gltf_primitive *primitives, size_t count) {
    draco_jobs jobs = {0};
    const vxl_status status = decode_all(gltf, primitives, count, &jobs);
    free(jobs.at);
    return status;
}

void vxl_gltf_free_draco(vxl_gltf_primitive *primitives, size_t count) {
    for (size_t i = 0; i < count; i++)
        vxl_draco_free(primitives[i].draco);
}

#else

bool vxl_gltf_needs_draco(__attribute__((unused)) const vxl_gltf *gltf) {
    return false;
}

/* A file may have the plain values as well. */
vxl_status vxl_gltf_decode_draco(vxl_gltf *gltf, vxl_gltf_primitive *primitives, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const vxl_json *positions = NULL;
        if (!extension_of(primitives[i].json))
            continue;
        VXL_TRY(vxl_gltf_item(gltf, VXL_GLTF_ACCESSORS, vxl_json_member(primitives[i].attributes, "POSITION"),
                              &positions));
        if (!vxl_json_member(positions, "bufferView"))
            return VXL_FAIL_WITHOUT(gltf->context, "compressed with " VXL_GLTF_DRACO, "Draco");
    }
    return VXL_OK;
}

void vxl_gltf_free_draco(__attribute__((unused)) vxl_gltf_primitive *primitives,
                         __attribute__((unused)) size_t count) {
}

#endif
