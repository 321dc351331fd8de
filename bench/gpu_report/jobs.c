#include "jobs.h"

#include "scenes.h"
#include "table.h"

#include <stdio.h>
#include <stdlib.h>

/* A job that has had two runs and this much time gets no more, so that a slow device finishes too. */
#define SECONDS_FOR_RUNS 4.0

static const double whole_torus[6] = {-1.6, -1.6, -1.6, 1.6, 1.6, 1.6};
static const double part_of_torus[6] = {-0.3, -1.2, -0.25, 1.3, 0.9, 0.4};

typedef struct job_kind {
    const char *name;
    scene_kind scene;
    uint32_t halvings; /* of the usual side */
    uint32_t flags, solid, colour, channels;
    const double *bounds;
    uint64_t memory;
    bool is_dense;     /* the dense torus, on a grid of DENSE_SIDE */
    bool stays_on_gpu; /* through vxl_gl_voxelize(), and not vxl_voxelize() */
} job_kind;

enum { DENSE_SIDE = 8, ALL_SHADING = ((1 << SHADING_CHANNELS) - 1) << VXL_CHANNEL_NORMAL };

/* Under the least memory cap, the torus is too large for one buffer. So the host sets its triangles up. */
static const job_kind kinds[] = {
    {"one colour", SCENE_ONE_COLOUR},
    {"vertex colours", SCENE_VERTEX_COLOURS},
    {"textured", SCENE_TEXTURED},
    {"cut-out", SCENE_CUT_OUT},
    {"translucent", SCENE_TRANSLUCENT},
    {"seen colour", SCENE_LAYERS, .halvings = 1, .colour = VXL_COLOUR_SEEN},
    {"mean colour", SCENE_LAYERS, .halvings = 1, .colour = VXL_COLOUR_MEAN},
    {"dominant colour", SCENE_LAYERS, .halvings = 1, .colour = VXL_COLOUR_DOMINANT},
    {"four channels", SCENE_LAYERS, .halvings = 1, .channels = ALL_SHADING},
    {"thin", SCENE_TEXTURED, .flags = VXL_SHAPE_THIN},
    {"solid", SCENE_VERTEX_COLOURS, .halvings = 1, .solid = VXL_SOLID_FILLED},
    {"ids", SCENE_IDS},
    {"cut by bounds", SCENE_TEXTURED, .bounds = part_of_torus},
    {"far past the guard band", SCENE_FAR_CORNERS, .bounds = whole_torus},
    {"many triangles in few cells", SCENE_VERTEX_COLOURS, .is_dense = true},
    {"many regions under a 1 MiB cap", SCENE_VERTEX_COLOURS, .halvings = 1, .memory = VXL_MIN_MEMORY},
    {"vxl_gl_voxelize", SCENE_TEXTURED, .stays_on_gpu = true},
};

bool make_job(vxl_context *context, const vxl_scene *scene, uint32_t side, const double *bounds, job *work,
              verdict *found) {
    const vxl_grid_options options = {sizeof options, side, VXL_FIT_LONGEST, .bounds = bounds};
    *work = (job){scene, {sizeof work->grid}, {sizeof work->shape}};
    return succeeded(found, context, vxl_grid_fit(context, scene, &options, &work->grid));
}

uint64_t count_triangles(vxl_context *context, const vxl_scene *scene) {
    vxl_scene_info info = {sizeof info};
    return scene && vxl_scene_get_info(context, scene, &info) == VXL_OK ? info.triangles : 0;
}

static bool voxelize_in_engine(const devices *both, const job *work, voxel_list *list, double *seconds,
                               verdict *found) {
    *list = (voxel_list){0};
    vxl_gl_voxels *voxels = NULL;
    const double started = wall_clock();
    const vxl_status status =
        vxl_gl_voxelize(both->gpu, both->engine, work->scene, &work->grid, &work->shape, &voxels);
    *seconds = wall_clock() - started;
    const bool is_listed = succeeded(found, both->gpu, status) && read_back(both, voxels, list, found);
    vxl_gl_voxels_destroy(both->engine, voxels);
    return is_listed;
}

static void keep_least(double *least, double seconds) {
    if (*least == 0 || seconds < *least)
        *least = seconds;
}

/* Returns how many runs matched. Sums on the GPU are integers, so its runs must also be identical to one
 * another. That shows a race which changes too few colours to move their mean. */
