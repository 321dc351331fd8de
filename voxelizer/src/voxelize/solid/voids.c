#include "voxelize/solid/voids.h"

static void find_empty(const vxl_fill_range *range, const vxl_rows *inside, const vxl_surface_voxels *surface,
                       vxl_rows *empty) {
    *empty = (vxl_rows){0};
    for (uint32_t z = range->low[2]; z < range->high[2]; z++) {
        for (uint32_t y = range->low[1]; y < range->high[1]; y++)
            empty->at[y + VXL_CHUNK_SIDE * z] = range->row & ~inside->at[y + VXL_CHUNK_SIDE * z];
    }
    for (size_t i = 0; i < surface->bricks.count; i++) {
        const vxl_brick *brick = &surface->bricks.at[i];
        uint64_t *rows = empty->at + vxl_brick_corner(brick, 1) % VXL_CHUNK_SIDE +
                         vxl_brick_corner(brick, 2) % VXL_CHUNK_SIDE * VXL_CHUNK_SIDE;
        for (uint32_t row = 0; row < 16; row++) {
            const uint64_t cells = vxl_brick_mask(brick) >> vxl_bit_of_row(row % 4, row / 4);
            rows[row % 4 + VXL_CHUNK_SIDE * (row / 4)] &=
                ~(((cells & 3) | (cells >> 6 & 12)) << vxl_brick_corner(brick, 0) % VXL_CHUNK_SIDE);
        }
    }
}

vxl_status vxl_label_empty_cells(const vxl_fill_range *range, const vxl_rows *inside,
                                 const vxl_surface_voxels *surface, vxl_labels *labels) {
    find_empty(range, inside, surface, &labels->cells);
    return vxl_label_cells(labels);
}

static void find_contacts(const vxl_borders *borders, const vxl_cube *cube, const vxl_labels *labels,
                          uint8_t *contacts) {
    const uint32_t *component = labels->components.at;
    for (uint32_t row = 0; row < VXL_CHUNK_ROWS; row++) {
        for (uint64_t left = labels->cells.at[row]; left != 0; left ^= vxl_lowest_run(left), component++) {
            if (contacts[*component] & VXL_MEETS_OUTSIDE)
                continue;
            const uint32_t x = cube->corner[0] + vxl_lowest_bit(left);
            const uint32_t y = cube->corner[1] + row % VXL_CHUNK_SIDE;
            const uint32_t z = cube->corner[2] + row / VXL_CHUNK_SIDE;
            contacts[*component] |= vxl_contacts_of(
                borders, &(vxl_box){{x, y, z}, {x + vxl_count_bits(vxl_lowest_run(left)), y + 1, z + 1}});
        }
    }
}

vxl_status vxl_describe_empty_cells(const vxl_borders *borders, const vxl_cube *cube,
                                    const vxl_labels *labels, vxl_components *components) {
    VXL_TRY(vxl_describe_labels(labels, components));
    const vxl_box box = vxl_cube_box(borders->placement, cube, 0);
    if (vxl_contacts_of(borders, &box))
        find_contacts(borders, cube, labels, components->marks.at);
    return VXL_OK;
}

uint8_t vxl_mark_voids(vxl_connectivity *voids) {
    uint8_t of_enclosed = 0;
    vxl_join_marks(voids);
    for (uint8_t *mark = voids->marks.at; mark < VXL_END(voids->marks); mark++) {
        of_enclosed |= vxl_is_enclosed(*mark) ? *mark : 0;
        *mark = vxl_is_enclosed(*mark);
    }
    return of_enclosed;
}
