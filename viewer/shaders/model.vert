// The model's triangles, seen by the camera or by the sun. Depth runs from 1 at the eye to 0.
#include "pass.glsl"

layout(location = 0) uniform bool from_sun;

layout(location = 0) in vec3 position;
layout(location = 1) in vec4 vertex_uvs;
layout(location = 2) in vec4 vertex_colour;
layout(location = 3) in mat3x4 to_cells; // its columns are the transform's rows
layout(location = 6) in vec2 vertex_emission_uv;

layout(location = 0) out vec3 from_eye;
layout(location = 1) out vec4 uvs;
layout(location = 2) out vec4 colour;
layout(location = 3) out vec2 emission_uv;
layout(location = 4) flat out int is_mirrored;
out float gl_ClipDistance[6];

const float NEAREST = 0.01;

void main() {
    vec3 point = vec4(position, 1.0) * to_cells;
    for (int axis = 0; axis < 3; axis++) {
        gl_ClipDistance[axis] = point[axis] - model_low[axis];
        gl_ClipDistance[3 + axis] = model_high[axis] - point[axis];
    }
    Frustum frustum = from_sun ? sun : camera;
    from_eye = point - frustum.eye;
    uvs = vertex_uvs;
    emission_uv = vertex_emission_uv;
    colour = vertex_colour;
    is_mirrored = int(determinant(mat3(to_cells)) < 0.0);
    float depth = dot(from_eye, frustum.forward);
    gl_Position.xy = vec2(dot(from_eye, frustum.right) / frustum.half_width,
                          dot(from_eye, frustum.up) / frustum.half_height);
    gl_Position.zw = frustum.perspective > 0.0 ? vec2(NEAREST, depth) : vec2(1.0 - depth / frustum.reach, 1.0);
    if (!from_sun)
        gl_Position.xy -= 2.0 * jitter / vec2(pane.zw) * gl_Position.w;
}
