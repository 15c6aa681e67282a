//! Hashes Peaberry's own sources, since nothing cached by another build of it may be believed. The
//! Java sources are embedded, so a change to them is a change to the crate too.

use std::hash::{DefaultHasher, Hash, Hasher};

fn main() {
    let mut hasher = DefaultHasher::new();
    for root in ["src", "java", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={root}");
        for entry in walkdir::WalkDir::new(root).sort_by_file_name().into_iter().flatten() {
            std::fs::read(entry.path()).unwrap_or_default().hash(&mut hasher);
        }
    }
    println!("cargo::rustc-env=PEABERRY_BUILD={:016x}", hasher.finish());
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|it| it == "msvc") {
        // Deep syntax trees need the stack that the main thread has on Unix, not an eighth of it.
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }
}
