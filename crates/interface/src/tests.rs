//! Every form of input, against the JSON that it should read as.
