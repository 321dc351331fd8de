#include "arguments.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <voxelizer/tileset.h>

const char help_text[] =
    "Shows a voxel octree, next to its model if you name one.\n"
    "\n"
    "usage: viewer OCTREE [MODEL] [options]\n"
    "\n"
    "  OCTREE                   .svo, .svoz, .vox or .binvox, or a tileset.json, which is streamed\n"
    "  --memory SIZE            show the finest level whose nodes fit in this, such as 512M\n"
    "                           (default: a quarter of the memory that there is; for tiles, up to 512M)\n"
    "\n"
    "picture:\n"
    "  --screenshot OUT.png     write a picture and exit; needs no display\n"
    "  --force                  let it replace even a file that the viewer reads, such as a texture\n"
    "  --size WxH               of the picture or the window, up to 8192 a side (default: 1280x720)\n"
    "  --view iso|x|y|z         x, y and z are orthographic, from that axis's positive side (default: iso)\n"
    "  --mode split|overlay|octree|model\n"
    "                           side by side (default), in one view with a wipe, or one of them alone\n"
    "  --flat                   the stored colours exactly, without light\n"
    "  --background RRGGBB      (default: 262b33)\n"
    "\n"
    "The model is aligned by the file's placement, or from its bounds if the file has none. Then repeat\n"
    "these if it was voxelized with them:\n"
    "  --voxel-size S   --bounds X0,Y0,Z0,X1,Y1,Z1   --up y|z   --cube   --fit height|longest\n"
    "and in any case these:\n"
    "  --opaque   --animation NAME   --time SECONDS   --texture-dir DIR   --allow-dir DIR\n"
    "  --units mm|cm|m|in|ft\n"
    "\n"
    "  -h, --help               print this help; in the window, h lists the controls\n"
    "  --version                print the version\n"
    "\n"
    "example: viewer out.svo model.obj\n";

enum { SCREENSHOT = FIRST_OWN_OPTION, FORCE, SIZE, VIEW, MODE, FLAT, BACKGROUND, MEMORY, VERSION };
enum { MODE_SPLIT, MODE_OVERLAY, MODE_OCTREE, MODE_MODEL, CHOICES, MAX_PICTURE_SIDE = 8192 };

static const struct option options[] = {GRID_OPTIONS,
                                        MODEL_OPTIONS,
                                        {"screenshot", required_argument, NULL, SCREENSHOT},
                                        {"force", no_argument, NULL, FORCE},
                                        {"size", required_argument, NULL, SIZE},
                                        {"view", required_argument, NULL, VIEW},
                                        {"mode", required_argument, NULL, MODE},
                                        {"flat", no_argument, NULL, FLAT},
                                        {"background", required_argument, NULL, BACKGROUND},
                                        {"memory", required_argument, NULL, MEMORY},
                                        {"help", no_argument, NULL, 'h'},
                                        {"version", no_argument, NULL, VERSION},
                                        {0}};

typedef struct parser {
    arguments *parsed;
    const char *mode_with_model; /* the --mode given, if it needs a model */
} parser;

/* CHOICES if it is none of them. */
static int choice_of(const char *value, const char *const names[CHOICES]) {
    int choice = 0;
    while (choice < CHOICES && strcasecmp(value, names[choice]) != 0)
        choice++;
    return choice;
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

static bool take_view(view *how, const char *value) {
    const int side = choice_of(
        value, (const char *[]){[VIEW_X] = "x", [VIEW_Y] = "y", [VIEW_Z] = "z", [VIEW_ISO] = "iso"});
    if (side == CHOICES)
        return WRONG("--view takes iso, x, y or z, not '%s'", value);
    how->camera = camera_from((viewpoint)side);
    return true;
}

static bool take_mode(parser *state, const char *value) {
    const int mode = choice_of(value, (const char *[]){"split", "overlay", "octree", "model"});
    view *how = &state->parsed->view;
    how->overlaid = mode == MODE_OVERLAY;
    how->shows_model = mode != MODE_OCTREE;
    how->shows_octree = mode != MODE_MODEL;
    state->mode_with_model = how->shows_model ? value : NULL;
    return mode < CHOICES || WRONG("--mode takes split, overlay, octree or model, not '%s'", value);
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
    return (extension && strcasecmp(extension, ".png") == 0) ||
           WRONG("--screenshot takes a name that ends in .png, not '%s'", value);
}

static bool take_option(void *user, int option, const char *word, const char *value) {
    (void)word;
    parser *state = user;
    arguments *parsed = state->parsed;
    parsed->help |= option == 'h';
    parsed->version |= option == VERSION;
    parsed->force |= option == FORCE;
    parsed->view.flat |= option == FLAT;
    switch (option) {
    case SCREENSHOT:
        return take_screenshot(parsed, value);
    case SIZE:
        return take_size(parsed, value);
    case VIEW:
        return take_view(&parsed->view, value);
    case MODE:
        return take_mode(state, value);
    case BACKGROUND:
        return take_background(&parsed->view, value);
    case MEMORY:
        return parse_memory(value, &parsed->memory);
    default:
        if (is_model_option(option))
            return take_model_option(&parsed->load, option, value);
        return !is_grid_option(option) || take_grid_option(&parsed->grid, option, value);
    }
}

bool parse_arguments(int argc, char **argv, arguments *parsed) {
    *parsed = (arguments){.width = 1280, .height = 720, .view = default_view()};
    parser state = {.parsed = parsed};
    operand_list operands = {{0}};
    if (!read_command_line(argc, argv, options, "h", take_option, &state, &operands))
        return false;
    if (parsed->help || parsed->version)
        return true;
    if (operands.count < 1 || operands.count > 2)
        return WRONG("usage: viewer OCTREE [MODEL] [options]; see viewer --help");
    parsed->octree = operands.at[0];
    parsed->model = operands.at[1];
    if (!vxl_is_voxel_file(parsed->octree) && !vxl_is_tileset_file(parsed->octree))
        return WRONG("%s is not a voxel file that can be read (.svo, .svoz, .vox or .binvox) or a "
                     "tileset.json; usage: viewer OCTREE [MODEL]",
                     parsed->octree);
    if (parsed->model && vxl_is_voxel_file(parsed->model))
        return WRONG("%s is a voxel file, not a model; `voxelizer compare` compares two of those",
                     parsed->model);
    if (state.mode_with_model && !parsed->model)
        return WRONG("--mode %s needs a MODEL: viewer OCTREE MODEL", state.mode_with_model);
    if (parsed->force && !parsed->screenshot)
        return WRONG("--force is for --screenshot");
    finish_model_arguments(&parsed->load, &parsed->grid);
    return finish_grid_arguments(&parsed->grid);
}
