//! The time to beat: each program as a competent tfhe-rs user writes it, on its fastest 2^-128 parameters.
//!
//! Each line of standard input is a program's path without its extension. The peer reads its tapes, checks
//! its expected values and prints `seconds bootstraps`. The time covers evaluation only.

mod general;
mod workloads;

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use tfhe::FheUint16;
use tfhe::prelude::*;
use tfhe::shortint::parameters::PARAM_MESSAGE_2_CARRY_2_KS32_PBS_TUNIFORM_2M128 as FASTEST;

fn numbers(stem: &Path, extension: &str) -> Result<Vec<u16>, Box<dyn Error>> {
    let path = stem.with_extension(extension);
    let text = if path.exists() { std::fs::read_to_string(path)? } else { String::new() };
    text.split_whitespace().map(|number| Ok(number.parse::<i64>()? as u16)).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let (client, server) = tfhe::generate_keys(tfhe::ConfigBuilder::with_custom_parameters(FASTEST));
    rayon::broadcast(|_| tfhe::set_server_key(server.clone()));
    tfhe::set_server_key(server);
    for line in std::io::stdin().lines() {
        let line = line?;
        let stem = Path::new(&line);
        let name = stem.file_name().unwrap_or_default().to_string_lossy();
        let secret: Vec<_> =
            numbers(stem, "auxtape")?.into_iter().map(|word| FheUint16::encrypt(word, &client)).collect();
        let public = numbers(stem, "pubtape")?;

        tfhe::reset_pbs_count();
        let start = Instant::now();
        let outputs =
            workloads::run(&name, &secret, &public).or_else(|| general::run(&name, &secret, &public));
        let seconds = start.elapsed().as_secs_f64();

        let outputs = outputs.ok_or_else(|| format!("the peer has no program named {name}"))?;
        let outputs: Vec<u16> = outputs.iter().map(|word| word.decrypt(&client)).collect();
        if outputs != numbers(stem, "expected")? {
            return Err(format!("the peer's answer to {name} is wrong: {outputs:?}").into());
        }
        println!("{seconds} {}", tfhe::get_pbs_count());
    }
    Ok(())
}
