// The ports that the library is compared with; each has a file here.
#ifndef BENCH_PEERS_PEERS_H
#define BENCH_PEERS_PEERS_H

#include "entrant.h"

// Starts a peer, kept to AVX2 if `hold_to_avx2`. False if it can't run on this machine.
typedef bool peer_opener(bool hold_to_avx2, entrant *peer);

peer_opener open_gemmlowp;
peer_opener open_memory;
peer_opener open_naive;
peer_opener open_onednn;
peer_opener open_peak;
peer_opener open_sgemm;
peer_opener open_xnnpack;

// Whether the call is a weighted layer of the kind that the benchmark's cases have.
static inline bool is_per_channel_i8_layer(const qx_call *call)
{
    return call->params != NULL && call->params->channels > 0 && call->input_count == 3 &&
           call->inputs[0].type == QX_I8 && call->inputs[1].type == QX_I8 &&
           call->inputs[2].type == QX_I32 && call->outputs[0].type == QX_I8 &&
           call->inputs[1].quantization.count == call->params->channels;
}

static inline float channel_multiplier(const qx_call *call, size_t channel)
{
    return call->inputs[0].quantization.scales[0] * call->inputs[1].quantization.scales[channel] /
           call->outputs[0].quantization.scales[0];
}

#endif
