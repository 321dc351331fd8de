/* Compares the CPU's work for a job with the time that the host would spend to have a GPU do it. The GPU's
 * own time is left out, as it overlaps the host's. docs/command.md lists the same figures. */
#include "voxelize/job/estimate.h"

#include "voxelize/region.h"

/* These were measured on one AMD EPYC core with AVX2, with the bunny of 70,000 and of 1.1 million triangles
 * at heights from 64 to 4096. */
typedef struct cpu_costs {
    double triangle_seconds, voxel_seconds;
} cpu_costs;
static const cpu_costs one_colour = {80e-9, 3e-9};
static const cpu_costs several_colours = {250e-9, 20e-9};
static const cpu_costs textured = {700e-9, 20e-9};
static const cpu_costs dominant = {700e-9, 400e-9};
#define SPLIT_SECONDS_PER_TRIANGLE 70e-9 /* to share a region's triangles out among its children */
#define MASK_SECONDS_PER_VOXEL 1e-9      /* to make a chunk's child masks from its bricks */
#define COPY_SECONDS_PER_BYTE 0.1e-9

/* These are assumptions: a driver's first start with its shaders, PCI Express 3.0 with 16 lanes in practice,
 * and what a region holds on a card of 8 GiB. */
#define START_SECONDS 1.0
#define BUS_SECONDS_PER_BYTE 0.1e-9
#define REGION_VOXELS 11e6
#define REGION_TRIANGLES 5e6

static double cpu_seconds(const vxl_placement *placement, double triangles, double voxels) {
    const cpu_costs *costs = !vxl_is_shaded(placement)                       ? &one_colour
                             : placement->colour_mode == VXL_COLOUR_DOMINANT ? &dominant
                             : placement->scene->textures.count > 0          ? &textured
                                                                             : &several_colours;
    return triangles * costs->triangle_seconds + voxels * costs->voxel_seconds;
}

/* All meshes are uploaded, however little of them lies in the grid, and each only once. Texels are left out,
 * since how many a scene keeps depends on the cap on memory. */
static double uploaded_bytes(const vxl_scene *scene) {
    return (double)(scene->floats.count * sizeof(float) + scene->faces.count * sizeof(vxl_face) +
                    scene->instances.count * sizeof(vxl_affine));
}

/* A brick takes 16 bytes, and holds 16 voxels of a smooth surface. */
static double read_back_bytes(const vxl_placement *placement, double voxels) {
    return voxels * (1 + (double)vxl_bytes_of_values(placement) + (placement->has_ids ? 8 : 0));
}

/* One thread does all of this. Each level of splitting reads every triangle, and leaves a quarter of a
 * surface in a region. The driver copies what is uploaded, but what is read back is used where it arrives. */
static double host_seconds(const vxl_placement *placement, double triangles, double voxels) {
    const double regions = vxl_max(voxels / REGION_VOXELS, triangles / REGION_TRIANGLES);
    const double split_levels = regions > 1 ? ceil(log2(regions) / 2) : 0;
    return uploaded_bytes(placement->scene) * (COPY_SECONDS_PER_BYTE + BUS_SECONDS_PER_BYTE) +
           split_levels * triangles * SPLIT_SECONDS_PER_TRIANGLE +
           read_back_bytes(placement, voxels) * BUS_SECONDS_PER_BYTE + voxels * MASK_SECONDS_PER_VOXEL;
}

/* `gpu_worth_seconds` is the work that a usual CPU does while a GPU starts. */
static double break_even_seconds(const vxl_context *context, double on_host) {
    return context->gpu_worth_seconds * (START_SECONDS + on_host) / START_SECONDS;
}

vxl_status vxl_is_faster_on_gpu(vxl_context *context, const vxl_voxel_spec *spec, bool *is_faster) {
    vxl_placement placement;
    vxl_context quiet = {0};
    *is_faster = false;
    if (vxl_place(&quiet, spec, &placement) != VXL_OK)
        return VXL_OK;
    /* The scene's totals settle most jobs, without a pass over the triangles to see which lie in the grid. */
    if (cpu_seconds(&placement, (double)spec->scene->totals.usable_triangles, vxl_scene_voxels(&placement)) <
        break_even_seconds(context, 0))
        return VXL_OK;
    vxl_region whole;
    const vxl_status status = vxl_region_whole(context, &placement, &whole);
    const double triangles = (double)whole.triangles;
    *is_faster = cpu_seconds(&placement, triangles, whole.expected_voxels) >=
                 break_even_seconds(context, host_seconds(&placement, triangles, whole.expected_voxels));
    vxl_region_free(&whole);
    return status;
}
