/* Points spread over the model's surface, where its alpha leaves any, or some of a cloud's own. */
#pragma once

#include "document.h"

enum { SAMPLES = 512 };

typedef struct surface_samples {
    double points[SAMPLES][3];
    int count;
} surface_samples;

void sample_surface(const document *shown, surface_samples *samples);
