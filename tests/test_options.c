/* The table of options, and the names that messages give to options. */
#include "support/support.h"

#include <options.h>
#include <stdio.h>

#define WALL "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"

static void keep_text(void *last, vxl_log_kind kind, const char *text) {
    (void)kind;
    snprintf(last, 1024, "%s", text);
}

static vxl_context *context_with(const vxl_spelling *spellings, char last_logged[1024]) {
    vxl_context *made = NULL;
    const vxl_context_options options = {sizeof options, .device = "cpu", .log = keep_text,
                                         .user = last_logged, .spellings = spellings};
    assert_ok(vxl_context_create(&options, &made));
    return made;
}

static void write_text(const char *name, const char *text) {
    write_bytes(scratch_path(name), text, strlen(text));
}

static void assert_holds(const char *text, const char *words) {
    if (!strstr(text, words) || strstr(text, "--") || strchr(text, '\037'))
        fail_msg("'%s' should hold '%s', and no flag", text, words);
}

/* Runs a job that must fail, and returns the message. */
static const char *failure_of(vxl_context *used, const char *model, vxl_grid_options grid, const char *output,
                              uint32_t save_flags) {
    grid.struct_size = sizeof grid;
    const vxl_save_options save = {sizeof save, save_flags};
    const vxl_job job = {sizeof job, .model = model, .grid = &grid, .output = scratch_path(output),
                         .save = &save};
    assert_int_not_equal(vxl_run(used, &job, NULL), VXL_OK);
    return vxl_message(used);
}

static size_t count_of(const char *text, char letter) {
    size_t count = 0;
    for (; *text; text++)
        count += *text == letter;
    return count;
}

static const char *fault_of(const vxl_option *option) {
    const bool is_choice = option->kind == VXL_OPTION_CHOICE || option->kind == VXL_OPTION_CHOICES ||
                           option->kind == VXL_OPTION_UNIT;
    const bool is_flag = option->kind == VXL_OPTION_FLAG;
    if (vxl_find_option(option->name) != option || strlen(option->name) > 31)
        return "a name of its own, of up to 31 letters";
    if (!option->traits)
        return option->api_name ? NULL : "the name that the C API has for it";
    if (option->flag && (!option->help || (!is_flag && !option->value)))
        return "help, and a name for its value";
    if (option->flag && option->traits & VXL_MAY_STAND_ALONE &&
        count_of(option->help, '\n') != count_of(option->value, '|') + 1)
        return "a line of help for each choice";
    if (!is_flag && !is_choice && option->kind != VXL_OPTION_WHOLE && !option->wanted)
        return "`wanted`, for its errors";
    if (option->field && (is_flag || option->kind == VXL_OPTION_CHOICES || vxl_is_length(option)) &&
        !option->bit)
        return "a bit";
    if (option->field && option->kind == VXL_OPTION_LENGTHS && option->most > VXL_MAX_LENGTHS)
        return "a larger VXL_MAX_LENGTHS";
    return NULL;
}

TEST(each_row_has_what_its_kind_needs) {
    for (const vxl_option *option = vxl_options; option->name; option++) {
        if (fault_of(option))
            fail_msg("the row of %s needs %s", option->name, fault_of(option));
    }
}

