//! Adds two encrypted numbers with `juliet-machine`, which runs JAL alone:
//! `cargo run --release -p juliet-examples --example machine`.

use juliet_machine::{EngineKind, Machine, Program, SecretKey};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let program = Program::assemble("sum.jal", "eread t0\neread t1\neadd t0, t0, t1\nret t0")?;

    // The client keeps the secret key, and sends the other key and the tape.
    let secret = SecretKey::generate(EngineKind::Cmux);
    let key = secret.evaluation_key();
    let tape = secret.encrypt(&[20, 22], program.word_bits())?;

    // The server sees neither input nor the sum.
    let evaluation = Machine::new(&program).run(&key, &[("input", &tape)])?;

    for output in secret.decrypt(&evaluation.result)? {
        println!("{output}");
    }
    Ok(())
}