static int compare_runs(const devices *both, const job *work, bool stays_on_gpu, int most_runs,
                        table_row *row, verdict *found) {
    const double started = wall_clock();
    voxel_list earlier = {0};
    int runs = 0;
    for (; runs < most_runs && (runs < 2 || wall_clock() - started < SECONDS_FOR_RUNS); runs++) {
        voxel_list cpu = {0};
        voxel_list gpu = {0};
        double cpu_seconds = 0;
        double gpu_seconds = 0;
        if (voxelize_to_list(both->cpu, work, &cpu, &cpu_seconds, found) &&
            (stays_on_gpu ? voxelize_in_engine(both, work, &gpu, &gpu_seconds, found)
                          : voxelize_to_list(both->gpu, work, &gpu, &gpu_seconds, found)) &&
            compare_with_cpu(&cpu, &gpu, found) && runs > 0 && !are_identical(&earlier, &gpu))
            note_problem(found, "values differ between the GPU's runs %d and %d", runs, runs + 1);
        row->voxels = cpu.count;
        free_list(&cpu);
        free_list(&earlier);
        earlier = gpu;
        if (found->problem[0])
            break;
        keep_least(&row->cpu_seconds, cpu_seconds);
        keep_least(&row->gpu_seconds, gpu_seconds);
    }
    free_list(&earlier);
    return runs;
}

/* `found` may have a problem already, and the job then only gets its row. */
static void compare_kind(const devices *both, const job_sizes *sizes, const job_kind *kind,
                         const vxl_scene *scene, verdict *found) {
    const uint32_t side = kind->is_dense ? DENSE_SIDE : sizes->side >> kind->halvings;
    char name[300];
    snprintf(name, sizeof name, "%s, at %u", kind->name, side);
    table_row row = {name, count_triangles(both->cpu, scene)};
    job work;
    int runs = 0;
    if (!found->problem[0] && make_job(both->cpu, scene, side, kind->bounds, &work, found)) {
        work.shape.flags = kind->flags;
        work.shape.solid = kind->solid;
        work.shape.colour = kind->colour;
        work.shape.channels = kind->channels;
        runs = compare_runs(both, &work, kind->stays_on_gpu, sizes->runs, &row, found);
    }
    print_verdict(row, found, runs);
}

static void compare_under_cap(const devices *both, const job_sizes *sizes, const job_kind *kind,
                              const vxl_scene *scene, verdict *found) {
    devices capped = {0};
    if (create_context("cpu", kind->memory, &capped.cpu, found))
        create_context(both->id, kind->memory, &capped.gpu, found);
    compare_kind(&capped, sizes, kind, scene, found);
    close_devices(&capped);
}

void compare_generated_jobs(const devices *both, const job_sizes *sizes) {
    for (const job_kind *kind = kinds; kind < kinds + sizeof kinds / sizeof *kinds; kind++) {
        const scene_recipe recipe = {kind->scene, kind->is_dense ? sizes->dense_segments : sizes->segments};
        verdict found = {.has_cut_outs = kind->scene == SCENE_CUT_OUT};
        vxl_scene *scene = NULL;
        succeeded(&found, both->cpu, generate_scene(both->cpu, recipe, &scene));
        (kind->memory ? compare_under_cap : compare_kind)(both, sizes, kind, scene, &found);
        vxl_scene_destroy(scene);
    }
}

/* A blended texture counts too, since it cuts the surface away where its alpha is 0. */
static bool may_have_cut_outs(vxl_context *context, const vxl_scene *scene) {
    vxl_scene_info info = {sizeof info};
    bool may = false;
    if (vxl_scene_get_info(context, scene, &info) != VXL_OK)
        return false;
    for (uint32_t i = 1; i <= info.textures; i++) {
        vxl_texture_desc texture = {sizeof texture};
        may |= vxl_scene_get_texture(context, scene, i, &texture) == VXL_OK &&
               texture.alpha_mode != VXL_ALPHA_OPAQUE;
    }
    for (uint64_t i = 0; i < info.meshes; i++) {
        vxl_mesh_desc mesh = {sizeof mesh};
        may |= vxl_scene_get_mesh(context, scene, i, &mesh) == VXL_OK && mesh.alpha_cutoff > 0;
    }
    return may;
}

void compare_model(const devices *both, const job_sizes *sizes, const char *name, const vxl_scene *scene) {
    compare_kind(both, sizes, &(job_kind){name}, scene,
                 &(verdict){.has_cut_outs = may_have_cut_outs(both->cpu, scene)});
}

typedef struct moving_scene {
    vxl_gl_scene *resident;
    vxl_gl_voxels *voxels;
    GLuint buffer; /* stands for an engine's vertex buffer */
    job work;
} moving_scene;

