//! Which CUDA libraries are chosen, and that those from pip find their other parts.

use amdrt_loader::LibraryId::{Cublas, Cuda, Cudnn, Cufft, Nccl, Nvrtc};

use crate::tree::{Tree, assert_mentions, call, scenario};

const SITE: &str = "venv/lib/python3.12/site-packages";
const VENV: &[(&str, &str)] = &[("VIRTUAL_ENV", "@/venv")];

fn driver(tree: &Tree, folder: &str, version: u32) {
    let source =
        format!("int cuDriverGetVersion(int *version) {{ *version = {version}; return 0; }}");
    tree.library(&format!("{folder}/libcuda.so.1"), &source, &[]);
}

/// A library whose `finds` tells whether it can open `name`, as NVRTC and cuDNN open their parts.
fn opener(name: &str) -> String {
    format!("#include <dlfcn.h>\nint finds(void) {{ return dlopen(\"{name}\", RTLD_NOW) != 0; }}")
}

fn cudnn(tree: &Tree, site: &str, major: u32) {
    let part = |name: &str| format!("{site}/nvidia/cudnn/lib/libcudnn{name}.so.9");
    tree.library(
        &part("_graph"),
        &opener(&format!("libcublasLt.so.{major}")).replace("finds", "finds_lt"),
        &[],
    );
    tree.library(&part("_ops"), "", &[&part("_graph")]);
    tree.library(&part("_cnn"), "", &[&part("_ops"), &part("_graph")]);
    tree.library(&part(""), &opener("libcudnn_cnn.so.9"), &[&part("_graph")]);
    tree.write(
        &format!("{site}/nvidia_cudnn_cu{major}-9.1.dist-info/METADATA"),
        "",
    );
}

#[test]
fn no_driver_is_an_error_and_a_toolkits_stub_is_not_one() {
    let build = |tree: &Tree| {
        driver(tree, "usr/local/cuda/lib64/stubs", 13_000);
        tree.library("usr/local/cuda/lib64/libnvrtc.so.13.0.88", "", &[]);
    };
    scenario(&[], build, |tree| {
        let loader = tree.loader(&[("LD_LIBRARY_PATH", "@/nowhere")]);
        assert_mentions(
            &tree.failure(&loader, Cuda),
            &["NVIDIA's driver", "@/nowhere", "@/usr/lib/wsl/lib"],
        );
        assert_eq!(
            tree.found(&loader, Nvrtc),
            "usr/local/cuda/lib64/libnvrtc.so.13.0.88"
        );
    });
}

#[test]
fn a_major_that_the_driver_runs_is_preferred() {
    let old = format!("{SITE}/nvidia/cufft/lib/libcufft.so.11");
    let build = |tree: &Tree| {
        driver(tree, "driver12", 12_080);
        driver(tree, "driver13", 13_000);
        tree.library("usr/local/cuda/lib64/libcufft.so.12", "", &[]);
        tree.library("usr/local/cuda/lib64/libnvrtc.so.13", "", &[]);
        tree.library(&old, "", &[]);
    };
    scenario(&[], build, |tree| {
        let with = |driver| tree.loader(&[VENV[0], ("LD_LIBRARY_PATH", driver)]);
        assert_eq!(tree.found(&with("@/driver12"), Cufft), old);
        assert_eq!(
            tree.found(&with("@/driver12"), Nvrtc),
            "usr/local/cuda/lib64/libnvrtc.so.13"
        );
        assert_eq!(
            tree.found(&with("@/driver13"), Cufft),
            "usr/local/cuda/lib64/libcufft.so.12"
        );
        assert_eq!(
            tree.found(&with("@/none"), Cufft),
            "usr/local/cuda/lib64/libcufft.so.12"
        );
    });
}

#[test]
fn the_override_binds_the_toolkit_but_not_the_driver() {
    let build = |tree: &Tree| {
        driver(tree, "usr/lib/wsl/lib", 13_000);
        tree.library("second/libnvrtc.so.12", "", &[]);
        tree.library("usr/local/cuda/lib64/libcublas.so.13", "", &[]);
    };
    scenario(&[], build, |tree| {
        let loader = tree.loader(&[("AMDRT_CUDA_LIB_DIR", "@/first:@/second")]);
        assert_eq!(tree.found(&loader, Cuda), "usr/lib/wsl/lib/libcuda.so.1");
        assert_eq!(tree.found(&loader, Nvrtc), "second/libnvrtc.so.12");
        assert_mentions(
            &tree.failure(&loader, Cublas),
            &["AMDRT_CUDA_LIB_DIR is set", "@/first", "@/second"],
        );
    });
}

