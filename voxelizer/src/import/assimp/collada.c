/* Assimp reads an edited copy of a COLLADA file. */
#include "import/assimp/collada.h"

#include <stdio.h>

enum { COMPLAINT_BYTES = 256 };

/* An insertion goes before an edit that starts where it does. */
static int compare_edits(const void *first, const void *second) {
    const vxl_edit *a = first;
    const vxl_edit *b = second;
    if (a->range.offset != b->range.offset)
        return a->range.offset < b->range.offset ? -1 : 1;
    return vxl_compare_numbers(a->range.bytes, b->range.bytes);
}

static bool is_made(const vxl_collada_survey *survey, const vxl_edit *edit, vxl_edit_level level) {
    const char *id = survey->texts.at + edit->id;
    return edit->level <= level &&
           (!edit->id ||
            (!survey->has_morphs && vxl_table_get(&survey->used_ids, id, strlen(id)) == VXL_ABSENT));
}

/* Copies the file with that level's edits, and returns the copy's length. */
static size_t copy_edited(const vxl_mapping *file, const vxl_collada_survey *survey, vxl_edit_level level,
                          char *copy) {
    char *to = copy;
    size_t done = 0;
    for (const vxl_edit *edit = survey->edits.at; edit != VXL_END(survey->edits); edit++) {
        if (edit->range.offset < done || !is_made(survey, edit, level))
            continue;
        to = vxl_mempcpy(to, file->data + done, edit->range.offset - done);
        to = vxl_stpcpy(to, survey->texts.at + edit->text);
        done = edit->range.offset + edit->range.bytes;
    }
    return (size_t)((char *)vxl_mempcpy(to, file->data + done, file->bytes - done) - copy);
}

static vxl_status read_edited(vxl_import *import, const vxl_mapping *file, const vxl_collada_survey *survey,
                              vxl_edit_level level) {
    vxl_mapping copy;
    VXL_TRY(vxl_map_zeros(import->context, file->bytes + survey->texts.count, &copy));
    const vxl_assimp_job job = {copy.data, copy_edited(file, survey, level, copy.data), ".dae",
                                .images = survey->images.at, .image_count = survey->images.count};
    const vxl_status status = vxl_run_assimp(import, &job);
    vxl_unmap(&copy);
    return status;
}

static vxl_status read_surveyed(vxl_import *import, const vxl_mapping *file, vxl_collada_survey *survey) {
    VXL_SORT(survey->edits, compare_edits);
    const vxl_edit_level level = import->is_still ? VXL_EDIT_IF_STILL : VXL_EDIT_ALWAYS;
    bool can_spare_more = false;
    for (const vxl_edit *edit = survey->edits.at; edit != VXL_END(survey->edits); edit++)
        can_spare_more |= edit->level > level && is_made(survey, edit, VXL_EDIT_IF_FAULTY);
    const vxl_status status = read_edited(import, file, survey, level);
    if (!can_spare_more || !vxl_assimp_gave_up(import, status))
        return status;
    char complaint[COMPLAINT_BYTES];
    snprintf(complaint, sizeof complaint, "%.*s", COMPLAINT_BYTES - 1, import->context->message);
    /* A deferred texture that turns out broken has the file read again without a child, where a crash of the
     * first attempt would be ours. */
    import->defers_textures = false;
    VXL_TRY(read_edited(import, file, survey, VXL_EDIT_IF_FAULTY));
    VXL_WARN(import, "any normals, animations and unused geometry are left out, since with them it fails: %s",
             complaint);
    return VXL_OK;
}

/* Assimp's parser forgives more, such as a bare & in a name. If it fails too, ours has the better message. */
static vxl_status read_unedited(vxl_import *import, const vxl_mapping *file) {
    char complaint[COMPLAINT_BYTES];
    snprintf(complaint, sizeof complaint, "%.*s", COMPLAINT_BYTES - 1, import->context->message);
    const vxl_status status = vxl_run_assimp(import, &(vxl_assimp_job){file->data, file->bytes, ".dae"});
    return status == VXL_ERROR_DATA
               ? VXL_FAIL(import->context, status, "%s; %s", complaint, import->context->message)
               : status;
}

vxl_status vxl_read_collada(vxl_import *import, vxl_mapping *file) {
    VXL_TRY(vxl_decode_text(import->context, file));
    const char *start = vxl_skip_space(file->data);
    const char *end = file->data + file->bytes;
    while (end > start && (vxl_ends_word(end[-1]) || end[-1] == 0x1A))
        end--;
    if (end <= start)
        return VXL_FAIL(import->context, VXL_ERROR_DATA,
                        "it is blank, so it is no COLLADA; get the file again");
    const vxl_mapping text = {file->data + (start - file->data), (size_t)(end - start)};
    vxl_collada_survey survey = {0};
    /* Exporters declare UTF-8 and then write their system's code page, so the declaration is not trusted. */
    vxl_status status = vxl_survey_collada(import->context, &text, "UTF-8", &survey);
    if (status == VXL_ERROR_DATA) {
        vxl_collada_survey_free(&survey);
        status = vxl_survey_collada(import->context, &text, "ISO-8859-1", &survey);
    }
    if (status == VXL_OK)
        status = read_surveyed(import, &text, &survey);
    else if (status == VXL_ERROR_DATA)
        status = read_unedited(import, &text);
    vxl_collada_survey_free(&survey);
    return status;
}
