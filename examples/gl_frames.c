/* Voxelizes a moving model in every frame, and ray-marches the octree, without waiting for the GPU: a bar
 * turns above a chequered sheet, in which our own compute shader makes waves. The last frame is written.
 * gl_frames FRAMES > picture.ppm */
#include "headless_gl.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <voxelizer/gl.h>

enum { SHEET, BAR }; /* the numbers of the meshes, and of their instances */
enum { SHEET_SIDE = 32, SHEET_VERTICES = SHEET_SIDE * SHEET_SIDE }; /* in vertices */
enum { GRID_SIDE = 96, PICTURE_SIDE = 256, GROUP_SIDE = 8 };
static const double seconds_per_frame = 1.0 / 16;

/* The grid spans -1 to 1 on each axis. */
static const vxl_grid grid = {.struct_size = sizeof grid,
                              .size = {GRID_SIDE, GRID_SIDE, GRID_SIDE},
                              .origin = {-1, -1, -1},
                              .voxel_size = 2.0 / GRID_SIDE};

/* Each invocation writes one of the sheet's vertices. */
static const char wave_source[] =
    "layout(std430, binding = 0) writeonly buffer Positions { vec4 positions[]; };\n"
    "layout(location = 0) uniform float seconds;\n"
    "void main() {\n"
    "    uvec2 at = gl_GlobalInvocationID.xy, side = gl_NumWorkGroups.xy * gl_WorkGroupSize.xy;\n"
    "    vec2 point = 2.0 * vec2(at) / vec2(side - 1u) - 1.0;\n"
    "    float height = 0.15 * min(seconds, 1.0) * sin(7.0 * point.x - 4.0 * seconds);\n"
    "    positions[at.y * side.x + at.x] = vec4(point.x, height - 0.49, point.y, 1.0);\n"
    "}\n";

/* Each invocation follows one pixel's ray, and one to the sun. The header says how deep the octree is, so the
 * host need not know what the buffer holds. */
static const char draw_source[] =
    "layout(std430, binding = 0) readonly buffer Nodes { uint nodes[]; };\n"
    "layout(std430, binding = 1) readonly buffer Header { uint voxels, words, levels, submission; };\n"
    "layout(std430, binding = 2) writeonly buffer Pixels { uint pixels[]; };\n"
    "layout(location = 0) uniform int cells;\n"
    "uint vxl_node(uint index) { return nodes[index]; }\n"
    "bool trace(vec3 origin, vec3 direction, out vxl_hit hit) {\n"
    "    vxl_walk walk = vxl_walk_begin(levels, ivec3(0), ivec3(cells), origin, direction, 0.0, 1e30);\n"
    "    return vxl_walk_next(walk, hit);\n"
    "}\n"
    "void main() {\n"
    "    const vec3 forward = vec3(0.0, -0.6, -0.8), up = vec3(0.0, 0.8, -0.6), sun = vec3(0.48, 0.8, "
    "0.36);\n"
    "    uvec2 at = gl_GlobalInvocationID.xy, side = gl_NumWorkGroups.xy * gl_WorkGroupSize.xy;\n"
    "    vec2 screen = (vec2(at) + 0.5) / vec2(side) - 0.5;\n"
    "    vec3 eye = float(cells) * (vec3(0.5, 0.35, 0.5) - 2.0 * forward);\n"
    "    vec3 direction = forward + 0.7 * (vec3(screen.x, 0.0, 0.0) - screen.y * up);\n"
    "    vec3 colour = vec3(1.0);\n"
    "    vxl_hit hit, blocker;\n"
    "    if (trace(eye, direction, hit)) {\n"
    "        vec3 above = eye + hit.distance * direction + 0.01 * vec3(hit.normal);\n"
    "        float light = trace(above, sun, blocker) ? 0.0 : max(dot(vec3(hit.normal), sun), 0.0);\n"
    "        colour = unpackUnorm4x8(hit.colour).rgb * (0.6 + 0.5 * light);\n"
    "    }\n"
    "    pixels[at.y * side.x + at.x] = packUnorm4x8(vec4(colour, 1.0));\n"
    "}\n";

