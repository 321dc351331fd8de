/* The types and functions that the files in this folder share. */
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
    double seconds; /* how long its last sample took */
    double next_refinement;
    float moving_scale;
} picture_state;

typedef struct app {
    GLFWwindow *window;
    char title[1280];
    int width, height; /* in pixels */
    float screen_scale;
    document *document;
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
    bool key_repeats; /* the last key event was a repeat, so the character that follows is one too */
    double last_flight;

    vxl_file_info seen_octree, seen_model; /* at the last poll */
    double next_poll;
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
/* Reads the files again that have changed on disk. Call it by `next_poll`. */
void poll_files(app *self);
/* Saves the picture under a new name in the current folder. */
void take_screenshot(app *self);

/* Draws the text and the wipe over the picture, and sets the window's title. */
void draw_hud(app *self);
/* Writes a text such as "cell 3, 1, 4  #ff8000  object 7: Stairs". */
void describe_cell(const picked *cell, char *text, size_t bytes);
