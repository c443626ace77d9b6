/* What the host gives digest.cl: a table of pieces, and their text. */
#ifndef WS_HASHES_DIGEST_LAYOUT_H
#define WS_HASHES_DIGEST_LAYOUT_H

/* The part of a message that one launch hashes. */
typedef struct digest_piece {
    u32 first_word;    /* in the text */
    u32 bytes;         /* whole blocks, unless the message ends here */
    u32 message_bytes; /* in all its pieces */
    u32 place;         /* of the message in its unit */
} digest_piece;

#endif
