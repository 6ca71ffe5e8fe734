//! Builds kernels for the CPU with the host's C++ compiler.
//!
//! The compiler first only preprocesses. In that text every kernel is in plain sight, whatever
//! macro or header it came from, so amdrt can rewrite HIP's keywords and append an entry point for
//! each. The compiler then builds the result as a shared library.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::{Compiled, Compiler, not_a_kernel, rejected, unit};
use crate::code::cache::{Cache, Key};
use crate::code::manifest::{Entry, Manifest};
use crate::code::object::{Elf, Object};
use crate::code::syntax::kernels::{self, Declaration, Form};
use crate::code::syntax::tokens::Code;
use crate::code::syntax::{converge, shared};
use crate::code::text::line_marker;
use crate::code::{Scratch, Source, Target, names, signature};
use crate::{Error, ErrorKind, Result, host};

const FLAGS: [&str; 14] = [
    "-O2",
    "-fPIC",
    "-pipe",
    "-fvisibility=hidden",
    "-fno-exceptions",
    "-fno-rtti",
    // GPU code reinterprets memory freely, and GPU compilers mostly let it.
    "-fno-strict-aliasing",
    "-fno-math-errno",
    "-ffp-contract=fast",
    // Makes a large frame touch the guard page instead of stepping over it.
    "-fstack-clash-protection",
    "-fno-stack-protector",
    "-U_FORTIFY_SOURCE",
    "-Wno-attributes",
    "-Wno-psabi",
];
const AVX2_FLAGS: [&str; 7] = [
    "-mavx2", "-mfma", "-mf16c", "-mbmi", "-mbmi2", "-mlzcnt", "-mpopcnt",
];

/// Not `-ffast-math`, with which loading the library would flush the whole process's subnormals.
const FAST_MATH_FLAGS: [&str; 4] = [
    "-fassociative-math",
    "-freciprocal-math",
    "-fno-signed-zeros",
    "-fno-trapping-math",
];

/// A kernel with a longer body is called from its thread loop instead of being copied into it.
const MAX_INLINED_TOKENS: usize = 400;

pub(super) struct Cxx {
    program: PathBuf,
    /// The rest of `CXX`, as in `ccache g++`.
    arguments: Vec<OsString>,
}

/// A kernel that gets an entry point.
struct Exposed {
    /// `None` if it is known only by its symbol.
    name: Option<String>,
    /// A C++ constant that points to it.
    pointer: String,
    is_short: bool,
    goes_by_symbol: bool,
}

impl Cxx {
    pub(super) fn find() -> Result<Self> {
        host::check_supported()?;
        let missing = |message: String| {
            Error::new(ErrorKind::LibraryMissing, message).with_remedy(
                "install g++ or clang++ (`apt install g++`, `dnf install gcc-c++`), or set CXX to a C++17 compiler",
            )
        };
        let Some(chosen) =
            std::env::var_os("CXX").filter(|value| !value.to_string_lossy().trim().is_empty())
        else {
            let program: Option<PathBuf> = ["c++", "g++", "clang++"]
                .iter()
                .find_map(|name| matches_of(Path::new(name)).next());
            let program: PathBuf = program.ok_or_else(|| {
                missing("kernels for the CPU need a C++ compiler, and none of c++, g++ and clang++ is on PATH".to_owned())
            })?;
            return Ok(Self {
                program,
                arguments: Vec::new(),
            });
        };
        let mut words: Vec<OsString> = match Path::new(&chosen).is_file() {
            true => vec![chosen.clone()],
            false => chosen
                .to_string_lossy()
                .split_whitespace()
                .map(OsString::from)
                .collect(),
        };
        let program: Option<PathBuf> = matches_of(Path::new(&words.remove(0))).next();
        let program: PathBuf =
            program.ok_or_else(|| missing(format!("CXX is {chosen:?}, which is not a program")))?;
        Ok(Self {
            program,
            arguments: words,
        })
    }

    pub(super) fn into_words(self) -> Vec<OsString> {
        [vec![self.program.into()], self.arguments].concat()
    }

