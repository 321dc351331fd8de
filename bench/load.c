/* bench_load voxelizer|assimp MODEL: loads it once, and prints the seconds that took and its triangles. */
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <terminal.h>
#include <voxelizer/model.h>

const char program_name[] = "bench_load";

/* As far as Assimp's own arrays, which a scene would still have to be made from. */
static bool time_assimp(const char *path) {
    const double start = vxl_seconds();
    const struct aiScene *scene = aiImportFile(path, aiProcess_Triangulate | aiProcess_ValidateDataStructure);
    const double seconds = vxl_seconds() - start;
    if (!scene) {
        report_error("%s", aiGetErrorString());
        return false;
    }
    uint64_t triangles = 0;
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        triangles += scene->mMeshes[i]->mNumFaces;
    printf("%.6f %" PRIu64 "\n", seconds, triangles);
    aiReleaseImport(scene);
    return true;
}

static bool time_voxelizer(const char *path) {
    vxl_context *context = NULL;
    vxl_scene *scene = NULL;
    vxl_scene_info info = {.struct_size = sizeof info};
    const double start = vxl_seconds();
    const bool loaded = vxl_context_create(NULL, &context) == VXL_OK &&
                        vxl_scene_load(context, path, NULL, &scene) == VXL_OK &&
                        vxl_scene_get_info(context, scene, &info) == VXL_OK;
    if (loaded)
        printf("%.6f %" PRIu64 "\n", vxl_seconds() - start, info.triangles);
    else
        report_error("%s", vxl_message(context));
    vxl_scene_destroy(scene);
    vxl_context_destroy(context);
    return loaded;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        report_error("usage: bench_load voxelizer|assimp MODEL");
        return 2;
    }
    return (strcmp(argv[1], "assimp") == 0 ? time_assimp : time_voxelizer)(argv[2]) ? EXIT_SUCCESS
                                                                                    : EXIT_FAILURE;
}
