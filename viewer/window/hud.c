/* The status line, the last message, the list of controls and the wipe. */
#include "notice.h"
#include "platform/path.h"
#include "slice.h"
#include "window/app.h"

#include <string.h>
#include <viewer_stb.h>

#define PANEL 0x101216D8U
#define TEXT 0xE8EAEDFFU
#define FAINT 0x9AA3AFFFU
#define ACCENT 0xFFC24BFFU

/* These lengths are in the font's dots. */
enum {
    LINE = VIEWER_LINE_HEIGHT,
    PADDING = 4,

    STATUS_WIDTH = 420,
    SWATCH = 8
};
enum { LINE_BYTES = 512, MOST_NOTICE_LINES = 6 };

static const char *const controls[][2] = {
    {"drag", "orbit; look around while flying"},
    {"right drag", "pan"},
    {"wheel", "zoom towards the cursor"},
    {"click", "print the cell under the cursor, and its values"},
    {"w a s d", "fly; hold Ctrl for speed"},
    {"Space, Shift", "fly up, down"},
    {"1, 2, 3", "view along x, y, z"},
    {"0 or Home", "frame it all again"},
    {"F1, F2, F3", "model, octree, bounds on or off"},
    {"Tab", "side by side, or overlaid with a wipe"},
    {"[ and ]", "a coarser or a finer level"},
    {"c", "cutting plane: x, y, z, none"},
    {"Up, Down", "move the plane; hold Ctrl for speed"},
    {"n", "the next channel, in false colour or as a slice"},
    {"f", "flat colours, or lit"},
    {"p or F12", "save a screenshot"},
    {"drop a file", "open an octree, a tileset or a model"},
    {"h", "this list"},
    {"Esc", "close this list, or quit"},
};
enum { CONTROL_COUNT = sizeof controls / sizeof controls[0] };

/* Two pixels to a dot on an ordinary screen, or fewer where that many dots would not fit. */
static int scale_to_fit(const app *self, int dots_wide, int dots_high) {
    int scale = (int)lroundf(2 * self->screen_scale);
    while (scale > 1 && (scale * dots_wide > self->width || scale * dots_high > self->height))
        scale--;
    return scale > 1 ? scale : 1;
}

void describe_cell(const picked *cell, char *text, size_t bytes) {
    const uint32_t colour = cell->values.of[VXL_CHANNEL_COLOUR];
    const uint32_t id = cell->values.of[VXL_CHANNEL_ID];
    int length = snprintf(text, bytes, "cell %u, %u, %u", cell->cell[0], cell->cell[1], cell->cell[2]);
    if (colour == 0)
        return;
    length += snprintf(text + length, bytes - (size_t)length, "  #%06x", __builtin_bswap32(colour) >> 8);
    if (colour >> 24 != 127)
        length += snprintf(text + length, bytes - (size_t)length, "  alpha %u/127", colour >> 24);
    if (cell->values.name)
        snprintf(text + length, bytes - (size_t)length, "  object %u: %s", id, cell->values.name);
    else if (id != 0)
        snprintf(text + length, bytes - (size_t)length, "  object %u", id);
}

