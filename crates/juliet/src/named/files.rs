//! Encrypted inputs and kept state, and their files.

use std::fmt;
use std::io::{self, Read, Write};
use std::sync::Arc;

use juliet_fhe::envelope::{self, Label};
use juliet_fhe::narrow;
use juliet_interface::{MAX_VALUES, Role, Shape};
use juliet_machine::{EncryptedTape, FileError, FileInfo, FileKind, SecretKey};

use super::Interface;
use super::result::{NamedResult, Parts, misfit, read_interface, shown};
use crate::inputs::Sealed;
use crate::result::Body;
use crate::{EncryptedResult, Error};

/// Some secret parameters of a method, encrypted, with their names, types and lengths. It is cheap to clone.
#[derive(Clone)]
pub struct EncryptedInputs(pub(super) Contents);

/// The `@Kept` parameters of a method, encrypted. A client makes the first, and each run gives the next.
#[derive(Clone)]
pub struct KeptState {
    pub(super) contents: Contents,
    calls: u64,
    last_result: Option<NamedResult>,
}

#[derive(Clone)]
pub(super) struct Contents {
    pub interface: Interface,
    /// Those of the parameters that it holds, each after its place in the signature, in that order.
    pub shapes: Vec<(usize, Shape)>,
    /// They hold those parameters' words, and no others. There is at least one.
    pub tapes: Vec<Arc<Sealed>>,
}

/// A parameter's place, shape and tapes.
type Held<'a> = (usize, &'a Shape, &'a [Arc<Sealed>]);

impl EncryptedInputs {
    /// Reads what [`write`](Self::write) wrote.
    pub fn read(reader: impl Read) -> Result<Self, FileError> {
        Self::read_with_header(reader).map(|(_, inputs)| inputs)
    }

    fn read_with_header(reader: impl Read) -> Result<(FileInfo, Self), FileError> {
        let (info, parts) = envelope::read_parts(reader, FileKind::EncryptedInputs)?;
        let contents = Contents::parse(&info, parts.into_iter(), Role::Secret)?;
        contents.by_parameter().ok_or_else(misfit)?;
        Ok((info, Self(contents)))
    }

    /// Writes the inputs as a file.
    pub fn write(&self, writer: impl Write) -> io::Result<()> {
        self.0.write(writer, FileKind::EncryptedInputs, Vec::new())
    }
}

impl KeptState {
    pub(super) fn first(contents: Contents) -> Self {
        Self { contents, calls: 0, last_result: None }
    }

    /// What the call that had this `result` has left on `tape`, unless that has other words than these `shapes`.
    pub(crate) fn after(
        result: &NamedResult,
        calls: u64,
        shapes: Vec<(usize, Shape)>,
        tape: EncryptedTape,
    ) -> Option<Self> {
        let (interface, tapes) = (result.method.interface.clone(), vec![Arc::new(tape.into())]);
        let contents = Some(Contents { interface, shapes, tapes }).filter(Contents::is_full)?;
        Some(Self { contents, calls, last_result: Some(result.clone()) })
    }

    /// Reads what [`write`](Self::write) wrote.
    pub fn read(reader: impl Read) -> Result<Self, FileError> {
        Self::read_with_header(reader).map(|(_, state)| state)
    }

    fn read_with_header(reader: impl Read) -> Result<(FileInfo, Self), FileError> {
        let (info, parts) = envelope::read_parts(reader, FileKind::KeptState)?;
        let mut parts = parts.into_iter();
        let calls =
            parts.next().and_then(|part| part.try_into().ok()).map(u64::from_le_bytes).ok_or_else(misfit)?;
        let result = parts.next().ok_or_else(misfit)?;
        let last_result = (!result.is_empty()).then(|| NamedResult::read(result.as_slice())).transpose()?;
        let contents = Contents::parse(&info, parts, Role::Kept)?;
        let kept = contents.interface.parameters().filter(|parameter| parameter.is_kept());
        if kept.count() != contents.shapes.len() || (calls == 0) != last_result.is_none() {
            return Err(misfit());
        }
        Ok((info, Self { contents, calls, last_result: last_result.map(|(_, result)| result) }))
    }

    /// Writes the state as a file.
    pub fn write(&self, writer: impl Write) -> io::Result<()> {
        let mut result = Vec::new();
        self.last_result.iter().try_for_each(|last| last.write(&mut result))?;
        self.contents.write(writer, FileKind::KeptState, vec![self.calls.to_le_bytes().into(), result])
    }

    /// The calls that it has been through, whether they returned or threw.
    pub fn calls(&self) -> u64 {
        self.calls
    }

    /// The result of the last of them. So a host that has saved the state has saved that result too.
    pub fn last_result(&self) -> Option<EncryptedResult> {
        self.last_result.clone().map(|result| EncryptedResult(Body::Named(result)))
    }

    /// Whether it is that state, or may have come from it.
    pub(crate) fn supersedes(&self, old: &Self) -> bool {
        let (ours, theirs) = (&self.contents.tapes[0], &old.contents.tapes[0]);
        self.contents.interface == old.contents.interface
            && ours.tape.key_id() == theirs.tape.key_id()
            && (self.calls > old.calls || self.calls == old.calls && ours.identity == theirs.identity)
    }

    pub(crate) fn decrypt(&self, key: &SecretKey) -> Result<String, Error> {
        let Contents { interface, shapes, tapes } = &self.contents;
        let opened: Vec<_> =
            tapes.iter().map(|sealed| narrow::open(key, &sealed.tape)).collect::<Result<_, _>>()?;
        let words = opened.iter().flat_map(|words| words.iter().copied());
        Ok(shown(interface, shapes, words).ok_or(envelope::damaged("it holds a value outside its range"))?)
    }
}

