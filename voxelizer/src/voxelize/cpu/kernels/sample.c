/* Finds the values of a triangle's colour, or of another channel, in the queued cells. */
#include "voxelize/cpu/kernels/shading_state.h"

/* Finds the texels of one tap for each cell. `steps` counts from the middle of the row of taps. */
KERNEL void locate_taps(const shading_state *p, const source *from, const sampling *s, float steps,
                        tap *restrict taps) {
    const sampling own = *s;
    const float sharpness[2] = {from->sharpness[0], from->sharpness[1]};
    const float offset[2] = {steps * from->shading->tap_step[0], steps * from->shading->tap_step[1]};
    for (size_t k = 0, end = p->vectors; k < end; k++) {
        const floats width = p->widths[k];
        const floats narrowing = 1 / width;
        taps[k].x =
            pair_at(&own, 0, coordinate_at(&own, 0, p->at[k]) + offset[0] * width, sharpness[0] * narrowing);
        taps[k].y =
            pair_at(&own, 1, coordinate_at(&own, 1, p->at[k]) + offset[1] * width, sharpness[1] * narrowing);
    }
}

/* Does what locate_taps() does, for a folded patch. It is not inlined, since few jobs have one. */
__attribute__((noinline)) static void locate_folded_taps(const shading_state *p, const source *from,
                                                         float steps, tap *taps) {
    const sampling folded = sampling_of_source(p, from);
    const sampling s = as_repeating(&folded);
    locate_taps(p, from, &s, steps, taps);
    for (size_t k = 0; k < p->vectors; k++) {
        taps[k].y.low = folded_rows(&s, taps[k].y.low);
        taps[k].y.high = folded_rows(&s, taps[k].y.high);
    }
}

void vxl_apply_texture(shading_state *p, const source *from) {
    const sampling s = sampling_of_source(p, from);
    const size_t end = p->vectors;
    tap taps[QUEUE_VECTORS];
    for (uint32_t done = 0; s.texels && done < from->taps; done++) {
        const float steps = (float)done - 0.5F * (float)(from->taps - 1);
        if (s.wrap[1] == VXL_SAMPLING_FOLDED)
            locate_folded_taps(p, from, steps, taps);
        else
            locate_taps(p, from, &s, steps, taps);
        for (size_t k = 0; k < end; k++)
            fetch_texels(&s, &taps[k]);
        const float share = 1 / (float)(done + 1);
        for (size_t k = 0; k < end; k++) {
            linear_rgb mean = mean_of(&taps[k]);
            for (int channel = 0; channel < 3 && done > 0; channel++)
                mean.of[channel] =
                    p->linear[k].of[channel] + (mean.of[channel] - p->linear[k].of[channel]) * share;
            p->linear[k] = mean;
        }
    }
}

void vxl_apply_corner_colours(shading_state *p, const source *from, bool is_textured) {
    float corner_colours[3][3];
    memcpy(corner_colours, from->corners, sizeof corner_colours);
    for (size_t k = 0, end = p->vectors; k < end; k++) {
        linear_rgb own = {
            {every(corner_colours[0][0]), every(corner_colours[1][0]), every(corner_colours[2][0])}};
        for (int channel = 0; channel < 3 && !from->has_one_colour; channel++)
            own.of[channel] = interpolated(p->at[k], corner_colours[channel][0], corner_colours[channel][1],
                                           corner_colours[channel][2]);
        for (int channel = 0; channel < 3 && is_textured; channel++)
            own.of[channel] *= p->linear[k].of[channel];
        for (int channel = 0; channel < 3; channel++)
            p->quantized[channel].vectors[k] = quantized(own.of[channel]);
    }
}

void vxl_sample(shading_state *p, const source *from) {
    if (from->taps > 0)
        vxl_apply_texture(p, from);
    vxl_apply_corner_colours(p, from, from->taps > 0);
}
