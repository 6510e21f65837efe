//! Each encrypted instruction at each word size on `cmux`, and the plaintext ALU's pace.

use criterion::{BenchmarkId, Criterion, Throughput};
use juliet_jal::{Definition, Opcode, OperandKind};
use juliet_machine::{EngineKind, Machine, Program, SecretKey};
use std::cell::LazyCell;

pub fn simulated(criterion: &mut Criterion) {
    let text = ".int 32\nloop:\nmul t1, t1, 31\nadd t1, t1, t0\nsw t1, 0(zero)\nlw t2, 0(zero)\nxor t3, t3, t2\n\
                add t0, t0, 1\nslt t4, t0, 1000000\ncjmp t4, loop\nret t3";
    let program = Program::assemble("loop.jal", text).expect("the loop assembles");
    let mut group = criterion.benchmark_group("simulate");
    group.throughput(Throughput::Elements(8_000_000));
    group.bench_function("plaintext", |bencher| {
        bencher.iter(|| Machine::new(&program).simulate(&[]).expect("the loop runs"));
    });
}

pub fn encrypted(criterion: &mut Criterion) {
    let keys = LazyCell::new(|| {
        let secret = SecretKey::generate(EngineKind::Cmux);
        let key = secret.evaluation_key();
        key.prepare();
        (secret, key)
    });
    let mut group = criterion.benchmark_group("instruction");
    let is_alu = |row: &&Definition| matches!(row.opcode, Opcode::Encrypted(_)) || row.names[0] == "emux";
    for (row, bits) in juliet_jal::definitions()
        .iter()
        .filter(is_alu)
        .flat_map(|row| [8, 16, 32, 64].map(|bits| (row, bits)))
    {
        let program =
            Program::assemble("one.jal", on_secret_operands(row, bits)).expect("the instruction assembles");
        group.bench_function(BenchmarkId::new(row.names[0], bits), |bencher| {
            let tape = keys.0.encrypt(&[201, 7, 99], bits).expect("the words fit");
            bencher.iter(|| {
                Machine::new(&program).run(&keys.1, &[("input", &tape)]).expect("the instruction runs")
            });
        });
    }
}

fn on_secret_operands(row: &Definition, bits: u32) -> String {
    let operand = |(place, kind): (usize, &OperandKind)| match kind {
        OperandKind::LowBit | OperandKind::Width => "3".to_owned(),
        _ => format!("t{place}"),
    };
    let operands: Vec<_> = row.operands.iter().enumerate().map(operand).collect();
    format!(".word {bits}\neread t1\neread t2\neread t3\n{} {}\nret t0", row.names[0], operands.join(", "))
}
