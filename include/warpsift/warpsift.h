/* warpsift: sift huge integer ranges on GPUs. This header brings in the whole API. */
#ifndef WARPSIFT_WARPSIFT_H
#define WARPSIFT_WARPSIFT_H

#include <warpsift/core.h>
#include <warpsift/cuckoo.h>
#include <warpsift/device.h>
#include <warpsift/factor.h>
#include <warpsift/hash.h>
#include <warpsift/mtseed.h>
#include <warpsift/nonce.h>
#include <warpsift/primitives.h>
#include <warpsift/queue.h>
#include <warpsift/search.h>
#include <warpsift/stamp.h>

#endif
