/* Each command's help, from the tables of commands and options. */
#include "arguments.h"

#include <option_help.h>
#include <string.h>

enum { KEYS_COLUMN = 12, KEYS_WIDTH = 100 };

static const char operands_help[] =
    "  MODEL   .obj, .gltf, .glb, .fbx, .3mf, .ply, .stl, .dae, .ifc, .vxb, anything else that Assimp\n"
    "          reads, a point cloud (.ply, .las, .laz, .pcd, .xyz, .pts, .csv), or a .zip that holds one\n"
    "  HEIGHT  cells along the model's height (y), from 1 to 65536\n"
    "  OUT     its extension picks the format\n";

static const char formats_help[] = "formats, by OUT's extension (* can be read too):\n"
                                   "  .svo     *  the octree's nodes, for engines; up to 4 GiB\n"
                                   "  .svoz    *  the same, compressed and placed, of any size\n"
                                   "  .vox     *  MagicaVoxel and Teardown\n"
                                   "  .binvox  *  occupancy in a cube, for ML datasets\n"
                                   "  .schem      a Minecraft schematic for WorldEdit\n"
                                   "  .npy     *  NumPy: a dense array of booleans, or of one channel\n"
                                   "  .npz     *  NumPy: sparse coordinates, colours and channels\n"
                                   "  .vdb        OpenVDB, for Blender and Houdini\n"
                                   "  .nrrd    *  occupancy or one channel, for ParaView and 3D Slicer\n"
                                   "  .vti        VTK image data, for ParaView\n"
                                   "  .ply        a coloured point at each voxel's centre\n"
                                   "  .glb        a mesh of the exposed faces\n";

static void print_usage(const command *wanted) {
    if (wanted->name) {
        printf("usage: voxelizer %s [options]\n", wanted->usage);
        return;
    }
    puts("usage: voxelizer MODEL HEIGHT OUT [options]\n"
         "       voxelizer MODEL OUT --voxel-size S [options]");
    for (const command *named = commands + 1; named->run; named++)
        printf("       voxelizer %-23s  %s\n", named->usage, named->purpose);
    printf("\n%s", operands_help);
}

static bool is_in(const vxl_option *option, const char *section, uint32_t takers) {
    return option->traits & takers && strcmp(option->section, section) == 0;
}

/* Whether the table has no earlier row of the option's section with one of the `takers` bits. */
static bool starts_section(const vxl_option *option, uint32_t takers) {
    const vxl_option *first = vxl_options;
    while (first < option && !is_in(first, option->section, takers))
        first++;
    return first == option;
}

static void print_keys_of(const char *section) {
    int column = printf("  %s:", section);
    const char *comma = "";
    for (const vxl_option *option = vxl_options; option->name; option++) {
        if (!is_in(option, section, VXL_IN_JOB))
            continue;
        char key[320];
        char choices[256];
        snprintf(key, sizeof key, "%s", option->name);
        if (option->kind == VXL_OPTION_CHOICE && !option->flag)
            snprintf(key, sizeof key, "%s (%s)", option->name, vxl_list_choices(option, "", "", choices));
        column += printf("%s", comma);
        if (column + (int)strlen(key) >= KEYS_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%s", column < KEYS_COLUMN ? KEYS_COLUMN - column : 1, "", key);
        comma = ",";
    }
    putchar('\n');
}

static void print_keys(void) {
    puts("\nkeys of JOB.json, whose paths lead from its own folder:\n"
         "  needed:   source, destination, format (an extension, or tiles), and height or voxelSize");
    for (const vxl_option *option = vxl_options; option->name; option++) {
        if (option->traits & VXL_IN_JOB && starts_section(option, VXL_IN_JOB))
            print_keys_of(option->section);
    }
    puts("\nexample: {\"source\": \"models\", \"destination\": \"out\", \"format\": \"binvox\", \"height\": "
         "64}");
}

void print_help(const command *wanted) {
    printf("%s\n\n", wanted->summary);
    print_usage(wanted);
    if (wanted->bit & (VXL_IN_VOXELIZE | VXL_IN_CONVERT | VXL_IN_COMBINE))
        printf("\n%s", formats_help);
    for (const vxl_option *option = vxl_options; option->name; option++) {
        if (!(option->traits & wanted->bit) || !starts_section(option, wanted->bit))
            continue;
        printf("\n%s:\n", option->section);
        print_options(vxl_options, option->section, wanted->bit);
        print_options(own_options, option->section, wanted->bit);
    }
    if (wanted->bit == VXL_IN_BATCH)
        print_keys();
    if (wanted->bit == VXL_IN_VOXELIZE)
        puts("\nexample: voxelizer model.obj 256 out.svo");
}
