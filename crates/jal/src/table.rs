//! The instruction table, from which the assembler, the printer and the reference page derive. No column has a default.

use std::collections::HashMap;
use std::sync::LazyLock;

use juliet_params::Sign;

/// What may stand in one place of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    /// A register that is written.
    Dest,
    /// A register, or an immediate that is cut to the word.
    Value,
    /// A `Value` that becomes encrypted, so that an immediate may be as wide as an encrypted word. Every `Value` of
    /// an encrypted operation is one too.
    Word,
    /// A register, or an immediate that is not cut.
    Size,
    /// A label, or an immediate that is not cut.
    Address,
    /// A label, the number of an instruction, or a register that holds one.
    Target,
    /// `offset(register)`.
    Memory,
    /// An immediate that is not negative.
    Count,
    /// The lowest bit of a bit field.
    LowBit,
    /// The width of a bit field.
    Width,
    /// Text in double quotes.
    Message,
}

/// What an operation takes its operands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Its result is the same for operands that differ by a multiple of 2^K, so any plaintext will do.
    Bits,
    /// Their size matters, so a plaintext beside an encrypted word must fit that word.
    Number,
}

/// What an instruction does beyond the processor's own registers, memory and position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Nothing.
    Internal,
    /// It reads a tape.
    Input,
    /// It adds an output, and may stop.
    Output,
    /// It ends the run.
    Stop,
}

/// The part of the reference page that lists an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    /// Logic, shifts and bit fields.
    Bitwise,
    /// Sums, products and quotients.
    Arithmetic,
    /// Tests of order and equality.
    Comparison,
    /// The N, Z, C and V flags.
    Flags,
    /// Copies and selection.
    Moves,
    /// Jumps, calls and stops.
    Control,
    /// Loads, stores, the heap and the stack.
    Memory,
    /// Checked arrays and encrypted indexes.
    Arrays,
    /// Encrypted conditions.
    Guards,
    /// Tapes and outputs.
    InputOutput,
    /// Paths, picks and exceptions, which need `.mixed`.
    Mixed,
}

/// One row of the table.
#[derive(Debug)]
pub struct Definition {
    /// The instruction.
    pub opcode: Opcode,
    /// Its mnemonic, then its other spellings.
    pub names: &'static [&'static str],
    /// Its operands.
    pub operands: &'static [OperandKind],
    /// Where the reference lists it.
    pub section: Section,
    /// What it does.
    pub description: &'static str,
}

macro_rules! instructions {
    (
        operations { $($section:ident {
            $($operation:ident $($name:literal)|+ ($($kind:ident),*) $sign:ident $reading:ident $description:literal;)*
        })* }
        branches { $($test:ident $branch:literal $condition:literal;)* }
        others { $($other_section:ident {
            $($other:ident $($other_name:literal)|+ ($($other_kind:ident),*) $effect:ident
                $other_description:literal;)*
        })* }
    ) => {
        /// What both ALUs can do.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Operation { $($(#[doc = $description] $operation,)*)* }

        /// An instruction without its operands.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode {
            /// An operation of the plaintext ALU.
            Plain(Operation),
            /// An operation of the encrypted ALU.
            Encrypted(Operation),
            /// A jump if a plaintext comparison holds.
            Branch(Operation),
            $($(#[doc = $other_description] $other,)*)*
        }

        impl Operation {
            /// Whether its operands and its warnings are signed.
            #[inline]
            pub fn sign(self) -> Sign {
                match self { $($(Self::$operation => Sign::$sign,)*)* }
            }

            /// What it takes its operands for.
            #[inline]
            pub fn reading(self) -> Reading {
                match self { $($(Self::$operation => Reading::$reading,)*)* }
            }
        }

        impl Opcode {
            /// What the world outside could see of it.
            pub fn effect(self) -> Effect {
                match self {
                    Self::Plain(_) | Self::Encrypted(_) | Self::Branch(_) => Effect::Internal,
                    $($(Self::$other => Effect::$effect,)*)*
                }
            }
        }

        static TABLE: &[Definition] = &[
            $($(
                row(Opcode::Plain(Operation::$operation), &[$($name),+], &[$(OperandKind::$kind),*],
                    Section::$section, $description),
                row(Opcode::Encrypted(Operation::$operation), &[$(concat!("e", $name)),+],
                    &[$(OperandKind::$kind),*], Section::$section, $description),
            )*)*
            $($(
                row(Opcode::$other, &[$($other_name),+], &[$(OperandKind::$other_kind),*],
                    Section::$other_section, $other_description),
            )*)*
            $(
                row(Opcode::Branch(Operation::$test), &[$branch],
                    &[OperandKind::Value, OperandKind::Value, OperandKind::Target],
                    Section::Control, concat!("Jump if ", $condition)),
            )*
        ];
    };
}

const fn row(
    opcode: Opcode,
    names: &'static [&'static str],
    operands: &'static [OperandKind],
    section: Section,
    description: &'static str,
) -> Definition {
    Definition { opcode, names, operands, section, description }
}