static void describe_document(const app *self, char text[LINE_BYTES]) {
    const vxl_octree_info *shown = &self->document->level;
    int length = snprintf(text, LINE_BYTES, "%ux%ux%u, %s voxel%s", shown->size[0], shown->size[1],
                          shown->size[2], with_commas(shown->voxels).text, shown->voxels == 1 ? "" : "s");
    if (self->document->coarse.octree)
        length += snprintf(text + length, LINE_BYTES - (size_t)length, ", level %u of %u", shown->levels,
                           self->document->info.levels);
    const stream_state *tiles = self->document->tiles ? stream_state_of(self->document->tiles) : NULL;
    if (tiles)
        length += snprintf(text + length, LINE_BYTES - (size_t)length, " in %s tile%s%s",
                           with_commas(tiles->tiles).text, tiles->tiles == 1 ? "" : "s",
                           tiles->is_loading     ? ", loading"
                           : tiles->lacks_memory ? ", memory full"
                                                 : "");
    const cutting_plane *cut = &self->view.cut;
    if (cut->axis != NO_CUT) {
        const cell_range cells = view_cells(&self->view, self->document);
        length += snprintf(text + length, LINE_BYTES - (size_t)length, ", cut at %c = %d", "xyz"[cut->axis],
                           (cut->keeps_low ? cells.high : cells.low)[cut->axis]);
    }
    if (self->document->channel != VXL_CHANNEL_COLOUR || shown->channels & VOLUME_CHANNELS)
        length += snprintf(text + length, LINE_BYTES - (size_t)length, ", showing %s",
                           channel_name(self->document->channel));
    if (self->document->channel == VXL_CHANNEL_DISTANCE &&
        find_slice(&self->view, self->document).axis != NO_CUT)
        snprintf(text + length, LINE_BYTES - (size_t)length, ", lines %.3g apart",
                 (double)line_spacing(self->document->finest.scale));
}

static void set_title(app *self, const char *summary) {
    char title[sizeof self->title] = "";
    const char *octree = self->document->octree_file.path;
    const char *model = self->document->model_file.path;
    snprintf(title, sizeof title, "%s%s%s: %s - viewer", octree + vxl_path_folder_length(octree),
             model ? " and " : "", model ? model + vxl_path_folder_length(model) : "", summary);
    if (strcmp(title, self->title) != 0)
        glfwSetWindowTitle(self->window, memcpy(self->title, title, sizeof title));
}

static char in_font(char letter) {
    return (char)(letter >= ' ' && letter <= '~' ? letter : '?');
}

/* Draws a voxel's further values at the right, above `bottom`. Returns the row of their top edge. */
static int draw_values(app *self, const voxel_values *values, int bottom) {
    char text[LINE_BYTES];
    describe_values(values, text, sizeof text);
    if (!text[0])
        return bottom;
    const int wide = viewer_text_width(text) + 2 * PADDING;
    const int scale = scale_to_fit(self, wide > STATUS_WIDTH ? wide : STATUS_WIDTH, 0);
    const int left = self->width - scale * wide;
    const int top = bottom - scale * (LINE + PADDING);
    canvas_fill(&self->canvas, left, top, scale * wide, bottom - top, PANEL);
    canvas_write(&self->canvas, left + scale * PADDING, top + scale * PADDING, scale, TEXT, text);
    return top;
}

/* Draws the status line and the values under the cursor, and returns the row of their top edge. */
static int draw_status(app *self, const char *summary) {
    char status[2 * LINE_BYTES];
    const int length =
        snprintf(status, sizeof status, "%s    %.1f ms", summary, 1000 * self->picture.seconds);
    if (self->picture.width < self->width)
        snprintf(status + length, sizeof status - (size_t)length, " at %d%%",
                 100 * self->picture.width / self->width);
    const int scale = scale_to_fit(self, STATUS_WIDTH, 0);
    const int top = self->height - scale * (LINE + PADDING);
    const int baseline = top + scale * PADDING;
    canvas_fill(&self->canvas, 0, top, self->width, self->height - top, PANEL);
    canvas_write(&self->canvas, scale * PADDING, baseline, scale, TEXT, status);

    const picked cell = under_cursor(self);
    char right[LINE_BYTES] = "h: controls";
    if (cell.found)
        describe_cell(&cell, right, sizeof right);
    for (char *letter = right; *letter; letter++)
        *letter = in_font(*letter);
    for (size_t end = strlen(right);
         end > 1 && scale * (viewer_text_width(right) + SWATCH + 3 * PADDING) > self->width;)
        right[--end] = '\0';
    const int x = self->width - scale * (PADDING + viewer_text_width(right));
    if (x - scale * (SWATCH + 2 * PADDING) < scale * viewer_text_width(status)) {
        if (!cell.found)
            return top;
        canvas_fill(&self->canvas, x - scale * (SWATCH + 2 * PADDING), top, self->width, self->height - top,
                    PANEL | 0xFF);
    }
    canvas_write(&self->canvas, x, baseline, scale, cell.found ? TEXT : FAINT, right);
    if (cell.found)
        canvas_fill(&self->canvas, x - scale * (SWATCH + PADDING), baseline, scale * SWATCH, scale * SWATCH,
                    __builtin_bswap32(cell.colour) | 0xFF);
    return draw_values(self, &cell.values, top);
}

