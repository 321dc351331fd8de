// The shared cells' layers, for the seen colour. docs/how-it-works.md has the method. Needs common.glsl.

// What is known of a shared cell.
struct Layers {
    uint coverage; // see rules.h
    uint ranked;   // its number among the cells with layers, from 1, or 0; and in the top two bits its fragments' highest rank
};

layout(std430, binding = 4) buffer AllLayers { Layers layers[]; };

uint number_of(uint shared_cell) {
    return layers[shared_cell].ranked & 0x3FFFFFFFu;
}

// A cell with layers has a word of depths for each ray. For the dominant colour, two votes for each ray follow.
uint first_word_of(uint number) {
    return (number - 1u) * (colour_mode == VXL_MODE_DOMINANT ? 3u : 1u) * VXL_CELL_RAYS;
}