/* Positions come from the host's memory in even frames, and from a buffer in odd ones. */
static vxl_status submit_frame(const devices *both, const moving_scene *moving, scene_recipe recipe) {
    double transforms[MOVING_INSTANCES][12];
    moving_transforms(recipe.frame, transforms);
    vxl_gl_positions positions = {sizeof positions};
    float *moved = torus_positions(recipe, &positions.vertex_count);
    if (recipe.frame % 2 == 0) {
        positions.data = moved;
    } else {
        positions.buffer = moving->buffer;
        both->gl.NamedBufferData(moving->buffer, (GLsizeiptr)(3 * sizeof *moved * positions.vertex_count),
                                 moved, GL_STREAM_DRAW);
    }
    vxl_status status = vxl_gl_scene_set_positions(both->gpu, both->engine, moving->resident, 0, &positions);
    free(moved);
    if (status == VXL_OK)
        status = vxl_gl_scene_set_transforms(both->gpu, both->engine, moving->resident, 0, MOVING_INSTANCES,
                                             (const double *)transforms);
    if (status == VXL_OK)
        status = vxl_gl_submit(both->gpu, both->engine, moving->resident, &moving->work.grid,
                               &moving->work.shape, moving->voxels);
    return status;
}

/* The CPU gets a new scene that is generated in the frame's pose. */
static bool compare_frame(const devices *both, const moving_scene *moving, scene_recipe recipe,
                          table_row *row, verdict *found) {
    const double started = wall_clock();
    if (!succeeded(found, both->gpu, submit_frame(both, moving, recipe)) ||
        !succeeded(found, both->gpu, vxl_gl_wait(both->gpu, both->engine, moving->voxels)))
        return false;
    const double gpu_seconds = wall_clock() - started;
    double cpu_seconds = 0;
    vxl_scene *posed = NULL;
    voxel_list cpu = {0};
    voxel_list gpu = {0};
    const bool does_match = succeeded(found, both->cpu, generate_scene(both->cpu, recipe, &posed)) &&
                            voxelize_to_list(both->cpu, &(job){posed, moving->work.grid, moving->work.shape},
                                             &cpu, &cpu_seconds, found) &&
                            read_back(both, moving->voxels, &gpu, found) &&
                            compare_with_cpu(&cpu, &gpu, found);
    row->voxels = cpu.count;
    keep_least(&row->cpu_seconds, cpu_seconds);
    keep_least(&row->gpu_seconds, gpu_seconds);
    free_list(&cpu);
    free_list(&gpu);
    vxl_scene_destroy(posed);
    return does_match;
}

/* Every third frame is submitted and never waited for, so the next one is queued behind it. */
static int compare_frames(const devices *both, const moving_scene *moving, scene_recipe recipe, int most_runs,
                          table_row *row, verdict *found) {
    int runs = 0;
    for (recipe.frame = 1; runs < most_runs && !found->problem[0]; recipe.frame++) {
        if (recipe.frame % 3 == 0)
            succeeded(found, both->gpu, submit_frame(both, moving, recipe));
        else
            runs += compare_frame(both, moving, recipe, row, found);
    }
    return runs;
}

void compare_moving_scene(const devices *both, const job_sizes *sizes) {
    const scene_recipe recipe = {SCENE_MOVING, sizes->segments};
    char name[80];
    snprintf(name, sizeof name, "frames with moved instances and vertices, at %u", sizes->side);
    table_row row = {name};
    verdict found = {0};
    vxl_scene *scene = NULL;
    moving_scene moving = {0};
    both->gl.CreateBuffers(1, &moving.buffer);
    int runs = 0;
    if (succeeded(&found, both->cpu, generate_scene(both->cpu, recipe, &scene)) &&
        make_job(both->cpu, scene, sizes->side, whole_torus, &moving.work, &found) &&
        succeeded(&found, both->gpu, vxl_gl_scene_create(both->gpu, both->engine, scene, &moving.resident)) &&
        succeeded(&found, both->gpu, vxl_gl_voxels_create(both->gpu, both->engine, 0, &moving.voxels))) {
        /* The tori cross, and a frame's seen colour lacks the CPU's test of what is outside. */
        moving.work.shape.colour = VXL_COLOUR_MEAN;
        runs = compare_frames(both, &moving, recipe, sizes->runs + 1, &row, &found);
    }
    row.triangles = count_triangles(both->cpu, scene);
    print_verdict(row, &found, runs);
    vxl_gl_voxels_destroy(both->engine, moving.voxels);
    vxl_gl_scene_destroy(both->engine, moving.resident);
    both->gl.DeleteBuffers(1, &moving.buffer);
    vxl_scene_destroy(scene);
}
