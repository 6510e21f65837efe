//! Verilog, through the real Yosys, to outputs in the clear, on clear bits and encrypted.

use std::process::Command;

use juliet_diagnostic::Source;
use juliet_machine::internal::Internal;
use juliet_machine::{EngineKind, Machine, Program};
use juliet_netlist::{Options, Sampling};
use serde_json::{Value, json};

use crate::harness::Folder;

/// Turns `top.v` into `top.json` with a script of Yosys.
#[track_caller]
pub fn yosys(folder: &Folder, top: &str, script: &str) {
    let mut command = Command::new("yosys");
    command.args(["-q", "-p", &format!("{script}; write_json {top}.json"), &format!("{top}.v")]);
    let output = command.current_dir(folder.path("")).output().expect("these tests need Yosys on the path");
    assert!(output.status.success(), "{output:?}");
}

fn example(top: &str, flags: &str) -> Folder {
    let folder = Folder::new();
    yosys(folder.copy("verilog", top), top, &format!("synth {flags} -top {top}"));
    folder
}

fn design(verilog: &str, script: &str) -> Folder {
    let folder = Folder::new();
    yosys(folder.write("top.v", verilog), "top", script);
    folder
}

fn program(json: &[u8], options: &Options) -> Program {
    let source = Source::from_bytes("top.json", json).unwrap();
    Program::assemble("top.json", juliet_netlist::translate(&source, options).unwrap().jal).unwrap()
}

/// The outputs, on which simulation and both engines' plans on clear bits agree, in one window and in many.
#[track_caller]
fn outputs(program: &Program, private: &[u64]) -> Vec<u64> {
    let tapes = [("tape", private)];
    let simulated = Machine::new(program).simulate(&tapes).unwrap().outputs;
    for (engine, window) in
        [(EngineKind::Cmux, u64::MAX), (EngineKind::Cmux, 100), (EngineKind::Gates, u64::MAX)]
    {
        let machine = Machine::new(program).window_instructions(window);
        assert_eq!(machine.run_on_clear_bits(engine, &tapes).unwrap().outputs, simulated);
    }
    simulated.iter().map(|output| output.to_string().parse().unwrap()).collect()
}

