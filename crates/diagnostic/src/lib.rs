//! Source spans, errors and warnings (internal to Juliet).
