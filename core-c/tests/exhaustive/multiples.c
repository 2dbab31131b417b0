/* Every scalar on a tiny curve, paired and not: in both multiplications, and as the nonce of a
 * signature. That reaches what nobody can on a real curve, such as an r of zero. */
#include "model.h"

/* The complete additions so far whose first lane had equal points. */
static long doublings;

static void counted_add(bool paired, point *p, const point *q) {
    fe left[2];
    fe right[2];
    fe_mul_pair(false, &left[0], &p->x, &q->z, &right[0], &q->x, &p->z);
    fe_mul_pair(false, &left[1], &p->y, &q->z, &right[1], &q->y, &p->z);
    const vmask equal = vmask_and(fe_equal(&left[0], &right[0]), fe_equal(&left[1], &right[1]));
    doublings += vmask_bits(equal) & ~vmask_bits(fe_is_zero(&p->z)) & 1;
    point_add(paired, p, q);
}

#define point_add counted_add
#include "curve/weierstrass/schnorr.h"

_Static_assert(VEC_LANES == 2 && FE_BYTES == 2, "a job is paired or has one neighbour");

enum { KEY = 1234, DIGEST = 4321 };

void ecc_declassify(const void *bytes, size_t len) {
    (void)bytes;
    (void)len;
}

static void put_integer(uint8_t *bytes, long value) {
    bytes[0] = (uint8_t)(value >> 8);
    bytes[1] = (uint8_t)value;
}

static long integer_at(const uint8_t *bytes) {
    return (bytes[0] << 8) | bytes[1];
}

static long fixed_doublings;
static long variable_doublings;

/* The first lane has k, and an unpaired second one another scalar. */
static void check_products(bool paired, long k) {
    const group jobs = {0, paired ? 1 : 2, paired};
    const long other = paired ? k : N - 1 - k;
    const scalar scalars[2] = {{{k}}, {{other}}};
    point p;
    doublings = 0;
    point_multiply_base(&p, jobs, scalars);
    fixed_doublings += doublings;
    expect(is_multiple(&p, 0, k) && is_multiple(&p, 1, other), "the fixed base", k, paired);
    /* The order is prime, so a scalar meets the same exceptions on every point but the identity. */
    const long bases[] = {0, 1 + (k * 97 % (N - 1))};
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        p = model_point(bases[i], k);
        doublings = 0;
        point_multiply(&p, jobs, scalars);
        variable_doublings += bases[i] != 0 ? doublings : 0;
        expect(is_multiple(&p, 0, k * bases[i]) && is_multiple(&p, 1, other * bases[i]),
               "a variable base", k, bases[i]);
    }
}

static bool ecdsa_accepts(chunk_shape shape, long r, long s, int byte) {
    uint8_t key[COMPRESSED_BYTES] = {TAG_EVEN + (MULTIPLES[KEY].y & 1)};
    uint8_t digest[FE_BYTES];
    uint8_t signature[SIGNATURE_BYTES + 1] = {[SIGNATURE_BYTES] = (uint8_t)byte};
    put_integer(key + 1, MULTIPLES[KEY].x);
    put_integer(digest, DIGEST);
    put_integer(signature, r);
    put_integer(signature + FE_BYTES, s);
    ecc_status verdict = ECC_OK;
    const ecdsa_verify_chunk chunk = {.public_keys.encoded = &(ecc_bytes){key, sizeof key},
                                      .digests = (const uint8_t *[]){digest},
                                      .signatures =
                                          &(ecc_bytes){signature, SIGNATURE_BYTES + (byte >= 0)},
                                      .verdicts = &verdict,
                                      .recoverable = true};
    ecdsa_verify_vartime(shape, &chunk);
    return verdict == ECC_OK;
}

static void check_ecdsa(chunk_shape shape, long nonce) {
    const long r = MULTIPLES[nonce].x % N;
    const long s = quotient(DIGEST + (r * KEY % N), nonce, N);
    const long low = 2 * s < N ? s : N - s;
    const int parity = (int)(MULTIPLES[nonce].y & 1) ^ (low != s);
    const bool usable = r != 0 && s != 0;
    const bool can_recover = usable && MULTIPLES[nonce].x < N;
    for (int recoverable = 0; recoverable < 2; recoverable++) {
        uint8_t key[FE_BYTES];
        uint8_t digest[FE_BYTES];
        uint8_t made[SIGNATURE_BYTES + 1];
        put_integer(key, KEY);
        put_integer(digest, DIGEST);
        ecc_status status = ECC_OK;
        const ecdsa_sign_chunk chunk = {.private_keys = (const uint8_t *[]){key},
                                        .digests = (const uint8_t *[]){digest},
                                        .nonces = &(scalar){{nonce}},
                                        .signatures = (uint8_t *[]){made},
                                        .statuses = &status,
                                        .recoverable = recoverable};
        ecdsa_sign(shape, &chunk);
        expect((status == ECC_OK) == (recoverable ? can_recover : usable), "signing", nonce,
               status);
        expect(status != ECC_OK || (integer_at(made) == r &&
                                    integer_at(made + FE_BYTES) == (recoverable ? low : s) &&
                                    (!recoverable || made[SIGNATURE_BYTES] == parity)),
               "a signature", nonce, recoverable);
    }
    expect(ecdsa_accepts(shape, r, s, -1) == usable, "verifying", r, s);
    expect(ecdsa_accepts(shape, r, low, parity) == can_recover, "a recovery byte", r, low);
    expect(!ecdsa_accepts(shape, r, low, !parity), "the other byte", r, low);

    /* With s = 1, the same number stands for r: one such sum is the identity. */
    const long sum = (DIGEST + (nonce * KEY)) % N;
    const bool valid = sum != 0 && MULTIPLES[sum].x % N == nonce;
    expect(ecdsa_accepts(shape, nonce, 1, -1) == valid, "any r", nonce, 1);
}

/* r is that of the sum, and 0 for the identity. */
static void check_schnorr(chunk_shape shape, long s) {
    const long key = MULTIPLES[KEY].y & 1 ? N - KEY : KEY;
    const long sum = residue(s - (DIGEST * key), N);
    uint8_t public_key[FE_BYTES];
    uint8_t challenge[FE_BYTES];
    uint8_t signature[SIGNATURE_BYTES];
    put_integer(public_key, MULTIPLES[KEY].x);
    put_integer(challenge, DIGEST);
    put_integer(signature, MULTIPLES[sum].x);
    put_integer(signature + FE_BYTES, s);
    ecc_status verdict = ECC_OK;
    const schnorr_verify_chunk chunk = {.public_keys = (const uint8_t *[]){public_key},
                                        .signatures = (const uint8_t *[]){signature},
                                        .challenges = challenge,
                                        .verdicts = &verdict};
    schnorr_verify_vartime(shape, &chunk);
    const bool valid = s < N && sum != 0 && MULTIPLES[sum].y % 2 == 0;
    expect((verdict == ECC_OK) == valid, "a Schnorr signature", s, sum);
}

int main(void) {
    list_multiples();
    for (long k = 0; k < N; k++) {
        check_products(false, k);
        check_products(true, k);
    }
    expect(fixed_doublings > 0 && variable_doublings > 0, "meeting equal points", fixed_doublings,
           variable_doublings);
    for (long k = 0; k < 1 << FE_BITS; k++) {
        const chunk_shape shape = {.lanes = 1 + (k & 1), .n = 1};
        if (k > 0 && k < N) {
            check_ecdsa(shape, k);
        }
        check_schnorr(shape, k);
    }
    printf("a = %d, order %d: %ld checks of multiples and signatures\n", CURVE_A, N, checks);
    return 0;
}