impl Contents {
    /// The parts are the interface, the parameters' names, the lengths of each, and the tapes.
    fn parse(info: &FileInfo, mut parts: Parts, role: Role) -> Result<Self, FileError> {
        let interface = read_interface(&mut parts)?;
        let names: Vec<String> =
            serde_json::from_slice(&parts.next().ok_or_else(misfit)?).map_err(|_| misfit())?;
        let (mut shapes, mut room) = (Vec::<(usize, Shape)>::new(), info.bytes() + MAX_VALUES as u64);
        for name in names {
            let place = interface.0.place_of(&name).map_err(|_| misfit())?;
            let (parameter, part) = (&interface.0.parameters[place], parts.next().ok_or_else(misfit)?);
            let (lengths, rest) = part.as_chunks();
            if parameter.role != role
                || !rest.is_empty()
                || shapes.last().is_some_and(|&(last, _)| last >= place)
            {
                return Err(misfit());
            }
            let lengths: Vec<_> = lengths.iter().copied().map(u32::from_le_bytes).collect();
            let shape = Shape::new(&parameter.ty, &lengths).map_err(|_| misfit())?;
            // Counting takes time, so a file may not claim many more items than it has bytes.
            room = room.checked_sub(shape.items() as u64).ok_or_else(misfit)?;
            shapes.push((place, shape));
        }
        let tape = |part: Vec<u8>| {
            let tape = EncryptedTape::read(part.as_slice())?;
            let suits =
                Label::from(&tape) == info.into() && tape.word_bits() == u64::BITS && tape.cipher().is_none();
            if suits { Ok(Arc::new(tape.into())) } else { Err(misfit()) }
        };
        let contents = Self { interface, shapes, tapes: parts.map(tape).collect::<Result<_, _>>()? };
        if contents.is_full() { Ok(contents) } else { Err(misfit()) }
    }

    fn is_full(&self) -> bool {
        let words: usize = self.shapes.iter().map(|(_, shape)| shape.words()).sum();
        let held: usize = self.tapes.iter().map(|sealed| sealed.tape.len()).sum();
        words == held && !self.shapes.is_empty() && !self.tapes.is_empty()
    }

    fn write(&self, writer: impl Write, kind: FileKind, mut parts: Vec<Vec<u8>>) -> io::Result<()> {
        let names: Vec<_> =
            self.shapes.iter().map(|(place, _)| &self.interface.0.parameters[*place].name).collect();
        parts.extend([self.interface.0.to_json().into_bytes(), serde_json::to_vec(&names)?]);
        let lengths =
            |shape: &Shape| shape.lengths().iter().flat_map(|length| length.to_le_bytes()).collect();
        parts.extend(self.shapes.iter().map(|(_, shape)| lengths(shape)));
        let tapes = self.tapes.iter().map(|sealed| &sealed.tape);
        envelope::write_parts(writer, kind, (&self.tapes[0].tape).into(), &parts, tapes)
    }

    /// Nothing if a tape has words of two parameters.
    pub fn by_parameter(&self) -> Option<Vec<Held<'_>>> {
        let mut rest = self.tapes.as_slice();
        let mut split = |words: usize| {
            let (mut missing, mut count) = (words, 0);
            while missing > 0 {
                missing = missing.checked_sub(rest.get(count)?.tape.len())?;
                count += 1;
            }
            rest.split_off(..count)
        };
        self.shapes.iter().map(|(place, shape)| Some((*place, shape, split(shape.words())?))).collect()
    }

    fn facts(&self) -> Facts {
        let holds = |(place, shape): &(usize, Shape)| {
            let parameter = &self.interface.0.parameters[*place];
            let is_array = matches!(parameter.ty, juliet_interface::Type::Array(_));
            let length = is_array.then(|| format!(", of length {}", shape.lengths()[0]));
            ("holds", format!("{} {}{}", parameter.ty, parameter.name, length.unwrap_or_default()))
        };
        let key = match &self.tapes[0].tape {
            _ if self.tapes.iter().any(|sealed| sealed.tape.is_contributed()) => "public",
            tape if tape.is_kept() => "evaluation",
            _ => "secret",
        };
        let method = [("method", self.interface.name().to_owned())].into_iter();
        method
            .chain(self.shapes.iter().map(holds))
            .chain([("encrypted with", format!("the {key} key"))])
            .collect()
    }
}

/// What a file says of itself beyond its header, with a label for each fact.
pub type Facts = Vec<(&'static str, String)>;

/// Checks a file of this kind.
pub fn describe(kind: Option<FileKind>, reader: impl Read) -> Result<(FileInfo, Facts), FileError> {
    match kind {
        Some(FileKind::EncryptedInputs) => {
            EncryptedInputs::read_with_header(reader).map(|(info, inputs)| (info, inputs.0.facts()))
        }
        Some(FileKind::KeptState) => KeptState::read_with_header(reader).map(|(info, state)| {
            (info, [state.contents.facts(), vec![("calls", state.calls.to_string())]].concat())
        }),
        Some(FileKind::NamedResult) => NamedResult::read(reader)
            .map(|(info, result)| (info, vec![("method", result.method.interface.name().to_owned())])),
        _ => Ok((FileInfo::read(reader)?, Vec::new())),
    }
}

impl fmt::Debug for EncryptedInputs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("EncryptedInputs")
            .field("method", &self.0.interface.name())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for KeptState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("KeptState");
        fields
            .field("method", &self.contents.interface.name())
            .field("calls", &self.calls)
            .finish_non_exhaustive()
    }
}
