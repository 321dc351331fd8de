/* Running IfcOpenShell's IfcConvert on a copy of the model. Its OBJ has all the digits, unlike its glTF. */
#include "base/text.h"
#include "import/ifc/ifc.h"
#include "import/ifc/program.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

/* What it may use. The shares are for each MiB of the model. */
enum { BASE_SECONDS = 60, SECONDS_PER_MIB = 120, BASE_MIB = 4096, MEMORY_PER_BYTE = 512, MOST_THREADS = 16 };
enum { MOST_OPTIONS = 16, MOST_QUOTED = 200 };

/* IfcOpenShell knows only one edition of IFC4X3. The earlier ones differ from it in a few entities. */
#define LAST_IFC4X3 "IFC4X3_ADD2"

typedef struct conversion {
    vxl_import *import;
    const char *program;
    const vxl_step *step;
    vxl_workspace workspace;
    int outcome;
    vxl_mapping log, obj, mtl;
} conversion;

/* It refuses to exclude a class that the schema lacks, so only those in the file are named. */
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
    if (work->import->for_voxels_only)
        *next++ = "--no-normals";
    if (vxl_ifc_list_not_physical(work->step, next + 2) > 0) {
        next[0] = "--exclude";
        next[1] = "entities";
    }
    const double mib = 1 << 20;
    const double bytes = (double)work->step->bytes;
    const vxl_program_limits limits = {BASE_SECONDS + SECONDS_PER_MIB * bytes / mib,
                                       BASE_MIB * mib + MEMORY_PER_BYTE * bytes};
    return vxl_workspace_start(context, &work->workspace, arguments, limits);
}

static vxl_status run_as(conversion *work, const char *schema) {
    vxl_context *context = work->import->context;
    const vxl_step *step = work->step;
    char header[VXL_STEP_HEADER_BYTES];
    VXL_TRY(
        vxl_workspace_write(context, &work->workspace, "model.ifc",
                            (const char *[]){header, step->text.data + step->header_bytes},
                            (size_t[]){vxl_step_header(schema, header), step->bytes - step->header_bytes}));
    VXL_TRY(start_converter(work));
    VXL_TRY(vxl_import_start_other_work(work->import));
    VXL_TRY(vxl_workspace_wait(context, &work->workspace, &work->outcome));
    vxl_unmap(&work->log);
    return vxl_workspace_read(context, &work->workspace, VXL_PROGRAM_LOG, &work->log);
}

static vxl_word line_at(const char *at) {
    at = vxl_skip_space(at);
    return (vxl_word){at, vxl_min_size((size_t)(vxl_line_end(at) - at), MOST_QUOTED)};
}

/* Of a line such as "[Error] [2024-01-01 12:00:00] No schema named IFC5". Empty if there is none. */
static vxl_word first_error(const conversion *work) {
    static const char mark[] = "[Error] [";
    const char *line = strstr(work->log.data, mark);
    const char *end_of_time = line ? strchr(line + strlen(mark), ']') : NULL;
    return line_at(end_of_time ? end_of_time + 1 : "");
}

static vxl_status explain_failure(const conversion *work) {
    vxl_context *context = work->import->context;
    const int number = WIFSIGNALED(work->outcome) ? WTERMSIG(work->outcome) : 0;
    if (number == SIGXCPU)
        return VXL_FAIL(context, VXL_ERROR_LIMIT,
                        "IfcConvert did not finish it in the time allowed; run IfcConvert yourself to make "
                        "a .glb of it");
    if (number == SIGKILL || strstr(work->log.data, "bad_alloc"))
        return VXL_FAIL(context, VXL_ERROR_MEMORY, "IfcConvert ran out of memory on it, or was killed");
    const vxl_word said = first_error(work).length > 0 ? first_error(work) : line_at(work->log.data);
    if (number != 0)
        return VXL_FAIL(
            context, VXL_ERROR_DATA,
            "IfcConvert crashed on this %s file (%s); export it again, or try a newer IfcOpenShell",
            work->step->schema, strsignal(number));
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
        vxl_log(import->context, VXL_LOG_NOTE, "%s: IfcConvert lacks %s, so it is read as " LAST_IFC4X3,
                import->path, schema);
        VXL_TRY(run_as(work, LAST_IFC4X3));
    }
    vxl_status status = work->outcome == 0
                            ? vxl_workspace_read(import->context, &work->workspace, "model.obj", &work->obj)
                            : VXL_ERROR_FILE;
    if (status == VXL_OK)
        status = vxl_workspace_read(import->context, &work->workspace, "model.mtl", &work->mtl);
    VXL_TRY(status == VXL_ERROR_FILE ? explain_failure(work) : status);
    const vxl_word said = first_error(work);
    if (said.length == 0)
        return VXL_OK;
    /* After a colon, the next line has the entity. */
    const vxl_word entity = line_at(said.start[said.length - 1] == ':' ? said.start + said.length : "");
    vxl_log(import->context, VXL_LOG_WARNING, "%s: IfcConvert skipped a fault in it: %.*s%s%.*s",
            import->path, (int)said.length, said.start, entity.length > 0 ? " " : "", (int)entity.length,
            entity.start);
    return VXL_OK;
}

vxl_status vxl_convert_ifc(vxl_import *import, const char *program, const vxl_step *step) {
    conversion work = {import, program, step};
    VXL_TRY(vxl_workspace_open(import->context, &work.workspace));
    vxl_status status = convert(&work);
    vxl_workspace_close(&work.workspace);
    if (status == VXL_OK)
        status = vxl_read_converted_ifc(import, step, work.obj.data, work.mtl.data);
    vxl_unmap(&work.log);
    vxl_unmap(&work.obj);
    vxl_unmap(&work.mtl);
    return status;
}
