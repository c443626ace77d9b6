/* Telling which ends meet another. Each junction, a node or a pair of twins, has a bit in two
 * planes:
 *
 *   JOIN              `seen`                  `kept`               an end survives if
 *   EQUAL             an end is here          two are              kept
 *   TWINS             the odd twin has one    the even twin has    both
 *   DIRECTED          an end is here          unused               the other side saw one
 *   UNDIRECTED        an end is here          two are              that, or kept
 *
 * The planes are in shared memory for a bucket, and in device memory for a whole graph. */
#ifndef WS_CUCKOO_NODES_CL
#define WS_CUCKOO_NODES_CL

#include "device/dialect.cl"

#include "cuckoo/graph_layout.h"

#define HAS_SIDES (JOIN == JOIN_EQUAL || JOIN == JOIN_TWINS)
#define COUNTS_TO_TWO (JOIN == JOIN_EQUAL || JOIN == JOIN_UNDIRECTED)

DEVICE u32 junction_of(u32 node)
{
    return JOIN == JOIN_TWINS ? node >> 1 : node;
}

/* The junctions at which ends survive, from a word of each plane. */
DEVICE u32 surviving_bits(u32 kept, u32 seen, u32 other_side_seen)
{
    return JOIN == JOIN_EQUAL ? kept : JOIN == JOIN_TWINS ? kept & seen : kept | other_side_seen;
}

#endif