    /// Runs the compiler, and gives its output and its log.
    fn run(
        &self,
        source: &Source,
        target: &Target,
        scratch: &Scratch,
        arguments: &[&std::ffi::OsStr],
    ) -> Result<(Vec<u8>, String)> {
        let mut command: Command = Command::new(&self.program);
        command
            .args(&self.arguments)
            .args(FLAGS)
            .arg("-I")
            .arg(scratch.path().join("include"));
        command.args(AVX2_FLAGS.iter().filter(|_| host::has_avx2()));
        command.args(FAST_MATH_FLAGS.iter().filter(|_| source.fast_math));
        command.args(["-g", "-O0"].iter().filter(|_| source.debug));
        // Clang warns that the second run has no use for the preprocessor's options.
        command.arg("-Wno-unused-command-line-argument");
        command.args(unit::options(source)).args(arguments);
        command
            .env("LC_ALL", "C")
            .env("TMPDIR", scratch.path())
            .stdin(Stdio::null());
        let output: Output = command.output().map_err(|error| {
            #[cfg(unix)]
            if error.raw_os_error() == Some(libc::ECHILD) {
                let message: &str = "the compiler's exit status was lost";
                return Error::new(ErrorKind::Io, message)
                    .with_remedy("do not ignore SIGCHLD, or reap other children, while compiling");
            }
            Error::new(
                ErrorKind::LibraryMissing,
                format!("cannot run {}: {error}", self.program.display()),
            )
            .with_remedy("set CXX to a C++17 compiler")
        })?;
        let own_folder: String = format!("{}/", scratch.path().display());
        let log = String::from_utf8_lossy(&output.stderr)
            .replace(&format!("{own_folder}include/"), "")
            .replace(&own_folder, "");
        // GCC remarks on clang's option whenever it has anything else to say.
        let log: String = log
            .split_inclusive('\n')
            .filter(|line| !line.contains("-Wno-unused-command-line-argument"))
            .collect();
        // That remark comes last, and has a heading of its own if the one before was in a function.
        let log: String = (log.strip_suffix("At global scope:\n").unwrap_or(&log)).to_owned();
        match output.status.success() {
            true => Ok((output.stdout, log)),
            false if log.trim().is_empty() => Err(rejected(
                source,
                target,
                &format!("{} ended with {}", self.program.display(), output.status),
            )),
            false => Err(rejected(source, target, &log)),
        }
    }

    fn stamp(&self) -> u128 {
        let mut key: Key = Key::default();
        key.add([u8::from(host::has_avx2())])
            .add(std::env::consts::ARCH)
            .add_variables(&["GCC_EXEC_PREFIX", "COMPILER_PATH"]);
        key.add_all(
            self.arguments
                .iter()
                .map(|argument| argument.as_encoded_bytes()),
        )
        .add_stamp(&self.program);
        // A wrapper runs a program that it is given, or the next one of its own name on PATH.
        for name in self
            .program
            .file_name()
            .into_iter()
            .chain(self.arguments.iter().map(OsString::as_os_str))
        {
            matches_of(Path::new(name))
                .for_each(|file| _ = key.add_stamp(&file.canonicalize().unwrap_or(file)));
        }
        key.finish()
    }
}

/// The programs that `name` could mean, best first.
fn matches_of(name: &Path) -> impl Iterator<Item = PathBuf> {
    let candidates: Vec<PathBuf> = if name.components().count() > 1 {
        std::path::absolute(name).into_iter().collect()
    } else {
        let path: OsString = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        std::env::split_paths(&path)
            .filter(|folder| folder.is_absolute())
            .map(|folder| folder.join(name))
            .collect()
    };
    candidates.into_iter().filter(|file| file.is_file())
}

impl Compiler for Cxx {
    fn quick_identity(&self, _: &Cache) -> Option<u128> {
        Some(self.stamp())
    }

    fn identity(&self, _: &Cache) -> Result<u128> {
        Ok(self.stamp())
    }

    fn compile(&self, source: &Source, target: &Target) -> Result<Compiled> {
        let scratch: Scratch = Scratch::new()?;
        for (name, text) in unit::headers(source, target) {
            scratch.write(&format!("include/{name}"), text.as_bytes())?;
        }
        let mut text: String = unit::main_file(source, target) + &line_marker("amdrt-instantiate");
        for (index, expression) in source.instances.iter().enumerate() {
            text += &format!("constexpr auto __amdrt_instance_{index} = &{expression};\n");
        }
        // In a folder of its own, where `#include "name"` finds nothing by accident.
        let main: PathBuf = scratch.write("main/amdrt-source.cpp", text.as_bytes())?;
        let (preprocessed, mut log) =
            self.run(source, target, &scratch, &["-E".as_ref(), main.as_ref()])?;

        let (rewritten, exposed) =
            rewrite(source, target, &String::from_utf8_lossy(&preprocessed))?;
        let input: PathBuf = scratch.write("amdrt-source.ii", rewritten.as_bytes())?;
        let library: PathBuf = scratch.path().join("kernels.so");
        let arguments = [
            "-shared".as_ref(),
            "-Wl,-z,defs,--as-needed".as_ref(),
            input.as_ref(),
            "-o".as_ref(),
            library.as_ref(),
        ];
        log += &self.run(source, target, &scratch, &arguments)?.1;

        let mut bytes: Vec<u8> = std::fs::read(&library).map_err(|error| {
            rejected(
                source,
                target,
                &format!("{} wrote no library: {error}", self.program.display()),
            )
        })?;
        let kernels: Vec<Entry> = entries(&bytes, exposed)?.ok_or_else(|| {
            rejected(
                source,
                target,
                "the library lacks its symbols; remove any option that strips them",
            )
        })?;
        Manifest {
            target: target.clone(),
            needs_avx2: host::has_avx2(),
            kernels,
        }
        .append_to(&mut bytes);
        Ok(Compiled { bytes, log })
    }
}

