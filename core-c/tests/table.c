/* Every kernel with every algorithm. Each check runs this table, and covers.py fails when the
 * public headers offer something that is not here. */
#include "trial.h"

#include "workloads/dh.h"
#include "workloads/ecdsa.h"
#include "workloads/eddsa.h"
#include "workloads/hash.h"
#include "workloads/hpke.h"
#include "workloads/key_table.h"
#include "workloads/ladder.h"
#include "workloads/mldsa.h"
#include "workloads/mlkem.h"
#include "workloads/oprf.h"
#include "workloads/schnorr.h"
#include "workloads/uniform.h"
#include "workloads/xmss.h"

/* clang-format off */
const table_row TABLE[] = {
    DH_ROWS,
    ECDSA_ROWS,
    EDDSA_ROWS,
    HASH_ROWS,
    HPKE_ROWS,
    KEY_TABLE_ROWS,
    LADDER_ROWS,
    MLDSA_ROWS,
    MLKEM_ROWS,
    OPRF_ROWS,
    SCHNORR_ROWS,
    UNIFORM_ROWS,
    XMSS_ROWS,
    {0},
};
/* clang-format on */
