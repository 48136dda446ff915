// qx params: from a layer's scales to its multiplier, shift and range, with the steps shown.
#include <qexact/params.h>

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "arguments.h"
#include "formats/floats.h"

typedef struct layer {
    qx_profile profile;
    qx_activation activation;
    float input_scale;
    float filter_scale;
    float bias_scale; // 0 without a bias
    qx_encoding output;
} layer;

typedef struct results {
    int32_t multiplier;
    int32_t shift;
    int32_t range[2];
    qx_status per_tensor_status;
    double per_tensor_real;
} results;

static float required_scale(const arguments *given, const char *name)
{
    require_argument(given, name);
    return parse_scale(name, argument_text(given, name));
}

static layer read_layer(const arguments *given)
{
    layer read = {.profile = argument_profile(given)};
    read.activation = argument_activation(given);
    read.input_scale = required_scale(given, "--input-scale");
    read.filter_scale = required_scale(given, "--filter-scale");
    read.output.scale = required_scale(given, "--output-scale");
    read.bias_scale =
        argument_given(given, "--bias-scale") ? required_scale(given, "--bias-scale") : 0;
    const qx_type type = argument_type(given, "--type", QX_ACTIVATION_TYPES, QX_I8);
    read.output.type = type;
    read.output.zero_point =
        (int32_t)argument_integer(given, "--zero-point", qx_type_min(type), qx_type_max(type), 0);
    return read;
}

static qx_tensor described(qx_type type, const float *scale, const int32_t *zero_point)
{
    return (qx_tensor){.type = type,
                       .quantization = {.count = 1, .scales = scale, .zero_points = zero_point}};
}

static results derive(const layer *from)
{
    // An i8 input has the exact product's pair, whatever the output's type.
    const qx_tensor input = described(QX_I8, &from->input_scale, NULL);
    const qx_tensor filter = described(QX_I8, &from->filter_scale, NULL);
    const qx_tensor bias =
        described(from->bias_scale > 0 ? QX_I32 : QX_ABSENT, &from->bias_scale, NULL);
    const qx_tensor output =
        described(from->output.type, &from->output.scale, &from->output.zero_point);
    const qx_conv_tensors conv = {&input, &filter, &bias, &output};
    results got = {0};
    // tflm-f64 has tflm's fixed-point steps, and differs in which product it gives them.
    const qx_profile steps = from->profile == QX_PROFILE_TFLM_F64 ? QX_PROFILE_TFLM : from->profile;
    const qx_status status =
        qx_conv_params(steps, &conv, from->activation, 1, &got.multiplier, &got.shift, got.range);
    if (status == QX_UNSUPPORTED) {
        fail("--profile %s has no fixed-point multipliers (use tflm, tflm-f64 or tflm-single)",
             qx_profile_name(from->profile));
    }
    if (status == QX_ERROR_OVERFLOW) {
        fail("--output-scale is so small that the activation's bound overflows 32 bits");
    }
    if (status != QX_OK) {
        fail("the library refused these scales: %s", qx_status_name(status));
    }
    got.per_tensor_status = qx_conv_multiplier(&conv, &got.per_tensor_real);
    if (got.per_tensor_status == QX_ERROR_BIAS_SCALE) {
        fail("--bias-scale must be within 0.02 output steps of input scale * filter scale, %s",
             spell_f32(from->input_scale * from->filter_scale).text);
    }
    return got;
}

static void print_pair(double real, int32_t multiplier, int32_t shift)
{
    int exponent = 0;
    const double fraction = frexp(real, &exponent);
    printf("  real        %s = %s * 2^%d\n", spell_f64(real).text, spell_f64(fraction).text,
           exponent);
    printf("  fixed point %s * 2^31 = %s\n", spell_f64(fraction).text,
           spell_f64(ldexp(fraction, 31)).text);
    printf("  multiplier  %" PRId32 "\n  shift       %" PRId32 " (positive is left)\n", multiplier,
           shift);
    if (real != 0) {
        printf("  off by      %.2g of the real value\n",
               (ldexp(multiplier, shift - 31) - real) / real);
    }
}

static void print_range(const layer *from, const int32_t range[2])
{
    printf("\nActivation %s, %s output with zero point %" PRId32 ":\n",
           qx_name_of(&qx_activation_names, (int32_t)from->activation),
           qx_type_name(from->output.type), from->output.zero_point);
    float bounds[2] = {0};
    (void)qx_activation_range_f32(from->activation, &bounds[0], &bounds[1]);
    for (size_t end = 0; end < 2; end++) {
        printf("  %-12s", end == 0 ? "lower" : "upper");
        if (fabsf(bounds[end]) == FLT_MAX) {
            printf("the type's end, %" PRId32 "\n", range[end]);
        } else {
            printf("%g / %s = %s; rounded, offset and clamped, %" PRId32 "\n", bounds[end],
                   spell_f32(from->output.scale).text,
                   spell_f32(bounds[end] / from->output.scale).text, range[end]);
        }
    }
    printf("  range       %" PRId32 "..%" PRId32 "\n", range[0], range[1]);
}

static void print_f32_pair(const layer *from, const results *got, double product)
{
    printf("\nWith the product in f32 (conv_multiplier: per-tensor and u8 kernels):\n  product     "
           "%s\n",
           spell_f64((float)product).text);
    int32_t multiplier = 0;
    int32_t shift = 0;
    if (got->per_tensor_status == QX_OK &&
        qx_quantize_multiplier(from->profile, got->per_tensor_real, &multiplier, &shift) == QX_OK) {
        print_pair(got->per_tensor_real, multiplier, shift);
    } else {
        puts("  refused: the product overflows");
    }
}

static int run(const arguments *given)
{
    const layer from = read_layer(given);
    const results got = derive(&from);
    printf("input * filter / output = %s * %s / %s, in profile %s\n",
           spell_f32(from.input_scale).text, spell_f32(from.filter_scale).text,
           spell_f32(from.output.scale).text, qx_profile_name(from.profile));
    const double product = (double)from.input_scale * from.filter_scale;
    const bool always_exact = from.profile == QX_PROFILE_TFLM_F64;
    printf("\nWith the exact product (%s):\n  product     %s\n",
           always_exact ? "every kernel of this profile" : "conv_params: per-channel kernels",
           spell_f64(product).text);
    print_pair(product / from.output.scale, got.multiplier, got.shift);

    if (!always_exact) {
        print_f32_pair(&from, &got, product);
    }
    print_range(&from, got.range);
    return 0;
}

static const option options[] = {
    {.name = "--input-scale", .value = "S", .help = "the input's scale"},
    {.name = "--filter-scale", .value = "S", .help = "the weights' scale, or one channel's"},
    {.name = "--output-scale", .value = "S", .help = "the output's scale"},
    {.name = "--bias-scale", .value = "S", .help = "checked against input scale * filter scale"},
    {.name = "--zero-point", .value = "Z", .help = "the output's zero point (default 0)"},
    {.name = "--type", .value = "TYPE", .help = "the output's type: i8 (default), u8 or i16"},
    {.name = "--activation",
     .value = "NAME",
     .help = "none (default), relu, relu6 or relu_n1_to_1"},
    {.name = "--profile", .value = "P", .help = "tflm (default), tflm-f64 or tflm-single"},
    {0},
};

const command params_command = {
    .name = "params",
    .summary = "Derive a layer's multiplier, shift and range from its scales.",
    .usage = "--input-scale S --filter-scale S --output-scale S [options]",
    .example =
        "qx params --input-scale 0.02 --filter-scale 0.003 --output-scale 0.05 --activation relu6",
    .options = options,
    .run = run,
};
