// The AVX-512 kernels from codes to codes.
#include "avx2.h"
#include "avx512.h"
#include "kernels/requantizer.h"
#include "sweep_avx512.h"

// vpermb reads a byte's low six bits; the other two pick a quarter of the table.
QX_SPECIALIZED void look_up_piece(qx_piece piece, const __m512i table[4])
{
    const __m512i codes = qx_load_vector(piece.input, 0);
    const __mmask64 bit6 = _mm512_movepi8_mask(_mm512_add_epi8(codes, codes));
    const __m512i low = _mm512_mask_permutexvar_epi8(_mm512_permutexvar_epi8(codes, table[0]), bit6,
                                                     codes, table[1]);
    const __m512i high = _mm512_mask_permutexvar_epi8(_mm512_permutexvar_epi8(codes, table[2]),
                                                      bit6, codes, table[3]);
    qx_store_vector(piece.output, 0, _mm512_mask_blend_epi8(_mm512_movepi8_mask(codes), low, high));
}

void qx_avx512_look_up(const uint8_t table[256], const void *input, size_t count, void *output)
{
    __m512i quarters[4];
    QX_EACH_QUARTER(q)
    {
        quarters[q] = _mm512_loadu_si512(table + 64 * q);
    }
    QX_SWEEP(qx_plan_sweep(input, 8, output, 8, count), look_up_piece, quarters);
}

void qx_avx512_requantize(const qx_requantizer *requantizer, const void *input, size_t count,
                          void *output)
{
    const qx_requantize_plan plan = qx_plan_of(requantizer);
    if (!qx_plan_has_table(&plan)) {
        qx_avx2_requantize(requantizer, input, count, output);
        return;
    }
    qx_avx512_look_up(requantizer->table, input, count, output);
}
