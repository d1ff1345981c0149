//! Prints the report that `cargo xtask cross-check` compares with `pinned.txt`.

fn main() {
    print!("{}", hex_cross::report());
}
