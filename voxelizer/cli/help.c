/* Each command's help. The manual and the shells' completions are made from it too. */
#include "arguments.h"

#define MODEL_HELP                                                                                           \
    "  --opaque                    ignore all alpha: no cut-outs and no transparency\n"                      \
    "  --animation NAME            pose the model by this animation; info lists them\n"                      \
    "  --time SECONDS              at this moment of it (default: 0)\n"                                      \
    "  --texture-dir DIR           look for textures in and below this folder too\n"                         \
    "  --allow-dir DIR             let the model name files in this folder too; may be repeated\n"           \
    "  --units mm|cm|m|in|ft       the model's unit, in place of what its file says\n"

#define FORCE_HELP                                                                                           \
    "  --force                     replace even a file that the job reads, or a .ply or .glb of yours\n"

#define FORMATS_HELP                                                                                         \
    "formats, by OUT's extension (* can be read too):\n"                                                     \
    "  .svo     *  the octree's nodes, for engines; up to 4 GiB\n"                                           \
    "  .svoz    *  the same, compressed and placed, of any size\n"                                           \
    "  .vox     *  MagicaVoxel and Teardown\n"                                                               \
    "  .binvox  *  occupancy in a cube, for ML datasets\n"                                                   \
    "  .schem      a Minecraft schematic for WorldEdit\n"                                                    \
    "  .npy .npz   NumPy: dense booleans, or sparse coordinates and colours\n"                               \
    "  .vdb        OpenVDB, for Blender and Houdini\n"                                                       \
    "  .nrrd       occupancy for ParaView and 3D Slicer\n"                                                   \
    "  .ply        a coloured point at each voxel's centre\n"                                                \
    "  .glb        a mesh of the exposed faces\n"                                                            \
    "\n"                                                                                                     \
    "  --dag                       .svo: store identical subtrees once, for a smaller file\n"                \
    "  --palette IMAGE             .vox: use this image's colours, up to 255\n"                              \
    "  --blocks FILE               .schem: use these blocks, one on each line: ID or ID,R,G,B\n"             \
    "  --dither                    .schem: mix blocks where no single one has the colour\n"

#define MEMORY_HELP "  --memory SIZE               cap on working memory beyond the input, such as 512M\n"
#define THREADS_HELP "  --threads N                 threads to use (default: one for each core)\n"

static const char voxelize_help[] =
    "Turns a 3D model into a coloured sparse voxel octree.\n"
    "\n"
    "usage: voxelizer MODEL HEIGHT OUT [options]\n"
    "       voxelizer MODEL OUT --voxel-size S [options]\n"
    "       voxelizer info FILE [--json]    describe a voxel file or a model\n"
    "       voxelizer compare A B [--json]  compare two voxel files\n"
    "       voxelizer convert IN OUT        write a voxel file in another format, or coarser\n"
    "       voxelizer bake MODEL OUT.vxb    keep a model in a form that loads at once\n"
    "       voxelizer batch JOB.json        a folder of models, or tilesets with levels of detail\n"
    "       voxelizer devices [--json]      list the devices for --device\n"
    "\n"
    "  MODEL   .obj, .gltf, .glb, .fbx, .3mf, .ply, .stl, .dae, .ifc, .vxb, anything else that Assimp\n"
    "          reads, or a .zip that holds one model\n"
    "  HEIGHT  cells along the model's height (y), from 1 to 65536\n"
    "  OUT     its extension picks the format\n"
    "\n" FORMATS_HELP "\n"
    "grid:\n"
    "  --fit height|longest        the side that HEIGHT cells span (default: height)\n"
    "  --cube                      a cube of HEIGHT cells a side, centred on the model\n"
    "  --voxel-size S              cells of S model units, with corners on multiples of S; this and\n"
    "                              each bound may end in mm, cm, m, in or ft, as in 5cm\n"
    "  --bounds X0,Y0,Z0,X1,Y1,Z1  use this box as the model's bounds, and cut off the rest\n"
    "  --up y|z                    the up axis of the file's coordinates (default: what it says, or y)\n"
    "\n"
    "shape:\n"
    "  --thin                      the thinnest surface that does not leak\n"
    "  --solid                     also fill every cell whose centre is inside\n"
    "  --solid=centres             fill only those: the truest volume, but thin parts may vanish\n"
    "  --solid=enclosed            also fill cavities, and whatever else the outside cannot reach\n"
    "\n"
    "model:\n" MODEL_HELP "\n"
    "running:\n"
    "  --device auto|cpu|gpu       auto, the default, takes a hardware GPU for long jobs, else the CPU;\n"
    "                              also gpu:N from devices, cpu:baseline, cpu:avx2 and "
    "cpu:avx512\n" THREADS_HELP MEMORY_HELP FORCE_HELP
    "  --json                      print the result as one JSON object\n"
    "  -q, --quiet                 no summary, notes or progress bar\n"
    "  -h, --help                  print this help\n"
    "  --version                   print the version\n"
    "\n"
    "example: voxelizer model.obj 256 out.svo\n";

