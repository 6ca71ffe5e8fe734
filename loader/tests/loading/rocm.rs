//! Which ROCm is chosen, and that every library comes from it.

use amdrt_loader::LibraryId::{Hip, Hiprtc, Miopen, Rocblas, Rocfft};

use crate::tree::{Tree, assert_mentions, call, scenario};

const RUNTIME: &str = "int hipInit(void) { return 0; } void hipGetDevicePropertiesR0600(void) {}";
const SITE: &str = "venv/lib/python3.12/site-packages";

/// A whole ROCm in fully versioned files, with no links and no run paths.
pub fn install(tree: &Tree, folder: &str, major: u32) {
    let hip = format!("{folder}/libamdhip64.so.{major}.2.1");
    let hiprtc = format!("{folder}/libhiprtc.so.{major}.2.1");
    let rocblas = format!("{folder}/librocblas.so.{}.2", major - 2);
    tree.library(&hip, RUNTIME, &[]);
    tree.library(&hiprtc, "", &[]);
    tree.library(&rocblas, "", &[&hip]);
    tree.library(&format!("{folder}/librocfft.so.0.1"), "", &[&hip, &hiprtc]);
    tree.library(
        &format!("{folder}/libMIOpen.so.1.0"),
        "",
        &[&hip, &hiprtc, &rocblas],
    );
}

#[test]
fn no_rocm_is_an_error_that_lists_each_path_and_reason() {
    let build = |tree: &Tree| {
        tree.write(
            "opt/rocm-7.0/lib/libamdhip64.so.7",
            &"not a library ".repeat(10),
        );
        tree.library("gone/libgone.so.1", "", &[]);
        tree.library(
            "opt/rocm-6.4/lib/libamdhip64.so.6",
            RUNTIME,
            &["gone/libgone.so.1"],
        );
        tree.write("empty/lib/other", "");
    };
    scenario(&[], build, |tree| {
        let loader = tree.loader(&[("ROCM_PATH", "@/typo"), ("HIP_PATH", "@/empty")]);
        let expected = [
            "Install ROCm 6 or 7",
            "@/typo/lib: No such file",
            "@/empty/lib: no libamdhip64.so.7; no libamdhip64.so.6",
            "@/opt/rocm/lib: No such file",
            "@/opt/rocm-7.0/lib/libamdhip64.so.7: invalid ELF header",
            "@/opt/rocm-6.4/lib/libamdhip64.so.6: libgone.so.1",
        ];
        assert_mentions(&tree.failure(&loader, Hip), &expected);
        assert_mentions(&tree.failure(&loader, Rocblas), &expected);
    });
}

fn only_fully_versioned_files(major: u32) {
    scenario(
        &[],
        |tree| install(tree, "opt/rocm/lib", major),
        |tree| {
            let loader = tree.loader(&[]);
            assert_eq!(tree.found(&loader, Miopen), "opt/rocm/lib/libMIOpen.so.1.0");
            assert_eq!(tree.found(&loader, Rocfft), "opt/rocm/lib/librocfft.so.0.1");
            assert_eq!(
                tree.found(&loader, Rocblas),
                format!("opt/rocm/lib/librocblas.so.{}.2", major - 2)
            );
            assert_eq!(
                tree.found(&loader, Hiprtc),
                format!("opt/rocm/lib/libhiprtc.so.{major}.2.1")
            );
            assert_eq!(
                tree.found(&loader, Hip),
                format!("opt/rocm/lib/libamdhip64.so.{major}.2.1")
            );
        },
    );
}

#[test]
fn rocm_6_loads_without_links() {
    only_fully_versioned_files(6);
}

#[test]
fn rocm_7_loads_without_links() {
    only_fully_versioned_files(7);
}

