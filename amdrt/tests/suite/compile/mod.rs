//! Sources, binaries, the names of kernels, and compile errors.

mod build_script;
mod cuda;
#[cfg(target_os = "linux")]
mod debugger;
mod files;
mod simulated;

use amdrt::{Binary, ErrorKind, In, LaunchConfig, Module, Out, Source, Target};

use crate::support::{device, stream};

fn names() -> Source {
    Source::new("names.hip", include_str!("../kernels/names.hip"))
        .define("VALUE", 7)
        .instantiate("fill<float>")
        .instantiate("fill<unsigned int>")
}

fn load(source: &Source) -> Module {
    // SAFETY: the test kernels have no initialisers that run.
    unsafe { Module::compile(&device(), source) }.unwrap()
}

/// What one thread of the kernel writes to its one parameter.
fn result<T: amdrt::bytemuck::Pod>(module: &Module, name: &str) -> T {
    let stream = stream();
    let mut out = stream.zeros::<T>(1).unwrap();
    let kernel = module.kernel::<(Out<T>,)>(name).unwrap();
    // SAFETY: the kernel writes one element.
    unsafe { stream.launch(&kernel, LaunchConfig::new(1, 1), (&mut out,)) }.unwrap();
    stream.download(&out).unwrap()[0]
}

fn error_of(source: &Source) -> amdrt::Error {
    source.compile(device().target()).unwrap_err()
}

#[test]
fn kernels_are_found_however_they_are_declared() {
    let module = load(&names());
    for (name, value) in [
        ("unmangled", 1),
        ("outer::inner::nested", 3),
        ("nested", 3),
        ("_ZN5outer5inner6nestedEPi", 3),
        ("anonymous", 4),
        ("internal", 5),
        ("made_by_macro", 6),
        ("constant<8>", 8),
        ("_Z10overloadedPi", 9),
    ] {
        assert_eq!(result::<i32>(&module, name), value, "{name}");
    }
    assert_eq!(result::<f32>(&module, "fill<float>"), 7.0);
    assert_eq!(result::<u32>(&module, "fill< unsigned  int >"), 7);
    module.kernel::<(Out<i32>, i32)>("mangled").unwrap();
    module.kernel::<()>("no_parameters").unwrap();
}

#[test]
fn a_missing_or_ambiguous_name_lists_the_choices() {
    let module = load(&names());
    for name in ["disabled", "fill<double>"] {
        let error = module.kernel::<(Out<i32>,)>(name).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotFound);
        assert!(error.to_string().contains("made_by_macro"), "{error}");
    }
    let error = module.kernel::<(Out<i32>,)>("overloaded").unwrap_err();
    assert!(error.to_string().contains("_Z10overloadedPf"), "{error}");
}

#[test]
fn types_and_name_expressions_survive_a_round_trip() {
    let compiled = names().compile(device().target()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("names.bin");
    std::fs::write(&path, compiled.as_bytes()).unwrap();
    let binary = Binary::from_file(&path).unwrap();
    assert_eq!(binary.kernel_names(), compiled.kernel_names());
    assert_eq!(binary.targets(), compiled.targets());

    // SAFETY: the bytes are the compiler's.
    let module = unsafe { Module::load(&device(), &binary) }.unwrap();
    assert_eq!(result::<f32>(&module, "fill<float>"), 7.0);
    for name in [
        "unmangled",
        "nested",
        "made_by_macro",
        "fill<unsigned int>",
        "constant<8>",
    ] {
        let error = module.kernel::<(Out<f32>,)>(name).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::SignatureMismatch, "{name}");
    }
    let error = module.kernel::<(In<i32>,)>("unmangled").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::SignatureMismatch);
}

#[test]
fn arguments_of_mixed_sizes_arrive() {
    let stream = stream();
    let kernel = load(&names())
        .kernel::<(i8, In<f32>, [u64; 2], i16, Out<f64>)>("mixed")
        .unwrap();
    let input = stream.upload(&[20.0f32]).unwrap();
    let mut out = stream.zeros::<f64>(1).unwrap();
    let pair = [300.0f64.to_bits(), 4];
    // SAFETY: the kernel reads and writes one element, and `pair` has the struct's layout.
    unsafe {
        stream.launch(
            &kernel,
            LaunchConfig::new(1, 1),
            (1i8, &input, pair, 5000i16, &mut out),
        )
    }
    .unwrap();
    assert_eq!(stream.download(&out).unwrap(), [5325.0]);
}