typedef struct engine {
    vxl_context *context;
    vxl_gl *gl;
    vxl_gl_scene *scene;
    vxl_gl_voxels *voxels;
    GLuint wave_program, draw_program;
    GLuint positions, pixels;
} engine;

/* The sheet starts flat. Its area gives the voxelizer its first guess at the size of the buffers. */
static bool add_sheet(vxl_context *context, vxl_scene *scene) {
    static float positions[SHEET_VERTICES][3];
    static float uvs[SHEET_VERTICES][2];
    static uint32_t indices[6 * SHEET_VERTICES];
    uint32_t index_count = 0;
    for (uint32_t i = 0; i < SHEET_VERTICES; i++) {
        const uint32_t column = i % SHEET_SIDE;
        const uint32_t row = i / SHEET_SIDE;
        uvs[i][0] = (float)column / (SHEET_SIDE - 1);
        uvs[i][1] = (float)row / (SHEET_SIDE - 1);
        positions[i][0] = 2 * uvs[i][0] - 1;
        positions[i][2] = 2 * uvs[i][1] - 1;
        const uint32_t quad[6] = {0, SHEET_SIDE, 1, 1, SHEET_SIDE, SHEET_SIDE + 1};
        for (int k = 0; k < 6 && column + 1 < SHEET_SIDE && row + 1 < SHEET_SIDE; k++)
            indices[index_count++] = i + quad[k];
    }
    enum { TEXELS = 64, TEXELS_IN_SQUARE = 8 };
    static uint32_t texels[TEXELS * TEXELS];
    for (uint32_t i = 0; i < TEXELS * TEXELS; i++)
        texels[i] = (i ^ i / TEXELS) & TEXELS_IN_SQUARE ? 0xFFE07030 : 0xFF60D060;
    const vxl_texture_desc texture = {
        .struct_size = sizeof texture, .width = TEXELS, .height = TEXELS, .pixels = texels};
    vxl_mesh_desc mesh = {.struct_size = sizeof mesh,
                          .vertex_count = SHEET_VERTICES,
                          .triangle_count = index_count / 3,
                          .positions = {positions},
                          .indices = {indices},
                          .uvs = {uvs}};
    return vxl_scene_add_texture(context, scene, &texture, &mesh.texture) == VXL_OK &&
           vxl_scene_add_mesh(context, scene, &mesh) == VXL_OK;
}

static bool add_bar(vxl_context *context, vxl_scene *scene) {
    static const uint32_t indices[] = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                       2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
    static const float half_sides[3] = {0.7F, 0.1F, 0.1F};
    float corners[8][3];
    for (int i = 0; i < 8; i++) {
        for (int axis = 0; axis < 3; axis++)
            corners[i][axis] = i >> axis & 1 ? half_sides[axis] : -half_sides[axis];
    }
    const vxl_mesh_desc mesh = {.struct_size = sizeof mesh,
                                .vertex_count = 8,
                                .triangle_count = 12,
                                .positions = {corners},
                                .indices = {indices},
                                .colour = (const float[]){1, 0.1F, 0.02F}};
    return vxl_scene_add_mesh(context, scene, &mesh) == VXL_OK;
}

static GLuint compile(const char *library, const char *source) {
    const char *parts[] = {"#version 450\nlayout(local_size_x = 8, local_size_y = 8) in;\n", library, source};
    return glCreateShaderProgramv(GL_COMPUTE_SHADER, 3, parts);
}

static GLuint create_buffer(size_t bytes) {
    GLuint buffer = 0;
    glCreateBuffers(1, &buffer);
    glNamedBufferStorage(buffer, (GLsizeiptr)bytes, NULL, 0);
    return buffer;
}

