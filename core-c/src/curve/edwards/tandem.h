/* A random oracle to a curve adds the images of two field elements, which are mapped in tandem
 * (Faz-Hernández and López): in two slots of one vector where a job has them, or else in two
 * vectors whose exponentiations interleave. */
#ifndef ECC_CURVE_EDWARDS_TANDEM_H
#define ECC_CURVE_EDWARDS_TANDEM_H

#include "curve/ops/curve_ops.h"
#include "curve/edwards/point.h"
#include "field/fe_power.h"

typedef struct {
    size_t element_bytes;
    /* Reads one element a job from rows that lie `stride` apart. */
    void (*load)(fe *element, group jobs, const uint8_t *rows, size_t stride);
    /* Maps 1 or TANDEM vectors of elements to points at spread 1. */
    void (*map)(quad_loose *points, const fe *elements, int count);
    /* p = p + q. Either order must give the same coordinates, modulo the prime. */
    void (*add)(quad_loose *p, const quad_loose *q);
} curve_map;

/* The sum of each job's images, at spread 1. */
INLINE void map_in_tandem(quad_loose *sum, const curve_map *map, group jobs,
                          const map_chunk *chunk) {
    const size_t stride = map->element_bytes * chunk->elements;
    fe elements[TANDEM];
    quad_loose images[TANDEM];
    map->load(&elements[0], jobs, chunk->uniform, stride);
    if (chunk->elements == 1) {
        map->map(sum, elements, 1);
        return;
    }
    map->load(&elements[1], jobs, chunk->uniform + map->element_bytes, stride);
    if (group_slots(jobs) > 1) {
        fe_select(&elements[0], vmask_from_bits(0xaa), &elements[1], &elements[0]);
        map->map(sum, elements, 1);
        quad_exchange(&images[1], sum, 1);
    } else {
        map->map(images, elements, TANDEM);
        *sum = images[0];
    }
    map->add(sum, &images[1]);
}

#endif
