//! Reads and writes the processor's memories, and keeps the noise in its RAM down.

use super::writer::{Term, Writer};
use crate::Shape;

/// Every word of RAM is refreshed once in so many cycles. Each cycle adds the noise of two CMUXes to it.
const REFRESH_PERIOD: u64 = 512;

/// How an address finds its word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// By selecting among all words.
    Oblivious,
    /// By revealing the address, which only a simulation can, and which is far quicker there.
    Direct,
}

#[derive(Clone, Copy)]
pub(super) struct Memory {
    pub shape: Shape,
    pub access: Access,
    /// The array of the RAM's words.
    pub ram: Term,
    /// An encrypted word that holds 1.
    one: Term,
    /// An array of flags, one for each column of the RAM.
    columns: Term,
    /// What is owed to the rolling refresh, in words times cycles, and the next word that it takes.
    debt: Term,
    cursor: Term,
}

impl Memory {
    pub fn new(writer: &mut Writer, shape: Shape, access: Access, one: Term) -> Self {
        let ram = writer.apply("array", &[Term::Number(shape.ram_words())]);
        let columns = writer.apply("array", &[Term::Number(1 << column_bits(shape))]);
        Self { shape, access, ram, one, columns, debt: writer.register(), cursor: writer.register() }
    }

    pub fn read(self, writer: &mut Writer, array: Term, address: Term) -> Term {
        match self.access {
            Access::Oblivious => writer.apply("elookup", &[array, address]),
            Access::Direct => {
                let address = writer.apply("reveal", &[address]);
                writer.apply("lwx", &[array, address])
            }
        }
    }

    /// A flag for each row and each column costs two CMUXes a bit, where `estore` takes one for each address bit.
    pub fn write(self, writer: &mut Writer, enabled: Term, address: Term, value: Term) {
        let Self { ram, columns, .. } = self;
        if self.access == Access::Direct {
            let [enabled, address] = [enabled, address].map(|word| writer.apply("reveal", &[word]));
            return writer.put(format!("beq {enabled}, 0, written\nswx {value}, {ram}, {address}\nwritten:"));
        }
        // Every word takes on the noise of the value, whether it is hit or not.
        let value = self.refreshed(writer, value, "value");
        let (bits, words) = (column_bits(self.shape), self.shape.ram_words());
        let (row, column) =
            (writer.with("esrl", address, bits), writer.with("eand", address, (1 << bits) - 1));
        let [index, place] = [(); 2].map(|()| writer.apply("mov", &[Term::Number(0)]));
        let [in_row, in_column, old, new] = [(); 4].map(|()| writer.register());
        writer.put(format!(
            "next_flag:
                eseq {in_column}, {column}, {place}
                swx {in_column}, {columns}, {place}
                add {place}, {place}, 1
                blt {place}, {width}, next_flag
            next_row:
                srl {place}, {index}, {bits}
                eseq {in_row}, {row}, {place}
                eand {in_row}, {in_row}, {enabled}
                mov {place}, 0
            next_word:
                lwx {old}, {ram}, {index}
                lwx {in_column}, {columns}, {place}
                emux {new}, {in_column}, {value}, {old}
                emux {new}, {in_row}, {new}, {old}
                swx {new}, {ram}, {index}
                add {index}, {index}, 1
                add {place}, {place}, 1
                blt {place}, {width}, next_word
                blt {index}, {words}, next_row",
            width = 1 << bits,
        ));
    }

    /// Refreshes the words whose turn it is. Left to itself, the planner would wait until reads ran out of
    /// room, and then refresh their passing values as well.
    pub fn refresh_some(self, writer: &mut Writer) {
        let Self { ram, debt, cursor, .. } = self;
        let words = self.shape.ram_words();
        writer.put(format!("add {debt}, {debt}, {words}\nnext_due:\nblt {debt}, {REFRESH_PERIOD}, none_due"));
        let word = writer.apply("lwx", &[ram, cursor]);
        let word = self.refreshed(writer, word, "due");
        writer.put(format!(
            "swx {word}, {ram}, {cursor}
            add {cursor}, {cursor}, 1
            mod {cursor}, {cursor}, {words}
            sub {debt}, {debt}, {REFRESH_PERIOD}
            jmp next_due
            none_due:"
        ));
    }

    /// Each bit selects between an encrypted 1 and 0, so it is lifted, and its noise is left behind.
    fn refreshed(self, writer: &mut Writer, word: Term, label: &str) -> Term {
        let shifted = writer.with("esrl", self.one, 1);
        let [one, zero] = [self.one, shifted].map(|word| writer.with("eand", word, 1));
        let [fresh, place] = [(); 2].map(|()| writer.apply("mov", &[Term::Number(0)]));
        let bit = writer.register();
        writer.put(format!(
            "next_bit_{label}:
                esrl {bit}, {word}, {place}
                eand {bit}, {bit}, 1
                emux {bit}, {bit}, {one}, {zero}
                esll {bit}, {bit}, {place}
                exor {fresh}, {fresh}, {bit}
                add {place}, {place}, 1
                blt {place}, {}, next_bit_{label}",
            self.shape.word_bits
        ));
        fresh
    }
}

fn column_bits(shape: Shape) -> u64 {
    u64::from(shape.ram_words().ilog2() / 2)
}
