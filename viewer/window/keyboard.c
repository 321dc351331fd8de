/* Flying and the digits go by a key's place. Letters and brackets go by what it types, in any layout. */
#include "notice.h"
#include "window/app.h"

#define DISTANCES_PER_SECOND 0.4F
#define CTRL_SPEED 4.0F
#define TAP_SECONDS 0.03
#define LONGEST_STEP_SECONDS 0.25
enum { FAST_CUT_STEPS = 16, FINEST_DETAIL = -2 };

/* Returns 1 or 0. Call it once a frame for each key, since GLFW forgets a short tap once it has reported it.
 */
static int is_held(const app *self, int key) {
    return glfwGetKey(self->window, key) == GLFW_PRESS;
}

void fly(app *self) {
    const int down = is_held(self, GLFW_KEY_LEFT_SHIFT) | is_held(self, GLFW_KEY_RIGHT_SHIFT);
    const int fast = is_held(self, GLFW_KEY_LEFT_CONTROL) | is_held(self, GLFW_KEY_RIGHT_CONTROL);
    /* Keys pressed with Alt or Super are the desktop's shortcuts, such as for changing the layout. */
    const int shortcut = is_held(self, GLFW_KEY_LEFT_ALT) | is_held(self, GLFW_KEY_LEFT_SUPER) |
                         is_held(self, GLFW_KEY_RIGHT_SUPER);
    const vec3s way = {{(float)(is_held(self, GLFW_KEY_D) - is_held(self, GLFW_KEY_A)),
                        (float)(is_held(self, GLFW_KEY_SPACE) - down),
                        (float)(is_held(self, GLFW_KEY_W) - is_held(self, GLFW_KEY_S))}};
    const double now = glfwGetTime();
    const double seconds = self->flying ? fmin(now - self->last_flight, LONGEST_STEP_SECONDS) : TAP_SECONDS;
    self->last_flight = now;
    self->flying = !shortcut && !glms_vec3_eq(way, 0);
    if (!self->flying)
        return;
    camera_fly(&self->view.camera,
               glms_vec3_scale_as(way, (float)seconds * DISTANCES_PER_SECOND * (fast ? CTRL_SPEED : 1)));
    mark_stale(self, MOVED);
}

static void cut_along_next_axis(app *self) {
    cutting_plane *cut = &self->view.cut;
    *cut = cut->axis == 2 ? (cutting_plane){NO_CUT}
                          : view_middle_cut(&self->view, self->document, cut->axis + 1);
}

static void move_cut(app *self, int way, bool fast) {
    cutting_plane *cut = &self->view.cut;
    const int size = (int)self->document->info.size[cut->axis];
    const int side = (int)document_cell_side(self->document);
    const int step = fast ? side * (2 + size / side / FAST_CUT_STEPS) : side;
    cut->position = (int)glm_clamp((float)(cut->position + way * step), 0, (float)size);
}

static void step_level(document *shown, int way) {
    if (shown->tiles) {
        int *coarseness = &stream_state_of(shown->tiles)->coarseness;
        *coarseness = (int)glm_clamp((float)(*coarseness - way), FINEST_DETAIL, MOST_STREAMED_LEVELS);
        return;
    }
    const int level = (int)shown->level.levels + way;
    if (level >= 1 && level <= (int)shown->info.levels)
        document_show_level(shown, (uint32_t)level);
}

static void step_channel(view *how, document *shown) {
    const uint32_t next = channel_after(shown->channel, shown->info.channels);
    if (next == shown->channel)
        notify("note", "%s has no channel but the colour", shown->octree_file.path);
    document_show_channel(shown, next);
    if (how->cut.axis == NO_CUT)
        how->cut = view_first_cut(how, shown);
}

static void switch_model(app *self, bool *setting) {
    if (self->document->scene)
        *setting = !*setting;
    else
        notify("note", "there is no model; drop one on the window");
}

static staleness press(app *self, int key) {
    view *how = &self->view;
    switch (key) {
    case GLFW_KEY_1:
    case GLFW_KEY_2:
    case GLFW_KEY_3:
        how->camera = camera_from((viewpoint)(VIEW_X + key - GLFW_KEY_1));
        return CHANGED;
    case GLFW_KEY_0:
    case GLFW_KEY_HOME:
        how->camera = camera_from(VIEW_ISO);
        return CHANGED;
    case GLFW_KEY_F1:
        switch_model(self, &how->shows_model);
        return CHANGED;
    case GLFW_KEY_F2:
        how->shows_octree = !how->shows_octree;
        return CHANGED;
    case GLFW_KEY_F3:
        how->shows_bounds = !how->shows_bounds;
        return CHANGED;
    case GLFW_KEY_TAB:
        switch_model(self, &how->overlaid);
        how->shows_model = how->shows_octree = true;
        return CHANGED;
    case GLFW_KEY_F12:
        self->wants_screenshot = true;
        return STALE_TEXT;
    case GLFW_KEY_ESCAPE:
        glfwSetWindowShouldClose(self->window, !self->shows_help);
        self->shows_help = false;
        return STALE_TEXT;
    default:
        return STALE_TEXT;
    }
}

static void on_key(GLFWwindow *window, int key, __attribute__((unused)) int scancode, int action,
                   int modifiers) {
    app *self = app_of(window);
    self->key_repeats = action == GLFW_REPEAT;
    if (action != GLFW_RELEASE && (key == GLFW_KEY_UP || key == GLFW_KEY_DOWN) &&
        self->view.cut.axis != NO_CUT) {
        move_cut(self, key == GLFW_KEY_UP ? 1 : -1, modifiers & GLFW_MOD_CONTROL);
        mark_stale(self, MOVED);
    } else if (action == GLFW_PRESS && !(modifiers & (GLFW_MOD_ALT | GLFW_MOD_SUPER))) {
        forget_notice();
        mark_stale(self, press(self, key));
    }
}

static staleness type(app *self, unsigned int character) {
    switch (character) {
    case '[':
    case ']':
        step_level(self->document, character == ']' ? 1 : -1);
        return CHANGED;
    case 'c':
    case 'C':
        cut_along_next_axis(self);
        return CHANGED;
    case 'f':
    case 'F':
        self->view.flat = !self->view.flat;
        return CHANGED;
    case 'n':
    case 'N':
        step_channel(&self->view, self->document);
        return CHANGED;
    case 'p':
    case 'P':
        self->wants_screenshot = true;
        return STALE_TEXT;
    case 'h':
    case 'H':
        self->shows_help = !self->shows_help;
        return STALE_TEXT;
    default:
        return FRESH;
    }
}

static void on_character(GLFWwindow *window, unsigned int character) {
    app *self = app_of(window);
    if (!self->key_repeats)
        mark_stale(self, type(self, character));
}

void listen_to_keyboard(app *self) {
    glfwSetInputMode(self->window, GLFW_STICKY_KEYS, GLFW_TRUE); /* a tap between two frames still counts */
    glfwSetKeyCallback(self->window, on_key);
    glfwSetCharCallback(self->window, on_character);
}
