//! The files of a program as one text, so that a span or a line number also says which file it is in.

use juliet_diagnostic::{Location, Source, Span};

use crate::library;

pub struct Sources {
    files: Vec<Placed>,
}

struct Placed {
    source: Source,
    /// The bytes and the lines of the files before it.
    start: u32,
    lines: u32,
}

impl Sources {
    pub const fn new() -> Self {
        Self { files: Vec::new() }
    }

    pub fn push(&mut self, source: Source) {
        let (start, lines) = self.files.last().map_or((0, 0), |last| {
            let length = last.source.text().len() as u32;
            (last.start + length + 1, last.lines + last.source.line_of(length))
        });
        self.files.push(Placed { source, start, lines });
    }

    /// Each file with the offset of its first byte, the entry's first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Source, u32)> {
        self.files.iter().map(|file| (&file.source, file.start))
    }

    pub fn first(&self) -> &Source {
        &self.files[0].source
    }

    pub fn into_files(self) -> Vec<Source> {
        self.files.into_iter().map(|file| file.source).collect()
    }

    fn holding(&self, offset: u32) -> &Placed {
        &self.files[self.files.partition_point(|file| file.start <= offset) - 1]
    }

    fn within_file(&self, span: Span) -> (&Source, Span) {
        let (source, start) = match span.start {
            library::START.. => (&*library::SOURCE, library::START),
            offset => (&self.holding(offset).source, self.holding(offset).start),
        };
        (source, Span { start: span.start - start, end: span.end - start })
    }

    pub fn text(&self, span: Span) -> &str {
        let (source, span) = self.within_file(span);
        &source.text()[span.range()]
    }

    pub fn locate(&self, span: Span) -> Location {
        let (source, span) = self.within_file(span);
        source.locate(span)
    }

    /// The line that holds a byte, counted from 1 through all the files.
    pub fn line_of(&self, offset: u32) -> u32 {
        let file = self.holding(offset);
        file.lines + file.source.line_of(offset - file.start)
    }

    /// The file of such a line, and its number there.
    pub fn line(&self, line: u32) -> (&Source, u32) {
        let file = &self.files[self.files.partition_point(|file| file.lines < line).saturating_sub(1)];
        (&file.source, line - file.lines)
    }
}
