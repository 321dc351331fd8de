/* Greedy meshing (Lysenko, "Meshing in a Minecraft Game", 2012) on bit masks, within each chunk. Rectangles
 * that reach a chunk's border wait, and are then joined to those that continue them. */
#include "formats/glb/faces.h"

#include "base/arrays.h"

enum { SIDE = VXL_CHUNK_SIDE, MOST_WAITING = 1 << 20 };

typedef struct layer {
    uint64_t along_u[SIDE]; /* by v */
} layer;

typedef struct mesher {
    vxl_store *store;
    bool translucent;
    vxl_quad_fn put;
    void *user;
    vxl_leaves leaves;
    VXL_LIST(vxl_quad) waiting;
    layer layers[3][SIDE];
    bool has_ids;
    /* By cell, with x fastest. Only the entries of filled cells are set. */
    uint32_t colours[SIDE * SIDE * SIDE], ids[SIDE * SIDE * SIDE];
} mesher;

/* One side of a layer of cells: its first face, and where its colours and ids are. */
typedef struct face_plane {
    vxl_quad first;
    const uint32_t *colours;
    size_t steps[2];     /* between colours, along u and v; zeros if there is one for all */
    const uint32_t *ids; /* with the same steps; NULL if all have the first face's id */
} face_plane;

static bool is_wanted(const mesher *mesh, uint32_t colour) {
    return (vxl_alpha_of_leaf(colour) != VXL_LEAF_OPAQUE) == mesh->translucent;
}

static int axis_along(const vxl_quad *quad, int way) {
    return (quad->axis + 1 + way) % 3;
}

/* Orders quads so that those that could be joined along u (0) or v (1) follow one another. */
static int by_strip(const void *a, const void *b, int along) {
    uint64_t keys[2][2];
    for (int i = 0; i < 2; i++) {
        const vxl_quad *quad = i == 0 ? a : b;
        keys[i][0] = (uint64_t)(2U * quad->axis + quad->faces_up) << 48 |
                     (uint64_t)quad->cell[quad->axis] << 32 |
                     (uint64_t)quad->cell[axis_along(quad, !along)] << 16 | quad->more[!along];
        keys[i][1] = quad->cell[axis_along(quad, along)];
    }
    const int word = keys[0][0] == keys[1][0];
    return vxl_compare_numbers(keys[0][word], keys[1][word]);
}

static int by_strip_along_u(const void *a, const void *b) {
    return by_strip(a, b, 0);
}

static int by_strip_along_v(const void *a, const void *b) {
    return by_strip(a, b, 1);
}

static bool continues(const vxl_quad *quad, vxl_quad next, int way) {
    const int axis = axis_along(quad, way);
    if (next.cell[axis] != quad->cell[axis] + quad->more[way] + 1)
        return false;
    next.cell[axis] = quad->cell[axis];
    next.more[way] = quad->more[way];
    return memcmp(quad, &next, sizeof next) == 0;
}

/* Joins the waiting quads, and passes them on if more than `kept` are left. */
static vxl_status join_waiting(mesher *mesh, size_t kept) {
    vxl_quad *quads = mesh->waiting.at;
    for (int way = 0; way < 2 && mesh->waiting.count > 0; way++) {
        qsort(quads, mesh->waiting.count, sizeof *quads, way == 0 ? by_strip_along_u : by_strip_along_v);
        vxl_quad *last = quads;
        for (size_t i = 1; i < mesh->waiting.count; i++) {
            if (continues(last, quads[i], way))
                last->more[way] = (uint16_t)(last->more[way] + quads[i].more[way] + 1);
            else
                *++last = quads[i];
        }
        mesh->waiting.count = (size_t)(last - quads) + 1;
        VXL_TRY(vxl_poll(mesh->store->context));
    }
    if (mesh->waiting.count <= kept)
        return VXL_OK;
    for (size_t i = 0; i < mesh->waiting.count; i++)
        VXL_TRY(mesh->put(mesh->user, &quads[i]));
    mesh->waiting.count = 0;
    return VXL_OK;
}

static vxl_status add_quad(mesher *mesh, vxl_quad quad, const uint32_t start[2], const uint32_t count[2]) {
    bool reaches_border = false;
    for (int way = 0; way < 2; way++) {
        quad.cell[axis_along(&quad, way)] += (uint16_t)start[way];
        quad.more[way] = (uint16_t)(count[way] - 1);
        reaches_border |= start[way] == 0 || start[way] + count[way] == SIDE;
    }
    if (!reaches_border)
        return mesh->put(mesh->user, &quad);
    VXL_TRY(VXL_PUSH(mesh->store->context, mesh->waiting, quad));
    return mesh->waiting.count < MOST_WAITING ? VXL_OK : join_waiting(mesh, MOST_WAITING / 2);
}

