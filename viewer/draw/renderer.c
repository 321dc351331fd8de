/* For each pane: the model is rasterized, the voxels are traced in front of it, and both are lit alike. */
#include "draw/renderer.h"

#include "draw/coverage.h"
#include "draw/pass.h"
#include "notice.h"

#include <shader_sources.h>
#include <stdlib.h>
#include <string.h>

enum { CLIP_PLANES = 6, BOX_EDGES = 12, USUAL_LEVELS = 16 };

bool renderer_open(renderer *drawer) {
    *drawer = (renderer){.nodes = empty_node_buffers(), .shadows = new_shadow_map(1)};
    glCreateBuffers(1, &drawer->pass_buffer);
    glNamedBufferStorage(drawer->pass_buffer, sizeof(pass_block), NULL, GL_DYNAMIC_STORAGE_BIT);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, drawer->pass_buffer);
    /* Depth falls towards 0 with distance, where floats are densest. */
    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    glDepthFunc(GL_GREATER);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    if (!gl_succeeded("start drawing") || !runs_shaders())
        return false;
    drawer->compose = compute_program("", compose_comp);
    drawer->model_surface = drawer->compose ? raster_program(model_vert, model_frag) : 0;
    drawer->model_depth = drawer->model_surface ? raster_program(model_vert, shadow_frag) : 0;
    return drawer->model_depth != 0;
}

void renderer_close(renderer *drawer) {
    const GLuint programs[] = {drawer->trace, drawer->light, drawer->compose, drawer->model_surface,
                               drawer->model_depth};
    for (size_t i = 0; i < sizeof programs / sizeof programs[0]; i++)
        glDeleteProgram(programs[i]);
    glDeleteBuffers(1, &drawer->pass_buffer);
    release_nodes(&drawer->nodes);
    release_model(&drawer->model);
    release_slice_texture(&drawer->slice);
    release_targets(&drawer->targets);
    release_shadow_map(&drawer->shadows);
}

static leaf_format format_on_show(const document *shown) {
    return shown->tiles ? stream_state_of(shown->tiles)->format
                        : format_for(shown->channel, shown->level.channels);
}

/* Returns false, without a message, if the device cannot hold the level on show. */
static bool upload_level(renderer *drawer, const document *shown) {
    if (shown->tiles || is_plain_format(format_on_show(shown)))
        return upload_nodes(&drawer->nodes, &shown->level, shown->tiles);
    release_nodes(&drawer->nodes); /* before the new ones take memory */
    word_list words = {0};
    const bool fits =
        rewrite_leaves(shown->context, document_tree(shown), format_on_show(shown), &words) &&
        upload_nodes(&drawer->nodes, &(vxl_octree_info){.nodes = words.at, .node_count = words.count}, false);
    free(words.at);
    return fits;
}

static bool load_nodes(renderer *drawer, document *shown) {
    const uint32_t wanted = shown->level.levels;
    drawer->warned_of_rays = false;
    release_slice_texture(&drawer->slice);
    while (!upload_level(drawer, shown)) {
        if (!gl_succeeded("load the octree")) /* a reset, which no coarser level would cure */
            return false;
        if (shown->level.levels == 1 || shown->tiles)
            return FAILED("the device has no room for the %s",
                          shown->tiles ? "tiles; use a smaller --memory" : "octree");
        if (!document_show_level(shown, shown->level.levels - 1))
            return false;
    }
    if (shown->level.levels < wanted)
        notify("note", "%s: the device cannot hold level %u, so this is level %u", shown->octree_file.path,
               shown->level.levels + 1, shown->level.levels);
    const uint32_t levels = shown->level.levels > USUAL_LEVELS ? MOST_STREAMED_LEVELS : USUAL_LEVELS;
    const uint32_t record_words = format_on_show(shown).record_words;
    if (!drawer->light || drawer->compiled_buffers != drawer->nodes.count ||
        drawer->compiled_levels != levels || drawer->compiled_record_words != record_words) {
        glDeleteProgram(drawer->trace);
        glDeleteProgram(drawer->light);
        drawer->trace = node_program(&drawer->nodes, levels, record_words, trace_comp);
        drawer->light = drawer->trace ? node_program(&drawer->nodes, levels, record_words, light_comp) : 0;
        drawer->compiled_levels = levels;
        drawer->compiled_record_words = record_words;
        drawer->compiled_buffers = drawer->nodes.count;
    }
    return drawer->light != 0;
}

