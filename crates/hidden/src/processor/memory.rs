//! Reads and writes the processor's memories, and keeps the noise in its RAM down.

use juliet_jal::Opcode::*;
use juliet_jal::Operation::*;
use juliet_jal::put;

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
        let ram = writer.apply(NewArray, &[Term::Number(shape.ram_words())]);
        let columns = writer.apply(NewArray, &[Term::Number(1 << column_bits(shape))]);
        Self { shape, access, ram, one, columns, debt: writer.register(), cursor: writer.register() }
    }

    pub fn read(self, writer: &mut Writer, array: Term, address: Term) -> Term {
        match self.access {
            Access::Oblivious => writer.apply(Lookup, &[array, address]),
            Access::Direct => {
                let address = writer.apply(Reveal, &[address]);
                writer.apply(LoadElement, &[array, address])
            }
        }
    }

    /// A flag for each row and each column costs two CMUXes a bit, where `estore` takes one for each address bit.
    pub fn write(self, w: &mut Writer, enabled: Term, address: Term, value: Term) {
        let Self { ram, columns, .. } = self;
        if self.access == Access::Direct {
            let [enabled, address] = [enabled, address].map(|word| w.apply(Reveal, &[word]));
            put!(w.jal, Branch(Equal), enabled, 0, "written");
            put!(w.jal, StoreElement, value, ram, address);
            return w.jal.label("written");
        }
        // Every word takes on the noise of the value, whether it is hit or not.
        let value = self.refreshed(w, value, "next_bit_of_value");
        let (bits, words) = (column_bits(self.shape), self.shape.ram_words());
        let width: u64 = 1 << bits;
        let (row, column) = (w.with(ShiftRight, address, bits), w.with(And, address, width - 1));
        let [index, place] = [(); 2].map(|()| w.apply(Move, &[Term::Number(0)]));
        let [in_row, in_column, old, new] = [(); 4].map(|()| w.register());

        w.jal.label("next_flag");
        put!(w.jal, Encrypted(Equal), in_column, column, place);
        put!(w.jal, StoreElement, in_column, columns, place);
        w.increment(place);
        put!(w.jal, Branch(Less), place, width, "next_flag");

        w.jal.label("next_row");
        put!(w.jal, Plain(ShiftRight), place, index, bits);
        put!(w.jal, Encrypted(Equal), in_row, row, place);
        put!(w.jal, Encrypted(And), in_row, in_row, enabled);
        put!(w.jal, Move, place, 0);

        w.jal.label("next_word");
        put!(w.jal, LoadElement, old, ram, index);
        put!(w.jal, LoadElement, in_column, columns, place);
        put!(w.jal, Select, new, in_column, value, old);
        put!(w.jal, Select, new, in_row, new, old);
        put!(w.jal, StoreElement, new, ram, index);
        w.increment(index);
        w.increment(place);
        put!(w.jal, Branch(Less), place, width, "next_word");
        put!(w.jal, Branch(Less), index, words, "next_row");
    }

    /// Refreshes the words whose turn it is. Left to itself, the planner would wait until reads ran out of
    /// room, and then refresh their passing values as well.
    pub fn refresh_some(self, w: &mut Writer) {
        let Self { ram, debt, cursor, .. } = self;
        let words = self.shape.ram_words();
        put!(w.jal, Plain(Add), debt, debt, words);
        w.jal.label("next_due");
        put!(w.jal, Branch(Less), debt, REFRESH_PERIOD, "none_due");
        let word = w.apply(LoadElement, &[ram, cursor]);
        let word = self.refreshed(w, word, "next_bit_due");
        put!(w.jal, StoreElement, word, ram, cursor);
        w.increment(cursor);
        put!(w.jal, Plain(Rem), cursor, cursor, words);
        put!(w.jal, Plain(Sub), debt, debt, REFRESH_PERIOD);
        put!(w.jal, Jump, "next_due");
        w.jal.label("none_due");
    }

    /// Each bit selects between an encrypted 1 and 0, so it is lifted, and its noise is left behind.
    fn refreshed(self, w: &mut Writer, word: Term, next_bit: &str) -> Term {
        let shifted = w.with(ShiftRight, self.one, 1);
        let [one, zero] = [self.one, shifted].map(|word| w.with(And, word, 1));
        let [fresh, place] = [(); 2].map(|()| w.apply(Move, &[Term::Number(0)]));
        let bit = w.register();
        w.jal.label(next_bit);
        put!(w.jal, Encrypted(ShiftRight), bit, word, place);
        put!(w.jal, Encrypted(And), bit, bit, 1);
        put!(w.jal, Select, bit, bit, one, zero);
        put!(w.jal, Encrypted(ShiftLeft), bit, bit, place);
        put!(w.jal, Encrypted(Xor), fresh, fresh, bit);
        w.increment(place);
        put!(w.jal, Branch(Less), place, self.shape.word_bits(), next_bit);
        fresh
    }
}

fn column_bits(shape: Shape) -> u64 {
    u64::from(shape.ram_words().ilog2() / 2)
}
