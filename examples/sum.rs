//! From eJava to a decrypted answer: `cargo run --release -p juliet-examples --example sum`.

use juliet::{Client, Inputs, Program, Server};

const SUM: &str = "
class Sum {
    public static void main(String[] args) {
        Processor.answer(PrivateTape.read() + PrivateTape.read());
    }
}";

fn main() -> Result<(), juliet::Error> {
    let program = Program::compile("Sum.ejava", SUM)?;

    // The client keeps the secret key, and sends the other key and the inputs.
    let client = Client::generate();
    let inputs = client.encrypt(&program, Inputs::new().private([20, 22]))?;

    // The server sees neither input nor the sum.
    let evaluation = Server::new(program, client.evaluation_key()).run(&inputs)?;

    println!("{}", client.decrypt(&evaluation.result)?.outputs[0]);
    Ok(())
}
