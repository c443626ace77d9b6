/* Handing in what was found. Each of these settles the share, and returns false, with `end` filled
 * in, if the server is lost. */
#ifndef APP_MINING_RPC_SUBMIT_H
#define APP_MINING_RPC_SUBMIT_H

#include "mining/rpc/client.h"

bool submit_block(rpc_client *client, share *found, session_end *end);
bool submit_work(rpc_client *client, share *found, session_end *end);

#endif
