// A 16 x 16 array multiplier in the manner of ISCAS'85's c6288: 256 partial products and rows of adders.
module multiplier(input [15:0] a, input [15:0] b, output [31:0] product);
    // What row i hands to the next: sums in its own columns, and carries into the columns above.
    wire [15:0] sums[0:15];
    wire [15:0] carries[0:15];
    wire [16:0] ripple;

    assign sums[0] = a & {16{b[0]}};
    assign carries[0] = 0;
    assign ripple[0] = 0;

    genvar i, j;
    generate
        for (i = 1; i < 16; i = i + 1) begin : row
            wire [15:0] above = sums[i - 1] >> 1;
            for (j = 0; j < 16; j = j + 1) begin : column
                full_adder add(a[j] & b[i], above[j], carries[i - 1][j], sums[i][j], carries[i][j]);
            end
        end
        wire [15:0] last = sums[15] >> 1;
        for (j = 0; j < 16; j = j + 1) begin : result
            assign product[j] = sums[j][0];
            full_adder add(last[j], carries[15][j], ripple[j], product[16 + j], ripple[j + 1]);
        end
    endgenerate
endmodule

module full_adder(input a, input b, input carry_in, output sum, output carry_out);
    assign sum = a ^ b ^ carry_in;
    assign carry_out = (a & b) | (carry_in & (a ^ b));
endmodule
