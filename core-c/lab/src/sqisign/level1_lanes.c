#define LEVEL 1
#define TWOS 324
#define COFACTOR 3
#define PART_BYTES 41
#define CHALLENGE_BITS 128
#define RESPONSE_BITS 196

#include "sqisign/commitment.h"