bool renderer_load(renderer *drawer, document *shown) {
    if (shown->model_changed) {
        release_model(&drawer->model);
        drawer->shadows_drawn = false;
        if (shown->scene && !upload_model(&drawer->model, shown))
            return false;
        shown->model_changed = false;
    }
    if (shown->nodes_changed && !load_nodes(drawer, shown))
        return false;
    shown->nodes_changed = false;
    return true;
}

bool renderer_stream(renderer *drawer, document *shown, const view *how, int width, int height,
                     bool *changed) {
    if (!shown->tiles)
        return true;
    pane panes[MAX_PANES];
    const int count = view_panes(how, shown, width, height, panes);
    stream_limit(shown->tiles, ((uint64_t)drawer->nodes.most << drawer->nodes.bits) * sizeof(uint32_t));
    if (!stream_update(shown->tiles, &panes[count - 1].frustum, height, shown->channel))
        return true;
    *changed = true;
    document_follow_tiles(shown);
    shown->nodes_changed |= shown->level.node_count != drawer->nodes.node_count ||
                            format_on_show(shown).record_words != drawer->compiled_record_words;
    if (!renderer_load(drawer, shown))
        return false;
    update_nodes(&drawer->nodes, stream_state_of(shown->tiles));
    return gl_succeeded("upload the tiles");
}

bool renderer_stream_all(renderer *drawer, document *shown, const view *how, int width, int height) {
    while (renderer_stream(drawer, shown, how, width, height, &(bool){false})) {
        if (!shown->tiles || !stream_state_of(shown->tiles)->is_loading)
            return true;
        stream_wait(shown->tiles);
    }
    return false;
}

static void rasterize(const renderer *drawer, GLuint program, bool from_sun) {
    glUseProgram(program);
    glUniform1i(0, from_sun);
    glEnable(GL_DEPTH_TEST);
    for (GLenum plane = 0; plane < CLIP_PLANES; plane++)
        glEnable(GL_CLIP_DISTANCE0 + plane);
    draw_model(&drawer->model, from_sun);
    for (GLenum plane = 0; plane < CLIP_PLANES; plane++)
        glDisable(GL_CLIP_DISTANCE0 + plane);
    glDisable(GL_DEPTH_TEST);
}

/* The sun stands still, so the shadows last until the model or its cut changes. */
static bool update_shadows(renderer *drawer, box kept) {
    if (drawer->shadows_drawn && glms_vec3_eqv(kept.low, drawer->shadowed.low) &&
        glms_vec3_eqv(kept.high, drawer->shadowed.high))
        return true;
    if (!drawer->shadows_drawn) {
        release_shadow_map(&drawer->shadows);
        drawer->shadows = new_shadow_map(SHADOW_MAP_SIDE);
        if (!gl_succeeded("draw the model's shadows"))
            return false;
    }
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, drawer->shadows.framebuffer);
    glViewport(0, 0, SHADOW_MAP_SIDE, SHADOW_MAP_SIDE);
    glClearBufferfv(GL_DEPTH, 0, (float[]){0});
    rasterize(drawer, drawer->model_depth, true);
    drawer->shadows_drawn = true;
    drawer->shadowed = kept;
    return true;
}

static void draw_model_surfaces(const renderer *drawer, const pane *part, int height) {
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, drawer->targets.model_framebuffer);
    glViewport(part->x, 0, part->width, height);
    rasterize(drawer, drawer->model_surface, false);
}

/* Gives a value to the pixels that no pass reaches. It clears whole images, which devices do fastest. */
static void clear_targets(const targets *images, uint32_t background, int sample) {
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, images->model_framebuffer);
    glClearBufferfv(GL_COLOR, DEPTHS, (float[4]){NO_DEPTH});
    glClearBufferuiv(GL_COLOR, SURFACES, (GLuint[4]){0});
    glClearBufferfv(GL_DEPTH, 0, (float[]){0});
    glClearTexImage(images->images[GAVE_UP], 0, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
    if (sample == 0)
        glClearTexImage(images->images[PICTURE], 0, GL_RGBA, GL_UNSIGNED_INT_8_8_8_8,
                        &(uint32_t){background << 8 | 0xFF});
}

