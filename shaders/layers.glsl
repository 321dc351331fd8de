// The shared cells' layers, for the seen colour. docs/how-it-works.md has the method. Needs common.glsl.

// What is known of a shared cell.
struct Layers {
    uint coverage[2]; // see find_layers.comp
    uint number;      // from 1, among the cells with layers, or 0
    uint rank;        // the highest of its fragments; see rules.h
};

layout(std430, binding = 4) buffer AllLayers { Layers layers[]; };

// A cell with layers has a word of depths for each ray. For the dominant colour, two votes for each ray follow.
uint first_word_of(uint number) {
    return (number - 1u) * (colour_mode == VXL_MODE_DOMINANT ? 3u : 1u) * VXL_CELL_RAYS;
}
