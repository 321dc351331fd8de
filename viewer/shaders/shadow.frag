// The shadow map has only depth.
void main() {}
