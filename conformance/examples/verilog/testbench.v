// Puts the cases of `qx export --format hex` to the rescale unit, and writes its answers beside
// them for `qx verify --recorded`. Run it with +cases=FOLDER.
module testbench;
    parameter TIES_UP = 0;
    localparam MAX_ELEMENTS = 65536;

    reg signed [31:0] accumulator, multiplier, shift;
    wire signed [31:0] result;
    wire refused;
    rescale #(.TIES_UP(TIES_UP)) unit (accumulator, multiplier, shift, result, refused);

    reg [31:0] accumulators[0:MAX_ELEMENTS-1];
    reg [31:0] multipliers[0:MAX_ELEMENTS-1];
    reg [31:0] shifts[0:MAX_ELEMENTS-1];

    reg [8*512-1:0] root;
    reg [8*64-1:0] folder, op, profile, input_type, output_type, magic, encoding;
    integer index, version, inputs, outputs, answering;

    function [8*640-1:0] path(input [8*32-1:0] name);
        reg [8*640-1:0] joined;
        begin
            $sformat(joined, "%0s/%0s/%0s", root, folder, name);
            path = joined;
        end
    endfunction

    task write_status(input [8*16-1:0] status);
        integer file;
        begin
            file = $fopen(path("status.txt"), "w");
            if (status != 0) $fdisplay(file, "%0s", status);
            $fclose(file);
        end
    endtask

    task run_case;
        integer file, i;
        reg any_refused;
        begin
            if (inputs > 0) begin
                $readmemh(path("input0.hex"), accumulators, 0, inputs - 1);
                $readmemh(path("input1.hex"), multipliers, 0, inputs - 1);
                $readmemh(path("input2.hex"), shifts, 0, inputs - 1);
            end
            file = $fopen(path("output0.hex"), "w");
            any_refused = 0;
            for (i = 0; i < inputs; i = i + 1) begin
                accumulator = accumulators[i];
                multiplier = multipliers[i];
                shift = shifts[i];
                #1 $fdisplay(file, "%h", result);
                any_refused = any_refused | refused;
            end
            $fclose(file);
            write_status(any_refused ? "scale" : "ok");
        end
    endtask

    task open_index;
        begin
            folder = ".";
            index = $fopen(path("index.txt"), "r");
            if (index == 0) $fatal(1, "%0s has no index.txt", root);
            if ($fscanf(index, "%s %d %s", magic, version, encoding) != 3 || encoding != "hex")
                $fatal(1, "%0s wasn't written by qx export --format hex", root);
        end
    endtask

    initial begin
        if (!$value$plusargs("cases=%s", root)) $fatal(1, "give +cases=FOLDER");
        // First withdraw every earlier answer, lest it pass for one of a run that stops early.
        for (answering = 0; answering <= 1; answering = answering + 1) begin
            open_index;
            while ($fscanf(index, "%s %s %s %s %d %s %d", folder, op, profile, input_type, inputs,
                           output_type, outputs) == 7) begin
                if (!answering) write_status("");
                else if (op == "rescale" && profile == "tflm" && input_type == "i32" &&
                         inputs == outputs && inputs <= MAX_ELEMENTS)
                    run_case;
                else write_status("unsupported");
            end
            $fclose(index);
        end
        $finish;
    end
endmodule