/// Turns preprocessed HIP into C++ with an entry point for each kernel.
fn rewrite(source: &Source, target: &Target, preprocessed: &str) -> Result<(String, Vec<Exposed>)> {
    let (prelude, own): (&str, &str) =
        preprocessed.split_at(preprocessed.find(unit::END_OF_PRELUDE).unwrap_or(0));
    let mut code: Code<'_> = Code::new(own);
    let declared: Vec<Declaration> = kernels::find(&code);
    kernels::replace_keywords(&mut code);
    shared::rewrite(&mut code);
    converge::instrument(&mut code);
    let mut text: String = format!("{prelude}{}\n# 1 \"{}\"\n", code.edited(), unit::SIGNATURES);

    let unqualified = |name: &str| {
        let template: &str = name.split('<').next().unwrap_or(name);
        template
            .rsplit("::")
            .next()
            .unwrap_or(template)
            .trim()
            .to_owned()
    };
    let spelled: Vec<String> = declared
        .iter()
        .map(|kernel| unqualified(&kernel.name))
        .collect();
    let namesakes = |name: &str| {
        let name: String = unqualified(name);
        declared
            .iter()
            .zip(&spelled)
            .filter(move |(_, own)| **own == name)
            .map(|(kernel, _)| kernel)
    };
    let is_short =
        |name: &str| namesakes(name).all(|kernel| kernel.body.unwrap_or(0) <= MAX_INLINED_TOKENS);

    let mut exposed: Vec<Exposed> = Vec::new();
    for (index, expression) in source.instances.iter().enumerate() {
        let is_macro: bool = source
            .defines
            .iter()
            .any(|(name, _)| *name == unqualified(expression));
        if namesakes(expression).next().is_none() && !is_macro {
            return Err(not_a_kernel(source, target, expression));
        }
        exposed.push(Exposed {
            name: Some(expression.clone()),
            pointer: format!("__amdrt_instance_{index}"),
            is_short: is_short(expression),
            goes_by_symbol: false,
        });
    }
    for (index, kernel) in declared.iter().enumerate() {
        let Declaration {
            namespaces,
            name,
            form,
            parameters,
            body,
        } = kernel;
        let address: String = match form {
            Form::Plain if body.is_some() && namesakes(name).count() == 1 => format!("&{name}"),
            Form::Plain if body.is_none() => continue,
            Form::Template => continue,
            _ => format!("static_cast<void (*)({parameters})>(&{name})"),
        };
        text.extend(namespaces.iter().map(|opening| format!("{opening} {{ ")));
        text += &format!(
            "constexpr auto __amdrt_kernel_{index} = {address}; {}\n",
            "}".repeat(namespaces.len())
        );
        exposed.push(Exposed {
            name: (*form == Form::Plain || name.contains('<')).then(|| kernel.qualified_name()),
            pointer: format!("::{}", kernel.qualify(&format!("__amdrt_kernel_{index}"))),
            is_short: is_short(name),
            goes_by_symbol: kernel.goes_by_symbol(),
        });
    }
    for (
        index,
        Exposed {
            pointer, is_short, ..
        },
    ) in exposed.iter().enumerate()
    {
        let start: &str = if *is_short {
            "__amdrt_start_inlined"
        } else {
            "__amdrt_start"
        };
        text += &signature::record_definition(index, &format!("+{pointer}"), "");
        text += &format!(
            "extern \"C\" {{ __amdrt_type_{index} __amdrt_address_{index} = {pointer}; \
             void (*__amdrt_entry_{index})() = {start}<{pointer}>; }}\n"
        );
    }
    Ok((text, exposed))
}

/// Reads back what [`rewrite`] appended.
fn entries(library: &[u8], exposed: Vec<Exposed>) -> Result<Option<Vec<Entry>>> {
    let (elf, object): (Elf<'_>, Object) = (Elf::read(library)?, Object::read(library)?);
    let read = |(index, kernel): (usize, Exposed)| {
        let symbol: &str = elf.function_at(elf.pointer(&format!("__amdrt_address_{index}"))?)?;
        let mut entry: Entry = Entry {
            name: kernel.name.unwrap_or_else(|| symbol.to_owned()),
            symbol: symbol.to_owned(),
            entry: elf.pointer(&format!("__amdrt_entry_{index}"))?,
            params: signature::read_record(object.records.get(&signature::record_symbol(index))?)?,
        };
        if kernel.goes_by_symbol {
            entry.name = names::plain(symbol);
            for [passing, ..] in &mut entry.params {
                *passing = signature::UNTYPED;
            }
        }
        Some(entry)
    };
    let mut entries: Option<Vec<Entry>> = exposed.into_iter().enumerate().map(read).collect();
    let mut seen = std::collections::HashSet::new();
    if let Some(entries) = &mut entries {
        entries.retain(|entry| seen.insert((names::normalize(&entry.name), entry.symbol.clone())));
    }
    Ok(entries)
}
