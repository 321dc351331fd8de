/* The GLSL ray walk, as an engine would use it, against the library's ray cast. */
#include "support/trees.h"

#include <headless_gl.h>
#include <voxelizer/gl.h>

enum { RAYS = 4096 };

typedef struct probe {
    float origin[3], distance;
    float direction[3];
    uint32_t colour;
    int32_t cell[4], normal[4];
} probe;

static const char engine_shader[] =
    "layout(local_size_x = 64) in;\n"
    "struct Probe { vec3 origin; float distance; vec3 direction; uint colour; ivec3 cell; ivec3 normal; };\n"
    "layout(std430, binding = 0) readonly buffer Nodes { uint nodes[]; };\n"
    "layout(std430, binding = 1) buffer Probes { Probe probes[]; };\n"
    "layout(location = 0) uniform uint levels;\n"
    "uint vxl_node(uint index) { return nodes[index]; }\n"
    "void main() {\n"
    "    Probe ray = probes[gl_GlobalInvocationID.x];\n"
    "    vxl_walk walk = vxl_walk_begin(levels, ivec3(0), ivec3(1 << levels), ray.origin, ray.direction, 0, "
    "1e30);\n"
    "    vxl_hit hit;\n"
    "    if (vxl_walk_next(walk, hit))\n"
    "        probes[gl_GlobalInvocationID.x] =\n"
    "            Probe(ray.origin, hit.distance, ray.direction, hit.colour, hit.cell, hit.normal);\n"
    "}\n";

static void cast_on_the_gpu(const vxl_octree_info *tree, probe *probes) {
    const char *sources[] = {"#version 450 core\n", vxl_gl_traversal_source(), engine_shader};
    const GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, COUNT_OF(sources), sources);
    GLuint buffers[2];
    glCreateBuffers(2, buffers);
    glNamedBufferStorage(buffers[0], (GLsizeiptr)(tree->node_count * sizeof *tree->nodes), tree->nodes, 0);
    glNamedBufferStorage(buffers[1], RAYS * sizeof *probes, probes, 0);
    glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, 0, 2, buffers);
    glUseProgram(program);
    glUniform1ui(0, tree->levels);
    glDispatchCompute(RAYS / 64, 1, 1);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT);
    glGetNamedBufferSubData(buffers[1], 0, RAYS * sizeof *probes, probes);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    glDeleteBuffers(2, buffers);
    glDeleteProgram(program);
}

/* Returns a random ray. With `on_lattice` it starts on the lattice and runs along an axis or a diagonal,
 * where every step is a tie. */
static probe random_probe(uint32_t side, bool on_lattice) {
    probe ray = {0};
    while (ray.direction[0] == 0 && ray.direction[1] == 0 && ray.direction[2] == 0) {
        for (int axis = 0; axis < 3; axis++) {
            const double place = random_between(-0.3 * side, 1.3 * side);
            ray.origin[axis] = (float)(on_lattice ? round(place) : place);
            ray.direction[axis] = (float)(on_lattice ? random_below(3) - 1.0 : random_between(-2, 2));
        }
    }
    return ray;
}

/* A ray through an edge may have the normal of either face. */
static bool enters_by_its_normal(const probe *ray) {
    const int axis = ray->normal[0] ? 0 : ray->normal[1] ? 1 : 2;
    const float face = (float)(ray->cell[axis] + (ray->normal[axis] > 0));
    return abs(ray->normal[0]) + abs(ray->normal[1]) + abs(ray->normal[2]) == 1 &&
           (float)ray->normal[axis] * ray->direction[axis] < 0 &&
           fabsf(ray->origin[axis] + ray->distance * ray->direction[axis] - face) < 1e-3F;
}

static bool agrees(const vxl_octree *octree, const probe *ray) {
    vxl_hit hit = {0};
    if (!vxl_octree_raycast(octree, (double[]){ray->origin[0], ray->origin[1], ray->origin[2]},
                            (double[]){ray->direction[0], ray->direction[1], ray->direction[2]}, &hit))
        return ray->colour == 0;
    return ray->colour == hit.colour && fabs(ray->distance - hit.distance) < 1e-4 * (1 + hit.distance) &&
           memcmp(ray->cell, hit.cell, sizeof hit.cell) == 0 &&
           (hit.distance == 0 || enters_by_its_normal(ray));
}

TEST(hits_are_those_of_the_host) {
    seed_random(1);
    for (uint32_t levels = 1; levels <= 7; levels += 2) {
        vxl_octree *octree = random_tree(levels, 9, 0.4, true);
        const vxl_octree_info tree = info_of(octree);
        static probe probes[RAYS];
        for (int i = 0; i < RAYS; i++)
            probes[i] = random_probe(tree.size[0], i % 2);
        cast_on_the_gpu(&tree, probes);
        int hits = 0;
        int wrong = 0;
        for (int i = 0; i < RAYS; i++) {
            hits += probes[i].colour != 0;
            wrong += !agrees(octree, &probes[i]);
        }
        assert_in_range(wrong, 0, 2);
        assert_in_range(hits, RAYS / 20, RAYS * 3 / 4);
        vxl_octree_destroy(octree);
    }
}

int main(void) {
    if (!open_headless_gl())
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {cmocka_unit_test(hits_are_those_of_the_host)};
    const int failures = RUN_TESTS(tests);
    close_headless_gl();
    return failures;
}
