/* Binary PLY: a coloured point at each voxel's centre. */
#include "formats/ply/ply.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Floats may move a centre by this much of a cell, which is what the grid takes for noise. */
#define TOLERANCE (1.0 / 512)

typedef struct ply_writer {
    vxl_stream *stream;
    const vxl_lattice *lattice;
    bool in_doubles;
    size_t colour_bytes;
    bool has_ids;
} ply_writer;

static bool floats_would_lose(const vxl_store *store) {
    const vxl_lattice *lattice = &store->lattice;
    double farthest = 0;
    for (int axis = 0; axis < 3; axis++)
        farthest =
            fmax(farthest, fmax(fabs(lattice->origin[axis]),
                                fabs(lattice->origin[axis] + store->size[axis] * lattice->voxel_size)));
    return farthest > FLT_MAX ||
           fmax(farthest, FLT_MIN) * (FLT_EPSILON / 2) > TOLERANCE * lattice->voxel_size;
}

static vxl_status put_points(void *user, const vxl_leaves *cells) {
    const ply_writer ply = *(ply_writer *)user;
    for (size_t i = 0; i < cells->count; i++) {
        double centre[3];
        const vxl_cube cell = vxl_cube_of_leaf(cells, &cells->at[i]);
        vxl_centre_of_cell(ply.lattice, cell.corner, centre);
        uint8_t *out = vxl_stream_claim(ply.stream, sizeof centre + sizeof(uint32_t));
        if (ply.in_doubles)
            out = vxl_mempcpy(out, centre, sizeof centre);
        else
            out = vxl_mempcpy(out, (float[]){(float)centre[0], (float)centre[1], (float)centre[2]},
                              3 * sizeof(float));
        memcpy(out, &(uint32_t){vxl_rgba_of_leaf(cells->at[i].value)}, sizeof(uint32_t));
        vxl_stream_end_claim(ply.stream, out + ply.colour_bytes);
        if (ply.has_ids)
            vxl_put_number(ply.stream, cells[1].at[i].value, sizeof(uint32_t));
    }
    return ply.stream->status;
}

vxl_ply_elements vxl_ply_elements_of(vxl_ply_layout layout, uint64_t points) {
    const char *type = layout.in_doubles ? "double" : "float";
    vxl_ply_elements elements;
    snprintf(elements.text, sizeof elements.text,
             "element vertex %" PRIu64 "\nproperty %s x\nproperty %s y\nproperty %s z\n"
             "property uchar red\nproperty uchar green\nproperty uchar blue\n%s%send_header\n",
             points, type, type, type, layout.has_alpha ? "property uchar alpha\n" : "",
             layout.has_ids ? "property uint id\n" : "");
    return elements;
}

static vxl_status export_ply(vxl_store *store, const vxl_destination *destination, vxl_stream *stream) {
    (void)destination;
    const vxl_ply_layout layout = {floats_would_lose(store), store->has_alpha,
                                   vxl_has_channel(store->channels, VXL_CHANNEL_ID)};
    ply_writer ply = {stream, &store->lattice, layout.in_doubles, layout.has_alpha ? 4 : 3, layout.has_ids};
    vxl_put_text(stream, VXL_PLY_START VXL_PLY_MARK "%s", vxl_ply_elements_of(layout, store->voxels).text);
    VXL_TRY(vxl_output_reserve(store->context, stream->output,
                               vxl_stream_position(stream) + store->voxels * vxl_ply_point_bytes(layout)));
    return vxl_store_visit(store, store->channels, VXL_BY_CELL, (vxl_pass){0, 1}, put_points, &ply);
}

const vxl_format vxl_ply_format = {
    ".ply",
    .export = export_ply,
    .channels = VXL_WITH_COLOUR | VXL_WITH_ID,
    .limits = {.most_voxels = INT32_MAX,
               .name = "the limit of 2,147,483,647 points that PLY readers can count"},
    .needs_placement = true,
    .is_ours = vxl_is_our_ply};
