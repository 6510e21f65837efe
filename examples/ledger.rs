//! Plain Java with kept state: `cargo run --release -p juliet-examples --example ledger`.

use juliet::{Client, Inputs, Program, Server};

fn main() -> Result<(), juliet::Error> {
    let program = Program::compile("Ledger.java", include_str!("../java/examples/Ledger.java"))?;
    let interface = program.interface().expect("the method has secret parameters").clone();

    let client = Client::generate();
    let server = Server::new(program, client.evaluation_key());
    let mut state = client.encrypt_kept(&interface, &Inputs::new().value("balances", [100, 50, 0]))?;

    for (payer, payee, amount) in [(0, 2, 30), (1, 2, 60)] {
        let call = Inputs::new().value("payer", payer).value("payee", payee).value("amount", amount);
        let call = client.encrypt_for(&interface, &call)?;

        // The server cannot tell that the second transfer fails.
        let evaluation = server.run(&Inputs::new().kept("the ledger", state).encrypted("the call", call))?;
        state = evaluation.kept.expect("the method has a kept parameter");

        let outcome = client.decrypt(&evaluation.result)?;
        outcome.value.inspect(|left| println!("{left} is left"));
        outcome.exception.inspect(|exception| println!("{exception}"));
    }
    println!("{}", client.decrypt_kept(&state)?);
    Ok(())
}
