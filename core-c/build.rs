//! Compiles the core by the rules in `flags.mk`, which the Makefile reads too.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io, thread};

struct Flags(HashMap<String, Vec<String>>);

impl Flags {
    fn read(path: &str) -> io::Result<Self> {
        let text = fs::read_to_string(path)?;
        let assignments = text
            .lines()
            .filter(|line| !line.starts_with('#'))
            .filter_map(|line| line.split_once(":="))
            .map(|(name, words)| {
                let words = words.split_whitespace().map(str::to_owned).collect();
                (name.trim().to_owned(), words)
            });
        Ok(Self(assignments.collect()))
    }

    fn get(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

fn sources(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(directory)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(sources(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "c") {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}

fn is_per_variant(path: &Path) -> bool {
    path.to_string_lossy().ends_with("_lanes.c")
}

/// Optimised in every profile: the constant-time checks and the stack bounds hold for that code.
fn compiler(flags: &Flags) -> cc::Build {
    let mut build = cc::Build::new();
    build
        .opt_level(2)
        .debug(false)
        .include("include")
        .include("src")
        .flags(flags.get("COMMON_FLAGS"));
    build
}

/// What a variant adds to the common flags.
fn variant_flags(flags: &Flags, variant: &str) -> Vec<String> {
    let lane_flags = match compiler(flags).get_compiler().is_like_gnu() {
        true => "GCC_LANE_FLAGS",
        false => "CLANG_LANE_FLAGS",
    };
    let names = [
        &format!("FLAGS_{variant}"),
        &format!("ISA_{variant}"),
        lane_flags,
    ];
    names.map(|name| flags.get(name)).concat()
}

/// For the build scripts of dependents, as `DEP_ECC_*`.
fn hand_on(flags: &Flags, variants: &[String]) -> io::Result<()> {
    for directory in ["include", "src"] {
        let path = env::current_dir()?.join(directory);
        println!("cargo::metadata={directory}={}", path.display());
    }
    println!("cargo::metadata=variants={}", variants.join(" "));
    for variant in variants {
        let all = [flags.get("COMMON_FLAGS"), &variant_flags(flags, variant)].concat();
        println!("cargo::metadata=flags_{variant}={}", all.join(" "));
    }
    Ok(())
}

fn main() -> io::Result<()> {
    for watched in ["flags.mk", "include", "src"] {
        println!("cargo::rerun-if-changed={watched}");
    }
    let flags = Flags::read("flags.mk")?;
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let arch = env::var("CARGO_CFG_TARGET_ARCH").expect("cargo sets the target");
    let variants = match flags.get(&format!("VARIANTS_{arch}")) {
        [] => flags.get("VARIANTS_other"),
        variants => variants,
    };
    hand_on(&flags, variants)?;
    let (per_variant, common): (Vec<_>, Vec<_>) = sources(Path::new("src"))?
        .into_iter()
        .partition(|path| is_per_variant(path));

    let objects: Vec<PathBuf> = thread::scope(|scope| {
        let builds: Vec<_> = variants
            .iter()
            .map(|variant| {
                let mut build = compiler(&flags);
                build
                    .out_dir(out.join(variant))
                    .flags(variant_flags(&flags, variant))
                    .files(&per_variant);
                scope.spawn(move || build.compile_intermediates())
            })
            .collect();
        builds
            .into_iter()
            .flat_map(|build| build.join().expect("the C compiler failed"))
            .collect()
    });
    compiler(&flags)
        .files(common)
        .objects(objects)
        .compile("ecc");
    Ok(())
}
