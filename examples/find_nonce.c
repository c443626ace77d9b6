/* Finds the nonce of Litecoin's genesis block on the best device.
 *
 *   cc find_nonce.c -lwarpsift && ./a.out */
#include <stdio.h>

#include <warpsift/warpsift.h>

/* Version, previous block, merkle root, time, nBits; the nonce is what we are after. */
static const uint8_t genesis[WS_HEADER_BYTES] = {
    0x01, [36] = 0xd9, 0xce, 0xd4, 0xed, 0x11, 0x30, 0xf7, 0xb7, 0xfa, 0xad, 0x9b, 0xe2, 0x53,
    0x23, 0xff,        0xaf, 0xa3, 0x32, 0x32, 0xa1, 0x7c, 0x3e, 0xdf, 0x6c, 0xfd, 0x97, 0xbe,
    0xe6, 0xba,        0xfb, 0xdd, 0x97, 0xb9, 0xaa, 0x8e, 0x4e, 0xf0, 0xff, 0x0f, 0x1e};

static bool print_find(void *user, uint32_t nonce, const uint8_t hash[WS_HASH_BYTES])
{
    (void)user;
    printf("nonce %lu, hash ", (unsigned long)nonce);
    for (int i = 0; i < WS_HASH_BYTES; i++)
        printf("%02x", hash[i]);
    printf("\n");
    return true; /* keep searching */
}

int main(void)
{
    ws_context *ctx = ws_context_create();
    if (!ctx)
        return 1;

    ws_search *search = NULL;
    ws_status status = ws_nonce_search_create(ctx, &search, "scrypt", print_find, NULL);
    if (status == WS_OK)
        status = ws_nonce_search_set_header(search, genesis, NULL);
    if (status == WS_OK)
        status = ws_search_set_range(search, 2084520000, 10000);
    if (status == WS_OK)
        status = ws_search_run(search);
    if (status != WS_OK)
        fprintf(stderr, "%s\n", ws_last_error(ctx));

    ws_search_destroy(search);
    ws_context_destroy(ctx);
    return status != WS_OK;
}
