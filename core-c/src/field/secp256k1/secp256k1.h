/* The field of 2^256 - c, with c = 2^32 + 977. What passes 2^256 is multiplied by c and added
 * back, so values are plain integers, and there is no Montgomery form. */
#ifndef ECC_FIELD_SECP256K1_SECP256K1_H
#define ECC_FIELD_SECP256K1_SECP256K1_H

#include "generated/secp256k1.h"

#define FE_MODULUS PRIME
#define LIMB_START(i) ((i) < FE_LIMBS ? FE_RADIX * (i) : FE_BITS)
#define TOP_LIMB (FE_LIMBS - 1)
#define limbs_settle limbs_carry

#if FE_RADIX == 64
#include "field/secp256k1/words.h"
#else
#include "field/secp256k1/limbs.h"
#endif

#include "field/settled.h"

#endif
