//! Reads and writes a whole file: header, body and checksum.

use std::io::{self, Read, Write};

use zeroize::Zeroizing;

use crate::header::{HEADER_BYTES, Header};
use crate::{FileError, FileKind};

const CHECKSUM_BYTES: usize = blake3::OUT_LEN;
const CHUNK_BYTES: usize = 1 << 16;

pub(crate) fn file_bytes(header: &Header) -> u64 {
    (HEADER_BYTES + CHECKSUM_BYTES) as u64 + header.body_bytes
}

/// The hasher is wiped because it buffers its input, which may be a secret key.
fn hasher_after(header: &Header) -> Zeroizing<blake3::Hasher> {
    let mut hasher = Zeroizing::new(blake3::Hasher::new());
    hasher.update(&header.to_bytes());
    hasher
}

pub(crate) fn checksum(header: &Header, body: &[u8]) -> [u8; CHECKSUM_BYTES] {
    hasher_after(header).update(body).finalize().into()
}

pub(crate) fn write(writer: impl Write, header: &Header, body: &[u8]) -> io::Result<()> {
    write_pieces(writer, header, [body])
}

/// Writes a body that is these pieces in turn, with no copy of it.
pub(crate) fn write_pieces(
    mut writer: impl Write,
    header: &Header,
    body: impl IntoIterator<Item: AsRef<[u8]>>,
) -> io::Result<()> {
    let mut hasher = hasher_after(header);
    writer.write_all(&header.to_bytes())?;
    for piece in body {
        hasher.update(piece.as_ref());
        writer.write_all(piece.as_ref())?;
    }
    writer.write_all(hasher.finalize().as_bytes())?;
    writer.flush()
}

pub(crate) fn read_header(reader: impl Read, expected: FileKind) -> Result<Header, FileError> {
    let header = Header::read(reader)?;
    if header.kind == expected {
        Ok(header)
    } else {
        Err(FileError::WrongKind { found: header.kind, expected })
    }
}

/// Reads what follows a header into `body`. A key gets its one possible length up front, so that no
/// stray copy of a secret is left behind; anything else grows only as bytes really arrive.
pub(crate) fn read_body(reader: impl Read, header: &Header, body: &mut Vec<u8>) -> Result<(), FileError> {
    body.reserve_exact(header.key_bytes().unwrap_or(0));
    stream(reader, header, |chunk| {
        body.try_reserve(chunk.len()).map_err(|_| io::ErrorKind::OutOfMemory)?;
        body.extend_from_slice(chunk);
        Ok(())
    })
}

pub(crate) fn read(mut reader: impl Read, expected: FileKind) -> Result<(Header, Vec<u8>), FileError> {
    let header = read_header(&mut reader, expected)?;
    let mut body = Vec::new();
    read_body(reader, &header, &mut body)?;
    Ok((header, body))
}

pub(crate) fn verify(mut reader: impl Read) -> Result<Header, FileError> {
    let header = Header::read(&mut reader)?;
    stream(reader, &header, |_| Ok(()))?;
    Ok(header)
}

pub(crate) fn stream(
    mut reader: impl Read,
    header: &Header,
    mut keep: impl FnMut(&[u8]) -> io::Result<()>,
) -> Result<(), FileError> {
    let cut_off =
        |found| FileError::CutOff { found: HEADER_BYTES as u64 + found, expected: file_bytes(header) };
    let mut hasher = hasher_after(header);
    let mut buffer = Zeroizing::new(vec![0; header.body_bytes.min(CHUNK_BYTES as u64) as usize]);
    let mut done = 0;
    while done < header.body_bytes {
        let chunk = &mut buffer[..(header.body_bytes - done).min(CHUNK_BYTES as u64) as usize];
        let count = fill(&mut reader, chunk)?;
        done += count as u64;
        if count < chunk.len() {
            return Err(cut_off(done));
        }
        hasher.update(chunk);
        keep(chunk)?;
    }
    let mut end = [0; CHECKSUM_BYTES + 1];
    match fill(&mut reader, &mut end)? {
        count @ ..CHECKSUM_BYTES => Err(cut_off(done + count as u64)),
        _ if hasher.finalize() != end[..CHECKSUM_BYTES] => {
            Err(FileError::damaged("its contents do not match its checksum"))
        }
        CHECKSUM_BYTES => Ok(()),
        _ => Err(FileError::damaged("other bytes follow its end")),
    }
}

/// Like `read_exact`, but says how far it came.
fn fill(reader: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}
