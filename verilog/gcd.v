// Euclid's algorithm by subtraction: the first cycle loads the inputs, and each later one takes a step.
module gcd(input clock, input [7:0] a, input [7:0] b, output reg [7:0] divisor, output done);
    reg [7:0] other;
    reg loading = 1;

    always @(posedge clock) begin
        loading <= 0;
        if (loading) begin
            divisor <= a;
            other <= b;
        end else if (other >= divisor) begin
            other <= other - divisor;
        end else if (!done) begin
            divisor <= other;
            other <= divisor;
        end
    end

    assign done = !loading && other == 0;
endmodule
