#include "draw/slice_texture.h"

#include "draw/targets.h"

#include <stdlib.h>

bool update_slice_texture(slice_texture *texture, const document *shown, slice_place place) {
    if (texture->name && texture->place.axis == place.axis && texture->place.layer == place.layer)
        return true;
    release_slice_texture(texture);
    const slice_image image = place.axis != NO_CUT ? read_slice(shown, place) : (slice_image){{1, 1}, 1};
    const int width = (int)image.sides[0];
    const int height = (int)image.sides[1];
    *texture = (slice_texture){new_image(GL_RG32UI, width, height), place, image.stride};
    const bool has_room = gl_succeeded("load the slice");
    if (has_room)
        glTextureSubImage2D(texture->name, 0, 0, 0, width, height, GL_RG_INTEGER, GL_UNSIGNED_INT,
                            image.texels ? image.texels : &(slice_texel){0});
    glBindTextureUnit(SLICE_UNIT, texture->name);
    free(image.texels);
    if (!has_room)
        release_slice_texture(texture);
    return has_room;
}

void release_slice_texture(slice_texture *texture) {
    glDeleteTextures(1, &texture->name);
    *texture = (slice_texture){0};
}
