#include "arguments.h"

#define MODEL_HELP                                                                                           \
    "  --opaque                    ignore all alpha: no cut-outs and no transparency\n"                      \
    "  --animation NAME            pose the model by this animation; info lists them\n"                      \
    "  --time SECONDS              at this moment of it (default: 0)\n"                                      \
    "  --texture-dir DIR           look for textures here too\n"

#define DAG_HELP                                                                                             \
    "  --dag                       store identical subtrees once: the same voxels in a smaller file\n"
#define THREADS_HELP "  --threads N                 threads to use (default: one for each core)\n"

static const char voxelize_help[] =
    "Turns a 3D model into a coloured sparse voxel octree.\n"
    "\n"
    "usage: voxelizer MODEL HEIGHT OUT [options]\n"
    "       voxelizer MODEL OUT --voxel-size S [options]\n"
    "       voxelizer info FILE [--json]    describe a voxel file or a model\n"
    "       voxelizer compare A B [--json]  compare two voxel files\n"
    "       voxelizer convert IN OUT        write a voxel file again, with or without --dag\n"
    "       voxelizer bake MODEL OUT.vxb    keep a model in a form that loads at once\n"
    "       voxelizer devices [--json]      list the devices for --device\n"
    "\n"
    "  MODEL   .obj, .gltf, .glb, .fbx, .dae, .ply, .stl, .vxb, or anything else that Assimp reads\n"
    "  HEIGHT  cells along the model's height (y), from 1 to 65536\n"
    "  OUT     its extension picks the format: .svo\n"
    "\n"
    "grid:\n"
    "  --fit height|longest        the side that HEIGHT cells span (default: height)\n"
    "  --cube                      a cube of HEIGHT cells a side, centred on the model\n"
    "  --voxel-size S              cells of S model units, with corners on multiples of S\n"
    "  --bounds X0,Y0,Z0,X1,Y1,Z1  use this box as the model's bounds, and cut off the rest\n"
    "  --up y|z                    the model's up axis (default: y)\n"
    "\n"
    "shape:\n"
    "  --thin                      the thinnest surface that does not leak\n"
    "  --solid                     also fill every cell whose centre is inside\n"
    "  --solid=centres             fill only those: the truest volume, but thin parts may vanish\n"
    "  --solid=enclosed            also fill cavities, and whatever else the outside cannot reach\n" DAG_HELP
    "\n"
    "surface:\n" MODEL_HELP "\n"
    "running:\n"
    "  --device auto|cpu|gpu       auto, the default, takes a hardware GPU for long jobs, else the CPU;\n"
    "                              also gpu:N from devices, cpu:baseline and cpu:avx2\n" THREADS_HELP
    "  --memory SIZE               cap on working memory beyond the model, such as 512M\n"
    "  --json                      print the result as one JSON object\n"
    "  -q, --quiet                 no summary, notes or progress bar\n"
    "  -h, --help                  print this help\n"
    "  --version                   print the version\n"
    "\n"
    "example: voxelizer model.obj 256 out.svo\n";

static const char info_help[] =
    "Describes a voxel file, which it validates, or a model: its objects, materials, textures and "
    "animations.\n"
    "\n"
    "usage: voxelizer info FILE [options]\n"
    "\n"
    "  --json                      print one JSON object, with every list in full\n" MODEL_HELP THREADS_HELP;

static const char bake_help[] =
    "Writes a model as a baked scene, which loads at once and gives the same voxels. It keeps the decoded\n"
    "textures, the skins and the animations. A pose that is chosen here becomes the one that it opens in.\n"
    "\n"
    "usage: voxelizer bake MODEL OUT.vxb[.gz] [options]\n"
    "\n" MODEL_HELP THREADS_HELP "  --json                      print the result as one JSON object\n"
    "  -q, --quiet                 no summary, notes or progress bar\n";

static const char compare_help[] =
    "Compares two voxel files cell by cell. Exits with 0 only if the same cells hold the same colours.\n"
    "\n"
    "usage: voxelizer compare A B [--json]\n"
    "\n"
    "  --json       print one JSON object\n"
    "  -q, --quiet  print no summary\n";

static const char convert_help[] =
    "Writes a voxel file again, without loss. Without --dag, subtrees that IN shares are written out in "
    "full.\n"
    "\n"
    "usage: voxelizer convert IN OUT [options]\n"
    "\n" DAG_HELP "  --json                      print the result as one JSON object\n"
    "  -q, --quiet                 no summary or progress bar\n";

static const char devices_help[] =
    "Lists the GPUs that have OpenGL 4.5, the preferred one first, and then the CPU.\n"
    "\n"
    "usage: voxelizer devices [--json]\n"
    "\n"
    "  --json  print one JSON object\n";

const char *help_text(command_name command) {
    static const char *const texts[COMMAND_COUNT] = {
        [COMMAND_VOXELIZE] = voxelize_help, [COMMAND_INFO] = info_help, [COMMAND_COMPARE] = compare_help,
        [COMMAND_CONVERT] = convert_help,   [COMMAND_BAKE] = bake_help, [COMMAND_DEVICES] = devices_help};
    return texts[command];
}