#[test]
fn places_are_searched_in_the_documented_order() {
    let site = format!("{SITE}/_rocm_sdk_core/lib");
    let order = [
        "chosen",
        "a/lib",
        "b/lib64",
        "path",
        "opt/rocm/lib",
        "opt/rocm/core-7.14/lib",
        "opt/rocm/core-7.9/lib",
        "opt/rocm-6.10.0/lib",
        "opt/rocm-6.4.3/lib",
        &site,
    ];
    let build = |tree: &Tree| {
        order
            .iter()
            .for_each(|folder| tree.library(&format!("{folder}/libamdhip64.so.6"), RUNTIME, &[]));
    };
    scenario(&[], build, |tree| {
        let variables = [
            ("AMDRT_ROCM_LIB_DIR", "@/chosen"),
            ("ROCM_PATH", "@/a"),
            ("HIP_PATH", "@/b"),
            ("LD_LIBRARY_PATH", "@/path"),
            ("VIRTUAL_ENV", "@/venv"),
        ];
        for (index, folder) in order.iter().enumerate() {
            let file = format!("{folder}/libamdhip64.so.6");
            assert_eq!(
                tree.found(&tree.loader(&variables[index.min(1)..]), Hip),
                file
            );
            std::fs::remove_file(tree.path(&file)).unwrap();
        }
    });
}

#[test]
fn a_wrong_override_does_not_fall_back() {
    scenario(
        &[],
        |tree| install(tree, "opt/rocm/lib", 7),
        |tree| {
            let loader = tree.loader(&[("AMDRT_ROCM_LIB_DIR", "@/typo")]);
            assert_mentions(
                &tree.failure(&loader, Hip),
                &["AMDRT_ROCM_LIB_DIR is set", "@/typo"],
            );
        },
    );
}

#[test]
fn the_current_directory_is_not_searched() {
    let build = |tree: &Tree| {
        tree.library("libamdhip64.so.7", RUNTIME, &[]);
        tree.library("lib/libamdhip64.so.7", RUNTIME, &[]);
    };
    scenario(&[], build, |tree| {
        let loader = tree.loader(&[
            ("LD_LIBRARY_PATH", ":."),
            ("ROCM_PATH", "."),
            ("AMDRT_ROCM_LIB_DIR", ""),
        ]);
        assert!(loader.open(Hip).is_err());
        let loader = tree.loader(&[("AMDRT_ROCM_LIB_DIR", ":")]);
        assert!(loader.open(Hip).is_err());
    });
}

#[test]
fn a_library_never_comes_from_another_installation() {
    let build = |tree: &Tree| {
        tree.library("small/lib/libamdhip64.so.7", RUNTIME, &[]);
        install(tree, "opt/rocm/lib", 7);
    };
    scenario(&[], build, |tree| {
        for variable in [
            ("ROCM_PATH", "@/small"),
            ("LD_LIBRARY_PATH", "@/small/lib:@/opt/rocm/lib"),
        ] {
            let loader = tree.loader(&[variable]);
            for id in [Rocblas, Hiprtc] {
                assert_mentions(
                    &tree.failure(&loader, id),
                    &["installation as @/small/lib/libamdhip64.so.7"],
                );
            }
        }
    });
}

#[test]
fn two_majors_in_one_folder_are_not_mixed() {
    let build = |tree: &Tree| {
        install(tree, "lib", 6);
        tree.library("lib/libamdhip64.so.7", RUNTIME, &[]);
        tree.library("lib/libhiprtc.so.7", "", &[]);
        tree.link("lib/libamdhip64.so.6", "lib/libamdhip64.so.6.2.1");
        tree.link("lib/libhiprtc.so.6", "lib/libhiprtc.so.6.2.1");
    };
    scenario(&[("LD_LIBRARY_PATH", "@/lib")], build, |tree| {
        let loader = tree.loader(&[("LD_LIBRARY_PATH", "@/lib")]);
        assert_mentions(
            &tree.failure(&loader, Rocfft),
            &["librocfft.so.0.1: links another HIP runtime"],
        );
        assert_mentions(&tree.failure(&loader, Rocblas), &["no librocblas.so.5"]);
        assert_eq!(tree.found(&loader, Hiprtc), "lib/libhiprtc.so.7");
    });
}

