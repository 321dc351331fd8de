#include "draw/targets.h"

#include "notice.h"

GLuint new_image(GLenum format, int width, int height) {
    GLuint image = 0;
    glCreateTextures(GL_TEXTURE_2D, 1, &image);
    glTextureStorage2D(image, 1, format, width, height);
    /* An integer image with the default filters is incomplete. */
    glTextureParameteri(image, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTextureParameteri(image, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return image;
}

void release_targets(targets *images) {
    glDeleteFramebuffers(2, (GLuint[]){images->model_framebuffer, images->picture_framebuffer});
    glDeleteTextures(IMAGE_COUNT, images->images);
    *images = (targets){0};
}

bool reserve_targets(targets *images, int width, int height) {
    static const GLenum formats[IMAGE_COUNT] = {
        [DEPTHS] = GL_R32F,   [SURFACES] = GL_RGBA32UI, [LIGHTS] = GL_RG32UI,
        [PICTURE] = GL_RGBA8, [GAVE_UP] = GL_R32UI,     [DEPTH_TEST] = GL_DEPTH_COMPONENT32F};
    if (width <= images->width && height <= images->height)
        return true;
    release_targets(images);
    for (GLuint i = 0; i < IMAGE_COUNT; i++) {
        images->images[i] = i == GAVE_UP ? new_image(formats[i], 1, 1) : new_image(formats[i], width, height);
        if (i != DEPTH_TEST)
            glBindImageTexture(i, images->images[i], 0, GL_FALSE, 0, GL_READ_WRITE, formats[i]);
    }
    glCreateFramebuffers(1, &images->model_framebuffer);
    glNamedFramebufferTexture(images->model_framebuffer, GL_COLOR_ATTACHMENT0, images->images[DEPTHS], 0);
    glNamedFramebufferTexture(images->model_framebuffer, GL_COLOR_ATTACHMENT1, images->images[SURFACES], 0);
    glNamedFramebufferTexture(images->model_framebuffer, GL_DEPTH_ATTACHMENT, images->images[DEPTH_TEST], 0);
    glNamedFramebufferDrawBuffers(images->model_framebuffer, 2,
                                  (GLenum[]){GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1});
    glCreateFramebuffers(1, &images->picture_framebuffer);
    glNamedFramebufferTexture(images->picture_framebuffer, GL_COLOR_ATTACHMENT0, images->images[PICTURE], 0);
    if (take_gl_error() != GL_NO_ERROR)
        return FAILED("the device has no room for a picture of %dx%d", width, height);
    images->width = width;
    images->height = height;
    return true;
}

shadow_map new_shadow_map(int side) {
    shadow_map map = {new_image(GL_DEPTH_COMPONENT16, side, side)};
    static const GLint settings[][2] = {{GL_TEXTURE_MIN_FILTER, GL_LINEAR},
                                        {GL_TEXTURE_MAG_FILTER, GL_LINEAR},
                                        {GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE},
                                        {GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE},
                                        {GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE},
                                        {GL_TEXTURE_COMPARE_FUNC, GL_GEQUAL}};
    for (size_t i = 0; i < sizeof settings / sizeof settings[0]; i++)
        glTextureParameteri(map.texture, (GLenum)settings[i][0], settings[i][1]);
    glBindTextureUnit(SHADOW_MAP_UNIT, map.texture);
    glCreateFramebuffers(1, &map.framebuffer);
    glNamedFramebufferTexture(map.framebuffer, GL_DEPTH_ATTACHMENT, map.texture, 0);
    glNamedFramebufferDrawBuffer(map.framebuffer, GL_NONE);
    return map;
}

void release_shadow_map(shadow_map *map) {
    glDeleteFramebuffers(1, &map->framebuffer);
    glDeleteTextures(1, &map->texture);
    *map = (shadow_map){0};
}
