/* Pictures as PNG files. */
#pragma once

#include "draw/renderer.h"

/* The file appears whole or not at all. If it replaces one of the document's files, it is also synced to
 * disk. */
bool save_screenshot(renderer *drawer, const document *shown, const view *how, int width, int height,
                     const char *path);