/* Counts the faces from this one along u that have the quad's colour and id, up to `most`. */
static uint32_t count_alike(const face_plane *on, uint32_t u, uint32_t v, uint32_t most,
                            const vxl_quad *quad) {
    uint32_t count = on->steps[0] == 0 ? most : 0;
    for (size_t at = u * on->steps[0] + v * on->steps[1];
         count < most && on->colours[at] == quad->colour && (!on->ids || on->ids[at] == quad->id);
         at += on->steps[0])
        count++;
    return count;
}

static vxl_status merge_faces(mesher *mesh, const face_plane *on, const layer *own, const layer *beyond) {
    uint64_t faces[SIDE + 1] = {0};
    for (uint32_t v = 0; v < SIDE; v++)
        faces[v] = own->along_u[v] & ~beyond->along_u[v];
    vxl_quad quad = on->first;
    for (uint32_t v = 0; v < SIDE; v++) {
        while (faces[v] != 0) {
            const uint32_t u = vxl_lowest_bit(faces[v]);
            quad.colour = on->colours[u * on->steps[0] + v * on->steps[1]];
            quad.id = on->ids ? on->ids[u * on->steps[0] + v * on->steps[1]] : quad.id;
            const uint32_t width = count_alike(on, u, v, vxl_run_length(faces[v], u), &quad);
            const uint64_t bits = vxl_bit_range(u, width);
            uint32_t end = v;
            do
                faces[end++] &= ~bits;
            while ((faces[end] & bits) == bits && count_alike(on, u, end, width, &quad) == width);
            VXL_TRY(add_quad(mesh, quad, (const uint32_t[]){u, v}, (const uint32_t[]){width, end - v}));
        }
    }
    return VXL_OK;
}

static void mark_leaf(layer *in, const vxl_listed_leaf *leaf, int axis) {
    const uint32_t side = (uint32_t)vxl_min_size(1U << leaf->levels, SIDE);
    const uint64_t bits = vxl_bit_range(leaf->at[(axis + 1) % 3], side);
    uint64_t *rows = in->along_u + leaf->at[(axis + 2) % 3];
    for (uint32_t v = 0; v < side; v++)
        rows[v] |= bits;
}

/* Finds the neighbouring chunk's cells that touch a plane of faces on a chunk's border. */
static vxl_status find_beyond(mesher *mesh, const vxl_quad *first, layer *beyond) {
    uint32_t cell[3] = {first->cell[0], first->cell[1], first->cell[2]};
    cell[first->axis] += first->faces_up ? 1 : UINT32_MAX;
    *beyond = (layer){{0}};
    const vxl_stored_chunk *neighbour = vxl_store_find(mesh->store, cell);
    if (!neighbour)
        return VXL_OK;
    VXL_TRY(vxl_store_list(mesh->store, neighbour, &mesh->leaves));
    for (const vxl_listed_leaf *leaf = mesh->leaves.at; leaf < VXL_END(mesh->leaves); leaf++) {
        const uint32_t from = leaf->at[first->axis];
        if ((first->faces_up ? from == 0 : from + (1U << leaf->levels) >= SIDE) &&
            is_wanted(mesh, leaf->value))
            mark_leaf(beyond, leaf, first->axis);
    }
    return VXL_OK;
}

static vxl_quad first_face(const vxl_cube *cube, int direction, uint32_t depth) {
    vxl_quad quad = {.axis = (uint8_t)(direction / 2), .faces_up = direction % 2};
    for (int axis = 0; axis < 3; axis++)
        quad.cell[axis] = (uint16_t)(cube->corner[axis] + (axis == quad.axis ? depth : 0));
    return quad;
}

static vxl_status mesh_one_leaf(mesher *mesh, const vxl_stored_chunk *chunk) {
    const uint32_t side = 1U << chunk->cube.levels;
    const uint32_t patches = side / SIDE;
    layer full;
    memset(&full, 0xFF, sizeof full);
    vxl_chunk leaf;
    VXL_TRY(vxl_store_read(mesh->store, chunk, &leaf));
    const uint32_t id = vxl_label_at(leaf.id.runs, chunk->cube.corner);
    for (int direction = 0; direction < 6; direction++) {
        for (uint32_t patch = 0; patch < patches * patches; patch++) {
            face_plane on = {first_face(&chunk->cube, direction, direction % 2 ? side - 1 : 0), &chunk->leaf};
            on.first.id = id;
            on.first.cell[axis_along(&on.first, 0)] += (uint16_t)(patch % patches * SIDE);
            on.first.cell[axis_along(&on.first, 1)] += (uint16_t)(patch / patches * SIDE);
            layer beyond;
            VXL_TRY(find_beyond(mesh, &on.first, &beyond));
            VXL_TRY(merge_faces(mesh, &on, &full, &beyond));
        }
    }
    return VXL_OK;
}

