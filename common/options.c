#include "options.h"

#include "units.h"

#include <assert.h>
#include <stdio.h>

/* A row's kind, its section with the commands that take it, and where its value goes. */
#define IS(kind) VXL_OPTION_##kind
#define GRID "grid", VXL_IN_VOXELIZE | VXL_IN_VIEWER | VXL_IN_JOB
#define SHAPE "shape", VXL_IN_VOXELIZE | VXL_IN_JOB
#define SURFACE "surface", VXL_IN_VOXELIZE | VXL_IN_JOB | VXL_KEEPS_RESULTS
#define MODEL "model", VXL_IN_VOXELIZE | VXL_IN_INFO | VXL_IN_BAKE | VXL_IN_VIEWER | VXL_IN_JOB
#define OPERATION(kind)                                                                                      \
    "operations", VXL_IN_CONVERT | VXL_IS_OPERATION, "VXL_OPERATION_" #kind, 0, VXL_OPERATION_##kind
#define OUTPUT "output", VXL_IN_VOXELIZE | VXL_IN_CONVERT | VXL_IN_COMBINE | VXL_IN_JOB
#define RUNNING "running", VXL_IN_VOXELIZE | VXL_IN_BATCH | VXL_IN_JOB | VXL_KEEPS_RESULTS
// NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot be in parentheses
#define FIELD(of, name) "vxl_" #of "_options." #name, offsetof(vxl_settings, of.name)
#define BIT(of, constant) #constant, offsetof(vxl_settings, of.flags), constant
// NOLINTEND(bugprone-macro-parentheses)
/* The start of a row for a key that only job files have. */
#define KEY(name, kind, section, traits) name, NULL, NULL, IS(kind), section, VXL_IN_JOB | (traits)

#define BY_LEVEL .most = VXL_MOST_TILESET_LEVELS, .wanted = "up to 21 numbers, the finest level's first"
#define POINT .least = 3, .most = 3, .wanted = "three numbers, [x, y, z]"