#[test]
fn each_load_has_its_own_variables() {
    let (first, second) = (load(&names()), load(&names()));
    assert_eq!(result::<i32>(&first, "count"), 10);
    assert_eq!(result::<i32>(&first, "count"), 11);
    assert_eq!(result::<i32>(&second, "count"), 10);
    let weights = first.global::<f32>("tables::weights").unwrap();
    assert_eq!(stream().download(&weights).unwrap(), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn files_headers_and_macros_combine() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::create_dir(folder.path().join("a b")).unwrap();
    write(
        "main.hip",
        "\u{feff}#include \"near.h\"\r\n#include <far.h>\r\n#include \"sub/memory.h\"\r\n",
    );
    write("near.h", "#pragma once\r\n#define NEAR 1\r\n");
    write(
        "a b/far.h",
        "__global__ void on_disk(T *out) { *out = NEAR + N; }\n",
    );
    let source = Source::from_file(folder.path().join("main.hip"))
        .unwrap()
        .include_dir(folder.path().join("a b"))
        .header(
            "sub/memory.h",
            "__global__ void in_memory(T *out) { *out = OPTION; }",
        )
        .define("T", "int")
        .define("N", 1)
        .define("N", 20)
        .option("-DOPTION=300")
        .fast_math(true);
    let module = load(&source);
    assert_eq!(result::<i32>(&module, "on_disk"), 21);
    assert_eq!(result::<i32>(&module, "in_memory"), 300);
    assert!(module.kernel::<(Out<f32>,)>("on_disk").is_err());
}

#[test]
fn errors_show_the_users_file_and_line() {
    let shows = |source: &Source, file: &str, line: u32| {
        let error = error_of(source);
        let text = error.to_string();
        assert_eq!(error.kind(), ErrorKind::Compile);
        assert!(
            text.contains(&format!("{file}:{line}:")) || text.contains(&format!("{file}({line})")),
            "{text}"
        );
        assert!(
            text.contains("undeclared_name") && !text.contains("amdrt-signatures"),
            "{text}"
        );
        assert!(!text.ends_with("At global scope:"), "{text}");
    };
    let text = "\n__global__ void k(int *out) {\n  *out = __any(1) + undeclared_name;\n}";
    shows(
        &Source::new("dir/bad.hip", text).define("A", 1),
        "dir/bad.hip",
        3,
    );
    shows(
        &Source::new("main.hip", "#include \"bad.h\"").header("bad.h", text),
        "bad.h",
        3,
    );
}

#[test]
fn a_name_expression_must_name_a_kernel() {
    let source = Source::new("k.hip", "template <class T> __device__ void helper(T *) {}");
    for expression in ["absent<int>", "helper<int>"] {
        let error = error_of(&source.clone().instantiate(expression));
        assert_eq!(error.kind(), ErrorKind::Compile, "{error}");
        assert!(error.to_string().contains(&expression[..6]), "{error}");
    }
}

#[test]
fn only_the_users_warnings_are_logged() {
    let device = device();
    assert_eq!(names().compile(device.target()).unwrap().log(), "");
    let source = Source::new("warns.hip", "#warning mind the gap\n__global__ void k() {}");
    for _ in 0..2 {
        assert!(
            source
                .compile(device.target())
                .unwrap()
                .log()
                .contains("mind the gap")
        );
    }
}

#[test]
fn malformed_parts_are_refused_before_compiling() {
    let empty = Source::new("k.hip", "");
    for source in [
        Source::new("k.hip", "\0"),
        Source::new("a\nb", ""),
        empty.clone().header("../escape.h", ""),
        empty.clone().header("/absolute.h", ""),
        empty.clone().define("1x", 1),
        empty.clone().define("X", "a\nb"),
        empty.clone().option(""),
        empty.clone().instantiate(""),
    ] {
        assert_eq!(
            error_of(&source).kind(),
            ErrorKind::InvalidArgument,
            "{source:?}"
        );
    }
    assert_eq!(
        Source::from_file("no/such/file.hip").unwrap_err().kind(),
        ErrorKind::NotFound
    );
    assert_eq!(
        "gfx9999".parse::<Target>().unwrap_err().kind(),
        ErrorKind::InvalidArgument
    );
}

#[test]
fn code_for_another_target_is_refused_by_name() {
    // The other back ends translate PTX, whatever its target.
    let (bytes, target): (&[u8], _) = match device().backend() {
        amdrt::Backend::Cuda => (b".version 8.0 .target sm_990 .entry k() {}", "compute_990"),
        _ => (
            include_bytes!("../../../src/code/object/fixtures/sample.cubin"),
            "sm_90",
        ),
    };
    let binary = Binary::from_bytes(bytes).unwrap();
    // SAFETY: this device cannot load it.
    let error = unsafe { Module::load(&device(), &binary) }.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidBinary);
    let text = error.to_string();
    assert!(
        text.contains(target) && text.contains(&device().target().to_string()),
        "{text}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_missing_host_compiler_is_explained() {
    crate::support::isolated(&[("CXX", "no-such-compiler")], || {
        let error = names().compile(&"cpu:wave32".parse().unwrap()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::LibraryMissing);
        assert!(error.remedy().unwrap().contains("g++"));
    });
}

#[cfg(target_os = "linux")]
#[test]
fn an_ignored_sigchld_is_not_blamed_on_the_compiler() {
    let cache = tempfile::tempdir().unwrap();
    let variables = [("AMDRT_CACHE_DIR", cache.path().to_str().unwrap())];
    crate::support::isolated(&variables, || {
        // SAFETY: no handler is installed, and the process is this test's alone.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
        let error = names().compile(&"cpu:wave32".parse().unwrap()).unwrap_err();
        assert!(error.remedy().unwrap().contains("SIGCHLD"), "{error}");
    });
}
