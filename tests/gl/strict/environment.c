/* The faults that a child process takes from its environment, and the counts that it leaves. */
#include "layer.h"

#include <stdio.h>
#include <stdlib.h>

static int number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void read_environment(void) {
    faults.stays_full = getenv("STRICT_GL_FULL_AFTER") != NULL;
    if (faults.stays_full)
        faults.allocations_to_failure = 1 + number_in("STRICT_GL_FULL_AFTER");
    faults.runs_nothing = getenv("STRICT_GL_RUNS_NOTHING") != NULL;
    faults.spoils_texels = getenv("STRICT_GL_SPOILS_TEXELS") != NULL;
    faults.claims_hardware = getenv("STRICT_GL_CLAIMS_HARDWARE") != NULL;
    faults.polls_to_signal = number_in("STRICT_GL_POLLS_TO_SIGNAL");
    faults.video_memory_kib = number_in("STRICT_GL_VIDEO_MEMORY");
}

__attribute__((destructor)) static void write_counts(void) {
    const char *path = getenv("STRICT_GL_COUNTS");
    FILE *file = path && faults.contexts > 0 ? fopen(path, "a") : NULL;
    if (!file)
        return;
    fprintf(file,
            "{\"waits\": %d, \"passes\": %d, \"storage_allocations\": %d, \"uploaded_bytes\": %lld, "
            "\"uploaded_texels\": %lld}\n",
            faults.waits, faults.passes, faults.storage_allocations, faults.uploaded_bytes,
            faults.uploaded_texels);
    fclose(file);
}