static void lay_out_leaf(mesher *mesh, const vxl_listed_leaf *leaf) {
    const uint32_t side = 1U << leaf->levels;
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t depth = 0; depth < side; depth++)
            mark_leaf(&mesh->layers[axis][leaf->at[axis] + depth], leaf, axis);
    }
    for (uint32_t z = leaf->at[2]; z < leaf->at[2] + side; z++) {
        for (uint32_t y = leaf->at[1]; y < leaf->at[1] + side; y++) {
            for (uint32_t x = leaf->at[0]; x < leaf->at[0] + side; x++)
                mesh->colours[(z * SIDE + y) * SIDE + x] = leaf->value;
        }
    }
}

static vxl_status lay_out_ids(mesher *mesh, const vxl_stored_chunk *stored) {
    vxl_chunk chunk;
    VXL_TRY(vxl_store_read(mesh->store, stored, &chunk));
    VXL_TRY(vxl_list_leaves(mesh->store->context, &chunk, VXL_CHANNEL_ID, VXL_BY_CELL, &mesh->leaves));
    for (const vxl_listed_leaf *cell = mesh->leaves.at; cell < VXL_END(mesh->leaves); cell++)
        mesh->ids[(cell->at[2] * SIDE + cell->at[1]) * SIDE + cell->at[0]] = cell->value;
    return VXL_OK;
}

static vxl_status mesh_chunk(mesher *mesh, const vxl_stored_chunk *chunk) {
    static const size_t steps[] = {1, SIDE, (size_t)SIDE * SIDE, 1, SIDE};
    memset(mesh->layers, 0, sizeof mesh->layers);
    if (mesh->has_ids)
        VXL_TRY(lay_out_ids(mesh, chunk));
    VXL_TRY(vxl_store_list(mesh->store, chunk, &mesh->leaves));
    uint64_t depths[3] = {0}; /* a bit for each layer that has a cell */
    for (const vxl_listed_leaf *leaf = mesh->leaves.at; leaf < VXL_END(mesh->leaves); leaf++) {
        if (!is_wanted(mesh, leaf->value))
            continue;
        lay_out_leaf(mesh, leaf);
        for (int axis = 0; axis < 3; axis++)
            depths[axis] |= vxl_bit_range(leaf->at[axis], 1U << leaf->levels);
    }
    for (int direction = 0; direction < 6; direction++) {
        const int axis = direction / 2;
        for (uint64_t left = depths[axis]; left != 0; left &= left - 1) {
            const uint32_t depth = vxl_lowest_bit(left);
            const face_plane on = {first_face(&chunk->cube, direction, depth),
                                   mesh->colours + depth * steps[axis],
                                   {steps[axis + 1], steps[axis + 2]},
                                   mesh->has_ids ? mesh->ids + depth * steps[axis] : NULL};
            const uint32_t next = on.first.faces_up ? depth + 1 : depth - 1;
            layer beyond;
            if (next >= SIDE)
                VXL_TRY(find_beyond(mesh, &on.first, &beyond));
            VXL_TRY(merge_faces(mesh, &on, &mesh->layers[axis][depth],
                                next < SIDE ? &mesh->layers[axis][next] : &beyond));
        }
    }
    return VXL_OK;
}

static vxl_status mesh_all(mesher *mesh, vxl_pass pass) {
    const vxl_store *store = mesh->store;
    for (size_t i = 0; i < store->chunks.count; i++) {
        const vxl_stored_chunk *chunk = &store->chunks.at[i];
        VXL_TRY(vxl_pass_progress(store->context, pass, i, store->chunks.count));
        if (chunk->leaf == 0 ||
            (mesh->has_ids && chunk->cube.levels == store->chunk_levels)) /* a larger leaf has one id */
            VXL_TRY(mesh_chunk(mesh, chunk));
        else if (is_wanted(mesh, chunk->leaf))
            VXL_TRY(mesh_one_leaf(mesh, chunk));
    }
    return join_waiting(mesh, 0);
}

vxl_status vxl_find_faces(vxl_store *store, bool translucent, vxl_pass pass, vxl_quad_fn put, void *user) {
    mesher *mesh = NULL;
    VXL_TRY(VXL_ALLOCATE(store->context, mesh, 1));
    mesh->store = store;
    mesh->has_ids = vxl_has_channel(store->channels, VXL_CHANNEL_ID);
    mesh->translucent = translucent;
    mesh->put = put;
    mesh->user = user;
    const vxl_status status = mesh_all(mesh, pass);
    VXL_FREE_ALL(mesh->leaves.at, mesh->waiting.at, mesh);
    return status;
}
