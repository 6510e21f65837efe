//! A program that the server runs without reading it: `cargo run --release -p juliet-examples --example hidden`.

use juliet::{Client, Compiler, HiddenProgram, Inputs, Program, Server};

const HALVINGS: &str = "
class Halvings {
    public static void main(String[] args) {
        int steps = 0;
        for (int n = PrivateTape.read(); n > 1; n >>= 1) steps++;
        Processor.answer(steps);
    }
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let program = Compiler::new().hidden().rom_bytes(64).ram_bytes(64).compile("Halvings.ejava", HALVINGS)?;
    // The server sees the number of cycles, so it must suit the longest input and not this one.
    let cycles = program.simulate(&Inputs::new().private([7]))?.stats.steps;

    let (client, mut file) = (Client::generate(), Vec::new());
    client.hide(&program, Inputs::new().private([3]))?.write(&mut file)?;

    let received = Program::from_hidden("received", HiddenProgram::read(&file[..])?, cycles)?;
    let evaluation = Server::new(received, client.evaluation_key()).run(&Inputs::new())?;

    println!("{}", client.decrypt(&evaluation.result)?.outputs[0]);
    Ok(())
}
