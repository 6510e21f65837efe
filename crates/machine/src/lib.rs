//! Juliet, a processor for encrypted data: assemble a program, run it and decrypt the result.
