// The ports that the library is compared with; each has a file here.
#ifndef BENCH_PEERS_PEERS_H
#define BENCH_PEERS_PEERS_H

#include "entrant.h"

// Starts a peer, kept to AVX2 if `hold_to_avx2`. False if it can't run on this machine.
typedef bool peer_opener(bool hold_to_avx2, entrant *peer);

peer_opener open_memory;
peer_opener open_naive;
peer_opener open_xnnpack;

#endif
