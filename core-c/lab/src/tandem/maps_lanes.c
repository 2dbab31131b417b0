#include "tandem/maps.h"

#include "curve/curve25519/elligator25519.h"

static void map_in_sequence(chunk_shape shape, const map_chunk *chunk) {
    edwards_point images[2];
    projective_chunk points;
    for (size_t i = 0; i < 2; i++) {
        const map_chunk alone = {.elements = 1,
                                 .uniform = chunk->uniform + (i * ELLIGATOR_ELEMENT_BYTES)};
        hash_to_inner(&images[i], group_at(shape, 0), &alone);
    }
    edwards_add_point(1, &images[0], &images[1]);
    cleared_to_edwards(&points, 0, &images[0]);
    edwards_store_chunk(chunk->compressed, shape, &points);
}

const tandem_maps VARIANT_SYMBOL(lab_tandem) = {map_in_sequence, map_to_edwards};
