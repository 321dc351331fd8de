// The shadow map has only depth, of what is mostly opaque.
#include "model_colour.glsl"

void main() {
    if (model_colour().a < 0.5)
        discard;
}
