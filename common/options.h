/* The table of options, which the library and the programs both compile. Command-line parsing, --help, job
 * keys and the names in messages all follow from it. */
#pragma once

#include <stddef.h>
#include <voxelizer/voxelizer.h>

/* Each kind says what the user gives, and the type of the field that gets it. */
typedef enum vxl_option_kind {
    VXL_OPTION_FLAG,    /* nothing, or true in a job: sets `bit` in a uint32_t */
    VXL_OPTION_WHOLE,   /* a whole number from `least` to `most`: uint32_t */
    VXL_OPTION_NUMBER,  /* a number from `least`: double */
    VXL_OPTION_BYTES,   /* a size such as 512M, from `least` to `most`: uint64_t */
    VXL_OPTION_LENGTH,  /* a length from `least`: double. A unit sets `bit` in the grid's `in_metres`. */
    VXL_OPTION_LENGTHS, /* `least` to `most` lengths: const double *. Their bits count up from `bit`. */
    VXL_OPTION_TRIPLE,  /* three numbers: double[3] */
    VXL_OPTION_BOX,     /* the first cell and the one after the last, as six whole numbers up to `most` */
    VXL_OPTION_CHOICE,  /* one of the words in `value`, which count from `least`: uint32_t */
    /* Any of the words in `value`, with commas between them: uint32_t. Their bits count up from `bit`, and
     * those of repeats add up. */
    VXL_OPTION_CHOICES,
    VXL_OPTION_UNIT,       /* a unit of length: double, in metres */
    VXL_OPTION_OBJECT,     /* a JSON object in a job, which the code that reads it checks */
    VXL_OPTION_OPERATIONS, /* a list in a job, whose items name the rows that are operations */
    VXL_OPTION_TEXT,       /* const char * */
    VXL_OPTION_PATH        /* const char *. In a job it leads from the job file's folder. */
} vxl_option_kind;

/* Where an option is taken, and what sets it apart from others of its kind. */
enum {
    VXL_IN_VOXELIZE = 1 << 0,
    VXL_IN_INFO = 1 << 1,
    VXL_IN_COMPARE = 1 << 2,
    VXL_IN_CONVERT = 1 << 3,
    VXL_IN_BAKE = 1 << 4,
    VXL_IN_BATCH = 1 << 5,
    VXL_IN_DEVICES = 1 << 6,
    VXL_IN_COMBINE = 1 << 7,
    VXL_IN_ALL_COMMANDS = (1 << 8) - 1,
    VXL_IS_OPERATION = 1 << 11, /* each use adds one of the kind in `bit` to the `operations` */
    VXL_IN_VIEWER = 1 << 12,
    VXL_IN_JOB = 1 << 13,
    VXL_MAY_REPEAT = 1 << 14,      /* its field is then a list of texts that ends in NULL */
    VXL_MAY_STAND_ALONE = 1 << 15, /* like a flag; its field then gets 1, and its choices count from 2 */
    VXL_MAY_BE_WHOLE = 1 << 16,    /* a job may give this text as a whole number up to `most` */
    VXL_POWER_OF_TWO = 1 << 17,
    VXL_KEEPS_RESULTS = 1 << 18 /* changing it does not put a batch's voxel files out of date */
};

typedef struct vxl_option {   // NOLINT(clang-analyzer-optin.performance.Padding): in the order that rows read
    const char *name;         /* its job key, and what VXL_NAME() takes */
    const char *flag, *value; /* as --help shows them; `value` may list choices, between bars or commas */
    vxl_option_kind kind;
    const char *section; /* its heading in --help */
    uint32_t traits;
    const char *api_name;
    size_t field; /* its offset in vxl_settings; 0 if the code that needs it looks it up by name */
    uint32_t bit;
    double least, most;
    const char *format; /* the only output format that takes it, or NULL */
    const char *wanted; /* for errors: what the value must be, if its kind does not say enough */
    const char *help;   /* one that may stand alone has a further line for each choice */
    const char *alias;  /* another spelling of its key, which is also a flag after "--", or NULL */
} vxl_option;

/* The last row has no name. */
extern const vxl_option vxl_options[];
enum { VXL_MAX_OPTIONS = 128, VXL_MAX_LENGTHS = 6, VXL_MOST_TILESET_LEVELS = 21 };
enum { VXL_MOST_PAD = VXL_MAX_SIDE / 2 - 1, VXL_MOST_OPERATIONS = 64 };

/* The public structs that options fill in. */
typedef struct vxl_settings {
    vxl_context_options context;
    vxl_load_options load;
    vxl_grid_options grid;
    vxl_shape_options shape;
    vxl_level_options level;
    vxl_save_options save;
    vxl_operation operations[VXL_MOST_OPERATIONS]; /* `level` counts them, and points to them */
    /* For each row: whether it was given, and the numbers of one that takes several. */
    bool is_given[VXL_MAX_OPTIONS];
    double lengths[VXL_MAX_OPTIONS][VXL_MAX_LENGTHS];
} vxl_settings;

static inline bool vxl_is_length(const vxl_option *option) {
    return option->kind == VXL_OPTION_LENGTH || option->kind == VXL_OPTION_LENGTHS;
}

static inline bool vxl_is_valid_box(const vxl_option *option, const double corners[6]) {
    bool is_valid = true;
    for (int axis = 0; axis < 3; axis++)
        is_valid = is_valid && corners[axis] >= 0 && corners[axis] < corners[3 + axis] &&
                   corners[3 + axis] <= option->most && corners[axis] == (uint32_t)corners[axis] &&
                   corners[3 + axis] == (uint32_t)corners[3 + axis];
    return is_valid;
}

/* Returns the table's last row if none has that name. */
const vxl_option *vxl_find_option(const char *name);
/* The number that the option's field gets for this choice, in any letter case; -1 if it is no choice. */
double vxl_choice_value(const vxl_option *option, const char *word);
/* The bits of the choices in a text such as "a,b", or 0 if any word of it is no choice. */
uint32_t vxl_choice_bits(const vxl_option *option, const char *words);
/* Writes "a, b or c" into `text`, with `before` and `after` around each choice, and returns it. */
const char *vxl_list_choices(const vxl_option *option, const char *before, const char *after, char text[256]);

/* Stores `number` or `pointer`, whichever the option's field holds. Bits are added to those that it has,
 * and a triple or a box comes from its row of `lengths`. */
void vxl_set_option(vxl_settings *settings, const vxl_option *option, double number, const void *pointer);
/* Call it after the last option. It sets the structs' sizes, and the fields that options imply. */
void vxl_finish_settings(vxl_settings *settings);
