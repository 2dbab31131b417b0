#define LEVEL 3
#define TWOS 500
#define COFACTOR 27
#define PART_BYTES 64
#define CHALLENGE_BITS 192
#define RESPONSE_BITS 302

#include "sqisign/commitment.h"
