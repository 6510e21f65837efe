//! The flags of `juliet bench`.

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::values::{AdderChoice, Engine, width};

#[derive(Args)]
#[command(after_help = "Examples:
  juliet bench
  juliet bench --list
  juliet bench pir fibonacci --word-size 8,16,32,64 --json
  juliet bench simon-32-64 --engine gates --adder ripple --threads 1
  juliet bench matmul --export programs")]
pub struct Bench {
    /// Benchmarks, or programs for all their sizes [default: all, unless other flags make them too slow]
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    /// Describe the benchmarks and run none
    #[arg(long, group = "mode")]
    pub list: bool,
    /// Check the answers in the clear, at once
    #[arg(long, group = "mode")]
    pub simulate: bool,
    /// Count the bootstraps exactly and run none
    #[arg(long, group = "mode")]
    pub cost: bool,
    /// Write the programs, tapes and expected outputs into FOLDER/K/ and run none
    #[arg(long, group = "mode", value_name = "FOLDER", conflicts_with_all = ["json", "stats"])]
    pub export: Option<PathBuf>,
    /// Bits in an encrypted word; several may be parted by commas [default: 16, or a cipher's own]
    #[arg(long, value_name = "K", value_parser = width(), value_delimiter = ',')]
    pub word_size: Vec<u32>,
    /// The engine
    #[arg(long, default_value = "cmux")]
    pub engine: Engine,
    /// The circuit for sums
    #[arg(long, default_value = "auto")]
    pub adder: AdderChoice,
    /// Threads to evaluate on [default: every core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    pub threads: Option<u16>,
    /// Print JSON in place of the table
    #[arg(long)]
    pub json: bool,
    /// Write the JSON to a file as well
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
}