/* A batch's records hash the job's keys in this order, so a new row may go anywhere, but no row may move. */
// clang-format off
const vxl_option vxl_options[] = {
    {KEY("source", PATH, "files", VXL_KEEPS_RESULTS), .wanted = "the path of a folder or a model"},
    {KEY("destination", PATH, "files", VXL_KEEPS_RESULTS), .wanted = "the path of a folder"},
    {KEY("pattern", TEXT, "files", VXL_KEEPS_RESULTS | VXL_MAY_REPEAT), .wanted = "a glob such as \"*.obj\""},
    {KEY("exclude", TEXT, "files", VXL_KEEPS_RESULTS | VXL_MAY_REPEAT), .wanted = "a glob such as \"old\""},
    {KEY("format", TEXT, "files", VXL_MAY_REPEAT), .wanted = "\"tiles\", an extension such as \"svoz\""},
    {KEY("forceUpdate", FLAG, "running", VXL_KEEPS_RESULTS)},
    {KEY("statistics", TEXT, "running", VXL_KEEPS_RESULTS | VXL_MAY_STAND_ALONE),
     .wanted = "or the name of a .json file in the destination"},
    {KEY("height", WHOLE, "grid", 0), FIELD(grid, height), .least = 1, .most = VXL_MAX_SIDE},
    {"voxelSize", "--voxel-size", "S", IS(LENGTH), GRID, FIELD(grid, voxel_size), VXL_METRES_VOXEL_SIZE,
     .least = 1e-300, .wanted = "a positive number such as 0.05",
     .help = "cells of S model units, with corners on multiples of S; this and each bound may end in "
             VXL_UNIT_NAMES ", as in 5cm"},
    {"fit", "--fit", "height|longest", IS(CHOICE), GRID, FIELD(grid, fit),
     .help = "the side that HEIGHT cells span (default: height)"},
    {"cube", "--cube", NULL, IS(FLAG), GRID, .help = "a cube of HEIGHT cells a side, centred on the model"},
    {"bounds", "--bounds", "X0,Y0,Z0,X1,Y1,Z1", IS(LENGTHS), GRID, FIELD(grid, bounds),
     VXL_METRES_FIRST_BOUND, .least = 6, .most = 6, .wanted = "six numbers, X0,Y0,Z0,X1,Y1,Z1",
     .help = "use this box as the model's bounds, and cut off the rest"},
    {"up", "--up", "y|z", IS(CHOICE), GRID, FIELD(grid, up),
     .help = "the up axis of the file's coordinates (default: what it says, or y)"},
    {"mirror", "--mirror", "x|y|z", IS(CHOICES), GRID, FIELD(grid, mirror), VXL_MIRROR_X,
     .help = "after --up, reverse this axis"},
    {"rotate", "--rotate", "X,Y,Z", IS(TRIPLE), GRID, FIELD(grid, rotate),
     .wanted = "three angles in degrees, X,Y,Z",
     .help = "then rotate the model by these degrees about x, y and z, in that order"},
    {"pad", "--pad", "N", IS(WHOLE), GRID, FIELD(grid, pad), .most = VXL_MOST_PAD,
     .help = "add N empty cells on every side; within --cube the model shrinks (default: 0, or the band)"},
    {"units", "--units", VXL_UNIT_CHOICES, IS(UNIT), MODEL, FIELD(load, metres_per_unit),
     .help = "the model's unit, in place of what its file says"},
    {"thin", "--thin", NULL, IS(FLAG), SHAPE, BIT(shape, VXL_SHAPE_THIN),
     .help = "the thinnest surface that does not leak"},
    {"solid", "--solid", "centres|enclosed", IS(CHOICE), SHAPE | VXL_MAY_STAND_ALONE, "VXL_SOLID_FILLED",
     offsetof(vxl_settings, shape.solid),
     .help = "also fill every cell whose centre is inside\n"
             "fill only those: the truest volume, but thin parts may vanish\n"
             "also fill cavities, and whatever else the outside cannot reach"},
    /* The records hash what these two mean, not how they are written. */
    {"colour", "--colour", "seen|mean|dominant", IS(CHOICE), SURFACE, FIELD(shape, colour), .alias = "color",
     .help = "how a cell gets its colour; seen, the default, averages the surface that can be seen, mean "
             "all of it, and dominant takes the commonest seen colour, for crisp voxel art"},
    {"with", "--with", "normal,metallic,roughness,emission,coverage,distance", IS(CHOICES), SURFACE,
     FIELD(shape, channels), 1 << VXL_CHANNEL_NORMAL,
     .help = "give each voxel any of these channels too; .svoz, .npz, .ply and .vdb hold them all"},
    {"band", "--band", "CELLS", IS(NUMBER), "surface", VXL_IN_VOXELIZE | VXL_IN_JOB, FIELD(shape, band),
     .least = 1, .wanted = "a number of cells from 1, such as 3",
     .help = "with distance: keep the cells this near the surface (default: 3), or clamp a dense array "
             "there"},
    {"opaque", "--opaque", NULL, IS(FLAG), MODEL, BIT(load, VXL_LOAD_OPAQUE),
     .help = "ignore all alpha: no cut-outs and no transparency"},
    {"animation", "--animation", "NAME", IS(TEXT), MODEL | VXL_MAY_BE_WHOLE, FIELD(load, animation),
     .most = INT32_MAX, .wanted = "an animation's name or number",
     .help = "pose the model by this animation; info lists them"},
    {"time", "--time", "SECONDS", IS(NUMBER), MODEL, FIELD(load, time),
     .wanted = "seconds from the animation's start, such as 0.5",
     .help = "at this moment of it (default: 0)"},
    {"textureDir", "--texture-dir", "DIR", IS(PATH), MODEL, FIELD(load, texture_dir),
     .wanted = "the path of a folder", .help = "look for textures in and below this folder too"},
    {"allowDir", "--allow-dir", "DIR", IS(PATH), MODEL | VXL_MAY_REPEAT, FIELD(load, allow_dirs),
     .wanted = "the path of a folder", .help = "let the model name files in this folder too"},
    {KEY("operations", OPERATIONS, "shape", 0),
     .wanted = "a list of up to 64 operations, such as [\"fill\", {\"erode\": 2}, "
               "{\"crop\": [0, 0, 0, 8, 8, 8]}]"},
    {"crop", "--crop", "X0,Y0,Z0,X1,Y1,Z1", IS(BOX), OPERATION(CROP), .most = UINT32_MAX,
     .wanted = "six whole numbers of cells, X0,Y0,Z0,X1,Y1,Z1, with each start below its end",
     .help = "keep the cells from X0,Y0,Z0 up to but not including X1,Y1,Z1"},
    {"dilate", "--dilate", "N", IS(WHOLE), OPERATION(DILATE), .least = 1, .most = VXL_MAX_OPERATION_CELLS,
     .help = "add the cells within N steps of a voxel; the grid grows as far as they need"},
    {"erode", "--erode", "N", IS(WHOLE), OPERATION(ERODE), .least = 1, .most = VXL_MAX_OPERATION_CELLS,
     .help = "remove the voxels within N steps of an empty cell"},
    {"fill", "--fill", NULL, IS(FLAG), OPERATION(FILL),
     .help = "fill the cavities that the outside cannot reach"},
    {"hollow", "--hollow", NULL, IS(FLAG), OPERATION(HOLLOW),
     .help = "keep only the voxels that touch the outside"},
    {"largest", "--largest", NULL, IS(FLAG), OPERATION(LARGEST),
     .help = "keep only the largest connected part"},
    {"dag", "--dag", NULL, IS(FLAG), OUTPUT, BIT(save, VXL_SAVE_DAG), .format = ".svo",
     .help = "store identical subtrees once, for a smaller file"},
    {"palette", "--palette", "IMAGE", IS(PATH), OUTPUT, FIELD(save, palette), .format = ".vox",
     .wanted = "the path of an image", .help = "use this image's colours, up to 255"},
    {"blocks", "--blocks", "FILE", IS(PATH), OUTPUT, FIELD(save, blocks), .format = ".schem",
     .wanted = "the path of a text file", .help = "use these blocks, one on each line: ID or ID,R,G,B"},
    {"dither", "--dither", NULL, IS(FLAG), OUTPUT, BIT(save, VXL_SAVE_DITHER), .format = ".schem",
     .help = "mix blocks where no single one has the colour"},
    {"channels", "--with", "occupancy,id,normal,metallic,roughness,emission,coverage,distance", IS(CHOICES),
     "output", VXL_IN_CONVERT | VXL_IN_COMBINE, FIELD(save, channels), 1 << VXL_CHANNEL_COLOUR,
     .help = "the channels that OUT must hold; a .npy, .nrrd or .vti holds one"},
    {"level", "--level", "N", IS(WHOLE), "output", VXL_IN_CONVERT, FIELD(level, level), .least = 1,
     .most = 16, .help = "the octree's level N, at most 2^N cells a side, with averaged colours; info gives "
                         "the last, and each one less halves the size"},
    {"device", "--device", "auto|cpu|gpu", IS(TEXT), RUNNING, FIELD(context, device),
     .wanted = "a device such as \"auto\", \"cpu\" or \"gpu\"",
     .help = "auto, the default, takes a hardware GPU for long jobs, else the CPU; also gpu:N from devices, "
             "cpu:baseline, cpu:avx2 and cpu:avx512"},
    {"threads", "--threads", "N", IS(WHOLE), RUNNING | VXL_IN_ALL_COMMANDS, FIELD(context, threads),
     .least = 1, .most = VXL_MAX_THREADS, .help = "threads to use (default: one for each core)"},
    {"memory", "--memory", "SIZE", IS(BYTES), RUNNING | VXL_IN_CONVERT | VXL_IN_COMBINE,
     FIELD(context, memory), .least = VXL_MIN_MEMORY, .most = 0x1p62,
     .wanted = "a size such as 512M or 2G, and at least 1M",
     .help = "cap on working memory beyond the input, such as 512M"},
    {"force", "--force", NULL, IS(FLAG), "running",
     VXL_IN_VOXELIZE | VXL_IN_CONVERT | VXL_IN_COMBINE | VXL_IN_BAKE,
     BIT(save, VXL_SAVE_FORCE), .help = "replace even a file that the job reads, or a .ply or .glb of yours"},
    {"add", "--add", "MODEL", IS(PATH), MODEL | VXL_MAY_REPEAT, FIELD(load, add),
     .wanted = "the path of a model",
     .help = "put this model into the same grid, where its own coordinates place it"},
    {"skipPattern", "--skip", "GLOB", IS(TEXT), MODEL | VXL_MAY_REPEAT, FIELD(load, skip), .alias = "skip",
     .wanted = "a glob such as \"Bolt*\"",
     .help = "leave out the objects whose whole name matches, with their children; info lists the names"},
    {"only", "--only", "GLOB", IS(TEXT), MODEL | VXL_MAY_REPEAT, FIELD(load, only),
     .wanted = "a glob such as \"Wall*\"", .help = "keep only such objects, with their children"},
    {"ids", "--ids", "object|material|file", IS(CHOICE), "surface", VXL_IN_VOXELIZE | VXL_IN_JOB,
     FIELD(load, ids), .least = VXL_IDS_OBJECT,
     .help = "give each voxel the id of its object, material or file, with their names"},
    {KEY("minBounds", LENGTHS, "parts", 0), POINT},
    {KEY("maxBounds", LENGTHS, "parts", 0), POINT},
    {KEY("discardOutliers", FLAG, "parts", 0)},
    {KEY("outputOutliers", FLAG, "parts", 0)},
    /* The records hash this file's content, not its path. */
    {KEY("keepList", PATH, "parts", VXL_KEEPS_RESULTS), .wanted = "the path of a text file"},
    {KEY("tileSize", WHOLE, "tiles", VXL_POWER_OF_TWO), .least = 8, .most = 1024},
    {KEY("levels", WHOLE, "tiles", 0), .least = 1, .most = VXL_MOST_TILESET_LEVELS},
    {KEY("minCellSize", LENGTH, "tiles", 0), .wanted = "a number from 0"},
    {KEY("levelCulling", LENGTHS, "tiles", 0), BY_LEVEL},
    {KEY("levelThresholds", LENGTHS, "tiles", VXL_KEEPS_RESULTS), BY_LEVEL},
    {KEY("colorizeLevels", FLAG, "tiles", 0)},
    {KEY("subtreeSize", WHOLE, "tiles", VXL_KEEPS_RESULTS), .least = 1, .most = 100000},
    {KEY("skipAsset", FLAG, "tiles", VXL_KEEPS_RESULTS)},
    {KEY("location", OBJECT, "tiles", VXL_KEEPS_RESULTS),
     .wanted = "an object such as {\"longitude\": 2.29, \"latitude\": 48.86}"},
    {"content", NULL, "svoz|glb", IS(CHOICE), "tiles", VXL_IN_JOB},
    {KEY("batchedFileSize", BYTES, "tiles", 0), .least = 1, .most = 1 << 30, .format = ".svoz",
     .wanted = "a number of bytes, or a size such as \"4M\", up to 1G"},
    {KEY("compressionLevel", WHOLE, "output", 0), .most = 22, .format = ".svoz"},

    /* These rows are not options that anything takes, but only names for messages. */
    {"device=cpu", "--device cpu", .api_name = "vxl_context_options.device = \"cpu\""},
    {"fit=longest", "--fit longest", .api_name = "VXL_FIT_LONGEST"},
    {"inProcess", .api_name = "VXL_LOAD_IN_PROCESS"},
    {"batch", "`voxelizer batch`", .api_name = "vxl_run_batch()"},
    {"batchReport", "--json", .api_name = "vxl_batch_report.statistics"},
    {"convert", "`voxelizer convert`", .api_name = "vxl_convert_file()"},
    {"listDevices", "`voxelizer devices`", .api_name = "vxl_list_devices()"},
    {"listAnimations", "`voxelizer info`", .api_name = "vxl_scene_get_animation()"},
    {"listObjects", "`voxelizer info`", .api_name = "vxl_scene_get_object()"},
    {0}};