instructions! {
    operations {
        Bitwise {
            And "and" (Dest, Value, Value) Unsigned Bits "`a & b`";
            Nand "nand" (Dest, Value, Value) Unsigned Bits "`~(a & b)`";
            Or "or" (Dest, Value, Value) Unsigned Bits "`a | b`";
            Nor "nor" (Dest, Value, Value) Unsigned Bits "`~(a | b)`";
            OrNot "orn" (Dest, Value, Value) Unsigned Bits "`a | ~b`";
            Xor "xor" (Dest, Value, Value) Unsigned Bits "`a ^ b`";
            Xnor "xnor" (Dest, Value, Value) Unsigned Bits "`~(a ^ b)`";
            Not "not" (Dest, Value) Unsigned Bits "`~a`";
            ShiftLeft "sll" | "shl" (Dest, Value, Value) Unsigned Bits "`a` shifted left by `b`";
            ShiftLeftSigned "slls" (Dest, Value, Value) Signed Bits
                "As `sll`; `.watch` judges lost bits as signed";
            ShiftLeftWrapping "sllw" (Dest, Value, Value) Unsigned Bits "As `sll`; `.watch` ignores lost bits";
            ShiftRight "srl" | "shr" | "slr" (Dest, Value, Value) Unsigned Number
                "`a` shifted right by `b`, filling with zeros";
            ShiftRightWrapping "srlw" (Dest, Value, Value) Unsigned Number
                "As `srl`; `.watch` lets `a` be negative";
            ShiftRightSigned "sra" (Dest, Value, Value) Signed Number
                "`a` shifted right by `b`, filling with its sign";
            RotateLeft "rol" (Dest, Value, Value) Unsigned Bits "`a` rotated left by `b`";
            RotateRight "ror" (Dest, Value, Value) Unsigned Bits "`a` rotated right by `b`";
            ReverseBits "rbit" (Dest, Value) Unsigned Bits "`a` with its bits in reverse order";
            ReverseBytes "rev" (Dest, Value) Unsigned Bits "`a` with its bytes in reverse order";
            CountOnes "popcnt" (Dest, Value) Unsigned Bits "The number of set bits in `a`";
            SignExtend "sext" (Dest, Value, Width) Signed Bits "The lowest `width` bits of `a`, as a signed number";
            ClearField "bfc" (Dest, LowBit, Width) Unsigned Bits
                "`d` with `width` bits cleared, from bit `low` up";
            InsertField "bfi" (Dest, Value, LowBit, Width) Unsigned Bits
                "`d` with `width` bits, from bit `low` up, replaced by the lowest bits of `a`";
        }
        Arithmetic {
            Add "add" (Dest, Value, Value) Unsigned Bits
                "`a + b`; simulation warns if an encrypted sum wraps as unsigned";
            AddSigned "adds" (Dest, Value, Value) Signed Bits "`a + b`; warns if it wraps as signed";
            AddWrapping "addw" (Dest, Value, Value) Unsigned Bits "`a + b`; never warns";
            Sub "sub" (Dest, Value, Value) Unsigned Bits "`a - b`; warns if it wraps as unsigned";
            SubSigned "subs" (Dest, Value, Value) Signed Bits "`a - b`; warns if it wraps as signed";
            SubWrapping "subw" (Dest, Value, Value) Unsigned Bits "`a - b`; never warns";
            Mul "mul" | "mult" (Dest, Value, Value) Unsigned Bits
                "The low half of `a * b`; warns if it wraps as unsigned";
            MulSigned "muls" (Dest, Value, Value) Signed Bits
                "The low half of `a * b`; warns if it wraps as signed";
            MulWrapping "mulw" (Dest, Value, Value) Unsigned Bits "The low half of `a * b`; never warns";
            MulHigh "mulh" (Dest, Value, Value) Unsigned Number "The high half of `a * b`, unsigned";
            MulHighSigned "mulhs" (Dest, Value, Value) Signed Number "The high half of `a * b`, signed";
            Div "div" | "udiv" (Dest, Value, Value) Unsigned Number "`a / b`, unsigned";
            DivSigned "divs" (Dest, Value, Value) Signed Number "`a / b`, signed and rounded toward zero";
            Rem "mod" | "umod" (Dest, Value, Value) Unsigned Number "`a % b`, unsigned";
            RemSigned "mods" (Dest, Value, Value) Signed Number "`a % b`, with the sign of `a`";
            Negate "neg" (Dest, Value) Unsigned Bits "`-a`; never warns";
            Abs "abs" (Dest, Value) Signed Number "The magnitude of signed `a`";
            Min "min" (Dest, Value, Value) Unsigned Number "The lesser, unsigned";
            MinSigned "mins" (Dest, Value, Value) Signed Number "The lesser, signed";
            Max "max" (Dest, Value, Value) Unsigned Number "The greater, unsigned";
            MaxSigned "maxs" (Dest, Value, Value) Signed Number "The greater, signed";
        }
        Comparison {
            Equal "seq" | "cmpeq" (Dest, Value, Value) Unsigned Number "`a == b`";
            NotEqual "sne" | "cmpneq" (Dest, Value, Value) Unsigned Number "`a != b`";
            Less "slt" | "cmpl" (Dest, Value, Value) Unsigned Number "`a < b`, unsigned";
            LessOrEqual "sle" | "cmpleq" (Dest, Value, Value) Unsigned Number "`a <= b`, unsigned";
            Greater "sgt" | "cmpg" (Dest, Value, Value) Unsigned Number "`a > b`, unsigned";
            GreaterOrEqual "sge" | "cmpgeq" (Dest, Value, Value) Unsigned Number "`a >= b`, unsigned";
            EqualSigned "seqs" (Dest, Value, Value) Signed Number
                "`a == b`, where a plaintext operand is signed";
            NotEqualSigned "snes" (Dest, Value, Value) Signed Number
                "`a != b`, where a plaintext operand is signed";
            LessSigned "slts" (Dest, Value, Value) Signed Number "`a < b`, signed";
            LessOrEqualSigned "sles" (Dest, Value, Value) Signed Number "`a <= b`, signed";
            GreaterSigned "sgts" (Dest, Value, Value) Signed Number "`a > b`, signed";
            GreaterOrEqualSigned "sges" (Dest, Value, Value) Signed Number "`a >= b`, signed";
        }
        Flags {
            AddNegative "addn" (Dest, Value, Value) Unsigned Bits "Whether the top bit of `a + b` is set";
            AddZero "addz" (Dest, Value, Value) Unsigned Bits "Whether `a + b` is zero once cut to the word";
            AddCarry "addc" (Dest, Value, Value) Unsigned Number "Whether `a + b` wraps as unsigned";
            AddOverflow "addv" (Dest, Value, Value) Signed Number "Whether `a + b` wraps as signed";
            SubNegative "subn" (Dest, Value, Value) Unsigned Bits "Whether the top bit of `a - b` is set";
            SubZero "subz" (Dest, Value, Value) Unsigned Bits "Whether `a - b` is zero once cut to the word";
            SubCarry "subc" (Dest, Value, Value) Unsigned Number "Whether `a - b` wraps as unsigned (a borrow)";
            SubOverflow "subv" (Dest, Value, Value) Signed Number "Whether `a - b` wraps as signed";
            MulNegative "muln" (Dest, Value, Value) Unsigned Bits "Whether the top bit of `a * b` is set";
            MulZero "mulz" (Dest, Value, Value) Unsigned Bits "Whether `a * b` is zero once cut to the word";
            MulCarry "mulc" (Dest, Value, Value) Unsigned Number "Whether `a * b` wraps as unsigned";
            MulOverflow "mulv" (Dest, Value, Value) Signed Number "Whether `a * b` wraps as signed";
        }
    }
    branches {
        Equal "beq" "`a == b`";
        NotEqual "bne" "`a != b`";
        Less "blt" "`a < b`, unsigned";
        LessOrEqual "ble" "`a <= b`, unsigned";
        Greater "bgt" "`a > b`, unsigned";
        GreaterOrEqual "bge" "`a >= b`, unsigned";
        LessSigned "blts" "`a < b`, signed";
        LessOrEqualSigned "bles" "`a <= b`, signed";
        GreaterSigned "bgts" "`a > b`, signed";
        GreaterOrEqualSigned "bges" "`a >= b`, signed";
    }
    others {
        Moves {
            Move "mov" | "move" (Dest, Value) Internal "`d = a`, plaintext or encrypted";
            Bits "ebits" (Dest, Value) Internal "As `mov`; `.watch` forgets what it knew of `a`";
            MoveIf "cmov" (Dest, Value, Value) Internal "`d = b` if `a` is not zero";
            LoadAddress "la" (Dest, Address) Internal
                "`d` = a label's address, or a number that is not cut to the word";
            Constant "econst" (Dest, Word) Internal
                "`d = a` as an encrypted word, which the server can still read";
            Select "emux" | "mux" (Dest, Word, Word, Word) Internal "`d = b` if `a` is not zero, else `c`";
            Reveal "reveal" (Dest, Value) Internal
                "`d` = encrypted `a` as unsigned plaintext; only simulation runs it";
            RevealSigned "reveals" (Dest, Value) Internal
                "`d` = encrypted `a` as signed plaintext; only simulation runs it";
        }
        Control {
            Jump "jmp" | "j" (Target) Internal "Jump";
            JumpIf "cjmp" (Value, Target) Internal "Jump if `a` is not zero";
            Call "call" (Target) Internal "Jump, and remember where to return; saves no register";
            Return "return" () Internal "Go back to the instruction after the latest `call`";
            Barrier "barrier" () Internal "End a [window](#windows) of encrypted work here";
            Halt "halt" () Stop "Stop with no answer";
            Trap "trap" (Message) Stop "Stop with a run-time error that gives the message";
        }
        Memory {
            Load "lw" (Dest, Memory) Internal "`d` = the word at `r + offset`";
            Store "sw" (Value, Memory) Internal "Store `a` at `r + offset`";
            StoreEncrypted "esw" (Word, Memory) Internal
                "As `sw`, taking `a` as encrypted even if it is plaintext";
            Allocate "alloc" (Dest, Size) Internal "`d` = the address of `size` new words of zero";
            CheckNotNull "nonnull" (Value) Internal "Stop with an error if `a` is 0";
            Push "push" (Value) Internal "Put `a` on the stack";
            Pop "pop" (Dest) Internal "Take `d` off the stack";
            Enter "enter" (Count) Internal "Push `n` zeros";
            Leave "leave" (Count) Internal "Drop `n` words from the stack";
            Peek "peek" (Dest, Count) Internal "`d` = the stack's word `n`, where 0 is the top";
            Poke "poke" (Value, Count) Internal "Make `a` the stack's word `n`";
        }
        Arrays {
            NewArray "array" (Dest, Value) Internal "`d` = a new array of `a` zeros";
            Length "len" (Dest, Value) Internal "`d` = the length of array `a`";
            LoadElement "lwx" (Dest, Value, Value) Internal "`d = a[b]`";
            StoreElement "swx" (Value, Value, Value) Internal "`b[c] = a`";
            StoreElementEncrypted "eswx" (Word, Value, Value) Internal
                "As `swx`, taking `a` as encrypted even if it is plaintext";
            Lookup "elookup" (Dest, Value, Word) Internal
                "`d = a[b]` at an encrypted, unsigned index; 0 out of range";
            LookupSigned "elookups" (Dest, Value, Word) Internal "As `elookup`, at a signed index";
            Update "estore" (Word, Value, Word) Internal
                "`b[c] = a` at an encrypted, unsigned index; nothing out of range";
            UpdateSigned "estores" (Word, Value, Word) Internal "As `estore`, at a signed index";
        }
        Guards {
            If "eif" (Word) Internal "Open a guard that holds if `a` is not zero";
            Else "eelse" () Internal "Invert the innermost guard";
            End "eend" () Internal "Close the innermost guard";
            GuardedMove "emov" (Dest, Word) Internal "`d = a` if every open guard holds; `d` becomes encrypted";
        }
        Mixed {
            Input "input" (Dest, Value, Value, Message) Input
                "`d` = the next private word, known to lie from `a` to `b`; errors call it by the message";
            Keep "keep" (Value) Output "Add `a` to the state that is kept for the next run";
            Show "show" (Value) Internal "Stop with an error if `a`, or whether this is reached, is secret";
            Join "join" (Count, Count) Internal
                "Paths meet here. The first `n` has a bit for each dead register from `t0`, and the second counts the stack words to merge";
            Parked "parked" (Dest) Internal "`d` = the step at which the newest waiting path was parked, or 0";
            IfPlain "ifplain" (Dest, Value, Value, Value) Internal "`d = b` if `a` is plaintext, else `c`";
            Unbounded "unbounded" () Stop "Stop with an error: a secret decides when this loop or recursion ends";
            Narrow "narrow" (Dest, Value, Value, Value) Internal
                "`d = a`, known to be null or an object whose first word is at least `b` and less than `c`";
            Capacity "capacity" (Dest, Value) Internal "`d` = the greatest length that array `a` may have; 0 for null";
            Throw "throw" (Message) Internal "End this path with an exception, written as `Class` or `Class: message`";
            Catch "catch" (Dest) Internal "`d = 0`; once every path has thrown, go on from here again with `d = 1`";
            Thrown "thrown" (Dest) Internal "`d` = whether there was an exception";
            Exception "exception" (Dest) Internal "`d` = the number of the first exception, from 1, or 0";
        }
        InputOutput {
            ReadPublic "pread" | "read" | "pubread" (Dest) Input "`d` = the next word of the public tape";
            ReadPrivate "eread" | "secread" (Dest) Input "`d` = the next word of the private tape";
            SeekPublic "pseek" | "pubseek" (Dest, Value) Input
                "`d` = word `a` of the public tape, from 0; the cursor stays";
            SeekPrivate "eseek" | "secseek" (Dest, Value) Input
                "`d` = word `a` of the private tape, from 0; the cursor stays";
            Print "print" | "eprint" (Value) Output "Output `a` as unsigned";
            PrintSigned "prints" | "eprints" (Value) Output "Output `a` as signed";
            Answer "ret" | "eret" | "answer" (Value) Output "Output `a` as unsigned, and stop";
            AnswerSigned "rets" | "erets" (Value) Output "Output `a` as signed, and stop";
            AnswerIf "cret" (Value, Value) Output "`ret a` if `b` is not zero";
            AnswerEncryptedIf "ecret" (Value, Value) Output
                "As `cret`, where `a` may be encrypted; `b` is plaintext";
        }
    }
}

/// Every instruction.
pub fn definitions() -> &'static [Definition] {
    TABLE
}

impl Definition {
    /// The instruction with this spelling, in lower case.
    pub fn named(name: &str) -> Option<&'static Self> {
        static BY_NAME: LazyLock<HashMap<&str, &Definition>> = LazyLock::new(|| {
            TABLE.iter().flat_map(|row| row.names.iter().map(move |&name| (name, row))).collect()
        });
        BY_NAME.get(name).copied()
    }
}

impl Opcode {
    /// Its row of the table.
    ///
    /// # Panics
    /// For a branch on an operation that is no comparison, which the assembler never makes.
    pub fn definition(self) -> &'static Definition {
        static BY_OPCODE: LazyLock<HashMap<Opcode, &Definition>> =
            LazyLock::new(|| TABLE.iter().map(|row| (row.opcode, row)).collect());
        BY_OPCODE[&self]
    }

    /// The spelling that the printer uses.
    pub fn mnemonic(self) -> &'static str {
        self.definition().names[0]
    }
}
