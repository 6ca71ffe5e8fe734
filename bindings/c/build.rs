//! Gives the library the name that programs load it by.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // `install` makes a link of this name. Its number changes only if the ABI breaks.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libamdrt.so.0");
        // The library's threads and exit handlers outlive a `dlclose`.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