// clang-format on
static_assert(sizeof vxl_options / sizeof vxl_options[0] <= VXL_MAX_OPTIONS, "raise VXL_MAX_OPTIONS");

const vxl_option *vxl_find_option(const char *name) {
    const vxl_option *option = vxl_options;
    while (option->name && strcmp(option->name, name) != 0)
        option++;
    return option;
}

double vxl_choice_value(const vxl_option *option, const char *word) {
    char wanted[64];
    snprintf(wanted, sizeof wanted, "%s", word);
    if (vxl_strncasecmp(wanted, "center", strlen("center")) == 0)
        memcpy(wanted, "centre", strlen("centre"));
    int index = option->traits & VXL_MAY_STAND_ALONE ? 2 : (int)option->least;
    for (const char *choice = option->value; *choice; index++) {
        const size_t length = strcspn(choice, "|,");
        if (strlen(wanted) == length && vxl_strncasecmp(wanted, choice, length) == 0)
            return option->kind == VXL_OPTION_UNIT ? vxl_metres_in_unit(choice, length) : index;
        choice += length + (choice[length] != '\0');
    }
    return -1;
}

uint32_t vxl_choice_bits(const vxl_option *option, const char *words) {
    uint32_t bits = 0;
    do {
        words += strspn(words, " ");
        const size_t length = strcspn(words, ", ");
        char word[64];
        snprintf(word, sizeof word, "%.*s", (int)length, words);
        const double index = vxl_choice_value(option, word);
        if (index < 0)
            return 0;
        bits |= option->bit << (int)index;
        words += length + strspn(words + length, " ");
    } while (*words++ == ',');
    return words[-1] == '\0' ? bits : 0;
}

