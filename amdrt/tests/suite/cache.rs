//! The disk cache, as processes with a cache folder of their own see it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use amdrt::{LaunchConfig, Module, Out, Source};

use crate::support::{device, isolated, stream};

fn source() -> Source {
    Source::new(
        "cached.hip",
        "#include \"value.h\"\n__global__ void k(int *out) { *out = VALUE; }",
    )
}

fn with_value(value: i32) -> Source {
    source().header("value.h", format!("#define VALUE {value}"))
}

/// Whether it was a hit, and what the kernel wrote.
fn run(source: &Source) -> (bool, i32) {
    let (device, stream) = (device(), stream());
    let binary = source.compile(device.target()).unwrap();
    let mut out = stream.zeros::<i32>(1).unwrap();
    // SAFETY: the code is the compiler's, and writes one element.
    unsafe {
        let kernel = Module::load(&device, &binary)
            .unwrap()
            .kernel::<(Out<i32>,)>("k")
            .unwrap();
        stream
            .launch(&kernel, LaunchConfig::new(1, 1), (&mut out,))
            .unwrap();
    }
    (binary.was_cached(), stream.download(&out).unwrap()[0])
}

/// Runs `body` in a process whose cache folder, which it is given, does not exist yet.
fn with_empty_cache(body: impl FnOnce(&Path)) {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("cache");
    isolated(&[("AMDRT_CACHE_DIR", folder.to_str().unwrap())], || {
        body(&PathBuf::from(std::env::var_os("AMDRT_CACHE_DIR").unwrap()));
    });
}

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder)
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect()
}

#[test]
fn each_change_of_input_is_a_miss() {
    with_empty_cache(|_| {
        assert_eq!(run(&with_value(1)), (false, 1));
        assert_eq!(run(&with_value(2)), (false, 2));
        assert_eq!(run(&with_value(1).define("UNUSED", 1)), (false, 1));
        assert_eq!(run(&with_value(1).option("-DUNUSED")), (false, 1));
        assert_eq!(run(&with_value(1).fast_math(true)), (false, 1));
        let debugging = with_value(1).debug(true).compile(device().target());
        assert!(!debugging.unwrap().was_cached());
        assert_eq!(run(&with_value(1)), (true, 1));

        let others = match device().backend() {
            amdrt::Backend::Hip => ["gfx90a:xnack-", "gfx90a:xnack+"],
            amdrt::Backend::Cuda => ["compute_75", "compute_80"],
            _ => ["cpu:wave32", "cpu:wave64"],
        };
        for target in others {
            let binary = with_value(3).compile(&target.parse().unwrap()).unwrap();
            assert!(!binary.was_cached());
            assert_eq!(binary.targets()[0].to_string(), target);
        }
    });
}

#[test]
fn headers_on_disk_are_followed() {
    with_empty_cache(|_| {
        let (first, second) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let source = source()
            .include_dir(first.path())
            .include_dir(second.path());
        fs::create_dir(second.path().join("deep")).unwrap();
        fs::write(second.path().join("value.h"), "#include \"deep/a.h\"\n").unwrap();
        fs::write(second.path().join("deep/a.h"), "#include \"b.h\"\n").unwrap();
        fs::write(second.path().join("deep/b.h"), "#define VALUE 1\n").unwrap();
        assert_eq!(run(&source), (false, 1));
        assert_eq!(run(&source), (true, 1));
        fs::write(second.path().join("deep/b.h"), "#define VALUE 2\n").unwrap();
        assert_eq!(run(&source), (false, 2));
        // A new file that hides the old one, and whose own include cannot be followed.
        fs::write(
            first.path().join("value.h"),
            "#define NAME <deep/b.h>\n#include NAME\n",
        )
        .unwrap();
        assert_eq!(run(&source), (false, 2));
        fs::write(second.path().join("deep/b.h"), "#define VALUE 3\n").unwrap();
        assert_eq!(run(&source), (false, 3));
    });
}