static bool start(engine *own) {
    own->wave_program = compile("", wave_source);
    own->draw_program = compile(vxl_gl_traversal_source(), draw_source);
    own->positions = create_buffer(SHEET_VERTICES * sizeof(float[4]));
    own->pixels = create_buffer(sizeof(uint32_t[PICTURE_SIDE][PICTURE_SIDE]));
    vxl_scene *scene = NULL;
    const bool started =
        vxl_context_create(NULL, &own->context) == VXL_OK &&
        vxl_scene_create(own->context, &scene) == VXL_OK && add_sheet(own->context, scene) &&
        add_bar(own->context, scene) && vxl_gl_create(own->context, eglGetProcAddress, &own->gl) == VXL_OK &&
        vxl_gl_scene_create(own->context, own->gl, scene, &own->scene) == VXL_OK &&
        vxl_gl_voxels_create(own->context, own->gl, VXL_GL_WITHOUT_LIST, &own->voxels) == VXL_OK;
    vxl_scene_destroy(scene); /* the GPU has its own copy */
    return started;
}

static bool animate(const engine *own, double seconds) {
    glUseProgram(own->wave_program);
    glUniform1f(0, (float)seconds);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, own->positions);
    glDispatchCompute(SHEET_SIDE / GROUP_SIDE, SHEET_SIDE / GROUP_SIDE, 1);
    const vxl_gl_positions positions = {.struct_size = sizeof positions,
                                        .vertex_count = SHEET_VERTICES,
                                        .stride = sizeof(float[4]),
                                        .buffer = own->positions};
    const double angle = acos(0) * seconds; /* a quarter turn in each second */
    const double turn[12] = {cos(angle), 0, sin(angle), 0, 0, 1, 0, 0.1, -sin(angle), 0, cos(angle), 0};
    return vxl_gl_scene_set_positions(own->context, own->gl, own->scene, SHEET, &positions) == VXL_OK &&
           vxl_gl_scene_set_transforms(own->context, own->gl, own->scene, BAR, 1, turn) == VXL_OK;
}

/* If a frame outgrows the buffers, they keep the frame before it, and later submissions get larger ones. */
static bool voxelize_and_draw(const engine *own) {
    vxl_gl_voxels_info info = {.struct_size = sizeof info};
    if (vxl_gl_submit(own->context, own->gl, own->scene, &grid, NULL, own->voxels) != VXL_OK ||
        vxl_gl_voxels_get_info(own->context, own->voxels, &info) != VXL_OK)
        return false;
    glUseProgram(own->draw_program);
    glUniform1i(0, GRID_SIDE);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, info.octree_buffer);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, info.header_buffer);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, own->pixels);
    glDispatchCompute(PICTURE_SIDE / GROUP_SIDE, PICTURE_SIDE / GROUP_SIDE, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS); /* an engine would now show the pixels */
    return true;
}

/* Reading the pixels is the only wait in the program. */
static void write_picture(const engine *own) {
    static unsigned char pixels[PICTURE_SIDE * PICTURE_SIDE][4];
    glGetNamedBufferSubData(own->pixels, 0, sizeof pixels, pixels);
    printf("P6 %d %d 255\n", PICTURE_SIDE, PICTURE_SIDE);
    for (size_t i = 0; i < sizeof pixels / sizeof *pixels; i++)
        fwrite(pixels[i], 1, 3, stdout);
}

static void stop(const engine *own) {
    vxl_gl_voxels_destroy(own->gl, own->voxels); /* first, or destroying the scene would wait for them */
    vxl_gl_scene_destroy(own->gl, own->scene);
    vxl_gl_destroy(own->gl);
    vxl_context_destroy(own->context);
    glDeleteProgram(own->wave_program);
    glDeleteProgram(own->draw_program);
    glDeleteBuffers(1, &own->positions);
    glDeleteBuffers(1, &own->pixels);
}

int main(int argc, char **argv) {
    const long frames = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (frames < 1) {
        fprintf(stderr, "usage: %s FRAMES > picture.ppm\n", argv[0]);
        return 2;
    }
    if (!open_headless_gl()) {
        fprintf(stderr, "no device has OpenGL 4.5\n");
        return 1;
    }
    engine own = {0};
    bool works = start(&own);
    for (long frame = 0; works && frame < frames; frame++)
        works = animate(&own, (double)frame * seconds_per_frame) && voxelize_and_draw(&own);
    if (works)
        write_picture(&own);
    else
        fprintf(stderr, "%s\n", vxl_message(own.context));
    stop(&own);
    close_headless_gl();
    return works ? 0 : 1;
}
