#include <inttypes.h>
#include <stdlib.h>

#include "differential.h"

static const char USAGE[] =
    "usage: differential OPERATIONS SEED [--planted]\n"
    "Runs OPERATIONS in each field, and a quarter as many modulo each group's order.\n";

/* Not the core's constants, which are under test too. */
static const struct {
    const char *name;
    const subject *tested;
    const char *prime;
    const char *order;
} CURVES[] = {
    {"Curve25519", &subject_p25519,
     "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed",
     "1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed"},
    {"Curve448", &subject_p448,
     "fffffffffffffffffffffffffffffffffffffffffffffffffffffffeffffffffffffffffffffffffffffffff"
     "ffffffffffffffffffffffff",
     "3fffffffffffffffffffffffffffffffffffffffffffffffffffffff7cca23e9c44edb49aed63690216cc272"
     "8dc58f552378c292ab5844f3"},
    {"P-256", &subject_p256, "ffffffff00000001000000000000000000000000ffffffffffffffffffffffff",
     "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551"},
    {"P-384", &subject_p384,
     "fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffeffffffff0000000000000000"
     "ffffffff",
     "ffffffffffffffffffffffffffffffffffffffffffffffffc7634d81f4372ddf581a0db248b0a77aecec196a"
     "ccc52973"},
    {"P-521", &subject_p521,
     "1fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
     "fffffffffffffffffffffffffffffffffffffffffff",
     "1fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffa51868783bf2f966b7fcc0"
     "148f709a5d03bb5c9b8899c47aebb6fb71e91386409"},
    {"secp256k1", &subject_secp256k1,
     "fffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f",
     "fffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141"},
};

static unsigned failures;

static uint64_t note(uint64_t done, const char *curve, const char *modulus_name) {
    if (done == 0) {
        printf("FAILED modulo the %s of %s\n", modulus_name, curve);
        failures++;
    }
    return done;
}

static bool parse(const char *word, uint64_t *number) {
    char *end = NULL;
    *number = strtoull(word, &end, 10);
    return *word >= '0' && *word <= '9' && *end == 0;
}

int main(int count, char **words) {
    const bool planted = count == 4 && strcmp(words[3], "--planted") == 0;
    uint64_t wanted = 0;
    uint64_t seed = 0;
    if (count != 3 + planted || !parse(words[1], &wanted) || !parse(words[2], &seed) || !wanted) {
        (void)fputs(USAGE, stderr);
        return 2;
    }
    operand_source source;
    mpz_init(source.modulus);
    gmp_randinit_mt(source.random);
    gmp_randseed_ui(source.random, seed);
    uint64_t in_fields = 0;
    uint64_t on_scalars = 0;
    for (size_t i = 0; i < COUNT_OF(CURVES); i++) {
        const subject *tested = CURVES[i].tested;
        mpz_set_str(source.modulus, CURVES[i].prime, 16);
        in_fields += note(compare_field(tested, &source, wanted, planted), CURVES[i].name, "prime");
        mpz_set_str(source.modulus, CURVES[i].order, 16);
        on_scalars += note(compare_scalars(tested, &source, (wanted + 3) / 4, planted),
                           CURVES[i].name, "order");
        if (tested->short_ratios && !check_short_ratios(&source, wanted / 16)) {
            return 1;
        }
    }
    if (failures > 0) {
        printf("%u of %zu moduli failed\n", failures, 2 * COUNT_OF(CURVES));
        return 1;
    }
    printf("%" PRIu64 " field and %" PRIu64 " scalar operations agree with GMP\n", in_fields,
           on_scalars);
    return 0;
}
