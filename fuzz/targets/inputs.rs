//! Any bytes are an interface, a table, JSON or bare text that reads the same once written cleanly, or an error.
#![no_main]

use std::sync::LazyLock;

use juliet_interface::{Interface, Parameter, Value, object, returned};

/// Every type and form. A kept hash is the one that reads back from its number.
const EVERY_TYPE: &str = r#"{"juliet_interface":1,"method":"A.f","returns":null,"parameters":[
    {"name":"staff","role":"kept","type":"Staff[]","fields":[{"name":"email","type":"long","hashed":true},
        {"name":"department","type":"Department","constants":["ENGINEERING","FINANCE","LEGAL","SALES"]},
        {"name":"age","type":"int","range":[0,120]},{"name":"monthlyPay","type":"int","decimals":2}]},
    {"name":"nested","role":"secret","type":"R[]","fields":[{"name":"a","type":"short[]"},{"name":"b","type":"boolean"}]},
    {"name":"prices","role":"secret","type":"long[]","decimals":3},
    {"name":"grid","role":"public","type":"byte[][]"},
    {"name":"names","role":"secret","type":"byte[][]","text":6},
    {"name":"first","role":"secret","type":"long"},
    {"name":"second","role":"secret","type":"char","decimals":18},
    {"name":"text","role":"secret","type":"byte[]","text":12}]}"#;

static INTERFACE: LazyLock<Interface> =
    LazyLock::new(|| Interface::from_json("", EVERY_TYPE.as_bytes()).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(interface) = Interface::from_json("a.json", bytes) {
        assert_eq!(Interface::from_json("", interface.to_json().as_bytes()), Ok(interface));
    }
    for (place, value) in INTERFACE.read_object("a.json", bytes).into_iter().flatten() {
        read_back(&INTERFACE.parameters[place], &value);
    }
    // A server may put any words in a result.
    let outputs: Vec<_> =
        bytes.iter().map(|&byte| i64::from(byte.cast_signed()) << ((byte & 1) * 56)).collect();
    for parameter in &INTERFACE.parameters {
        let files = ["a.csv", "a.json"].map(|file| parameter.read_file(file, bytes));
        let text = parameter.read_text(&String::from_utf8_lossy(bytes));
        files.into_iter().chain([text]).flatten().for_each(|value| read_back(parameter, &value));
        assert!(returned(Some(&parameter.ty), &outputs).is_none_or(|json| !json.contains(char::is_control)));
    }
});

fn read_back(parameter: &Parameter, value: &Value) {
    let json = object([(parameter, value)].into_iter());
    assert!(INTERFACE.read_object("", json.as_bytes()).unwrap()[0].1 == *value, "{json}");
    assert!(value.shape().filled(&parameter.ty, &mut value.words().iter().copied()).as_ref() == Some(value));
}
