/* The first pass over a chunk of an OBJ file: how many values and faces it holds. */
#include "scene/readers/obj.h"

/* 1, or 2 for anything more. */
static size_t triangles_on_line(const char *at) {
    for (int words = 0; words < 4; words++)
        vxl_take_word(&at);
    return vxl_take_word(&at).length > 0 ? 2 : 1;
}

/* Counts the lines that follow a '\n' and start in the plainest way, in a loop that compilers vectorize.
 * False if there are others. The chunk's last byte is left out, since the line after it is the next chunk's.
 */
__attribute__((always_inline)) static inline bool count_in_blocks(const vxl_obj_chunk *chunk,
                                                                  size_t counts[VXL_OBJ_OTHER + 1]) {
    enum { BLOCK_BYTES = 224 }; /* so that a byte holds its counts */
    bool all_plain = true;
    for (const char *block = chunk->begin; all_plain && block < chunk->end - 1; block += BLOCK_BYTES) {
        const size_t length = vxl_min_size((size_t)(chunk->end - 1 - block), BLOCK_BYTES);
        uint8_t found[VXL_OBJ_OTHER + 1] = {0};
        for (size_t i = 0; i < length; i++) {
            const bool starts = block[i] == '\n';
            const bool starts_v = starts & (block[i + 1] == 'v');
            found[VXL_POSITIONS] += (uint8_t)(starts_v & (block[i + 2] == ' '));
            found[VXL_NORMALS] += (uint8_t)(starts_v & (block[i + 2] == 'n') & (block[i + 3] == ' '));
            found[VXL_UVS] += (uint8_t)(starts_v & (block[i + 2] == 't') & (block[i + 3] == ' '));
            found[VXL_OBJ_FACE] += (uint8_t)(starts & (block[i + 1] == 'f') & (block[i + 2] == ' '));
            found[VXL_OBJ_OTHER] += (uint8_t)(starts | ((block[i] == '\r') & (block[i + 1] != '\n')));
        }
        for (int kind = 0; kind < VXL_OBJ_OTHER; kind++) {
            counts[kind] += found[kind];
            found[VXL_OBJ_OTHER] -= found[kind];
        }
        all_plain = found[VXL_OBJ_OTHER] == 0;
    }
    return all_plain;
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static bool count_with_avx2(const vxl_obj_chunk *chunk,
                                                            size_t counts[VXL_OBJ_OTHER + 1]) {
    return count_in_blocks(chunk, counts);
}
#endif

static bool count_plain_lines(const vxl_obj_chunk *chunk, size_t counts[VXL_OBJ_OTHER + 1]) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2"))
        return count_with_avx2(chunk, counts);
#endif
    return count_in_blocks(chunk, counts);
}

static void count_any_lines(const vxl_obj_chunk *chunk, size_t counts[VXL_OBJ_OTHER + 1]) {
    for (const char *at = chunk->begin; (at = vxl_skip_space(at)) < chunk->end && *at; at = vxl_line_end(at))
        counts[vxl_obj_statement_at(at)]++;
}

void vxl_obj_count(vxl_obj_chunk *chunk) {
    const char *first = vxl_skip_space(chunk->begin);
    size_t counts[VXL_OBJ_OTHER + 1] = {0};
    counts[vxl_obj_statement_at(first)]++;
    if (first != chunk->begin || !count_plain_lines(chunk, counts)) {
        memset(counts, 0, sizeof counts);
        count_any_lines(chunk, counts);
    }
    for (int pool = 0; pool < VXL_COLOURS; pool++)
        chunk->counts[pool] = counts[pool];
    const char *face = counts[VXL_OBJ_FACE] > 0
                           ? memmem(chunk->begin, (size_t)(chunk->end - chunk->begin), "\nf ", 3)
                           : NULL;
    chunk->likely_faces = counts[VXL_OBJ_FACE] * (face ? triangles_on_line(face + 1) : 1);
}
