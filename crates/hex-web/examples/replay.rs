//! Plays a page's orders natively, for `cargo xtask web-check`.
//!
//! `replay SEED ORDERS SAVE` reads one order from each line of the file `ORDERS`, and prints the
//! world's hash after each. It fails unless the file `SAVE` has the bytes of its own save.

use std::{env, fs};

use hex_web::Table;

fn main() -> Result<(), hex_world::BoxError> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [seed, orders, save] = &arguments[..] else {
        return Err("usage: replay SEED ORDERS SAVE".into());
    };
    let mut table = Table::start(seed.parse()?)?;
    for order in fs::read_to_string(orders)?.lines() {
        table.order(order)?;
        println!("{}", table.hash()?);
    }
    if fs::read(save)? != table.save()? {
        return Err("the page's save differs from the native one".into());
    }
    Ok(())
}