TEST(choices_are_in_the_order_of_their_enums) {
    const struct {
        const char *option, *word;
        double value;
    } cases[] = {{"fit", "height", VXL_FIT_HEIGHT},
                 {"fit", "longest", VXL_FIT_LONGEST},
                 {"fit", "long", -1},
                 {"fit", "height|longest", -1},
                 {"fit", "", -1},
                 {"up", "Z", VXL_UP_Z},
                 {"solid", "centres", VXL_SOLID_CENTRES},
                 {"solid", "centers", VXL_SOLID_CENTRES},
                 {"solid", "enclosed", VXL_SOLID_ENCLOSED},
                 {"colour", "seen", VXL_COLOUR_SEEN},
                 {"colour", "mean", VXL_COLOUR_MEAN},
                 {"colour", "dominant", VXL_COLOUR_DOMINANT},
                 {"units", "in", 0.0254}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_true(vxl_choice_value(vxl_find_option(cases[i].option), cases[i].word) == cases[i].value);
}

TEST(a_list_of_choices_gives_the_bit_of_each_or_none) {
    const struct {
        const char *words;
        uint32_t bits;
    } cases[] = {{"normal", 1 << VXL_CHANNEL_NORMAL},
                 {"metallic", 1 << VXL_CHANNEL_METALLIC},
                 {"Roughness,roughness", 1 << VXL_CHANNEL_ROUGHNESS},
                 {"emission, normal ", 1 << VXL_CHANNEL_EMISSION | 1 << VXL_CHANNEL_NORMAL},
                 {""},
                 {"normal,"},
                 {",normal"},
                 {"normal,shine"},
                 {"normal metallic"},
                 {"normal|metallic"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(vxl_choice_bits(vxl_find_option("with"), cases[i].words), cases[i].bits);
}

TEST(by_default_messages_name_fields_constants_and_functions) {
    const vxl_grid_options small = {.height = 4};
    const vxl_grid_options in_metres = {.voxel_size = 1, .in_metres = VXL_METRES_VOXEL_SIZE};
    write_text("a.obj", WALL);
    assert_holds(failure_of(context, scratch_path("a.obj"), small, "a.vox", VXL_SAVE_DAG),
                 "VXL_SAVE_DAG is for .svo");
    assert_holds(failure_of(context, scratch_path("a.obj"), in_metres, "a.svo", 0),
                 "with vxl_load_options.metres_per_unit");
    assert_holds(
        failure_of(context, scratch_path("a.obj"), (vxl_grid_options){.voxel_size = 1e-6}, "a.svo", 0),
        "with vxl_run_batch()");
    assert_holds(failure_of(context, GOLDEN_DIR "/glazed-v1.svo", small, "a.svo", 0),
                 "vxl_convert_file() writes");
    write_text("a.ply", "ply\n");
    assert_holds(failure_of(context, scratch_path("a.obj"), small, "a.ply", 0), "or use VXL_SAVE_FORCE");
    remove(scratch_path("a.obj"));
    remove(scratch_path("a.ply"));
}

TEST(a_front_end_supplies_its_own_names_and_a_batch_names_job_keys) {
    static const vxl_spelling spellings[] = {{"dag", "dag=True"}, {"allowDir", "allow_dir"}, {0}};
    char logged[1024] = "";
    vxl_context *own = context_with(spellings, logged);
    write_text("a.obj", "mtllib /outside/a.mtl\nusemtl red\n" WALL);
    write_text("job.json",
               "{\"source\": \"a.obj\", \"destination\": \"out\", \"format\": \"svo\", \"height\": 4}");
    assert_int_equal(vxl_run_batch(own, scratch_path("job.json"), NULL, NULL), VXL_OK);
    assert_holds(logged, "allow its folder with \"allowDir\"");

    vxl_scene *scene = NULL;
    assert_int_equal(vxl_scene_load(own, scratch_path("a.obj"), NULL, &scene), VXL_OK);
    assert_holds(logged, "allow its folder with allow_dir");
    const vxl_grid_options grid = {.height = 4};
    assert_holds(failure_of(own, scratch_path("a.obj"), grid, "a.vox", VXL_SAVE_DAG), "dag=True is for");
    assert_holds(failure_of(own, scratch_path("a.obj"), grid, "a.vox", VXL_SAVE_DITHER),
                 "VXL_SAVE_DITHER is for");
    vxl_scene_destroy(scene);
    vxl_context_destroy(own);
    remove(scratch_path("a.obj"));
    remove(scratch_path("job.json"));
    remove_folder(scratch_path("out"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_has_what_its_kind_needs),
        cmocka_unit_test(choices_are_in_the_order_of_their_enums),
        cmocka_unit_test(a_list_of_choices_gives_the_bit_of_each_or_none),
        cmocka_unit_test(by_default_messages_name_fields_constants_and_functions),
        cmocka_unit_test(a_front_end_supplies_its_own_names_and_a_batch_names_job_keys)};
    return RUN_TESTS(tests);
}