#[test]
fn an_installation_may_be_spread_over_the_loaders_path() {
    let build = |tree: &Tree| {
        tree.library("clr/libamdhip64.so.7", RUNTIME, &[]);
        tree.library("blas/librocblas.so.5", "", &["clr/libamdhip64.so.7"]);
    };
    scenario(&[], build, |tree| {
        let loader = tree.loader(&[("LD_LIBRARY_PATH", "@/blas:@/clr")]);
        assert_eq!(tree.found(&loader, Rocblas), "blas/librocblas.so.5");
    });
}

#[test]
fn a_broken_installation_leaves_nothing_behind_for_the_next() {
    let build = |tree: &Tree| {
        tree.library(
            "opt/rocm-7.2/lib/libhsa-runtime64.so.1",
            "int which(void) { return 72; }",
            &[],
        );
        tree.write("opt/rocm-7.2/lib/libamdhip64.so.7", "");
        tree.library(
            "opt/rocm-7.0/lib/libhsa-runtime64.so.1",
            "int which(void) { return 70; }",
            &[],
        );
        tree.library(
            "opt/rocm-7.0/lib/libamdhip64.so.7",
            RUNTIME,
            &["opt/rocm-7.0/lib/libhsa-runtime64.so.1"],
        );
    };
    scenario(&[], build, |tree| {
        assert_eq!(call(&tree.loader(&[]).open(Hip).unwrap(), "which"), 70)
    });
}

#[test]
fn hiprtc_loads_without_the_runtime() {
    scenario(
        &[],
        |tree| tree.library("opt/rocm/lib/libhiprtc.so.7", "", &[]),
        |tree| {
            let loader = tree.loader(&[]);
            assert_eq!(tree.found(&loader, Hiprtc), "opt/rocm/lib/libhiprtc.so.7");
            assert!(loader.open(Hip).is_err());
        },
    );
}

#[test]
fn pips_packages_are_one_installation() {
    let hip = format!("{SITE}/_rocm_sdk_core/lib/libamdhip64.so.7");
    let rocblas = format!("{SITE}/_rocm_sdk_libraries_gfx1151/lib/librocblas.so.5");
    let build = |tree: &Tree| {
        tree.library(&hip, RUNTIME, &[]);
        tree.library(&rocblas, "", &[&hip]);
    };
    scenario(&[], build, |tree| {
        assert_eq!(
            tree.found(&tree.loader(&[("CONDA_PREFIX", "@/venv")]), Rocblas),
            rocblas
        );
    });
}

#[test]
fn pytorchs_unversioned_files_load() {
    let [hip, rocblas] =
        ["libamdhip64.so", "librocblas.so"].map(|name| format!("{SITE}/torch/lib/{name}"));
    let build = |tree: &Tree| {
        tree.library(&hip, RUNTIME, &[]);
        tree.library(&rocblas, "", &[&hip]);
    };
    scenario(&[], build, |tree| {
        assert_eq!(
            tree.found(&tree.loader(&[("VIRTUAL_ENV", "@/venv")]), Rocblas),
            rocblas
        );
    });
}

#[test]
fn unsupported_majors_are_refused() {
    let build = |tree: &Tree| {
        for major in [5, 8, 70] {
            let file = format!("opt/rocm-{major}/lib/libamdhip64.so.{major}");
            tree.library(&file, RUNTIME, &[]);
            tree.link(&format!("opt/rocm-{major}/lib/libamdhip64.so"), &file);
        }
        tree.library(
            "opt/rocm/lib/libamdhip64.so",
            "int hipInit(void) { return 0; }",
            &[],
        );
    };
    scenario(&[], build, |tree| {
        let expected = [
            "@/opt/rocm/lib/libamdhip64.so: is older than ROCm 6",
            "@/opt/rocm-8/lib: no libamdhip64.so.7",
        ];
        assert_mentions(&tree.failure(&tree.loader(&[]), Hip), &expected);
    });
}