/* Copies as much text as fits in a line, up to a space if there is one, with '?' for what the font lacks.
 * Returns the rest. */
static const char *take_line(const char *text, int dots, char line[LINE_BYTES]) {
    size_t length = 0;
    memset(line, 0, LINE_BYTES);
    while (text[length] && length + 1 < LINE_BYTES &&
           (length == 0 || viewer_text_width(line) < dots - LINE)) {
        line[length] = in_font(text[length]);
        length++;
    }
    char *space = text[length] ? strrchr(line, ' ') : NULL;
    if (!space)
        return text + length;
    *space = '\0';
    return text + (space - line) + 1;
}

static void draw_notice(app *self, int bottom) {
    const int scale = scale_to_fit(self, STATUS_WIDTH, 0);
    char lines[MOST_NOTICE_LINES][LINE_BYTES];
    int count = 0;
    for (const char *rest = last_notice(); *rest && count < MOST_NOTICE_LINES; count++)
        rest = take_line(rest, self->width / scale - PADDING, lines[count]);
    const int top = bottom - scale * (count * LINE + PADDING);
    if (count > 0)
        canvas_fill(&self->canvas, 0, top, self->width, bottom - top, PANEL);
    for (int i = 0; i < count; i++)
        canvas_write(&self->canvas, scale * PADDING, top + scale * (PADDING + i * LINE), scale, ACCENT,
                     lines[i]);
}

static int column_width(int column) {
    int widest = 0;
    for (int i = 0; i < CONTROL_COUNT; i++)
        widest =
            viewer_text_width(controls[i][column]) > widest ? viewer_text_width(controls[i][column]) : widest;
    return widest + 2 * PADDING;
}

static void draw_help(app *self) {
    const int second_column = 2 * PADDING + column_width(0);
    const int wide = second_column + column_width(1);
    const int high = CONTROL_COUNT * LINE + 3 * PADDING;
    const int scale = scale_to_fit(self, wide, high + LINE + PADDING);
    canvas_fill(&self->canvas, 0, 0, scale * wide, scale * high, PANEL);
    for (int i = 0; i < CONTROL_COUNT; i++) {
        const int y = scale * (2 * PADDING + i * LINE);
        canvas_write(&self->canvas, scale * 2 * PADDING, y, scale, ACCENT, controls[i][0]);
        canvas_write(&self->canvas, scale * second_column, y, scale, TEXT, controls[i][1]);
    }
}

static void draw_wipe(app *self) {
    const int scale = scale_to_fit(self, 0, 0);
    const int x = (int)lroundf(self->view.wipe * (float)self->width);
    canvas_fill(&self->canvas, x - scale / 2, 0, scale, self->height, TEXT);
    canvas_fill(&self->canvas, x - 3 * scale, self->height / 2 - LINE * scale, 6 * scale, 2 * LINE * scale,
                ACCENT);
}

void draw_hud(app *self) {
    char summary[LINE_BYTES];
    describe_document(self, summary);
    set_title(self, summary);
    canvas_begin(&self->canvas, self->width, self->height);
    if (view_has_wipe(&self->view, self->document))
        draw_wipe(self);
    draw_notice(self, draw_status(self, summary));
    if (self->shows_help)
        draw_help(self);
    canvas_end(&self->canvas);
}
