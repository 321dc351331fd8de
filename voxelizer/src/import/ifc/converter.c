/* Running IfcOpenShell's IfcConvert on a copy of the model. Its OBJ has all the digits, unlike its glTF. */
#include "base/file.h"
#include "import/ifc/ifc.h"
#include "platform/workspace.h"

#include <stdio.h>

/* IfcConvert's limits, which grow with the model's size. */
enum { BASE_SECONDS = 60, SECONDS_PER_MIB = 120, BASE_MIB = 4096, MEMORY_PER_BYTE = 512, MOST_THREADS = 16 };
enum { MOST_OPTIONS = 16, MOST_QUOTED = 200 };

/* IfcOpenShell knows only one edition of IFC4X3. The earlier ones differ from it in a few entities. */
#define LAST_IFC4X3 "IFC4X3_ADD2"

typedef struct conversion {
    vxl_import *import;
    const char *program;
    const vxl_step *step;
    vxl_workspace workspace;
    vxl_process_end end;
    vxl_mapping log, obj, mtl;
} conversion;

static vxl_status cannot_start(vxl_context *context, const char *what) {
    return VXL_FAIL(context, VXL_ERROR_MEMORY, "cannot start %s: %s", what, vxl_last_error().text);
}

static vxl_status read_from_workspace(const conversion *work, const char *name, vxl_mapping *copy) {
    char path[VXL_PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", work->workspace.folder, name);
    return vxl_load_file(work->import->context, path, copy);
}

/* Copies the model into the workspace, with a header that names `schema`. */
static vxl_status write_model(const conversion *work, const char *schema) {
    vxl_context *context = work->import->context;
    const vxl_step *step = work->step;
    char path[VXL_PATH_BYTES];
    snprintf(path, sizeof path, "%s/model.ifc", work->workspace.folder);
    char header[VXL_STEP_HEADER_BYTES];
    vxl_output output;
    vxl_status status = vxl_output_open(context, path, &output);
    if (status == VXL_OK)
        status = vxl_output_write(context, &output, 0, header, vxl_step_header(schema, header));
    if (status == VXL_OK)
        status = vxl_output_write(context, &output, output.bytes, step->text.data + step->header_bytes,
                                  step->bytes - step->header_bytes);
    return vxl_output_close(context, &output, status);
}

/* IfcConvert refuses to exclude a class that the schema lacks, so only those in the file are named. */
static vxl_status start_converter(conversion *work) {
    vxl_context *context = work->import->context;
    char threads[32];
    snprintf(threads, sizeof threads, "--threads=%zu",
             vxl_min_size(vxl_max_size(context->threads, 1), MOST_THREADS));
    const char *arguments[MOST_OPTIONS + VXL_IFC_MOST_NOT_PHYSICAL] = {work->program,
                                                                       "model.ifc",
                                                                       "model.obj",
                                                                       "--yes",
                                                                       "--quiet",
                                                                       "--no-progress",
                                                                       threads,
                                                                       "--use-element-step-ids",
                                                                       "--convert-back-units",
                                                                       "--digits=17"};
    const char **next = arguments;
    while (*next)
        next++;
    if (!vxl_wants_normals(work->import))
        *next++ = "--no-normals";
    if (vxl_ifc_list_not_physical(work->step, next + 2) > 0) {
        next[0] = "--exclude";
        next[1] = "entities";
    }
    const double mib = 1 << 20;
    const double bytes = (double)work->step->bytes;
    const vxl_process_limits limits = {BASE_SECONDS + SECONDS_PER_MIB * bytes / mib,
                                       BASE_MIB * mib + MEMORY_PER_BYTE * bytes};
    return vxl_workspace_start(&work->workspace, arguments, limits) ? VXL_OK
                                                                    : cannot_start(context, work->program);
}

static vxl_status run_as(conversion *work, const char *schema) {
    VXL_TRY(write_model(work, schema));
    VXL_TRY(start_converter(work));
    VXL_TRY(vxl_import_start_other_work(work->import));
    while (!vxl_workspace_wait(&work->workspace, &work->end))
        VXL_TRY(vxl_progress(work->import->context, VXL_STAGE_LOAD, 0.5));
    vxl_unmap(&work->log);
    return read_from_workspace(work, VXL_PROGRAM_LOG, &work->log);
}

static vxl_word line_at(const char *at) {
    at = vxl_skip_space(at);
    return (vxl_word){at, vxl_min_size((size_t)(vxl_line_end(at) - at), MOST_QUOTED)};
}

/* The message of the log's first line like "[Error] [2024-01-01 12:00:00] No schema named IFC5", or "". */
static vxl_word first_error(const conversion *work) {
    static const char mark[] = "[Error] [";
    const char *line = strstr(work->log.data, mark);
    const char *end_of_time = line ? strchr(line + strlen(mark), ']') : NULL;
    return line_at(end_of_time ? end_of_time + 1 : "");
}

static vxl_status explain_failure(const conversion *work) {
    vxl_context *context = work->import->context;
    if (work->end.kind == VXL_PROCESS_OUT_OF_TIME)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "IfcConvert did not finish it in the time allowed; run IfcConvert yourself to make "
                        "a .glb of it");
    if (work->end.kind == VXL_PROCESS_KILLED || strstr(work->log.data, "bad_alloc"))
        return VXL_FAIL(context, VXL_ERROR_MEMORY, "IfcConvert ran out of memory on it, or was killed");
    const vxl_word said = first_error(work).length > 0 ? first_error(work) : line_at(work->log.data);
    if (work->end.crash)
        return VXL_FAIL(
            context, VXL_ERROR_DATA,
            "IfcConvert crashed on this %s file (%s); export it again, or try a newer IfcOpenShell",
            work->step->schema, work->end.crash);
    return VXL_FAIL(
        context, VXL_ERROR_DATA,
        "%s made no surface of this %s file%s%.*s%s; export it with its elements' bodies, or try a "
        "newer IfcOpenShell",
        work->program, work->step->schema, said.length > 0 ? " (" : "", (int)said.length, said.start,
        said.length > 0 ? ")" : "");
}

