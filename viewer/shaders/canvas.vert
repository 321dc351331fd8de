// One rectangle for each instance, in pixels from the window's top left.

layout(location = 0) uniform vec2 window_size;

layout(location = 0) in vec4 edges;
layout(location = 1) in vec4 own_colour;
layout(location = 0) flat out vec4 colour;

void main() {
    vec2 corner = mix(edges.xy, edges.zw, vec2(gl_VertexID & 1, gl_VertexID >> 1));
    gl_Position = vec4((2.0 * corner / window_size - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    colour = own_colour;
}