#[test]
fn pips_libraries_find_their_companions() {
    let file = |name: &str| format!("{SITE}/nvidia/cu13/lib/{name}");
    let build = |tree: &Tree| {
        tree.library(&file("libnvrtc-builtins.so.13.0"), "", &[]);
        tree.library(
            &file("libnvrtc.so.13"),
            &opener("libnvrtc-builtins.so.13"),
            &[],
        );
        tree.library(
            &file("libcublasLt.so.13"),
            "int lt(void) { return 13; }",
            &[],
        );
        tree.library(&file("libcublas.so.13"), "", &[&file("libcublasLt.so.13")]);
    };
    scenario(&[], build, |tree| {
        let loader = tree.loader(VENV);
        assert_eq!(call(&loader.open(Nvrtc).unwrap(), "finds"), 1);
        assert_eq!(call(&loader.open(Cublas).unwrap(), "lt"), 13);
    });
}

#[test]
fn cudnn_suits_the_driver_and_finds_its_parts_and_cublas() {
    let user = "home/.local/lib/python3.11/site-packages";
    let build = |tree: &Tree| {
        driver(tree, "usr/lib/wsl/lib", 12_040);
        cudnn(tree, SITE, 13);
        cudnn(tree, user, 12);
        tree.library("usr/local/cuda-12.4/lib64/libcublasLt.so.12", "", &[]);
        tree.library("usr/local/cuda-12.4/lib64/libcublas.so.12", "", &[]);
    };
    scenario(&[], build, |tree| {
        let library = tree
            .loader(&[VENV[0], ("HOME", "@/home")])
            .open(Cudnn)
            .unwrap();
        assert!(library.path().starts_with(tree.path(user)));
        assert_eq!(
            (call(&library, "finds"), call(&library, "finds_lt")),
            (1, 1)
        );
    });
}

#[test]
fn pips_nccl_is_found_and_suits_the_driver() {
    let user = "home/.local/lib/python3.11/site-packages";
    let build = |tree: &Tree| {
        driver(tree, "usr/lib/wsl/lib", 12_040);
        for (site, major) in [(SITE, 13), (user, 12)] {
            tree.library(&format!("{site}/nvidia/nccl/lib/libnccl.so.2"), "", &[]);
            tree.write(
                &format!("{site}/nvidia_nccl_cu{major}-2.28.9.dist-info/METADATA"),
                "",
            );
        }
    };
    scenario(&[], build, |tree| {
        let loader = tree.loader(&[VENV[0], ("HOME", "@/home")]);
        assert_eq!(
            tree.found(&loader, Nccl),
            format!("{user}/nvidia/nccl/lib/libnccl.so.2")
        );
    });
}

#[test]
fn cudnn_without_its_parts_is_refused() {
    scenario(
        &[],
        |tree| tree.library("usr/local/cuda/lib64/libcudnn.so.9", "", &[]),
        |tree| {
            assert_mentions(
                &tree.failure(&tree.loader(&[]), Cudnn),
                &["its part libcudnn_graph.so.9 is missing"],
            );
        },
    );
}

#[test]
fn the_python_on_path_leads_to_its_environment_then_to_its_base() {
    let in_venv = format!("{SITE}/nvidia/cublas/lib/libcublas.so.12");
    let in_base =
        |name: &str| format!("usr/local/lib/python3.12/dist-packages/nvidia/cu13/lib/{name}");
    let build = |tree: &Tree| {
        tree.write("usr/bin/python3.12", "");
        tree.link("venv/bin/python3", "usr/bin/python3.12");
        tree.library(&in_venv, "", &[]);
        tree.library(&in_base("libcublas.so.13"), "", &[]);
        tree.library(&in_base("libnvrtc.so.13"), "", &[]);
    };
    scenario(&[], build, |tree| {
        let loader = tree.loader(&[("PATH", "@/bin:@/venv/bin")]);
        assert_eq!(tree.found(&loader, Cublas), in_venv);
        assert_eq!(tree.found(&loader, Nvrtc), in_base("libnvrtc.so.13"));
    });
}