fn scrambled(count: u64, bits: u32) -> Vec<u64> {
    let mix = |word: u64| (word ^ word >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (1..=count).map(|index| mix(mix(index)) >> (64 - bits)).collect()
}

fn each_cycle(cycles: u64) -> Options {
    Options { cycles: Some(cycles), sampling: Sampling::EachCycle, ..Options::default() }
}

#[test]
fn the_multiplier_multiplies_flat_or_not_and_takes_fewer_lifts_than_gates() {
    for flags in ["-flatten", ""] {
        let folder = example("multiplier", flags);
        let tape = [&[0, 0, 65535, 65535][..], &scrambled(12, 16)].concat();
        let products: Vec<_> = tape.chunks(2).map(|pair| pair[0] * pair[1]).collect();
        assert_eq!(outputs(&program(&folder.read("multiplier.json"), &each_cycle(8)), &tape), products);
        let simulated = folder.juliet("run multiplier.json --tapes --simulate").succeeds();
        assert_eq!(simulated.as_bytes(), folder.read("multiplier.expected"));

        let [cmux, gates] = ["cmux", "gates"].map(|engine| {
            folder.juliet(&format!("cost multiplier.json --engine {engine} --stats cost.json")).succeeds();
            folder.json("cost.json")["bootstraps"].as_u64().unwrap()
        });
        assert!(cmux > 0 && 3 * cmux < 2 * gates, "{cmux} {gates}");
    }
}

#[test]
fn a_clocked_design_runs_on_a_server() {
    let folder = Folder::with_keys();
    yosys(folder.copy("verilog", "gcd"), "gcd", "synth -flatten -top gcd");
    let expected = String::from_utf8(folder.read("gcd.expected")).unwrap();
    let options = Options { cycles: Some(6), ..Options::default() };
    assert_eq!(outputs(&program(&folder.read("gcd.json"), &options), &[84, 126]), [42, 1]);
    assert_eq!(folder.juliet("run gcd.json --tapes --simulate --cycles 1").succeeds(), "84\n0\n");
    folder.juliet("run gcd.json --tapes --simulate").fails_with("--cycles");

    folder.write("a.auxtape", "84").write("b.pubtape", "126");
    folder.juliet("encrypt a.auxtape --key public.key").succeeds();
    let job = "gcd.json --cycles 5 --private a.enc --public b.pubtape --public-ports b";
    folder.juliet(&format!("run {job} --eval-key eval.key -o result.enc --stats run.json")).succeeds();
    assert_eq!(folder.juliet("decrypt result.enc --key secret.key").succeeds(), expected);
    folder.juliet(&format!("cost {job} --stats cost.json")).succeeds();
    assert_eq!(folder.json("run.json")["bootstraps"], folder.json("cost.json")["bootstraps"]);
}

/// The oracle is Yosys's own model of each cell, lowered to AND, NOT and plain flip-flops.
#[test]
fn every_cell_does_what_yosys_makes_of_it() {
    let gates = ["BUF", "NOT", "AND", "NAND", "ANDNOT", "OR", "NOR", "ORNOT", "XOR", "XNOR", "AOI3", "OAI3"];
    let gates = gates.into_iter().chain(["AOI4", "OAI4", "MUX", "NMUX", "MUX4", "MUX8", "MUX16"]);
    let flip_flops =
        ["DFF_P", "DFF_PN1", "DFF_PP0", "DFFE_PN", "DFFE_PP1N", "SDFF_PN0", "SDFFE_PP1P", "SDFFCE_PN1N"];
    let flip_flops = flip_flops.into_iter().chain(["DFFSR_PPN", "DFFSRE_PNPP", "ALDFF_PN", "ALDFFE_PPN"]);
    let mut cells = String::new();
    for (index, kind) in gates.chain(flip_flops).enumerate() {
        let pins = match kind.split('_').next().unwrap() {
            "BUF" | "NOT" => "A",
            "AOI3" | "OAI3" => "A B C",
            "AOI4" | "OAI4" => "A B C D",
            "MUX" | "NMUX" => "A B S",
            "MUX4" => "A B C D S T",
            "MUX8" => "A B C D E F G H S T U",
            "MUX16" => "A B C D E F G H I J K L M N O P S T U V",
            "DFF" if kind.len() == 5 => "D",
            "DFFE" if kind.len() == 7 => "D E",
            "DFF" | "SDFF" => "D R",
            "DFFE" | "SDFFE" | "SDFFCE" => "D R E",
            "DFFSR" => "D R S",
            "DFFSRE" => "D R S E",
            "ALDFF" => "D L AD",
            "ALDFFE" => "D L AD E",
            _ => "A B",
        };
        let inputs: String =
            pins.split(' ').enumerate().map(|(bit, pin)| format!(".{pin}(i[{bit}]), ")).collect();
        let output = if kind.contains("FF") { ".C(clock), .Q" } else { ".Y" };
        cells += &format!("\\$_{kind}_ c{index}({inputs}{output}(o[{index}]));\n");
    }
    let folder = Folder::new();
    folder.write(
        "cells.v",
        format!("module top(input clock, input [19:0] i, output [30:0] o);\n{cells}endmodule"),
    );
    folder.write("top.v", "");
    let [ours, theirs] = [
        "read_verilog -icells cells.v",
        "read_verilog cells.v +/simcells.v; hierarchy -top top; proc; flatten; async2sync; techmap; dffunmap; aigmap",
    ]
    .map(|script| {
        yosys(&folder, "top", script);
        outputs(&program(&folder.read("top.json"), &each_cycle(200)), &scrambled(200, 20))
    });
    assert_eq!(ours, theirs);
    let (any, all) = ours.iter().fold((0, u64::MAX), |(any, all), word| (any | word, all & word));
    assert_eq!((any, all), ((1 << 31) - 1, 0));
}

#[test]
fn ports_of_any_width_and_sign_keep_their_order() {
    let folder = design(
        "module top(input [69:0] z, input signed [4:0] m, input unused, output [69:0] y, output signed [5:0] b,
                    output [2:0] k, output [4:0] a);
             assign y = z + 1; assign b = m - 6'sd1; assign k = 5; assign a = m;
         endmodule",
        "synth -top top",
    );
    let run = |tape, flags| folder.write("in", tape).juliet(&format!("run top.json --simulate {flags}"));
    assert_eq!(run("-1 7 -16 1", "--private in").succeeds(), "0\n8\n-17\n5\n16\n");
    assert_eq!(run("-1 7 -16 1", "--public in --public-ports m,z,unused").succeeds(), "0\n8\n-17\n5\n16\n");
    assert_eq!(run("-1 2 3 4 0", "--private in --word-size 32").succeeds(), "0\n3\n3\n3\n5\n4\n");
    run("0 0 32 0", "--private in").fails_with("value 3 does not fit the 5 bits that the port `m`");
    run("-17", "--public in --public-ports m").fails_with("the port `m`");
    run("0 0", "--private in").fails_with("\"m\"");
    run("0", "--private in --public-ports y").fails_with("no input port `y`");
}

#[test]
fn registers_and_memories_start_from_their_initial_values() {
    let folder = design(
        "module top(input clock, input [1:0] at, input [3:0] data, output reg [3:0] a = 9, output [3:0] old);
             reg [3:0] b = 6, memory[0:3];
             initial memory[2] = 13;
             always @(negedge clock) begin a <= b; b <= a; memory[at] <= memory[at] + data; end
             assign old = memory[at];
         endmodule",
        "synth -top top",
    );
    folder.write("top.auxtape", "2 1");
    for (cycles, expected) in [(0, "9\n13\n"), (1, "6\n14\n"), (258, "9\n15\n")] {
        assert_eq!(
            folder.juliet(&format!("run top.json --tapes --simulate --cycles {cycles}")).succeeds(),
            expected
        );
    }
}

