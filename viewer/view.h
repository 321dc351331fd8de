/* How the document is shown. */
#pragma once

#include "document.h"

enum { NO_CUT = -1, MAX_PANES = 2, DEFAULT_BACKGROUND = 0x262B33 };

typedef struct cutting_plane {
    int axis;     /* or NO_CUT */
    int position; /* in the finest cells */
    bool keeps_low;
} cutting_plane;

typedef struct view {
    camera camera;
    bool shows_model, shows_octree, shows_bounds;
    bool overlaid; /* rather than side by side */
    bool flat;
    float wipe; /* the share of an overlay's width in which the model is alone */
    cutting_plane cut;
    uint32_t background; /* 0xRRGGBB */
} view;

/* A part of the picture's width, in pixels, with a camera of its own. */
typedef struct pane {
    int x, width;
    bool has_model;
    int first_voxel_column; /* x + width if it has no voxels */
    frustum frustum;
} pane;

static inline bool pane_has_voxels(const pane *part) {
    return part->first_voxel_column < part->x + part->width;
}

/* In cells of the level on show; `high` is excluded. */
typedef struct cell_range {
    int32_t low[3], high[3];
} cell_range;

view default_view(void);
bool view_has_wipe(const view *how, const document *shown);
/* Frames the document if the camera has not been moved. */
void view_keep_framed(view *how, const document *shown, int width, int height);
/* Splits the picture into panes, and returns how many there are. */
int view_panes(const view *how, const document *shown, int width, int height, pane panes[MAX_PANES]);

/* A cut across that axis, through the middle, that takes away the half that faces the camera. */
cutting_plane view_middle_cut(const view *how, const document *shown, int axis);
/* No cut, unless the channel on show is one for a slice. That is then across the axis that faces the camera.
 */
cutting_plane view_first_cut(const view *how, const document *shown);

/* What the cutting plane leaves of the voxels, and of the model. */
cell_range view_cells(const view *how, const document *shown);
box view_model_box(const view *how, const document *shown);
