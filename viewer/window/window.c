/* The window and its loop, which draws only what has gone stale. */
#include "window/window.h"

#include "notice.h"
#include "window/app.h"

#define MOVING_FRAME_SECONDS 0.04
#define LEAST_SCALE 0.15F
#define NEARLY_FULL_SCALE 0.9F
#define SETTLING_SECONDS 0.15
/* A picture that takes longer gets no further samples, since input would wait too long for them. */
#define SLOWEST_REFINED_SECONDS 0.3

static const char *glfw_cause(void) {
    const char *cause = NULL;
    glfwGetError(&cause);
    return cause ? cause : "no cause given";
}

static void on_resize(GLFWwindow *window, int width, int height) {
    app *self = app_of(window);
    if (width < 1 || height < 1)
        return; /* minimized */
    self->width = width;
    self->height = height;
    mark_stale(self, MOVED);
}

static void on_rescale(GLFWwindow *window, float scale, __attribute__((unused)) float vertical) {
    app_of(window)->screen_scale = scale;
    mark_stale(app_of(window), STALE_TEXT);
}

static void on_damage(GLFWwindow *window) {
    mark_stale(app_of(window), STALE_TEXT);
}

/* Unless resets are reported, the window would go on showing, and saving, a picture that a reset has spoilt.
 */
static GLFWwindow *create_window(int width, int height) {
    glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, GLFW_LOSE_CONTEXT_ON_RESET);
    GLFWwindow *window = glfwCreateWindow(width, height, "viewer", NULL, NULL);
    glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS, GLFW_NO_ROBUSTNESS);
    return window ? window : glfwCreateWindow(width, height, "viewer", NULL, NULL);
}

static bool open_window(app *self) {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    self->window = create_window(self->width, self->height);
    if (!self->window)
        return FAILED("cannot open a window with OpenGL 4.5 (%s); --screenshot OUT.png needs no window",
                      glfw_cause());
    glfwMakeContextCurrent(self->window);
    glfwSwapInterval(1);
    glfwSetWindowUserPointer(self->window, self);
    glfwGetFramebufferSize(self->window, &self->width, &self->height);
    glfwGetWindowContentScale(self->window, &self->screen_scale, NULL);
    glfwSetFramebufferSizeCallback(self->window, on_resize);
    glfwSetWindowContentScaleCallback(self->window, on_rescale);
    glfwSetWindowRefreshCallback(self->window, on_damage);
    listen_to_mouse(self);
    listen_to_keyboard(self);
    listen_for_drops(self);
    return gladLoadGL(glfwGetProcAddress) || FAILED("cannot load OpenGL's functions");
}

static bool draw_picture(app *self, float scale, int sample) {
    picture_state *picture = &self->picture;
    picture->width = (int)ceilf(scale * (float)self->width);
    picture->height = (int)ceilf(scale * (float)self->height);
    picture->samples = sample + 1;
    const double start = glfwGetTime();
    if (!renderer_draw(&self->renderer, self->document, &self->view, picture->width, picture->height, sample))
        return false;
    glFinish();
    picture->seconds = glfwGetTime() - start;
    const float affordable = scale * (float)sqrt(MOVING_FRAME_SECONDS / fmax(picture->seconds, 1e-6));
    picture->moving_scale = affordable >= NEARLY_FULL_SCALE ? 1 : fmaxf(affordable, LEAST_SCALE);
    return true;
}

static bool is_reduced(const app *self) {
    return self->picture.width < self->width || self->picture.height < self->height;
}

static bool can_be_refined(const app *self) {
    return is_reduced(self) || (self->picture.samples < samples_for(&self->view) &&
                                self->picture.seconds < SLOWEST_REFINED_SECONDS);
}

/* A model that the device cannot hold is no reason to close the window. */
static bool upload_changes(app *self) {
    if (!renderer_load(&self->renderer, self->document)) {
        if (!self->document->model_changed)
            return false;
        document_close_model(self->document);
        if (!renderer_load(&self->renderer, self->document))
            return false;
    }
    view_keep_framed(&self->view, self->document, self->width, self->height);
    return true;
}

static bool is_loading(const app *self) {
    return self->document->tiles && stream_state_of(self->document->tiles)->is_loading;
}

/* Tiles that arrive count as movement, so that a slow renderer keeps up with them. */
static bool stream_tiles(app *self) {
    bool changed = false;
    if (self->document->tiles && (self->stale >= MOVED || is_loading(self))) {
        if (!upload_changes(self) || !renderer_stream(&self->renderer, self->document, &self->view,
                                                      self->width, self->height, &changed))
            return false;
        mark_stale(self, changed ? MOVED : STALE_TEXT);
    }
    return true;
}

static bool update_picture(app *self) {
    if (self->stale >= MOVED) {
        if (!upload_changes(self) ||
            !draw_picture(self, self->stale == MOVED ? self->picture.moving_scale : 1, 0))
            return false;
        self->picture.next_refinement = glfwGetTime() + SETTLING_SECONDS;
    } else if (can_be_refined(self) && glfwGetTime() >= self->picture.next_refinement) {
        mark_stale(self, STALE_TEXT);
        return draw_picture(self, 1, is_reduced(self) ? 0 : self->picture.samples);
    }
    if (self->wants_screenshot) {
        take_screenshot(self);
        self->wants_screenshot = false;
        mark_stale(self, STALE_TEXT);
        return draw_picture(self, 1, 0);
    }
    return true;
}

static bool present(app *self) {
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitNamedFramebuffer(self->renderer.targets.picture_framebuffer, 0, 0, 0, self->picture.width,
                           self->picture.height, 0, 0, self->width, self->height, GL_COLOR_BUFFER_BIT,
                           GL_NEAREST);
    draw_hud(self);
    glfwSwapBuffers(self->window);
    self->stale = FRESH;
    return gl_succeeded("show the picture");
}

static void wait_for_events(const app *self) {
    const double next =
        can_be_refined(self) ? fmin(self->next_poll, self->picture.next_refinement) : self->next_poll;
    const double seconds = fmin(next - glfwGetTime(), is_loading(self) ? MOVING_FRAME_SECONDS : HUGE_VAL);
    if (self->flying || self->wants_screenshot || seconds <= 0)
        glfwPollEvents();
    else
        glfwWaitEventsTimeout(seconds);
}

static bool run_loop(app *self) {
    /* This picture is never shown. Drivers finish compiling in the first frame, which would make the renderer
     * seem slow. */
    if (!upload_changes(self) || !draw_picture(self, LEAST_SCALE, 0))
        return false;
    while (!glfwWindowShouldClose(self->window)) {
        fly(self);
        poll_files(self);
        if (!document_check_channel(self->document, "warning"))
            mark_stale(self, CHANGED);
        if (!stream_tiles(self) || !update_picture(self) || (self->stale != FRESH && !present(self)))
            return false;
        wait_for_events(self);
    }
    return true;
}

bool run_window(document *shown, const view *first_view, int width, int height) {
    if (!glfwInit())
        return FAILED("there is no display (%s); --screenshot OUT.png needs none", glfw_cause());
    app self = {.width = width, .height = height, .document = shown, .view = *first_view, .stale = CHANGED};
    bool done = open_window(&self);
    if (done) {
        done = renderer_open(&self.renderer) && canvas_open(&self.canvas) && run_loop(&self);
        canvas_close(&self.canvas);
        renderer_close(&self.renderer);
    }
    /* Not glfwTerminate(): it unloads the driver, and all that the driver kept would then count as leaked. */
    glfwDestroyWindow(self.window);
    return done;
}