#[test]
fn a_damaged_entry_is_replaced() {
    with_empty_cache(|folder| {
        assert_eq!(run(&with_value(1)), (false, 1));
        let damages: [fn(&mut Vec<u8>); 2] = [
            |bytes| bytes.truncate(bytes.len() / 2),
            |bytes| {
                let middle = bytes.len() / 2;
                bytes[middle] ^= 0x10;
            },
        ];
        for damage in damages {
            for file in files(folder) {
                let mut bytes = fs::read(&file).unwrap();
                damage(&mut bytes);
                fs::write(&file, bytes).unwrap();
            }
            assert_eq!(run(&with_value(1)), (false, 1));
            assert_eq!(run(&with_value(1)), (true, 1));
        }
    });
}

#[test]
fn an_unusable_folder_only_costs_time() {
    with_empty_cache(|folder| {
        fs::write(folder, "a file, not a folder").unwrap();
        assert_eq!(run(&with_value(1)), (false, 1));
        assert_eq!(run(&with_value(1)), (false, 1));
    });
}

#[cfg(unix)]
#[test]
fn a_folder_that_others_can_write_is_not_trusted() {
    use std::os::unix::fs::PermissionsExt;
    with_empty_cache(|folder| {
        assert_eq!(run(&with_value(1)), (false, 1));
        assert_eq!(
            fs::metadata(folder).unwrap().permissions().mode() & 0o777,
            0o700
        );
        fs::set_permissions(folder, fs::Permissions::from_mode(0o777)).unwrap();
        assert_eq!(run(&with_value(1)), (false, 1));
    });
}

/// Starts the calling test again in a process that plays `role`.
fn spawn(role: &str, cache: &Path, variables: &[(&str, &Path)]) -> Child {
    Command::new(std::env::current_exe().unwrap())
        .args([
            std::thread::current().name().unwrap(),
            "--exact",
            "--nocapture",
        ])
        .env("AMDRT_TEST_ROLE", role)
        .env("AMDRT_CACHE_DIR", cache)
        .envs(variables.iter().copied())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

fn passed(child: Child) -> bool {
    let output = child.wait_with_output().unwrap();
    output.status.success() && String::from_utf8_lossy(&output.stdout).contains("1 passed")
}

#[test]
fn several_processes_fill_one_cache_at_once() {
    if let Ok(role) = std::env::var("AMDRT_TEST_ROLE") {
        let (hit, value) = run(&with_value(5));
        assert_eq!(value, 5);
        return assert!(hit || role == "early");
    }
    let parent = tempfile::tempdir().unwrap();
    let cache = parent.path().join("cache");
    let early: Vec<Child> = (0..4).map(|_| spawn("early", &cache, &[])).collect();
    assert_eq!(
        early.into_iter().map(passed).collect::<Vec<bool>>(),
        [true; 4]
    );
    assert!(passed(spawn("late", &cache, &[])));
    assert!(
        files(&cache)
            .iter()
            .all(|file| file.extension().unwrap() == "entry")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_changed_compiler_is_a_miss_and_a_hit_does_not_start_it() {
    if let Ok(role) = std::env::var("AMDRT_TEST_ROLE") {
        let binary = with_value(1)
            .compile(&"cpu:wave32".parse().unwrap())
            .unwrap();
        return assert_eq!(binary.was_cached(), role == "hit");
    }
    let parent = tempfile::tempdir().unwrap();
    let [cache, compiler, started] =
        ["cache", "compiler", "compiler.started"].map(|name| parent.path().join(name));
    let real = std::env::var("CXX").unwrap_or("c++".to_owned());
    for release in ["1", "2.0"] {
        let body = format!("# {release}\n: >\"$0.started\"\nexec {real} \"$@\"");
        crate::support::write_script(&compiler, &body);
        assert!(passed(spawn("miss", &cache, &[("CXX", &compiler)])));
        fs::remove_file(&started).unwrap();
        assert!(passed(spawn("hit", &cache, &[("CXX", &compiler)])));
        assert!(!started.exists());
    }
}
