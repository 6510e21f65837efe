//! Verilog given to the command itself, which calls the real Yosys.

use crate::harness::{Folder, Outcome};

const FIRST_CYCLE_FLAG: &str = "module flag(input clk, input [7:0] seed, output reg [7:0] count);
    reg loaded;
    always @(posedge clk) begin
        loaded <= 1;
        count <= loaded ? count + 1 : seed;
        $display(\"%d\", count);
    end
endmodule";

const UNUSED_CLOCK: &str = "module top(input clk, input [7:0] a, input [7:0] b, output [7:0] y);
    reg [7:0] debug = 0;
    always @(posedge clk) debug <= a;
    assign y = a - b;
endmodule";

fn simulate(folder: &Folder, tape: &str, arguments: &str) -> Outcome {
    folder.write("tape", tape).juliet(&format!("run {arguments} --private tape --simulate"))
}

#[track_caller]
fn silently(outcome: Outcome) -> String {
    assert_eq!(outcome.stderr, "");
    outcome.succeeds()
}

#[test]
fn the_examples_print_what_is_expected() {
    for (name, flags) in [("multiplier", ""), ("gcd", "--cycles 5")] {
        let folder = Folder::new();
        let outcome =
            folder.copy("verilog", name).juliet(&format!("run {name}.v --tapes --simulate {flags}"));
        assert_eq!(silently(outcome).as_bytes(), folder.read(&format!("{name}.expected")));
    }
}

#[test]
fn registers_and_memories_with_no_initial_value_start_from_zero() {
    let folder = Folder::with_keys();
    folder.write("flag.v", FIRST_CYCLE_FLAG);
    assert_eq!(silently(simulate(&folder, "40", "flag.v --cycles 3")), "42\n");
    let encrypted = "run flag.v --cycles 3 --private tape --key secret.key --eval-key eval.key";
    assert_eq!(folder.juliet(encrypted).succeeds(), "42\n");
    let cost = folder.juliet("cost flag.v --cycles 3").succeeds();
    assert!(cost.contains("flag.v:1  module flag("), "{cost}");

    folder.write(
        "seen.sv",
        "module seen(input logic clk, input logic [1:0] at, output logic [3:0] old);
             logic [3:0] marks[4];
             initial marks[3] = 9;
             always_ff @(posedge clk) begin old <= marks[at]; marks[at] <= 15; assert(old != 9); end
         endmodule",
    );
    assert_eq!(silently(simulate(&folder, "1 2 1 3", "seen.sv --cycles 4 --each-cycle")), "0\n0\n15\n9\n");
}

#[test]
fn an_unused_clock_takes_a_value_with_a_warning_unless_it_is_named() {
    let folder = Folder::new();
    crate::netlists::yosys(folder.write("top.v", UNUSED_CLOCK), "top", "synth -flatten -top top");
    for file in ["top.v", "top.json"] {
        assert_eq!(simulate(&folder, "0 9 4", file).warns("--clock"), "5\n");
        assert_eq!(silently(simulate(&folder, "9 4", &format!("{file} --clock clk"))), "5\n");
        simulate(&folder, "9", &format!("{file} --clock a")).fails_with("a clock has one");
        simulate(&folder, "9", &format!("{file} --clock tick")).fails_with("no input port `tick`");
    }
    folder.write(
        "two.v",
        "module two(input clk, input debug_clk, input d, output reg q); always @(posedge clk) q <= d; endmodule",
    );
    assert_eq!(simulate(&folder, "0 1", "two.v --cycles 1").warns("`debug_clk`"), "1\n");
    assert_eq!(silently(simulate(&folder, "1", "two.v --cycles 1 --clock debug_clk")), "1\n");
    simulate(&folder, "1", "two.v --cycles 1 --clock d").fails_with("read as data");
    folder.write("p.jal", "ret 1").juliet("run p.jal --clock c").misused("netlists");
}

#[test]
fn the_top_module_is_asked_for_only_where_several_could_be() {
    let folder = Folder::new();
    let add = "module add #(parameter N = 1) (input [7:0] a, output [7:0] y); assign y = a + N; endmodule\n";
    let user = |name: &str, n: u32| {
        format!("module {name} (input [7:0] a, output [7:0] y); add #({n}) inner(a, y); endmodule\n")
    };
    folder.write("one.v", format!("{add}{}", user("two", 2)));
    assert_eq!(silently(simulate(&folder, "10", "one.v")), "12\n");

    let names = [user("two", 2), user("\\-x;\"*# ", 3), user("\\end; ", 4)];
    folder.write("many.v", format!("{add}{}", names.concat()));
    assert!(simulate(&folder, "10", "many.v").fails_with("--top").stderr.contains("`two`"));
    for (top, sum) in [("add", "11\n"), ("two", "12\n"), ("-x;\"*#", "13\n")] {
        assert_eq!(silently(simulate(&folder, "10", &format!("many.v --top={top}"))), sum);
    }
    simulate(&folder, "10", "many.v --top end;").fails_with("rename the module");
    simulate(&folder, "10", "many.v --top t*").fails_with("no module `t*`");
}

#[cfg(unix)]
#[test]
fn any_file_name_stays_a_name_and_includes_are_found_beside_it() {
    let folder = Folder::new();
    let design = "\u{feff}`include \"the step.vh\"\r
        module top(input a, output [7:0] y);\r
            reg [7:0] rom[0:1]; initial $readmemh(\"rom.hex\", rom); assign y = rom[a] + `STEP;\r
        endmodule";
    std::fs::create_dir(folder.path("-my [rtl]; x")).unwrap();
    folder.write("-my [rtl]; x/the step.vh", "`define STEP 3\n").write("-my [rtl]; x/rom.hex", "10 20");
    folder.write("-my [rtl]; x/a.v", "not Verilog").write("tape", "1");
    for name in ["a b.v", "a; stat; .v", "\"a\".v", "*.v", "[a].v", "-h.v", "<<a.v", "a\n#.v"] {
        let path = format!("-my [rtl]; x/{name}");
        let mut command = folder.write(&path, design).command("run --simulate --private tape --");
        assert_eq!(silently(command.arg(&path).output().unwrap().into()), "35\n", "{name}");
    }
}

#[test]
fn a_fault_is_shown_at_its_line_of_the_verilog() {
    let folder = Folder::new();
    let run = |output: &str, body: &str| {
        folder.write("d.v", format!("module top(input c, input d,\n{output});\n{body}\nendmodule"));
        simulate(&folder, "1 1", "d.v --cycles 1")
    };
    folder.write("bad.vh", "\n\n\n\nwire ;");
    for (output, body, place, cause) in [
        ("output y", "assign y = ;", "d.v:3", "syntax error"),
        ("output y", "`include \"bad.vh\"", "bad.vh:5", "syntax error"),
        ("output y", "`include \"none.vh\"", "d.v", "none.vh"),
        ("output y", "absent part(c, y);", "d.v:3", "`absent` is not defined"),
        ("output y", "wire w = c;", "d.v:2", "the output `y` is undriven"),
        ("output [1:0] y", "assign y = {1'bx, c};", "d.v:2", "the output `y[1]` is undriven"),
        ("output reg y", "always @* if (c) y = d;", "d.v:3", "latches"),
        ("output y", "assign y = c ? d : 1'bz;", "d.v:3", "tristate"),
        ("output y", "assign y = c & d; assign y = c ^ d;", "d.v", "conflicting drivers"),
        ("output y", "assign y = ~(y & d);", "d.v:2", "combinational loop"),
    ] {
        let outcome = run(output, body).fails_with(cause);
        assert!(outcome.stderr.contains(place), "{outcome:?}");
    }
    run("output y", "wire lost; assign y = lost & d | c;").warns("the wire `lost` is undriven");
    run("output y", "wire lost = 1'bx; assign y = lost & d | c;").warns("the wire `lost` is undriven");
    run("output y", "wire [1:0] w; assign w[0] = c; assign y = &w | d;").warns("has no driver");

    let without_yosys = folder.command("cost d.v").env("PATH", folder.path("none")).output().unwrap();
    Outcome::from(without_yosys).fails_with("`yosys` is not on the path");
    folder.juliet("compile d.v").misused("juliet run");
}

#[cfg(unix)]
#[test]
fn a_checkpoint_knows_a_design_by_its_files_and_flags() {
    let folder = Folder::with_keys();
    let module = |name: &str| {
        format!(
            "module {name}(input clk, input spare, input [7:0] a, output reg [7:0] y);
                 always @(posedge clk) y <= (y + a) ^ `MASK;
             endmodule\n"
        )
    };
    folder.write("d.v", format!("`include \"mask.vh\"\n{}{}", module("one"), module("two")));
    folder.write("mask.vh", "`define MASK 5\n").write("tape", "1 77");
    let run =
        "run d.v --top one --cycles 40 --private tape --key secret.key --eval-key eval.key --checkpoint c";
    let mut child = folder.command(&format!("{run} --checkpoint-every 50ms --threads 1")).spawn().unwrap();
    while !folder.path("c").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();

    folder.juliet(&run.replace("one", "two")).fails_with("program");
    folder.juliet(&format!("{run} --clock spare")).fails_with("program");
    folder.write("mask.vh", "`define MASK 6\n").juliet(run).fails_with("program");
    let expected = (0..40).fold(0_u8, |y, _| y.wrapping_add(77) ^ 5);
    assert_eq!(
        folder.write("mask.vh", "`define MASK 5\n").juliet(run).warns("Resuming"),
        format!("{expected}\n")
    );
}
