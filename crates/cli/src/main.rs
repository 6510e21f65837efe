//! The `juliet` command.

fn main() {}
