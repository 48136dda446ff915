// Guards the tests on the SIMDe copy of the library, which try only the back ends that run.
#include <criterion/criterion.h>

#include <qexact/context.h>

Test(simde, avx512_is_selectable_wherever_avx2_is)
{
    qx_context context;
    const qx_status avx2 = qx_context_init(&context, "avx2");
    cr_assert_eq(qx_context_init(&context, "avx512"), avx2);
}