static vxl_status convert(conversion *work) {
    vxl_import *import = work->import;
    const char *schema = work->step->schema;
    VXL_TRY(run_as(work, schema));
    if (strstr(work->log.data, "No support for file schema") &&
        strncmp(schema, LAST_IFC4X3, strlen("IFC4X3")) == 0) {
        VXL_NOTE(import, "IfcConvert lacks %s, so it is read as " LAST_IFC4X3, schema);
        VXL_TRY(run_as(work, LAST_IFC4X3));
    }
    vxl_status status = work->end.kind == VXL_PROCESS_SUCCEEDED
                            ? read_from_workspace(work, "model.obj", &work->obj)
                            : VXL_ERROR_FILE;
    if (status == VXL_OK)
        status = read_from_workspace(work, "model.mtl", &work->mtl);
    VXL_TRY(status == VXL_ERROR_FILE ? explain_failure(work) : status);
    const vxl_word said = first_error(work);
    if (said.length == 0)
        return VXL_OK;
    /* After a colon, the next line has the entity. */
    const vxl_word entity = line_at(said.start[said.length - 1] == ':' ? said.start + said.length : "");
    VXL_WARN(import, "IfcConvert skipped a fault in it: %.*s%s%.*s", (int)said.length, said.start,
             entity.length > 0 ? " " : "", (int)entity.length, entity.start);
    return VXL_OK;
}

vxl_status vxl_convert_ifc(vxl_import *import, const char *program, const vxl_step *step) {
    conversion work = {import, program, step};
    if (!vxl_workspace_open(&work.workspace)) {
        if (*work.workspace.folder)
            return cannot_start(import->context, "a process");
        const vxl_status status =
            vxl_file_error(import->context, "make a temporary folder in", vxl_temporary_folder());
        return VXL_FAIL(import->context, status, "%s; TMPDIR names another place", import->context->message);
    }
    vxl_status status = convert(&work);
    vxl_workspace_close(&work.workspace);
    if (status == VXL_OK)
        status = vxl_read_converted_ifc(import, step, work.obj.data, work.mtl.data);
    vxl_unmap(&work.log);
    vxl_unmap(&work.obj);
    vxl_unmap(&work.mtl);
    return status;
}