const char *vxl_list_choices(const vxl_option *option, const char *before, const char *after,
                             char text[256]) {
    *text = '\0';
    for (const char *choice = option->value; *choice;) {
        const size_t length = strcspn(choice, "|,");
        const char *joint = !*text ? "" : choice[length] ? ", " : " or ";
        snprintf(text + strlen(text), 256 - strlen(text), "%s%s%.*s%s", joint, before, (int)length, choice,
                 after);
        choice += length + (choice[length] != '\0');
    }
    return text;
}

static void add_operation(vxl_settings *settings, const vxl_option *option, double number) {
    assert(settings->level.operation_count < VXL_MOST_OPERATIONS);
    vxl_operation *operation = &settings->operations[settings->level.operation_count++];
    *operation = (vxl_operation){option->bit, option->kind == VXL_OPTION_WHOLE ? (uint32_t)number : 0};
    for (int i = 0; option->kind == VXL_OPTION_BOX && i < 6; i++)
        operation->box[i] = (uint32_t)settings->lengths[option - vxl_options][i];
}

void vxl_set_option(vxl_settings *settings, const vxl_option *option, double number, const void *pointer) {
    settings->is_given[option - vxl_options] = true;
    if (option->traits & VXL_IS_OPERATION)
        add_operation(settings, option, number);
    if (!option->field)
        return;
    void *field = (char *)settings + option->field;
    if (option->kind == VXL_OPTION_FLAG)
        *(uint32_t *)field |= option->bit;
    else if (option->kind == VXL_OPTION_CHOICES)
        *(uint32_t *)field |= (uint32_t)number;
    else if (option->kind == VXL_OPTION_WHOLE || option->kind == VXL_OPTION_CHOICE)
        *(uint32_t *)field = (uint32_t)number;
    else if (option->kind == VXL_OPTION_BYTES)
        *(uint64_t *)field = (uint64_t)number;
    else if (option->kind == VXL_OPTION_TRIPLE)
        memcpy(field, settings->lengths[option - vxl_options], sizeof(double[3]));
    else if (pointer)
        memcpy(field, (const void *)&pointer, sizeof pointer);
    else
        *(double *)field = number;
}

void vxl_finish_settings(vxl_settings *settings) {
    settings->context.struct_size = sizeof settings->context;
    settings->load.struct_size = sizeof settings->load;
    settings->grid.struct_size = sizeof settings->grid;
    settings->shape.struct_size = sizeof settings->shape;
    settings->level.struct_size = sizeof settings->level;
    settings->level.operations = settings->operations;
    settings->save.struct_size = sizeof settings->save;
    if (settings->is_given[vxl_find_option("cube") - vxl_options])
        settings->grid.fit = VXL_FIT_CUBE;
    if (settings->is_given[vxl_find_option("pad") - vxl_options])
        settings->grid.flags |= VXL_GRID_FIXED_PAD;
    if (settings->is_given[vxl_find_option("up") - vxl_options])
        settings->load.flags |= VXL_LOAD_OWN_AXES;
    if (settings->is_given[vxl_find_option("time") - vxl_options] && !settings->load.animation)
        settings->load.animation = "";
}
