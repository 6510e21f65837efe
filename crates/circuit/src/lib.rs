//! The graph of encrypted work and the circuit library (internal to Juliet).
