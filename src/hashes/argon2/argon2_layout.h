/* What the host tells a device about a round of Argon2 hashes. Both sides compile this file. */
#ifndef WS_HASHES_ARGON2_LAYOUT_H
#define WS_HASHES_ARGON2_LAYOUT_H

#define ARGON2_BLOCK_WORDS 128
#define ARGON2_SEED_WORDS 8
#define ARGON2_SLICES 4
/* A device's hashes are spread over this many buffers, since OpenCL may cap each at a quarter. */
#define ARGON2_TABLES 4
#define ARGON2_THREADS 32 /* in a thread block */

/* RFC 9106's numbers for the types. */
#define ARGON2_TYPE_D 0
#define ARGON2_TYPE_I 1
#define ARGON2_TYPE_ID 2

typedef struct argon2_costs {
    u32 type, version, passes, lanes;
    u32 lane_inverse;   /* (2^32 - 1) / lanes */
    u32 segment_blocks; /* a lane has ARGON2_SLICES segments */
    u32 digest_bytes;
} argon2_costs;

/* Blocks begin .. end - 1 of one segment, counted from its start, in every lane. */
typedef struct argon2_stretch {
    u32 pass, slice, begin, end;
} argon2_stretch;

/* The hashes that are in memory together. */
typedef struct argon2_round {
    u32 first, count; /* within the unit */
    u32 hashes_per_table;
} argon2_round;

#endif
