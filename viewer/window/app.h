/* What the window's parts share. */
#pragma once

#include "draw/renderer.h"
#include "pick.h"
#include "window/canvas.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

/* What has to be drawn again, from least to most. */
typedef enum staleness { FRESH, STALE_TEXT, MOVED, CHANGED } staleness;

typedef enum drag { NOT_DRAGGING, CLICKING, TURNING, PANNING, WIPING } drag;

typedef struct picture_state {
    int width, height; /* smaller than the window's while it moves on a slow renderer */
    int samples;
    double seconds; /* that its last sample took */
    double next_refinement;
    float moving_scale;
} picture_state;

typedef struct app {
    GLFWwindow *window;
    char title[1280];
    int width, height; /* in pixels */
    float screen_scale;
    subject *subject;
    view view;
    renderer renderer;
    canvas canvas;
    picture_state picture;
    staleness stale;
    bool shows_help, wants_screenshot;

    bool has_cursor;
    double cursor[2], pressed_at[2]; /* in pixels */
    drag drag;
    bool flying;
    bool key_repeats; /* the last key event was such, so its character is too */
    double last_flight;

    struct stat seen_octree, seen_model; /* at the last look */
    double next_look;
} app;

static inline app *app_of(GLFWwindow *window) {
    return glfwGetWindowUserPointer(window);
}

static inline void mark_stale(app *self, staleness stale) {
    self->stale = stale > self->stale ? stale : self->stale;
}

void listen_to_mouse(app *self);
picked under_cursor(const app *self);

void listen_to_keyboard(app *self);
/* Moves the camera by the keys that are held. */
void fly(app *self);

void listen_for_drops(app *self);
/* Reads the files again that have changed on disk. Call it by `next_look`. */
void look_at_files(app *self);
/* Under a new name, in the current folder. */
void take_screenshot(app *self);

/* The text and the wipe over the picture, and the window's title. */
void draw_hud(app *self);
/* Such as "cell 3, 1, 4  #ff8000  object 7: Stairs". */
void describe_cell(const picked *cell, char *text, size_t bytes);
