/* Every formula on every pair of points of a tiny curve, paired and not. */
#include "model.h"

#include "curve/weierstrass/jacobian.h"

static void expect_point(const point *p, long k, const char *what, long first, long second) {
    expect(is_multiple(p, 0, k) && is_multiple(p, 1, k), what, first, second);
}

static void check_sum(bool paired, long i, long j) {
    const point p = model_point(i, i + (3 * j));
    const point q = model_point(j, (5 * i) + j);
    point sum = p;
    point_add(paired, &sum, &q);
    expect_point(&sum, i + j, "the complete addition", i, j);
    if (i == 0 || j == 0) {
        return;
    }
    const point unscaled = model_point(j, 0);
    const affine_point addend = {unscaled.x, unscaled.y};
    jacobian_point running;
    jacobian_from_point(paired, &running, &p);
    jacobian_add_complete(paired, &sum, &running, &addend);
    expect_point(&sum, i + j, "the last addition", i, j);

    jacobian_add(paired, &running, &addend);
    point_from_jacobian(paired, &sum, &running);
    if (i == j || i + j == N) {
        expect(vmask_bits(fe_is_zero(&sum.z)) == 3, "an exception", i, j);
    } else {
        expect_point(&sum, i + j, "the Jacobian addition", i, j);
    }
}

static void check_small_multiples(bool paired, long i) {
    enum { COUNT = 32 };
    point p = model_point(i, 7 * i);
    jacobian_point running;
    jacobian_from_point(paired, &running, &p);
    affine_point multiples[COUNT];
    fe ratios[COUNT];
    odd_multiples(multiples, ratios, COUNT, &running, paired);
    for (long entry = 0; entry < COUNT; entry++) {
        point_from_affine(&p, &multiples[entry]);
        expect_point(&p, ((2 * entry) + 1) * i, "an odd multiple", i, entry);
    }
    for (int times = 1; times <= 6; times++) {
        jacobian_point doubled = running;
        jacobian_double(paired, &doubled, times);
        point_from_jacobian(paired, &p, &doubled);
        expect_point(&p, i << times, "doubling", i, times);
    }
}

int main(void) {
    list_multiples();
    for (int paired = 0; paired < 2; paired++) {
        for (long i = 0; i < N; i++) {
            for (long j = 0; j < N; j++) {
                check_sum(paired, i, j);
            }
            if (i > 0) {
                check_small_multiples(paired, i);
            }
        }
    }
    printf("a = %d, order %d: %ld checks of the group law\n", CURVE_A, N, checks);
    return 0;
}
