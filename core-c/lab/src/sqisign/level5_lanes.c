#define LEVEL 5
#define TWOS 664
#define COFACTOR 17
#define PART_BYTES 84
#define CHALLENGE_BITS 256
#define RESPONSE_BITS 400

#include "sqisign/commitment.h"
