/* The first pass over a part of an OBJ file: how many values and faces it holds. */
#include "import/obj/obj.h"

/* Estimates a face's triangles: 1 for three corners, and 2 for more. */
static size_t triangles_on_line(const char *at) {
    for (int words = 0; words < 4; words++)
        vxl_take_word(&at);
    return vxl_take_word(&at).length > 0 ? 2 : 1;
}

enum { LANES = 32, KINDS = VXL_OBJ_OTHER + 1 };

/* Every line counts as VXL_OBJ_OTHER here, and as its own kind too if it starts in the plainest way. */
static inline void count_letter(const char *at, uint8_t found[KINDS][LANES], size_t lane) {
    const bool starts = at[0] == '\n';
    const bool starts_v = starts & (at[1] == 'v');
    found[VXL_POSITIONS][lane] += (uint8_t)(starts_v & (at[2] == ' '));
    found[VXL_NORMALS][lane] += (uint8_t)(starts_v & (at[2] == 'n') & (at[3] == ' '));
    found[VXL_UVS][lane] += (uint8_t)(starts_v & (at[2] == 't') & (at[3] == ' '));
    found[VXL_OBJ_FACE][lane] += (uint8_t)(starts & (at[1] == 'f') & (at[2] == ' '));
    found[VXL_OBJ_OTHER][lane] += (uint8_t)(starts | ((at[0] == '\r') & (at[1] != '\n')));
}

/* Counts the lines that follow a '\n' and start in the plainest way, in a loop that compilers vectorize.
 * False if there are others. The part's last byte is left out, since the line after it is the next part's. */
__attribute__((always_inline)) static inline bool count_in_blocks(const char *begin, const char *end,
                                                                  size_t counts[KINDS]) {
    enum { BLOCK_BYTES = 128 * LANES }; /* so that a byte holds a lane's count */
    size_t others = 0;
    for (const char *at = begin; others == 0 && at < end - 1;) {
        const char *block_end = at + vxl_min_size((size_t)(end - 1 - at), BLOCK_BYTES);
        uint8_t found[KINDS][LANES] = {{0}};
        for (; block_end - at >= LANES; at += LANES) {
            for (size_t lane = 0; lane < LANES; lane++)
                count_letter(at + lane, found, lane);
        }
        for (; at < block_end; at++)
            count_letter(at, found, 0);
        for (int kind = 0; kind < KINDS; kind++) {
            unsigned sum = 0;
            for (size_t lane = 0; lane < LANES; lane++)
                sum += found[kind][lane];
            counts[kind] += sum;
            others = kind == VXL_OBJ_OTHER ? others + sum : others - sum;
        }
    }
    return others == 0;
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static bool count_with_avx2(const char *begin, const char *end,
                                                            size_t counts[KINDS]) {
    return count_in_blocks(begin, end, counts);
}
#endif

static bool count_plain_lines(const char *begin, const char *end, size_t counts[KINDS]) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2"))
        return count_with_avx2(begin, end, counts);
#endif
    return count_in_blocks(begin, end, counts);
}

void vxl_obj_count(vxl_obj_part *part, const char *begin) {
    const char *end = begin + part->bytes;
    const char *first = vxl_skip_space(begin);
    size_t counts[KINDS] = {0};
    counts[vxl_obj_statement_at(first)]++;
    if (first != begin || !count_plain_lines(begin, end, counts)) {
        memset(counts, 0, sizeof counts);
        for (const char *at = begin; (at = vxl_skip_space(at)) < end && *at; at = vxl_line_end(at))
            counts[vxl_obj_statement_at(at)]++;
    }
    for (int array = 0; array < VXL_COLOURS; array++)
        part->counts[array] = counts[array];
    const char *face = counts[VXL_OBJ_FACE] > 0 ? vxl_memmem(begin, (size_t)(end - begin), "\nf ", 3) : NULL;
    part->likely_faces = counts[VXL_OBJ_FACE] * (face ? triangles_on_line(face + 1) : 1);
}
