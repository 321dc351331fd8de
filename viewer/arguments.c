#include "arguments.h"

#include <ctype.h>
#include <option_help.h>
#include <stdlib.h>
#include <string.h>

#define VOXEL_FILES ".svo, .svoz, .vox, .binvox, .npy, .npz or .nrrd"

enum { MODE_SPLIT, MODE_OVERLAY, MODE_OCTREE, MODE_MODEL };
enum { MAX_PICTURE_SIDE = 8192 };

/* The options that only the viewer has, and two that mean something else here than in the command. */
// clang-format off
static const vxl_option own_options[] = {
    {"nodeMemory", "--memory", "SIZE", VXL_OPTION_TEXT, "octree", VXL_IN_VIEWER,
     .help = "show the finest level whose nodes fit in this, such as 512M (default: a quarter of the memory "
             "that there is; for tiles, up to 512M)"},
    {"screenshot", "--screenshot", "OUT.png", VXL_OPTION_PATH, "picture", VXL_IN_VIEWER,
     .help = "write a picture and exit; needs no display"},
    {"replace", "--force", NULL, VXL_OPTION_FLAG, "picture", VXL_IN_VIEWER,
     .help = "let it replace even a file that the viewer reads, such as a texture"},
    {"size", "--size", "WxH", VXL_OPTION_TEXT, "picture", VXL_IN_VIEWER,
     .help = "of the picture or the window, up to 8192 a side (default: 1280x720)"},
    {"view", "--view", "iso|x|y|z", VXL_OPTION_CHOICE, "picture", VXL_IN_VIEWER,
     .help = "x, y and z are orthographic, from that axis's positive side (default: iso)"},
    {"mode", "--mode", "split|overlay|octree|model", VXL_OPTION_CHOICE, "picture", VXL_IN_VIEWER,
     .help = "side by side (default), in one view with a wipe, or one of them alone"},
    {"channel", "--channel", "NAME", VXL_OPTION_TEXT, "picture", VXL_IN_VIEWER,
     .help = "colour (default), or in false colour a channel that the file has: normal, metallic, roughness, "
             "emission or id; or coverage or distance, as a slice on the cutting plane"},
    {"cut", "--cut", "AXIS[=CELL]", VXL_OPTION_TEXT, "picture", VXL_IN_VIEWER,
     .help = "a cutting plane across x, y or z, through the middle or at that cell, such as y=40; or none "
             "(default: none, but for a slice the axis that faces you)"},
    {"flat", "--flat", NULL, VXL_OPTION_FLAG, "picture", VXL_IN_VIEWER,
     .help = "the stored colours exactly, without light"},
    {"background", "--background", "RRGGBB", VXL_OPTION_TEXT, "picture", VXL_IN_VIEWER,
     .help = "(default: 262b33)"},
    {"help", "-h, --help", NULL, VXL_OPTION_FLAG, "running", VXL_IN_VIEWER,
     .help = "print this help; in the window, h lists the controls"},
    {"version", "--version", NULL, VXL_OPTION_FLAG, "running", VXL_IN_VIEWER, .help = "print the version"},
    {0}};
// clang-format on

void print_help(void) {
    puts("Shows a voxel octree, next to its model if you name one.\n\n"
         "usage: viewer OCTREE [MODEL] [options]\n");
    print_help_entry("OCTREE", VOXEL_FILES ", or a tileset.json, which is streamed");
    print_options(own_options, "octree", VXL_IN_VIEWER);
    puts("\npicture:");
    print_options(own_options, "picture", VXL_IN_VIEWER);
    puts("\nThe model is aligned by the file's placement, or from its bounds if the file has none. Then "
         "repeat\n"
         "these if it was voxelized with them:");
    print_options(vxl_options, "grid", VXL_IN_VIEWER);
    puts("and in any case these:");
    print_options(vxl_options, "model", VXL_IN_VIEWER);
    puts("\nrunning:");
    print_options(own_options, "running", VXL_IN_VIEWER);
    puts("\nexample: viewer out.svo model.obj");
}

static bool take_size(arguments *parsed, const char *value) {
    char *end = NULL;
    const long width = strtol(value, &end, 10);
    const long height = tolower((unsigned char)*end) == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (*end != '\0' || width < 1 || height < 1 || width > MAX_PICTURE_SIDE || height > MAX_PICTURE_SIDE)
        return WRONG("--size takes two numbers from 1 to 8192, such as 1280x720, not '%s'", value);
    parsed->width = (int)width;
    parsed->height = (int)height;
    return true;
}

static bool take_background(view *how, const char *value) {
    const char *digits = value + (value[0] == '#');
    how->background = (uint32_t)strtoul(digits, NULL, 16);
    return (strlen(digits) == 6 && strspn(digits, "0123456789abcdefABCDEF") == 6) ||
           WRONG("--background takes six hexadecimal digits, such as ffffff, not '%s'", value);
}