static const char info_help[] =
    "Describes a voxel file (.svo, .svoz, .vox or .binvox), which it validates, a tileset.json, or a model:\n"
    "its objects, materials, textures and animations. PACK.svoz#N is one tile.\n"
    "\n"
    "usage: voxelizer info FILE [options]\n"
    "\n"
    "  --json                      print one JSON object, with every list in full\n" MODEL_HELP THREADS_HELP;

static const char bake_help[] =
    "Writes a model as a baked scene, which loads at once and gives the same voxels. It keeps the decoded\n"
    "textures, the skins and the animations. A pose that is chosen here becomes the one that it opens in.\n"
    "\n"
    "usage: voxelizer bake MODEL OUT.vxb[.gz] [options]\n"
    "\n" MODEL_HELP THREADS_HELP FORCE_HELP
    "  --json                      print the result as one JSON object\n"
    "  -q, --quiet                 no summary, notes or progress bar\n";

static const char compare_help[] =
    "Compares two voxel files (.svo, .svoz, .vox or .binvox) cell by cell. Exits with 0 only if the same\n"
    "cells hold the same colours.\n"
    "\n"
    "usage: voxelizer compare A B [--json]\n"
    "\n"
    "  --json       print one JSON object\n"
    "  -q, --quiet  print no summary\n";

static const char convert_help[] =
    "Writes a voxel file in another format, or at a coarser level.\n"
    "\n"
    "usage: voxelizer convert IN OUT [options]\n"
    "\n" FORMATS_HELP "\n"
    "  --level N                   the octree's level N, at most 2^N cells a side, with averaged colours;\n"
    "                              info gives the last, and each one less halves the size\n" THREADS_HELP
        MEMORY_HELP FORCE_HELP "  --json                      print the result as one JSON object\n"
    "  -q, --quiet                 no summary, notes or progress bar\n";

static const char batch_help[] =
    "Turns each model in a folder into a file or a tileset. What is up to date is skipped, so a run "
    "that was\n"
    "stopped goes on where it was.\n"
    "\n"
    "usage: voxelizer batch JOB.json [options]\n"
    "\n"
    "  --shard K/N                 do only share K of N, counted from 0\n"
    "  --finish                    after the shards: check that all is there, and write the hierarchy\n"
    "  --device auto|cpu|gpu       where to run; this and the next two override the job's keys\n" THREADS_HELP
        MEMORY_HELP "  --json                      print the statistics as one JSON object\n"
    "  -q, --quiet                 no summary, notes or progress bar\n"
    "\n"
    "keys of JOB.json, whose paths lead from its own folder:\n"
    "  needed:   source, destination, format (an extension, or tiles), and height or voxelSize\n"
    "  running:  pattern, exclude, forceUpdate, statistics, device, threads, memory\n"
    "  options:  fit, cube, bounds, up, units, thin, solid, opaque, animation, time, textureDir, allowDir,\n"
    "            dag, palette, blocks, dither, compressionLevel\n"
    "  parts:    skipPattern, minBounds, maxBounds, discardOutliers, outputOutliers, keepList\n"
    "  tiles:    tileSize, levels, minCellSize, levelCulling, levelThresholds, colorizeLevels, subtreeSize,\n"
    "            skipAsset, content (svoz or glb), batchedFileSize\n"
    "\n"
    "example: {\"source\": \"models\", \"destination\": \"out\", \"format\": \"binvox\", \"height\": 64}\n";

static const char devices_help[] =
    "Lists the GPUs that have OpenGL 4.5, the preferred one first, and then the CPU.\n"
    "\n"
    "usage: voxelizer devices [--json]\n"
    "\n"
    "  --json  print one JSON object\n";

const char *help_text(command_name command) {
    static const char *const texts[COMMAND_COUNT] = {
        [COMMAND_VOXELIZE] = voxelize_help, [COMMAND_INFO] = info_help, [COMMAND_COMPARE] = compare_help,
        [COMMAND_CONVERT] = convert_help,   [COMMAND_BAKE] = bake_help, [COMMAND_BATCH] = batch_help,
        [COMMAND_DEVICES] = devices_help};
    return texts[command];
}
