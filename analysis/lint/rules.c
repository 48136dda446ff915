// What each rule of the linter means, and its remedy.
#include "analysis/lint.h"

const lint_rule_text lint_rules[RULE_COUNT] = {
    [RULE_REFUSED] = {"refused", "a layer is outside what its operator defines",
                      "convert the model again, with the converter's own int8 quantization"},
    [RULE_MISREAD] = {"misread", "TFLite Micro doesn't compute what the file describes",
                      "mend that field, or convert the model again"},
    [RULE_SCALE] = {"scale", "a scale is zero, negative or not finite",
                    "look for NaN or infinity in the weights and the calibration data; give a "
                    "range that is empty any scale above zero"},
    [RULE_ZERO_POINT] = {"zero-point", "a zero point is outside its type",
                         "widen the tensor's range to include 0, and quantize it again"},
    [RULE_AXIS] = {"axis", "an axis doesn't fit its scales",
                   "give one scale, or one for each output channel: on axis 0, or 3 for depthwise "
                   "weights"},
    [RULE_WEIGHT_ZERO_POINT] = {"weight-zero-point",
                                "signed weights have a zero point, which kernels take to be 0",
                                "quantize the weights symmetrically"},
    [RULE_BIAS_SCALE] = {"bias-scale",
                         "a bias's scale isn't input scale * filter scale, as kernels assume",
                         "quantize the bias again at that product"},
    [RULE_ACCUMULATOR] = {"accumulator", "some input overflows a 32-bit accumulator",
                          "use a coarser filter or input scale, so that the sum's codes shrink, or "
                          "split the layer"},
    [RULE_MULTIPLIER_OVERFLOW] = {"multiplier-overflow",
                                  "a multiplier's left shift overflows 32 bits",
                                  "calibrate the output again: its scale is far too fine"},
    [RULE_ADD_MULTIPLIER] = {"add-multiplier",
                             "the output multiplier of add or sub isn't below 1, so runtimes abort",
                             "calibrate the output again, or requantize the inputs first"},
    [RULE_UNCHECKED] = {"unchecked", "qexact can't run a layer, so only its scales were checked",
                        "make sure that the target has it, or replace it with int8 operators"},
    [RULE_RUNTIMES_DIFFER] = {"runtimes-differ", "a field makes TFLite Micro and LiteRT disagree",
                              "mend that field if the model must run on that runtime"},
    [RULE_NEGATIVE_ROOT] = {"negative-root",
                            "rsqrt's input can be negative, and the runtimes stop if it is",
                            "calibrate the input's range from 0 up, or put a RELU before it"},
    [RULE_MOVED_SCALE] =
        {"moved-scale",
         "codes are copied into another scale or zero point, which changes their values",
         "give both tensors one encoding, or put a QUANTIZE between them"},
    [RULE_SUBNORMAL_SCALE] = {"subnormal-scale",
                              "a scale is subnormal, and so zero on a processor that flushes those",
                              "give the tensor or channel a scale of at least 2^-126"},
    [RULE_BIAS_SCALE_DRIFT] = {"bias-scale-drift",
                               "a bias's scale strays from input scale * filter scale, by less "
                               "than an output step",
                               "quantize the bias again at that product"},
    [RULE_SATURATED_BIAS] = {"saturated-bias", "a bias was clipped when it was quantized",
                             "raise the channel's filter scale until the bias fits, or prune it"},
    [RULE_WEIGHT_MINIMUM] = {"weight-minimum",
                             "weights reach -128, which overflows kernels that negate them or sum "
                             "pairs of products in 16 bits",
                             "quantize the weights to -127..127"},
    [RULE_MULTIPLIER_ABOVE_ONE] = {"multiplier-above-one",
                                   "a multiplier is 1 or more, which kernels that only shift right "
                                   "get wrong",
                                   "use a coarser output scale: this one adds no precision"},
    [RULE_MULTIPLIER_ZERO] =
        {"multiplier-zero", "a multiplier is below 2^-32 and becomes 0, so the output is constant",
         "prune the channel, or calibrate the output again"},
    [RULE_DEAD_CHANNEL] = {"dead-channel", "a channel's output is the same for every input",
                           "prune it; if it mattered in the float model, quantize per channel or "
                           "train with less weight decay"},
};

size_t count_findings(const linter *lint, lint_rule first, lint_rule end)
{
    size_t count = 0;
    for (lint_rule rule = first; rule < end; rule++) {
        for (const lint_finding *found = lint->first[rule]; found != NULL; found = found->next) {
            count++;
        }
    }
    return count;
}