#[test]
fn what_yosys_leaves_unusable_is_named() {
    let ports = "module top(input c, input d, input e, output reg y, output reg z);";
    for (body, script, message) in [
        ("always @* begin y = c + d; z = 0; end", "hierarchy -top top; proc", "unknown type `$add`"),
        ("always @* begin if (e) y = d; z = 0; end", "synth -top top", "unknown type `$_DLATCH_P_`"),
        (
            "wire w = ~(w & d); always @* {y, z} = {w, c};",
            "synth -top top",
            "combinational loop runs through `y`",
        ),
        ("always @* y = d;", "synth -top top", "the output `z` is undriven"),
        (
            "wire [5:4] w; always @* {y, z} = {w[5] & d, c};",
            "hierarchy -top top; proc; techmap",
            "the wire `w[5]` is undriven",
        ),
        (
            "always @(posedge c) y <= d; always @(negedge c) z <= d;",
            "synth -top top",
            "edge of `c`, but another",
        ),
        ("always @(posedge c) y <= d; always @(posedge y) z <= d;", "synth -top top", "not an input"),
        (
            "always @(posedge c) y <= d; always @* z = c ^ e;",
            "synth -top top",
            "clock `c` is also read as data",
        ),
    ] {
        let folder = design(&format!("{ports} {body} endmodule"), script);
        let outcome = folder.juliet("cost top.json --cycles 1").fails_with(message);
        assert!(outcome.stderr.contains("top.json:"), "{outcome:?}");
    }
    let folder = design(
        &format!("{ports} wire lost; always @* {{y, z}} = {{lost & d, c}}; endmodule"),
        "synth -top top",
    );
    folder
        .juliet_reading("1 1 1", "run top.json --private - --simulate")
        .warns("the wire `lost` is undriven");
}

#[test]
fn a_faulty_file_is_refused_with_its_cause() {
    let folder = Folder::new();
    folder.write("top.auxtape", "3");
    let run = |text: String| folder.write("top.json", text).juliet("run top.json --tapes --simulate");
    let altered = |pointer: &str, value: Value| {
        let mut netlist = json!({ "modules": { "top": {
            "attributes": { "top": 1 },
            "ports": { "i": { "direction": "input", "bits": [2, 3] }, "o": { "direction": "output", "bits": [4] } },
            "cells": { "cell": { "type": "$_AND_", "connections": { "A": [2], "B": [3], "Y": [4] } } },
        } } });
        *netlist["modules"].pointer_mut(pointer).unwrap() = value;
        format!("\u{feff}{netlist:#}").replace('\n', "\r\n")
    };
    assert_eq!(run(altered("/top/attributes", json!({}))).succeeds(), "1\n");
    assert_eq!(run(altered("/top/cells/cell/connections/B", json!(["x"]))).warns("taken as 0"), "0\n");
    for (pointer, value, message) in [
        ("/top/cells/cell/type", json!("missing\u{1b}"), "`cell` has the unknown type `missing"),
        ("/top/cells/cell/type", json!("$_DFF_Q_"), "unknown type"),
        ("/top/cells/cell/type", json!("top"), "has no such port"),
        ("/top/cells/cell", json!({ "type": "top" }), "holds itself"),
        ("/top/cells/cell/connections/B", json!([3, 3]), "needs one bit on its pin `B`"),
        ("/top/cells/cell/connections/B", json!([9]), "`bit 9` is undriven"),
        ("/top/cells/cell/connections/B", json!([-1]), "the number of a bit"),
        ("/top/cells/cell/connections/Y", json!([3]), "`i[1]` has more than one driver"),
        ("/top/ports/o/direction", json!("inout"), "`inout` is not supported"),
        ("", json!({ "one": {}, "two": {} }), "`one`, `two`"),
        ("/top", json!({}), "no output"),
        ("", json!({}), "no top module"),
    ] {
        run(altered(pointer, value)).fails_with(message);
    }
    for text in ["", "{}", "[", &"[".repeat(100_000)] {
        run(text.into()).fails_with("not a netlist");
    }

    // Each module holds two of the next.
    let doubled = |level: u32| {
        let cell = json!({ "type": format!("m{}", level + 1) });
        (
            format!("m{level}"),
            if level < 60 { json!({ "cells": { "a": cell, "b": cell } }) } else { json!({}) },
        )
    };
    run(json!({ "modules": (0..=60).map(doubled).collect::<Value>() }).to_string()).fails_with("more than");

    folder.juliet("compile top.json").misused("juliet run");
    folder.write("p.jal", "ret 1").juliet("run p.jal --public-ports a").misused("netlists");
    folder.juliet("run p.jal --cycles 2").misused("--cycles");
}