static pass_block pass_for(const document *shown, const view *how, const pane *part, int height, int sample) {
    static const float rotated_grid[LIT_SAMPLES][2] = {
        {0.125F, 0.375F}, {-0.125F, -0.375F}, {0.375F, -0.125F}, {-0.375F, 0.125F}};
    const box kept = view_model_box(how, shown);
    const cell_range cells = view_cells(how, shown);
    pass_block pass = {.camera = part->frustum,
                       .sun = sun_frustum(shown->extent),
                       .pane = {part->x, 0, part->width, height},
                       .levels = shown->level.levels,
                       .cell_side = (float)document_cell_side(shown),
                       .model_low = kept.low,
                       .model_high = kept.high,
                       .first_voxel_column = part->first_voxel_column,
                       .sample_number = sample,
                       .volume = document_volume(shown),
                       .bounds_edges = how->shows_bounds ? BOX_EDGES : 0,
                       .background = __builtin_bswap32(how->background) >> 8,
                       .is_flat = how->flat,
                       .lights_voxels = !how->flat && is_lit_channel(shown->channel)};
    if (how->cut.axis != NO_CUT) {
        pass.cut_normal[how->cut.axis] = how->cut.keeps_low ? 1 : -1;
        pass.cut_cell = how->cut.keeps_low ? cells.high[how->cut.axis] - 1 : cells.low[how->cut.axis];
    }
    memcpy(pass.low_cell, cells.low, sizeof cells.low);
    memcpy(pass.high_cell, cells.high, sizeof cells.high);
    if (shown->tiles) {
        const stream_state *tiles = stream_state_of(shown->tiles);
        memcpy(pass.base, tiles->base, sizeof pass.base);
        pass.least_voxel_pixels = ldexpf(0.8F, tiles->coarseness);
    }
    if (!how->flat)
        memcpy(pass.jitter, rotated_grid[sample], sizeof pass.jitter);
    return pass;
}

static void add_slice(pass_block *pass, const slice_texture *texture, const document *shown,
                      const view *how) {
    const slice_place place = find_slice(how, shown);
    const distance_scale scale = shown->finest.scale;
    pass->slice_plane = place.plane;
    pass->slice_stride = place.axis != NO_CUT ? (float)texture->stride : 0;
    if (shown->channel == VXL_CHANNEL_DISTANCE && !how->flat && scale.cell > 0)
        pass->slice_lines = scale.reach / line_spacing(scale);
}

static void warn_if_rays_gave_up(renderer *drawer, const document *shown) {
    GLuint gave_up = 0;
    glGetTextureImage(drawer->targets.images[GAVE_UP], 0, GL_RED_INTEGER, GL_UNSIGNED_INT, sizeof gave_up,
                      &gave_up);
    if (gave_up)
        notify("warning",
               "%s: some rays gave up after passing thousands of voxels, and show nothing beyond them; try "
               "another angle or a coarser level",
               shown->octree_file.path);
    drawer->warned_of_rays = gave_up != 0;
}

bool renderer_draw(renderer *drawer, const document *shown, const view *how, int width, int height,
                   int sample) {
    if (!reserve_targets(&drawer->targets, width, height) ||
        !update_slice_texture(&drawer->slice, shown, find_slice(how, shown)))
        return false;
    clear_targets(&drawer->targets, how->background, sample);
    pane panes[MAX_PANES];
    const int count = view_panes(how, shown, width, height, panes);
    for (const pane *part = panes; part < panes + count; part++) {
        pass_block pass = pass_for(shown, how, part, height, sample);
        add_slice(&pass, &drawer->slice, shown, how);
        glNamedBufferSubData(drawer->pass_buffer, 0, sizeof pass, &pass);
        if (part->has_model && !how->flat && !update_shadows(drawer, (box){pass.model_low, pass.model_high}))
            return false;
        if (part->has_model)
            draw_model_surfaces(drawer, part, height);
        coverage covered;
        find_coverage(&covered, shown, how, part, height);
        if (pane_has_voxels(part))
            run_on_coverage(&covered, drawer->trace);
        if (pass.lights_voxels || (part->has_model && !how->flat))
            run_on_coverage(&covered, drawer->light);
        run_on_coverage(&covered, drawer->compose);
    }
    if (!drawer->warned_of_rays)
        warn_if_rays_gave_up(drawer, shown);
    return gl_succeeded("draw the picture");
}

uint8_t *renderer_capture(renderer *drawer, const document *shown, const view *how, int width, int height) {
    for (int sample = 0; sample < samples_for(how); sample++) {
        if (!renderer_draw(drawer, shown, how, width, height, sample))
            return NULL;
    }
    const GLsizei bytes = 3 * width * height;
    uint8_t *pixels = malloc((size_t)bytes);
    if (pixels)
        glGetTextureSubImage(drawer->targets.images[PICTURE], 0, 0, 0, 0, width, height, 1, GL_RGB,
                             GL_UNSIGNED_BYTE, bytes, pixels);
    if (pixels ? gl_succeeded("read the picture") : FAILED("out of memory"))
        return pixels;
    free(pixels);
    return NULL;
}
