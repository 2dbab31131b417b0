/* Elliptic-curve and hash kernels over arrays of independent jobs.
 *
 * A kernel takes any number of jobs, runs them in groups of 8, 4, 2 or 1 SIMD lanes, and sets each
 * job's `status`. A job that fails has its outputs zeroed and changes no other job's result.
 *
 * Inputs carry their lengths, which the kernel checks. Outputs point to caller memory of the stated
 * size, and may not overlap any input. Kernels do not allocate, may be called from many threads
 * (one ecc_engine each), use up to ECC_STACK_BYTES of stack, and wipe that stack and the vector
 * registers after handling a secret.
 */
#ifndef ECC_H
#define ECC_H

#include <stddef.h>
#include <stdint.h>

#include "ecc/engine.h"
#include "ecc/hash.h"

#include "ecc/dh.h"
#include "ecc/ecdsa.h"
#include "ecc/group.h"
#include "ecc/hash_to_curve.h"
#include "ecc/hpke.h"
#include "ecc/key_table.h"
#include "ecc/ladder.h"
#include "ecc/mldsa.h"
#include "ecc/mlkem.h"
#include "ecc/oprf.h"
#include "ecc/schnorr.h"
#include "ecc/sign.h"
#include "ecc/xmss.h"
#include "ecc/uniform.h"

#endif
