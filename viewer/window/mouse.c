/* Dragging, clicking and the wheel. */
#include "notice.h"
#include "window/app.h"

#define RADIANS_PER_HEIGHT 4.0
#define ZOOM_PER_NOTCH 0.85
/* These distances are in pixels of an ordinary screen. */
enum { WIPE_GRIP = 12, CLICK_SLACK = 3 };

static picked pick_at_cursor(const app *self) {
    return pick(&self->view, self->document, self->width, self->height, floor(self->cursor[0]) + 0.5,
                floor(self->cursor[1]) + 0.5);
}

picked under_cursor(const app *self) {
    return self->has_cursor && self->view.shows_octree ? pick_at_cursor(self) : (picked){0};
}

static void print_cell(const app *self) {
    const picked cell = under_cursor(self);
    if (!cell.found)
        return;
    char text[4096];
    describe_cell(&cell, text, sizeof text);
    print_text(stdout, text);
    describe_values(&cell.values, text, sizeof text);
    printf("%s%s\n", text[0] ? "  " : "", text);
    fflush(stdout);
}

static void follow_drag(app *self, double right, double down) {
    if (self->drag == CLICKING) {
        right = self->cursor[0] - self->pressed_at[0];
        down = self->cursor[1] - self->pressed_at[1];
        if (hypot(right, down) <= CLICK_SLACK * self->screen_scale)
            return;
        self->drag = TURNING;
    }
    right /= self->height;
    down /= self->height;
    if (self->drag == TURNING)
        camera_turn(&self->view.camera, (float)(-right * RADIANS_PER_HEIGHT),
                    (float)(down * RADIANS_PER_HEIGHT), self->flying);
    else if (self->drag == PANNING)
        camera_pan(&self->view.camera, (float)right, (float)-down);
    else
        self->view.wipe = glm_clamp_zo((float)(self->cursor[0] / self->width));
    mark_stale(self, MOVED);
}

static void on_move(GLFWwindow *window, double x, double y) {
    app *self = app_of(window);
    /* On some systems the cursor moves in larger units than pixels. */
    int units = 0;
    glfwGetWindowSize(window, &units, NULL);
    const double pixels_per_unit = units > 0 ? (double)self->width / units : 1;
    const double right = x * pixels_per_unit - self->cursor[0];
    const double down = y * pixels_per_unit - self->cursor[1];
    self->cursor[0] += right;
    self->cursor[1] += down;
    mark_stale(self, STALE_TEXT);
    if (self->drag != NOT_DRAGGING)
        follow_drag(self, right, down);
}

static void on_button(GLFWwindow *window, int button, int action, __attribute__((unused)) int modifiers) {
    app *self = app_of(window);
    if (action == GLFW_RELEASE) {
        if (self->drag == CLICKING)
            print_cell(self);
        self->drag = NOT_DRAGGING;
        return;
    }
    const bool on_wipe =
        view_has_wipe(&self->view, self->document) &&
        fabs(self->cursor[0] - (double)self->view.wipe * self->width) <= WIPE_GRIP * self->screen_scale;
    self->drag = button != GLFW_MOUSE_BUTTON_LEFT ? PANNING : on_wipe ? WIPING : CLICKING;
    self->pressed_at[0] = self->cursor[0];
    self->pressed_at[1] = self->cursor[1];
    forget_notice();
    mark_stale(self, STALE_TEXT);
}

static void on_wheel(GLFWwindow *window, __attribute__((unused)) double sideways, double notches) {
    app *self = app_of(window);
    camera_zoom(&self->view.camera, (float)pow(ZOOM_PER_NOTCH, notches), pick_at_cursor(self).point,
                self->document->extent);
    mark_stale(self, MOVED);
}

static void on_enter(GLFWwindow *window, int entered) {
    app_of(window)->has_cursor = entered;
    mark_stale(app_of(window), STALE_TEXT);
}

void listen_to_mouse(app *self) {
    glfwSetCursorPosCallback(self->window, on_move);
    glfwSetMouseButtonCallback(self->window, on_button);
    glfwSetScrollCallback(self->window, on_wheel);
    glfwSetCursorEnterCallback(self->window, on_enter);
}
