/* The field of 2^255 - 19. */
#ifndef ECC_FIELD_P25519_P25519_H
#define ECC_FIELD_P25519_P25519_H

#include "generated/curve25519.h"
#include "simd/vec.h"

#define FE_BITS 255
#define FE_MODULUS P25519

#ifdef VEC_FULL_WORDS
#include "field/p25519/words.h"
#else
#include "field/p25519/limbs.h"
#endif

#include "field/fe.h"

#endif
