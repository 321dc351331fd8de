// The model's linear colour and alpha at a fragment.

layout(binding = 0) uniform sampler2D image; // premultiplied
layout(binding = 2) uniform sampler2D mask;
layout(location = 1) uniform float cutoff;
layout(location = 2) uniform bool has_mask;

layout(location = 1) in vec4 uvs;
layout(location = 2) in vec4 colour;

vec4 model_colour() {
    vec4 texel = texture(image, uvs.xy);
    float alpha = colour.a * texel.a * (has_mask ? texture(mask, uvs.zw).a : 1.0);
    // Interpolation need not give back a constant exactly, and must cut nothing that just reaches the cutoff.
    alpha = cutoff > 0.0 ? step(cutoff, 1.0001 * alpha) : alpha;
    return vec4(colour.rgb * min(texel.rgb / max(texel.a, 1e-4), 1.0), alpha);
}
