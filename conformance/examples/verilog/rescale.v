// The `tflm` rescale of a 32-bit accumulator, which rounds twice (docs/arithmetic.md).
module rescale #(
    // 1 builds in a common mistake: the last shift rounds ties up instead of away from zero.
    parameter TIES_UP = 0
) (
    input  wire signed [31:0] accumulator,
    input  wire signed [31:0] multiplier,
    input  wire signed [31:0] shift,
    output wire signed [31:0] result,
    output wire               refused
);
    function signed [31:0] saturate(input signed [63:0] value);
        if (value > 64'sh7fffffff) saturate = 32'sh7fffffff;
        else if (value < -64'sh80000000) saturate = 32'sh80000000;
        else saturate = value[31:0];
    endfunction

    // From 31 on, every left shift saturates alike.
    wire [4:0] left = shift > 31 ? 5'd31 : shift > 0 ? shift[4:0] : 5'd0;
    wire [4:0] right = shift < 0 ? -shift[4:0] : 5'd0;

    wire signed [63:0] widened = accumulator;
    wire signed [63:0] product = saturate(widened <<< left) * multiplier;
    wire signed [63:0] high = saturate((product + 64'sh40000000) >>> 31);

    wire signed [63:0] half = (64'sd1 <<< right) >>> 1;
    wire signed [63:0] nudge = high < 0 && right != 0 && !TIES_UP ? half - 1 : half;

    assign result = (high + nudge) >>> right;
    assign refused = shift < -31;
endmodule