static bool take_screenshot(arguments *parsed, const char *value) {
    const char *extension = strrchr(value, '.');
    parsed->screenshot = value;
    return (extension && vxl_strcasecmp(extension, ".png") == 0) ||
           WRONG("--screenshot takes a name that ends in .png, not '%s'", value);
}

static bool take_channel(arguments *parsed, const char *value) {
    return find_channel(value, &parsed->channel) ||
           WRONG("--channel takes one of %s, not '%s'", list_channels(UINT32_MAX).text, value);
}

static bool take_cut(cut_argument *cut, const char *value) {
    *cut = (cut_argument){value, NO_CUT, -1};
    if (strcmp(value, "none") == 0)
        return true;
    cut->axis = tolower((unsigned char)value[0]) - 'x';
    char *end = NULL;
    if (value[0] && value[1] == '=' && isdigit((unsigned char)value[2]))
        cut->cell = strtol(value + 2, &end, 10);
    return (cut->axis >= 0 && cut->axis < 3 && (end ? *end : value[1]) == '\0') ||
           WRONG("--cut takes x, y or z, perhaps with a cell as in y=40, or none; not '%s'", value);
}

static void take_choices(const command_line *line, view *how) {
    static const viewpoint sides[] = {VIEW_ISO, VIEW_X, VIEW_Y, VIEW_Z};
    const given_option *side = find_given(line, "view");
    const given_option *mode = find_given(line, "mode");
    if (side)
        how->camera = camera_from(sides[(int)vxl_choice_value(side->option, side->value)]);
    if (mode) {
        const int chosen = (int)vxl_choice_value(mode->option, mode->value);
        how->overlaid = chosen == MODE_OVERLAY;
        how->shows_model = chosen != MODE_OCTREE;
        how->shows_octree = chosen != MODE_MODEL;
    }
}

static bool take_own_options(const command_line *line, arguments *parsed) {
    parsed->help = find_given(line, "help");
    parsed->version = find_given(line, "version");
    parsed->force = find_given(line, "replace");
    parsed->view.flat = find_given(line, "flat");
    take_choices(line, &parsed->view);
    const given_option *screenshot = find_given(line, "screenshot");
    const given_option *size = find_given(line, "size");
    const given_option *background = find_given(line, "background");
    const given_option *channel = find_given(line, "channel");
    const given_option *cut = find_given(line, "cut");
    const given_option *memory = find_given(line, "nodeMemory");
    if (memory && !take_value(&parsed->settings, vxl_find_option("memory"), "--memory", memory->value))
        return false;
    parsed->memory = parsed->settings.context.memory;
    return (!screenshot || take_screenshot(parsed, screenshot->value)) &&
           (!size || take_size(parsed, size->value)) && (!channel || take_channel(parsed, channel->value)) &&
           (!cut || take_cut(&parsed->cut, cut->value)) &&
           (!background || take_background(&parsed->view, background->value));
}

bool parse_arguments(int argc, char **argv, arguments *parsed) {
    *parsed = (arguments){.width = 1280, .height = 720, .view = default_view()};
    command_line line = {VXL_IN_VIEWER, own_options, &parsed->settings};
    if (!read_command_line(&line, argc, argv) || !take_own_options(&line, parsed))
        return false;
    if (parsed->help || parsed->version)
        return true;
    if (line.operand_count < 1 || line.operand_count > 2)
        return WRONG("usage: viewer OCTREE [MODEL] [options]; see viewer --help");
    parsed->octree = line.operands[0];
    parsed->model = line.operands[1];
    if (!vxl_is_voxel_file(parsed->octree) && !vxl_is_tileset_file(parsed->octree))
        return WRONG("%s is not a voxel file that can be read (" VOXEL_FILES ") or a "
                     "tileset.json; usage: viewer OCTREE [MODEL]",
                     parsed->octree);
    if (parsed->model && vxl_is_voxel_file(parsed->model))
        return WRONG("%s is a voxel file, not a model; `voxelizer compare` compares two of those",
                     parsed->model);
    const given_option *mode = find_given(&line, "mode");
    if (mode && parsed->view.shows_model && !parsed->model)
        return WRONG("--mode %s needs a MODEL: viewer OCTREE MODEL", mode->value);
    if (parsed->force && !parsed->screenshot)
        return WRONG("--force is for --screenshot");
    if (!finish_settings(&line))
        return false;
    parsed->grid = (grid_arguments){parsed->settings.grid, .cube = find_given(&line, "cube"),
                                    .has_fit = find_given(&line, "fit"), .has_up = find_given(&line, "up")};
    return true;
}
